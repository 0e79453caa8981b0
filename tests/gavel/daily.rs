use std::io::Write;
use std::process::{Child, Stdio};

use rustix::process::Signal;

use crate::support::{Project, eventually, send};
use crate::terminal::WEB;

#[test]
fn record_writes_only_what_is_missing_and_only_after_a_clean_run() {
    let project = Project::new();
    project.case("cases/1", WEB, "old").file("cases/2.in", WEB).file("cases/3.in", "invalid");
    project
        .gavel("record --problem spider")
        .exits(2)
        .says("wrote cases/2.out")
        .says("kept  cases/1.out")
        .says("could not write 1");
    assert_eq!([project.read("cases/1.out"), project.read("cases/2.out")], ["old", "3\n"]);
    project
        .script("a.sh", "echo new; grep -qv invalid")
        .gavel("record a.sh --overwrite")
        .exits(1)
        .says("RE")
        .omits("AC");
    assert_eq!(project.read("cases/1.out"), "new\n");
    assert_eq!(project.shell("ls -A cases").stdout, "1.in\n1.out\n2.in\n2.out\n3.in\n");
    project.gavel("record -c cat -c true").exits(2).says("one solution");
}

#[test]
fn record_never_writes_through_a_link() {
    let project = Project::new();
    project.file("precious", "kept").file("cases/1.in", "x").link("cases/1.out", "../precious");
    project.gavel("record -c cat --overwrite").says("which is a link");
    project
        .file("cases/2.in", "x")
        .link("cases/2.out", "../../planted")
        .gavel("record -c cat --overwrite")
        .exits(2);
    project
        .file("split/in/1.in", "x")
        .file("elsewhere/.keep", "")
        .link("split/out", "../elsewhere")
        .gavel("record split -c cat")
        .exits(2);
    assert!(
        project.read("precious") == "kept"
            && !project.path("../planted").exists()
            && !project.path("elsewhere/1.out").exists()
    );
}

#[test]
fn failed_reruns_what_failed_here_last_time() {
    let project = Project::new();
    project
        .case("cases/1", "1", "1")
        .case("cases/2", "2", "x")
        .case("cases/3", "3", "x")
        .script("a.sh", "cat");
    project.gavel("a.sh -t 7").exits(1);
    assert_eq!(project.judge("a.sh --failed -t 7").column("case"), ["cases/2", "cases/3"]);
    let bare = project
        .file("cases/2.out", "2")
        .judge("--failed")
        .gives("AC WA")
        .says("as last time: gavel a.sh -t 7");
    assert_eq!(bare.column("time_limit_ms")[0], "7000.0");
    project.file("cases/3.out", "3").judge("a.sh --failed").gives("AC");
    project.judge("a.sh --failed").gives("AC AC AC").says("nothing failed here last time");
}

#[test]
fn keep_saves_each_output_where_it_cannot_become_an_answer() {
    let project = Project::with_sum();
    project.gavel("-c cat -c 'echo 3' --keep cases").exits(1);
    assert_eq!(
        [project.read("cases/cat/cases/1.output"), project.read("cases/echo 3/cases/1.output")],
        ["1 2\n", "3\n"]
    );
    project.judge("-c 'echo 3'").gives("AC").omits("warning:");
}

#[test]
fn debug_builds_name_the_line() {
    needs!("g++", "rustc");
    for (name, source, finding) in [
        (
            "heap.c",
            "#include <stdlib.h>\nint main(int n, char** a) { int* p = malloc(n);\n  return p[5] * 0 + p[6]; }",
            "heap.c:3",
        ),
        (
            "overflow.c",
            "int main(int n, char** a) {\n  volatile int big = 2147483647;\n  return big + n == 0; }",
            "signed integer overflow",
        ),
        (
            "vector.cpp",
            "#include <vector>\nint main() { std::vector<int> v(3); v.reserve(9);\n  return v[5] * 0; }",
            "out-of-bounds index 5",
        ),
        (
            "sum.rs",
            "fn main() {\n  let n = std::env::args().count() as u8;\n  std::hint::black_box(n + 255); }",
            "attempt to add with overflow",
        ),
    ] {
        let line = source.lines().last().unwrap().trim();
        Project::with_sum()
            .file(name, source)
            .judge(&format!("{name} --debug"))
            .gives("RE")
            .says(finding)
            .says(&format!("3 │ {line}"));
    }
    let leaks = "#include <stdio.h>\n#include <stdlib.h>\nint main() {\n#ifdef LOCAL\nprintf(\"%d\", 3 * !!malloc(99));\n#endif\n}";
    let project = Project::with_sum();
    project.file("leaks.c", leaks).judge("leaks.c --debug -m 16").gives("AC");
    project.judge("leaks.c").gives("WA");
    project.judge("leaks.c --local").gives("AC");
    project.gavel("list leaks.c --local").says("-DLOCAL").omits("sanitize");
}

struct Watching<'a> {
    project: &'a Project,
    gavel: Child,
    rounds: usize,
}

impl Watching<'_> {
    fn log(&self) -> String {
        self.project.read("../log")
    }

    /// Waits for the next run to end, and returns what it printed.
    #[track_caller]
    fn next(&mut self) -> String {
        self.rounds += 1;
        eventually("another run", || {
            self.log().matches("watching for changes").count() >= self.rounds
        });
        self.log().split("watching for changes").nth(self.rounds - 1).unwrap().to_owned()
    }

    /// Saves in one step. After a pause between two, gavel would rightly judge the empty file.
    fn save(&self, name: &str, text: &str) {
        let path = self.project.path(name);
        if let Ok(old) = path.metadata() {
            let padded = format!("{text:width$}", width = old.len() as usize);
            let mut file = std::fs::File::options().write(true).open(path).unwrap();
            file.write_all(padded.as_bytes()).unwrap();
        } else {
            let draft = self.project.file("../draft", text).path("../draft");
            std::fs::hard_link(&draft, path).and_then(|()| std::fs::remove_file(draft)).unwrap();
        }
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        _ = self.gavel.kill().and_then(|()| self.gavel.wait());
    }
}

#[test]
fn watch_follows_every_kind_of_change_and_never_itself() {
    needs!("gcc");
    let project = Project::with_sum();
    project.file("a.c", "#include <stdio.h>\n#include <unistd.h>\n#include \"lib/n.h\"\nint main() { printf(\"%d\", N); }").file("lib/n.h", "#define N 3");
    let log = std::fs::File::create(project.path("../log")).unwrap();
    let started = project.file("../marks/.keep", "").path("../marks/started");
    let mut command = project.command(
        "a.c --watch -t 100 --json cases/report.json --keep cases/kept/deep --allow-write ../marks",
    );
    let gavel = command.stdout(Stdio::from(log.try_clone().unwrap())).stderr(log).spawn().unwrap();
    let mut watching = Watching { project: &project, gavel, rounds: 0 };
    assert!(watching.next().contains("PASSED 1 case"));
    project.file("lib/.n.h.swp", "#define N 4").shell("mv lib/.n.h.swp lib/n.h");
    assert!(watching.next().contains("got 4"));
    project.case("../new/2", "", "4.0").shell("mv ../new cases/0");
    let round = watching.next();
    assert!(
        round.find("cases/1 ").unwrap() < round.find("cases/0/2 ").unwrap(),
        "the earlier failure comes first: {round}"
    );
    watching.save("gavel.toml", "tolerance = oops");
    assert!(watching.next().contains("gavel.toml: line 1"));
    watching.save("gavel.toml", "abs-tolerance = 1");
    assert!(watching.next().contains("PASSED 2 cases"));
    // A run that would take over a minute gives way to the next change.
    watching.save("lib/n.h", &format!("#define N (fopen({started:?}, \"w\"), sleep(90), 3)"));
    eventually("the slow run starts", || started.exists());
    watching.save("lib/n.h", "#define N 9");
    assert!(watching.next().contains("got 9"));
    let settled = watching.log();
    project.file("notes.txt", "").file("cases/README.md", "");
    // No event says that nothing happened. Load cannot make this wait fail.
    std::thread::sleep(std::time::Duration::from_millis(700));
    assert_eq!(watching.log(), settled);
    send(&watching.gavel, Signal::INT);
    assert_eq!(watching.gavel.wait().unwrap().code(), Some(130));
}

#[test]
fn watch_follows_a_students_files_and_code_that_no_import_names() {
    needs!("python3");
    let project = Project::with_sum();
    project.file(
        "a.py",
        "import sys\nsys.path.append(sys.path[0] + '/lib')\nprint(__import__('n').n)",
    );
    project.file("lib/n.py", "n = 3").file("class/b/main.py", "print(open('n').read())");
    project.file("class/b/main (1).py", "input()");
    let log = std::fs::File::create(project.path("../log")).unwrap();
    let mut command = project.command("a.py --solutions class --watch -t 100");
    let gavel = command.stdout(Stdio::from(log.try_clone().unwrap())).stderr(log).spawn().unwrap();
    let mut watching = Watching { project: &project, gavel, rounds: 0 };
    assert!(watching.next().contains("1 AC, 1 JE"));
    std::fs::remove_file(project.path("class/b/main (1).py")).unwrap();
    assert!(watching.next().contains("1 AC, 1 RE"));
    watching.save("class/b/n", "3");
    assert!(watching.next().contains("2 AC"));
    watching.save("lib/n.py", "n = 4");
    assert!(watching.next().contains("got 4"));
    project.shell("mv lib .gone");
    assert!(watching.next().contains("No module named"));
    project.file("../lib/n.py", "n = 5").shell("mv ../lib lib");
    assert!(watching.next().contains("got 5"));
}

#[test]
fn record_replaces_answers_only_with_a_solver_that_was_named() {
    let project = Project::new();
    project.case("cases/1", WEB, "8").case("cases/spider/1", WEB, "8");
    project.gavel("record --overwrite").exits(2).says("name a solution");
    assert_eq!([project.read("cases/1.out"), project.read("cases/spider/1.out")], ["8", "8"]);
    project.gavel("record --overwrite cases/spider").exits(0);
    project.gavel("record --overwrite cases/1.in --problem spider").exits(0);
    assert_eq!([project.read("cases/1.out"), project.read("cases/spider/1.out")], ["3\n", "3\n"]);
}

#[test]
fn a_bare_failed_replays_every_setting_and_keeps_them_private() {
    let project = Project::with_sum().with_own_cache();
    project.script("a.sh", "echo $((3 + K + PASSED))").case("cases/other", "", "0");
    for first in ["gavel a.sh --env K=1234", "PASSED=1234 gavel a.sh --env PASSED"] {
        project.shell(&format!("{first} --filter 1 -t 7")).exits(1);
        for _ in 0..2 {
            project.judge("--failed").gives("WA").says("got 1237").omits("1234");
        }
        assert_eq!(project.judge("--failed -t 5").gives("WA").column("time_limit_ms"), ["5000.0"]);
        assert_eq!(project.shell("grep -rl =1234 ../cache | xargs stat -c %a").stdout, "600\n");
    }
    project.gavel("a.sh --env PASSED").says("PASSED is not set");
}

#[test]
fn failed_includes_what_fail_fast_skipped() {
    let project = Project::new();
    project.case("cases/1", "a", "1").case("cases/2", "b", "2");
    project.script("a.sh", "echo 0").judge("a.sh --fail-fast").gives("WA SKIP");
    project.script("a.sh", "echo 1").judge("--failed").exits(1).gives("AC WA");
}

fn with_a_secret() -> Project {
    let project = Project::new();
    project.case("tests/open/1", "1", "1").script("alice/a.sh", "cat");
    project.case("tests/secret/1", "hush", "2").case("tests/secret/2", "hush", "2");
    project
}

#[test]
fn failed_hides_what_was_hidden_when_it_failed() {
    let project = with_a_secret();
    project.judge("alice/a.sh tests --hide secret").gives("AC WA WA").omits("hush");
    project.judge("alice/a.sh tests/open").gives("AC");
    project.judge("alice/a.sh tests --failed").gives("WA WA").omits("hush");
    project.judge("alice/a.sh tests").says("hush");
}

#[test]
fn a_hide_glob_that_the_shell_expanded_is_refused() {
    let project = with_a_secret();
    project
        .shell("gavel alice/a.sh tests --hide tests/secret/*")
        .exits(2)
        .says("in quotes")
        .omits("hush");
    project.shell("gavel alice/a.sh --hide tests/secret tests").exits(1).omits("hush");
}

#[test]
fn hide_in_a_settings_file_above_the_working_folder_holds() {
    let project = with_a_secret();
    project.file("gavel.toml", "hide = 'tests/secret'\ntime-limit = 7");
    let said =
        project.shell("cd alice && gavel a.sh ../tests --json -").gives("AC WA WA").omits("hush");
    assert_eq!(said.column("hidden"), ["null", "true", "true"]);
    // Its other keys lie outside the project.
    assert_eq!(said.column("time_limit_ms")[0], "2000.0");
}

#[test]
fn an_empty_output_does_not_overwrite_an_answer() {
    let project = Project::with_sum();
    project.gavel("record --overwrite -c true").exits(2).says("the output is empty");
    assert_eq!(project.read("cases/1.out"), "3\n");
}

#[test]
fn keep_gives_each_solution_a_folder_of_its_own() {
    let project = Project::with_sum();
    project.script("d/a.sh", "echo 1").script("d_a.sh", "echo 2").script("d/b.sh", "echo 4");
    project.gavel("d/a.sh d_a.sh d/b.sh --keep kept").exits(1);
    assert_eq!(project.shell("cat kept/*/cases/1.output | sort").stdout, "1\n2\n4\n");
    assert_eq!(project.read("kept/d_b.sh/cases/1.output"), "4\n");
}

#[test]
fn a_rerun_command_parses_even_if_a_value_looks_like_a_flag() {
    let project = Project::with_sum();
    let said = project.script("-v.sh", "true").judge("-c cat --validator=-v.sh").gives("WA");
    let rerun = said.json()["results"][0]["details"]["rerun"].as_str().unwrap().to_owned();
    project.shell(&format!("{rerun} --json -")).gives("WA");
}
