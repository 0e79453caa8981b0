//! What keeps a package from passing, though no single case is wrong.

use crate::contests::burns;
use crate::packages::{NEW, TWO, kattis};

#[test]
fn a_problem_without_data_is_not_left_out_of_its_contest() {
    needs!("gcc");
    for folder in ["submissions/accepted", "generators", "statement", "problem_statement"] {
        let project = kattis("", TWO, &[("accepted", "AA")]);
        project.file("q/problem.yaml", "").file(&format!("q/{folder}/a.c"), "");
        project.gavel(". -t 5").exits(2).says("q: the package has no test cases");
    }
}

#[test]
fn samples_alone_do_not_make_a_problem_ready() {
    needs!("gcc");
    let project = kattis("", &["sample/1"], &[("accepted", "A")]);
    project.gavel("p -t 5").exits(2).says("no case in data/secret");
    project.gavel("p -t 5 -c cat").exits(0);
    project.gavel("p -t 5 --no-validate").exits(0);
}

#[test]
fn a_problem_that_nothing_solves_gets_a_warning() {
    needs!("gcc");
    kattis("", TWO, &[("wrong_answer", "AW")]).gavel("p -t 5").says("has no accepted submission");
    kattis("", TWO, &[("accepted", "AA")]).gavel("p -t 5").omits("has no accepted submission");
}

#[test]
fn an_accepted_score_is_held_to_its_range() {
    needs!("gcc");
    let project = kattis("type: scoring", &["secret/1", "secret/2"], &[("accepted", "AA")]);
    let worth = |score: u32| {
        let settings = format!("range: 0 100\naccept_score: {score}");
        project.file("p/data/testdata.yaml", settings).gavel("p -t 5")
    };
    worth(50).exits(0).omits("but scores");
    worth(45).exits(0).says("is filed as accepted, but scores 90/100");
    worth(60).exits(1).says("it scored 120 in data, and not 0 to 100");
}

#[test]
fn a_custom_grader_may_reject_an_accepted_submission() {
    needs!("gcc");
    let project = kattis("type: scoring", &["secret/1"], &[("accepted", "A")]);
    project.file("p/data/secret/testdata.yaml", "grading: custom");
    project.script("p/graders/g.sh", "echo AC 1").gavel("p -t 5").exits(0);
    project
        .script("p/graders/g.sh", "echo WA 0")
        .gavel("p -t 5")
        .exits(1)
        .says("groups give it WA");
}

#[test]
fn the_range_of_limits_ends_at_the_shortest_tle() {
    needs!("gcc");
    let manifest =
        format!("{NEW}limits: {{time_limit: 0.25, time_multipliers: {{time_limit_to_tle: 4}}}}");
    let project = kattis(&manifest, TWO, &[("accepted", "AA")]);
    // Wrong after 0.5 s on the first case, which only a longer limit would show.
    let source = burns(0.5).replace("0.5 *", "(n ? 5 : 0.5) *").replace("AAAA", "WA");
    project.file("p/submissions/time_limit_exceeded/t.c", source);
    project.gavel("p").exits(0).says("to at least 5");
    project.gavel("p -t 0.8").exits(1);
}

#[test]
fn arguments_for_a_validator_that_does_not_exist_get_a_warning() {
    needs!("gcc");
    for (manifest, file, settings) in [
        (NEW, "test_group.yaml", "input_validator_args: {NAME: ['5']}"),
        ("", "testdata.yaml", "input_validator_flags: {name: NAME, flags: '5'}"),
    ] {
        let project = kattis(manifest, TWO, &[("accepted", "AA")]);
        project.script("p/input_validators/v.sh", "exit 42");
        let naming = |name: &str| {
            project.file(&format!("p/data/secret/{file}"), settings.replace("NAME", name));
            project.gavel("p -t 5 --strict")
        };
        naming("v").exits(0);
        naming("vv").exits(1).says("no validator is called `vv`");
    }
}

#[test]
fn every_repeat_of_a_generated_case_must_be_there() {
    let project = kattis(NEW, &["secret/big-1", "secret/big-2"], &[]);
    for (count, verdicts) in
        [("2", "AC AC"), ("3", "AC AC JE"), ("[4, 5, 9]", "AC AC JE"), ("-1..=2", "AC AC JE JE")]
    {
        let listed =
            format!("data: {{secret: {{data: {{big: {{generate: g, count: {count}}}}}}}}}");
        project.file("p/generators/generators.yaml", listed).judge("p -t 5 -c cat").gives(verdicts);
    }
}

#[test]
fn a_groups_bad_flag_is_not_blamed_on_the_manifest() {
    let project = kattis(NEW, TWO, &[]);
    project.file("p/data/secret/test_group.yaml", "output_validator_args: [float_tolerence, '1']");
    project
        .gavel("p -t 5 -c cat")
        .exits(2)
        .says("flags for p/data/secret/1.in")
        .omits("problem.yaml");
}
