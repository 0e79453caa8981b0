//! Which files a program may count among its own, by naming them.

use std::path::{Path, PathBuf};

use crate::settings::anchored;
use crate::suite::{ProgramSpec, Role, Suite, looks_like_case};

pub struct Ownership<'a> {
    suite: &'a Suite,
    role: Role,
    /// The canonical paths that were named as the program.
    named: Vec<PathBuf>,
    /// The folders of headers and modules that all programs share.
    libraries: Vec<PathBuf>,
}

impl<'a> Ownership<'a> {
    pub fn new(suite: &'a Suite, spec: &ProgramSpec, named: Vec<PathBuf>) -> Ownership<'a> {
        let libraries = spec.languages.values().flat_map(|language| language.search_folders());
        let libraries = libraries.filter_map(|folder| folder.canonicalize().ok()).collect();
        Ownership { suite, role: spec.role, named, libraries }
    }

    pub fn allows(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        self.named.contains(&real) || self.is_in_reach(&real) && !self.is_secret(&real)
    }

    /// Whether a link that was named as a program leads to a case or, if it is a student's, to
    /// another program.
    pub fn is_borrowed(suite: &Suite, spec: &ProgramSpec, target: &Path) -> bool {
        let others = suite.programs.iter().filter(|other| other.source != spec.source);
        let mut others = others.flat_map(ProgramSpec::paths).filter_map(|path| anchored(&path));
        let overlaps = |other: PathBuf| target.starts_with(&other) || other.starts_with(target);
        suite.secrets.is_case(target) || spec.role == Role::Student && others.any(overlaps)
    }

    fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.named.iter().chain(&self.libraries)
    }

    fn is_in_reach(&self, real: &Path) -> bool {
        if self.roots().any(|root| real.starts_with(root)) {
            return true;
        }
        let is_beside = |named: &PathBuf| {
            named.parent().is_some_and(|folder| real.starts_with(folder)) && named.is_file()
        };
        self.role != Role::Student
            && (self.suite.project.contains(real) || self.named.iter().any(is_beside))
    }

    fn is_secret(&self, real: &Path) -> bool {
        let secrets = &self.suite.secrets;
        let is_case = secrets.is_case(real) || looks_like_case(real);
        is_case || self.is_hidden(real) || secrets.is_foreign(real, &self.named)
    }

    /// Whether the shortest way from the program to `real` leads through a name such as `.ssh`.
    fn is_hidden(&self, real: &Path) -> bool {
        let ways = self
            .roots()
            .flat_map(|root| root.ancestors())
            .filter_map(|above| real.strip_prefix(above).ok());
        let shortest = ways.min_by_key(|way| way.iter().count());
        shortest.into_iter().flatten().any(|part| part.as_encoded_bytes().starts_with(b"."))
    }
}
