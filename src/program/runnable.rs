//! A program that is ready to run.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::cache::CacheEntry;
use super::files::{DataFile, Environment, PrivateCopy};
use super::template::fill;
use crate::sandbox::{Job, Limits, NATIVE_REQUEST, Policy, View};
use crate::text::Size;

pub const PYTHON_HOOK_FILE: &str = "sitecustomize.py";
/// An empty file that says that the hook was linked in.
pub const NATIVE_HOOK_MARK: &str = "hooked";

pub struct Program {
    pub(super) argv: Vec<OsString>,
    pub(super) environment: Environment,
    /// Whether `argv` and `environment` may hold placeholders for sizes, such as `{heap}`.
    pub(super) follows_limits: bool,
    /// `None` without the sandbox.
    pub policy: Option<Policy>,
    /// `None` if it may see the file system as it is.
    pub view: Option<View>,
    pub data_files: Vec<DataFile>,
    /// The folder of its private copy, if it has one.
    pub(super) copy: Option<PathBuf>,
    /// The same for two programs only if they behave alike. `None` if that cannot be told.
    pub identity: Option<[u8; 32]>,
    pub time_factor: f64,
    pub is_debug: bool,
    /// Its own files.
    pub files: Vec<PathBuf>,
    pub warm_start: Option<WarmStart>,
    /// Holding it keeps it from being evicted.
    pub(super) build: Option<CacheEntry>,
}

/// How a program is started once and then forked for each case.
pub struct WarmStart {
    /// The variable that asks for it, and its value.
    pub request: (OsString, OsString),
    /// A longer case gains little.
    pub longest_case: Duration,
}

impl WarmStart {
    /// What a build that holds one of the hooks allows.
    pub(super) fn of_build(build: &Path, environment: &Environment) -> Option<WarmStart> {
        if build.join(PYTHON_HOOK_FILE).exists() {
            let others =
                environment.get(OsStr::new("PYTHONPATH")).into_iter().flat_map(env::split_paths);
            let folders = env::join_paths([build.to_owned()].into_iter().chain(others)).ok()?;
            Some(WarmStart {
                request: ("PYTHONPATH".into(), folders),
                longest_case: Duration::from_millis(250),
            })
        } else if build.join(NATIVE_HOOK_MARK).exists()
            && !environment.contains_key(OsStr::new(NATIVE_REQUEST))
        {
            Some(WarmStart {
                request: (NATIVE_REQUEST.into(), "1".into()),
                longest_case: Duration::from_millis(20),
            })
        } else {
            None
        }
    }
}

impl Program {
    /// What its compiler warned of, if anything.
    pub fn warnings(&self) -> Option<Vec<u8>> {
        std::fs::read(self.build.as_ref()?.path.join(super::build::WARNINGS_FILE)).ok()
    }

    /// Takes the folder of its copy, which differs from run to run, out of the paths in `text`.
    pub fn restore_paths(&self, text: &mut Vec<u8>) {
        if let Some(copy) = &self.copy {
            *text = PrivateCopy::strip_root(copy, text);
        }
    }

    /// A job that starts it cold.
    pub fn job(&self, arguments: &[impl AsRef<OsStr>], mut limits: Limits, work_dir: &Path) -> Job {
        let furnished: u64 = self.data_files.iter().map(|file| file.size.bytes()).sum();
        limits.disk = Size::new(limits.disk.bytes() + furnished);
        let sized = |text: &OsString| {
            if self.follows_limits { with_sizes(text, &limits) } else { text.clone() }
        };
        let arguments = arguments.iter().map(|argument| argument.as_ref().to_owned());
        let argv = self.argv.iter().map(sized).chain(arguments).collect();
        let environment = self.environment.iter().map(|(name, value)| (name.clone(), sized(value)));
        job_in(work_dir, argv, environment.collect(), limits)
    }
}

/// A job whose `HOME` and `TMPDIR` are `work_dir`, unless they are set.
pub fn job_in(
    work_dir: &Path,
    argv: Vec<OsString>,
    mut environment: Vec<(OsString, OsString)>,
    limits: Limits,
) -> Job {
    for name in ["HOME", "TMPDIR"] {
        if !environment.iter().any(|(set, _)| set == name) {
            environment.insert(0, (name.into(), work_dir.into()));
        }
    }
    Job::new(argv, environment, limits)
}

/// Runtimes with a collector must be told the limit, or garbage alone would pass it.
fn with_sizes(text: &OsStr, limits: &Limits) -> OsString {
    /// What a runtime takes beside its heap.
    const RUNTIME_MIB: u64 = 48;
    /// The JVM allows no more.
    const LARGEST_STACK_KIB: u64 = 1 << 20;
    if !text.as_encoded_bytes().contains(&b'{') {
        return text.to_owned();
    }
    let memory = limits.memory.as_mib();
    let heap = memory.saturating_sub(RUNTIME_MIB).max(memory / 2).max(8);
    // A runtime must notice the end of the stack before the kernel does.
    let stack = (limits.stack.as_kib() / 8 * 7).min(LARGEST_STACK_KIB);
    let sizes = [("{heap}", heap), ("{young}", (heap / 8).clamp(2, 64)), ("{stack}", stack)];
    fill(text, &sizes.map(|(placeholder, size)| (placeholder, size.to_string())))
}
