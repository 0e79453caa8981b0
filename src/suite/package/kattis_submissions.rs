//! The `submissions` folder of a Kattis package, and what each subfolder promises.

use std::path::Path;

use super::add::Submission;
use super::kattis::Kattis;
use super::yaml::Yaml;
use crate::results::Expectation;
use crate::results::Verdict::{self, Ac, Mle, Ole, Pc, Pe, Re, Tle, Wa};
use crate::text::Blob;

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
    // Such a package says how one verdict follows from those of its groups, and that is the one filed.
    let by_groups = is_legacy && kattis.is_scoring && !expected.required.is_empty();
    Some(if by_groups {
        Expectation { by_groups, ..new(&[WRONG, SLOW, CRASH], &[&expected.required]) }
    } else {
        expected
    })
}

pub(super) fn read(kattis: &Kattis, warnings: &mut Vec<String>) -> Result<Vec<Submission>, String> {
    let mut submissions = Vec::new();
    for folder in
        kattis.entries(&kattis.root.join("submissions"))?.iter().filter(|entry| entry.is_dir())
    {
        match folder.file_name().and_then(|name| expectation(name.to_str()?, kattis)) {
            Some(expected) => {
                let (strays, sources): (Vec<_>, Vec<_>) =
                    kattis.entries(folder)?.into_iter().partition(|path| is_binary(path));
                warnings.extend(strays.iter().map(|path| {
                    format!(
                        "{} is a compiled program, so it was not judged",
                        kattis.project.shown(path)
                    )
                }));
                submissions.extend(sources.into_iter().map(|path| Submission {
                    path,
                    language: None,
                    expected: expected.clone(),
                }));
            }
            None => warnings.push(format!(
                "{} is not the name of a verdict, so its submissions were not judged",
                kattis.project.shown(folder)
            )),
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
pub(super) fn refuse_rules(kattis: &Kattis) -> Result<(), String> {
    let file = Yaml::read(&kattis.root.join("submissions/submissions.yaml"), kattis.project)?;
    let globs = file.value.as_object().into_iter().flat_map(|globs| globs.values());
    let mut keys = globs.filter_map(|rules| rules.as_object()).flat_map(|rules| rules.keys());
    match keys.find(|key| !matches!(key.as_str(), "authors" | "model_solution")) {
        Some(key) => Err(file
            .unsupported(&format!("it has the rule `{}`", crate::text::quote(key)))
            + "; name a solution with -s"),
        None => Ok(()),
    }
}
