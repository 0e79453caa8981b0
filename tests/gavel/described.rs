//! Formats of inputs, and the sub-cases that they show.

use crate::support::{Project, savings};

const SUMS: &str = "t 1..20\nrepeat t:\n  n 1..8, k 0..n\n  a[n] -5..30\n";
const EACH: &str =
    "for t in range(int(input())):\n    input()\n    a = list(map(int, input().split()))\n";
const FOUR: &str = "4\n1 0\n5\n2 1\n1 2\n3 0\n4 -1 4\n2 2\n9 9\n";

fn with_solution(last_lines: &str) -> Project {
    let project = Project::new();
    project.case("cases/1", FOUR, "5\n3\n7\n18\n").file("sums.format", SUMS);
    project.file("right.py", format!("{EACH}    print(sum(a))"));
    project.file("a.py", format!("s = 0\n{EACH}    {last_lines}"));
    project
}

#[test]
fn an_input_that_does_not_fit_is_named_with_its_line() {
    needs!("python3");
    let project = with_solution("print(sum(a))");
    for text in savings(&SUMS.replace("repeat t", "\n# Sums\nREPEAT  T ")) {
        project.file("sums.format", text).judge("a.py --format sums.format").gives("AC");
    }
    for (format, input, words) in [
        (SUMS, "1\n2 3\n1 1\n", "line 2: k is 3, which is outside 0..2"),
        (SUMS, "1\n2 0\n1\n1\n", "line 3: expected a, found the end of the line"),
        (SUMS, "1\n1 0\n1\n\n7\n", "line 5: expected the end of the input"),
        ("a[3] 1..9 sorted", "1 3 2", "a is not sorted"),
        ("p[3] permutation", "1 3 1", "p holds a value twice"),
        ("tree 4", "1 2\n2 3\n3 1\n", "not connected"),
        ("graph 3 2 simple", "1 2\n2 1\n", "line 2: this edge is a loop, or repeats another"),
        ("g[2][2] chars .#", ".#\n.o\n", "line 2: g holds"),
        ("repeat 2: n 1..9 total 10", "5\n6\n", "line 2: n adds up to more than 10"),
        ("x 0.0..1.0", "1.001", "x is 1.001"),
        ("x 0..1", "1.0", "not a whole number"),
        ("x 0..1.1*10^5", "1.5", "not a whole number"),
    ] {
        project.file("f", format).file("gavel.toml", "format = 'f'").file("cases/1.in", input);
        project.judge("a.py").gives("JE").exits(2).says(words);
    }
    project
        .file("f", "n 1..9\n  \na[m] 1..9")
        .gavel("a.py")
        .exits(2)
        .says("f: line 3, column 3: `m`");
}

#[test]
fn an_edited_format_is_not_taken_for_the_old_one() {
    needs!("python3");
    let project = with_solution("print(sum(a))");
    project.judge("a.py --format sums.format").gives("AC");
    project.file("sums.format", SUMS.replace("30", "8"));
    project.judge("a.py --format sums.format --reuse").gives("JE");
}

#[test]
fn the_largest_input_has_the_largest_sizes() {
    let project = Project::new();
    project.file(
        "f",
        "t 1..1000\nrepeat t:\n  n 2..500 total 1000, m 0..1e9\n  graph n m simple connected",
    );
    let input = project.gavel("generate --format f --largest").exits(0).stdout;
    assert!(input.starts_with("2\n500 124750\n"));
    assert_eq!(input.lines().count(), 3 + 2 * 500 * 499 / 2);
    let seeded = |seed| project.gavel(&format!("generate --format f --seed {seed}")).stdout;
    assert!(seeded(90) == seeded(90) && seeded(90) != seeded(91));
    project.file("f", "n 1..100\na[n] 1..3 sorted distinct");
    assert_eq!(project.gavel("generate --format f --largest").stdout, "3\n1 2 3\n");
    project.file("f", "a[10^12] 1..9").gavel("generate --format f").exits(2).says("more than");
    project
        .file("f", "a[5] 1..4 distinct")
        .gavel("generate --format f")
        .exits(2)
        .says("rules of a");
}

#[test]
fn a_format_is_guessed_and_widened() {
    for (input, guess) in [
        (FOUR, "t 1..4\nrepeat t:\n  n 1..3, x 0..2\n  a[n] -1..9\n"),
        ("5\n1 2\n1 3\n4 3\n5 3\n", "n 5..5\ntree n\n"),
        ("2 3\n#.#\n...\n", "n 2..2, m 3..3\ns[n][m] chars #.\n"),
        ("6\n1 2 9\n1 3 8\n4 3 7\n5 3 9\n6 1 9\n", "n 6..6\ntree n, z v+1..9\n"),
        ("4\n2 4 1 3\n", "n 4..4\na[n] permutation\n"),
    ] {
        assert_eq!(Project::new().case("cases/1", input, "").gavel("format").stdout, guess);
    }
    let project = with_solution("");
    project.case("cases/2", "1\n1 4\n99\n", "");
    let wider = project.gavel("format --format sums.format").exits(0).stdout;
    assert_eq!(wider, SUMS.replace("0..n", "0..4").replace("30", "99"));
    assert!(!project.file("gavel.toml", "hide = ['2']").gavel("format").stdout.contains("99"));
    project.case("cases/3", "1\n2 0\n1\n", "");
    project
        .gavel("format --format sums.format")
        .exits(1)
        .says("cases/3.in has another shape: line 3");
}

#[test]
fn stress_needs_only_a_format_and_shrinks_to_one_sub_case() {
    needs!("python3");
    let project = with_solution("print(sum(set(a)))");
    project
        .gavel("stress a.py --reference right.py --format sums.format --seed 5000 --save found")
        .exits(1);
    let found = std::fs::read_dir(project.path("found")).unwrap().flatten().map(|file| file.path());
    let input = found
        .filter(|file| file.extension().unwrap() == "in")
        .map(std::fs::read_to_string)
        .next()
        .unwrap()
        .unwrap();
    assert!(input.starts_with("1\n2 0\n") && input.len() <= 12, "{input}");
}

#[test]
fn a_finding_under_a_guess_is_saved_only_when_that_is_asked_for() {
    needs!("python3");
    let project = with_solution("print(sum(set(a)))");
    let said = project.gavel("stress a.py --reference right.py").exits(1);
    said.says("a[n] -1..9").says("may break the statement's rules").omits("saved");
    assert_eq!(std::fs::read_dir(project.path("cases")).unwrap().count(), 2);
    project.gavel("stress a.py --reference right.py --save cases").says("saved cases/");
    project.file("fails.py", "exit(1)");
    project
        .gavel("stress a.py --reference fails.py --count 5")
        .exits(2)
        .says("5 that the reference");
    project.gavel("stress a.py --reference fails.py --format sums.format").exits(2).says("JE");
}

#[test]
fn the_failing_sub_case_is_shown_alone() {
    needs!("python3");
    for flags in ["", "--format sums.format"] {
        let said =
            with_solution("print(sum(map(abs, a)))").judge(&format!("a.py {flags}")).gives("WA");
        let details = &said.json()["results"][0]["details"];
        let shown = ["input", "answer", "output"].map(|part| details[part]["lines"].to_string());
        assert_eq!(shown, [r#"["1","3 0","4 -1 4"]"#, r#"["7"]"#, r#"["9"]"#]);
        said.says("sub-case 3 of 4, which also fails alone");
    }
    with_solution("s += sum(a); print(s)")
        .gavel("a.py")
        .says("sub-case 2 of 4 is shown; it passes alone");
    with_solution("print(sum(a) + 0 // (a[0] - 9))")
        .judge("a.py")
        .gives("RE")
        .says("sub-case 4 of 4");
    with_solution("print(sum(a) + (a[0] == 5))").gavel("a.py").says("sub-case 1 of 4");
    with_solution("print(sum(map(abs, a)))").gavel("a.py --hide 1").exits(1).omits("sub-case");

    let project = with_solution("print(f'Case #{t + 1}:', *map(abs, a), sep='\\n')");
    project
        .file("cases/1.out", "Case #1:\n5\nCase #2:\n1\n2\nCase #3:\n4\n-1\n4\nCase #4:\n9\n9\n");
    let said = project.judge("a.py").says("sub-case 3 of 4");
    assert_eq!(
        said.json()["results"][0]["details"]["answer"]["lines"].as_array().unwrap().len(),
        4
    );
}

#[test]
fn a_list_is_not_taken_for_sub_cases() {
    needs!("python3");
    let project = Project::new();
    project.case("cases/1", "4\n5\n6\n-7\n8\n", "5\n11\n4\n12\n");
    project.file(
        "a.py",
        "s = 0\nfor _ in range(int(input())):\n    s += abs(int(input()))\n    print(s)",
    );
    project.judge("a.py").gives("WA").omits("sub-case");
    project.case("cases/1", "4\n9\n10\n3\n8\n", "3\n8\n9\n10\n");
    project.file("a.py", "print(*sorted(input() for _ in range(int(input()))), sep='\\n')");
    project.judge("a.py").gives("WA").omits("sub-case");
}

#[test]
fn nothing_is_said_where_the_answer_cannot_be_split_for_sure() {
    needs!("python3");
    for (input, answer, each, flags) in [
        // Has the number been seen before?
        ("5 1 2 1 7 8", "no\nno\nyes\nno\nno\n", "print('no')", ""),
        // The sums so far.
        ("3 3 1 2", "3\n4\n6\n", "print(n)", ""),
        // One sub-case lacks a line, and a later one has one too many.
        ("4 1 2 3 4", "1\n2\n2\n3\n4\n", "print(['', 1, 'no', 3, '4\\n4'][n])", ""),
        // The first lacks its last line.
        ("3 3 1 2", "3\n3\n3\n1\n2\n2\n", "print(n); print(n)", ""),
        ("3 1 2 3", "1 1\n2 2\n3 3\n", "print(n); print(min(n, 2))", "--compare tokens"),
    ] {
        let project = Project::new();
        project.case("cases/1", input.replace(' ', "\n"), answer);
        project.file(
            "a.py",
            format!("for _ in range(int(input())):\n    n = int(input())\n    {each}"),
        );
        project.judge(&format!("a.py {flags}")).gives("WA").omits("sub-case");
    }
}
