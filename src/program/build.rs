//! One confined, limited and cached build.

use std::ffi::{OsStr, OsString};
use std::fs::{self};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::access::{Needs, sandbox_hint};
use super::cache::{Entry, Key};
use super::prepare::{Unready, Workshop};
use super::recipe::Recipe;
use super::runnable;
use super::toolchain::Tool;
use crate::sandbox::{Launcher, Limit, Limits, Profile, Shortage, Status};
use crate::text::{Blob, Size, clip, visible};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const WORDS_KEPT: usize = 16 << 10;

pub(super) struct Build<'a> {
    workshop: &'a Workshop<'a>,
    recipe: &'a Recipe,
    /// The caller adds the command.
    pub key: Key,
    pub tools: Vec<Tool>,
    pub needs: Needs,
    pub variables: Vec<(OsString, OsString)>,
    pub time_limit: Duration,
    pub memory_limit: Size,
    /// Files that it is known to depend on, beside those that the compiler lists.
    pub dependencies: Vec<PathBuf>,
}

/// Where a build happens.
pub(super) struct Site {
    launcher: Launcher,
}

impl<'a> Build<'a> {
    pub fn new(workshop: &'a Workshop, recipe: &'a Recipe, tools: Vec<Tool>) -> Self {
        let mut key = Key::new("build");
        tools.iter().for_each(|tool| _ = key.stamp(&tool.path));
        // A newly installed header may hide one that the last build used.
        key.stamp(Path::new("/usr/local/include")).stamp(Path::new("/usr/include"));
        key.add(format!(
            "{:?}",
            workshop
                .access
                .environment(&[], [])
                .iter()
                .filter(|(name, _)| affects_builds(name))
                .collect::<Vec<_>>()
        ));
        key.add(workshop.access.identity());
        let (needs, memory_limit) = (workshop.needs(recipe), Size::mib(2048));
        Build {
            workshop,
            recipe,
            key,
            tools,
            needs,
            variables: Vec::new(),
            time_limit: TIME_LIMIT,
            memory_limit,
            dependencies: Vec::new(),
        }
    }

    /// The key, with the name and contents of each of the program's own files.
    fn whole_key(&self) -> Key {
        let mut key = self.key.clone();
        if self.workshop.access.is_widened() && !self.recipe.files.is_empty() {
            key.add(self.recipe.folder.as_os_str().as_encoded_bytes());
        }
        for file in &self.recipe.files {
            let name = file
                .strip_prefix(&self.recipe.folder)
                .map_or_else(|_| self.workshop.suite.project.shown(file).into(), Path::to_owned);
            let mut contents = blake3::Hasher::new();
            let is_read = Blob::open(file).and_then(|blob| blob.write_to(&mut contents)).is_ok();
            key.add(name.as_os_str().as_encoded_bytes())
                .add([u8::from(is_read)])
                .add(contents.finalize().as_bytes());
        }
        key
    }

    pub fn find(&self) -> Option<Entry> {
        self.workshop.cache.find(&self.whole_key())
    }

    /// Returns the cached build, or has `make` leave one in [`Site::out`]. `reads_unlisted` says
    /// that it may read files which nobody lists, and so cannot be reused.
    pub fn cached(
        &mut self,
        reads_unlisted: bool,
        make: impl FnOnce(&mut Self, &mut Site) -> Result<(), Unready>,
    ) -> Result<Entry, Unready> {
        let mut key = self.whole_key();
        if let Some(entry) = self.workshop.cache.find(&key) {
            return Ok(entry);
        }
        let mut site = Site::new(self.workshop)?;
        let changed = crate::os::FileStamp::of;
        let started = changed(&site.out());
        make(self, &mut site)?;
        let dependencies = self.dependencies(&site);
        // What was edited during the build may or may not be in it.
        if reads_unlisted
            || self.whole_key().name() != key.name()
            || dependencies.iter().any(|path| !changed(path).is_older_than(&started))
        {
            key.spoil();
        }
        self.workshop.has_built.store(true, Ordering::Relaxed);
        Ok(self.workshop.cache.store(&key, dependencies, |draft| site.save(draft))?)
    }

    pub fn run(&self, site: &mut Site, words: &[OsString], folder: &Path) -> Result<(), Unready> {
        let Workshop { access, stop, .. } = self.workshop;
        let tools: Vec<&Tool> = self.tools.iter().collect();
        let (policy, environment) = (
            access.policy(&tools, self.needs.clone()),
            access.environment(&tools, self.variables.clone()),
        );
        let limits = Limits {
            disk: Size::mib(1024),
            stack: Size::mib(64),
            ..Limits::new(self.time_limit, 3 * self.time_limit, self.memory_limit, Size::mib(16))
        };
        let variables = environment.iter().map(|(name, value)| (&**name, value.clone()));
        let mut job = runnable::job(words.iter().cloned(), variables, limits, site.path());
        (job.joins_stderr, job.current_dir) = (true, Some(folder.into()));
        let (finished, said) =
            site.launcher.run(job, policy.as_ref(), &Blob::default(), stop).map_err(|error| {
                Unready::Broken(format!("cannot run {}: {error}", words[0].display()))
            })?;
        let words = said
            .slice(0, WORDS_KEPT)?
            .replace([site.path().as_os_str().as_encoded_bytes(), b"/"].concat(), "");
        let hint = if policy.is_some() { sandbox_hint(&words) } else { "" };
        if finished.is_clean() {
            return Ok(());
        }
        use crate::sandbox::Resource::*;
        let shortage = Shortage::of_space()
            .or_else(|| Shortage::of_any(&[AddressSpace, Data, FileSize], &limits));
        if let (None, Some(shortage)) = (finished.stopped_by, shortage) {
            return Err(Unready::Broken(format!(
                "{shortage}; so it may not be the source's fault that it did not compile"
            )));
        }
        match finished.stopped_by {
            // Neither a compiler's own crash nor a missing part of it says anything about the source.
            None if matches!(finished.status, Status::Signalled(_) | Status::Exited(126 | 127)) => {
                Err(Unready::Broken(format!(
                    "the compiler {}: {}",
                    finished.ending(&limits),
                    clip(&visible(words.trim_ascii()), 300)
                )))
            }
            None => Err(Unready::CompileError { message: format!("did not compile{hint}"), words }),
            Some(Limit::Cancelled) => Err(Unready::Broken("the build was stopped".to_owned())),
            Some(_) => Err(Unready::CompileError {
                message: format!("the compiler {}", finished.ending(&limits)),
                words,
            }),
        }
    }

    /// What the compiler and linker listed in `.d` files, less what the key covers already.
    fn dependencies(&self, site: &Site) -> Vec<PathBuf> {
        let lists = WalkDir::new(site.path())
            .max_depth(2)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file() && is_list(entry.path()));
        let named =
            lists.flat_map(|list| prerequisites(&fs::read(list.path()).unwrap_or_default()));
        let (project, cache) = (&self.workshop.suite.project, self.workshop.cache);
        let mut paths: Vec<PathBuf> = named
            .map(|path| self.recipe.folder.join(path))
            .chain(self.dependencies.clone())
            .collect();
        paths.sort();
        paths.dedup();
        let is_own = |path: &PathBuf| {
            let may_be_own = project.contains(path)
                || path.starts_with(&self.recipe.folder)
                || !path.starts_with("/usr");
            may_be_own
                && super::sources::anchored(path)
                    .is_some_and(|path| self.recipe.files.contains(&path))
        };
        paths.retain(|path| {
            !path.starts_with(site.path())
                && !path.starts_with(cache.folder())
                && path.exists()
                && !is_own(path)
        });
        paths
    }
}

/// Without the sandbox, a compiler sees the user's whole environment.
fn affects_builds(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| {
        name.ends_with("PATH") && name != "PATH"
            || name.ends_with("FLAGS")
            || name.starts_with("GO")
    })
}

fn is_list(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "d")
}

/// The files after the colons of a Makefile fragment.
fn prerequisites(text: &[u8]) -> Vec<PathBuf> {
    let text =
        text.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let words = text
        .lines()
        .filter(|line| !line.starts_with(b"#"))
        .flat_map(|line| line.split(|&byte| byte == b' '));
    words
        .filter(|word| !word.is_empty() && !word.ends_with(b":"))
        .map(|word| crate::os::os_str(&word.replace("\0", " ")).into())
        .collect()
}

impl Site {
    pub fn new(workshop: &Workshop) -> io::Result<Site> {
        let site = Site { launcher: workshop.sandbox.launcher(Profile::Build)? };
        fs::create_dir(site.out())?;
        Ok(site)
    }

    pub fn path(&self) -> &Path {
        self.launcher.path()
    }

    /// What the build leaves here is kept.
    pub fn out(&self) -> PathBuf {
        self.path().join("out")
    }

    /// Copies `files`, as they lie under `from`, to `to`.
    pub fn copy<'f>(
        &self,
        files: impl IntoIterator<Item = &'f PathBuf>,
        from: &Path,
        to: &Path,
    ) -> io::Result<()> {
        files.into_iter().try_for_each(|file| {
            copy_file(file, &to.join(file.strip_prefix(from).map_err(io::Error::other)?))
        })
    }

    /// Keeps a file that the build made elsewhere.
    pub fn keep(&self, file: &Path, name: &str) -> Result<(), Unready> {
        // The build could have put anything in place of the folder.
        fs::remove_dir_all(self.out())?;
        Ok(copy_file(file, &self.out().join(name))?)
    }

    /// Takes regular files only: a link could name what the build itself could not read.
    fn save(&self, draft: &Path) -> io::Result<()> {
        let entries =
            WalkDir::new(self.out()).follow_root_links(false).min_depth(1).into_iter().flatten();
        let files: Vec<_> = entries
            .filter(|entry| entry.file_type().is_file() && !is_list(entry.path()))
            .map(walkdir::DirEntry::into_path)
            .collect();
        self.copy(&files, &self.out(), draft)
    }
}

/// The sandbox has no chmod, so each copy is executable from the start.
fn copy_file(file: &Path, target: &Path) -> io::Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    Blob::open(file)?.write_to(crate::os::create_executable(target)?)
}
