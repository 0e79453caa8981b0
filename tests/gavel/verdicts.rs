//! Each fixture's name starts with the verdict that it must get.

use crate::support::{Project, Said, savings};

fn judge(fixture: &str, flags: &str) -> Said {
    let verdict = fixture.split('-').next().unwrap().to_uppercase();
    let said = Project::with_sum()
        .add(&format!("verdicts/{fixture}"))
        .judge(&format!("{fixture} -m 256 {flags}"));
    said.gives(&verdict).exits(i32::from(verdict != "AC"))
}

macro_rules! fixtures {
    ($($(#[$mark:meta])* $name:ident: $tool:literal, $fixture:literal, $flags:literal, $words:literal;)+) => {$(
        #[test]
        $(#[$mark])*
        fn $name() {
            needs!($tool);
            judge($fixture, $flags).says($words);
        }
    )+};
}

fixtures! {
    much_stderr: "gcc", "ac-much-stderr.c", "", "PASSED";
    input_unread: "gcc", "ac-input-unread.c", "", "PASSED";
    reads_to_end: "gcc", "ac-reads-to-end.c", "", "PASSED";
    dev_stdin: "gcc", "ac-dev-stdin.c", "", "PASSED";
    maps_input: "gcc", "ac-maps-input.c", "", "PASSED";
    deep_recursion: "gcc", "ac-deep-recursion.c", "", "PASSED";
    reserves_4gib: "gcc", "ac-reserves-4gib.c", "", "PASSED";
    child_holds_stdout: "gcc", "ac-child-holds-stdout.c", "", "PASSED";
    #[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
    forks_share_memory: "gcc", "ac-forks-share-memory.c", "", "PASSED";
    #[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
    forks_keep_ending: "gcc", "ac-forks-keep-ending.c", "-t 10", "PASSED";
    jvm_garbage: "javac", "ac-jvm-garbage.java", "-t 10", "PASSED";
    node_recursion: "node", "ac-node-recursion.js", "-t 10", "PASSED";
    spins: "gcc", "tle-spins.c", "-t 0.2", "CPU time: stopped after";
    sleeps: "gcc", "tle-sleeps.c", "-t 0.1", "wall time: still running after 1.2 s";
    two_threads: "gcc", "tle-two-threads.c", "-t 1", "CPU time";
    crowd_spins: "gcc", "tle-crowd-spins.c", "-t 0.3", "CPU time: stopped after";
    orphan_works: "gcc", "tle-orphan-works.c", "-t 1", "CPU time";
    heap: "gcc", "mle-heap.c", "", "the limit is 256 MiB";
    global_array: "gcc", "mle-global-array.c", "", "the limit is 256 MiB";
    across_processes: "gcc", "mle-across-processes.c", "-t 5", "the limit is 256 MiB";
    jvm_out_of_memory: "javac", "mle-jvm.java", "-t 10", "256 MiB";
    node_out_of_memory: "node", "mle-node.js", "-t 10", "256 MiB";
    endless_output: "gcc", "ole-endless.c", "", "wrote more than 64 MiB";
    fills_disk: "gcc", "ole-fills-disk.c", "", "filled its working folder";
    #[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
    deleted_files: "gcc", "ole-deleted-files.c", "", "filled its working folder";
    deep_folders: "gcc", "ole-deep-folders.c", "-t 5", "filled its working folder";
    crash_after_answer: "gcc", "re-crash-after-answer.c", "", "segmentation fault (SIGSEGV)";
    exit_code: "gcc", "re-exit-code.c", "", "exited with code 7: last words";
    aborts: "gcc", "re-aborts.c", "", "aborted (SIGABRT)";
    stack_overflow: "gcc", "re-stack-overflow.c", "", "looks like a stack overflow";
    runaway_forks: "gcc", "re-runaway-forks.c", "-t 10", "more than 512 processes";
    invalid_utf8: "gcc", "wa-invalid-utf8.c", "", r"got 3\xff";
    trailing_nul: "gcc", "wa-trailing-nul.c", "", r"got \0\0";
    leading_space: "gcc", "pe-leading-space.c", "", "--compare tokens";
    syntax: "gcc", "ce-syntax.c", "", "undeclared";
}

/// Spins for as many milliseconds of CPU time as its input says.
const WORKS: &str = "#include <stdio.h>\n#include <time.h>\n\
    int main(void) { long ms; scanf(\"%ld\", &ms); while (clock() < ms * (CLOCKS_PER_SEC / 1000)) {} }";

#[test]
fn cases_that_pass_alone_pass_in_a_crowd() {
    needs!("gcc", "taskset");
    let project = Project::new();
    // On one core, these are all still running at three times the wall limit of 1.4 s.
    (0..32).for_each(|number| _ = project.case(&format!("cases/{number}"), "150", ""));
    let first_core = "$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')";
    project
        .file("works.c", WORKS)
        .shell(&format!("taskset -c {first_core} gavel works.c -t 0.2 -j 32"))
        .exits(0)
        .says("32 AC");
    // Only the sandbox sees how long a program has queued for a core.
    if !crate::support::IS_CONFINED {
        return;
    }
    // Here the crowd is other programs, so running alone would not help.
    let crowd = "for i in $(seq 12); do timeout 4 ./busy <<<4000 & done; gavel ./busy cases/0.in -t 0.2; code=$?; wait; exit $code";
    project
        .file("crowd.sh", crowd)
        .shell(&format!("gcc works.c -o busy && taskset -c {first_core} bash crowd.sh"))
        .exits(0);
}

#[test]
fn a_close_call_is_mentioned_and_a_near_miss_fails() {
    needs!("gcc");
    let project = Project::new();
    project
        .case("cases/1", "10", "")
        .case("cases/2", "870", "")
        .case("cases/3", "1080", "")
        .file("works.c", WORKS);
    let messages = project.judge("works.c -t 1").gives("AC AC TLE").column("message");
    assert!(
        messages[0] == "null"
            && messages[1].starts_with("close to the time limit")
            && messages[2].starts_with("CPU time: used 1."),
        "{messages:?}"
    );
}

#[test]
fn the_memory_figure_is_the_solutions_own() {
    let (project, text) = (Project::new(), "123456789\n".repeat(4_000_000));
    // Without the sandbox, a small program's memory is seen only while it runs.
    let command =
        if crate::support::IS_CONFINED { "-c cat" } else { r#"-c 'sh -c "cat; sleep 0.3"'"# };
    let kib: u64 =
        project.case("cases/1", &text, &text).judge(command).gives("AC").column("memory_kib")[0]
            .parse()
            .unwrap();
    assert!((100..8192).contains(&kib), "{kib} KiB");
}

#[test]
fn the_output_limit_is_exact_and_beats_a_crash() {
    let project = Project::new();
    project.case("cases/1", "x".repeat(1023), "x".repeat(1023)).case(
        "cases/2",
        "x".repeat(1024),
        "",
    );
    project.judge("-c cat --output-limit 1K").gives("AC OLE");
    project.judge("-c 'sh -c \"cat; exit 1\"' --output-limit 1K").gives("RE OLE");
}

#[test]
fn each_case_starts_in_an_empty_folder() {
    needs!("gcc");
    let project = Project::with_sum();
    project.case("cases/2", "", "3").case("cases/3", "", "3").add("verdicts/ac-temporary-file.c");
    project.judge("ac-temporary-file.c -j1").gives("AC AC AC");
}

#[test]
fn inputs_are_served_as_a_linux_judge_would() {
    let (project, hex) = (Project::new(), "-c 'od -An -tx1' --compare tokens");
    savings("é\n1\n").into_iter().enumerate().for_each(|(index, input)| {
        _ = project.case(&format!("text/{index}"), input, "c3 a9 0a 31 0a")
    });
    project.judge(&format!("text {hex}")).gives("AC AC AC AC AC AC");
    project.case("mac/1", "1\r2\r", "1\r2\r").judge("mac -c 'grep -x [12]'").gives("AC");
    project.case("binary/nul", b"\0\r\n", "00 0d 0a").case(
        "binary/latin1",
        b"\xe9\r\n1",
        "e9 0d 0a 31",
    );
    project.judge(&format!("binary {hex}")).gives("AC AC");
    project
        .case("raw/1", "\u{feff}1\r\n", "ef bb bf 31 0d 0a")
        .judge(&format!("raw --raw-input {hex}"))
        .gives("AC");
    project
        .case("exact/1", "1\r\n2\r\n", "1\r\n2\r\n")
        .judge("exact -c cat --compare exact")
        .gives("AC");
}

/// Judges a script that does `first` on its first run, and prints the answer on its second.
fn first_run_differs(first: &str, flags: &str) -> Said {
    let project = Project::with_sum();
    let mark = project.file("../marks/.keep", "").path("../marks/ran");
    project.script(
        "a.sh",
        &format!("if test -e {0}; then echo 3; exit; fi; touch {0}; {first}", mark.display()),
    );
    project.judge(&format!("a.sh --allow-write ../marks {flags}"))
}

#[test]
fn a_run_that_only_waited_is_repeated_at_any_number_of_jobs() {
    first_run_differs("sleep 30", "-t 0.5 -j1").gives("AC").says("a first run was still waiting");
}

#[test]
fn the_repeat_of_a_late_run_forgives_only_its_time() {
    needs!("python3");
    let late = "python3 -c 'import time; any(time.process_time() > 1.06 for _ in range(10**9))'";
    // A second solution makes it a run with two jobs.
    let flags = "-t 1 -j2 -c 'echo 3'";
    first_run_differs(&format!("{late}; echo 3"), flags).gives("AC AC");
    first_run_differs(&format!("{late}; echo 4"), flags).gives("WA AC").says("not deterministic");
    first_run_differs(&format!("{late}; exit 1"), flags).gives("TLE AC").says("not deterministic");
}

#[test]
fn a_large_untidy_input_is_served_in_less_memory_than_it_takes() {
    for (line, size) in [("123456789\n", "200000000"), ("12345678\r\n", "180000001")] {
        let project = Project::new();
        project.case("cases/1", line.repeat(20_000_000).trim_end_matches('\n'), size);
        project.shell("ulimit -S -d 150000; gavel -c 'wc -c' -j1 -t 20").exits(0);
    }
}
