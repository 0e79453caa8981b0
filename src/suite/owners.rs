//! Tells the cases of several problems in one folder apart, by the names of the sources.
//!
//! A source owns a folder of its name, and the files whose names start with its name: `b.cpp` owns
//! `cases/b/1.in`, `b1.in` and `b_input0.txt`. Letter case does not count.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::file_kind::is_litter;
use crate::program::is_source_file;
use crate::settings::{Languages, normalized};

const SEPARATORS: [char; 4] = ['-', '_', '.', ' '];

pub(super) struct Owners {
    /// The names of the solutions that are judged.
    own: Vec<String>,
    /// Those, and the names of the sources beside them.
    all: HashSet<String>,
}

/// Whose a case is, as the solutions see it.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Owner {
    /// `folder` is the one that is named after the solution, if the case lies in such.
    Own {
        folder: Option<PathBuf>,
    },
    Other(String),
    /// It lies in a subfolder that is named after no source.
    Subfolder(PathBuf),
    Nobody,
}

pub(super) fn name_of(source: &Path) -> String {
    let name = if source.is_dir() { source.file_name() } else { source.file_stem() };
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a name is that of a problem in a contest, such as `b` or `e2`.
pub(super) fn is_label(name: &str) -> bool {
    matches!(name.as_bytes(), [letter] | [letter, b'0'..=b'9'] if letter.is_ascii_alphabetic())
}

pub(super) fn sources_in(folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !is_litter(entry.file_name().as_encoded_bytes()));
    let is_source = |path: &PathBuf| {
        is_source_file(path, languages) || path.extension().is_some_and(|end| end == "sh")
    };
    visible.map(|entry| normalized(&entry.path())).filter(is_source).collect()
}

impl Owners {
    pub fn new(solutions: &[PathBuf], languages: &Languages) -> Owners {
        let own = Vec::from_iter(solutions.iter().map(|solution| name_of(solution)));
        let folders = HashSet::from_iter(solutions.iter().map(|path| path.with_file_name(".")));
        let sources = folders.iter().flat_map(|folder| sources_in(folder, languages));
        Owners { all: sources.map(|source| name_of(&source)).chain(own.clone()).collect(), own }
    }

    /// The same, where `b_brute.py` stands for `b.cpp`. `None` if no solution is named so.
    pub fn of_variants(&self) -> Option<Owners> {
        let original = |name: &String| {
            let mut starts = name.rmatch_indices(SEPARATORS).map(|(at, _)| &name[..at]);
            starts.find(|start| self.all.contains(*start)).map(str::to_owned)
        };
        let own = Vec::from_iter(self.own.iter().filter_map(original));
        (!own.is_empty()).then(|| Owners { own, all: self.all.clone() })
    }

    pub fn is_own(&self, name: &str) -> bool {
        self.own.contains(&name.to_lowercase())
    }

    pub fn are_labels(&self) -> bool {
        self.own.iter().all(|name| is_label(name))
    }

    /// The subfolders of `folder` that are named after a solution.
    pub fn own_folders_in(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let named = entries.filter(|entry| self.is_own(&entry.file_name().to_string_lossy()));
        let mut folders = Vec::from_iter(named.map(|entry| normalized(&entry.path())));
        folders.retain(|folder| folder.is_dir());
        folders.sort();
        folders
    }

    /// `root` is the place in which `input` was found.
    pub fn owner_of(&self, input: &Path, root: &Path) -> Owner {
        let inner = input.strip_prefix(root).unwrap_or(input);
        let mut folder = root.to_owned();
        let mut subfolder = None;
        for part in inner.parent().into_iter().flatten() {
            folder = normalized(&folder.join(part));
            let name = part.to_string_lossy().to_lowercase();
            if self.all.contains(&name) {
                return self.named(&name, Some(folder));
            }
            if !super::layout::is_named_by_word(&folder) {
                subfolder.get_or_insert(folder.clone());
            }
        }
        let name = inner.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        match self.longest_start_of(&name, root != Path::new(".")) {
            Some(source) => self.named(source, None),
            None => subfolder.map_or(Owner::Nobody, Owner::Subfolder),
        }
    }

    fn named(&self, source: &str, folder: Option<PathBuf>) -> Owner {
        if self.is_own(source) { Owner::Own { folder } } else { Owner::Other(source.to_owned()) }
    }

    /// In a folder of cases, `1.in` is a case's number, and not the name of `1.cpp`.
    fn longest_start_of<'a>(&self, name: &'a str, is_among_cases: bool) -> Option<&'a str> {
        let ends = name.char_indices().map(|(at, _)| at).chain([name.len()]).rev();
        ends.map(|end| name.split_at(end)).find_map(|(start, rest)| {
            let is_digit = |letter: char| letter.is_ascii_digit();
            let starts_number = rest.starts_with(is_digit) && !start.ends_with(is_digit);
            let is_whole = rest.is_empty() || rest.starts_with(SEPARATORS) || starts_number;
            let is_case_number = is_among_cases && start.chars().all(is_digit);
            (is_whole && !is_case_number && self.all.contains(start)).then_some(start)
        })
    }
}
