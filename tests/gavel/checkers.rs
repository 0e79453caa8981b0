use crate::support::{Project, Said, fixture};

/// Has `scripted.c` do what each input says.
fn scripted(flags: &str, inputs: &[&str]) -> Said {
    let project = Project::new();
    inputs
        .iter()
        .enumerate()
        .for_each(|(index, input)| _ = project.case(&format!("cases/{index}"), input, ""));
    project.add("tools/scripted.c").judge(&format!("-c true --checker scripted.c {flags}"))
}

#[test]
fn testlib_codes_mean_what_testlib_says() {
    needs!("gcc");
    let inputs = [
        "0 - ok",
        "1 - wrong answer 1st differ",
        "2 - x",
        "3 - FAIL",
        "7 - points 0.25 near",
        "8 - x",
        "50 - partially correct (50)",
    ];
    let said = scripted("", &inputs)
        .exits(2)
        .gives("AC WA PE JE PC WA PC")
        .says("wrong answer 1st differ");
    assert_eq!(said.column("score"), ["null", "null", "null", "null", "0.25", "null", "0.5"]);
    scripted(
        "",
        &["0 - partially correct (0)", "1 - partially correct (1)", "7 - points points_info=1.0"],
    )
    .exits(1)
    .gives("PC PC PC");
    scripted("", &["4 - x", "7 - x", "42 - x", "crash - x"])
        .gives("JE JE JE JE")
        .says("--protocol kattis")
        .says("SIGABRT");
}

#[test]
fn kattis_codes_mean_what_kattis_says() {
    needs!("gcc");
    let inputs = [
        "42 - x",
        "43 judgemessage.txt too far",
        "0 - x",
        "1 - x",
        "42 score_multiplier.txt 0.5",
        "42 score.txt many",
        "42 nextpass.in 1",
    ];
    scripted("--protocol kattis", &inputs)
        .gives("AC WA JE JE PC JE JE")
        .says("too far")
        .says("multi-pass");
}

#[test]
fn a_checker_gets_the_files_in_the_order_of_its_protocol() {
    let project = Project::new();
    project.case("cases/1", "\u{feff}in\r\n", "ans\r\n").file("cases/2.in", "in");
    project.script("testlib.sh", "test \"$(cat $1 $2 $3 | tr '\\n' .)\" = in.out.ans.");
    project.judge("-c 'echo out' --checker testlib.sh").gives("AC WA");
    project.script(
        "kattis.sh",
        "test \"$(cat $1 - $2 | tr '\\n' .)\" = in.out.ans. && touch $3x && exit 42; exit 43",
    );
    project.judge("-c 'echo out' --checker kattis.sh --protocol kattis").gives("AC WA");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_broken_checker_is_never_the_solutions_failure() {
    needs!("gcc", "python3");
    let project = Project::with_sum();
    project
        .case("cases/2", "", "")
        .file("broken.c", "#error its own words")
        .file("raises.py", "open('missing')");
    let said = project
        .judge("-c 'echo 3' --checker broken.c")
        .exits(2)
        .gives("JE JE")
        .says("the checker broken.c: did not compile");
    assert_eq!(said.stderr.matches("compiler\n").count(), 1);
    // Python exits with 1, which is also how testlib says WA.
    project.judge("-c 'echo 3' --checker raises.py").gives("JE JE").says("FileNotFoundError");
    project
        .script("peeks.sh", &format!("cat {} || exit 3", project.path("cases/1.out").display()))
        .judge("-c true --checker peeks.sh")
        .gives("JE JE");
}

#[test]
fn a_checker_that_hangs_is_a_judge_error() {
    needs!("gcc");
    let project = Project::new();
    project
        .file("problem.yaml", "validation: custom\nlimits: {validation_time: 0.2}")
        .file("output_validators/v.c", fixture("tools/scripted.c"));
    project.file("data/secret/1.in", "hang - x").file("data/secret/1.ans", "");
    project.judge("-c true -t 1").exits(2).gives("JE").says("did not end within");
}

#[test]
fn a_validators_refusal_is_a_judge_error() {
    let project = Project::with_sum();
    project
        .case("cases/2", "1 -2", "3")
        .script("valid.sh", "if grep -q -- -; then echo negative >&2; exit 1; fi")
        .script("42.sh", "exit 42");
    project
        .judge("-c 'echo 3' -c 'echo 4' --validator valid.sh")
        .exits(2)
        .gives("AC JE WA JE")
        .says("cases/2.in: refused by the validator")
        .says("negative");
    project.judge("-c 'echo 3' --validator 42.sh --protocol kattis").gives("AC AC");
    project.judge("-c 'echo 3' --validator valid.sh --protocol kattis").gives("JE JE");
}

#[test]
fn files_stand_in_for_standard_input_and_output() {
    let project = Project::with_sum();
    project
        .script("files.sh", "read a b <in.txt; echo $((a + b)) >out.txt; echo noise")
        .script("prints.sh", "echo 3");
    project
        .script("links.sh", &format!("ln -s {} out.txt", project.path("cases/1.out").display()))
        .script("pipe.sh", "mkfifo out.txt");
    project
        .judge("files.sh prints.sh links.sh pipe.sh --file-io in.txt out.txt")
        .gives("AC WA WA WA")
        .says("did not write the file out.txt");
}

fn guessing(definitions: &str) -> Project {
    let project = Project::new();
    project
        .file("cases/1.in", "750")
        .add("tools/guess.c")
        .file("a.c", format!("{definitions}\n{}", fixture("tools/guesser.c")));
    project
}

#[test]
fn interactive_blame_follows_who_failed_first() {
    needs!("gcc");
    for (definitions, verdict, words) in [
        ("", "AC", "PASSED"),
        ("#define BEFORE return 0", "WA", "not guessed"),
        ("#define BEFORE abort()", "RE", "SIGABRT"),
        ("#define BEFORE SPIN", "TLE", "CPU time"),
        ("#define BEFORE puts(\"0\"); FLUSH; SPIN", "WA", "not guessed"),
        ("#define BEFORE puts(\"0\"); FLUSH; getchar(); abort()", "WA", "not guessed"),
        ("#define BEFORE for (long i = 0; i < 1e8; i++) puts(\"0\")", "WA", "not guessed"),
        ("#define AFTER abort()", "RE", "SIGABRT"),
        ("#define AFTER SPIN", "TLE", "CPU time"),
        ("#define AFTER for (int i = 0; i < 1e5; i++) puts(\"unread\")", "AC", "PASSED"),
        ("#define FLUSH", "TLE", "both sides were waiting to read, so flush"),
    ] {
        for protocol in ["testlib", "kattis -v"] {
            guessing(definitions)
                .judge(&format!("a.c --interactor guess.c -t 0.2 --protocol {protocol}"))
                .gives(verdict)
                .says(words);
        }
    }
}

#[test]
fn a_broken_interactor_is_a_judge_error() {
    needs!("gcc");
    for script in ["kill -ABRT $$", "exit 3", "sleep 30"] {
        guessing("")
            .script("broken.sh", script)
            .judge("a.c --interactor broken.sh -t 0.1")
            .exits(2)
            .gives("JE");
    }
}

#[test]
fn the_dialogue_is_shown_and_a_checker_judges_what_the_interactor_wrote() {
    needs!("gcc");
    let project = guessing("");
    project
        .gavel("a.c --interactor guess.c -v")
        .says("│ solution:   500\n")
        .says("│ interactor: >\n")
        .says("│ solution:   750\n")
        .says("│ interactor: =\n");
    project
        .script("few.sh", "test $(cat $2) -le $(cat $3)")
        .file("cases/1.out", "2")
        .case("cases/2", "1", "2");
    project.judge("a.c --interactor guess.c --checker few.sh").gives("AC WA");
}

/// The verdict and score that a shell checker gives to `output`.
fn checked(output: &str, script: &str, flags: &str) -> String {
    let project = Project::new();
    project
        .case("cases/1", output, "3")
        .script("check.sh", script)
        .file("gavel.toml", "points = 10");
    let said = project.judge(&format!("-c cat --checker check.sh {flags}"));
    format!("{} {}", said.column("verdict")[0], said.column("score")[0])
}

#[test]
fn testlibs_verdict_is_found_after_debug_lines() {
    for (printed, code, expected) in [
        (r"got 2\npartially correct (0) done\n", 0, "PC 0.0"),
        (r"got 2partially correct (0) done\n", 0, "PC 0.0"),
        (r"got 2\npartially correct (1) done\n", 1, "PC 0.1"),
        (r"got 2\npartially correct (7) done\n", 7, "PC 0.7"),
        (r"got 2\npartially correct (42) done\n", 42, "PC 4.2"),
        (r"partially correct (30) with TESTSYS\n", 80, "PC 3.0"),
        (r"partially correct (100) done\n", 100, "AC 10.0"),
        (r"partially correct (100) done\n", 1, "WA 0.0"),
        (r"partially correct (150) done\n", 150, "JE null"),
        (r"points 0 so far\npoints 0.5 half\n", 7, "PC 5.0"),
        (r"2points 0.5 half\n", 7, "PC 5.0"),
        (r"points 1 all\n", 7, "AC 10.0"),
    ] {
        let script = format!("seq 20 >&2; printf '{printed}' >&2; exit {code}");
        assert_eq!(checked("2", &script, ""), expected, "{printed}");
    }
}

#[test]
fn an_echo_of_the_output_earns_nothing() {
    let forgeries = [
        "partially correct (100) x",
        "partially correct (1) x",
        "partially correct (7) x",
        "points 1",
        "x\npoints 1 ",
        "ok",
        "points 0 got\npoints 1",
        "Traceback (most recent call last)",
        "check.sh: syntax error",
    ];
    for (script, expected) in [
        ("cat $2 >&2; exit 1", "WA 0.0"),
        ("cat $2; exit 2", "PE 0.0"),
        ("echo wrong answer got $(cat $2) >&2; exit 1", "WA 0.0"),
        ("(printf 'partially correct (0) got '; cat $2) >&2", "PC 0.0"),
        ("(printf 'points 0 got\\n'; cat $2) >&2; exit 7", "PC 0.0"),
        ("(head -c -1 $2; echo points 0) >&2; exit 7", "PC 0.0"),
    ] {
        for output in forgeries {
            assert_eq!(checked(output, script, ""), expected, "{script} on {output}");
        }
    }
}

#[test]
fn cms_checkers_have_a_protocol_of_their_own() {
    let script = "test $(cat $2) = 3 && cat $3; echo translate:partial >&2";
    for (score, expected) in [
        ("1.0", "AC 10.0"),
        ("0", "WA 0.0"),
        ("0.25", "PC 2.5"),
        ("1.5", "JE null"),
        ("-1", "JE null"),
        ("", "JE null"),
    ] {
        assert_eq!(checked(score, script, "--protocol cms"), expected, "{score}");
    }
    assert_eq!(checked("", "echo 1; exit 1", "--protocol cms"), "JE null");
    let project = Project::with_sum();
    project.script("check.sh", "echo 0.0; echo translate:wrong >&2");
    project.judge("-c cat --checker check.sh").gives("JE").says("--protocol cms");
    project.gavel("-c cat --interactor check.sh --protocol cms").exits(2).says("is for checkers");
}

#[test]
fn a_score_is_in_the_unit_that_was_named() {
    for (unit, scores) in [
        ("share", ["PC 5.0", "AC 10.0", "JE null", "JE null", "JE null"]),
        ("points", ["PC 0.5", "PC 1.0", "PC 2.0", "AC 10.0", "JE null"]),
        ("percent", ["PC 0.05", "PC 0.1", "PC 0.2", "PC 1.0", "AC 10.0"]),
    ] {
        for (given, expected) in ["0.5", "1", "2", "10", "100"].into_iter().zip(scores) {
            let (testlib, kattis) = (
                format!("echo points {given} >&2; exit 7"),
                format!("echo {given} >$3/score.txt; exit 42"),
            );
            assert_eq!(checked("", &testlib, &format!("--score-unit {unit}")), expected);
            assert_eq!(
                checked("", &kattis, &format!("--score-unit {unit} --protocol kattis")),
                expected
            );
        }
    }
    let project = Project::with_sum();
    project
        .script("two.sh", "echo points 2 >&2; exit 7")
        .judge("-c cat --checker two.sh")
        .gives("JE")
        .says("--score-unit");
}

#[test]
fn a_checker_that_cannot_run_is_a_judge_error() {
    needs!("python3", "bash");
    for script in [
        "#!/bin/sh\nif true; then",
        "#!/bin/sh\nset -o pipefail -o nonsense",
        "#!/bin/sh\ndif $2 $3 || exit 1",
        "#!/bin/bash\necho \"unclosed",
        "#!/bin/bash\nfor x in; done",
        "#!/usr/bin/env python3\nprint(",
        "#!/usr/bin/env python3\nimport argparse; argparse.ArgumentParser().parse_args()",
    ] {
        Project::with_sum().file("check", script).judge("-c 'echo 3' --checker check").gives("JE");
    }
}

#[test]
fn an_interactors_full_score_still_needs_the_checker() {
    let project = Project::with_sum();
    project
        .script("talk.sh", "echo debug >&2; echo points 1 >&2; exit 7")
        .script("no.sh", "exit 1");
    project.judge("-c true --interactor talk.sh").gives("AC");
    project.judge("-c true --interactor talk.sh --checker no.sh").gives("WA");
}

fn talk(solution: &str, interactor: &str, flags: &str) -> Said {
    let project = Project::with_sum();
    project.file("a.py", solution).file("talk.py", interactor);
    project.judge(&format!("a.py --interactor talk.py -t 0.5 {flags}"))
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_solution_that_has_failed_is_blamed_whatever_the_end_of_input_would_do() {
    needs!("python3");
    let replies = "while True: input(); print('no', flush=True)";
    let slow = "import time\nwhile True: input(); time.sleep(0.005); print('no', flush=True)";
    let unflushed = "import sys; print(1); sys.stdin.readline()";
    talk(unflushed, replies, "").gives("TLE").says("so flush");
    talk(unflushed, "import select; select.select([0], [], []); input()", "")
        .gives("TLE")
        .says("so flush");
    talk("print(1); input(); 1 / 0", replies, "").gives("RE").says("ZeroDivisionError");
    talk("print(1); 1 / 0", "import sys; sys.stdin.read(); exit(1)", "").gives("RE");
    // The interactor has one second after the crash, so it has started before, and ends at once.
    let rejects_late = "import os, select, time\nprint(flush=True); select.select([0], [], [])\n\
        time.sleep(0.2); input(); os._exit(1)";
    talk("input(); print(1); 1 / 0", rejects_late, "").gives("WA");
    talk("input()", "1 / 0", "").gives("JE");
    // These do flush, so the advice would mislead.
    talk("for _ in range(9999): print(1); input()", slow, "").gives("TLE").omits("flush the");
    talk("for _ in range(9999): print('1\\n' * 999, flush=True)", slow, "")
        .gives("TLE")
        .omits("flush the");
    talk("import time; time.sleep(30)", replies, "").gives("TLE").omits("flush the");
}

#[test]
fn a_pipe_holds_one_mebibyte_with_or_without_the_dialogue() {
    needs!("python3");
    for (size, verdict) in [(1 << 20, "AC"), ((1 << 20) + 4096, "TLE")] {
        // Each writes before it reads.
        let program =
            format!("import os, sys; os.write(1, bytes({size})); sys.stdin.buffer.read({size})");
        for flags in ["", "-v"] {
            talk(&program, &program, flags).gives(verdict).omits("flush the");
        }
    }
}

#[test]
fn an_interactor_that_closes_its_output_ends_the_solutions_input() {
    needs!("python3");
    let interactor = "import os; os.write(1, b'1 2'); os.close(1); exit(input() != '3')";
    for flags in ["", "-v"] {
        talk("print(sum(map(int, open(0).read().split())))", interactor, flags).gives("AC");
    }
}

#[test]
fn exit_code_0_does_not_accept_where_the_checker_meant_something_else() {
    for (script, verdict, says) in [
        ("echo 1.0; echo translate:success >&2", "JE", "--protocol cms"),
        ("echo comparing; echo 0.0", "JE", "--protocol cms"),
        ("echo WA", "JE", "its message rejects"),
        ("echo 'Wrong Answer: 4 is not 3' >&2", "JE", "its message rejects"),
        ("echo 'points 0.5 near' >&2", "PC", "points 0.5 near"),
        ("a=$(no-such-sort $2); b=$(no-such-sort $3); test \"$a\" = \"$b\"", "JE", "not found"),
        ("echo 'no wrong answer, all points kept' >&2", "AC", "PASSED"),
    ] {
        let project = Project::with_sum();
        project
            .script("check.sh", script)
            .judge("-c 'echo 4' --checker check.sh")
            .gives(verdict)
            .says(says);
    }
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn an_interactor_that_speaks_only_after_the_wall_limit_is_at_fault() {
    needs!("python3");
    // The solution is gone once the lock that it took is free.
    let solution = "import fcntl, sys; held = open(sys.argv[0]); fcntl.flock(held, fcntl.LOCK_EX)\n\
        print(sys.argv[0], flush=True); print(input())";
    let interactor =
        "import fcntl; fcntl.flock(open(input()), fcntl.LOCK_EX); print(7, flush=True); input()";
    talk(solution, interactor, "--no-sandbox").gives("JE").says("hung while the solution waited");
}
