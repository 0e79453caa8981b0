use crate::support::{Project, column};
use crate::terminal::{mixed, snapshot};

pub const ALL: &str = "--json r.json --junit r.xml --html r.html --markdown r.md --csv r.csv";
const FILES: [&str; 5] = ["r.json", "r.xml", "r.html", "r.md", "r.csv"];

#[test]
fn each_format_has_its_shape() {
    let project = mixed();
    project
        .case("cases/spider/z", crate::terminal::WEB, "3")
        .gavel(&format!("cases/spider {ALL}"))
        .exits(2);
    for name in ["r.xml", "r.md", "r.csv"] {
        snapshot(&name.replace("r.", "mixed."), &project.read(name));
    }
    let skipped = project.gavel("cases/spider --fail-fast --junit -").stdout;
    let document = roxmltree::Document::parse(&skipped).unwrap();
    assert_eq!(
        ["tests", "failures", "errors", "skipped"]
            .map(|name| document.root_element().attribute(name).unwrap()),
        ["5", "1", "0", "3"]
    );
}

#[test]
fn merge_remakes_every_report_from_the_json() {
    let project = mixed();
    let terminal = project.gavel(ALL).stdout;
    let direct = FILES.map(|name| project.read(name));
    std::fs::rename(project.path("r.json"), project.path("saved.json")).unwrap();
    let merged = project.gavel(&format!("merge saved.json {ALL}")).exits(2).stdout;
    assert_eq!(FILES.map(|name| project.read(name)), direct);
    assert_eq!(
        merged.split_whitespace().collect::<Vec<_>>(),
        terminal.split_whitespace().collect::<Vec<_>>()
    );
}

#[test]
fn a_stored_report_of_version_1_opens() {
    let project = Project::new();
    project.add("report-v1.json");
    let said = project.judge("merge report-v1.json").exits(0);
    let stored: serde_json::Value = serde_json::from_str(&project.read("report-v1.json")).unwrap();
    let mut opened = said.json();
    // Its diffs gain marks, which it was stored without.
    for result in opened["results"].as_array_mut().unwrap() {
        for side in ["expected", "actual"] {
            if let Some(side) = result.pointer_mut(&format!("/details/diff/{side}")) {
                side.as_object_mut().unwrap().remove("marks").unwrap();
            }
        }
    }
    assert_eq!(opened, stored);
}

#[test]
fn a_filed_failure_is_a_pass_in_junit() {
    needs!("gcc");
    let project =
        crate::packages::kattis("", &["secret/1"], &[("accepted", "A"), ("wrong_answer", "W")]);
    project.gavel("p --junit -").exits(0).omits("<failure");
    project
        .shell("cp p/submissions/accepted/A.c p/submissions/wrong_answer; gavel p --junit -")
        .exits(1)
        .says(r#"<failure message="filed under wrong_answer"#);
}

/// A solution, a case and an output that try every way to be more than text.
pub fn hostile() -> Project {
    let project = Project::new();
    let output = b"</script><img src=x onerror=document.title='hacked'>]]>&\x1b[2J\x00\xff\xef\xbf\xbe\n::error::forged\n##[error]forged\n```\n\r::stop-commands::x";
    project.case("cases/<b>a|[x](y)\n::error::name\x1b[31m,%", output, "other\n");
    project
        .script("=1+1;@x.sh", "tee /dev/stderr")
        .script("::warning::##[x].sh", "cat >&2; exit 1");
    project
}

#[test]
fn users_text_stays_text_everywhere() {
    let project = hostile().env("GITHUB_ACTIONS", "true");
    let log =
        project.gavel(&format!("-s =1+1\\;@x.sh -s ::warning::##[x].sh -v {ALL}")).exits(1).stdout;
    for text in [
        &log,
        &project.read("r.json"),
        &project.read("r.xml"),
        &project.read("r.md"),
        &project.read("r.csv"),
    ] {
        assert!(
            !text.contains(|character: char| character.is_control() && character != '\n')
                && !text.contains("##["),
            "{text}"
        );
    }
    let commands: Vec<_> = log.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert_eq!(commands.len(), 2, "{log}");
    assert!(
        commands.iter().all(|line| line.starts_with(
            r"::error file=cases/<b>a|[x](y)\n%3A%3Aerror%3A%3Aname\x1b[31m%2C%25.in,title="
        )),
        "{log}"
    );
    let xml = project.read("r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert!(
        document
            .descendants()
            .any(|node| node.has_tag_name("failure")
                && node.text().unwrap().contains("</script><img"))
    );
    assert!(project.read("r.csv").contains("\n'=1+1;'@x.sh,"));
    assert_eq!(project.read("r.html").matches("</script").count(), 2);
    let markdown = project.read("r.md");
    let prose: String = markdown.split("\n```").step_by(2).collect();
    assert!(
        !prose.contains('<') && !prose.contains("[x](y)") && prose.contains(r"a\|\[x\]"),
        "{prose}"
    );
}

#[test]
fn hidden_cases_leave_no_trace_of_their_files() {
    let project = Project::new().env("GITHUB_ACTIONS", "true");
    project.case("cases/open", "public", "x").case("cases/secret/1", "hush1", "hush2").case(
        "cases/secret/2",
        "hush3",
        "hush3",
    );
    project
        .script("leaks.sh", "tee /dev/stderr")
        .script("crashes.sh", "cat >&2; exit 1")
        .script("check.sh", "cat $3 >&2; cmp -s $2 $3");
    for flags in
        ["leaks.sh", "crashes.sh", "leaks.sh --checker check.sh", "leaks.sh --validator crashes.sh"]
    {
        project.gavel(&format!("{flags} -v --hide 'secret/*' {ALL}")).says("public").omits("hush");
        assert!(FILES.iter().all(|name| !project.read(name).contains("hush")), "{flags}");
    }
    project.gavel("leaks.sh --json open.json").says("hush");
    let merged = project.judge("merge open.json --hide secret").omits("hush").gives("WA WA AC");
    assert!(merged.column("cpu_ms").iter().all(|time| time != "null"));
    project
        .gavel("leaks.sh --hide secrte")
        .exits(2)
        .says("--hide secrte matches no case")
        .omits("hush");
}

#[test]
fn a_report_that_cannot_be_written_stops_the_run_before_it_starts() {
    let project = Project::with_sum();
    project.script("marks.sh", &format!("touch {}", project.path("ran").display()));
    for flags in [
        "--json missing/r.json",
        "--html cases",
        "--csv same --junit ./same",
        "--json - --csv -",
        "--json cases/1.out",
        "--csv marks.sh",
    ] {
        project.gavel(&format!("marks.sh --no-sandbox {flags}")).exits(2);
        assert!(!project.path("ran").exists(), "{flags}");
    }
    project.gavel("marks.sh --no-sandbox --json /dev/null").exits(1);
    assert!(project.path("ran").exists() && project.read("cases/1.out") == "3\n");
}

#[test]
fn a_report_replaces_a_link_and_not_its_target() {
    let project = mixed();
    project.file("../target", "kept").link("r.json", "../target").gavel("--json r.json");
    assert!(project.read("../target") == "kept" && project.read("r.json").starts_with('{'));
}

#[test]
fn reports_stay_small_when_every_case_fails_loudly() {
    let project = Project::new();
    (0..400).for_each(|number| {
        _ = project.case(
            &format!("cases/{number}"),
            if number < 5 { "3000000" } else { "9000" },
            "x\n".repeat(50),
        )
    });
    project.script(
        "loud.sh",
        "read n; head -c $n /dev/zero | tr '\\0' '<' | fold -w 900 | tee /dev/stderr",
    );
    project.gavel(&format!("loud.sh -q {ALL}")).says("400 WA");
    for name in FILES {
        assert!(
            project.read(name).len() < if name == "r.md" { 1 << 20 } else { 3 << 20 },
            "{name}: {}",
            project.read(name).len()
        );
    }
    let report: serde_json::Value = serde_json::from_str(&project.read("r.json")).unwrap();
    assert_eq!(
        column(&report["results"], "details").iter().filter(|details| *details != "null").count(),
        100
    );
}

#[test]
fn a_report_replaces_only_what_is_meant_for_it() {
    let project = Project::with_sum();
    let precious = [
        ("--html", "a.py", "print(3)"),
        ("--html", "quotes.py", "# <title>gavel report</title>"),
        ("--html", "lib/__init__.py", ""),
        ("--csv", "notes.txt", "mine"),
        ("--json", "r.xml", "<?xml version=\"1.0\"?><testsuites name=\"gavel\">"),
        ("--json", "gavel.toml", ""),
        ("--json", "package.json", "{}"),
        ("--junit", "p/problem.xml", "<problem/>"),
        ("--html", "p/statement/problem.html", "<p>"),
        ("--json", "other/output1.json", "[]"),
        ("--csv", "split/out/1.csv", "1,2"),
        ("--csv", "other/2.out", ""),
    ];
    precious.iter().for_each(|(_, name, contents)| _ = project.file(name, contents));
    project.file("other/input1.json", "").file("other/2.in", "").file("split/in/1.csv", "");
    project.gavel("-c cat --json whole.json").exits(1);
    for (flag, name, contents) in precious {
        for command in ["-c cat", "merge whole.json"] {
            project.gavel(&format!("{command} {flag} {name}")).exits(2).says("would replace");
            assert_eq!(project.read(name), contents);
        }
    }
    project.gavel("merge whole.json --json ./whole.json").exits(2).says("would replace");
    project.script("class/ann/main.sh", "").file("class/ann/table.csv", "1");
    project
        .gavel("--solutions class --csv class/ann/table.csv")
        .exits(2)
        .says("a file of a program");
    project
        .file("empty", "")
        .file("old.CSV", "anything")
        .gavel("-c cat --html empty --csv old.CSV")
        .exits(1);
    for _ in 0..2 {
        project.gavel("-c cat --json 1 --junit 2 --html p/3.html --markdown 4 --csv 5").exits(1);
    }
}

fn with_a_secret() -> Project {
    let project = Project::new();
    project
        .case("cases/open/1", "public", "x")
        .case("cases/secret/1", "hush", "x")
        .script("a.sh", "cat");
    project
}

#[test]
fn the_same_cases_are_hidden_from_any_folder() {
    let project = with_a_secret();
    let top = project.link("../alias", "project").path("").display().to_string();
    let globs = [
        "secret",
        "cases/secret/*",
        "sec*",
        "secret/1.in",
        "secret/1.out",
        "$TOP/cases/secret",
        "$TOP/../alias/cases/sec*",
    ];
    for glob in globs {
        for (folder, cases) in
            [(".", ""), ("cases", "."), ("cases/secret", ". ../open"), ("..", "project/cases")]
        {
            let line = format!("TOP={top}; cd {folder}; gavel $TOP/a.sh {cases} --hide \"{glob}\"");
            project.shell(&line).exits(1).says("public").omits("hush");
        }
    }
    project
        .shell("cd cases/open; gavel ../../a.sh . ../secret --hide ../secret")
        .says("public")
        .omits("hush");
    // The folders that hold the project are no part of a case's name.
    project.gavel("a.sh --hide 't*'").exits(2).says("matches no case");
    project.file(".git/HEAD", "").file("gavel.toml", "hide = 'cases/secret/*'");
    project.shell("cd cases/secret; gavel ../../a.sh .").exits(1).omits("hush");
}

#[test]
fn hidden_cases_stay_hidden_in_reruns_and_kept_outputs() {
    let project = with_a_secret();
    project.gavel("a.sh --hide secret --keep kept").exits(1);
    assert_eq!(project.shell("find kept -type f").stdout, "kept/a.sh/cases/open/1.output\n");
    for again in
        ["--failed", "--failed", "a.sh --failed", "--failed --hide nothing,{x} --hide open"]
    {
        project.gavel(again).omits("hush");
    }
    project.gavel("--failed").says("public").says("2 WA").omits("hush");
}

#[test]
fn a_glob_must_match_some_case_even_if_this_run_leaves_it_out() {
    let project = with_a_secret();
    for flags in ["--filter open", "cases/open", "cases/open/1.in", "--shard 1/2"] {
        project.gavel(&format!("a.sh {flags} --hide secret")).exits(1).says("public");
    }
    project.gavel("a.sh cases/open --json open.json").exits(1);
    project.gavel("merge open.json --hide secret").exits(1).says("public");
    project.gavel("a.sh --json all.json").exits(1);
    project.file("secrte.txt", "").file("secrte.py", "");
    for command in ["a.sh --hide secrte --keep kept", "merge all.json --hide secrte"] {
        project
            .gavel(&format!("{command} --html r.html"))
            .exits(2)
            .says("matches no case")
            .omits("hush");
        assert!(!project.path("r.html").exists() && !project.path("kept").exists());
    }
    project.file("gavel.toml", "hide = 'secret'").gavel("a.sh cases/open").exits(1);
    project
        .file("gavel.toml", "hide = 'secrte'")
        .gavel("a.sh")
        .exits(2)
        .says("gavel.toml: hide")
        .omits("hush");
    project.file("gavel.toml", "").user_settings("hide = 'elsewhere'").gavel("a.sh").exits(1);
}

#[test]
fn the_reason_names_the_cause_of_a_verdict_and_survives_a_merge() {
    let project = Project::with_sum();
    project
        .file("cases/2.in", "")
        .script("slow.sh", "i=0; while [ $i -lt 99999999 ]; do i=$((i+1)); done");
    let said = project.judge("slow.sh -c 'echo 3' -c 'echo 4' -c false -t 0.3 --fail-fast");
    let reasons = said.column("reason");
    let by_solution = [
        ["cpu_time_stopped", "fail_fast"],
        ["null", "no_answer"],
        ["mismatch", "fail_fast"],
        ["crash", "fail_fast"],
    ];
    assert_eq!(reasons, by_solution.concat());
    assert_eq!(project.file("run.json", &said.stdout).judge("merge run.json").json(), said.json());
}

#[test]
fn a_validator_that_crashes_has_not_refused_the_input() {
    let project = Project::with_sum();
    for (script, reason) in [("exit 1", "invalid_input"), ("kill -SEGV $$", "helper_failed")] {
        let said = project.script("v.sh", script).judge("-c cat --validator v.sh").gives("JE");
        assert_eq!(said.column("reason"), [reason]);
    }
}
