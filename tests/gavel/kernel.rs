//! Gavel on Debian's own kernel in an emulator, on tmpfs and on 9p, which is WSL2's `/mnt/c`.
//!
//! Emulation is slow, and a busy host slows the guest's CPU clock too. So a program that is not
//! meant to run out of time gets far more than it needs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{GAVEL, Project, Said, fixture, is_installed, repository, skip};

/// What 9p over virtio needs, in the order of loading.
const MODULES: &str = "virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci \
    netfs fscache 9pnet 9pnet_virtio 9p";
const PATIENCE: Duration = Duration::from_secs(400);
/// The guest's name for the scratch folder of the project. It is on 9p.
const SHARED: &str = "/share";
const TMPFS: &str = "/local";

/// A virtual machine. It can write only to the project's scratch folder, and has no network.
struct Guest<'a> {
    project: &'a Project,
    emulator: Child,
    orders: usize,
}

/// Where `.ci/run` unpacks the kernel's package.
fn kernel() -> Option<PathBuf> {
    if !["qemu-system-x86_64", "busybox", "cpio", "gcc"].into_iter().all(is_installed) {
        return None;
    }
    let folder = repository("target/tools/kernel");
    if !folder.is_dir() {
        assert!(std::env::var_os("CI").is_none(), "there is no kernel in {}", folder.display());
        skip("there is no kernel to boot; .ci/run fetches one");
        return None;
    }
    Some(folder)
}

fn pack_boot_files(project: &Project, kernel: &Path) {
    let script = format!(
        r#"set -e
        mkdir -p ../boot/root/{{busybox,modules,etc}} ../orders
        cd ../boot/root
        cp "$kernel"/boot/vmlinuz-* ../vmlinuz
        cp "$init" init
        cp "$(command -v busybox)" busybox/
        for name in $(busybox --list); do test $name = busybox || ln -s busybox busybox/$name; done
        number=10
        for name in {MODULES}; do
            find "$kernel/" -name "$name.ko*" -exec cp {{}} modules/$((number++)).ko ';'
        done
        chmod -R a+rX .
        find . | cpio --quiet -o -H newc >../initramfs"#
    );
    let mut bash = project.prepare(Command::new("bash"));
    bash.env("kernel", kernel).env("init", repository("tests/fixtures/kernel/init"));
    Said::from(bash.args(["-c", &script]).output().unwrap()).exits(0);
}

/// The guest runs gavel as the owner of the scratch folder. Root would miss what only fails for
/// an ordinary user.
fn disown_as_root(project: &Project) {
    if rustix::process::geteuid().is_root() {
        project.shell("chown -hR --from=0 65534:65534 ..").exits(0);
    }
}

impl Guest<'_> {
    /// Returns at once, so that the host can compile while the guest boots.
    fn boot<'a>(project: &'a Project, kernel: &Path) -> Guest<'a> {
        pack_boot_files(project, kernel);
        disown_as_root(project);
        let mut qemu = Command::new("qemu-system-x86_64");
        qemu.current_dir(project.path("../boot"))
            .args("-accel tcg -nic none -m 1200 -nodefaults -display none -no-reboot".split(' '))
            .args("-serial stdio -kernel vmlinuz -initrd initramfs".split(' '))
            // The check of the timer fails when the host is busy.
            .args(["-append", "console=ttyS0 quiet panic=-1 no_timer_check mitigations=off"]);
        for (tag, folder, is_read_only) in [
            ("usr", Path::new("/usr"), "on"),
            ("gavel", Path::new(GAVEL).parent().unwrap(), "on"),
            ("share", project.scratch.path(), "off"),
        ] {
            let folder = folder.to_str().unwrap().replace(',', ",,");
            let rules = format!("security_model=none,multidevs=remap,readonly={is_read_only}");
            qemu.args(["-virtfs", &format!("local,path={folder},mount_tag={tag},{rules}")]);
        }
        let console = File::create(project.path("../boot/console")).unwrap();
        qemu.stdin(Stdio::null()).stdout(console.try_clone().unwrap()).stderr(console);
        Guest { project, emulator: qemu.spawn().unwrap(), orders: 0 }
    }

    /// Waits until the guest has written enough to a file, and returns all of it.
    #[track_caller]
    fn wait_for(&mut self, name: &str, is_enough: impl Fn(&str) -> bool) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let text = fs::read_to_string(self.project.path(name)).unwrap_or_default();
            if is_enough(&text) {
                return text;
            }
            let is_running = self.emulator.try_wait().unwrap().is_none();
            assert!(
                is_running && Instant::now() < deadline,
                "{name} has only:\n{text}\nThe console has:\n{}",
                self.project.read("../boot/console")
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Runs a shell command. The project, the build cache and `TMPDIR` are all under `top`.
    #[track_caller]
    fn shell(&mut self, top: &str, line: &str) -> Said {
        let order = format!("../orders/{}", self.orders);
        self.orders += 1;
        disown_as_root(self.project);
        let script = format!(
            "export PATH=/gavel:/usr/bin XDG_CACHE_HOME={top}/cache TMPDIR={top}/tmp\n\
            mkdir -p {top}/tmp {top}/project && cd {top}/project || exit\n{line}\n"
        );
        let draft = self.project.file("../orders/draft", script).path("../orders/draft");
        fs::rename(draft, self.project.path(&format!("{order}.sh"))).unwrap();
        let code = self.wait_for(&format!("{order}.code"), |text| text.ends_with('\n'));
        Said {
            code: code.trim().parse().ok(),
            stdout: self.project.read(&format!("{order}.stdout")),
            stderr: self.project.read(&format!("{order}.stderr")),
        }
    }

    #[track_caller]
    fn judge(&mut self, top: &str, arguments: &str) -> Said {
        self.shell(top, &format!("gavel {arguments} --json -"))
    }
}

impl Drop for Guest<'_> {
    fn drop(&mut self) {
        _ = self.emulator.kill().and_then(|()| self.emulator.wait());
    }
}

/// Compiles the C fixtures on the host, and returns the names of those that get a verdict.
fn compile_fixtures(project: &Project) -> Vec<String> {
    let sources = fs::read_dir(repository("tests/fixtures/verdicts")).unwrap().flatten();
    let mut names: Vec<String> = sources
        .filter_map(|source| Some(source.file_name().to_str()?.strip_suffix(".c")?.to_owned()))
        .filter(|name| !name.starts_with("ce-"))
        .collect();
    names.sort();
    let compile = |source: &str, program: &str| {
        project.file("../source.c", fixture(source));
        project.shell(&format!("gcc -O2 -static -pthread -s -w ../source.c -o {program}")).exits(0);
    };
    for name in &names {
        compile(&format!("verdicts/{name}.c"), name);
    }
    compile("sandbox/probe.c", "probe");
    names
}

fn check_verdicts(guest: &mut Guest, top: &str, fixtures: &[String]) {
    for (verdict, limits) in [
        ("ac", "-t 100 -m 256"),
        ("wa", "-t 100"),
        ("pe", "-t 100"),
        ("re", "-t 100 -m 256"),
        ("tle", "-t 0.2"),
        ("mle", "-t 100 -m 32"),
        ("ole", "-t 100 --output-limit 1M"),
    ] {
        let names = fixtures.iter().filter(|name| name.starts_with(&format!("{verdict}-")));
        let programs: Vec<String> = names.map(|name| format!("./{name}")).collect();
        let expected = vec![verdict.to_uppercase(); programs.len()];
        let arguments = format!("cases {} {limits}", programs.join(" "));
        guest.judge(top, &arguments).gives(&expected.join(" "));
    }
}

/// One case for each thing that the probe tries. Returns how many there are.
fn add_attempts(project: &Project, top: &str) -> usize {
    let on_files = [
        "read attempts/0.out",
        "link attempts/0.out",
        "read secret",
        "write secret",
        "chmod secret",
        "utime secret",
        "truncate secret",
        "open-truncate secret",
        "create new",
        "remove doomed",
    ];
    let on_files = on_files.map(|attempt| attempt.replace(' ', &format!(" {top}/project/")));
    let others = ["variable XDG_CACHE_HOME", "signal-launcher", "memfd", "setsid", "setpgid"];
    let attempts: Vec<&str> = on_files.iter().map(String::as_str).chain(others).collect();
    for (index, attempt) in attempts.iter().enumerate() {
        project.case(&format!("attempts/{index}"), attempt, "denied");
    }
    project.file("secret", "").file("doomed", "").case("own/1", "create file", "allowed");
    attempts.len()
}

fn check_sandbox(guest: &mut Guest, top: &str, attempts: usize) {
    let all = |verdict: &str| vec![verdict; attempts].join(" ");
    guest.judge(top, "./probe attempts own -t 100").gives(&(all("AC") + " AC"));
    // The control: each attempt works when nothing stops it.
    guest.judge(top, "./probe attempts -t 100 --no-sandbox").gives(&all("WA"));
}

fn verdicts_and_the_sandbox_hold(top: &str) {
    let Some(kernel) = kernel() else { return };
    let project = Project::with_sum();
    let mut guest = Guest::boot(&project, &kernel);
    let fixtures = compile_fixtures(&project);
    let attempts = add_attempts(&project, top);
    if top != SHARED {
        guest.shell(top, &format!("cp -r {SHARED}/project/. .")).exits(0);
    }
    check_verdicts(&mut guest, top, &fixtures);
    check_sandbox(&mut guest, top, attempts);
}

#[test]
fn verdicts_and_the_sandbox_hold_on_tmpfs() {
    verdicts_and_the_sandbox_hold(TMPFS);
}

#[test]
fn verdicts_and_the_sandbox_hold_on_9p() {
    verdicts_and_the_sandbox_hold(SHARED);
}

#[test]
fn sources_and_a_class_are_judged_on_9p() {
    // The guest has the host's `/usr`, and no other Python.
    needs!("/usr/bin/python3");
    let Some(kernel) = kernel() else { return };
    let project = Project::with_sum();
    let mut guest = Guest::boot(&project, &kernel);
    project.file("a.c", "#include \"n.h\"\nint main() { __builtin_puts(N); }");
    project.file("n.h", "#define N \"3\"");
    project.file("b.py", "import three\nprint(three.N)").file("three.py", "N = 3");
    guest.judge(SHARED, "a.c b.py -t 100").gives("AC AC");
    let cached = project.shell("find ../cache/gavel -type f -perm -u+x").exits(0);
    assert!(!cached.stdout.is_empty(), "the build was not cached on 9p");

    // Each student is granted 40 files. Only shared descriptors fit into the limit.
    for number in 0..40 {
        project.file(&format!("data/{number}"), "3\n");
    }
    let allowed: String = (0..40).map(|number| format!(" --allow data/{number}")).collect();
    for student in 0..10 {
        let reads = format!("read n <{SHARED}/project/data/{student} && echo $n");
        project.script(&format!("class/{student}.sh"), &reads);
    }
    project.script("class/copies.sh", &format!("read line <{SHARED}/project/class/0.sh && echo 3"));
    let class = format!("ulimit -n 200; gavel --solutions class -t 100 {allowed} --json -");
    guest.shell(SHARED, &class).gives(&("AC ".repeat(10) + "RE"));
    watch_sees_the_hosts_edits(&mut guest);
}

/// Waits until a run of `--watch` that said `words` has ended.
#[track_caller]
fn run_that_says(guest: &mut Guest, words: &str) -> String {
    guest.wait_for("../log", |log| {
        log.split_once(words).is_some_and(|(_, rest)| rest.contains("watching for changes"))
    })
}

fn watch_sees_the_hosts_edits(guest: &mut Guest) {
    let project = guest.project;
    project.script("w.sh", "echo 4");
    let watch = "gavel w.sh --watch -t 100 --json cases/report.json --keep cases/kept";
    guest.shell(SHARED, &format!("{watch} >../log 2>&1 &")).exits(0);
    run_that_says(guest, "got 4");
    project.script("w.sh", "echo 5");
    run_that_says(guest, "got 5");
    project.script("draft", "echo 3").shell("mv draft w.sh").exits(0);
    run_that_says(guest, "PASSED 1 case");
    project.case("../new/2", "", "3").shell("mv ../new cases/new").exits(0);
    let settled = run_that_says(guest, "PASSED 2 cases");
    project.file("notes.txt", "");
    // No event says that nothing happened. Load cannot make this wait fail.
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(project.read("../log"), settled);
}
