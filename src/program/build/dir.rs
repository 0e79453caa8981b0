//! The temporary folder in which one build happens.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use super::depfile::{is_depfile, prerequisites};
use crate::os;
use crate::sandbox::{Launcher, Profile, Sandbox, View};
use crate::text::Blob;

/// The name of the executable that a build makes.
pub const PROGRAM: &str =
    if std::env::consts::EXE_SUFFIX.is_empty() { "program" } else { "program.exe" };
/// The file of a cached build that holds its compiler's warnings.
pub const WARNINGS_FILE: &str = ".warnings";

pub struct BuildDir {
    /// The folder is this launcher's working folder.
    pub(super) launcher: Launcher,
    /// What the commands that succeeded have warned of.
    pub(super) warnings: Vec<u8>,
}

impl BuildDir {
    pub fn new(sandbox: &Sandbox, view: Option<&View>) -> io::Result<BuildDir> {
        let dir =
            BuildDir { launcher: sandbox.launcher(Profile::Build, view)?, warnings: Vec::new() };
        fs::create_dir(dir.out())?;
        Ok(dir)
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
        files: impl IntoIterator<Item = &'f PathBuf>,
        from: &Path,
        to: &Path,
    ) -> io::Result<()> {
        for file in files {
            copy_file(file, &to.join(file.strip_prefix(from).map_err(io::Error::other)?))?;
        }
        Ok(())
    }

    /// Keeps a file that the build made elsewhere, and nothing else.
    pub fn keep(&self, file: &Path, name: &str) -> io::Result<()> {
        // The build could have put anything in place of the folder.
        fs::remove_dir_all(self.out())?;
        copy_file(file, &self.out().join(name))
    }

    /// Keeps what a build made in `folder`, unless that has links or names its own place. Returns
    /// whether it did. If not, the files stay there, and are made executable.
    pub fn adopt(&self, folder: &Path) -> io::Result<bool> {
        let files = Vec::from_iter(regular_files(WalkDir::new(folder)));
        let has_links =
            WalkDir::new(folder).into_iter().flatten().any(|entry| entry.path_is_symlink());
        let names_folder = |file: &PathBuf| {
            Blob::open(file)
                .and_then(|blob| blob.contains(folder.as_os_str().as_encoded_bytes()))
                .unwrap_or(true)
        };
        if has_links || files.iter().any(names_folder) {
            return files.iter().try_for_each(|file| os::make_executable(file)).map(|()| false);
        }
        BuildDir::copy(&files, folder, &self.out()).map(|()| true)
    }

    /// Takes regular files only: a link could name what the build itself could not read.
    pub(super) fn save_to(&self, folder: &Path) -> io::Result<()> {
        let all = regular_files(WalkDir::new(self.out()).follow_root_links(false).min_depth(1));
        let products: Vec<_> =
            all.filter(|file| !is_depfile(file) && !file.ends_with(WARNINGS_FILE)).collect();
        if !self.warnings.is_empty() {
            fs::write(folder.join(WARNINGS_FILE), &self.warnings)?;
        }
        BuildDir::copy(&products, &self.out(), folder)
    }

    /// The files that the compiler and linker say they read.
    pub(super) fn listed_reads(&self) -> impl Iterator<Item = PathBuf> {
        let lists =
            regular_files(WalkDir::new(self.path()).max_depth(2)).filter(|file| is_depfile(file));
        lists.flat_map(|list| prerequisites(&fs::read(list).unwrap_or_default()))
    }
}

fn regular_files(walk: WalkDir) -> impl Iterator<Item = PathBuf> {
    walk.into_iter().flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}

/// The sandbox has no chmod, so each copy is executable from the start.
fn copy_file(file: &Path, target: &Path) -> io::Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    Blob::open(file)?.write_to(os::create_executable(target)?)
}
