//! Where cases are looked for when no path is given.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::file_kind::{FileKind, is_litter};
use super::layout::is_named_by_word;
use super::pairing::Partner;
use super::walk::{Found, FoundKind, Reach, Walk};
use crate::results::Warning;
use crate::settings::{Resolver, Settings, normalized};
use crate::text::shown_path;

pub(super) const DEFAULT_FOLDERS: [&str; 3] = ["cases", "test", "tests"];

pub(super) struct DefaultPlace {
    pub folder: PathBuf,
    pub reach: Reach,
}

pub(super) struct DefaultPlaces {
    solutions: Vec<PathBuf>,
    /// Those that exist, in order of preference.
    pub places: Vec<DefaultPlace>,
}

/// Where `gavel stress` saves a finding.
pub struct StressPlace {
    pub folder: PathBuf,
    /// Beside the sources, a finding is named after its own, to tell it from another problem's.
    pub solution_stem: Option<String>,
}

impl DefaultPlaces {
    pub fn new(settings: &Settings) -> DefaultPlaces {
        let named = &settings.solution;
        let in_commands = named.command.iter().filter_map(|command| command.paths().last());
        let solutions = Vec::from_iter(
            named.solution.iter().cloned().chain(in_commands).map(|path| normalized(&path)),
        );
        let folder_of = |path: &PathBuf| {
            if path.is_dir() { path.clone() } else { normalized(path.parent().unwrap_or(path)) }
        };
        let mut beside = Vec::from_iter(solutions.iter().map(folder_of));
        if named.names_a_solution() {
            beside.push(".".into());
        }
        let usual = |folder: &Path| {
            DEFAULT_FOLDERS.map(|name| DefaultPlace {
                folder: normalized(&folder.join(name)),
                reach: Reach::Everything,
            })
        };
        let mut places = Vec::from(usual(Path::new(".")));
        for folder in beside {
            places.extend(usual(&folder));
            places.push(DefaultPlace { folder, reach: Reach::Beside });
        }
        let mut seen = HashSet::default();
        places
            .retain(|place| place.folder.is_dir() && seen.insert(place.folder.canonicalize().ok()));
        DefaultPlaces { solutions, places }
    }

    pub fn has_solution(&self) -> bool {
        self.places.iter().any(|place| place.reach == Reach::Beside)
    }

    /// Looks into one place without adding it to a suite.
    fn peek(&self, place: &DefaultPlace, resolver: &mut Resolver) -> Vec<Found> {
        let mut walk = Walk::default();
        if !place.folder.is_symlink() || resolver.project.resolve(&place.folder).is_ok() {
            walk.search(&place.folder, place.reach, resolver);
        }
        if place.reach == Reach::Beside {
            self.leave_out_other_problems(&mut walk);
        }
        walk.found
    }

    /// A warning for each place after the `chosen` one that has cases too. Where the cases lie
    /// beside the solution, the folders among them count as one such place.
    pub fn unused_after(&self, chosen: usize, resolver: &mut Resolver) -> Vec<Warning> {
        let used = &self.places[chosen];
        let mut unused = Vec::from_iter(
            self.places[chosen + 1..].iter().map(|place| self.peek(place, resolver)),
        );
        if used.reach == Reach::Beside {
            unused.push(
                subfolders(&used.folder).flat_map(|place| self.peek(&place, resolver)).collect(),
            );
        }
        let warning = |mut others: Vec<Found>| {
            others.retain(|found| matches!(found.kind, FoundKind::Case(Partner::Answer(_))));
            others.retain(|found| {
                used.reach == Reach::Beside || !found.path.starts_with(&used.folder)
            });
            let example = shown_path(others.iter().map(|found| &found.path).min()?);
            Some(Warning::OtherPlaceLeftOut {
                count: others.len(),
                example,
                used: shown_path(&used.folder),
            })
        };
        unused.into_iter().filter_map(warning).collect()
    }

    /// A practice folder holds `a.cpp` with `a.in1`, and `b.cpp` with `b.in1`. If the solution has
    /// cases of its own name, those named after another source file are not its own.
    pub fn leave_out_other_problems(&self, walk: &mut Walk) {
        let is_own =
            |found: &Found| found.path.file_stem().is_some_and(|stem| self.is_own_stem(stem));
        if !walk.found.iter().any(is_own) {
            return;
        }
        let before = walk.found.len();
        walk.found.retain(|found| is_own(found) || !self.is_of_another_source(&found.path));
        if walk.found.len() < before {
            walk.warnings.push(Warning::OtherProblemsLeftOut { count: before - walk.found.len() });
        }
    }

    fn is_own_stem(&self, stem: &OsStr) -> bool {
        self.solutions.iter().any(|solution| solution.file_stem() == Some(stem))
    }

    fn is_of_another_source(&self, input: &Path) -> bool {
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        let Some((owner, _)) = name.split_once("-stress-") else {
            let mut extensions = self.solutions.iter().filter_map(|solution| solution.extension());
            return extensions.any(|extension| input.with_extension(extension).exists());
        };
        let is_its_source = |path: PathBuf| {
            path.file_stem() == Some(owner.as_ref()) && FileKind::of(&path) == FileKind::Code
        };
        let entries = std::fs::read_dir(input.with_file_name(".")).into_iter().flatten().flatten();
        !self.is_own_stem(owner.as_ref()) && entries.map(|entry| entry.path()).any(is_its_source)
    }
}

/// Only their own files count, so that a solution in the home folder does not search all of it.
fn subfolders(folder: &Path) -> impl Iterator<Item = DefaultPlace> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let visible = folders.filter(|entry| !is_litter(entry.file_name().as_encoded_bytes()));
    // The files in `in` and `out` were taken with those beside the solution.
    let others =
        visible.map(|entry| normalized(&entry.path())).filter(|path| !is_named_by_word(path));
    others.map(|folder| DefaultPlace { folder, reach: Reach::Beside })
}

/// The place where a finding joins the cases that the solution has.
pub fn stress_place(settings: &Settings, resolver: &mut Resolver) -> StressPlace {
    let defaults = DefaultPlaces::new(settings);
    let Some(place) =
        defaults.places.iter().find(|place| !defaults.peek(place, resolver).is_empty())
    else {
        let existing = DEFAULT_FOLDERS.iter().find(|folder| Path::new(folder).is_dir());
        return StressPlace {
            folder: existing.unwrap_or(&DEFAULT_FOLDERS[0]).into(),
            solution_stem: None,
        };
    };
    let solution_stem = match (place.reach, defaults.solutions.first()) {
        (Reach::Beside, Some(solution)) => {
            solution.file_stem().map(|stem| stem.to_string_lossy().into_owned())
        }
        _ => None,
    };
    StressPlace { folder: place.folder.clone(), solution_stem }
}
