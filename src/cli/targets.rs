//! Sorts the paths on the command line into solutions and places to look for cases.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::os::{self, RealPath};
use crate::program::is_source_file;
use crate::settings::{Assignment, Layer, Origin, Resolver};
use crate::suite::{self, Suite, looks_like_case};
use crate::text::shown_path;

pub(super) struct Targets {
    /// The flags, as they were typed.
    pub flags: Vec<Assignment>,
    /// The paths that are solutions.
    pub sources: Vec<PathBuf>,
    pub places: Vec<PathBuf>,
}

impl Targets {
    pub fn new(paths: Vec<PathBuf>, flags: Layer) -> Result<Targets> {
        let mut resolver = Resolver::new(flags.clone(), &paths)?;
        let (sources, places) =
            paths.into_iter().partition(|path| is_solution(path, &mut resolver));
        let targets = Targets { flags: flags.assignments, sources, places };
        for path in targets.layer().named_paths() {
            ensure!(path.exists(), "{}: no such file or folder", shown_path(&path));
        }
        Ok(targets)
    }

    /// The flags, with `-s` for each source.
    fn layer(&self) -> Layer {
        let sources = self.sources.iter().map(|path| Assignment::new("solution", path));
        Layer::new(Origin::Flag, sources.chain(self.flags.clone()).collect())
    }

    pub fn names_a_solution(&self) -> bool {
        !self.sources.is_empty() || self.flags.iter().any(Assignment::names_a_solution)
    }

    pub fn resolver(&self) -> Result<Resolver> {
        Ok(Resolver::new(self.layer(), &self.places)?)
    }

    pub fn suite(&self) -> Result<Suite> {
        Ok(suite::find(&self.places, self.resolver()?)?)
    }
}

fn is_solution(path: &Path, resolver: &mut Resolver) -> bool {
    if path.is_dir() {
        return false;
    }
    // An input may start with `#!` too.
    let is_script = os::is_script(path) && !looks_like_case(path);
    if is_script || os::is_compiled(path) || path.ends_with("Cargo.toml") {
        return true;
    }
    // Settings can add a language, so they decide what a source file is.
    let own_folder = path.real().ok().and_then(|real| Some(real.parent()?.to_owned()));
    let mut folders = own_folder.into_iter().chain([resolver.project.current().to_owned()]);
    folders.any(|folder| is_source_file(path, &resolver.at_or_base(&folder).languages))
}
