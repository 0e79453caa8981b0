//! The place where a solution keeps its cases, and where a new one joins them.

use std::path::{Path, PathBuf};

use super::default_places::{DEFAULT_FOLDERS, DefaultPlaces, Share};
use super::layout::answer_path;
use super::owners::{Owner, is_label, name_of, sources_in};
use super::pairing::Partner;
use super::walk::{Found, FoundKind, Reach};
use crate::settings::{Resolver, Settings, normalized};
use crate::text::natural_key;

pub struct Home {
    /// It may not exist yet.
    pub folder: PathBuf,
    /// Among the cases of other problems, a new one's name must start with this.
    pub prefix: Option<String>,
    /// There are no cases at all, of any problem.
    pub is_first: bool,
    /// The solution has no cases of its own, and is judged on those that are named after others.
    pub is_borrowed: bool,
    cases: Vec<Found>,
    /// The place that `cases` were found in.
    root: PathBuf,
    defaults: DefaultPlaces,
}

impl Home {
    pub fn of(settings: &Settings, resolver: &mut Resolver) -> Home {
        Home::among(DefaultPlaces::new(settings), settings, resolver)
    }

    fn among(defaults: DefaultPlaces, settings: &Settings, resolver: &mut Resolver) -> Home {
        let solution = defaults.solutions.first().and_then(|path| path.file_stem());
        let name = solution.map(|stem| defaults.owners.spelt(&stem.to_string_lossy()));
        let mut is_first = true;
        for (index, place) in defaults.places.iter().enumerate() {
            let root = place.folder.clone();
            let (cases, share) = defaults.peek(place, resolver);
            let (folder, prefix) = match share {
                Share::Own { folder: Some(folder), .. } => (folder, None),
                Share::Own { .. } => (root.clone(), name),
                Share::All if cases.is_empty() => continue,
                Share::All if place.reach == Reach::Beside => (root.clone(), name),
                Share::All => (root.clone(), None),
                Share::Others(others)
                    if defaults.may_borrow(&others)
                        && !defaults.has_own_cases(index + 1, resolver) =>
                {
                    let other = others.into_iter().next().unwrap_or_default();
                    let lender = DefaultPlaces::for_owners(
                        defaults.solutions.clone(),
                        defaults.owners.borrowing(&other),
                        settings,
                    );
                    return Home { is_borrowed: true, ..Home::among(lender, settings, resolver) };
                }
                Share::Others(_) => {
                    is_first = false;
                    continue;
                }
            };
            let is_in_problem = |found: &Found| matches!(defaults.owners.owner_of(&found.path, &root), Owner::Subfolder(folder) if is_label(&name_of(&folder)));
            let is_borrowed = !cases.is_empty() && cases.iter().all(is_in_problem);
            return Home { folder, prefix, is_borrowed, is_first: false, cases, root, defaults };
        }
        let root = usual_folder();
        let folder = normalized(&root.join(name.unwrap_or_default()));
        Home {
            folder,
            prefix: None,
            is_borrowed: false,
            is_first,
            cases: Vec::new(),
            root,
            defaults,
        }
    }

    /// The input and the answer of a new case. They continue the numbers of those that exist.
    pub fn next_case(&self) -> [PathBuf; 2] {
        let is_finding = |found: &&Found| found.path.to_string_lossy().contains("stress-");
        let series = self.cases.iter().filter(|found| !is_finding(found));
        let series = series
            .filter(|found| self.may_hold(&found.path) && renumbered(&found.path, 1).is_some());
        let last = series.max_by_key(|found| natural_key(found.name()));
        let fresh =
            self.prefix.as_ref().map_or("0.in".to_owned(), |prefix| format!("{prefix}-0.in"));
        let fresh = normalized(&self.folder.join(fresh));
        let (input, answer) = match last {
            Some(Found { path, kind: FoundKind::Case(Partner::Answer(answer)), .. }) => {
                (path, Some(answer))
            }
            Some(found) => (&found.path, None),
            None => (&fresh, None),
        };
        let candidate = |step| {
            let input = renumbered(input, step)?;
            let answer = answer.and_then(|answer| renumbered(answer, step));
            Some([input.clone(), answer.unwrap_or_else(|| answer_path(&input))])
        };
        let is_free = |files: &[PathBuf; 2]| {
            let others = ["out", "ans"].map(|extension| files[0].with_extension(extension));
            self.may_hold(&files[0])
                && files.iter().chain(&others).all(|file| file.symlink_metadata().is_err())
        };
        let fallback = || [fresh.clone(), answer_path(&fresh)];
        (1..10_000).filter_map(candidate).find(is_free).unwrap_or_else(fallback)
    }

    /// Whether a case at `input` would be the solution's, and no other's.
    fn may_hold(&self, input: &Path) -> bool {
        let has_own_folder = self.folder != self.root;
        match self.defaults.owners.owner_of(input, &self.root) {
            Owner::Own { .. } => true,
            Owner::Other(_) | Owner::Subfolder(_) => false,
            Owner::Nobody => !has_own_folder && !self.has_named_cases(),
        }
    }

    fn has_named_cases(&self) -> bool {
        let owner = |found: &Found| self.defaults.owners.owner_of(&found.path, &self.root);
        self.prefix.is_some()
            && self.cases.iter().any(|found| matches!(owner(found), Owner::Own { .. }))
    }
}

/// The first of the usual folders that exists, or else the one to make.
pub fn usual_folder() -> PathBuf {
    DEFAULT_FOLDERS
        .iter()
        .find(|folder| Path::new(folder).is_dir())
        .unwrap_or(&DEFAULT_FOLDERS[0])
        .into()
}

/// `path`, with `step` added to the last number in its name.
fn renumbered(path: &Path, step: u64) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (front, after) = name.split_at(name.rfind(is_digit)? + 1);
    let (before, digits) = front.split_at(front.trim_end_matches(is_digit).len());
    let number = digits.parse::<u64>().ok()?.checked_add(step)?;
    Some(path.with_file_name(format!("{before}{number:0width$}{after}", width = digits.len())))
}

/// The sources in the working folder that are each a problem: they have cases of their name, or
/// are named as in a contest.
pub fn problem_sources(settings: &Settings, resolver: &mut Resolver) -> Vec<PathBuf> {
    let mut sources = sources_in(Path::new("."), &settings.languages);
    sources.retain(|source| {
        is_label(&name_of(source))
            || DefaultPlaces::of(vec![source.clone()], settings).has_own_cases(0, resolver)
    });
    sources
}
