//! A package's own validators, on its data.

use crate::packages::{NEW, TWO, kattis};
use crate::support::Project;

/// Accepts one line that holds a number up to its argument, or up to 9.
const VALIDATOR: &str = "import re, sys\ntext = sys.stdin.buffer.read()\n\
    most = int(sys.argv[1]) if sys.argv[1:] else 9\n\
    sys.exit(42 if re.fullmatch(rb'\\d+\\n', text) and int(text) <= most else 43)";

fn validated(manifest: &str, cases: &[&str]) -> Project {
    let project = kattis(manifest, cases, &[]).with_own_cache();
    project.file("p/input_validators/v.py", VALIDATOR).file("p/input_validators/validation.h", "");
    project.file("p/submissions/accepted/a.py", "print(int(input()))");
    project
}

#[test]
fn bad_data_is_the_cases_error_and_nobodys_fault() {
    needs!("python3");
    let project = validated("", TWO);
    project.file("p/submissions/wrong_answer/w.py", "print(5)").judge("p -t 5 --strict").exits(0);
    for input in ["10\n", "1\r\n", "\u{feff}1\n", "1"] {
        let said =
            project.file("p/data/secret/1.in", input).judge("p -t 5").exits(2).gives("AC JE WA JE");
        assert_eq!(
            (said.standings("passed").join(" "), &*said.column("reason")[1]),
            ("null null".to_owned(), "invalid_input")
        );
        assert_eq!(
            said.omits("NOT as filed").stderr.matches("refused by the validator").count(),
            1
        );
    }
    project.judge("p -t 5 --no-validate").exits(0);
    project.judge("p -t 5 -c cat").exits(0);
    project.judge("p -t 5 -c cat --validator p/input_validators/v.py").gives("AC JE");
}

#[test]
fn each_validator_gets_its_groups_arguments() {
    needs!("python3");
    let cases = &["secret/a/1", "secret/b/1", "secret/c/1"];
    for (manifest, file, strict, named) in [
        (
            "",
            "testdata.yaml",
            "input_validator_flags: '0'",
            "input_validator_flags: {name: v, flags: '1'}",
        ),
        (
            NEW,
            "test_group.yaml",
            "input_validator_args: ['0']",
            "input_validator_args: {v: ['1'], other: ['9']}",
        ),
    ] {
        let project = validated(manifest, cases);
        project
            .file(&format!("p/data/secret/b/{file}"), strict)
            .file(&format!("p/data/secret/c/{file}"), named);
        project.judge("p -t 5").gives("AC JE JE");
    }
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn what_has_passed_is_not_validated_again_until_something_changes() {
    needs!("python3");
    let project = validated("", &["secret/1"]);
    let coin = "import random, sys\nsys.exit(random.choice([42, 43]))";
    project.file("p/input_validators/v.py", coin);
    // It passes sooner or later, and from then on nobody asks it.
    assert!((0..40).any(|_| project.judge("p -t 5").code == Some(0)));
    (0..8).for_each(|_| _ = project.judge("p -t 5").exits(0));
    project.file("p/input_validators/v.py", VALIDATOR).judge("p -t 5").exits(0);
    project.file("p/data/secret/1.in", "x\n").judge("p -t 5").gives("JE");
    project
        .file("p/data/secret/1.in", "0\n")
        .file("p/input_validators/v.py", "exit(43)")
        .judge("p -t 5")
        .gives("JE");
}

#[test]
fn a_validator_that_cannot_run_here_is_a_warning_and_a_broken_one_an_error() {
    needs!("python3");
    let project = validated("", &["secret/1"]);
    project
        .file("p/input_validators/v.viva", "<a>;")
        .judge("p -t 5")
        .exits(0)
        .says("v.viva was skipped");
    project
        .file("p/input_validators/v.py", "def (")
        .judge("p -t 5")
        .gives("JE")
        .says("did not compile");
}

#[test]
fn a_checktestdata_script_is_a_validator() {
    needs!("python3", "pyctd");
    let project = validated("", TWO);
    project
        .file("p/input_validators/v.ctd", "INT(0, 0) NEWLINE")
        .judge("p -t 5")
        .gives("AC JE")
        .says("v.ctd");
}

const SAME_PARITY: &str = "import sys\nanswer = open(sys.argv[2]).read().strip()\n\
    sys.exit(42 if answer.isdigit() and sys.stdin.read().strip() in ('0', '1') else 43)";

#[test]
fn answers_are_checked() {
    needs!("python3");
    let project = validated(NEW, TWO);
    project.file("p/output_validator/v.py", SAME_PARITY).file("p/data/secret/1.ans", "7\n");
    project.judge("p -t 5").exits(0).says("the checker rejects 1 answer as an output");
    project
        .file("p/problem.yaml", format!("{NEW}ans_is_output: true"))
        .judge("p -t 5")
        .gives("AC JE");
    project.file("p/problem.yaml", NEW).file("p/data/sample/1.ans", "7\n");
    project.judge("p -t 5").gives("JE AC").says("is not a valid answer");
    project.file("p/data/sample/1.out", "0\n").judge("p -t 5").gives("AC AC");
    let is_its_input =
        "import sys\nsys.exit(42 if open(sys.argv[1]).read() == sys.stdin.read() else 43)";
    project.file("p/data/secret/1.ans", "1\n").file("p/answer_validators/v.py", is_its_input);
    project.judge("p -t 5").gives("JE AC").says("1.ans: refused by the validator");
}

#[test]
fn invalid_and_valid_data_try_out_the_validators() {
    needs!("python3");
    let project = validated(NEW, &["secret/1"]);
    let output = |name: &str, text: &str| {
        project
            .file(&format!("p/data/{name}.in"), "1\n")
            .file(&format!("p/data/{name}.ans"), "1\n")
            .file(&format!("p/data/{name}.out"), text);
    };
    project.file("p/data/invalid_input/bad.in", "10\n");
    output("invalid_output/bad", "2");
    output("valid_output/good", " 1 ");
    project.judge("p -t 5").exits(0).gives("AC AC AC AC").says("p/validators");
    project.file("p/data/invalid_input/fine.in", "1\n");
    output("invalid_output/fine", "1");
    output("valid_output/wrong", "2");
    let said = project.judge("p -t 5").exits(2).gives("AC AC JE AC JE AC JE");
    said.says("fine.in is filed as invalid, but no validator refuses it")
        .says("wrong.out is filed as a valid output");
    project.judge("p -t 5 --no-validate").gives("AC");
    project.gavel("record p").exits(0);
    assert!(!project.path("p/data/invalid_input/bad.ans").exists());
}

#[test]
fn secret_cases_that_nobody_generated_are_errors() {
    needs!("python3");
    let project = validated(NEW, &["sample/1", "secret/1-small", "secret/3-group/deep"]);
    let listed = "data:\n  secret:\n    data:\n      - small: gen.py 3\n      - small: gen.py 4\n      - group:\n          data:\n            deep: {generate: gen.py}\n";
    project.file("p/generators/generators.yaml", listed);
    project.judge("p").exits(2).gives("AC AC AC JE").says("has not been generated");
    project.judge("p -c cat").exits(2);
    project
        .file("p/data/secret/2-small.in", "4\n")
        .file("p/data/secret/2-small.ans", "4\n")
        .judge("p")
        .exits(0);
}
