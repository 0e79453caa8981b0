//! Sorts the paths on the command line into solutions and places to look for cases.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::program::is_source_file;
use crate::settings::{Config, Options};
use crate::suite::{Suite, looks_like_case};
use crate::text::{Blob, shown_path};

#[derive(Clone)]
pub(super) struct Targets {
    pub options: Options,
    /// The paths that were solutions. They are in `options` too.
    pub sources: Vec<PathBuf>,
    pub places: Vec<PathBuf>,
}

impl Targets {
    pub fn new(paths: Vec<PathBuf>, mut options: Options) -> Result<Targets> {
        let mut config = Config::new(options.clone(), &paths)?;
        let mut is_solution = |path: &PathBuf| {
            // Settings can add a language, so they decide what a source file is.
            let folders = [
                path.canonicalize().ok().and_then(|real| Some(real.parent()?.to_owned())),
                Some(config.project.current().to_owned()),
            ];
            let is_source = || {
                folders.iter().flatten().any(|folder| {
                    is_source_file(
                        path,
                        &config.at(folder).map(|settings| settings.languages()).unwrap_or_default(),
                    )
                })
            };
            !path.is_dir() && (path.ends_with("Cargo.toml") || is_runnable(path) || { is_source }())
        };
        let (sources, places): (Vec<_>, Vec<_>) = paths.into_iter().partition(&mut is_solution);
        options.solution.solution.splice(..0, sources.clone());
        for path in options.named_paths() {
            ensure!(path.exists(), "{}: no such file or folder", shown_path(&path));
        }
        Ok(Targets { options, sources, places })
    }

    pub fn config(&self) -> Result<Config> {
        Config::new(self.options.clone(), &self.places)
    }

    pub fn suite(&self) -> Result<Suite> {
        Suite::find(&self.places, self.config()?)
    }
}

/// A compiled program or a script. An input may start with `#!` too.
fn is_runnable(path: &Path) -> bool {
    let start = Blob::open(path).and_then(|blob| blob.slice(0, 4)).unwrap_or_default();
    crate::os::is_compiled(path) || start.starts_with(b"#!") && !looks_like_case(path)
}
