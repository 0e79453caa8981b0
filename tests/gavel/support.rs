//! A scratch project, and what gavel said about it.

use std::fs::{self, File};
use std::io::Write;

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const GAVEL: &str = env!("CARGO_BIN_EXE_gavel");

/// Elsewhere, each project's user has `no-sandbox = true`.
pub const IS_CONFINED: bool = cfg!(all(target_os = "linux", not(feature = "portable")));

/// Ends a test whose tools are missing, saying so. On CI that is a failure.
macro_rules! needs {
    ($($tool:expr),+) => {
        if !($(crate::support::is_installed($tool))&&+) {
            return;
        }
    };
}

pub fn is_installed(tool: &str) -> bool {
    let found = find_tool(tool).is_some();
    if !found {
        assert!(std::env::var_os("CI").is_none(), "{tool} is not installed");
        skip(&format!("{tool} is not installed"));
    }
    found
}

/// Written past the test harness, which would swallow it.
pub fn skip(why: &str) {
    _ = writeln!(
        std::io::stderr(),
        "skipped {}: {why}",
        std::thread::current().name().unwrap_or("a test")
    );
}

pub fn find_tool(tool: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(format!("{tool}{}", std::env::consts::EXE_SUFFIX)))
        .find(|path| path.is_file())
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn fixture(name: &str) -> String {
    fs::read_to_string(repository("tests/fixtures").join(name)).unwrap()
}

/// Polls, because another process decides when it comes true.
#[track_caller]
pub fn eventually(what: &str, mut is_true: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !is_true() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[cfg(unix)]
pub fn send(child: &std::process::Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}

/// A build cache that starts empty, so that no build of an earlier run can hide a broken one.
struct SharedCache {
    folder: PathBuf,
    /// Keeps another run of the suite from removing the folder while this one lasts.
    _lock: File,
}

static SHARED_CACHE: LazyLock<SharedCache> = LazyLock::new(SharedCache::new);

impl SharedCache {
    const PREFIX: &str = "gavel";

    /// A static is never dropped, so each run removes the caches of the runs that have ended.
    fn new() -> SharedCache {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR"));
        fs::create_dir_all(root).unwrap();
        // No other run may see the new folder before it is locked.
        let _alone = locked(root);
        for entry in fs::read_dir(root).unwrap().flatten() {
            if entry.file_name().to_string_lossy().starts_with(Self::PREFIX)
                && lock_file(&entry.path()).is_ok_and(|file| file.try_lock().is_ok())
            {
                _ = fs::remove_dir_all(entry.path());
            }
        }
        let folder = TempDir::with_prefix_in(Self::PREFIX, root).unwrap().keep();
        SharedCache { _lock: locked(&folder), folder }
    }
}

/// Windows cannot lock a folder.
fn lock_file(folder: &Path) -> std::io::Result<File> {
    File::create(folder.join("lock"))
}

fn locked(folder: &Path) -> File {
    let file = lock_file(folder).unwrap();
    file.lock().unwrap();
    file
}

/// The folder `project` in a temporary folder. Paths that start with `../` are outside it.
pub struct Project {
    pub scratch: TempDir,
    pub variables: Vec<(String, String)>,
}

impl Project {
    pub fn new() -> Project {
        let project = Project { scratch: TempDir::new().unwrap(), variables: Vec::new() };
        fs::create_dir(project.path("")).unwrap();
        if !IS_CONFINED {
            project.user_settings("");
        }
        project
    }

    /// With the case `cases/1`, whose answer 3 is the sum of its input.
    pub fn with_sum() -> Project {
        let project = Project::new();
        project.case("cases/1", "1 2\n", "3\n");
        project
    }

    pub fn env(mut self, name: &str, value: impl ToString) -> Project {
        self.variables.push((name.to_owned(), value.to_string()));
        self
    }

    /// Other projects share a build cache for one run of the suite, to save time.
    pub fn with_own_cache(self) -> Project {
        let cache = self.scratch.path().join("cache");
        self.env("XDG_CACHE_HOME", cache.display())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("../") {
            Some(outside) => self.scratch.path().join(outside),
            None => self.scratch.path().join("project").join(name),
        }
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> &Project {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn script(&self, name: &str, contents: &str) -> &Project {
        use std::os::unix::fs::PermissionsExt;

        self.file(name, format!("#!/bin/sh\n{contents}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: impl AsRef<Path>) -> &Project {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }

    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Project {
        self.file(&format!("{name}.in"), input).file(&format!("{name}.out"), answer)
    }

    /// Copies a fixture in under its file name.
    pub fn add(&self, name: &str) -> &Project {
        self.file(name.rsplit('/').next().unwrap(), fixture(name))
    }

    pub fn user_settings(&self, text: &str) -> &Project {
        let first =
            if IS_CONFINED || text.contains("no-sandbox") { "" } else { "no-sandbox = true\n" };
        self.file("../config/gavel/config.toml", format!("{first}{text}"))
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn prepare(&self, mut command: Command) -> Command {
        command
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        for name in [
            "GITHUB_ACTIONS",
            "GITHUB_WORKSPACE",
            "NO_COLOR",
            "CLICOLOR",
            "CLICOLOR_FORCE",
            "PYTHONUNBUFFERED",
        ] {
            command.env_remove(name);
        }
        command
            .env("XDG_CACHE_HOME", &SHARED_CACHE.folder)
            .env("XDG_CONFIG_HOME", self.path("../config"))
            .env("LOCALAPPDATA", &SHARED_CACHE.folder)
            .env("APPDATA", self.path("../config"));
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.prepare(Command::new(GAVEL));
        command.args(shell_words::split(arguments).unwrap());
        command
    }

    pub fn gavel(&self, arguments: &str) -> Said {
        self.command(arguments).output().unwrap().into()
    }

    /// With the JSON report on standard output, and the terminal's on standard error.
    pub fn judge(&self, arguments: &str) -> Said {
        self.gavel(&format!("{arguments} --json -"))
    }

    /// A shell command, in which `gavel` is the binary under test.
    #[cfg(target_os = "linux")]
    pub fn shell(&self, line: &str) -> Said {
        let path = format!(
            "{}:{}",
            Path::new(GAVEL).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        self.prepare(Command::new("bash"))
            .env("PATH", path)
            .args(["-c", line])
            .output()
            .unwrap()
            .into()
    }
}

pub struct Said {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Said {
    fn from(output: Output) -> Said {
        let text = |bytes| String::from_utf8(bytes).expect("gavel writes only UTF-8");
        Said {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Said {
    fn all(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }

    fn shown(&self) -> String {
        self.all().chars().take(6000).collect()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Said {
        assert_eq!(self.code, Some(code), "{}", self.shown());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Said {
        assert!(self.all().contains(text), "`{text}` is not in:\n{}", self.shown());
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Said {
        assert!(!self.all().contains(text), "`{text}` is in:\n{}", self.shown());
        self
    }

    /// `expected` is the verdicts in order, separated by spaces.
    #[track_caller]
    pub fn gives(self, expected: &str) -> Said {
        assert_eq!(self.column("verdict").join(" "), expected, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}", self.shown()))
    }

    /// One field of every result, as text.
    #[track_caller]
    pub fn column(&self, field: &str) -> Vec<String> {
        column(&self.json()["results"], field)
    }

    /// One field of every solution's summary, as text.
    #[track_caller]
    pub fn standings(&self, field: &str) -> Vec<String> {
        column(&self.json()["solutions"], field)
    }
}

pub fn column(rows: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    rows.as_array().unwrap().iter().map(|row| text(&row[field])).collect()
}

/// The ways in which people save one text.
pub fn savings(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{windows}").encode_utf16().flat_map(order).collect()
    };
    let plain =
        [text.to_owned(), windows.clone(), format!("\u{feff}{text}"), text.trim_end().to_owned()];
    plain
        .into_iter()
        .map(String::into_bytes)
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        .collect()
}

/// Feeds a built-in solver damaged copies of `sample`. Each must be solved, or refused by line.
pub fn survives_damage(problem: &str, sample: &str) {
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(7));
    for index in 0..1500 {
        let mut bytes = sample.as_bytes().to_vec();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..bytes.len());
            match rng.u8(..4) {
                0 => bytes[at] = rng.u8(..),
                1 => bytes.truncate(at + 1),
                2 => bytes.insert(at, *rng.choice(b"0123456789 \n-+\r\0").unwrap()),
                _ => drop(bytes.splice(at..at, *b"99999999999")),
            }
        }
        project.file(&format!("cases/{problem}/{index}.in"), bytes);
    }
    let said = project.judge("").exits(2).omits("panicked");
    let outcomes: Vec<_> = said.column("verdict").into_iter().zip(said.column("message")).collect();
    for (verdict, message) in &outcomes {
        assert!(
            verdict == "NA" || verdict == "JE" && message.contains(".in: line "),
            "{verdict}: {message}"
        );
    }
    assert!(
        outcomes.iter().any(|(verdict, _)| verdict == "NA")
            && outcomes.iter().any(|(verdict, _)| verdict == "JE")
    );
}
