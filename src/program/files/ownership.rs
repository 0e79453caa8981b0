//! Which files a program may count among its own, by importing them.

use std::path::{Path, PathBuf};

use crate::os::RealPath;
use crate::suite::{Suite, looks_like_case};

/// All paths are canonical.
#[derive(Clone)]
pub struct Ownership<'a> {
    pub suite: &'a Suite,
    /// What was named as the program.
    pub named: Vec<PathBuf>,
    /// Its private copy, all of which is its own.
    pub copy: Option<PathBuf>,
    /// The folders of headers and modules that it is given.
    pub libraries: Vec<PathBuf>,
    /// It has nothing else of the project.
    pub is_isolated: bool,
}

impl<'a> Ownership<'a> {
    pub fn in_place(suite: &'a Suite, named: Vec<PathBuf>) -> Ownership<'a> {
        Ownership { suite, named, copy: None, libraries: Vec::new(), is_isolated: false }
    }

    pub fn isolated(suite: &'a Suite, copy: &Path) -> Ownership<'a> {
        let copy = Some(copy.to_owned());
        Ownership { suite, named: Vec::new(), copy, libraries: Vec::new(), is_isolated: true }
    }

    pub fn allows(&self, path: &Path) -> bool {
        let Ok(real) = path.real() else { return false };
        let is_copied = self.copy.as_ref().is_some_and(|copy| real.starts_with(copy));
        is_copied || self.named.contains(&real) || self.is_in_reach(&real) && !self.is_secret(&real)
    }

    /// The folders in which it may look for code: its own, each above it in the project, and the
    /// project's top.
    pub fn project_folders(&self) -> Vec<PathBuf> {
        if self.is_isolated {
            return Vec::new();
        }
        let top = self.suite.project.top();
        let mut folders = Vec::new();
        for named in &self.named {
            let own = if named.is_dir() { named } else { named.parent().unwrap_or(named) };
            let above = own.ancestors().skip(1).take_while(|above| above.starts_with(top));
            folders.extend([own].into_iter().chain(above).map(Path::to_owned));
        }
        folders.push(top.to_owned());
        folders.dedup();
        folders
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
        !self.is_isolated && (self.suite.project.contains(real) || self.named.iter().any(is_beside))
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
