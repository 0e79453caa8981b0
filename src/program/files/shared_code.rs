//! The code of the project and of the libraries, which a program may read however it finds it.
//!
//! Landlock can only allow. So this walks the folders, and allows each file that is code.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::listing::GENERATED_MARKS;
use crate::suite::{FileKind, Suite, is_litter, looks_like_case};

/// Without git, the project may be a whole home folder. The run's own cases do not count.
const MOST_ENTRIES: usize = 50_000;

/// What to look for, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CodeSearch {
    /// Canonical folders or files, the likeliest first.
    pub roots: Vec<PathBuf>,
    /// In lower case.
    pub extensions: Vec<String>,
    /// Any script or executable counts too.
    pub includes_programs: bool,
    /// Outside the project, a folder with this file is an installed package, and its data is open.
    pub package_mark: &'static str,
}

#[derive(Default)]
pub struct SharedCode {
    pub files: Vec<PathBuf>,
    /// The same files, but a folder that holds nothing else stands for all that is in it.
    pub grants: Vec<PathBuf>,
    /// The folders that were searched, the nearest first.
    pub folders: Vec<PathBuf>,
}

struct Folder {
    path: PathBuf,
    parent: Option<usize>,
    is_in_package: bool,
    files: Vec<PathBuf>,
    /// It was listed, and nothing under it is closed.
    is_open: bool,
}

struct Walk<'a> {
    search: &'a CodeSearch,
    suite: &'a Suite,
    private: &'a [PathBuf],
    folders: Vec<Folder>,
    seen: HashSet<PathBuf>,
    pending: VecDeque<usize>,
}

impl SharedCode {
    /// Nothing in the `private` folders is opened. Nearer and shallower folders come first.
    pub fn find(search: &CodeSearch, suite: &Suite, private: &[PathBuf]) -> SharedCode {
        let mut walk = Walk {
            search,
            suite,
            private,
            folders: Vec::new(),
            seen: HashSet::default(),
            pending: VecDeque::new(),
        };
        let mut code = SharedCode::default();
        for root in search.roots.iter().filter(|root| !is_closed(root, suite)) {
            if root.is_dir() {
                walk.add_folder(root.clone(), None);
            } else if !looks_like_case(root) {
                code.files.push(root.clone());
                code.grants.push(root.clone());
            }
        }
        let mut entries = 0;
        while entries < MOST_ENTRIES
            && let Some(index) = walk.pending.pop_front()
        {
            entries += walk.list(index);
        }
        code.add(walk.folders);
        code
    }

    /// A folder comes after the one that holds it.
    fn add(&mut self, mut folders: Vec<Folder>) {
        for index in (0..folders.len()).rev() {
            if let (Some(parent), false) = (folders[index].parent, folders[index].is_open) {
                folders[parent].is_open = false;
            }
        }
        for folder in &folders {
            self.files.extend_from_slice(&folder.files);
            if !folder.is_open {
                self.grants.extend_from_slice(&folder.files);
            } else if folder.parent.is_none_or(|parent| !folders[parent].is_open) {
                self.grants.push(folder.path.clone());
            }
        }
        self.files.sort();
        self.folders = folders.into_iter().map(|folder| folder.path).collect();
    }
}

fn is_closed(path: &Path, suite: &Suite) -> bool {
    suite.secrets.is_case(path) || suite.secrets.is_foreign(path, &[])
}

impl Walk<'_> {
    /// Returns false for a folder that was added before.
    fn add_folder(&mut self, path: PathBuf, parent: Option<usize>) -> bool {
        let is_new = self.seen.insert(path.clone());
        if is_new {
            let is_in_package = parent.is_some_and(|parent| self.folders[parent].is_in_package);
            self.pending.push_back(self.folders.len());
            self.folders.push(Folder {
                path,
                parent,
                is_in_package,
                files: Vec::new(),
                is_open: false,
            });
        }
        is_new
    }

    /// Returns how many entries count towards the limit.
    fn list(&mut self, index: usize) -> usize {
        let Folder { path, parent, .. } = &self.folders[index];
        let Ok(entries) = fs::read_dir(path) else { return 0 };
        let entries = Vec::from_iter(entries.flatten());
        let holds = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
        let count = if self.suite.secrets.holds_cases(path) { 0 } else { entries.len() };
        if parent.is_some() && GENERATED_MARKS.into_iter().any(holds) {
            return count;
        }
        let is_outside = !self.suite.project.top().starts_with(path)
            && !path.starts_with(self.suite.project.top());
        let is_package = parent.is_some() && is_outside && holds(self.search.package_mark);
        self.folders[index].is_in_package |= is_package;
        let closed = entries.iter().filter(|entry| !self.open(entry, index)).count();
        self.folders[index].is_open = closed == 0;
        count
    }

    /// Returns false if the entry must stay closed.
    fn open(&mut self, entry: &DirEntry, folder: usize) -> bool {
        let Ok(kind) = entry.file_type() else { return false };
        let name = entry.file_name();
        // A link opens nothing: the sandbox judges its target.
        if kind.is_symlink() {
            return true;
        }
        // Compiled modules may be those of a solution that is closed.
        let is_installed =
            self.folders[folder].is_in_package && (name == "__pycache__" || name == "node_modules");
        if is_litter(name.as_encoded_bytes()) && !is_installed {
            return false;
        }
        let path = entry.path();
        if kind.is_dir() {
            let is_private = self.private.contains(&path) || is_closed(&path, self.suite);
            return !is_private && self.add_folder(path, Some(folder));
        }
        let is_wanted = self.folders[folder].is_in_package || self.is_code(&path);
        let is_open = is_wanted && !looks_like_case(&path) && !is_closed(&path, self.suite);
        if is_open {
            self.folders[folder].files.push(path);
        }
        is_open
    }

    fn is_code(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        // A shared library may end in its version, as `libblas.so.3` does.
        let is_version = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
        let extension = name.split('.').skip(1).filter(|part| !is_version(part)).last();
        let is_listed =
            |listed: &String| extension.is_some_and(|own| listed.eq_ignore_ascii_case(own));
        self.search.extensions.iter().any(is_listed)
            || name == self.search.package_mark
            || self.search.includes_programs && FileKind::of(file) == FileKind::Code
    }
}
