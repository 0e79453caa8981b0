use crate::support::{Project, Said, fixture};

/// A C solution that acts by the number in its input. `A` prints it, `W` prints another, `R`
/// crashes and `T` sleeps.
pub fn acts(plan: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <unistd.h>\nint main() {{ int n; scanf(\"%d\", &n); char act = \"{plan}\"[n];\n\
         if (act == 'T') sleep(30);\nprintf(\"%d\\n\", n + (act == 'W')); return act == 'R'; }}"
    )
}

/// A Kattis package in `p`, whose cases hold the numbers from 0.
pub fn kattis(manifest: &str, cases: &[&str], submissions: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.file("p/problem.yaml", manifest);
    for (number, name) in cases.iter().enumerate() {
        project
            .file(&format!("p/data/{name}.in"), format!("{number}\n"))
            .file(&format!("p/data/{name}.ans"), format!("{number}\n"));
    }
    submissions.iter().for_each(|(folder, plan)| {
        _ = project.file(&format!("p/submissions/{folder}/{plan}.c"), acts(plan))
    });
    project
}

pub const NEW: &str = "problem_format_version: 2025-09\n";
pub const TWO: &[&str] = &["sample/1", "secret/1"];

pub fn filings(said: &Said) -> String {
    let names = said
        .standings("name")
        .into_iter()
        .map(|name| name.replace("p/submissions/", "").replace(".c", ""));
    names
        .zip(said.standings("passed"))
        .filter(|(_, passed)| passed != "true")
        .map(|(name, _)| name)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn submissions_are_held_to_the_rules_of_their_version() {
    needs!("gcc");
    let submissions = [
        ("accepted", "AA"),
        ("accepted", "AW"),
        ("brute_force", "AR"),
        ("rejected", "AA"),
        ("rejected", "WA"),
        ("run_time_error", "WR"),
        ("time_limit_exceeded", "WT"),
        ("wrong_answer", "AA"),
        ("wrong_answer", "AW"),
        ("wrong_answer", "WR"),
    ];
    let project = kattis("", TWO, &submissions);
    let to_first_failure = project
        .judge("p -t 0.5")
        .says("filed under run_time_error, but its first failure is WA on p/data/sample/1")
        .says("; 5 submissions not as filed");
    assert_eq!(
        filings(&to_first_failure),
        "accepted/AW rejected/AA run_time_error/WR time_limit_exceeded/WT wrong_answer/AA"
    );
    let legacy = project
        .judge("p -t 0.5 --all-cases")
        .exits(1)
        .says("filed under wrong_answer, but got RE on p/data/secret/1");
    assert_eq!(filings(&legacy), "accepted/AW rejected/AA wrong_answer/AA wrong_answer/WR");
    let new = kattis(NEW, TWO, &submissions).judge("p -t 0.5");
    assert_eq!(
        filings(&new),
        "accepted/AW rejected/AA run_time_error/WR time_limit_exceeded/WT wrong_answer/AA wrong_answer/WR"
    );
}

#[test]
fn a_package_passes_when_each_submission_fails_as_filed() {
    needs!("gcc");
    let project = kattis(
        "",
        &["sample/1", "secret/10", "secret/2"],
        &[
            ("accepted", "AAA"),
            ("time_limit_exceeded", "AAT"),
            ("wrong_answer", "AWA"),
            ("slow", "AAA"),
        ],
    );
    project
        .file("p/.timelimit", "0.5\r\n")
        .file("p/data/sample/1.out", "an illustration")
        .file("p/submissions/accepted/a.scala", "")
        .file("p/submissions/accepted/a.out", b"\x7fELF\0");
    crate::terminal::snapshot("package.txt", &project.gavel("p").exits(0).stdout);
    // Packages keep their own order.
    assert_eq!(
        project.judge("p -c cat").exits(0).column("case"),
        ["p/data/sample/1", "p/data/secret/10", "p/data/secret/2"]
    );
    project.judge("p -s p/submissions/wrong_answer/AWA.c").exits(1).gives("AC WA AC");
    project.judge("p/data/sample/1.in").exits(0).gives("AC SKIP AC AC");
    project.shell("cd p && gavel -q && cd .. && gavel -q .").exits(0);
}

#[test]
fn nothing_passes_if_no_submission_could_run() {
    kattis("", TWO, &[]).file("p/submissions/accepted/a.scala", "").gavel("p -t 1").exits(2);
    kattis("", TWO, &[]).gavel("p").exits(2).says("no submissions");
    kattis("", TWO, &[]).judge("p -c cat").gives("JE JE").says("pass -t");
}

#[test]
fn a_time_limit_is_derived_from_the_slowest_accepted_submission() {
    needs!("gcc");
    let slow = acts("AA").replace(
        "int main() {",
        "#include <time.h>\nint main() { while (clock() < 0.22 * CLOCKS_PER_SEC) {}",
    );
    for (manifest, limit) in [
        ("", "2 s (5 ×"),
        (NEW, "1 s (2 ×"),
        (&format!("{NEW}limits: {{time_resolution: 0.3}}"), "600 ms (2 ×"),
    ] {
        let project = kattis(manifest, TWO, &[("accepted", "AA")]);
        project.file("p/submissions/accepted/slow.c", &slow);
        project
            .gavel("p")
            .exits(0)
            .says(&format!("time limit: {limit}"))
            .says("slowest accepted: p/submissions/accepted/slow.c");
        project.gavel("p -c cat --filter sample").exits(0).says(&format!("time limit: {limit}"));
    }
    let stated = kattis(&format!("{NEW}limits: {{time_limit: 1.5, memory: 100}}"), TWO, &[])
        .user_settings("time-limit = 9")
        .judge("p -c cat");
    assert_eq!(
        [&stated.column("time_limit_ms")[0], &stated.column("memory_limit_kib")[0]],
        ["1500.0", "102400"]
    );
}

#[test]
fn the_default_validator_takes_its_flags_from_the_package_and_the_group() {
    let with = |manifest: &str, group: &str| {
        let project = kattis(manifest, &[], &[]);
        for (name, input, answer) in
            [("1", "YES", "yes"), ("2", "a  b", "a b\n"), ("3", "1.05", "1\n")]
        {
            project
                .file(&format!("p/data/secret/{name}.in"), input)
                .file(&format!("p/data/secret/{name}.ans"), answer);
        }
        project
            .file(
                if manifest == NEW {
                    "p/data/secret/test_group.yaml"
                } else {
                    "p/data/secret/testdata.yaml"
                },
                group,
            )
            .judge("p -c cat -t 1")
    };
    with("", "").gives("AC AC WA");
    with("validator_flags: case_sensitive float_tolerance 1e-1", "").gives("WA AC AC");
    with(
        "validator_flags: float_absolute_tolerance 0.1",
        "output_validator_flags: space_change_sensitive",
    )
    .gives("WA WA AC");
    with(NEW, "output_validator_args: [float_relative_tolerance, 0.1]").gives("AC AC AC");
    with("validator_flag: case_sensitive", "")
        .says("warning: p/problem.yaml: unknown key `validator_flag`");
    with("validator_flags: lenient", "").gives("JE").says("no flag `lenient`");
}

#[test]
fn a_validator_may_be_a_folder_of_sources_or_of_scripts() {
    needs!("gcc");
    let project = kattis("validation: custom\nvalidator_flags: 42", TWO, &[]);
    project.file(
        "p/output_validators/v/code.c",
        "#include <stdlib.h>\nint code(char* flag) { return atoi(flag); }",
    );
    project.file(
        "p/output_validators/v/v.c",
        "int code(char*);\nint main(int n, char** a) { return code(a[4]); }",
    );
    project.judge("p -c true -t 1").gives("AC AC");
    project.script(
        "p/output_validators/v/build",
        "cc v.c code.c -o made && printf '#!/bin/sh\\nexec $(dirname $0)/made a b c 43' >run && chmod +x run",
    );
    project.judge("p -c true -t 1").gives("WA WA");
}

#[test]
fn an_interactive_package_with_included_code() {
    needs!("gcc");
    let project = kattis(&format!("{NEW}type: interactive"), &[], &[]);
    project
        .file("p/data/secret/1.in", "123")
        .file("p/data/secret/1.ans", "")
        .file("p/output_validator/guess.c", fixture("tools/guess.c"));
    project.file(
        "p/include/c/main.c",
        format!("void own(void);\n#define AFTER own()\n{}", fixture("tools/guesser.c")),
    );
    project.file("p/submissions/accepted/a.c", "void own(void) {}").file(
        "p/submissions/run_time_error/a.c",
        "#include <stdlib.h>\nvoid own(void) { exit(1); }",
    );
    project.judge("p").exits(0).gives("AC RE");
}

pub fn scored() -> Project {
    let cases = ["sample/1", "secret/g1/1", "secret/g1/2", "secret/g2/1", "secret/g2/2"];
    let project = kattis(
        "type: scoring",
        &cases,
        &[
            ("accepted", "AAAAA"),
            ("partially_accepted", "WAAWA"),
            ("partially_accepted", "AWAAA"),
            ("wrong_answer", "AWAWA"),
        ],
    );
    project.file("p/.timelimit", "1").file(
        "p/data/testdata.yaml",
        "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample",
    );
    project.file("p/data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted");
    for (group, score) in [("g1", 30), ("g2", 70)] {
        project.file(
            &format!("p/data/secret/{group}/testdata.yaml"),
            format!("on_reject: break\naccept_score: {score}\nrange: 0 {score}\ngrader_flags: min"),
        );
    }
    project
}

#[test]
fn legacy_groups_score_by_the_default_grader() {
    needs!("gcc");
    let project = scored();
    let said = project
        .judge("p")
        .exits(0)
        .gives("AC AC AC AC AC AC WA SKIP AC AC WA AC AC WA SKIP AC WA SKIP WA SKIP");
    assert_eq!(said.standings("score"), ["100.0", "70.0", "30.0", "0.0"]);
    project
        .file("p/submissions/partially_accepted/full.c", acts("AAAAA"))
        .file("p/submissions/partially_accepted/none.c", acts("WWWWW"));
    project.gavel("p").exits(1).says("but it has the full score").says("but the groups reject it");
    // The grader takes the first failure of each, whatever the second group does.
    project
        .file("p/submissions/wrong_answer/first.c", acts("AWARA"))
        .file("p/submissions/wrong_answer/second.c", acts("ARAWA"));
    project
        .gavel("p")
        .says("second.c: filed under wrong_answer, but its groups give it RE")
        .omits("first.c: filed");
}

#[test]
fn new_groups_score_by_their_aggregation_and_requirements() {
    needs!("gcc");
    let cases =
        ["sample/1", "secret/a/1", "secret/a/2", "secret/b/1", "secret/b/deep/2", "secret/c/1"];
    let project = kattis(
        &format!("{NEW}type: scoring\nlimits: {{time_limit: 1}}"),
        &cases,
        &[("accepted", "AAAAAA"), ("rejected", "AAWAAA"), ("rejected", "WAAAWW")],
    );
    project
        .file("p/data/secret/a/test_group.yaml", "max_score: 20")
        .file("p/data/secret/b/test_group.yaml", "max_score: 50\nscore_aggregation: sum");
    project.file("p/data/secret/c/test_group.yaml", "max_score: 30\nrequire_pass: secret/a");
    let said = project.judge("p").exits(0).says("needs group secret/a");
    assert_eq!(said.standings("score"), ["100.0", "50.0", "45.0"]);
    assert_eq!(said.standings("max_score"), ["100.0"; 3]);
}

#[test]
fn a_validators_score_is_held_to_what_the_case_is_worth() {
    needs!("gcc");
    let project = kattis(&format!("{NEW}type: scoring\nlimits: {{time_limit: 1}}"), &[], &[]);
    project.file("p/output_validator/v.c", fixture("tools/scripted.c"));
    for (name, input) in
        ["42 - x", "42 score.txt 10", "42 score_multiplier.txt 0.2", "42 score.txt 26"]
            .iter()
            .enumerate()
    {
        project
            .file(&format!("p/data/secret/{name}.in"), input)
            .file(&format!("p/data/secret/{name}.ans"), "");
    }
    assert_eq!(
        project.judge("p -c true").gives("AC PC PC JE").column("score"),
        ["25.0", "10.0", "5.0", "null"]
    );
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (manifest, file, text, name) in [
        (&format!("{NEW}type: submit-answer")[..], "unused", "", "submit-answer"),
        ("problem_format_version: 2031-01", "unused", "", "format version 2031-01"),
        (
            "type: scoring",
            "data/testdata.yaml",
            "grading: custom",
            "exactly one program in graders",
        ),
        (NEW, "submissions/submissions.yaml", "accepted/*:\n  permitted: [AC, XX]", "not `XX`"),
        (NEW, "static_validator/v.py", "", "static validator"),
        ("validation: custom", "unused", "", "needs an output validator"),
        ("limits: {memroy: 5}", "unused", "", "unknown key `memroy`"),
        ("name: [\n", "unused", "", "problem.yaml"),
    ] {
        kattis(manifest, TWO, &[("accepted", "AA")])
            .file(&format!("p/{file}"), text)
            .judge("p")
            .exits(2)
            .gives("JE")
            .says(name);
    }
}

fn polygon(tests: &str, solutions: &[(&str, &str)]) -> Vec<(String, String)> {
    let tagged: String = solutions
        .iter()
        .map(|(tag, plan)| {
            format!(r#"<solution tag="{tag}"><source path="solutions/{plan}.c" type="c.gcc"/></solution>"#)
        })
        .collect();
    let xml = format!(
        r#"<?xml version="1.0" encoding="utf-8"?><problem><judging input-file="" output-file=""><testset name="tests">
        <time-limit>1500</time-limit><memory-limit>268435456</memory-limit><test-count>3</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>{tests}
        </testset></judging><assets><checker><source path="check.c"/></checker><solutions>{tagged}</solutions></assets></problem>"#
    );
    let mut files = vec![
        ("problem.xml".to_owned(), xml),
        (
            "files/testlib.h".to_owned(),
            "#include <stdio.h>\nint first(char* path) { return getc(fopen(path, \"r\")); }".to_owned(),
        ),
        (
            "check.c".to_owned(),
            "#include \"testlib.h\"\nint main(int n, char** a) { return first(a[2]) != first(a[3]); }"
                .to_owned(),
        ),
    ];
    files.extend((0..3).flat_map(|number| {
        ["", ".a"].map(|end| (format!("tests/0{}{end}", number + 1), format!("{number}\r\n")))
    }));
    files.extend(solutions.iter().map(|(_, plan)| (format!("solutions/{plan}.c"), acts(plan))));
    files
}

#[test]
fn a_polygon_package_as_a_folder_or_a_zip() {
    needs!("gcc");
    let (project, files) = (
        Project::new(),
        polygon(
            "",
            &[("wrong-answer", "AWA"), ("main", "AAA"), ("rejected", "RAA"), ("do-not-run", "TTT")],
        ),
    );
    files.iter().for_each(|(name, text)| _ = project.file(&format!("p/{name}"), text));
    crate::layouts::zip(
        &project,
        "p$linux.zip",
        &files.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect::<Vec<_>>(),
    );
    for path in ["p", "p$linux.zip"] {
        let said = project
            .judge(path)
            .exits(0)
            .gives("AC AC AC AC WA AC RE AC AC")
            .says(&format!("time limit: 1.5 s ({path}/problem.xml)"));
        assert_eq!(said.column("memory_limit_kib")[0], "262144");
    }
    project.shell("rm p/tests/02.a; gavel p --json -").exits(2).says("NA");
    project.gavel("record p").exits(0).says("wrote p/tests/02.a");
    assert_eq!(project.read("p/tests/02.a"), "1\n");
    project.shell("rm p/tests/03*; gavel p").exits(2).says("\"standard\" Polygon package");
}

#[test]
fn polygon_groups_have_points_and_dependencies() {
    needs!("gcc");
    let tests = r#"<tests><test group="1" points="10"/><test group="1" points="20"/><test group="2" points="70"/></tests><groups>
        <group name="1" points-policy="complete-group"/>
        <group name="2" points-policy="each-test"><dependencies><dependency group="1"/></dependencies></group></groups>"#;
    let project = Project::new();
    polygon(tests, &[("main", "AAA"), ("rejected", "AAW"), ("accepted", "AWA")])
        .iter()
        .for_each(|(name, text)| _ = project.file(name, text));
    let said = project
        .judge("")
        .exits(1)
        .gives("AC AC AC AC AC WA AC WA SKIP")
        .says("filed under accepted, but got WA");
    assert_eq!(said.standings("score"), ["100.0", "30.0", "0.0"]);
}

#[test]
fn a_misnamed_case_in_a_package_is_named() {
    let project = Project::new();
    project.file("problem.yaml", "").file("data/secret/1.in", "").file("data/secret/1.ans", "");
    project.file("data/secret/1.desc", "").file("data/secret/2.in.txt", "");
    project
        .judge("-c cat -t 1")
        .gives("AC")
        .says("data/secret/2.in.txt is not a test case")
        .omits("1.desc");
}

#[test]
fn a_submission_that_looks_like_python_2_is_not_excused_by_that_guess() {
    needs!("python3");
    let project = Project::new();
    project
        .file("p/problem.yaml", "name: p")
        .file("p/data/secret/1.in", "")
        .file("p/data/secret/1.ans", "3");
    project
        .file("p/submissions/accepted/a.py", "print(3)")
        .file("p/submissions/accepted/b.py", "print 3");
    project.judge("p -t 2").exits(2).gives("AC JE").says("if it is Python 2");
}
