//! What DOMjudge adds to a package: `domjudge-problem.ini`, and tags in submissions.

use std::path::Path;

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::manifest::Kattis;
use super::submissions::{CRASH, PASS, SLOW, WRONG};
use crate::results::{Expectation, Stops, Verdict, Warning};
use crate::settings::{Layer, Origin};
use crate::suite::package::error::PackageError;
use crate::suite::package::model::time_setting;
use crate::text::{Blob, parse_duration, quote, read_text};

pub const DOMJUDGE_FILE: &str = "domjudge-problem.ini";
const TAG: &str = "@EXPECTED_RESULTS@:";
const LARGEST_SOURCE: usize = 1 << 20;

/// The file's time limit. `has_validator` says that the package brings its own output validator.
pub(super) fn settings(
    kattis: &Kattis,
    has_validator: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Layer>, PackageError> {
    let file = kattis.root.join(DOMJUDGE_FILE);
    if !file.exists() {
        return Ok(None);
    }
    let name = kattis.project.shown(&file);
    let text = read_text(&kattis.project.resolve(&file)?)
        .map_err(|error| kattis.project.unreadable(&file, error))?;
    let mut settings = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let Some((key, value)) = line.split_once('=') else { continue };
        let key = key.trim().to_lowercase();
        let value = value.split(';').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        match &*key {
            "timelimit" => {
                let limit =
                    parse_duration(&quote(value)).map_err(|error| PackageError::Invalid {
                        place: format!("{name}: line {}", index + 1),
                        rule: error.to_string(),
                    })?;
                settings = vec![time_setting("time-limit", limit)];
            }
            "special_compare" | "special_run" if !value.is_empty() && !has_validator => {
                warnings.push(Warning::ProgramOnServer { file: name.clone(), key })
            }
            _ => {}
        }
    }
    Ok(Some(Layer::new(Origin::Package { name }, settings)))
}

/// What a tag in the submission says: its first failure, or its passing, is one of those listed.
pub(super) fn tagged(
    submission: &Path,
    kattis: &Kattis,
) -> Result<Option<Expectation>, PackageError> {
    let files = WalkDir::new(submission).sort_by_file_name().into_iter().flatten();
    let mut readable = files.filter_map(|file| kattis.project.resolve(file.path()).ok());
    let Some(listed) = readable.find_map(|file| tag_in(&file)) else { return Ok(None) };
    let names = Vec::from_iter(listed.split(',').filter_map(|name| name.split_whitespace().next()));
    let mut verdicts = Vec::new();
    for name in &names {
        verdicts.push(verdicts_of(name).ok_or_else(|| PackageError::Invalid {
            place: kattis.project.shown(submission),
            rule: format!("{TAG} names `{}`, which is no verdict", quote(name)),
        })?);
    }
    let required = if verdicts.contains(&PASS) { &[] } else { &verdicts[..] };
    let expected = Expectation::new(&names.join(", "), &[PASS, &verdicts.concat()], required);
    Ok(Some(Expectation { stops: Stops::AtFailure, ..expected }))
}

fn tag_in(file: &Path) -> Option<String> {
    let text = Blob::open(file)
        .and_then(Blob::unmarked)
        .and_then(|blob| blob.slice(0, LARGEST_SOURCE))
        .ok()?
        .to_ascii_uppercase();
    Some(text.split_once_str(TAG)?.1.lines().next()?.to_str_lossy().into_owned())
}

fn verdicts_of(name: &str) -> Option<&'static [Verdict]> {
    Some(match &*name.replace('_', "-") {
        "CORRECT" | "ACCEPTED" => PASS,
        "WRONG-ANSWER" | "NO-OUTPUT" | "PRESENTATION-ERROR" => WRONG,
        "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => SLOW,
        "RUN-ERROR" | "RUN-TIME-ERROR" => CRASH,
        "OUTPUT-LIMIT" => &[Verdict::Ole],
        "MEMORY-LIMIT" => &[Verdict::Mle],
        "COMPILER-ERROR" => &[Verdict::Ce],
        _ => return None,
    })
}
