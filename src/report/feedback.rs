//! A page for each student, with that student's results alone.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::html;
use crate::results::{Report, Signature, Warning};
use crate::save::{Existing, save};
use crate::text::shown_path;

const LONGEST_NAME: usize = 60;

/// The page of each row.
fn paths(report: &Report, folder: &Path) -> Vec<PathBuf> {
    let names = Vec::from_iter(report.rows().map(|(standing, _)| &standing.name));
    // Some file systems do not tell `Ann` from `ann`.
    let mut namesakes: HashMap<String, usize> = HashMap::default();
    for name in &names {
        *namesakes.entry(file_stem(name).to_lowercase()).or_default() += 1;
    }
    let paths = names.iter().map(|name| {
        let mut stem = file_stem(name);
        if namesakes[&stem.to_lowercase()] > 1 {
            stem = format!("{stem}-{}", &blake3::hash(name.as_bytes()).to_hex()[..8]);
        }
        folder.join(stem + ".html")
    });
    paths.collect()
}

/// The pages in `folder` that `write` would leave as they are.
pub(super) fn old_pages(report: &Report, folder: &Path) -> Vec<Warning> {
    let own = HashSet::from_iter(paths(report, folder));
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let old = BTreeSet::from_iter(
        files.filter(|file| !own.contains(file) && Signature::HTML.is_of(file)),
    );
    old.iter().map(|file| Warning::OldPage { file: shown_path(file) }).collect()
}

pub(super) fn write(report: &Report, folder: &Path) -> io::Result<()> {
    let rows = Vec::from_iter(report.rows());
    let written = rows.par_iter().zip(paths(report, folder)).map(|((standing, results), path)| {
        if path.symlink_metadata().is_ok() && !Signature::HTML.is_of(&path) {
            return Err(io::Error::other(format!(
                "{} is no page of gavel's, and was kept",
                shown_path(&path)
            )));
        }
        save(&path, Existing::Replace, |out| {
            html::write(&report.for_student(standing, results), out)
        })
    });
    // One that fails must not cost the others.
    written.collect::<Vec<_>>().into_iter().collect()
}

fn file_stem(solution: &str) -> String {
    crate::os::portable_name(&String::from_iter(
        solution.trim_start_matches('.').chars().take(LONGEST_NAME),
    ))
}
