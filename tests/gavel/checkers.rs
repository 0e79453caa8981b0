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
    let said = scripted("", &inputs).exits(2).gives("AC WA PE JE PC WA PC").says("wrong answer 1st differ");
    assert_eq!(said.column("score"), ["null", "null", "null", "null", "0.25", "null", "0.5"]);
    scripted("", &["0 - partially correct (0)", "1 - partially correct (1)", "7 - points points_info=1.0"])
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
    scripted("--protocol kattis", &inputs).gives("AC WA JE JE PC JE JE").says("too far").says("multi-pass");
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
        .says("│ > 500\n")
        .says("│ < >\n")
        .says("│ > 750\n")
        .says("│ < =\n");
    project
        .script("few.sh", "test $(cat $2) -le $(cat $3)")
        .file("cases/1.out", "2")
        .case("cases/2", "1", "2");
    project.judge("a.c --interactor guess.c --checker few.sh").gives("AC WA");
}
