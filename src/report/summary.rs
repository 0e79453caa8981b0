//! The few sentences that sum a run up, for the terminal, Markdown and HTML.

use std::time::Duration;

use serde::Serialize;

use super::wording;
use crate::results::{Exit, ReasonCode, Report, Standing, Verdict};
use crate::text::{Size, plural, show_duration, visible};

#[derive(Serialize)]
pub(super) struct Summary {
    /// One word, such as `PASSED`.
    pub outcome: &'static str,
    pub counts: String,
    pub notes: Vec<String>,
}

impl Summary {
    pub fn of(report: &Report) -> Summary {
        let outcome = match report.outcome() {
            Exit::Passed => "PASSED",
            Exit::Failed => "FAILED",
            Exit::Unjudged => "INCOMPLETE",
            Exit::Interrupted => "INTERRUPTED",
        };
        let counts: Vec<_> =
            report.counts().iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        let total =
            plural(report.results.len(), if compares_solutions(report) { "run" } else { "case" });
        let shard = report
            .shard
            .as_ref()
            .map(|shard| format!(" of shard {}/{}", shard.index, shard.count))
            .unwrap_or_default();
        let elapsed = report
            .elapsed
            .map(|elapsed| format!(" in {}", show_duration(elapsed)))
            .unwrap_or_default();
        let counts = format!(
            "{total}{shard}{elapsed}: {}",
            if counts.is_empty() { "nothing to do".to_owned() } else { counts.join(", ") }
        );
        let notes =
            package_notes(report).into_iter().chain(score_notes(report)).chain(slowest(report));
        Summary { outcome, counts, notes: notes.map(|note| visible(&note).into_owned()).collect() }
    }
}

/// Whether the run is about solutions more than about cases.
pub(super) fn compares_solutions(report: &Report) -> bool {
    let mut seen = foldhash::HashSet::default();
    let is_filed = report.solutions.iter().any(|standing| standing.expected.is_some());
    let mut shares_cases = || !report.results.iter().all(|result| seen.insert(&*result.case));
    is_filed || report.solutions.len() > 1 && shares_cases()
}

/// What a solution's row says about its expectation.
pub(super) fn filing(standing: &Standing) -> &'static str {
    match (&standing.expected, standing.passed) {
        (None, _) => "",
        (Some(_), Some(true)) => "as filed",
        (Some(_), Some(false)) => "NOT as filed",
        (Some(_), None) if standing.verdict == Verdict::Skip => "skipped",
        (Some(_), None) => "left to merge",
    }
}

pub(super) fn shown_memory(kib: Option<u64>) -> String {
    kib.map(|kib| Size::new(kib.saturating_mul(1024)).to_string()).unwrap_or_default()
}

fn package_notes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    for package in &report.packages {
        let Some(limit) = package.time_limit else { continue };
        let of =
            if report.packages.len() > 1 { format!(" of {}", package.name) } else { String::new() };
        notes.push(format!(
            "time limit{of}: {} ({})",
            show_duration(limit),
            wording::time_limit_source(&package.time_limit_source)
        ));
        let timed = || {
            report
                .submissions_of(package)
                .filter_map(|(standing, expected)| Some((standing.max_cpu?, standing, expected)))
        };
        if let Some((cpu, standing, _)) =
            timed().filter(|entry| entry.2.is_accepted()).max_by_key(|entry| entry.0)
        {
            notes.push(format!("slowest accepted: {}, {}", standing.name, show_duration(cpu)));
        }
        let too_slow = timed().filter(|entry| entry.2.is_too_slow());
        if let Some((time, was_stopped, name)) =
            too_slow.filter_map(|entry| longest_run(report, entry.1)).min()
        {
            notes.push(format!(
                "fastest too slow: {name}, {}{}",
                show_duration(time),
                if was_stopped { " when it was stopped" } else { "" }
            ));
        }
    }
    notes.extend(report.solutions.iter().filter_map(|standing| {
        Some(format!("{}: {}", standing.name, wording::shortfall(standing)?))
    }));
    notes
}

/// A solution's longest run, and whether it was cut short. One that only waited counts by wall
/// time.
fn longest_run<'a>(report: &Report, standing: &'a Standing) -> Option<(Duration, bool, &'a str)> {
    let own = report.results.iter().filter(|result| result.solution == standing.name);
    let runs = own.filter_map(|result| {
        let only_waited = result.verdict == Verdict::Tle && result.cpu <= result.time_limit;
        let time = if only_waited { result.wall? } else { result.cpu? };
        let was_stopped = only_waited || result.reason == Some(ReasonCode::CpuTimeStopped);
        Some((time, was_stopped, &*standing.name))
    });
    runs.max()
}

/// A table of solutions has the scores already.
fn score_notes(report: &Report) -> Vec<String> {
    let is_shown = |standing: &&Standing| {
        !standing.groups.is_empty() && report.solutions.len() <= 20 || !compares_solutions(report)
    };
    let note = |standing: &Standing| {
        let groups = if standing.groups.is_empty() {
            String::new()
        } else {
            format!(" ({})", standing.shown_groups())
        };
        Some(format!("score of {}: {}{groups}", standing.name, standing.shown_score()?))
    };
    report
        .solutions
        .iter()
        .filter(|standing| standing.score.is_some())
        .take(20)
        .filter(is_shown)
        .filter_map(note)
        .collect()
}

fn slowest(report: &Report) -> Option<String> {
    // The notes on a package's submissions say more.
    if !report.packages.is_empty() && compares_solutions(report) {
        return None;
    }
    let slowest = report.results.iter().max_by_key(|result| result.cpu)?;
    let whose =
        if report.solutions.len() > 1 { format!(" ({})", slowest.solution) } else { String::new() };
    let memory = report.solutions.iter().filter_map(|standing| standing.max_memory_kib).max();
    let memory =
        memory.map(|_| format!("; peak memory: {}", shown_memory(memory))).unwrap_or_default();
    Some(format!("slowest: {}{whose}, {}{memory}", slowest.case, show_duration(slowest.cpu?)))
}
