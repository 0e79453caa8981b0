use std::process::Stdio;

use rustix::process::Signal;
use snapbox::{Data, assert_data_eq};

use crate::support::{Project, Said, eventually, repository, send};

pub const WEB: &str = "3 2 1\n1 2 9\n2 3 4\n";

/// `SNAPSHOTS=overwrite cargo test` rewrites a snapshot. In one, `[..]` stands for what varies.
#[track_caller]
pub fn snapshot(name: &str, text: &str) {
    snapbox::Assert::new().action_env("SNAPSHOTS").normalize_paths(false).eq(
        text,
        Data::read_from(
            &repository("tests/snapshots").join(name),
            Some(snapbox::data::DataFormat::Text),
        ),
    );
}

/// One case for each verdict that a built-in solver can get without a limit.
pub fn mixed() -> Project {
    let project = Project::new();
    project
        .case("cases/spider/2", WEB, "3\n")
        .case("cases/spider/10", WEB, "1\n")
        .file("cases/spider/new.in", WEB);
    project
        .case("cases/spider/broken", "3 1 1\n1 3 5\n", "1\n")
        .file("cases/spider/lost.out", "1\n");
    project.case("cases/other", "2 2\nab\nbc\nabc\nlist\n", "RD DR\n");
    project
}

#[test]
fn the_shipped_cases_pass() {
    let said: Said =
        Project::new().command("").current_dir(repository("")).output().unwrap().into();
    said.exits(0).says("cases/spider/sample").says("cases/grid/sample-list").says("PASSED");
}

#[test]
fn each_verdict_is_explained() {
    snapshot("mixed.txt", &mixed().gavel("").exits(2).stdout);
    assert_data_eq!(
        mixed().gavel("-q").stdout,
        "warning: [..]\nslowest: [..]\nINCOMPLETE 5 cases in [..]: 1 AC, 1 WA, 1 PE, 1 NA, 1 JE\n"
    );
}

#[test]
fn json_has_the_promised_fields() {
    let report = mixed().judge("cases/spider/10.in").exits(1).says("FAILED").json();
    let result = &report["results"][0];
    assert_eq!((&report["version"], &report["passed"]), (&1.into(), &false.into()));
    assert_eq!(
        [&result["case"], &result["solution"], &result["verdict"]],
        ["cases/spider/10", "spider", "WA"]
    );
    assert_eq!(result["message"], "line 1: expected 1, got 3");
    assert!(
        result["cpu_ms"].is_number()
            && result["wall_ms"].is_number()
            && result.get("memory_kib").unwrap().is_null()
    );
}

#[test]
fn the_rerun_command_reruns_just_that_case() {
    let project = Project::new();
    project
        .case("my cases/it's $x", "1\n", "2\n")
        .case("my cases/other", "1\n", "2\n")
        .case("../far/a[1]", "1\n", "2\n")
        .case("../far/b", "1\n", "2\n");
    for place in ["'my cases'", "../far"] {
        let command =
            project.judge(&format!("{place} -c cat -t 3")).json()["results"][0]["details"]["rerun"]
                .clone();
        project.shell(command.as_str().unwrap()).exits(1).says("FAILED 1 case").says("-t 3");
    }
}

#[test]
fn exit_codes_rank_what_happened() {
    mixed().gavel("--filter 2").exits(0);
    mixed().gavel("--filter '1*'").exits(1);
    mixed().gavel("--filter '1*' --exit-zero").exits(0);
    mixed().gavel("--filter new --exit-zero").exits(2);
    mixed().gavel("--filter nothing").exits(2).says("no case matches");
    mixed().gavel("--time-limit fast").exits(2);
    mixed().gavel("missing").exits(2).says("missing: no such file");
    Project::new().gavel("").exits(2).says("no cases found");
    Project::new().file("cases/1.out", "").gavel("").exits(2).says("cases/1.out has no input");
}

#[test]
fn the_solver_is_chosen_by_name_and_then_by_format() {
    let (project, grid) = (Project::new(), "1 2\nab\nab\n");
    project
        .case("cases/a", WEB, "3")
        .case("cases/b", grid, "1")
        .case("cases/both", "1 1\n1\n1\n", "1")
        .case("cases/c", "hello", "");
    project.case("cases/Grid/spider_1", WEB, "3").case("cases/gridlock", WEB, "3").case(
        "cases/spider/x",
        grid,
        "1",
    );
    let said = project
        .judge("")
        .gives("AC AC AC JE AC AC JE")
        .says("fits no built-in problem; name a solution with -s");
    assert_eq!(
        said.column("solution"),
        ["spider", "grid", "grid", "built-in", "spider", "spider", "spider"]
    );
}

#[test]
fn results_and_fail_fast_are_the_same_at_any_number_of_jobs() {
    let project = Project::new();
    (1..=40).for_each(|number| {
        _ = project.case(
            &format!("cases/{number}"),
            if number == 3 { "?" } else { WEB },
            if number % 11 == 0 { "1" } else { "3" },
        )
    });
    for jobs in [1, 7] {
        let said = project
            .judge(&format!("-j {jobs} --fail-fast"))
            .gives(format!("AC AC JE {}WA {}", "AC ".repeat(7), "SKIP ".repeat(29)).trim());
        assert_eq!(
            said.column("case"),
            (1..=40).map(|number| format!("cases/{number}")).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_large_run_prints_little_unless_asked() {
    let project = Project::new();
    (0..2000).for_each(|number| {
        _ = project.case(&format!("cases/{number}"), WEB, if number < 1000 { "3" } else { "1" })
    });
    assert_eq!(
        project.gavel("--filter 'cases/?' --filter 'cases/??'").exits(0).stdout.lines().count(),
        2
    );
    assert!(project.gavel("").says("970 more failures").stdout.lines().count() < 200);
    assert_eq!(project.gavel("-v").stdout.matches("input\n").count(), 2000);
    project
        .shell("gavel -v | head -1 >/dev/null; exit ${PIPESTATUS[0]}")
        .exits(1)
        .omits("pipe")
        .omits("panic");
    project
        .shell("gavel -q --json - | head -c1 >/dev/null; exit ${PIPESTATUS[0]}")
        .exits(1)
        .omits("pipe");
}

#[test]
fn colour_is_for_terminals() {
    needs!("script");
    let on_terminal = |prefix: &str| {
        mixed().env("TERM", "xterm").shell(&format!("{prefix} script -qec gavel /dev/null"))
    };
    on_terminal("").says("\x1b[31m");
    on_terminal("NO_COLOR=1").omits("\x1b[3").says("WA");
    mixed().gavel("").omits("\x1b");
}

#[test]
fn ctrl_c_reports_what_finished() {
    let project = Project::new();
    project
        .case("cases/1", "0", "")
        .case("cases/2", "30", "")
        .case("cases/3", "30", "")
        .script("wait.sh", "read time; sleep $time");
    let mut command = project.command("wait.sh -j1 -t 30 --json report.json");
    let child = command
        .stdout(Stdio::from(std::fs::File::create(project.path("log")).unwrap()))
        .spawn()
        .unwrap();
    eventually("the first case ends", || project.read("log").contains("AC"));
    send(&child, Signal::INT);
    Said::from(child.wait_with_output().unwrap()).exits(130);
    assert!(project.read("log").contains("1 AC, 2 SKIP"), "{}", project.read("log"));
    project.judge("merge report.json").exits(130).gives("AC SKIP SKIP");
}

#[test]
fn help_is_grouped_and_completions_are_made() {
    Project::new().gavel("--help").exits(0).says("Limits:").says("Sandbox:").says("Examples:");
    for shell in ["bash", "zsh", "fish"] {
        Project::new().gavel(&format!("completions {shell}")).exits(0).says("time-limit");
    }
}
