//! Only the runs that a package's verdicts need, and what gavel says of the whole.

use crate::packages::{NEW, TWO, acts, kattis};
use crate::support::{Project, Said, eventually};

const FOUR: &[&str] = &["secret/1", "secret/2", "secret/3", "secret/4"];

/// A submission that notes each of its runs in `../marks`, and then does `rest` with `n`.
fn counting(project: &Project, name: &str, rest: &str) {
    let marks = project.file("../marks/runs", "").path("../marks/runs");
    let source =
        format!("n = int(input())\nprint(n, file=open({marks:?}, 'a'), flush=True)\n{rest}");
    project.file(&format!("p/submissions/{name}.py"), source);
}

fn runs(project: &Project) -> String {
    let runs = project.read("../marks/runs").replace('\n', " ");
    project.file("../marks/runs", "");
    runs.trim_end().to_owned()
}

#[test]
fn a_submission_stops_once_its_filing_is_decided_at_any_number_of_jobs() {
    needs!("gcc");
    let spins =
        |plan| acts(plan).replace("sleep(30)", "for (volatile long i = 0; i < 1L << 36; i++)");
    for (manifest, expected) in
        [("", "AC TLE SKIP SKIP AC WA SKIP SKIP"), (NEW, "AC TLE SKIP SKIP AC WA RE AC")]
    {
        let project = kattis(manifest, FOUR, &[("wrong_answer", "AWRA")]);
        project.file("p/submissions/time_limit_exceeded/t.c", spins("ATWT"));
        for jobs in [1, 2, 7] {
            let said = project.judge(&format!("p -t 0.1 -j{jobs}")).gives(expected);
            assert_eq!(said.column("reason")[2], "filing_decided");
        }
        project.judge("p -t 0.1 --all-cases").gives("AC TLE WA TLE AC WA RE AC");
        let shards = "for i in 1 2 3; do gavel p -t 0.1 --shard $i/3 --json $i.json -q; done >&2";
        project.shell(&format!("{shards}; gavel merge ?.json --json -")).gives(expected);
    }
}

#[test]
fn a_run_in_flight_is_ended_when_an_earlier_case_decides() {
    needs!("python3");
    let project = kattis("", TWO, &[]);
    let marks = project.path("../marks/runs");
    // The first case fails once the second has started, which would note its end after a minute.
    let waits = format!(
        "import time\nfor _ in range(600):\n    if n == 0 and '1' in open({marks:?}).read(): break\n    time.sleep(0.1)"
    );
    counting(
        &project,
        "wrong_answer/a",
        &format!("{waits}\nif n: print('end', file=open({marks:?}, 'a'))"),
    );
    project.judge("p -t 100 -j2 --allow-write ../marks").exits(0).gives("WA SKIP");
    assert!(!runs(&project).contains("end"));
}

#[test]
fn judging_starts_while_a_compiler_is_still_at_work() {
    needs!("python3");
    let project = kattis("", TWO, &[]);
    counting(&project, "accepted/b", "print(n)");
    let marks = project.path("../marks/runs").display().to_string();
    let waits = format!(
        "for i in $(seq 400); do test -s {marks} && break; sleep 0.1; done; test -s {marks}"
    );
    project
        .script("xc", &format!("{waits} && cat \"$1\" >\"$3\""))
        .file("p/submissions/accepted/a.x", "#!/bin/sh\ncat");
    project.file("gavel.toml", "[language.x]\nextensions = ['x']\ncompiler = './xc'");
    project.judge("p -t 5 -j2 --allow-write ../marks").gives("AC AC AC AC");
}

#[test]
fn identical_cases_are_run_once_and_each_is_checked_and_scored_by_itself() {
    needs!("python3");
    let project = kattis(&format!("{NEW}type: scoring"), &[], &[]);
    for (group, settings, answer) in
        [("a", "", "7"), ("b", "", "7"), ("c", "", "8"), ("d", "args: [x]", "7")]
    {
        let score = 10 * (group.as_bytes()[0] - b'a' + 1);
        project.file(
            &format!("p/data/secret/{group}/test_group.yaml"),
            format!("max_score: {score}\n{settings}"),
        );
        project
            .file(&format!("p/data/secret/{group}/1.in"), "7\n")
            .file(&format!("p/data/secret/{group}/1.ans"), answer);
    }
    project.file("p/data/secret/d/2.in", "9\n").file("p/data/secret/d/2.ans", "9");
    counting(&project, "partially_accepted/a", "print(n, ' ' * 200000)");
    let said = project.judge("p -t 5 -j1 --allow-write ../marks").gives("AC AC WA AC AC");
    assert_eq!(
        (runs(&project), said.standings("score")),
        ("7 7 9".to_owned(), vec!["70.0".to_owned()])
    );
}

#[test]
fn with_scores_a_tle_ends_only_the_group_that_it_loses() {
    needs!("gcc");
    let project = kattis(
        &format!("{NEW}type: scoring"),
        &["secret/a/1", "secret/a/2", "secret/b/1", "secret/b/2"],
        &[],
    );
    project.file("p/data/secret/a/test_group.yaml", "max_score: 40");
    project.file("p/data/secret/b/test_group.yaml", "max_score: 60\nscore_aggregation: sum");
    project.file("p/submissions/time_limit_exceeded/t.c", acts("TATA"));
    let said = project.judge("p -t 0.1").gives("TLE SKIP TLE AC");
    assert_eq!(said.standings("score"), ["30.0"]);
}

pub fn burns(seconds: f64) -> String {
    acts("AAAA")
        .replace("char act", &format!("while (clock() < {seconds} * CLOCKS_PER_SEC) {{}} char act"))
        .replace("<unistd.h>", "<unistd.h>\n#include <time.h>")
}

#[test]
fn a_broken_safety_margin_is_a_warning_and_strict_makes_it_a_failure() {
    needs!("gcc");
    let project = kattis(&format!("{NEW}limits: {{time_limit: 0.5}}"), &["secret/1"], &[]);
    project
        .script("p/input_validators/v.sh", "exit 42")
        .file("p/submissions/accepted/a.c", burns(0.05));
    project.file("p/submissions/time_limit_exceeded/t.c", burns(5.0));
    project
        .gavel("p --strict")
        .exits(0)
        .omits("warning")
        .says("every filing holds under a time limit from 5")
        .says("to at least 7");
    project
        .file("p/submissions/accepted/a.c", burns(0.3))
        .file("p/submissions/time_limit_exceeded/t.c", burns(0.65));
    let said = project
        .gavel("p --json r.json")
        .exits(0)
        .says("a.c breaks the safety margin: 2 × its run of 3");
    said.says("t.c breaks the safety margin: its longest run of 6");
    project.gavel("p --strict").exits(1).says("2 warnings under --strict");
    assert_eq!(project.judge("merge r.json").json()["warnings"].as_array().unwrap().len(), 2);
    project
        .file("p/submissions/accepted/a.c", burns(0.0))
        .file("p/submissions/accepted/b.scala", "");
    project
        .shell("rm -r p/submissions/time*; gavel p --strict")
        .exits(1)
        .says("1 warning under --strict");
}

#[test]
fn a_tle_within_the_margin_runs_on_without_changing_the_filing() {
    needs!("gcc");
    let project = kattis("", &FOUR[..3], &[]);
    let source = burns(0.65).replace("0.65 *", "(n == 0) * 0.65 *").replace("AAAA", "ARAA");
    project.file("p/submissions/time_limit_exceeded/t.c", source);
    project.judge("p -t 0.5").exits(0).gives("TLE SKIP SKIP").says("breaks the safety margin");
}

#[test]
fn without_validation_a_too_slow_submission_is_stopped_just_past_the_limit() {
    needs!("gcc");
    let project = kattis("limits: {time_safety_margin: 5}", &FOUR[..1], &[]);
    project.file("p/submissions/time_limit_exceeded/t.c", burns(0.7));
    let reason = |flags: &str| {
        let said = project.judge(&format!("p -t 0.25 --reuse --exit-zero {flags}"));
        said.exits(0).gives("TLE").json()["results"][0]["reason"].clone()
    };
    assert_eq!(reason("--no-validate"), "cpu_time_stopped");
    assert_eq!(reason(""), "cpu_time");
    assert_eq!(reason("--no-validate --strict"), "cpu_time");
}

#[test]
fn every_submission_that_may_not_time_out_bounds_a_derived_limit() {
    needs!("gcc");
    let manifest = format!("{NEW}limits: {{time_resolution: 0.25}}");
    let project = kattis(&manifest, &["secret/1"], &[("accepted", "A")]);
    project.file("p/submissions/wrong_answer/w.c", burns(0.3).replace("AAAA", "W"));
    let limit = |said: Said| said.json()["packages"][0]["time_limit_ms"].to_string();
    assert_eq!(limit(project.judge("p").exits(0)), "750.0");
    assert_eq!(limit(project.judge("p -c cat")), "750.0");
    project.file("p/submissions/submissions.yaml", "wrong_answer: {use_for_time_limit: false}");
    assert_eq!(limit(project.judge("p -c cat")), "250.0");
}

#[test]
fn all_cases_names_the_submissions_that_one_case_catches() {
    needs!("gcc");
    let project = kattis("", FOUR, &[("wrong_answer", "AAWA"), ("wrong_answer", "AWWA")]);
    let said = project.gavel("p -t 5 --all-cases");
    said.says("only one case catches p/submissions/wrong_answer/AAWA.c: p/data/secret/3")
        .omits("catches p/submissions/wrong_answer/AWWA");
    project.gavel("p -t 5").omits("only one case");
}

#[test]
fn a_contest_prints_each_package_as_it_ends_and_a_table_of_problems() {
    needs!("gcc", "python3");
    let project = kattis("", TWO, &[("accepted", "AA")]);
    project.shell("cp -r p a; cp -r p b; mkdir -p c/data; echo '[' >c/problem.yaml").exits(0);
    project.case("leftovers/1", "1", "1");
    project.file("b/submissions/accepted/w.c", acts("AW"));
    let go = project.path("../marks/go");
    counting(
        &project,
        "accepted/waits",
        &format!(
            "import os, time\nfor _ in range(400):\n    time.sleep(0.1 * (not os.path.exists({go:?})))\nprint(n)"
        ),
    );
    let log = std::fs::File::create(project.path("../log")).unwrap();
    let gavel = project.command(". -t 60 --allow-write ../marks").stdout(log).spawn().unwrap();
    eventually("two packages are printed", || {
        project.read("../log").contains("b/submissions/accepted/w.c: filed under")
    });
    project.file("../marks/go", "");
    Said::from(gavel.wait_with_output().unwrap()).exits(2);
    let log = project.read("../log");
    let rows = log.lines().skip_while(|line| !line.starts_with("problem ")).skip(1).take(4);
    let rows: Vec<String> =
        rows.map(|row| row.split_whitespace().take(4).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows,
        ["a PASSED 2 1/1", "b FAILED 2 1/2", "p PASSED 2 2/2", "c INCOMPLETE"],
        "{log}"
    );
    assert!(
        log.contains("left out 1 case in no package")
            && log.ends_with("; 1 submission not as filed\n"),
        "{log}"
    );
}
