//! Finds the real program behind a shim of a version manager: rustup, mise, asdf, pyenv and the
//! like.
//!
//! Shims are slow and read much of the home folder. So the manager is asked once, with
//! `MANAGER which NAME`, and its answer is cached until something that chooses the version changes.
//!
//! A project's files can make a manager run commands or download a version. It is therefore asked
//! in a sandbox, where it can read everything but has no network and can change nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bstr::ByteSlice;

use super::cache::{Cache, Key};
use super::runnable::job_in;
use super::search_path::{is_in_search_path, programs_named};
use crate::os;
use crate::sandbox::{Finished, Limits, Policy, Profile, Sandbox, SandboxError};
use crate::stop::Stop;
use crate::text::{Blob, Size, read_text};

const TIME_LIMIT: Duration = Duration::from_secs(20);
/// A manager that is set to the system's version may answer with another manager's shim.
const LONGEST_CHAIN: usize = 4;
/// These save a manager from trying what the sandbox would refuse.
const RESTRAINTS: [(&str, &str); 3] =
    [("RUSTUP_AUTO_INSTALL", "0"), ("MISE_OFFLINE", "1"), ("MISE_SAFE", "1")];
/// A shell changes these by itself. Any other variable may choose a version.
const RESTLESS_VARIABLES: [&str; 3] = ["_", "OLDPWD", "SHLVL"];
/// A file may choose a version if its name holds one of these, or the name of the manager.
const TELLING_NAMES: [&str; 7] =
    ["version", "toolchain", ".nvmrc", ".sdkmanrc", "package.json", "go.mod", "Gemfile"];
/// How managers say that the user's shell would get an error, and not another version.
const REFUSALS: [&str; 5] =
    ["not installed", "No preset version", "No version is set", "not trusted", "error parsing"];

/// What running a file in `PATH` comes to.
#[derive(Clone)]
pub enum Behind {
    Program(PathBuf),
    /// The manager has no such program here, so one further on in `PATH` will do.
    Nothing,
    /// The manager cannot give the version that is chosen, and no other may take its place.
    Refusal,
}

/// `path` itself if it is no shim.
pub fn real_program(path: &Path, cache: &Cache) -> Behind {
    let mut path = path.to_owned();
    for _ in 0..LONGEST_CHAIN {
        // Only a shim in `PATH` is the user's own.
        let Some(shim) = Shim::at(&path).filter(|_| is_in_search_path(&path)) else {
            return Behind::Program(path);
        };
        match shim.resolve(cache) {
            Behind::Program(next) => path = next,
            other => return other,
        }
    }
    Behind::Nothing
}

struct Shim {
    /// The name of the program that it stands for.
    name: OsString,
    manager: PathBuf,
    /// The folder above the shim's, where most managers keep their versions.
    root: PathBuf,
    /// What the shim sets before it calls the manager.
    exports: Vec<(OsString, OsString)>,
}

impl Shim {
    fn at(path: &Path) -> Option<Shim> {
        let folder = path.parent()?;
        let root = folder.parent()?.to_owned();
        let name = path.file_name()?.to_owned();
        // Rustup's shims are copies of rustup.
        let size = |path: &Path| path.metadata().map(|file| file.len()).ok();
        let rustup = folder.join("rustup").with_extension(env::consts::EXE_EXTENSION);
        if size(&rustup) == size(path) {
            return Some(Shim { name, manager: rustup, root, exports: Vec::new() });
        }
        if !folder.ends_with("shims") {
            return None;
        }
        // Mise's are links to mise.
        if let Some(mise) = path.read_link().ok().filter(|target| target.ends_with("mise")) {
            return Some(Shim { name, manager: folder.join(mise), root, exports: Vec::new() });
        }
        // All others are scripts.
        let script = os::is_script(path).then(|| read_text(path).ok())??;
        let manager = script.lines().find_map(|line| manager_called_by(line, &root))?;
        Some(Shim { name, manager, root, exports: script.lines().filter_map(exported).collect() })
    }

    fn manager_name(&self) -> String {
        self.manager.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn resolve(&self, cache: &Cache) -> Behind {
        // A failure may pass, so the cache does not keep it. A class must not repeat it, though.
        static FAILURES: Mutex<BTreeMap<String, Behind>> = Mutex::new(BTreeMap::new());
        let key = self.key();
        let mut failures = FAILURES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache.note(&key).and_then(|note| program_named_in(&note)) {
            return Behind::Program(known);
        }
        if let Some(failure) = failures.get(&key.name()) {
            return failure.clone();
        }
        let answer = self.which();
        match &answer {
            Behind::Program(path) => cache.set_note(&key, path.as_os_str().as_encoded_bytes()),
            failure => _ = failures.insert(key.name(), failure.clone()),
        }
        answer
    }

    fn which(&self) -> Behind {
        let Some((finished, output)) = self.ask(&["which".as_ref(), &self.name]) else {
            return Behind::Refusal;
        };
        if let Some(program) = program_named_in(&output).filter(|_| finished.is_clean()) {
            return Behind::Program(program);
        }
        let says = |words: &&str| finished.stderr.contains_str(words) || output.contains_str(words);
        let is_refused =
            finished.stopped_by.is_some() || REFUSALS.iter().any(says) || self.mise_lacks_version();
        if is_refused { Behind::Refusal } else { Behind::Nothing }
    }

    /// `mise which` says the same whether no version is chosen, or one that is not installed.
    fn mise_lacks_version(&self) -> bool {
        if self.manager_name() != "mise" {
            return false;
        }
        let list = ["ls", "--current", "--missing", "--no-header"].map(OsStr::new);
        let Some((_, missing)) = self.ask(&list) else { return true };
        let tools = missing.lines().filter_map(|line| line.split_str(" ").next());
        let installs = self.root.join("installs");
        let mut other_versions = tools.flat_map(|tool| entries(&installs.join(os::path(tool))));
        other_versions.any(|version| version.join("bin").join(&self.name).exists())
    }

    /// Runs the manager in the working folder, and returns its standard output too.
    fn ask(&self, arguments: &[&OsStr]) -> Option<(Finished, Vec<u8>)> {
        let sandbox = match Sandbox::new(true) {
            // On such a kernel, all that gavel runs is trusted.
            Err(SandboxError::Unsupported) => Sandbox::new(false).ok()?,
            sandbox => sandbox.ok()?,
        };
        let mut launcher = sandbox.launcher(Profile::Build, None).ok()?;
        let mut argv = vec![self.manager.clone().into_os_string()];
        argv.extend(arguments.iter().map(OsString::from));
        let mut environment = self.environment();
        // The user's own cannot be written.
        environment.remove(OsStr::new("TMPDIR"));
        let limits = Limits::new(TIME_LIMIT, TIME_LIMIT, Size::mib(1024), Size::mib(1));
        let limits = Limits { stack: Size::mib(8), ..limits };
        let mut job = job_in(launcher.path(), argv, Vec::from_iter(environment), limits);
        job.current_dir = Some(env::current_dir().ok()?.into());
        let reads_all = Policy::new(vec!["/".into()], Vec::new(), Vec::new());
        let policy = sandbox.is_confined().then_some(&reads_all);
        let (finished, output) =
            launcher.run(job, policy, &Blob::default(), &Stop::default()).ok()?;
        let mut bytes = Vec::new();
        output.write_to(&mut bytes).ok()?;
        Some((finished, bytes))
    }

    fn environment(&self) -> BTreeMap<OsString, OsString> {
        let mut environment: BTreeMap<_, _> = env::vars_os().collect();
        environment.retain(|name, _| !RESTLESS_VARIABLES.iter().any(|restless| name == restless));
        environment.extend(self.exports.clone());
        environment.extend(RESTRAINTS.map(|(name, value)| (name.into(), value.into())));
        environment
    }

    /// Covers everything that chooses the version.
    fn key(&self) -> Key {
        let here = env::current_dir().unwrap_or_default();
        let mut key = Key::new("shim");
        key.add(self.name.as_encoded_bytes()).add(here.as_os_str().as_encoded_bytes());
        key.add(format!("{:?}", self.environment())).stamp(&self.manager);
        for place in self.places_of_settings(&here) {
            key.stamp(&place);
            // The last two hold mise's further settings, and a folder of versions for each tool.
            for folder in [place.clone(), place.join("conf.d"), place.join("installs")] {
                entries(&folder).iter().for_each(|entry| _ = key.stamp(entry));
            }
        }
        key
    }

    /// The files and folders in which the manager may look for its choice.
    fn places_of_settings(&self, here: &Path) -> BTreeSet<PathBuf> {
        let manager = self.manager_name();
        let home = env::home_dir().unwrap_or_default();
        let folders: BTreeSet<&Path> = here.ancestors().chain([home.as_path()]).collect();
        let mut places = BTreeSet::from([self.root.clone()]);

        let is_telling = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            name.contains_str(&manager) || TELLING_NAMES.iter().any(|part| name.contains_str(part))
        };
        let mut global = vec![PathBuf::from("/etc"), home.join(".local/state")];
        global.extend(
            ["XDG_CONFIG_HOME", "XDG_STATE_HOME"].iter().flat_map(env::var_os).map(Into::into),
        );
        places.extend(global.iter().map(|folder| folder.join(&manager)));
        for folder in &folders {
            places.extend(entries(folder).into_iter().filter(is_telling));
            places.extend(entries(&folder.join(".config")).into_iter().filter(is_telling));
        }

        // The manager's own variables move or rename its files, as `ASDF_CONFIG_FILE` does.
        let prefix = format!("{}_", manager.to_uppercase());
        for (name, value) in self.environment() {
            if name.as_encoded_bytes().starts_with_str(&prefix) {
                for path in env::split_paths(&value).filter(|path| path.file_name().is_some()) {
                    places.extend(folders.iter().map(|folder| folder.join(&path)));
                }
            }
        }
        places
    }
}

/// The manager in a line such as `exec /opt/asdf/bin/asdf exec gcc "$@"`.
fn manager_called_by(line: &str, root: &Path) -> Option<PathBuf> {
    let words = shell_words::split(line.strip_prefix("exec ")?).ok()?;
    let [manager, verb, ..] = &words[..] else { return None };
    if verb != "exec" {
        return None;
    }
    if manager.contains('/') {
        return Some(PathBuf::from(manager)).filter(|path| path.is_absolute());
    }
    Some(programs_named(manager).next().unwrap_or_else(|| root.join("bin").join(manager)))
}

/// The variable in a line such as `export PYENV_ROOT="/opt/pyenv"`.
fn exported(line: &str) -> Option<(OsString, OsString)> {
    let words = shell_words::split(line.strip_prefix("export ")?).ok()?;
    let (name, value) = words.first()?.split_once('=')?;
    (!value.contains('$')).then(|| (name.into(), value.into()))
}

/// A project can steer the answer, and programs may read what it names. So it must be a program.
fn program_named_in(answer: &[u8]) -> Option<PathBuf> {
    let path = os::path(answer.trim_ascii());
    let is_program = os::is_executable(path) && (os::is_compiled(path) || os::is_script(path));
    (path.is_absolute() && is_program).then(|| path.to_owned())
}

/// In order, so that they always give the same key.
fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
