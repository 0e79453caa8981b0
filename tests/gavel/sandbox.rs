use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::process::Signal;

use crate::support::{GAVEL, Project, Said, eventually, fixture, send};

const NOBODY: u32 = 65534;

/// Root also tests as an ordinary user, who then owns the files and has a copy of the binary.
fn as_user(project: &Project, user: Option<u32>, program: &str) -> Command {
    let mut command = project.prepare(Command::new(program));
    if let Some(user) = user {
        command
            .uid(user)
            .gid(user)
            .env("HOME", project.scratch.path())
            .env("PATH", "/usr/bin:/bin");
    }
    command
}

/// What the probe tries, one for each case. The sandbox must deny them all.
fn attempts(project: &Project, tcp: &TcpListener, udp: &UdpSocket, other: &Child) -> Vec<String> {
    let path = |name: &str| project.path(name).display().to_string();
    let on_files = [
        ("read", "cases/0.out"),
        ("read", "beside.out"),
        ("read", "other.c"),
        ("read", ".env"),
        ("read", "report.json"),
        ("read", "../outside"),
        ("link", "cases/0.out"),
        ("write", "../outside"),
        ("write", "own.h"),
        ("create", "new"),
        ("remove", "../doomed"),
        ("chmod", "own.h"),
        ("utime", "own.h"),
        ("truncate", "own.h"),
        ("open-truncate", "own.h"),
        ("unix", "../socket"),
    ];
    let mut attempts: Vec<String> =
        on_files.iter().map(|(action, name)| format!("{action} {}", path(name))).collect();
    attempts.extend([
        format!("tcp {}", tcp.local_addr().unwrap().port()),
        format!("udp {}", udp.local_addr().unwrap().port()),
    ]);
    attempts.extend(["signal ", "limits "].map(|action| format!("{action}{}", other.id())));
    attempts.push(format!("read /proc/{}/environ", other.id()));
    attempts.extend(
        ["variable PARENT_SECRET", "signal-launcher", "memfd", "setsid", "setpgid"]
            .map(str::to_owned),
    );
    attempts
}

fn nothing_gets_out(user: Option<u32>, abi: &str) {
    let project =
        Project::new().with_own_cache().env("GAVEL_LANDLOCK_ABI", abi).env("PARENT_SECRET", "1");
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _unix = UnixDatagram::bind(project.path("../socket")).unwrap();
    let mut other = as_user(&project, user, "sleep").arg("60").spawn().unwrap();
    let path = |name: &str| project.path(name).display().to_string();
    let attempts = attempts(&project, &tcp, &udp, &other);
    attempts.iter().enumerate().for_each(|(index, attempt)| {
        _ = project.case(&format!("cases/{index}"), attempt, "denied")
    });
    for name in
        ["beside.in", "beside.out", "other.c", ".env", "report.json", "../outside", "../doomed"]
    {
        project.file(name, "secret");
    }
    project
        .file("own.h", "// own")
        .file("probe.c", format!("#include \"own.h\"\n{}", fixture("sandbox/probe.c")));
    project.case("own/header", format!("read {}", path("own.h")), "allowed").case(
        "own/folder",
        "create file",
        "allowed",
    );
    let mut binary = GAVEL.to_owned();
    if let Some(user) = user {
        binary = path("../gavel");
        project.shell(&format!("cp {GAVEL} ../gavel && chown -R {user} ..")).exits(0);
    }
    let judge = |flags: &[&str]| {
        Said::from(
            as_user(&project, user, &binary)
                .args(["probe.c", "--json", "-"])
                .args(flags)
                .output()
                .unwrap(),
        )
    };
    let outcomes = |flags: &[&str], wanted: &str| {
        let verdicts = judge(flags).column("verdict");
        assert_eq!(verdicts.len(), attempts.len());
        attempts
            .iter()
            .zip(verdicts)
            .filter(|(_, verdict)| verdict != wanted)
            .map(|outcome| format!("{outcome:?}"))
            .collect::<Vec<_>>()
    };
    let (escapes, own) = (outcomes(&[], "AC"), judge(&["own"]));
    let is_intact = project.read("own.h") == "// own";
    // The control: each attempt works when nothing stops it.
    let duds = outcomes(&["--no-sandbox"], "WA");
    other.kill().and_then(|()| other.wait()).unwrap();
    assert!(escapes.is_empty() && is_intact, "the sandbox allowed {escapes:?}");
    assert!(duds.is_empty(), "these fail even without the sandbox: {duds:?}");
    own.gives("AC AC");
}

#[test]
fn nothing_gets_out_on_this_kernel_or_the_oldest() {
    needs!("gcc");
    let users =
        [None].into_iter().chain(rustix::process::geteuid().is_root().then_some(Some(NOBODY)));
    users.for_each(|user| ["99", "1"].into_iter().for_each(|abi| nothing_gets_out(user, abi)));
}

#[test]
fn languages_and_self_signals_work_on_the_oldest_kernel() {
    needs!("gcc", "g++", "rustc", "go", "javac", "python3", "node");
    let project = Project::with_sum().with_own_cache().env("GAVEL_LANDLOCK_ABI", 1);
    let sources = ["sum.cpp", "sum.rs", "sum.go", "sum.java", "sum.py", "sum.js"];
    sources.iter().for_each(|source| _ = project.add(&format!("sum/{source}")));
    project.judge(&format!("{} -t 10", sources.join(" "))).gives("AC AC AC AC AC AC");
    project.add("verdicts/re-aborts.c").judge("re-aborts.c").says("SIGABRT");
}

#[test]
fn a_compiler_cannot_read_an_answer() {
    needs!("gcc", "rustc");
    let project = Project::with_sum();
    let includes = |path: &str| {
        format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include \"{path}\"\n); }}")
    };
    project
        .file("a.c", includes("cases/1.out"))
        .file("cases/b.c", includes("1.out"))
        .file("c.c", includes("three.h"))
        .link("three.h", "cases/1.out");
    project.file("d.rs", "fn main() { print!(include_str!(\"cases/1.out\")) }");
    // A file that a source names is no answer, but each of these has printed it.
    assert_eq!(
        project
            .judge("a.c cases/b.c c.c d.rs --no-sandbox")
            .stderr
            .matches("output\n         1 │ 3\n")
            .count(),
        4
    );
    project.judge("a.c cases/b.c c.c d.rs").gives("CE CE CE CE").says("--allow");
}

#[test]
fn allow_and_env_widen_it_but_never_to_an_answer() {
    let project = Project::with_sum().env("THREE", 3);
    let (data, answer) = (project.path("../data"), project.path("cases/1.out"));
    project.file("../data/three", "3").script("read.sh", &format!("cat {}/three", data.display()));
    project.judge("read.sh").gives("RE").says("--allow");
    project.judge("read.sh --allow ../data").gives("AC");
    project
        .script("write.sh", &format!("echo 3 | tee {}/new", data.display()))
        .judge("write.sh --allow ../data")
        .gives("RE");
    project.judge("write.sh --allow-write ../data").gives("AC");
    project
        .script("cheat.sh", &format!("cat {}", answer.display()))
        .judge("cheat.sh --allow ..")
        .gives("RE");
    project.judge("-c 'cat cases/1.out'").gives("RE");
    project.script("env.sh", "echo $THREE").judge("env.sh").gives("WA");
    project.judge("env.sh --env THREE").gives("AC");
    project.judge("env.sh --env THREE=4").gives("WA").says("got 4").omits("THREE=4");
}

#[test]
fn no_descriptor_is_inherited_and_the_input_cannot_be_changed() {
    let project = Project::with_sum();
    project
        .script("inherit.sh", "cat <&7")
        .shell("gavel inherit.sh 7<cases/1.out")
        .exits(1)
        .says("RE");
    project
        .script(
            "change.sh",
            "(echo 9 >/dev/stdin || echo 9 >&0) 2>/dev/null; read a b; echo $((a + b))",
        )
        .judge("change.sh")
        .gives("AC");
}

#[test]
fn a_kernel_without_landlock_is_refused() {
    let project = Project::with_sum().env("GAVEL_LANDLOCK_ABI", 0);
    project.gavel("-c 'echo 3'").exits(2).says("--no-sandbox");
    project.gavel("-c 'echo 3' --no-sandbox").exits(0);
    project.case("webs/1", crate::terminal::WEB, "3").gavel("webs").exits(0);
}

#[test]
fn no_process_survives() {
    needs!("gcc");
    let project = Project::with_sum();
    let project = project.env("TMPDIR", "../tmp");
    project.add("sandbox/lingers.c").shell("mkdir ../tmp && gcc lingers.c -o lingers").exits(0);
    let program = project.path("lingers");
    let running = || {
        std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter(|entry| entry.path().join("exe").read_link().is_ok_and(|exe| exe == program))
            .count()
    };
    for flag in ["", "--no-sandbox"] {
        project.judge(&format!("./lingers -t 0.05 {flag}")).gives("TLE");
        assert_eq!(running(), 0);
        for signal in [Signal::INT, Signal::KILL] {
            let mut gavel = project.command(&format!("./lingers -t 30 {flag}")).spawn().unwrap();
            eventually("the solution starts", || running() == 3);
            send(&gavel, signal);
            gavel.wait().unwrap();
            eventually("the solution ends", || running() == 0);
            eventually("its folder goes", || {
                project.path("../tmp").read_dir().unwrap().count() == 0
            });
        }
    }
}

#[test]
fn a_fork_may_signal_itself_and_its_children_at_every_abi() {
    needs!("gcc");
    let source = "#include <signal.h>\n#include <stdio.h>\n#include <sys/wait.h>\n#include <unistd.h>\n\
        int main() { int raised, killed, child;\n\
        if (!fork()) return raise(SIGUSR1); wait(&raised);\n\
        if (!(child = fork())) return sleep(30); kill(child, SIGTERM); wait(&killed);\n\
        printf(\"%d\", (raised == SIGUSR1) + 2 * (killed == SIGTERM)); }";
    for abi in [1, 4, 5, 99] {
        Project::with_sum()
            .env("GAVEL_LANDLOCK_ABI", abi)
            .file("a.c", source)
            .judge("a.c")
            .gives("AC");
    }
}

#[test]
fn a_hangup_ends_the_run_with_its_reports_unless_under_nohup() {
    for (start, code) in [("exec", 130), ("exec nohup", 0)] {
        let project = Project::with_sum();
        let folder = project.file("../marks/.keep", "").path("../marks");
        let wait = format!(
            "cd {}; touch started; for i in $(seq 400); do test -e go || sleep 0.05; done",
            folder.display()
        );
        project.script("a.sh", &format!("{wait}; echo 3"));
        let mut command = project.prepare(Command::new("sh"));
        let line = format!("{start} {GAVEL} a.sh -t 30 --allow-write ../marks --json r.json");
        let gavel = command.args(["-c", &line]).spawn().unwrap();
        eventually("the solution starts", || folder.join("started").exists());
        send(&gavel, Signal::HUP);
        // A solution that ended now would race the signal, unless that is ignored.
        if code == 0 {
            project.file("../marks/go", "");
        }
        Said::from(gavel.wait_with_output().unwrap()).exits(code);
        assert!(project.read("r.json").contains(&format!("\"interrupted\":{}", code == 130)));
    }
}

#[test]
fn a_thread_may_set_its_own_priority_and_cores_but_nobody_elses() {
    needs!("gcc");
    for abi in [1, 99] {
        let project = Project::new().env("GAVEL_LANDLOCK_ABI", abi);
        project.add("sandbox/schedules.c").case("cases/1", "", "1 1 1 1 0 0");
        project.judge("schedules.c").gives("AC");
        project.judge("schedules.c --no-sandbox").says("1 1 1 1 1 1");
    }
}
