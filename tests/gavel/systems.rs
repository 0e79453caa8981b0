//! What every system must do. These tests need no shell, and no sandbox.

use std::time::Duration;

use crate::support::{IS_CONFINED, Project};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const SUM: &str = "print(sum(map(int, input().split())))";

/// Each word is a case of `acts.c`.
fn acting(words: &str) -> Project {
    let project = Project::new();
    project.add("systems/acts.c");
    // Wine's MinGW is too old for C17.
    project.file("gavel.toml", "[language.c]\nflags = ['-std=gnu11']");
    words.split(' ').for_each(|word| _ = project.case(&format!("cases/{word}"), word, "ok\n"));
    project
}

#[test]
fn a_c_program_gets_each_verdict() {
    needs!("gcc");
    let said = acting("crash deep exit fine flood hoard wrong").judge("acts.c -m 256 -t 20");
    let crash = if cfg!(windows) { "access violation (0xC0000005)" } else { "segmentation fault" };
    said.gives("RE AC RE AC OLE MLE WA").exits(1).says(crash).says("exited with code 7");
    acting("sleep spin").judge("acts.c -t 0.2").gives("TLE TLE");
    acting("fine").file("acts.c", "int main( {").judge("acts.c").gives("CE");
}

#[test]
fn what_a_program_leaves_running_is_ended() {
    needs!("gcc");
    let project = acting("fine");
    project.case("cases/leave", format!("leave {}\n", project.path("beats").display()), "ok\n");
    project.judge("acts.c --no-sandbox -t 20").gives("AC AC");
    let beats = project.read("beats");
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!(project.read("beats"), beats);
}

#[test]
fn a_program_runs_unconfined_only_when_that_is_asked_for() {
    needs!(PYTHON);
    let project = Project::with_sum();
    project.file("a.py", SUM).file("../config/gavel/config.toml", "");
    let said = project.gavel("a.py");
    if IS_CONFINED {
        said.exits(0);
    } else {
        said.exits(2).says("`no-sandbox = true`").says("config.toml").omits("AC");
    }
    project.gavel("a.py --no-sandbox").exits(0);
    project.user_settings("no-sandbox = true").gavel("a.py").exits(0);
}

#[test]
fn the_systems_line_ends_reach_neither_an_exact_comparison_nor_a_checker() {
    needs!(PYTHON);
    let project = Project::with_sum();
    project.file("a.py", SUM).judge("a.py --compare exact").gives("AC");
    project.file("check.py", "import sys\nsys.exit(open(sys.argv[2], 'rb').read() != b'3\\n')");
    project.judge("a.py --checker check.py").gives("AC");
    project.file("b.py", "print(4)").judge("b.py --checker check.py").gives("WA");
}

#[test]
fn an_interactor_talks_to_a_solution() {
    needs!(PYTHON);
    let project = Project::new();
    project.case("cases/1", "5", "");
    let talk = "import sys\nn = int(open(sys.argv[1]).read())\nprint(n, flush=True)\nsys.exit(int(input()) != 2 * n)";
    project.file("talk.py", talk).file("class/a.py", "print(2 * int(input()))");
    project.file("class/b.py", "input()\nprint(0)").file("class/c.py", "input()\n1 / 0");
    project.file("class/d.py", "input()\ninput()");
    project.judge("--solutions class --interactor talk.py -t 2").gives("AC WA RE TLE");
}

#[test]
fn reports_name_cases_with_slashes_and_shards_merge() {
    needs!(PYTHON);
    let project = Project::with_sum();
    project.case("cases/deep/two words", "2 2\n", "5\n").file("a.py", SUM);
    project.gavel("a.py --shard 1/2 --json 1.json");
    project.gavel("a.py --shard 2/2 --json 2.json");
    let said = project.judge("merge 1.json 2.json").gives("AC WA");
    assert_eq!(said.column("case"), ["cases/1", "cases/deep/two words"]);
    let quote = if cfg!(windows) { '"' } else { '\'' };
    project.gavel("a.py").says(&format!("{quote}cases/deep/two words.in{quote}"));
}

#[test]
fn record_and_stress_write_cases() {
    needs!(PYTHON);
    let project = Project::new();
    project.file("cases/1.in", "1 2\n").file("a.py", SUM).gavel("record a.py").exits(0);
    assert_eq!(project.read("cases/1.out"), "3\n");
    project
        .file("gen.py", "print(7, 8)")
        .file("b.py", "print(min(9, sum(map(int, input().split()))))");
    project.gavel("stress b.py --generator gen.py --reference a.py").exits(1);
    project.judge("b.py").gives("AC WA");
}

#[test]
#[cfg(unix)]
fn a_clang_without_the_gnu_header_is_no_fault_of_the_solution() {
    let project = Project::with_sum();
    project.script(
        "bin/c++",
        "echo \"a.cpp:1:10: fatal error: 'bits/stdc++.h' file not found\" >&2; exit 1",
    );
    project.file("gavel.toml", "[language.cpp]\ncompiler = 'bin/c++'");
    project.file("a.cpp", "#include <bits/stdc++.h>\nint main() {}");
    project.judge("a.cpp --no-sandbox").gives("JE").says("brew install gcc");
}

#[test]
fn a_file_name_in_any_script_is_never_the_solutions_fault() {
    needs!("gcc");
    let project = acting("fine");
    let said = project.file("解.c", project.read("acts.c")).judge("-s 解.c cases");
    if cfg!(unix) || said.code == Some(0) {
        said.gives("AC");
    } else {
        said.gives("JE").says("rename it");
    }
}
