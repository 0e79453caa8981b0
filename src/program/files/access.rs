//! What a program may read, and the environment that it sees.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::own::OwnFiles;
use super::shared_code::{CodeSearch, SharedCode};
use super::view::{revealing_folders, view};
use crate::os::RealPath;
use crate::program::search_path::search_path;
use crate::program::toolchain::Toolchain;
use crate::sandbox::{Policy, View, system_paths};
use crate::settings::SandboxOptions;
use crate::suite::Suite;

pub type Environment = BTreeMap<OsString, OsString>;

pub struct Access<'a> {
    suite: &'a Suite,
    options: &'a SandboxOptions,
    /// Never granted as part of a larger folder.
    private: Vec<PathBuf>,
    /// What every program gets.
    shared: Needs,
    /// A class shares its libraries, so each is walked once.
    code: Mutex<HashMap<CodeSearch, Arc<SharedCode>>>,
    revealing_folders: OnceLock<BTreeSet<PathBuf>>,
}

#[derive(Clone, Default)]
pub struct Needs {
    pub readable: Vec<PathBuf>,
    pub listable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

impl<'a> Access<'a> {
    /// `private` are gavel's own folders.
    pub fn new(suite: &'a Suite, private: Vec<PathBuf>) -> Access<'a> {
        let mut access = Access {
            suite,
            options: &suite.settings.sandbox,
            private,
            shared: Needs::default(),
            code: Mutex::default(),
            revealing_folders: OnceLock::new(),
        };
        let mut shared = Needs::default();
        let real = |paths: &[PathBuf]| {
            paths.iter().filter_map(|path| path.real().ok()).collect::<Vec<_>>()
        };
        for path in real(&access.options.allow) {
            access.grant(path, &[], &mut shared);
        }
        shared.writable = real(&access.options.allow_write);
        // Containers often keep the project under /usr/src.
        let personal: Vec<_> =
            std::env::home_dir().into_iter().chain([suite.project.top().to_owned()]).collect();
        for path in system_paths() {
            access.grant(path, &personal, &mut shared);
        }
        access.shared = shared;
        access
    }

    /// Whether a program may read more than its own files and the system's.
    pub fn is_widened(&self) -> bool {
        self.options.no_sandbox
            || !self.options.allow.is_empty()
            || !self.options.allow_write.is_empty()
    }

    /// What tells builds under different flags apart.
    pub fn identity(&self) -> String {
        format!("{:?}", self.options)
    }

    /// A program's own files, and the folders that they are in.
    pub fn needs(&self, own: &OwnFiles) -> Needs {
        let mut needs = Needs { listable: own.searched.clone(), ..Needs::default() };
        needs.readable.extend(own.copy.clone());
        let is_copied = |path: &Path| own.copy.as_ref().is_some_and(|copy| path.starts_with(copy));
        for path in own.paths.iter().filter(|path| !is_copied(path)) {
            match path.real() {
                Ok(folder) if folder.is_dir() => self.grant(folder, &[], &mut needs),
                _ => needs.readable.push(path.clone()),
            }
            needs.listable.extend(path.parent().map(Path::to_owned));
        }
        needs.listable.sort();
        needs.listable.dedup_by(|later, earlier| later.starts_with(earlier));
        needs
    }

    pub fn shared_code(&self, search: &CodeSearch) -> Arc<SharedCode> {
        let mut known = self.code.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || Arc::new(SharedCode::find(search, self.suite, &self.private));
        known.entry(search.clone()).or_insert_with(find).clone()
    }

    pub fn add_shared_code(&self, own: &OwnFiles, needs: &mut Needs) {
        needs.readable.extend_from_slice(&self.shared_code(&own.shared).grants);
        needs.listable.extend(own.shared.roots.iter().filter(|root| root.is_dir()).cloned());
    }

    /// Adds paths that a toolchain needs, less any secrets in them.
    pub fn add_system_paths(&self, paths: Vec<PathBuf>, needs: &mut Needs) {
        for path in paths.iter().filter_map(|path| path.real().ok()) {
            self.grant(path, &[], needs);
        }
    }

    /// `None` for a program that may see the file system as it is.
    pub fn view(
        &self,
        own: &OwnFiles,
        toolchains: &[Toolchain],
        policy: Option<&Policy>,
    ) -> Option<View> {
        let policy = policy.filter(|_| own.is_isolated)?;
        let granted = policy.readable.iter().chain(&policy.writable).chain(&self.private);
        let needed = granted.chain(toolchains.iter().map(|toolchain| &toolchain.path));
        let revealing = self.revealing_folders.get_or_init(|| revealing_folders(self.suite));
        Some(view(revealing, &Vec::from_iter(needed.map(PathBuf::as_path))))
    }

    /// Grants a canonical path, less the secrets in it. Landlock can only allow, so a folder that
    /// holds one is granted entry by entry.
    fn grant(&self, path: PathBuf, also_private: &[PathBuf], needs: &mut Needs) {
        let secrets = &self.suite.secrets;
        let private = || self.private.iter().chain(also_private);
        if secrets.is_case(&path) {
            return;
        }
        let holds_secret = secrets.lie_under(&path)
            || private().any(|private| private.starts_with(&path) && *private != path);
        let Some(entries) = holds_secret.then(|| std::fs::read_dir(&path).ok()).flatten() else {
            return needs.readable.push(path);
        };
        needs.listable.push(path);
        for entry in
            entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
        {
            let child = entry.path();
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_private = private().any(|private| *private == child);
            if !is_hidden && !is_private && !secrets.is_program(&child) {
                self.grant(child, also_private, needs);
            }
        }
    }

    /// `None` without the sandbox.
    pub fn policy(&self, toolchains: &[Toolchain], mut needs: Needs) -> Option<Policy> {
        if self.options.no_sandbox {
            return None;
        }
        let interpreters = Vec::from_iter(toolchains.iter().filter_map(Toolchain::interpreter));
        for path in
            toolchains.iter().chain(&interpreters).flat_map(|toolchain| toolchain.readable())
        {
            if !self.shared.readable.iter().any(|shared| path.starts_with(shared)) {
                self.grant(path, &[], &mut needs);
            }
        }
        let all = |own: Vec<PathBuf>, shared: &[PathBuf]| [&own, shared].concat();
        Some(Policy::new(
            all(needs.readable, &self.shared.readable),
            all(needs.listable, &self.shared.listable),
            all(needs.writable, &self.shared.writable),
        ))
    }

    /// `HOME` and `TMPDIR` are added for each run.
    pub fn environment(
        &self,
        toolchains: &[Toolchain],
        own: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Environment {
        let mut environment = Environment::new();
        if self.options.no_sandbox {
            environment.extend(std::env::vars_os());
            environment.remove(&OsString::from("TMPDIR"));
        } else {
            let system = ["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
            // The user's own folders come last: most hold shims that cannot run in the sandbox.
            let public = search_path()
                .into_iter()
                .filter(|folder| !system.contains(folder) && self.is_public(folder));
            let folders = toolchains
                .iter()
                .filter_map(|toolchain| Some(toolchain.path.parent()?.to_owned()))
                .chain(system.clone())
                .chain(public);
            environment.extend(std::env::join_paths(folders).map(|path| ("PATH".into(), path)));
            environment.insert("LANG".into(), "C.UTF-8".into());
            // Node refuses to start if it cannot read this, wherever it was built to look.
            environment.insert("OPENSSL_CONF".into(), "/dev/null".into());
        }
        environment.extend(toolchains.iter().filter_map(|toolchain| {
            Some(("PYTHONUSERBASE".into(), toolchain.user_packages()?.into()))
        }));
        // Some of conda's programs are scripts that find the rest by this.
        let prefixes = toolchains.iter().filter_map(Toolchain::prefix);
        let conda = prefixes.filter(|prefix| prefix.join("conda-meta").is_dir());
        environment.extend(conda.map(|prefix| ("CONDA_PREFIX".into(), prefix.into())));
        // The leak checker needs ptrace, and contest code frees nothing. An abort gets a stack
        // trace.
        environment.insert("ASAN_OPTIONS".into(), "detect_leaks=0:handle_abort=1".into());
        environment.extend(own);
        for variable in &self.options.env {
            match variable.split_once('=') {
                Some((name, value)) => environment.extend([(name.into(), value.into())]),
                None => environment
                    .extend(std::env::var_os(variable).map(|value| (variable.into(), value))),
            }
        }
        environment
    }

    /// Whether every program can read `path` anyway.
    pub fn is_public(&self, path: &Path) -> bool {
        path.real()
            .is_ok_and(|real| self.shared.readable.iter().any(|shared| real.starts_with(shared)))
    }
}
