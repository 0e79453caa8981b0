//! The parts of the package formats that published contests use.

use crate::packages::{NEW, TWO, acts, filings, kattis};
use crate::support::Project;

const ECHO: &str = "print(input())";

#[test]
fn a_multi_pass_solution_runs_again_on_what_the_validator_gives_it() {
    needs!("python3");
    let project = kattis(&format!("{NEW}type: multi-pass"), &["secret/1"], &[]);
    let validator = "import os, sys\ngiven, folder = open(sys.argv[1]).read().strip(), sys.argv[3]\n\
        if input() != given: sys.exit(43)\n\
        if not os.path.exists(folder + 'state'):\n    open(folder + 'state', 'w')\n    open(folder + 'nextpass.in', 'w').write('second')\n\
        sys.exit(42)";
    project.file("p/output_validator/v.py", validator).file("p/submissions/accepted/a.py", ECHO);
    project.file("p/submissions/wrong_answer/first.py", "print(0)");
    let remembers = "import os\nprint(input() if os.path.exists('seen') else 0)\nopen('seen', 'w')";
    project.file("p/submissions/wrong_answer/remembers.py", remembers);
    project.judge("p -t 5").exits(0).gives("AC WA WA");
    project.file("p/output_validator/v.py", validator.replace("not os.path", "True or os.path"));
    project.judge("p -t 5 -c cat").gives("JE").says("more than the 2 passes");
    project.file("p/output_validator/v.py", validator.replace("sys.exit(42)", "sys.exit(43)"));
    project.judge("p -t 5 -c cat").gives("JE").says("still wrote nextpass.in");
}

#[test]
fn each_rule_of_submissions_yaml_can_fail() {
    needs!("gcc");
    let project = kattis(
        &format!("{NEW}type: scoring"),
        &["sample/1", "secret/a/1", "secret/b/1"],
        &[("mixed", "AAW")],
    );
    project
        .file("p/data/secret/a/test_group.yaml", "max_score: 30")
        .file("p/data/secret/b/test_group.yaml", "max_score: 70");
    for (holds, fails) in [
        ("permitted: [AC, WA]", "permitted: [AC, TLE]"),
        ("required: [WA]", "required: [RTE]"),
        ("score: 30", "score: [31, 100]"),
        ("message: got 3", "message: got 4"),
        ("'secret/{ a,c }': {permitted: [AC]}", "secret/*: {permitted: [AC]}"),
        ("secret/b: {required: [WA]}", "sample: {required: [WA]}"),
        ("secret/a: {score: 30}", "secret/b: {score: 70}"),
    ] {
        let judge = |rule| {
            project
                .file("p/submissions/submissions.yaml", format!("mixed/A*.{{c,py}}:\n  {rule}"))
                .judge("p -t 5")
        };
        judge(holds).exits(0);
        judge(fails).exits(1);
    }
    project.file(
        "p/submissions/submissions.yaml",
        "mixed: {permitted: [AC, WA]}\nmixt/*: {permitted: [AC]}",
    );
    project.judge("p -t 5").exits(0).says("`mixt/*` matches nothing");
}

#[test]
fn an_expected_message_must_be_in_the_judges_message_and_may_be_anywhere_in_it() {
    needs!("python3");
    let project = kattis(NEW, &["secret/1"], &[]);
    let validator = "import sys\n\
        open(sys.argv[3] + 'teammessage.txt', 'w').write('for the team')\n\
        if input() == '1': sys.exit(42)\n\
        print('on stderr', file=sys.stderr)\n\
        open(sys.argv[3] + 'judgemessage.txt', 'w').write(TEXT)\n\
        sys.exit(43)";
    project.file("p/submissions/accepted/a.py", "print(1)");
    project.file("p/submissions/wrong_answer/b.py", "print(0)");
    for (written, expected, code) in [
        ("''", "for the team", 1),
        ("''", "on stderr", 1),
        ("'line\\n' * 5000 + 'at the end'", "at the end", 0),
        ("'line\\n' * 5000 + 'at the end'", "nowhere", 1),
    ] {
        project.file("p/output_validator/v.py", validator.replace("TEXT", written));
        let rule = format!("wrong_answer/b.py: {{message: {expected}}}");
        project.file("p/submissions/submissions.yaml", rule);
        project.gavel("p -t 5 --no-validate --reuse --hide '*' --json r.json").exits(code);
        project.gavel("merge r.json").exits(code);
    }
}

#[test]
fn a_folders_own_name_replaces_its_rule_and_a_glob_adds_one() {
    needs!("gcc", "python3");
    let project = kattis(NEW, TWO, &[("accepted", "AW")]);
    let judge = |rules: &str| project.file("p/submissions/submissions.yaml", rules).judge("p -t 5");
    assert_eq!(filings(&judge("accepted: {permitted: [AC, WA]}")), "");
    assert_eq!(filings(&judge("accepted/*: {permitted: [AC, WA]}")), "accepted/AW");
    project
        .file("p/submissions/accepted/two/a.py", "print(9)")
        .file("p/submissions/accepted/two/b.py", ECHO);
    project.file("p/submissions/accepted/x.txt", ECHO);
    judge("accepted/two: {entrypoint: b.py}\naccepted/x.txt: {language: python3}")
        .gives("AC WA AC AC AC AC");
}

#[test]
fn a_custom_grader_gives_the_score() {
    needs!("gcc", "python3");
    let project = kattis(
        "type: scoring",
        &["secret/1", "secret/2", "secret/3"],
        &[("partially_accepted", "AWA")],
    );
    project.file(
        "p/data/secret/testdata.yaml",
        "grading: custom\ngrader_flags: 7\non_reject: continue",
    );
    project.file("p/data/testdata.yaml", "range: 0 21");
    project.file(
        "p/graders/g.py",
        "import sys\nprint('AC', int(sys.argv[1]) * sys.stdin.read().count('AC'))",
    );
    assert_eq!(project.judge("p -t 5").exits(0).standings("score"), ["14.0"]);
    assert_eq!(
        project
            .shell("gavel p -t 5 --json r.json >&2; gavel merge r.json --json -")
            .standings("score"),
        ["14.0"]
    );
    project.gavel("p --shard 1/2").exits(2).says("cannot be split");
    project.file("p/graders/g.py", "print('fine')").judge("p -t 5").exits(2).says("printed `fine`");
}

#[test]
fn constants_are_put_into_programs_and_arguments() {
    needs!("python3");
    let project =
        kattis(&format!("{NEW}constants: {{n: 0, k: {{value: 42, tex: x}}}}"), &["secret/1"], &[]);
    project
        .file("p/submissions/accepted/a.py", "print('{{n}}')")
        .file("p/input_validators/v.py", "exit({{k}})");
    project.file("p/data/secret/test_group.yaml", "output_validator_args: ['{{k.tex}}']");
    project.file(
        "p/output_validator/v.py",
        "import sys\nexit({{k.value}} if input() == '0' and sys.argv[4] == 'x' else 43)",
    );
    project.judge("p -t 5 --strict").exits(0);
    project.file("mine.py", "print('{{n}}')").judge("p -t 5 -s mine.py").gives("WA");
}

#[test]
fn a_cases_files_are_in_the_working_folder_for_that_case_only() {
    needs!("python3");
    let project = kattis(NEW, TWO, &[]);
    project
        .file("p/data/sample/1.files/deep/n", "0")
        .file("p/submissions/run_time_error/a.py", "print(open('deep/n').read())");
    project.file(
        "p/input_validators/v.py",
        "import os\nexit(42 if os.path.exists('deep/n') == (input() == '0') else 43)",
    );
    project.judge("p -t 5 -j1").exits(0).gives("AC RE");
}

#[test]
fn only_the_listed_languages_are_allowed() {
    needs!("gcc", "python3");
    let project =
        kattis(&format!("{NEW}languages: [python3, cpp]"), &["secret/1"], &[("accepted", "A")]);
    project
        .file("p/submissions/accepted/b.py", ECHO)
        .judge("p -t 5")
        .gives("CE AC")
        .says("allows only these languages");
}

#[test]
fn every_output_validator_must_accept() {
    needs!("gcc");
    let project = kattis("validation: custom", TWO, &[("accepted", "AA")]);
    project
        .script("p/output_validators/a.sh", "exit 42")
        .script("p/output_validators/b.sh", "grep -q 0 && exit 42; exit 43");
    project
        .script("p/output_validators/template.sh", "exit 1")
        .file("p/output_validators/validate.h", "");
    project.judge("p -t 5 --no-validate").gives("AC WA");
}

#[test]
fn the_keys_of_drafts_and_of_other_tools_are_read() {
    needs!("gcc");
    let manifest = "problem_format_version: 2023-07-draft\ntype: scoring\nsource: a\nsource: b\nlimits: {generator_time: 9, colour: 1}";
    let project = kattis(manifest, &["secret/a/1", "secret/b/1"], &[("partially_accepted", "WW")]);
    project.file(
        "p/data/secret/a/testdata.yaml",
        "scoring: {score: 30}\noutput_validator_args: [float_absolute_tolerance, '1']",
    );
    project
        .file("p/data/secret/b/testdata.yaml", "scoring: {score: 70}\nanswer_validator_args: [x]");
    let said = project.judge("p -t 5").exits(0).says("unknown key `colour`");
    assert_eq!(said.standings("score"), ["30.0"]);
    project
        .file("p/data/secret/b/testdata.yaml", "output_validator_arg: [x]")
        .judge("p")
        .gives("JE")
        .says("did you mean");
}

#[test]
fn a_build_script_may_use_its_own_folder_or_make_a_link() {
    needs!("gcc");
    let project = kattis("validation: custom", TWO, &[("accepted", "AA")]);
    project.file("p/output_validators/v/v.c", "int main() { return 42; }");
    for finish in ["printf '#!/bin/sh\\nexec %s/v' \"$(pwd)\" >run; chmod +x run", "ln -s v run"] {
        project.script("p/output_validators/v/build", &format!("cc -o v v.c; {finish}"));
        (0..2).for_each(|_| _ = project.judge("p -t 5").gives("AC AC"));
    }
}

#[test]
fn a_validator_gets_the_limits_that_its_package_states() {
    needs!("gcc");
    let project = kattis("validation: custom\nlimits: {validation_time: 0.2}", &["secret/1"], &[]);
    project
        .script("p/output_validators/v.sh", "sleep 20; exit 42")
        .judge("p -t 5 -c cat")
        .gives("JE")
        .says("did not end within 300 ms");
}

#[test]
fn a_sample_with_a_part_of_its_score_has_passed() {
    needs!("gcc");
    let project = kattis(&format!("{NEW}type: scoring"), TWO, &[("accepted", "AA")]);
    project.script("p/output_validator/v.sh", "echo 0.9 >$3/score_multiplier.txt; exit 42");
    project.file("p/data/secret/test_group.yaml", "require_pass: sample");
    assert_eq!(project.judge("p -t 5").gives("AC PC").standings("score"), ["90.0"]);
}

#[test]
fn domjudge_gives_a_time_limit_and_expected_results() {
    needs!("gcc");
    let project = kattis("", TWO, &[]);
    project.file(
        "p/domjudge-problem.ini",
        "name = 'A'\r\ntimelimit = '3.5'\r\nspecial_compare = \"float\"\r\n",
    );
    let tagged = |tag: &str, plan| format!("// @EXPECTED_RESULTS@: {tag}\n{}", acts(plan));
    project
        .file("p/submissions/mixed/a.c", tagged("CORRECT, WRONG-ANSWER", "AW"))
        .file("p/submissions/mixed/b.c", tagged("run-error", "WR"));
    project
        .file("p/submissions/accepted/c.c", tagged("TIMELIMIT", "AA"))
        .file("p/submissions/mixed/d.c", acts("AA"));
    for _with_or_without_manifest in 0..2 {
        let said = project
            .judge("p")
            .says("time limit: 3.5 s")
            .says("`special_compare`")
            .says("d.c is in no folder of a verdict");
        assert_eq!(filings(&said), "mixed/b");
        project.shell("rm -f p/problem.yaml");
    }
}

/// Two tests, in the groups 1 and 2, that are worth 30 and 70.
fn polygon(attributes: &str, assets: &str) -> Project {
    let project = Project::new();
    for number in [1, 2] {
        project
            .file(&format!("p/tests/{number}"), format!("{}\r\n", number - 1))
            .file(&format!("p/tests/{number}.a"), format!("{}", number - 1));
    }
    project.file("p/problem.xml", format!(
        "<problem><judging {attributes}><testset name='tests'><time-limit>5000</time-limit><memory-limit>268435456</memory-limit>\
         <input-path-pattern>tests/%d</input-path-pattern><answer-path-pattern>tests/%d.a</answer-path-pattern>\
         <tests><test group='1' points='30'/><test group='2' points='70'/></tests><groups><group name='1'/><group name='2'/></groups>\
         </testset></judging><assets>{assets}</assets></problem>"
    ));
    project
}

#[test]
fn a_polygon_source_is_built_by_its_type_and_held_to_its_extra_tags() {
    needs!("g++");
    let solution = |name: &str, kind: &str, tag: &str, extra: &str| {
        format!(
            "<solution tag='{tag}'><source path='{name}' type='{kind}'/><extra-tags>{extra}</extra-tags></solution>"
        )
    };
    let easy = "<extra-tag group='1' tag='accepted'/>";
    let solutions = [
        solution("14.cpp", "cpp.g++14", "main", ""),
        solution("23.cpp", "cpp.gcc14-64-msys2-g++23", "accepted", ""),
        solution("AW.c", "c.gcc", "wrong-answer", easy),
        solution("WA.c", "c.gcc", "wrong-answer", easy),
    ];
    let project = polygon("", &format!("<solutions>{}</solutions>", solutions.concat()));
    project
        .file("p/14.cpp", format!("static_assert(__cplusplus == 201402, \"\");\n{}", acts("AA")));
    project.file("p/23.cpp", format!("static_assert(__cplusplus > 202002);\n{}", acts("AA")));
    project.file("p/AW.c", acts("AW")).file("p/WA.c", acts("WA"));
    assert_eq!(filings(&project.judge("p")), "p/WA");
}

#[test]
fn polygons_helpers_are_told_the_group_and_may_give_percent() {
    needs!("python3");
    let helpers = "<checker><source path='c.py'/></checker><validators><validator><source path='v.py'/></validator></validators>\
        <solutions><solution tag='rejected'><source path='a.py'/></solution></solutions>";
    let project = polygon("treat-points-from-checker-as-percent='true'", helpers);
    project.file("p/c.py", "import sys\ngroup = sys.argv[sys.argv.index(\"--group\") + 1]\nprint('points', 50 * int(group), file=sys.stderr)\nexit(7)");
    let validator = "import sys\nassert sys.argv[1:] == ['--testset', 'tests', '--group', str(int(input()) + 1)]";
    project.file("p/v.py", validator).file("p/a.py", ECHO);
    assert_eq!(project.judge("p").gives("PC AC").standings("score"), ["85.0"]);
    project.file("p/tests/2", "5").judge("p").gives("PC JE");
}

#[test]
fn polygons_tests_of_a_helper_are_not_left_out_in_silence() {
    for (tests, is_warned) in [("", false), ("<test verdict='invalid'/>", true)] {
        let validator = format!(
            "<validator><source path='v.py'/><testset><tests>{tests}</tests></testset></validator>"
        );
        let project = polygon("", &format!("<validators>{validator}</validators>"));
        let said = project.file("p/v.py", "").judge("p -c cat");
        assert_eq!(said.stderr.contains("own tests are not run"), is_warned);
    }
}

#[test]
fn a_task_of_another_judge_is_named_with_its_flags() {
    let project = Project::new();
    project
        .file("a/task.yaml", "name: a\ntime_limit: 1.5\nmemory_limit: 64")
        .file("a/check/checker.cpp", "");
    project.file("a/input/input0.txt", "1").file("a/output/output0.txt", "1");
    let said = project.gavel("a -c cat").exits(0).says("a/task.yaml describes a CMS task");
    said.says("-t 1.5 -m 64M --checker a/check/checker.cpp --protocol cms");
    project
        .file("b/config.yml", "time_limit: 500\nmemory_limit: 65536")
        .file("b/prog/bchk.cpp", "");
    project.file("b/in/b1.in", "1").file("b/out/b1.out", "1");
    project
        .gavel("b/in -c cat")
        .says("sinol task")
        .says("-t 500ms -m 65536K")
        .says("bchk.cpp needs a wrapper");
    project.gavel("b -c cat -t 500ms -m 65536K").exits(0);
    project.file("c/info.toml", "timelimit = 5.0").file("c/checker.cpp", "");
    project
        .gavel("c -c cat")
        .exits(2)
        .says("Library Checker task")
        .says("-t 5.0 --checker c/checker.cpp");
}
