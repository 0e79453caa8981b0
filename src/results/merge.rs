//! Reads JSON reports, and joins those of shards into the report of the whole run.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::budget::DetailBudget;
use super::report::{Report, Shard};
use super::skip_rules::{SkipRules, Thoroughness};
use super::verdict::Verdict;
use crate::text::plural;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("not a JSON report of gavel: {0}")]
    NotAReport(serde_json::Error),
    #[error(
        "its format version is {0}, and this gavel reads {known}; upgrade gavel",
        known = Report::VERSION
    )]
    OtherVersion(u32),
    #[error("a damaged report: {0}")]
    Damaged(serde_json::Error),
    #[error("a damaged report: it names a group that it does not have")]
    UnknownGroup,
}

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("no reports were given")]
    NoReports,
    #[error("{0} is a whole run, not a shard")]
    NotAShard(String),
    #[error(
        "{file} is a shard of another run than {first}: their cases, solutions, settings \
             or number of shards differ"
    )]
    OtherRun { file: String, first: String },
    #[error("shard {index}/{count} is repeated: {} and {}", files[0], files[1])]
    Repeated { index: usize, count: usize, files: [String; 2] },
    #[error("shard {index}/{count} is missing")]
    Missing { index: usize, count: usize },
    #[error("the shards do not hold each of the run's {} once", plural(*total, "result"))]
    Incomplete { total: usize },
}

pub fn read_json(json: &[u8]) -> Result<Report, ReadError> {
    /// A newer format may not parse at all, so its version is read alone.
    #[derive(Deserialize)]
    struct Head {
        version: u32,
        #[serde(rename = "results")]
        _results: serde::de::IgnoredAny,
    }
    let Head { version, .. } = serde_json::from_slice(json).map_err(ReadError::NotAReport)?;
    if version != Report::VERSION {
        return Err(ReadError::OtherVersion(version));
    }
    let mut report: Report = serde_json::from_slice(json).map_err(ReadError::Damaged)?;
    let details = report.results.iter_mut().filter_map(|result| result.details.as_mut());
    details.filter_map(|details| details.diff.as_mut()).for_each(|diff| diff.add_missing_marks());
    let groups = &report.groups;
    let is_tree = groups
        .iter()
        .enumerate()
        .all(|(index, group)| group.parent.is_none_or(|parent| parent < index));
    let of_results = report.results.iter().filter_map(|result| result.group);
    let required = groups.iter().flat_map(|group| group.requires.iter().copied());
    let are_known = of_results.chain(required).all(|index| index < groups.len());
    if is_tree && are_known { Ok(report) } else { Err(ReadError::UnknownGroup) }
}

/// Takes each report with the name of its file. One whole report passes through.
pub fn merge(mut reports: Vec<(String, Report)>) -> Result<Report, MergeError> {
    reports.sort_by_key(|(_, report)| report.shard.as_ref().map(|shard| shard.index));
    check_complete(&reports)?;
    let mut reports = reports.into_iter().map(|(_, report)| report);
    let mut whole = reports.next().ok_or(MergeError::NoReports)?;
    for report in reports {
        whole.interrupted |= report.interrupted;
        whole.elapsed = whole.elapsed.max(report.elapsed);
        whole.results.extend(report.results);
        whole.solutions.extend(report.solutions);
        whole.warnings.extend(report.warnings);
    }
    let mut seen = HashSet::default();
    whole.warnings.retain(|warning| seen.insert(warning.clone()));
    whole.is_concluded = whole.shard.is_none();
    let students = whole
        .solutions
        .iter()
        .filter_map(|standing| Some((standing.name.clone(), standing.student.clone()?)));
    whole.students = students.collect();
    if let Some(Shard { total, .. }) = whole.shard.take() {
        whole.results.sort_by_key(|result| result.order);
        if !whole.results.iter().map(|result| result.order).eq(0..total) {
            return Err(MergeError::Incomplete { total });
        }
        treat_as_one_run(&mut whole);
    }
    let entries = whole
        .solutions
        .iter()
        .filter_map(|standing| Some((standing.name.clone(), standing.entry.clone()?)));
    whole.entries = entries.collect();
    whole.conclude(&whole.expectations());
    Ok(whole)
}

/// Skips and trims what a whole run would have. A shard knew only its own results.
fn treat_as_one_run(whole: &mut Report) {
    let expectations = whole.expectations();
    let thoroughness = Thoroughness::new(whole.fail_fast, whole.all_cases);
    let mut skip_rules = SkipRules::new(&whole.groups, &expectations, thoroughness);
    let mut budget = DetailBudget::new(!whole.students.is_empty());
    let mut compile_errors = HashSet::default();
    for result in &mut whole.results {
        skip_rules.admit(result);
        if result.verdict == Verdict::Ce
            && !compile_errors.insert((result.solution.clone(), result.exercise.clone()))
        {
            result.details = None;
        }
        budget.trim(result);
    }
}

/// `reports` are sorted, so a whole run would be the first.
fn check_complete(reports: &[(String, Report)]) -> Result<(), MergeError> {
    let (first_file, first) = match reports {
        [] | [(_, Report { shard: None, .. })] => return Ok(()),
        [(file, Report { shard: None, .. }), ..] => {
            return Err(MergeError::NotAShard(file.clone()));
        }
        [(file, Report { shard: Some(shard), .. }), ..] => (file, shard),
    };
    let count = first.count;
    let mut files = HashMap::default();
    for (file, report) in reports {
        let Some(shard) = &report.shard else { continue };
        let has_same_groups = report.groups.len() == reports[0].1.groups.len();
        if shard.run != first.run || shard.count != count || !has_same_groups {
            return Err(MergeError::OtherRun { file: file.clone(), first: first_file.clone() });
        }
        if let Some(other) = files.insert(shard.index, file) {
            return Err(MergeError::Repeated {
                index: shard.index,
                count,
                files: [other.clone(), file.clone()],
            });
        }
    }
    match (1..=count).find(|index| !files.contains_key(index)) {
        Some(index) => Err(MergeError::Missing { index, count }),
        None => Ok(()),
    }
}
