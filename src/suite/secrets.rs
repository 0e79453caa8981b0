//! What no program may read: the cases, and every other program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::layout;
use super::programs::{ProgramSpec, Source};
use crate::os::RealPath;

/// All paths are canonical.
#[derive(Default)]
pub struct Secrets {
    /// Folders that hold cases among other files.
    case_folders: BTreeSet<PathBuf>,
    /// Files and folders that are secret as a whole.
    whole: BTreeSet<PathBuf>,
    programs: BTreeSet<PathBuf>,
}

impl Secrets {
    pub(super) fn add_case_folder(&mut self, folder: &Path, holds_only_cases: bool) {
        let folders = if holds_only_cases { &mut self.whole } else { &mut self.case_folders };
        folders.extend(folder.real());
    }

    pub(super) fn add_file(&mut self, canonical: PathBuf) {
        self.whole.insert(canonical);
    }

    pub(super) fn add_program(&mut self, spec: &ProgramSpec) {
        let paths = spec.paths().into_iter().filter_map(|path| path.real().ok());
        // A folder in a command line is a class path or the like, not a program.
        self.programs
            .extend(paths.filter(|path| path.is_file() || matches!(spec.source, Source::Path(_))));
    }

    pub fn is_case(&self, path: &Path) -> bool {
        let is_wholly_secret = path.ancestors().any(|above| self.whole.contains(above));
        let is_among_cases = path.parent().is_some_and(|folder| self.case_folders.contains(folder));
        is_wholly_secret || is_among_cases && layout::looks_like_case(path)
    }

    /// Whether `path` belongs to a program other than the one made of `own`.
    pub fn is_foreign(&self, path: &Path, own: &[PathBuf]) -> bool {
        let owner = path.ancestors().find(|above| self.programs.contains(*above));
        // Two solutions may be parts of one project, which is then not foreign to either.
        owner.is_some_and(|owner| !own.iter().any(|own| own.starts_with(owner)))
    }

    pub fn holds_cases(&self, folder: &Path) -> bool {
        self.case_folders.contains(folder)
    }

    /// The folders in which cases, or folders of nothing but cases, lie.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        let above_whole = self.whole.iter().filter_map(|path| path.parent());
        self.case_folders.iter().map(PathBuf::as_path).chain(above_whole)
    }

    pub fn is_program(&self, path: &Path) -> bool {
        self.programs.contains(path)
    }

    /// Whether granting all of `folder` would give away a case or a program.
    pub fn lie_under(&self, folder: &Path) -> bool {
        [&self.case_folders, &self.whole, &self.programs].iter().any(|paths| {
            paths.range(folder.to_owned()..).next().is_some_and(|path| path.starts_with(folder))
        })
    }
}
