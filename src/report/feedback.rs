//! A page for each student, with that student's results alone.

use std::io;
use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;

use super::html;
use crate::results::{Report, Signature};
use crate::save::{Existing, save};
use crate::text::shown_path;

const LONGEST_NAME: usize = 60;

pub(super) fn write(report: &Report, folder: &Path) -> io::Result<()> {
    let rows = Vec::from_iter(report.rows());
    // Some file systems do not tell `Ann` from `ann`.
    let mut namesakes: HashMap<String, usize> = HashMap::default();
    for (standing, _) in &rows {
        *namesakes.entry(file_stem(&standing.name).to_lowercase()).or_default() += 1;
    }
    let written = rows.par_iter().map(|(standing, results)| {
        let mut stem = file_stem(&standing.name);
        if namesakes[&stem.to_lowercase()] > 1 {
            stem = format!("{stem}-{}", &blake3::hash(standing.name.as_bytes()).to_hex()[..8]);
        }
        let path = folder.join(stem + ".html");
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
    let is_unsafe = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    solution
        .trim_start_matches('.')
        .chars()
        .take(LONGEST_NAME)
        .collect::<String>()
        .replace(is_unsafe, "_")
}
