//! Lists the students of a class. Every entry becomes part of a student's work, or gets a warning.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use globset::GlobBuilder;

use super::exercise::{Exercise, Levels};
use super::names::{self, Named};
use crate::os::RealPath;
use crate::results::{Identity, Warning, is_report};
use crate::settings::{ClassPath, Settings, anchored};
use crate::suite::archive::{is_archive, unpack};
use crate::suite::default_places::DEFAULT_FOLDERS;
use crate::suite::error::CaseError;
use crate::suite::file_kind::is_litter;
use crate::suite::layout::looks_like_case;
use crate::suite::model::Suite;
use crate::text::{Blob, natural_key, shown_path};

/// What systems and tools leave in any folder, and no student hands in.
const NEVER_HANDED_IN: &str =
    ".git .gitignore .gitkeep .keep .DS_Store __MACOSX Thumbs.db desktop.ini gavel.toml";

pub struct Class {
    /// The folder that holds the students, which may be that of an unpacked zip.
    pub folder: PathBuf,
    pub students: Vec<Arc<Student>>,
    /// What a pattern has said of each student's files. It takes the place of any guess.
    chosen: Option<String>,
    is_pattern: bool,
    levels: Levels,
    by_pattern: HashMap<Option<OsString>, Arc<Exercise>>,
}

#[derive(Debug, PartialEq)]
pub struct Student {
    /// What reports call the student's solution.
    pub row: Arc<str>,
    pub identity: Identity,
    /// At least one.
    pub parts: Vec<Part>,
}

impl Student {
    /// Nothing but its own name says whose it is.
    pub fn is_one_loose_file(&self) -> bool {
        matches!(&self.parts[..], [only] if only.path.file_name() == Some(only.name.as_os_str()))
    }
}

/// A file or folder that a student has handed in.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub path: PathBuf,
    /// Its place within the submission. Empty for a folder that is all of it.
    pub name: PathBuf,
}

impl Class {
    pub(in crate::suite) fn read(
        typed: &Path,
        settings: &Settings,
        suite: &mut Suite,
    ) -> Result<Class, CaseError> {
        let ClassPath { root, students: levels, within } = ClassPath::of(typed);
        let folder = if is_archive(&root) { unpacked(&root, suite)? } else { root.clone() };
        let mut left_out = Vec::new();
        let mut entries = vec![folder.clone()];
        for level in if levels.is_empty() { vec!["*".to_owned()] } else { levels.clone() } {
            let glob = GlobBuilder::new(&level).build()?.compile_matcher();
            let mut inner = Vec::new();
            for entry in entries {
                match entry.read_dir() {
                    Ok(listed) => inner.extend(listed.flatten().map(|entry| entry.path())),
                    Err(error) if entry == folder => {
                        return Err(suite.project.unreadable(&entry, error).into());
                    }
                    Err(_) => left_out.push(entry),
                }
            }
            inner.retain(|entry| !is_ours_or_the_systems(entry, settings));
            left_out.extend(
                inner.extract_if(.., |entry| !glob.is_match(name_of(entry)) || !may_be_work(entry)),
            );
            entries = inner;
        }
        let mut in_sections = Vec::new();
        entries.retain(|entry| {
            section_entries(entry).map(|inner| in_sections.extend(inner)).is_none()
        });
        in_sections.retain(|entry| !is_ours_or_the_systems(entry, settings));
        left_out.extend(in_sections.extract_if(.., |entry| !may_be_work(entry)));
        entries.extend(in_sections);
        left_out.sort();
        let shown = |entry: &PathBuf| Warning::NotAStudent { file: suite.project.shown(entry) };
        suite.warnings.extend(Vec::from_iter(left_out.iter().map(shown)));
        entries.sort_by_cached_key(|entry| natural_key(entry.as_os_str().as_encoded_bytes()));
        let students = students(&entries, &folder);
        suite.warnings.extend(shared_ids(&students));
        if students.is_empty() {
            return Err(CaseError::EmptyClass(suite.project.shown(typed)));
        }
        Ok(Class {
            folder,
            students,
            chosen: within,
            is_pattern: !levels.is_empty(),
            levels: Levels::default(),
            by_pattern: HashMap::default(),
        })
    }

    /// What the cases in the absolute `folder` are of.
    pub(in crate::suite) fn exercise_at(
        &mut self,
        folder: &Path,
        settings: &Settings,
        top: &Path,
    ) -> Option<Arc<Exercise>> {
        if !self.is_pattern {
            return self.levels.exercise_at(folder, top, &self.students);
        }
        // Each exercise may have a settings file with a pattern of its own.
        let named_by = settings.origin_of("solutions").folder().file_name().filter(|_| {
            settings.origin_of("solutions").folder().real().is_ok_and(|own| folder.starts_with(own))
        });
        let exercise = || Arc::new(Exercise::by_pattern(named_by, self.chosen.clone()));
        Some(self.by_pattern.entry(named_by.map(OsStr::to_owned)).or_insert_with(exercise).clone())
    }
}

fn name_of(entry: &Path) -> String {
    shown_path(entry.file_name().unwrap_or_default().as_ref())
}

/// A folder that holds Moodle's names is a section of the class, and no student.
fn section_entries(entry: &PathBuf) -> Option<Vec<PathBuf>> {
    let is_moodles = |entry: &PathBuf| names::of_moodle(&name_of(entry)).is_some();
    if is_moodles(entry) || entry.is_symlink() {
        return None;
    }
    let inner =
        Vec::from_iter(entry.read_dir().into_iter().flatten().flatten().map(|inner| inner.path()));
    inner.iter().any(is_moodles).then_some(inner)
}

/// A gradebook takes one row for each ID.
fn shared_ids(students: &[Arc<Student>]) -> Vec<Warning> {
    let mut first_with = HashMap::default();
    let shared = students.iter().filter_map(|student| {
        let first = first_with.insert(student.identity.id.as_ref()?, &student.row)?;
        Some(Warning::SharedId { rows: [first.to_string(), student.row.to_string()] })
    });
    shared.collect()
}

/// The folder of the students. A zip of a folder has that folder at its top.
fn unpacked(zip: &Path, suite: &mut Suite) -> Result<PathBuf, CaseError> {
    let unpacked =
        unpack(zip).map_err(|cause| CaseError::ClassArchive(shown_path(zip), cause.into()))?;
    let top = unpacked.path().to_owned();
    suite.project.add_archive(&top, zip);
    zip.real().into_iter().for_each(|zip| suite.secrets.add_file(zip));
    suite.searched.unpacked.push(unpacked);
    let mut entries =
        Vec::from_iter(top.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    entries.retain(|entry| !is_litter(name_of(entry).as_bytes()));
    Ok(match &entries[..] {
        [only]
            if only.is_dir()
                && !only.is_symlink()
                && names::of_moodle(&name_of(only)).is_none() =>
        {
            only.clone()
        }
        _ => top,
    })
}

fn is_ours_or_the_systems(entry: &Path, settings: &Settings) -> bool {
    let name = name_of(entry);
    let is_written = settings.output_paths().any(|path| anchored(path) == anchored(entry));
    let holds_only_reports = || {
        let mut inner = entry.read_dir().into_iter().flatten().flatten().peekable();
        inner.peek().is_some() && inner.all(|file| is_report(&file.path()))
    };
    // A student's own page could be made to look like a report, but has the system's name.
    let is_students = names::of_moodle(&name).or(names::of_canvas(&name)).is_some();
    let is_report = || if entry.is_dir() { holds_only_reports() } else { is_report(entry) };
    NEVER_HANDED_IN.split(' ').any(|listed| listed == name)
        || !is_students && is_report()
        || is_written && entry.read_dir().is_ok_and(|mut inner| inner.next().is_none())
        || settings.keep.as_ref().is_some_and(|kept| anchored(&kept.0) == anchored(entry))
}

fn may_be_work(entry: &Path) -> bool {
    let name = name_of(entry);
    let is_cases = if entry.is_dir() {
        DEFAULT_FOLDERS.contains(&&*name)
    } else {
        looks_like_case(name.as_ref())
    };
    names::of_moodle(&name).or(names::of_canvas(&name)).is_some()
        || !is_cases && !is_litter(name.as_bytes())
}

fn students(entries: &[PathBuf], folder: &Path) -> Vec<Arc<Student>> {
    let names = Vec::from_iter(entries.iter().map(|entry| name_of(entry)));
    // `cs_101_20231234_ann.py` has that shape too, but then everybody would be one student.
    let on_canvas =
        Vec::from_iter(names.iter().filter_map(|name| Some(names::of_canvas(name)?.row)));
    let is_canvas = 2 * on_canvas.len() > names.len()
        && (HashSet::from_iter(&on_canvas).len() > 1 || on_canvas.len() == 1);
    let assignment = assignment_of(entries, folder);
    let mut students: Vec<Student> = Vec::new();
    let mut places = HashMap::default();
    for (entry, name) in entries.iter().zip(&names) {
        let Named { row, name, id, own_name } = names::of_moodle(name)
            .or_else(|| names::of_canvas(name).filter(|_| is_canvas))
            .or_else(|| names::of_classroom(name, assignment.as_ref().filter(|_| entry.is_dir())?))
            .unwrap_or_else(|| names::of_plain(name, entry.is_dir()));
        let row = shown_path(&entry.strip_prefix(folder).unwrap_or(entry).with_file_name(row));
        let place = *places.entry(row.clone()).or_insert(students.len());
        if place == students.len() {
            let identity = Identity { name, id: id.map(str::to_owned) };
            students.push(Student { row: row.into(), identity, parts: Vec::new() });
        }
        let own_name = if matches!(own_name, "." | "..") { "_" } else { own_name };
        let name = if own_name.is_empty() && !entry.is_dir() { "file" } else { own_name };
        students[place].parts.push(Part { path: entry.clone(), name: name.into() });
    }
    for student in &mut students {
        if is_canvas {
            undo_renaming(&mut student.parts);
        }
        keep_apart(&mut student.parts);
    }
    students.into_iter().map(Arc::new).collect()
}

/// What the names of GitHub Classroom's clones start with.
fn assignment_of(entries: &[PathBuf], folder: &Path) -> Option<String> {
    if let Some(assignment) = name_of(&anchored(folder)?).strip_suffix("-submissions") {
        return Some(assignment.to_owned());
    }
    let first = name_of(entries.first()?);
    let mut starts = first.rmatch_indices('-').map(|(at, _)| &first[..=at]);
    let shared =
        starts.find(|start| entries.iter().all(|entry| name_of(entry).starts_with(start)))?;
    let are_clones = entries.len() > 1 && entries.iter().all(|entry| entry.join(".git").exists());
    are_clones.then(|| shared.trim_end_matches('-').to_owned())
}

/// Canvas calls a second upload of `helper.py` `helper-1.py`, which breaks its import.
fn undo_renaming(parts: &mut [Part]) {
    let start = |part: &Part| {
        Blob::open(&part.path).and_then(|file| file.slice(0, 1 << 16)).unwrap_or_default()
    };
    for index in 0..parts.len() {
        let name = parts[index].name.clone();
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        let Some((first, _)) =
            stem.rsplit_once('-').filter(|(_, count)| count.parse::<u8>().is_ok())
        else {
            continue;
        };
        let original = Path::new(first).with_added_extension(name.extension().unwrap_or_default());
        let mut others = parts.iter().filter(|other| other.name != name);
        let is_used = others
            .any(|other| start(other).contains_str(first) && !start(other).contains_str(&*stem));
        let is_numbered_alike = |other: &&Part| {
            other.name.extension() == name.extension()
                && name_of(&other.name).starts_with(&format!("{first}-"))
        };
        let is_alone = parts.iter().filter(is_numbered_alike).count() == 1;
        if is_used && is_alone && parts.iter().all(|other| other.name != original) {
            parts[index].name = original;
        }
    }
}

/// Of two uploads with one name, neither may take the other's place.
fn keep_apart(parts: &mut [Part]) {
    let mut seen = HashSet::default();
    for (index, part) in parts.iter_mut().enumerate() {
        if !seen.insert(part.name.clone()) {
            let stem = part.name.file_stem().unwrap_or_default().to_string_lossy();
            let copy = PathBuf::from(format!("{stem} ({index})"));
            part.name = copy.with_added_extension(part.name.extension().unwrap_or_default());
        }
    }
}
