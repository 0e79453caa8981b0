//! Which changes on disk make `--watch` judge again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{EventKind, RecursiveMode};

use crate::os::RealPath;
use crate::program::{Builder, Machine, is_code};
use crate::settings::{ClassPath, anchored};
use crate::stop::Stop;
use crate::suite::{
    Case, FileKind, ProgramSpec, Suite, is_litter, is_package_setting, looks_like_case,
    usual_folder,
};

/// The kernel allows a user only so many watches. A folder that holds code is watched in any case.
const MOST_CODE_FOLDERS: usize = 1000;

/// What a run depends on. All paths are absolute.
#[derive(Default)]
pub(super) struct Watched {
    files: BTreeSet<PathBuf>,
    /// Where a new case may appear, at any depth.
    case_roots: Vec<PathBuf>,
    /// Where one may appear directly.
    case_folders: Vec<PathBuf>,
    /// Where any change counts: a class, or a solution that is a folder.
    program_roots: Vec<PathBuf>,
    /// Where a missing header or module may appear.
    code_folders: BTreeSet<PathBuf>,
    /// What gavel itself writes.
    own: Vec<PathBuf>,
}

/// What kind of file has changed.
struct Change {
    is_folder: bool,
    is_case: bool,
    is_setting: bool,
    is_new_code: bool,
}

impl Change {
    fn of(path: &Path, kind: EventKind) -> Change {
        let is_new = matches!(kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
        let says_folder = matches!(
            kind,
            EventKind::Create(CreateKind::Folder) | EventKind::Remove(RemoveKind::Folder)
        );

        let is_litter = path.file_name().is_none_or(|name| is_litter(name.as_encoded_bytes()));
        Change {
            is_folder: says_folder || is_new && path.is_dir(),
            is_case: looks_like_case(path) || is_new && FileKind::of(path) == FileKind::Data,
            is_setting: path.ends_with("gavel.toml") || is_package_setting(path),
            is_new_code: is_new && is_code(path) && !is_litter,
        }
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    path.real().ok()
}

impl Watched {
    pub fn of(suite: &Suite, stop: &Stop) -> Result<Watched> {
        let mut watched = Watched::default();
        watched.files.extend(suite.searched.settings_files.clone());
        watched.add_cases(suite);
        watched.add_programs(suite, stop)?;
        let written = suite.settings.output_paths().filter(|path| path.file_name().is_some());
        watched.own.extend(written.filter_map(|path| anchored(path)));
        Ok(watched)
    }

    /// Adds the sources of a folder of problems, and wherever a new source or case may appear.
    pub fn add_problems(&mut self, sources: &[PathBuf]) {
        self.files.extend(sources.iter().filter_map(|source| anchored(source)));
        self.code_folders.extend(real(Path::new(".")));
        self.case_folders.extend(real(Path::new(".")));
        self.case_roots.extend(real(&usual_folder()));
    }

    fn add_cases(&mut self, suite: &Suite) {
        for root in suite.searched.roots.iter().filter_map(|root| real(root)) {
            if root.is_dir() {
                self.case_roots.push(root);
            } else {
                self.files.insert(root);
            }
        }
        self.case_folders
            .extend(suite.searched.shallow_roots.iter().filter_map(|folder| real(folder)));
        // The others are known by their names.
        let unusual =
            suite.cases.iter().flat_map(Case::files).filter(|path| !looks_like_case(path));
        let on_disk = unusual.filter(|path| suite.project.archive_of(path).is_none());
        self.files.extend(on_disk.filter_map(|path| anchored(path)));
    }

    fn add_programs(&mut self, suite: &Suite, stop: &Stop) -> Result<()> {
        let is_on_disk = |path: &PathBuf| suite.project.archive_of(path).is_none();
        let class = suite.classes.keys().map(|class| ClassPath::of(class).root);
        for path in
            suite.programs.iter().flat_map(ProgramSpec::paths).chain(class).filter(is_on_disk)
        {
            if path.is_dir() {
                self.program_roots.extend(real(&path));
            } else {
                self.files.extend(anchored(&path).into_iter().chain(real(&path)));
            }
        }
        if suite.programs.iter().next().is_none() {
            return Ok(());
        }
        let machine = Machine::open(false)?;
        let builder = Builder::new(suite, &machine, stop);
        let is_users =
            |path: &PathBuf| is_on_disk(path) && !path.starts_with(machine.sandbox.folder());
        for plan in suite.programs.iter().filter_map(|spec| builder.plan(spec).ok()) {
            for file in builder
                .files_that_matter(&plan)
                .iter()
                .filter_map(|file| anchored(file))
                .filter(is_users)
            {
                self.code_folders.extend(file.parent().map(Path::to_owned));
                self.files.extend(real(&file).into_iter().chain([file]));
            }
            let folders = builder.folders_that_matter(&plan).into_iter().filter(is_users);
            self.code_folders.extend(folders.take(MOST_CODE_FOLDERS));
        }
        self.own.push(machine.cache.folder().to_owned());
        Ok(())
    }

    /// Folders are watched, not files, because an editor that saves by rename makes a new file.
    pub fn folders(&self) -> Vec<(&Path, RecursiveMode)> {
        let roots: BTreeSet<&PathBuf> = self.case_roots.iter().chain(&self.program_roots).collect();
        let parents: BTreeSet<&Path> = self
            .files
            .iter()
            .filter_map(|file| file.parent())
            .chain(self.case_folders.iter().chain(&self.code_folders).map(PathBuf::as_path))
            .filter(|folder| !roots.iter().any(|root| folder.starts_with(root)))
            .collect();
        let deep = roots.into_iter().map(|root| (root.as_path(), RecursiveMode::Recursive));
        let shallow = parents.into_iter().map(|folder| (folder, RecursiveMode::NonRecursive));
        deep.chain(shallow).filter(|(folder, _)| folder.is_dir()).collect()
    }

    /// Whether a change inside `folder` may count.
    pub fn looks_into(&self, folder: &Path) -> bool {
        is_under(folder, &self.case_roots)
            || is_under(folder, &self.program_roots)
            || self.code_folders.contains(folder)
            || self.files.iter().any(|file| file.starts_with(folder))
    }

    pub fn include(&self, path: &Path, kind: EventKind) -> bool {
        let change = Change::of(path, kind);
        let matters = self.files.contains(path)
            || self.alters_cases(path, &change)
            || self.alters_programs(path, &change);
        matters && !self.is_gavels_own(path, &change)
    }

    fn alters_cases(&self, path: &Path, change: &Change) -> bool {
        let Change { is_folder, is_case, is_setting, is_new_code } = *change;
        if is_under(path, &self.case_roots) {
            return is_case || is_folder || is_setting || is_new_code;
        }
        let is_beside_cases = self.case_folders.iter().any(|folder| path.parent() == Some(folder));
        let is_time_limit = self.case_roots.iter().any(|root| path == root.join(".timelimit"));
        is_case && is_beside_cases || is_time_limit
    }

    fn alters_programs(&self, path: &Path, change: &Change) -> bool {
        let is_beside_code = path.parent().is_some_and(|folder| self.code_folders.contains(folder));
        let is_visible = path.file_name().is_some_and(|name| !is_litter(name.as_encoded_bytes()));
        let is_folder = change.is_folder && is_visible || self.code_folders.contains(path);
        is_under(path, &self.program_roots) || is_beside_code && (change.is_new_code || is_folder)
    }

    /// `--keep` may name a folder that holds cases too, so not all that is in it is gavel's.
    fn is_gavels_own(&self, path: &Path, change: &Change) -> bool {
        let is_kept_output = path.extension().is_some_and(|extension| extension == "output");
        let looks_written = change.is_folder || is_kept_output || !looks_like_case(path);
        let may_be_written = looks_written && !self.files.contains(path);
        self.own.iter().any(|own| own.starts_with(path) || may_be_written && path.starts_with(own))
    }
}

/// Litter and build outputs do not count.
fn is_under(path: &Path, roots: &[PathBuf]) -> bool {
    let mut inner_paths = roots.iter().filter_map(|root| path.strip_prefix(root).ok());
    inner_paths.any(|inner| {
        !inner.iter().any(|name| is_litter(name.as_encoded_bytes()) || name == "target")
    })
}
