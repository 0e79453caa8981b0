//! Which of a student's files are for which exercise.
//!
//! An exercise is a folder of cases that the students have named their work after: `ex1` is met by
//! `ex1/main.py`, `Ex_01.java` and `ann-ex1.zip`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use globset::GlobBuilder;
use walkdir::WalkDir;

use super::roster::Student;
use crate::suite::archive::{entry_names, is_archive};
use crate::suite::file_kind::{FileKind, is_litter};
use crate::suite::layout::is_named_by_word;

/// Folders of cases and of code have these names whatever the exercise is.
const COMMON_NAMES: &str =
    "cases test tests data sample samples secret hidden public examples src lib main";
/// A lone number or letter could be anything, so it counts only alone or after one of these.
const LEAD_WORDS: &str = "e ex exercise q question p prob problem t task part";
const MOST_LISTED: usize = 5000;

#[derive(Debug, PartialEq)]
pub struct Exercise {
    /// Reports give it a score of its own.
    pub name: Option<Arc<str>>,
    by: Rule,
}

#[derive(Debug, PartialEq)]
enum Rule {
    /// `others` are the exercises beside it. It `is_known` if some student has work of its name.
    Name { own: Words, others: Vec<Words>, is_known: bool },
    /// A glob for the files within each student's work, or all of them.
    Pattern(Option<String>),
}

/// What a student has for one exercise.
#[derive(Debug, PartialEq)]
pub enum Claim {
    /// Any of the files.
    Everything,
    Folder(PathBuf),
    Files(Vec<PathBuf>),
    /// All of the work is plainly for other exercises.
    Nothing,
    /// Nothing has this name, and some file may be meant all the same.
    Unclear(String),
}

type Words = Vec<String>;

/// In lower case, and numbers without their leading zeros. `Ex01_final` has three.
fn words(name: &OsStr) -> Words {
    let mut words = vec![String::new()];
    let name = name.to_string_lossy();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        let is_new = before.is_numeric() != letter.is_numeric()
            || before.is_lowercase() && letter.is_uppercase();
        if is_new || !letter.is_alphanumeric() {
            words.push(String::new());
        }
        words.last_mut().into_iter().for_each(|word| {
            word.extend(letter.to_lowercase().filter(|letter| letter.is_alphanumeric()))
        });
    }
    words.retain(|word| !word.is_empty());
    words
        .into_iter()
        .map(|word| word.parse::<u64>().map_or(word, |number| number.to_string()))
        .collect()
}

fn mentions(name: &[String], exercise: &[String]) -> bool {
    match exercise {
        [] => false,
        [short] if short.chars().count() == 1 || short.parse::<u64>().is_ok() => {
            let follows_lead = |pair: &[String]| {
                pair[1] == *short && LEAD_WORDS.split(' ').any(|lead| lead == pair[0])
            };
            name == exercise || name.windows(2).any(follows_lead)
        }
        _ => {
            name.concat() == exercise.concat()
                || name.windows(exercise.len()).any(|part| part == exercise)
        }
    }
}

/// The words of each folder above `file`, the outermost first, and then those of its own name.
fn names_in(file: &Path) -> impl Iterator<Item = Words> {
    file.parent().into_iter().flatten().chain(file.file_stem()).map(words)
}

impl Exercise {
    pub(super) fn by_pattern(name: Option<&OsStr>, glob: Option<String>) -> Exercise {
        Exercise { name: name.map(|name| name.to_string_lossy().into()), by: Rule::Pattern(glob) }
    }

    /// Whether the name of a file or of a folder above it mentions this exercise.
    pub fn is_mentioned_by(&self, file: &Path) -> bool {
        match &self.by {
            Rule::Name { own, .. } => names_in(file).any(|name| mentions(&name, own)),
            Rule::Pattern(_) => false,
        }
    }

    /// The outermost name that is of one exercise decides. `ex1b` is not of `ex1`, if both exist.
    fn owner_of(&self, file: &Path) -> Option<(usize, &Words)> {
        let Rule::Name { own, others, .. } = &self.by else { return None };
        names_in(file).enumerate().find_map(|(depth, name)| {
            let mentioned =
                Vec::from_iter(others.iter().chain([own]).filter(|one| mentions(&name, one)));
            let longest = *mentioned.iter().max_by_key(|one| one.len())?;
            mentioned.iter().all(|one| longest.starts_with(one)).then_some((depth, longest))
        })
    }

    /// The other exercise that `file` is plainly for.
    pub fn other_owner(&self, file: &Path) -> Option<&[String]> {
        let Rule::Name { own, .. } = &self.by else { return None };
        self.owner_of(file).map(|(_, owner)| &owner[..]).filter(|owner| owner != own)
    }

    /// A pattern says which files count, and leaves no doubt about the rest.
    pub fn is_by_pattern(&self) -> bool {
        matches!(self.by, Rule::Pattern(Some(_)))
    }

    /// `files` are all of one student's, by their names within the submission.
    pub fn claim(&self, files: &[PathBuf]) -> Claim {
        let (own, others, is_known) = match &self.by {
            Rule::Pattern(None) => return Claim::Everything,
            Rule::Pattern(Some(glob)) => return claim_by_glob(glob, files),
            Rule::Name { own, others, is_known } => (own, others, is_known),
        };
        let owner = |file: &Path| self.owner_of(file);
        let work = Vec::from_iter(files.iter().filter(|file| is_work(file)));
        let places = work.iter().filter_map(|file| {
            let (depth, _) = owner(file).filter(|(_, owner)| *owner == own)?;
            Some((*file, PathBuf::from_iter(file.iter().take(depth + 1))))
        });
        let programs = places.filter(|(file, _)| is_code(file) || file.extension().is_none());
        let is_all_for_others = work.iter().all(|file| owner(file).is_some())
            && !files.iter().any(|file| self.is_mentioned_by(file));
        // Documents alone may hold the code of any exercise.
        let has_only_documents = work.is_empty() && !files.is_empty();
        match claim_of(programs.collect()) {
            Some(Claim::Files(_)) | None if others.is_empty() => Claim::Everything,
            Some(claim) => claim,
            None if *is_known && is_all_for_others && !has_only_documents => Claim::Nothing,
            None => Claim::Unclear(self.name.as_deref().unwrap_or_default().to_owned()),
        }
    }
}

fn name_bytes(file: &Path) -> &[u8] {
    file.file_name().unwrap_or_default().as_encoded_bytes()
}

fn is_code(file: &Path) -> bool {
    FileKind::of_name(name_bytes(file)) == FileKind::Code
}

/// A report may be a document, but a program in an unknown language looks like data.
fn is_work(file: &Path) -> bool {
    matches!(FileKind::of_name(name_bytes(file)), FileKind::Code | FileKind::Data)
}

/// Each file comes with what was named: itself, or a folder above it.
fn claim_of(named: Vec<(&PathBuf, PathBuf)>) -> Option<Claim> {
    let (first, place) = named.first()?;
    let is_one_folder = *first != place && named.iter().all(|(_, other)| other == place);
    Some(match is_one_folder {
        true => Claim::Folder(place.clone()),
        false => Claim::Files(named.into_iter().map(|(file, _)| file.clone()).collect()),
    })
}

/// People wrap their work in folders and zips, so the glob may match at any depth.
fn claim_by_glob(glob: &str, files: &[PathBuf]) -> Claim {
    let built = GlobBuilder::new(&format!("**/{glob}"))
        .case_insensitive(true)
        .literal_separator(true)
        .build();
    let named = built.iter().flat_map(|built| {
        let matcher = built.compile_matcher();
        files.iter().filter_map(move |file| {
            Some((
                file,
                file.ancestors()
                    .filter(|above| *above != Path::new("") && matcher.is_match(above))
                    .last()?
                    .to_owned(),
            ))
        })
    });
    claim_of(named.collect()).unwrap_or(Claim::Unclear(glob.to_owned()))
}

/// The folders of cases that have turned out to be exercises, or not to be.
#[derive(Default)]
pub(super) struct Levels {
    known: HashMap<PathBuf, Option<Arc<Exercise>>>,
    /// For each student, the names of the sources and of the folders above those.
    names: Vec<HashSet<Words>>,
}

impl Levels {
    /// The innermost exercise that holds the absolute `folder`. It does not depend on which other
    /// cases are in the run, so that one case can be judged again alone.
    pub fn exercise_at(
        &mut self,
        folder: &Path,
        top: &Path,
        students: &[Arc<Student>],
    ) -> Option<Arc<Exercise>> {
        if self.names.is_empty() {
            self.names = students.iter().map(|student| names_of(student)).collect();
        }
        let is_inner =
            |above: &&Path| above.parent().is_some() && (*above == top || !top.starts_with(above));
        let levels = Vec::from_iter(folder.ancestors().take_while(is_inner));
        let found = Vec::from_iter(levels.into_iter().rev().filter_map(|level| {
            if !self.known.contains_key(level) {
                self.known.insert(level.to_owned(), self.look_at(level).map(Arc::new));
            }
            self.known[level].clone()
        }));
        // `lab3` may hold `ex1` and `ex2`, and so may each student's.
        found.iter().rfind(|exercise| exercise.name.is_some()).or(found.last()).cloned()
    }

    fn look_at(&self, folder: &Path) -> Option<Exercise> {
        let name = folder.file_name().filter(|_| may_be_exercise(folder))?;
        let own = words(name);
        let count = |exercise: &Words| {
            self.names
                .iter()
                .filter(|names| names.iter().any(|name| mentions(name, exercise)))
                .count()
        };
        let beside =
            folder.parent()?.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let beside =
            beside.filter(|other| other != folder && other.is_dir() && may_be_exercise(other));
        let mut others = Vec::from_iter(
            beside.take(200).map(|other| words(other.file_name().unwrap_or_default())),
        );
        let is_known = count(&own) > 0;
        others.retain(|other| {
            *other != own && (count(other) > 0 || is_known && are_a_series(other, &own))
        });
        others.sort();
        if others.len() + usize::from(is_known) > 1
            || others.iter().any(|other| are_a_series(other, &own))
        {
            return Some(Exercise {
                name: Some(name.to_string_lossy().into()),
                by: Rule::Name { own, others, is_known },
            });
        }
        is_known
            .then(|| Exercise { name: None, by: Rule::Name { own, others: Vec::new(), is_known } })
    }
}

/// As `ex1` and `ex2` are, even if nobody has done the second.
fn are_a_series(one: &[String], other: &[String]) -> bool {
    matches!((one, other), ([lead, _], [same, _]) if lead == same && LEAD_WORDS.split(' ').any(|word| word == lead))
}

fn may_be_exercise(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !COMMON_NAMES.split(' ').any(|common| common == name)
        && !is_named_by_word(folder)
        && !is_litter(name.as_bytes())
}

fn names_of(student: &Student) -> HashSet<Words> {
    let mut files = Vec::new();
    for part in &student.parts {
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !is_litter(entry.file_name().as_encoded_bytes())
        };
        for entry in
            WalkDir::new(&part.path).into_iter().filter_entry(is_wanted).flatten().take(MOST_LISTED)
        {
            let inner = entry.path().strip_prefix(&part.path).unwrap_or(entry.path());
            let name = PathBuf::from_iter(part.name.iter().chain(inner));
            if is_archive(entry.path()) {
                files.extend(
                    entry_names(entry.path(), MOST_LISTED)
                        .iter()
                        .map(|inner| name.with_extension("").join(inner)),
                );
            } else {
                files.push(name);
            }
        }
    }
    files.retain(|file| is_code(file));
    files.iter().flat_map(|file| names_in(file)).collect()
}

#[cfg(test)]
mod tests {
    use super::{mentions, words};

    #[test]
    fn a_name_mentions_an_exercise_by_whole_words() {
        for (exercise, yes, no) in [
            ("ex1", "ex1 Ex_01 annEx1 ex1-2 EX1_final", "ex10 ex2-1 hex1 ex"),
            ("1", "1 01 q1 Task1 ann_p1", "main-1 11 lab1"),
            ("two-sum", "TwoSum two_sum twosum", "sum two"),
        ] {
            let does = |name: &str| mentions(&words(name.as_ref()), &words(exercise.as_ref()));
            assert!(yes.split(' ').all(does) && !no.split(' ').any(does), "{exercise}");
        }
    }
}
