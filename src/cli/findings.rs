//! Where `gavel stress` saves the input that it found, as a new case.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::problems::Problem;
use crate::save::{Existing, draft_for, save};
use crate::settings::normalized;
use crate::stress::Finding;
use crate::suite::{Home, Suite, usual_folder};
use crate::text::shown_path;

pub(super) struct SavePlace {
    pub folder: PathBuf,
    solution_stem: Option<String>,
}

impl SavePlace {
    /// Checked before the search, which may be long. The folder is made only to save something.
    pub fn choose(chosen: Option<PathBuf>, suite: &Suite, home: Home) -> Result<SavePlace> {
        let place = match chosen {
            Some(folder) => SavePlace { folder, solution_stem: None },
            None => {
                // A lone solution needs no folder of its own.
                let folder = if home.is_first { usual_folder() } else { home.folder };
                let solution_stem = home.prefix;
                for link in folder.ancestors().filter(|above| above.is_symlink()) {
                    suite.project.resolve(link)?;
                }
                SavePlace { folder, solution_stem }
            }
        };
        let existing = place.folder.ancestors().find(|above| above.symlink_metadata().is_ok());
        let draft = draft_for(&existing.unwrap_or(Path::new(".")).join("input"));
        draft.with_context(|| format!("cannot save in {}", shown_path(&place.folder)))?;
        Ok(place)
    }

    pub fn stem(&self, problem: Option<Problem>, seed: u64) -> String {
        match self.solution_stem.as_deref().or(problem.map(Problem::name)) {
            Some(owner) => format!("{owner}-stress-{seed}"),
            None => format!("stress-{seed}"),
        }
    }

    /// Under the first of `stem`, `stem-2` and so on that no file has. Returns the input's path
    /// first.
    pub fn save(&self, stem: &str, finding: &Finding) -> io::Result<Vec<PathBuf>> {
        std::fs::create_dir_all(&self.folder)?;
        let mut name = stem.to_owned();
        let mut number = 1;
        loop {
            match save_as(&normalized(&self.folder.join(&name)), finding) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                outcome => return outcome,
            }
            name = format!("{stem}-{number}");
        }
    }
}

fn save_as(name: &Path, finding: &Finding) -> io::Result<Vec<PathBuf>> {
    let is_taken = |extension| name.with_added_extension(extension).symlink_metadata().is_ok();
    if ["in", "out", "ans"].into_iter().any(is_taken) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let mut paths = Vec::new();
    for (extension, contents) in [("in", Some(&finding.input)), ("out", finding.answer.as_ref())] {
        let Some(contents) = contents else { continue };
        let path = name.with_added_extension(extension);
        save(&path, Existing::Keep, |out| contents.write_to(out))?;
        paths.push(path);
    }
    Ok(paths)
}
