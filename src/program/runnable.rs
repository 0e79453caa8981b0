//! A program that is ready to run.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;

use super::access::Environment;
use super::cache::Entry;
use crate::sandbox::{Job, Limits, NATIVE_REQUEST, Policy};

pub(super) const PYTHON_HOOK_FILE: &str = "sitecustomize.py";
/// An empty file that says that the hook was linked in.
pub(super) const NATIVE_HOOK_MARK: &str = "hooked";

pub struct Program {
    pub(super) arguments: Vec<OsString>,
    pub(super) environment: Environment,
    /// Whether `arguments` and `environment` come from a language's templates.
    pub(super) follows_limits: bool,
    /// `None` without the sandbox.
    pub policy: Option<Policy>,
    pub time_factor: f64,
    pub is_debug: bool,
    /// Its own files.
    pub files: Vec<PathBuf>,
    pub warm: Option<Warm>,
    /// Keeps the build from being evicted.
    pub(super) _build: Option<Entry>,
}

/// How a program is started once and then forked for each case.
pub struct Warm {
    /// The variable that asks for it.
    request: (&'static str, OsString),
    /// A longer case gains little.
    pub longest_case: Duration,
}

impl Warm {
    /// What a build that holds one of the hooks allows.
    pub(super) fn of_build(build: &Path) -> Option<Warm> {
        let python = Warm {
            request: ("PYTHONPATH", build.into()),
            longest_case: Duration::from_millis(250),
        };
        let native =
            Warm { request: (NATIVE_REQUEST, "1".into()), longest_case: Duration::from_millis(20) };
        [(PYTHON_HOOK_FILE, python), (NATIVE_HOOK_MARK, native)]
            .into_iter()
            .find(|(file, _)| build.join(file).exists())
            .map(|(_, warm)| warm)
    }

    pub(super) fn is_hindered_by(&self, environment: &Environment) -> bool {
        environment.contains_key(OsStr::new(self.request.0))
    }
}

impl Program {
    pub fn job<A: AsRef<OsStr>>(
        &self,
        arguments: &[A],
        limits: Limits,
        work_dir: &Path,
        warm: bool,
    ) -> Job {
        let sized = |word: &OsString| {
            if self.follows_limits { with_sizes(word, &limits) } else { word.clone() }
        };
        let words = self
            .arguments
            .iter()
            .map(sized)
            .chain(arguments.iter().map(|argument| argument.as_ref().to_owned()));
        let variables = self.environment.iter().map(|(name, value)| (&**name, sized(value)));
        let request = if warm { self.warm.as_ref().map(|warm| &warm.request) } else { None };
        Job {
            warm: request.map(|(name, value)| (name.into(), value.clone())),
            ..job(words, variables, limits, work_dir)
        }
    }
}

pub(super) fn job<'a>(
    words: impl Iterator<Item = OsString>,
    variables: impl Iterator<Item = (&'a OsStr, OsString)>,
    limits: Limits,
    work_dir: &Path,
) -> Job {
    let mut variables: Vec<_> = variables.collect();
    for name in ["HOME", "TMPDIR"].map(OsStr::new) {
        if !variables.iter().any(|(set, _)| *set == name) {
            variables.insert(0, (name, work_dir.into()));
        }
    }
    Job::new(
        words.collect(),
        variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
        limits,
    )
}

pub(super) fn fill(word: &OsStr, placeholder: &str, value: impl AsRef<OsStr>) -> OsString {
    crate::os::os_str(
        &word.as_encoded_bytes().replace(placeholder, value.as_ref().as_encoded_bytes()),
    )
    .to_owned()
}

/// Runtimes with a collector must be told the limit, or garbage alone would pass it.
fn with_sizes(word: &OsStr, limits: &Limits) -> OsString {
    if !word.as_encoded_bytes().contains(&b'{') {
        return word.to_owned();
    }
    /// What a runtime takes beside its heap.
    const RUNTIME_MIB: u64 = 48;
    /// The JVM allows no more.
    const LARGEST_STACK_KIB: u64 = 1 << 20;
    let memory = limits.memory.as_mib();
    let heap = memory.saturating_sub(RUNTIME_MIB).max(memory / 2).max(8);
    // A runtime must notice the end of the stack before the kernel does.
    let stack = (limits.stack.as_kib() / 8 * 7).min(LARGEST_STACK_KIB);
    let sizes = [("{heap}", heap), ("{young}", (heap / 8).clamp(2, 64)), ("{stack}", stack)];
    sizes.iter().fold(word.to_owned(), |word, (placeholder, size)| {
        fill(&word, placeholder, size.to_string())
    })
}
