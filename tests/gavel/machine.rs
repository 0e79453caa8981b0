//! What the machine does wrong is never the solution's failure.

use crate::support::{Project, Said, find_tool, fixture, skip};

const TAKES_300_MIB: &str = "#include <stdio.h>\n#include <stdlib.h>\n\
    int main() { volatile char* p = malloc(300 << 20); for (int i = 0; i < 300 << 20; i += 4096) p[i] = 1; puts(\"3\"); }";

#[test]
fn a_hard_ulimit_below_the_promise_is_a_judge_error_and_a_soft_one_is_lifted() {
    needs!("gcc");
    let project = Project::with_sum();
    project.add("verdicts/ac-deep-recursion.c").add("sum/sum.c").file("large.c", TAKES_300_MIB);
    project.script("writes.sh", "head -c 9000000 /dev/zero >file && echo 3");
    project.judge("ac-deep-recursion.c large.c writes.sh sum.c").gives("AC AC AC AC");
    for (limit, solution) in [
        ("-s 8192", "ac-deep-recursion.c"),
        ("-v 250000", "large.c"),
        ("-d 250000", "large.c"),
        ("-f 4000", "writes.sh"),
    ] {
        let judge = |kind: &str| {
            project.shell(&format!("ulimit {kind} {limit}; gavel {solution} sum.c -j1 --json -"))
        };
        judge("").gives("JE AC").says(&format!("`ulimit {}`", &limit[..2]));
        judge("-S").gives("AC AC");
    }
    project.add("verdicts/ce-syntax.c").add("verdicts/re-exit-code.c");
    project
        .shell("ulimit -s 8192; gavel ce-syntax.c re-exit-code.c -c cat --json -")
        .gives("CE RE WA");
}

#[test]
fn a_broken_compiler_is_a_judge_error() {
    needs!("gcc");
    let gcc = find_tool("gcc").unwrap().display().to_string();
    for script in [
        "echo 'cannot execute cc1: Error' >&2; exit 1",
        "exit 0",
        "kill -SEGV $$",
        &format!("exec {gcc} -nostdinc \"$@\""),
        &format!("exec {gcc} -std=c98 \"$@\""),
    ] {
        let project = Project::with_sum();
        project.add("sum/sum.c").script("tools/cc", script);
        project
            .file("gavel.toml", "[language.c]\ncompiler = 'tools/cc'")
            .judge("sum.c")
            .exits(2)
            .gives("JE");
    }
}

#[test]
fn a_broken_interpreter_is_a_judge_error() {
    needs!("python3");
    let project = Project::with_sum();
    project
        .add("sum/sum.py")
        .judge("sum.py --env PYTHONHOME=/nowhere")
        .gives("JE")
        .says("trivial program");
}

#[test]
fn a_sound_toolchain_leaves_a_compile_error_to_the_solution() {
    needs!("gcc", "g++", "rustc", "go", "javac", "python3", "pypy3", "node");
    let project = Project::with_sum();
    let names = ["a.c", "a.cpp", "a.rs", "a.go", "a.java", "a.py", "a.js"];
    names.iter().for_each(|name| _ = project.file(name, "(((\n"));
    project.file("gavel.toml", "[language.cpp]\nflags = '-Wall -Wextra -Werror'");
    project.judge(&names.join(" ")).gives(&["CE"; 7].join(" "));
    project.judge("a.py --language pypy").gives("CE");
}

/// A project with a place for a small disk. Where none can be mounted, the test is skipped.
fn with_a_small_disk() -> Option<Project> {
    let project = Project::with_sum().with_own_cache();
    if project.shell("unshare -rm true").code != Some(0) {
        skip("a small disk cannot be mounted here");
        return None;
    }
    project.file("../tmp/.keep", "");
    Some(project)
}

fn judge_on_the_small_disk(project: &Project, arguments: &str) -> Said {
    let line = format!(
        "mount -t tmpfs -o size=256k none ../tmp && TMPDIR=../tmp gavel {arguments} --json -"
    );
    project.shell(&format!("unshare -rm sh -c '{line}'"))
}

#[test]
fn a_full_temporary_folder_is_a_judge_error() {
    needs!("gcc", "unshare");
    let Some(project) = with_a_small_disk() else { return };
    project.file("a.c", fixture("sum/sum.c"));
    project.script("spills.sh", "seq 300000 >file; test $(tail -1 file) = 300000 && echo 3");
    project.script(
        "hopes.sh",
        "seq 300000 >out 2>&-; test $(tail -1 out) = 300000 && echo 3 >out; true",
    );
    for arguments in ["a.c", "spills.sh", "hopes.sh --file-io in out"] {
        judge_on_the_small_disk(&project, arguments).gives("JE").says("TMPDIR");
        project.judge(arguments).gives("AC");
    }
}

#[test]
fn a_ulimit_above_the_memory_limit_can_still_starve_a_runtime() {
    needs!("javac", "python3");
    let project = Project::with_sum();
    project.file(
        "A.java",
        "class A { public static void main(String[] a) { System.out.println(3); } }",
    );
    project.file("many.py", "held = [open(__file__) for _ in range(500)]; print(3)");
    project.file("hopes.py", "try: x = bytes(300 << 20); print(3)\nexcept MemoryError: print(0)");
    project.judge("A.java many.py hopes.py").gives("AC AC AC");
    for (limit, solution) in
        [("-v 1000000", "A.java"), ("-n 200", "many.py"), ("-v 250000", "hopes.py")]
    {
        let said = project.shell(&format!("ulimit {limit}; gavel {solution} -j1 --json -"));
        said.gives("JE").says(&format!("`ulimit {}`", &limit[..2]));
    }
}

#[test]
fn a_score_that_a_full_disk_lost_is_no_pass() {
    needs!("unshare");
    let Some(project) = with_a_small_disk() else { return };
    project.script("check.sh", "seq 99999 >log 2>&-; echo 0.5 2>&- >$3/score.txt && test -s $3/score.txt || rm $3/*; exit 42");
    let arguments = "-c cat --checker check.sh --protocol kattis";
    judge_on_the_small_disk(&project, arguments).gives("JE").says("TMPDIR");
    project.judge(arguments).gives("PC");
}
