//! The `submissions` folder of a Kattis package, and what each subfolder promises.

use std::path::Path;

use super::manifest::Kattis;
use super::yaml::Yaml;
use crate::results::Verdict::{self, Ac, Mle, Ole, Pc, Pe, Re, Tle, Wa};
use crate::results::{Expectation, Warning};
use crate::suite::package::error::PackageError;
use crate::suite::package::model::Submission;
use crate::text::{Blob, quote};

const WRONG: &[Verdict] = &[Wa, Pe];
const CRASH: &[Verdict] = &[Re, Mle, Ole];
const SLOW: &[Verdict] = &[Tle];
/// To Kattis, a case with a part of its score is accepted.
const PASS: &[Verdict] = &[Ac, Pc];

fn expectation(folder: &str, kattis: &Kattis) -> Option<Expectation> {
    let is_legacy = kattis.is_legacy;
    let new = |permitted: &[&[Verdict]], required: &[&[Verdict]]| {
        Expectation::new(folder, &[permitted, &[PASS]].concat(), required)
    };
    let expected = match folder {
        "accepted" => new(&[], &[]),
        "partially_accepted" => Expectation { partial: true, ..new(&[WRONG, SLOW, CRASH], &[]) },
        "wrong_answer" => new(&[], &[WRONG]),
        "time_limit_exceeded" if is_legacy => new(&[WRONG], &[SLOW]),
        "time_limit_exceeded" => new(&[], &[SLOW]),
        "run_time_error" if is_legacy => new(&[WRONG, SLOW], &[CRASH]),
        "run_time_error" => new(&[], &[CRASH]),
        "rejected" => new(&[], &[WRONG, SLOW, CRASH]),
        "brute_force" => new(&[], &[SLOW, CRASH]),
        _ => return None,
    };
    // In a legacy scoring problem, the folder names the one verdict that the groups add up to.
    // Single cases may then have any verdict.
    let by_groups = is_legacy && kattis.is_scoring && !expected.required.is_empty();
    Some(if by_groups {
        Expectation { by_groups, ..new(&[WRONG, SLOW, CRASH], &[&expected.required]) }
    } else {
        expected
    })
}

pub(super) fn read(
    kattis: &Kattis,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Submission>, PackageError> {
    let mut submissions = Vec::new();
    for folder in
        kattis.entries(&kattis.root.join("submissions"))?.iter().filter(|entry| entry.is_dir())
    {
        let Some(expected) =
            folder.file_name().and_then(|name| expectation(name.to_str()?, kattis))
        else {
            warnings.push(Warning::UnknownSubmissionFolder { file: kattis.project.shown(folder) });
            continue;
        };
        for path in kattis.entries(folder)? {
            if is_binary(&path) {
                warnings.push(Warning::CompiledSubmission { file: kattis.project.shown(&path) });
            } else {
                submissions.push(Submission { path, language: None, expected: expected.clone() });
            }
        }
    }
    Ok(submissions)
}

/// Text has no NUL, unless it is UTF-16 with a mark.
fn is_binary(path: &Path) -> bool {
    Blob::open(path)
        .and_then(Blob::unmarked)
        .and_then(|blob| blob.slice(0, 16))
        .is_ok_and(|start| start.contains(&0))
}

/// `submissions.yaml` may credit authors. Anything else in it would change a verdict.
pub(super) fn refuse_rules(kattis: &Kattis) -> Result<(), PackageError> {
    let file = Yaml::read(&kattis.root.join("submissions/submissions.yaml"), kattis.project)?;
    let globs = file.value.as_object().into_iter().flat_map(|globs| globs.values());
    let mut keys = globs.filter_map(|rules| rules.as_object()).flat_map(|rules| rules.keys());
    match keys.find(|key| !matches!(key.as_str(), "authors" | "model_solution")) {
        Some(key) => {
            Err(PackageError::SubmissionRule { place: file.name.clone(), key: quote(key) })
        }
        None => Ok(()),
    }
}
