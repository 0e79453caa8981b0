//! What happens in a real terminal of 80 columns and 24 rows.

use crate::support::{Project, eventually};

struct Screen<'a>(&'a Project);

impl Screen<'_> {
    fn open<'a>(project: &'a Project, command: &str) -> Screen<'a> {
        let screen = Screen(project);
        let line =
            format!("{command}; echo ended $?; read typed; echo \"then [$typed]\"; sleep 60");
        screen.tmux(&format!(
            "-f /dev/null new -d -x 80 -y 24 bash -c {}",
            shell_words::quote(&line)
        ));
        screen
    }

    fn tmux(&self, arguments: &str) -> String {
        self.0.shell(&format!("tmux -u -S ../tmux {arguments}")).stdout
    }

    fn press(&self, keys: &str) -> &Self {
        self.tmux(&format!("send-keys {keys}"));
        self
    }

    #[track_caller]
    fn wait_for(&self, text: &str) -> String {
        let mut shown = String::new();
        eventually(text, || {
            shown = self.tmux("capture-pane -p");
            shown.contains(text)
        });
        shown
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.tmux("capture-pane -p"));
        }
        self.tmux("kill-server");
    }
}

#[test]
fn watch_keeps_the_verdict_in_view_and_follows_the_source_that_was_saved() {
    needs!("tmux");
    let project = Project::new();
    let long = format!("{}\n", "1234 ".repeat(40)).repeat(19);
    for case in 1..=30 {
        project.case(&format!("cases/b/{case}"), &long, &long);
    }
    project.case("cases/a/1", "", "a").script("b.sh", "seq 99 >&2; tr 1 x");
    project.shell("touch -d yesterday b.sh");
    project.script("a.sh", "date +%N >&2").script("gen.sh", "");
    let screen = Screen::open(&project, "gavel --watch");
    let first = screen.wait_for("Enter judges again");
    assert!(first.starts_with("FAILED 1 case") && first.contains("cases/a/1"), "{first}");
    screen.press("Enter");
    eventually("another run", || screen.wait_for("watching").trim_end() != first.trim_end());
    project.shell("echo >>b.sh");
    screen.wait_for("30 WA");
    let shown = screen.wait_for("watching");
    assert!(shown.starts_with("FAILED 30 cases"), "{shown}");
    assert!(shown.contains("expected 1234, got x234") && shown.contains("+   1 │ x234"), "{shown}");
    project.script("b.sh", "cat");
    screen.wait_for("PASSED 30 cases");
}

#[test]
fn add_asks_for_the_input_and_the_answer() {
    needs!("tmux");
    let project = Project::new();
    project.script("a.sh", "");
    let screen = Screen::open(&project, "gavel add a.sh");
    screen.wait_for("the input");
    screen.press("'1 2' Enter C-d").wait_for("the answer");
    screen.press("3 Enter C-d").wait_for("ended 0");
    assert_eq!(project.shell("cat cases/a/1.in cases/a/1.out").stdout, "1 2\n3\n");
}

#[test]
fn exec_talks_line_by_line_and_cannot_type_into_the_terminal() {
    needs!("tmux", "gcc");
    let project = Project::new();
    project.file(
        "a.c",
        r#"#include <stdio.h>
#include <sys/ioctl.h>
int main() {
    int n;
    puts("number?");
    scanf("%d", &n);
    for (int fd = 0; fd < 3; fd++) ioctl(fd, TIOCSTI, "x");
    printf("\033[6n\033[31m%d\n", 2 * n);
    fputs("by name\n", fopen("/dev/stderr", "w"));
}"#,
    );
    for flags in ["", "--no-sandbox"] {
        let screen = Screen::open(&project, &format!("gavel exec a.c {flags}"));
        screen.wait_for("number?");
        let shown = screen.press("21 Enter").wait_for("ended 0");
        assert!(shown.contains("\\x1b[6n42\nby name\n"), "{shown}");
        screen.press("Enter").wait_for("then []");
        drop(screen);
        eventually("tmux ends", || {
            project.shell("tmux -S ../tmux ls 2>&1").stdout.contains("no server")
        });
    }
}
