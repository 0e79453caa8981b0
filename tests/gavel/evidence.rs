//! What is shown beside a verdict: diffs, inputs, stderr, warnings and dialogues.

use serde_json::Value;

use crate::support::{Project, Said};

fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("{number}\n")).collect()
}

/// The numbers of the lines that one side of a diff marks.
fn marked(result: &Value, side: &str) -> Vec<u64> {
    let side = &result["details"]["diff"][side];
    let number =
        |mark: &Value| side["first_line"].as_u64().unwrap() + mark["line"].as_u64().unwrap();
    side["marks"].as_array().unwrap().iter().map(number).collect()
}

fn echoed(answer: &str, output: &str, flags: &str) -> Said {
    Project::new().case("cases/1", output, answer).judge(&format!("-c cat --raw-input {flags}"))
}

#[test]
fn a_diff_marks_only_what_the_judge_rejected() {
    for (answer, output, flags, expected, got) in [
        ("1.0\n2.0\n3.0\n4.0\n", "1.01\n2.5\n3.01\n4.01\n", "-e 0.1", vec![2], vec![2]),
        ("YES\nNO\nYES\n", "yes\nyes\nyes\n", "--ignore-case", vec![2], vec![2]),
        ("1\r\n2\r\n3\r\n", "1\n5\n3\n", "", vec![2], vec![2]),
        ("1\n2\n3\n", "1 \n5 \n3 \n\n\n", "", vec![2], vec![2]),
        ("1\n2\n3\n4\n5\n", "1\n3\n4\n5\n", "", vec![2], vec![]),
        ("1\n2\n3\n", "2\n3\n", "", vec![1], vec![]),
        ("1\n2\n", "debug\n1\n2\n", "", vec![], vec![1]),
        ("1\n2\n", "", "", vec![1, 2], vec![]),
        ("Y\nN\nY\nN\n", "N\nY\nN\nY\n", "", vec![1, 2, 3, 4], vec![1, 2, 3, 4]),
        ("1 2\n3 4\n", "1\n2\n3\n9\n", "--compare tokens", vec![2], vec![4]),
        ("1 2\n3\n", "1  2\n3\n", "", vec![1], vec![1]),
        ("1\n2\n", "1 \n2\n", "--compare exact", vec![1], vec![1]),
    ] {
        let result = &echoed(answer, output, flags).exits(1).json()["results"][0];
        assert_eq!(
            (marked(result, "expected"), marked(result, "actual")),
            (expected, got),
            "{output:?}"
        );
    }
    echoed("1\n2\n3\n", "1 \n5 \n3\n", "")
        .says("    1 │ 1·\n     -   2 │ 2\n     +   2 │ 5·\n         3 │ 3\n");
}

#[test]
fn in_full_a_diff_marks_exactly_the_lines_that_were_changed() {
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(14));
    let mut changed = Vec::new();
    for case in 0..90 {
        let count = rng.u64(1..150);
        let mut wrong = Vec::from_iter((1..=count).filter(|_| rng.u8(..20) == 0));
        wrong.extend(wrong.is_empty().then(|| rng.u64(1..=count)));
        let (mut answer, mut output) = (String::new(), String::new());
        for line in 1..=count {
            let value = rng.u8(..3);
            let shift = if wrong.contains(&line) { 0.5 } else { 0.001 * rng.f64() };
            answer += &format!("Case {value}.0\r\n");
            output += &format!(
                "case {:.4}{}\n",
                f64::from(value) + shift,
                rng.choice(["", " "]).unwrap()
            );
        }
        project.case(&format!("cases/{case}"), output, answer);
        changed.push(wrong);
    }
    let report = project.judge("-c cat -v --ignore-case --abs-tolerance 0.01").json();
    for (result, wrong) in report["results"].as_array().unwrap().iter().zip(changed) {
        assert_eq!((marked(result, "expected"), marked(result, "actual")), (wrong.clone(), wrong));
    }
}

#[test]
fn any_two_texts_that_differ_get_a_mark() {
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(15));
    let long = "9".repeat(40_000);
    let blank = " ".repeat(40_000);
    let parts = ["1", "2", " ", "\n", "\n", "\r\n", "é", "\t", &long, &blank];
    for case in 0..600 {
        let kinds = if case % 4 == 0 { parts.len() } else { parts.len() - 2 };
        let mut text = || String::from_iter((0..rng.usize(..6)).map(|_| parts[rng.usize(..kinds)]));
        let start = text();
        project.case(&format!("cases/{case}"), start.clone() + &text(), start + &text());
    }
    for flags in ["lines", "tokens", "exact", "lines -v"] {
        let report =
            project.judge(&format!("-c cat --raw-input --compare {flags}")).exits(1).json();
        let results = report["results"].as_array().unwrap().iter();
        for result in results.filter(|result| result["details"]["diff"].is_object()) {
            let marks = marked(result, "expected").len() + marked(result, "actual").len();
            assert!(marks > 0, "{flags}: {result}");
        }
    }
}

#[test]
fn every_cut_says_how_much_is_missing_and_verbose_cuts_nothing() {
    let project = Project::new();
    project.script("a.sh", "seq -f 'note %g' 9000 >&2; sed -e 's/^2$/x/' -e 's/^24$/y/'");
    project.case("cases/1", numbered(25), numbered(25));
    let brief = project.gavel("a.sh").says("… 15 more lines").says("… 18 more lines");
    brief.says("KiB earlier").says("note 9000").omits("│ y");
    let whole = project.gavel("a.sh -v --keep kept").says("│ note 1\n").says("│ note 9000\n");
    whole.says("+  24 │ y").says("… 15 accepted lines").omits("more line").omits("earlier");
    assert_eq!(project.read("kept/a.sh/cases/1.stderr").lines().count(), 9000);
    project.script("a.sh", "seq 72 >&2").case("cases/1", numbered(20), "x".repeat(1120));
    project.gavel("a.sh").says("… 60 earlier lines").says("  20 │ 20").says("x…(1 KiB more)");
    project.script("a.sh", "true").gavel("a.sh -v --keep kept").says(&"x".repeat(1120));
    assert!(!project.path("kept/a.sh/cases/1.stderr").exists());
}

#[test]
fn colours_in_stderr_reach_a_terminal_and_no_other_escape_does() {
    let project = Project::with_sum();
    project.script("a.sh", r"printf '\033[31mred\033[0m \033[2J\033[8mhid\033]0;t\007\n' >&2");
    project.judge("a.sh").says(r"red \x1b[2J\x1b[8mhid\x1b]0;t\x07").omits("\x1b");
    project.env("CLICOLOR_FORCE", 1).gavel("a.sh").says("\x1b[31mred\x1b[0m \\x1b[2J\\x1b[8m");
}

#[test]
fn a_debug_build_keeps_the_programs_prints_and_its_exception() {
    needs!("g++");
    let project = Project::with_sum();
    let start = "#include <cstdio>\n#include <vector>\nint main() { fputs(\"n=5\\n\", stderr);";
    project.file("a.cpp", format!("{start} volatile int n = 1 << 30; return n * 4; }}"));
    project.judge("a.cpp --debug").gives("RE").says("│ n=5").says("signed integer overflow");
    project.file("a.cpp", format!("{start} return std::vector<int>(2).at(7); }}"));
    let said = project.judge("a.cpp --debug").gives("RE").says("│ n=5");
    assert!(said.column("message")[0].contains("out_of_range' what():  vector"), "{}", said.stderr);
}

#[test]
fn a_failed_interaction_shows_the_end_of_its_dialogue() {
    let project = Project::new();
    project.file("cases/1.in", "");
    project.script("i.sh", "for n in $(seq 30); do echo \"ask $n\"; read a; done; exit 1");
    project.script("a.sh", "while read w n; do echo \"reply $n\"; done");
    let said = project.judge("a.sh --interactor i.sh").gives("WA").says("… 48 earlier lines");
    said.says("│ interactor: ask 30\n           │ solution:   reply 30\n");
    project.script("a.sh", "read a; read b");
    project.judge("a.sh --interactor i.sh -t 0.1").gives("TLE").says("│ interactor: ask 1\n");
    project.judge("a.sh --interactor i.sh -t 0.1 --hide 1").omits("ask 1");
}

#[test]
fn a_compilers_warnings_stand_beside_the_first_failure_and_no_pass() {
    needs!("g++");
    let project = Project::with_sum();
    let source = "#include <cstdio>\nint main() { long long big = 1 << 40; puts(\"3\"); }";
    project.file("a.cpp", source).judge("a.cpp").gives("AC").omits("shift");
    project.case("cases/2", "", "4").case("cases/3", "", "4");
    let said = project.judge("a.cpp").gives("AC WA WA").says("a.cpp:2:32: warning: left shift");
    assert_eq!(said.stderr.matches("warning: left shift").count(), 1);
    project.gavel("stress a.cpp --generator true --reference /bin/true").says("left shift");
}

#[test]
fn a_solution_that_uses_files_is_told_the_flag_with_their_names() {
    needs!("gcc", "python3");
    let project = Project::with_sum();
    let in_c = |opens: &str, sign: char| {
        format!(
            "#include <stdio.h>\n#define T \"SUM\"\nint main() {{ int a = 0, b = 0;\n{opens}\n\
             scanf(\"%d %d\", &a, &b); printf(\"%d\", a {sign} b); }}"
        )
    };
    let both = r#"freopen(T ".INP", "r", stdin); freopen(T ".OUT", "w", stdout);"#;
    let python = "s = sum(map(int, open('input.txt').read().split()))\n\
                  open('output.txt', 'w').write(str(s))";
    for (name, source, flag) in [
        ("a.c", in_c(both, '+'), "--file-io SUM.INP SUM.OUT"),
        ("a.c", in_c(r#"freopen("x.in", "r", stdin);"#, '+'), "--file-io x.in -"),
        ("a.c", in_c(r#"freopen("x.out", "w", stdout);"#, '+'), "--file-io - x.out"),
        ("a.py", python.to_owned(), "--file-io input.txt output.txt"),
    ] {
        project.file(name, source).judge(name).exits(1).says(flag);
        project.judge(&format!("{name} {flag}")).gives("AC");
    }
    let at_home =
        in_c(&format!("#ifndef ONLINE_JUDGE\n{both}\nfopen(\"x.in\", \"r\");\n#endif"), '-');
    project.file("a.c", at_home).judge("a.c").gives("WA").omits("--file-io");
}

#[test]
fn under_file_io_only_a_reference_may_use_the_standard_streams() {
    let project = Project::new();
    project.file("cases/1.in", "7\n").script("files.sh", "cat i >o").script("streams.sh", "cat");
    project.judge("files.sh --file-io i o --reference streams.sh").gives("AC");
    project.judge("streams.sh --file-io i o --reference files.sh").gives("WA");
    project
        .script("mute.sh", "true")
        .judge("files.sh --file-io i o --reference mute.sh")
        .gives("JE");
    project.gavel("record --file-io i o --reference streams.sh").exits(0);
    assert_eq!(project.read("cases/1.out"), "7\n");
}
