//! One confined, limited and cached build.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;

use super::dir::BuildDir;
use crate::os::FileStamp;
use crate::program::cache::{CacheEntry, Key};
use crate::program::context::Context;
use crate::program::error::{CompileError, PrepareError, SetupError, complaint, looks_refused};
use crate::program::files::{Needs, OwnFiles, PrivateCopy};
use crate::program::runnable::job_in;
use crate::program::toolchain::Toolchain;
use crate::sandbox::{Finished, Limit, Limits, Policy, Resource, Shortage, Status, Stderr};
use crate::settings::anchored;
use crate::text::{Blob, Size};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const MEMORY_LIMIT: Size = Size::mib(2048);
const DIAGNOSTICS_KEPT: usize = 1 << 20;

/// How a build uses the code of the project and of the libraries.
#[derive(Clone, Copy, PartialEq)]
pub enum SharedCodeUse {
    None,
    /// The compiler lists the files that it has read.
    Listed,
    /// Any of the files may matter.
    Unlisted,
}

pub struct BuildStep<'a> {
    context: &'a Context<'a>,
    own: &'a OwnFiles,
    toolchains: Vec<Toolchain>,
    /// The caller adds the command.
    pub key: Key,
    pub needs: Needs,
    pub variables: Vec<(OsString, OsString)>,
    pub time_limit: Duration,
    pub memory_limit: Size,
    /// Files that it is known to depend on, beside those that the compiler lists.
    pub dependencies: Vec<PathBuf>,
    /// It may read files that nobody lists, so what it makes cannot be reused.
    pub reads_unlisted_files: bool,
    pub shared_code: SharedCodeUse,
}

impl<'a> BuildStep<'a> {
    pub fn new(context: &'a Context, own: &'a OwnFiles, toolchains: Vec<Toolchain>) -> Self {
        let mut key = Key::new("build and warnings");
        for toolchain in &toolchains {
            key.stamp(&toolchain.path);
        }
        // A newly installed header may hide one that the last build used.
        key.stamp(Path::new("/usr/local/include")).stamp(Path::new("/usr/include"));
        let mut environment = context.access.environment(&[], []);
        environment.retain(|name, _| affects_builds(name));
        key.add(format!("{environment:?}")).add(context.access.identity());
        BuildStep {
            context,
            own,
            toolchains,
            key,
            needs: context.access.needs(own),
            variables: Vec::new(),
            time_limit: TIME_LIMIT,
            memory_limit: MEMORY_LIMIT,
            dependencies: Vec::new(),
            reads_unlisted_files: false,
            shared_code: SharedCodeUse::None,
        }
    }

    /// The key, with the name and contents of each of the program's own files.
    fn whole_key(&self) -> Key {
        let OwnFiles { folder, paths, copy, shared, .. } = self.own;
        let mut key = self.key.clone();
        if self.context.access.is_widened() && !paths.is_empty() && copy.is_none() {
            key.add(folder.as_os_str().as_encoded_bytes());
        }
        // The command names its files from the folder in which it runs.
        let inner = copy.as_ref().and_then(|copy| folder.strip_prefix(copy).ok());
        key.add(inner.unwrap_or(Path::new("")).as_os_str().as_encoded_bytes());
        if self.shared_code == SharedCodeUse::Unlisted {
            self.context
                .access
                .shared_code(shared)
                .files
                .iter()
                .for_each(|file| _ = key.stamp(file));
        }
        for file in paths {
            match file.strip_prefix(copy.as_ref().unwrap_or(folder)) {
                Ok(name) => key.add(name.as_os_str().as_encoded_bytes()),
                Err(_) => key.add(self.context.suite.project.shown(file)),
            };
            let mut contents = blake3::Hasher::new();
            let is_read = Blob::open(file).and_then(|blob| blob.write_to(&mut contents)).is_ok();
            key.add([u8::from(is_read)]).add(contents.finalize().as_bytes());
        }
        key
    }

    pub fn find(&self) -> Option<CacheEntry> {
        self.context.cache.find(&self.whole_key())
    }

    /// Returns the cached build, or has `make` leave one in [`BuildDir::out`].
    pub fn cached(
        &mut self,
        make: impl FnOnce(&mut Self, &mut BuildDir) -> Result<(), PrepareError>,
    ) -> Result<CacheEntry, PrepareError> {
        let mut key = self.whole_key();
        if let Some(entry) = self.context.cache.find(&key) {
            return Ok(entry);
        }
        let mut dir = self.new_dir()?;
        let started = FileStamp::of(&dir.out());
        make(self, &mut dir)?;
        let dependencies = self.all_dependencies(&dir);
        // What was edited during the build may or may not be in it.
        let own_was_edited = self.whole_key().name() != key.name();
        let other_was_edited =
            dependencies.iter().any(|path| !FileStamp::of(path).is_older_than(&started));
        if self.reads_unlisted_files || own_was_edited || other_was_edited {
            key.make_unique();
        }
        Ok(self.context.cache.store(&key, dependencies, |draft| dir.save_to(draft))?)
    }

    /// A folder to build in. Its view leaves a way only to what has been granted by now.
    pub fn new_dir(&self) -> io::Result<BuildDir> {
        let policy = self.own.is_isolated.then(|| self.policy()).flatten();
        let view = self.context.access.view(self.own, &self.toolchains, policy.as_ref());
        BuildDir::new(self.context.sandbox, view.as_ref())
    }

    fn policy(&self) -> Option<Policy> {
        let mut needs = self.needs.clone();
        if self.shared_code != SharedCodeUse::None {
            self.context.access.add_shared_code(self.own, &mut needs);
        }
        self.context.access.policy(&self.toolchains, needs)
    }

    /// Runs one command of the build, in `folder`.
    pub fn run(
        &self,
        dir: &mut BuildDir,
        argv: &[OsString],
        folder: &Path,
    ) -> Result<(), PrepareError> {
        let access = &self.context.access;
        let policy = self.policy();
        let environment = access.environment(&self.toolchains, self.variables.clone());
        let mut job = job_in(dir.path(), argv.to_vec(), Vec::from_iter(environment), self.limits());
        job.stderr = Stderr::Joined;
        job.current_dir = Some(folder.into());
        let run = dir.launcher.run(job, policy.as_ref(), &Blob::default(), self.context.stop);
        let (finished, output) =
            run.map_err(|cause| SetupError::CannotStart { program: (&argv[0]).into(), cause })?;

        let own_folder = [dir.path().as_os_str().as_encoded_bytes(), b"/"].concat();
        let mut diagnostics = output.slice(0, DIAGNOSTICS_KEPT)?.replace(own_folder, "");
        if let Some(copy) = &self.own.copy {
            diagnostics = PrivateCopy::strip_root(copy, &diagnostics);
        }
        if !finished.is_clean() {
            return Err(self.failure(&finished, diagnostics, policy.is_some()));
        }
        if diagnostics.to_ascii_lowercase().contains_str("warning") {
            dir.warnings.extend(diagnostics);
        }
        Ok(())
    }

    fn limits(&self) -> Limits {
        let limits =
            Limits::new(self.time_limit, 3 * self.time_limit, self.memory_limit, Size::mib(16));
        Limits { disk: Size::mib(1024), stack: Size::mib(64), ..limits }
    }

    fn failure(
        &self,
        finished: &Finished,
        diagnostics: Vec<u8>,
        is_confined: bool,
    ) -> PrepareError {
        let ending = Box::new(finished.ending(&self.limits()));
        match finished.stopped_by {
            Some(Limit::Cancelled) => return SetupError::Stopped.into(),
            Some(_) => {
                return PrepareError::Compile {
                    cause: CompileError::OverLimit(ending),
                    diagnostics,
                };
            }
            None => {}
        }
        let resources = [Resource::AddressSpace, Resource::Data, Resource::FileSize];
        if let Some(shortage) =
            Shortage::of_space().or_else(|| Shortage::of_any(&resources, &self.limits()))
        {
            return SetupError::Shortage(shortage).into();
        }
        // Neither a compiler's own crash nor a missing part of it says anything about the source.
        if matches!(finished.status, Status::Signalled(_) | Status::Exited(126 | 127)) {
            return SetupError::CompilerCrashed { ending, complaint: complaint(&diagnostics) }
                .into();
        }
        let cause =
            CompileError::Rejected { looks_refused: is_confined && looks_refused(&diagnostics) };
        PrepareError::Compile { cause, diagnostics }
    }

    /// What the build read, less what the key covers already.
    fn all_dependencies(&self, dir: &BuildDir) -> Vec<PathBuf> {
        let mut paths = self.dependencies.clone();
        paths.extend(dir.listed_reads().map(|path| self.own.folder.join(path)));
        paths.sort();
        paths.dedup();
        paths.retain(|path| {
            !path.starts_with(dir.path()) && !path.starts_with(self.context.cache.folder())
        });
        paths.retain(|path| path.exists() && !self.is_own(path));
        paths
    }

    fn is_own(&self, path: &Path) -> bool {
        // Resolving each of the system's hundreds of headers would be slow.
        let is_near =
            self.context.suite.project.contains(path) || path.starts_with(&self.own.folder);
        let is_system = path.starts_with("/usr") && !is_near;
        !is_system && anchored(path).is_some_and(|path| self.own.paths.contains(&path))
    }
}

/// Without the sandbox, a compiler sees the user's whole environment.
fn affects_builds(name: &OsStr) -> bool {
    let name = name.to_str().unwrap_or_default();
    let is_search_path = name.ends_with("PATH") && name != "PATH";
    is_search_path || name.ends_with("FLAGS") || name.starts_with("GO")
}
