//! `--keep`, which saves each output and stderr in a folder.

use std::error::Error;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow};

use crate::judge::Outcome;
use crate::os;
use crate::save::{Existing, draft_for, save};
use crate::suite::Suite;
use crate::text::{Blob, shown_path};

const LONGEST_FOLDER_NAME: usize = 60;

/// Makes the folder, before anything runs.
pub(super) fn prepare(folder: &Path) -> Result<()> {
    let draft = fs::create_dir_all(folder).and_then(|()| draft_for(&folder.join("output")));
    draft.map(drop).with_context(|| format!("--keep {} cannot be written", shown_path(folder)))
}

pub(super) fn save_output(
    folder: &Path,
    suite: &Suite,
    outcome: Outcome,
) -> Result<(), Box<dyn Error>> {
    if outcome.case.is_hidden {
        return Ok(());
    }
    let parts = Path::new(&*outcome.case.name).components().filter_map(|part| match part {
        Component::Normal(name) => Some(name),
        Component::ParentDir => Some("_".as_ref()),
        _ => None,
    });
    let name = parts.collect::<PathBuf>().with_added_extension("output");
    let path = folder.join(folder_name(&outcome.result.solution, suite)).join(name);
    let shown = shown_path(&path);
    if is_case_file(&path) {
        return Err(anyhow!("--keep would replace {shown}, which is the answer of a case").into());
    }
    let saved = fs::create_dir_all(path.parent().unwrap_or(folder))
        .and_then(|()| save(&path, Existing::Replace, |out| outcome.output.write_to(out)))
        .and_then(|()| save_stderr(&path.with_extension("stderr"), outcome.stderr));
    Ok(saved.map_err(|error| anyhow!("cannot write {shown}: {error}"))?)
}

/// A run that printed nothing leaves no file, not even that of an earlier run.
fn save_stderr(path: &Path, stderr: Option<&Blob>) -> io::Result<()> {
    match stderr.filter(|stderr| stderr.size() > 0) {
        Some(stderr) => save(path, Existing::Replace, |out| stderr.write_to(out)),
        None if path.is_file() => fs::remove_file(path),
        None => Ok(()),
    }
}

/// A name that was cut, or that another solution would share, ends in a hash.
fn folder_name(solution: &str, suite: &Suite) -> String {
    let flattened =
        |name: &str| os::usable_name(&String::from_iter(name.chars().take(LONGEST_FOLDER_NAME)));
    let name = flattened(solution);
    let is_shared = || {
        suite.programs.iter().any(|other| {
            *other.name != *solution && flattened(&other.name).eq_ignore_ascii_case(&name)
        })
    };
    if name.len() == solution.len() && !name.starts_with('.') && !is_shared() {
        return name;
    }
    let hash = blake3::hash(solution.as_bytes()).to_hex();
    format!("{}-{}", name.trim_start_matches('.'), &hash[..8])
}

fn is_case_file(kept: &Path) -> bool {
    let has_input = |extension| kept.with_extension(extension).exists();
    kept.exists() && ["in", "inp", "input"].into_iter().any(has_input)
}
