//! Tells the cases of several problems in one folder apart, by the names of the sources.
//!
//! A source owns a folder of its name, and the files whose names start with its name: `b.cpp` owns
//! `cases/b/1.in`, `b1.in` and `b_input0.txt`. Letter case does not count.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::file_kind::{FileKind, is_litter};

use crate::settings::{Languages, normalized};

/// The names of generators and of other ways to solve a problem, which are no problems themselves.
const HELPER_WORDS: &str = "gen generate generator random rand big large max small edge sample samples \
    example test tests tmp temp stress brute bf naive slow fast old new alt copy check checker template";
const HEADERS: [&str; 5] = ["h", "hh", "hpp", "hxx", "inc"];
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

/// Such as `b` or `e2`.
fn is_letter(name: &str) -> bool {
    matches!(name.as_bytes(), [letter] | [letter, b'0'..=b'9'] if letter.is_ascii_alphabetic())
}

/// Whether a name is that of a problem in a contest, such as `b`, `1900b`, `b_name` or `abc300_b`.
pub(super) fn is_label(name: &str) -> bool {
    let name = name.trim_start_matches(|letter: char| letter.is_ascii_digit());
    [name.split(SEPARATORS).next(), name.rsplit(SEPARATORS).next()]
        .into_iter()
        .flatten()
        .any(is_letter)
}

fn is_helper(name: &str) -> bool {
    let word = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    word == "v" && word != name || HELPER_WORDS.split_whitespace().any(|listed| listed == word)
}

pub(super) fn sources_in(folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !is_litter(entry.file_name().as_encoded_bytes()));
    let is_source = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_code = FileKind::of_name(path.file_name().unwrap_or_default().as_encoded_bytes())
            == FileKind::Code;
        let mut added =
            languages.values().flat_map(|language| language.extensions.iter().flatten());
        is_code && !HEADERS.contains(&&*extension) || added.any(|added| *added == extension)
    };
    visible.map(|entry| normalized(&entry.path())).filter(is_source).collect()
}

impl Owners {
    /// `places` are the folders in which one that is named after a source may lie.
    pub fn new(solutions: &[PathBuf], places: &[PathBuf], languages: &Languages) -> Owners {
        let own = Vec::from_iter(solutions.iter().map(|solution| name_of(solution)));
        let folders = HashSet::from_iter(solutions.iter().map(|path| path.with_file_name(".")));
        let sources = folders.iter().flat_map(|folder| sources_in(folder, languages));
        let names = HashSet::from_iter(
            sources
                .map(|source| name_of(&source))
                .filter(|name| !is_helper(name))
                .chain(own.clone()),
        );
        let entries =
            places.iter().flat_map(|place| place.read_dir().into_iter().flatten().flatten());
        let is_folder =
            |entry: &std::fs::DirEntry| entry.file_type().is_ok_and(|kind| !kind.is_file());
        let with_folder = HashSet::from_iter(
            entries
                .filter(is_folder)
                .map(|entry| entry.file_name().to_string_lossy().to_lowercase()),
        );
        // `b_slow.py` stands for `b.cpp`, unless it has a folder of its own.
        let original = |name: &String| {
            let mut splits =
                name.match_indices(SEPARATORS).map(|(at, _)| (&name[..at], &name[at + 1..]));
            let is_variant = |(start, rest): &(&str, &str)| {
                names.contains(*start)
                    && (is_letter(start) || rest.split(SEPARATORS).all(is_helper))
            };
            splits
                .find(is_variant)
                .filter(|_| !with_folder.contains(name))
                .map_or(name.clone(), |(start, _)| start.to_owned())
        };
        Owners {
            own: own.iter().map(original).collect(),
            all: names.iter().map(original).collect(),
        }
    }

    /// The same, for a solution that takes the cases of `other`.
    pub fn borrowing(&self, other: &str) -> Owners {
        Owners { own: vec![other.to_owned()], all: self.all.clone() }
    }

    /// The name that the cases of the solution `stem` go by, in its own letter case if that fits.
    pub fn spelt(&self, stem: &str) -> String {
        let own = self.own.first().cloned().unwrap_or_default();
        stem.get(..own.len()).filter(|start| start.to_lowercase() == own).map_or(own, str::to_owned)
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
        // Among a contest's problems, `worst.py` is rather what made `worst.in`.
        let is_peer = |source: &&str| self.is_own(source) || is_label(source) || !self.are_labels();
        match self.longest_start_of(&name, root != Path::new(".")).filter(is_peer) {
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
