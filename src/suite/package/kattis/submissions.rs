//! The `submissions` folder of a Kattis package, and what each subfolder promises.

use std::path::Path;

use super::domjudge;
use super::manifest::Kattis;
use super::rules::{RuleFile, any_verdict};
use crate::results::Verdict::{self, Ac, Mle, Ole, Pc, Pe, Re, Tle, Wa};
use crate::results::{Expectation, Group, Leniency, Stops, Warning};
use crate::suite::file_kind::FileKind;
use crate::suite::package::error::PackageError;
use crate::suite::package::model::{PackageCase, Submission};
use crate::text::Blob;

pub(super) const WRONG: &[Verdict] = &[Wa, Pe];
pub(super) const CRASH: &[Verdict] = &[Re, Mle, Ole];
pub(super) const SLOW: &[Verdict] = &[Tle];
/// To Kattis, a case with a part of its score is accepted.
pub(super) const PASS: &[Verdict] = &[Ac, Pc];

const LEGACY_FOLDERS: [&str; 4] =
    ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];

fn expectation(folder: &str, kattis: &Kattis) -> Option<Expectation> {
    let is_legacy = kattis.is_legacy;
    let new = |permitted: &[&[Verdict]], required: &[&[Verdict]]| {
        Expectation::new(folder, &[permitted, &[PASS]].concat(), required)
    };
    let mut expected = match folder {
        "accepted" => new(&[], &[]),
        "partially_accepted" => {
            Expectation { partial: true, by_score: !is_legacy, ..new(&[WRONG, SLOW, CRASH], &[]) }
        }
        "wrong_answer" => new(&[], &[WRONG]),
        "time_limit_exceeded" if is_legacy => new(&[WRONG], &[SLOW]),
        "time_limit_exceeded" => new(&[], &[SLOW]),
        "run_time_error" if is_legacy => new(&[WRONG, SLOW], &[CRASH]),
        "run_time_error" => new(&[], &[CRASH]),
        "rejected" => new(&[], &[WRONG, SLOW, CRASH]),
        "brute_force" => new(&[], &[SLOW, CRASH]),
        _ => return None,
    };
    // In the newer format, every submission that may not get a TLE bounds the limit from below.
    expected.own.sets_time_limit |= !is_legacy && !expected.own.permits(Tle);
    // In a legacy scoring problem, the folder names the one verdict that the groups add up to.
    // Single cases may then have any verdict.
    let by_groups = is_legacy && kattis.is_scoring && !expected.own.required.is_empty();
    Some(if by_groups {
        Expectation { by_groups, ..new(&[WRONG, SLOW, CRASH], &[&expected.own.required]) }
    } else {
        expected
    })
}

pub(super) fn read(
    kattis: &Kattis,
    groups: &[Group],
    cases: &[PackageCase],
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Submission>, PackageError> {
    let top = kattis.root.join("submissions");
    let rules = RuleFile::read(kattis, groups, cases)?;
    let mut submissions = Vec::new();
    let mut names = Vec::new();
    for folder in kattis.entries(&top)? {
        if !folder.is_dir() {
            let is_program = FileKind::of(&folder) == FileKind::Code;
            warnings.extend(
                is_program
                    .then(|| Warning::UnfiledSubmission { file: kattis.project.shown(&folder) }),
            );
            continue;
        }
        let mut unfiled = Vec::new();
        let judged_before = submissions.len();
        for path in kattis.entries(&folder)? {
            let name = path.strip_prefix(&top).unwrap_or(&path).to_owned();
            if is_binary(&path) {
                warnings.push(Warning::CompiledSubmission { file: kattis.project.shown(&path) });
            } else if let Some(submission) = filed(&path, &name, kattis, &rules)? {
                submissions.push(with_stop(submission, kattis, groups));
            } else {
                unfiled.push(Warning::UnfiledSubmission { file: kattis.project.shown(&path) });
            }
            names.push(name);
        }
        if submissions.len() == judged_before && !unfiled.is_empty() {
            unfiled =
                vec![Warning::UnknownSubmissionFolder { file: kattis.project.shown(&folder) }];
        }
        warnings.append(&mut unfiled);
    }
    warnings.extend(rules.idle_globs(&names)?);
    Ok(submissions)
}

/// `None` if nothing says what it must get. `name` is its path under `submissions`.
fn filed(
    path: &Path,
    name: &Path,
    kattis: &Kattis,
    rules: &RuleFile,
) -> Result<Option<Submission>, PackageError> {
    let folder = name.parent().unwrap_or(name).to_string_lossy();
    // DOMjudge ignores a tag in the folders of the legacy format.
    let tagged =
        if LEGACY_FOLDERS.contains(&&*folder) { None } else { domjudge::tagged(path, kattis)? };
    let known = tagged.or_else(|| expectation(&folder, kattis));
    let is_known = known.is_some();
    let expected = known.unwrap_or_else(|| Expectation {
        own: any_verdict(),
        ..Expectation::new(&folder, &[], &[])
    });
    let mut submission =
        Submission { path: path.to_owned(), language: None, entry: None, expected };
    let has_rule = rules.apply(name, &mut submission)?;
    Ok((is_known || has_rule).then_some(submission))
}

/// Kattis judges a legacy pass-fail problem up to the first failure, unless its groups say more.
fn with_stop(mut submission: Submission, kattis: &Kattis, groups: &[Group]) -> Submission {
    let expected = &mut submission.expected;
    let is_plain =
        groups.iter().all(|group| group.leniency == Leniency::AllAccepted && !group.ignored);
    let has_rules = !expected.rules.is_empty() || expected.own.message.is_some();
    let goes_by_first_failure = expected.stops == Stops::AtFailure || kattis.is_legacy && is_plain;
    expected.stops = Stops::Never;
    if goes_by_first_failure && !kattis.is_scoring && !has_rules {
        expected.stops = Stops::AtFailure;
    } else {
        expected.stop_at_tle(kattis.is_scoring);
    }
    submission
}

/// Text has no NUL, unless it is UTF-16 with a mark.
fn is_binary(path: &Path) -> bool {
    Blob::open(path)
        .and_then(Blob::unmarked)
        .and_then(|blob| blob.slice(0, 16))
        .is_ok_and(|start| start.contains(&0))
}
