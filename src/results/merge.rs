//! Joins the reports of shards into the report of the whole run.

use anyhow::{Context, Result, bail, ensure};
use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::{DetailBudget, Gate, Report, Shard, Verdict};
use crate::text::plural;

impl Report {
    pub fn from_json(json: &[u8]) -> Result<Report> {
        /// A newer format may not parse at all, so its version is read alone.
        #[derive(Deserialize)]
        struct Head {
            version: u32,
            #[serde(rename = "results")]
            _results: serde::de::IgnoredAny,
        }
        let Head { version, .. } =
            serde_json::from_slice(json).context("not a JSON report of gavel")?;
        ensure!(
            version == Report::VERSION,
            "its format version is {version}, and this gavel reads {}; upgrade gavel",
            Report::VERSION
        );
        let report: Report = serde_json::from_slice(json).context("a damaged report")?;
        let groups = &report.groups;
        let is_tree = groups
            .iter()
            .enumerate()
            .all(|(index, group)| group.parent.is_none_or(|parent| parent < index));
        let mut named = report.results.iter().filter_map(|result| result.group);
        let mut required = groups.iter().flat_map(|group| &group.requires);
        let is_known =
            named.all(|index| index < groups.len()) && required.all(|&index| index < groups.len());
        ensure!(is_tree && is_known, "a damaged report: it names a group that it does not have");
        Ok(report)
    }
}

/// Takes each report with the name of its file. One whole report passes through.
pub fn merge(mut reports: Vec<(String, Report)>) -> Result<Report> {
    reports.sort_by_key(|(_, report)| report.shard.as_ref().map(|shard| shard.index));
    check_complete(&reports)?;
    let mut reports = reports.into_iter().map(|(_, report)| report);
    let mut whole = reports.next().context("no reports were given")?;
    for report in reports {
        whole.interrupted |= report.interrupted;
        whole.elapsed = whole.elapsed.max(report.elapsed);
        whole.results.extend(report.results);
        whole.solutions.extend(report.solutions);
        whole.warnings.extend(report.warnings);
    }
    let mut seen = HashSet::default();
    whole.warnings.retain(|warning| seen.insert(warning.clone()));
    whole.results.sort_by_key(|result| result.order);
    if let Some(Shard { total, .. }) = whole.shard.take() {
        let is_whole = whole.results.iter().map(|result| result.order).eq(0..total);
        ensure!(
            is_whole,
            "the shards do not hold each of the run's {} once",
            plural(total, "result")
        );
    }
    let (mut gate, mut budget) =
        (Gate::new(&whole.groups, whole.fail_fast), DetailBudget::default());
    let mut compile_errors = HashSet::default();
    for result in &mut whole.results {
        gate.admit(result);
        if result.verdict == Verdict::Ce && !compile_errors.insert(result.solution.clone()) {
            result.details = None;
        }
        budget.trim(result);
    }
    whole.conclude(&whole.expectations());
    Ok(whole)
}

fn check_complete(reports: &[(String, Report)]) -> Result<()> {
    let (first_file, first) = match reports {
        [] | [(_, Report { shard: None, .. })] => return Ok(()),
        [(file, Report { shard: None, .. }), ..] => bail!("{file} is a whole run, not a shard"),
        [(file, Report { shard: Some(shard), .. }), ..] => (file, shard),
    };
    let mut files = HashMap::default();
    for (file, report) in reports {
        let Some(shard) = &report.shard else { continue };
        ensure!(
            (&shard.run, shard.count, report.groups.len())
                == (&first.run, first.count, reports[0].1.groups.len()),
            "{file} is a shard of another run than {first_file}: their cases, solutions, settings or number of shards differ"
        );
        if let Some(other) = files.insert(shard.index, file) {
            bail!("shard {}/{} is repeated: {other} and {file}", shard.index, shard.count);
        }
    }
    match (1..=first.count).find(|index| !files.contains_key(index)) {
        Some(index) => bail!("shard {index}/{} is missing", first.count),
        None => Ok(()),
    }
}
