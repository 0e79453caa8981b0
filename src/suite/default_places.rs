//! Where cases are looked for when no path is given, and which of them are the solution's.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::error::FindError;
use super::file_kind::is_litter;
use super::layout::is_named_by_word;
use super::owners::{Owner, Owners, is_label};
use super::pairing::Partner;
use super::walk::{Found, FoundKind, Reach, Walk};
use crate::os::RealPath;
use crate::results::{Taken, Warning};
use crate::settings::{Resolver, Settings, normalized};
use crate::text::shown_path;

pub(super) const DEFAULT_FOLDERS: [&str; 3] = ["cases", "test", "tests"];

pub(super) struct DefaultPlace {
    pub folder: PathBuf,
    pub reach: Reach,
    /// It is named after a solution, so all that it holds is that solution's.
    pub is_own: bool,
}

pub(super) struct DefaultPlaces {
    pub solutions: Vec<PathBuf>,
    pub owners: Owners,
    /// Those that exist, in order of preference.
    pub places: Vec<DefaultPlace>,
}

/// What the solution makes of the cases in one place.
pub(super) enum Share {
    /// Nothing there is named after it, and it is judged on whatever is.
    All,
    /// Only what is named after it, or after nothing, is left. `folder` is its own, if it has one.
    Own { folder: Option<PathBuf>, left_out: Vec<(PathBuf, Owner)> },
    /// Every case is another source's. They are all left.
    Others(HashSet<String>),
}

impl DefaultPlaces {
    pub fn new(settings: &Settings) -> DefaultPlaces {
        let named = &settings.solution;
        let in_commands = named.command.iter().filter_map(|command| command.paths().last());
        let solutions = Vec::from_iter(
            named.solution.iter().cloned().chain(in_commands).map(|path| normalized(&path)),
        );
        DefaultPlaces::of(solutions, settings)
    }

    pub fn of(solutions: Vec<PathBuf>, settings: &Settings) -> DefaultPlaces {
        let mut tops = Vec::from_iter(solutions.iter().map(|path| path.with_file_name(".")));
        tops.extend((!tops.is_empty()).then(|| PathBuf::from(".")));
        let places = tops
            .iter()
            .flat_map(|top| DEFAULT_FOLDERS.iter().chain(&["."]).map(|name| top.join(name)));
        let owners = Owners::new(&solutions, &Vec::from_iter(places), &settings.languages);
        DefaultPlaces::for_owners(solutions, owners, settings)
    }

    pub fn for_owners(
        solutions: Vec<PathBuf>,
        owners: Owners,
        settings: &Settings,
    ) -> DefaultPlaces {
        let folder_of = |path: &PathBuf| {
            if path.is_dir() { path.clone() } else { normalized(path.parent().unwrap_or(path)) }
        };
        let mut beside = Vec::from_iter(solutions.iter().map(folder_of));
        if settings.solution.names_a_solution() || !solutions.is_empty() {
            beside.push(".".into());
        }
        let deep = |folder, is_own| DefaultPlace { folder, reach: Reach::Everything, is_own };
        let usual =
            |folder: &Path| DEFAULT_FOLDERS.map(|name| deep(normalized(&folder.join(name)), false));
        let mut places = Vec::from(usual(Path::new(".")));
        for folder in beside {
            places.extend(usual(&folder));
            // A solution that is a folder keeps its cases in one of the usual places.
            let own =
                owners.own_folders_in(&folder).into_iter().filter(|own| !solutions.contains(own));
            places.extend(own.map(|own| deep(own, true)));
            places.push(DefaultPlace { folder, reach: Reach::Beside, is_own: false });
        }
        let mut seen = HashSet::default();
        places.retain(|place| place.folder.is_dir() && seen.insert(place.folder.real().ok()));
        DefaultPlaces { solutions, owners, places }
    }

    pub fn has_solution(&self) -> bool {
        self.places.iter().any(|place| place.reach == Reach::Beside)
    }

    /// Looks into one place without adding it to a suite.
    pub fn peek(&self, place: &DefaultPlace, resolver: &mut Resolver) -> (Vec<Found>, Share) {
        let mut walk = Walk::default();
        if !place.folder.is_symlink() || resolver.project.resolve(&place.folder).is_ok() {
            walk.search(&place.folder, place.reach, resolver);
        }
        let share = self.sort_out(place, &mut walk.found);
        (walk.found, share)
    }

    /// Whether a place, from the one at `first` on, has cases or a folder named after a solution.
    pub fn has_own_cases(&self, first: usize, resolver: &mut Resolver) -> bool {
        let mut places = self.places[first..].iter();
        places.any(|place| matches!(self.peek(place, resolver).1, Share::Own { .. }))
    }

    /// Takes the cases of other problems out of those that were `found` in `place`.
    pub fn sort_out(&self, place: &DefaultPlace, found: &mut Vec<Found>) -> Share {
        if self.solutions.is_empty() || place.is_own && found.is_empty() {
            return Share::All;
        }
        if place.is_own {
            return Share::Own { folder: Some(place.folder.clone()), left_out: Vec::new() };
        }
        let owner = |found: &Found| match found.kind {
            // A package counts as a folder.
            FoundKind::Package { .. } => {
                self.owners.owner_of(&found.path.join("data"), &place.folder)
            }
            FoundKind::Case(_) => self.owners.owner_of(&found.path, &place.folder),
        };
        let owners = Vec::from_iter(found.iter().map(owner));
        let mut folder = owners.iter().find_map(|owner| match owner {
            Owner::Own { folder } => folder.clone(),
            _ => None,
        });
        // An empty folder still says that the others are not the solution's.
        if folder.is_none() && place.reach == Reach::Everything {
            folder = self.owners.own_folders_in(&place.folder).into_iter().next();
        }
        if folder.is_none() && !owners.iter().any(|owner| matches!(owner, Owner::Own { .. })) {
            let others = owners.iter().map(|owner| {
                problem_of(owner)
                    .filter(|_| matches!(owner, Owner::Other(_)) || self.is_other(owner))
            });
            let others: Option<HashSet<String>> = others.collect();
            return others.filter(|others| !others.is_empty()).map_or(Share::All, Share::Others);
        }
        let mut left_out = Vec::new();
        let mut owners = owners.into_iter();
        found.retain(|found| match owners.next() {
            Some(owner @ Owner::Other(_)) => {
                left_out.push((found.path.clone(), owner));
                false
            }
            Some(owner @ Owner::Subfolder(_)) if folder.is_some() => {
                left_out.push((found.path.clone(), owner));
                false
            }
            _ => true,
        });
        Share::Own { folder, left_out }
    }

    /// Whether a case is surely of another problem. In a contest, that one may have no source yet.
    fn is_other(&self, owner: &Owner) -> bool {
        match owner {
            // A solution with another kind of name may be a second one to that problem.
            Owner::Other(name) => self.owners.are_labels() || !is_label(name),
            Owner::Subfolder(_) => {
                self.owners.are_labels() && problem_of(owner).is_some_and(|name| is_label(&name))
            }
            Owner::Own { .. } | Owner::Nobody => false,
        }
    }

    /// Cases that are all named after one other source are for a second solution to its problem,
    /// unless both are named as a contest's problems are.
    pub fn may_borrow(&self, others: &HashSet<String>) -> bool {
        others.len() == 1 && !(self.owners.are_labels() && others.iter().all(|name| is_label(name)))
    }

    pub fn lack_of_cases(&self) -> FindError {
        FindError::NoOwnCases(
            self.solutions.first().map(|path| shown_path(path)).unwrap_or_default(),
        )
    }

    /// What to say of a share of `place`, and a warning if what it leaves out may be the solution's.
    pub fn describe(&self, place: &DefaultPlace, share: Share) -> (Option<Taken>, Option<Warning>) {
        let (folder, left_out) = match share {
            Share::Own { folder, left_out } => (folder, left_out),
            Share::Others(others) => {
                let taken = Taken {
                    folder: shown_path(&place.folder),
                    named_after: others.into_iter().next(),
                    left_out: 0,
                    example: None,
                };
                return (Some(taken), None);
            }
            Share::All => return (None, None),
        };
        let folder_shown = shown_path(folder.as_ref().unwrap_or(&place.folder));
        // `listen` gives every problem a settings file.
        let is_received = folder.as_ref().is_some_and(|folder| folder.join("gavel.toml").exists());
        let is_sure = |owner: &Owner| {
            self.is_other(owner)
                || is_received
                    && match owner {
                        Owner::Subfolder(other) => {
                            other.join("gavel.toml").exists() && self.owners.are_labels()
                        }
                        _ => true,
                    }
        };
        let doubtful = left_out.iter().filter(|(_, owner)| !is_sure(owner));
        let warning = warning_of(doubtful.map(|(path, _)| path), &folder_shown);
        let taken = Taken {
            folder: folder_shown,
            named_after: self
                .solutions
                .first()
                .filter(|_| folder.is_none())
                .map(|path| shown_path(path)),
            left_out: left_out.len(),
            example: left_out.iter().map(|(path, _)| path).min().map(|path| shown_path(path)),
        };
        ((folder.is_some() || !left_out.is_empty()).then_some(taken), warning)
    }

    /// A warning for each place after the `chosen` one that has cases which may be the solution's.
    /// Where the cases lie beside the solution, the folders among them count as one such place.
    pub fn unused_after(&self, chosen: usize, resolver: &mut Resolver) -> Vec<Warning> {
        let used = &self.places[chosen];
        let mut peek = |place: &DefaultPlace| match self.peek(place, resolver) {
            (_, Share::Others(others))
                if others.iter().all(|name| self.is_other(&Owner::Other(name.clone()))) =>
            {
                Vec::new()
            }
            (found, _) => found,
        };
        let mut unused = Vec::from_iter(self.places[chosen + 1..].iter().map(&mut peek));
        if used.reach == Reach::Beside {
            let is_other = |place: &DefaultPlace| {
                self.is_other(&self.owners.owner_of(&place.folder.join("case"), &used.folder))
            };
            let folders = subfolders(&used.folder).filter(|place| !is_other(place));
            unused.push(folders.flat_map(|place| peek(&place)).collect());
        }
        let warning = |mut others: Vec<Found>| {
            others.retain(|found| matches!(found.kind, FoundKind::Case(Partner::Answer(_))));
            others.retain(|found| {
                used.reach == Reach::Beside || !found.path.starts_with(&used.folder)
            });
            warning_of(others.iter().map(|found| &found.path), &shown_path(&used.folder))
        };
        unused.into_iter().filter_map(warning).collect()
    }
}

fn problem_of(owner: &Owner) -> Option<String> {
    match owner {
        Owner::Other(name) => Some(name.clone()),
        Owner::Subfolder(folder) => Some(folder.file_name()?.to_string_lossy().to_lowercase()),
        Owner::Own { .. } | Owner::Nobody => None,
    }
}

fn warning_of<'a>(
    inputs: impl Iterator<Item = &'a PathBuf> + Clone,
    used: &str,
) -> Option<Warning> {
    let example = shown_path(inputs.clone().min()?);
    Some(Warning::OtherPlaceLeftOut { count: inputs.count(), example, used: used.to_owned() })
}

/// Only their own files count, so that a solution in the home folder does not search all of it.
fn subfolders(folder: &Path) -> impl Iterator<Item = DefaultPlace> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let visible = folders.filter(|entry| !is_litter(entry.file_name().as_encoded_bytes()));
    // The files in `in` and `out` were taken with those beside the solution.
    let others =
        visible.map(|entry| normalized(&entry.path())).filter(|path| !is_named_by_word(path));
    others.map(|folder| DefaultPlace { folder, reach: Reach::Beside, is_own: false })
}
