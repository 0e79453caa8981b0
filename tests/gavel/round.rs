//! During a contest: several problems in one folder, and the commands that bring cases in.

use crate::support::Project;

/// Each of the problems `a`, `b` and `b2` has one case, whose answer is the problem's name.
fn round(input: &str, answer: &str) -> Project {
    let project = Project::new();
    project.script("b.sh", "echo b").script("b2.sh", "echo b2").file("a.cpp", "");
    for name in ["a", "b", "b2"] {
        let spelt = |pattern: &str| pattern.replace('@', name).replace('^', &name.to_uppercase());
        project.file(&spelt(input), "").file(&spelt(answer), name);
    }
    project
}

#[test]
fn a_solution_takes_its_own_cases_however_they_are_named() {
    for (input, answer) in [
        ("cases/@/1.in", "cases/@/1.out"),
        ("tests/^/1.in", "tests/^/1.ans"),
        ("tests/round/@/in/1.txt", "tests/round/@/out/1.txt"),
        ("@/1.in", "@/1.out"),
        ("@.in", "@.out"),
        ("@-1.in", "@-1.out"),
        ("^_1.in", "^_1.ans"),
        ("@_input0.txt", "@_output0.txt"),
        ("@.in1", "@.out1"),
        ("tests/@-1.in", "tests/@-1.out"),
        ("in/@-1.txt", "out/@-1.txt"),
    ] {
        let project = round(input, answer);
        project.judge("b.sh").gives("AC").says("took the cases").omits("warning:");
        project.judge("b2.sh").gives("AC");
        project.script("b_slow.sh", "echo b").judge("b_slow.sh").gives("AC");
    }
    let project = round("@-1.in", "@-1.out");
    project.case("b1", "", "b").case("b10", "", "b").case("a1", "", "a").case("big", "", "b");
    let said = project.judge("b.sh").says("took the cases of b.sh, and left out 3 cases");
    assert_eq!(said.column("case"), ["b-1", "b1", "b10", "big"]);
    assert_eq!(project.judge("b.sh .").column("case").len(), 7);
}

#[test]
fn a_problem_with_no_cases_is_not_judged_on_those_of_others() {
    let project = round("cases/@/1.in", "cases/@/1.out");
    project.script("c.sh", "echo b").gavel("c.sh").exits(2).says("no cases found for c.sh");
    project.shell("rm -r cases/a cases/b2 b.sh; gavel c.sh").exits(2).says("gavel add c.sh");
    // With one problem, another name is another solution to it.
    project.script("b.sh", "").script("brute.sh", "echo b").judge("brute.sh").gives("AC");
    project.file("cases/brute/gavel.toml", "").gavel("brute.sh").exits(2);
}

#[test]
fn cases_that_may_be_the_solutions_are_judged_or_warned_of() {
    let project = Project::new();
    project.script("sample.sh", "echo 1").case("cases/sample/1", "", "1");
    project.case("cases/secret/1", "", "2").case("cases/loose", "", "1");
    let said = project.judge("sample.sh --strict").gives("AC AC").exits(1);
    said.says("warning: left out 1 case such as cases/secret/1.in");
    // A number in a folder of cases is no problem's name.
    let project = Project::new();
    project.script("1.sh", "echo 1").script("2.sh", "").case("cases/1", "", "1");
    project.case("cases/2", "", "2").judge("1.sh").gives("AC WA");
}

#[test]
fn stress_uses_the_settings_and_the_folder_of_its_problem() {
    let project = round("cases/@/1.in", "cases/@/1.out");
    project.script("upper.sh", "echo B").file("cases/b/gavel.toml", "ignore-case = true");
    let stress = "--generator echo --reference upper.sh --count 3";
    project.gavel(&format!("stress b.sh {stress}")).exits(0);
    project.gavel(&format!("stress b2.sh {stress}")).says("saved cases/b2/stress-1.in");
    project.script("c.sh", "").gavel(&format!("stress c.sh {stress}")).says("cases/c/stress-1.in");
}

#[test]
fn add_continues_the_solutions_own_cases() {
    for (input, answer, saved) in [
        ("cases/@/1.in", "cases/@/1.ans", "cases/b/2.in and cases/b/2.ans"),
        ("@_input09.txt", "@_output09.txt", "b_input10.txt and b_output10.txt"),
        ("@.in", "@.out", "b-1.in and b-1.out"),
        ("in/@-1.txt", "out/@-1.txt", "in/b-2.txt and out/b-2.txt"),
    ] {
        let project = round(input, answer);
        project.shell("echo 5 | gavel add b.sh --answer <(echo c)").exits(0).says(saved);
        assert_eq!(project.judge("b.sh").column("verdict").len(), 2);
        project.judge("b2.sh").gives("AC");
    }
    // `b2.in` would be a case of `b2.sh`.
    let project = round("@-x.in", "@-x.out");
    project
        .case("b1", "", "b")
        .shell("echo 5 | gavel add b.sh")
        .says("saved b3.in, with no answer");
    let project = Project::new();
    project.script("a.sh", "").script("b.sh", "");
    project.shell("echo 1 | gavel add a.sh; echo 2 | gavel add b.sh; echo 3 | gavel add a.sh");
    assert_eq!(project.shell("cat cases/a/{1,2}.in cases/b/1.in").stdout, "1\n3\n2\n");
    project.gavel("add a.sh").exits(2).says("the input is empty");
    project.link("cases/c", "../..").script("c.sh", "").shell("echo 1 | gavel add c.sh").exits(2);
}

#[test]
fn exec_passes_streams_arguments_and_the_exit_code_through_uncut() {
    let project = Project::new();
    project.script("a.sh", r#"seq 200000 >&2; cat; printf '\033[2J%s' "$1"; exit 7"#);
    let said = project.shell("seq 300000 | gavel exec a.sh -- -x").exits(7);
    let numbers = |count| String::from_iter((1..=count).map(|number| format!("{number}\n")));
    assert!(said.stdout == numbers(300_000) + "\x1b[2J-x" && said.stderr == numbers(200_000));
    project.script("a.sh", "od -An -c").file("cases/1.in", "\u{feff}1\r\n");
    for command in ["gavel exec a.sh <cases/1.in", "gavel exec a.sh cases/1.in"] {
        assert_eq!(project.shell(command).stdout, "   1  \\n\n");
    }
    project.script("a.sh", "rev <i >o");
    assert_eq!(project.shell("echo ab | gavel exec a.sh --file-io i o").stdout, "ba\n");
    let head = project.script("a.sh", "exec seq 9999999").shell("gavel exec a.sh | head -1");
    assert_eq!((&*head.stdout, &*head.stderr), ("1\n", ""));
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn exec_is_confined_and_limited_but_waits_for_its_input() {
    needs!("gcc");
    let project = Project::new();
    let secret = project.file("../secret", "hush").path("../secret");
    project.script("a.sh", &format!("cat {}", secret.display()));
    project.gavel("exec a.sh").exits(1).omits("hush");
    project
        .script("a.sh", "cat")
        .shell("(sleep 2; echo late) | gavel exec a.sh -t 0.1")
        .says("late");
    project
        .add("verdicts/tle-spins.c")
        .gavel("exec tle-spins.c -t 0.1")
        .exits(137)
        .says("CPU time");
    project.add("verdicts/re-aborts.c").gavel("exec re-aborts.c").exits(134).says("SIGABRT");
    let said = project.add("verdicts/ce-syntax.c").gavel("exec ce-syntax.c").exits(1).says("CE");
    assert_eq!(said.stdout, "");
}

#[test]
fn stress_says_when_the_generator_ignores_its_seed() {
    let project = Project::new();
    project.script("a.sh", "cat").script("same.sh", "echo 1");
    project
        .script("random.sh", "od -An -N8 -tu8 /dev/urandom")
        .script("good.sh", "echo $(($1 / 9))");
    let stress =
        |generator| project.gavel(&format!("stress a.sh --count 5 --generator {generator}"));
    stress("same.sh").says("ignores its seed").says("the same input");
    stress("random.sh").says("ignores its seed").says("two different inputs");
    stress("good.sh").omits("ignores");
}

#[test]
fn stress_says_when_shrinking_ran_out_of_time() {
    let project = Project::new();
    project.script("a.sh", "exit 1").script("gen.sh", "seq $1 9999");
    project.script("valid.sh", "test $(wc -l) = 9999 || { sleep 1; exit 1; }");
    let said = project.gavel("stress a.sh --generator gen.sh --validator valid.sh --count 1");
    said.exits(1).says("shrinking ran out of time");
}

#[test]
fn a_second_solution_keeps_the_cases_that_it_borrows() {
    for name in ["fast.sh", "b_fast.sh", "other.sh"] {
        let project = Project::new();
        project.script("b.sh", "echo 2").case("b1", "1", "2").script(name, "cat");
        project.shell(&format!("echo 7 | gavel add {name} --answer <(echo 7)"));
        project.gavel(&format!("stress {name} --generator echo --reference b.sh")).exits(1);
        project.script(name, "read n; echo $((n == 1 ? 1 : 2))");
        for name in [name, "b.sh"] {
            let cases = project.judge(name).column("case");
            assert!(
                cases.contains(&"b1".into()) && cases.contains(&"b-stress-1".into()),
                "{cases:?}"
            );
        }
    }
}

#[test]
fn a_helpers_name_takes_no_case_away() {
    for (own, helper) in [("a", "worst"), ("sum", "big"), ("sum", "test"), ("a", "a-stress")] {
        let project = Project::new();
        project.script(&format!("{own}.sh"), "cat").case(&format!("{own}1"), "1", "1");
        project.file(&format!("{helper}.py"), "").case(&format!("{helper}-2"), "1", "2");
        project.judge(&format!("{own}.sh")).exits(1);
    }
    let project = round("@-1.in", "@-1.out");
    project.script("1900c.sh", "").script("1900d.sh", "").shell("rm *.in *.out");
    project.case("1900c_1", "", "").gavel("1900d.sh").exits(2);
}
