//! The few sentences that sum a run up, for the terminal, Markdown and HTML.

use serde::Serialize;

use super::wording;
use crate::results::{
    CaseResult, Exit, Margins, PackageLimit, ReasonCode, Report, Standing, Verdict,
    leaves_mark_open,
};
use crate::text::{Size, plural, readable, show_duration};

#[derive(Serialize)]
pub(super) struct Summary {
    /// One word, such as `PASSED`.
    pub outcome: &'static str,
    pub counts: String,
    pub notes: Vec<String>,
}

impl Summary {
    pub fn of(report: &Report) -> Summary {
        let (outcome, counts) = Summary::headline(report);
        let packages = report.packages.iter().flat_map(|package| package_notes(report, package));
        let notes = report
            .taken
            .iter()
            .map(wording::taken)
            .chain(packages)
            .chain(shortfalls(report))
            .chain(score_notes(report))
            .chain(class_notes(report))
            .chain(slowest(report));
        Summary { outcome, counts, notes: notes.map(|note| readable(&note)).collect() }
    }

    /// Its outcome and its counts.
    pub fn headline(report: &Report) -> (&'static str, String) {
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
            "{total}{shard}{elapsed}: {}{}",
            if counts.is_empty() { "nothing to do".to_owned() } else { counts.join(", ") },
            tallies(report)
        );
        (outcome, counts)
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
        (Some(_), None) if standing.counts.keys().any(|verdict| verdict.is_unjudged()) => {
            "not judged"
        }
        (Some(_), None) => "left to merge",
    }
}

pub(super) fn shown_memory(kib: Option<u64>) -> String {
    kib.map(|kib| Size::new(kib.saturating_mul(1024)).to_string()).unwrap_or_default()
}

/// What follows the counts of verdicts.
fn tallies(report: &Report) -> String {
    let strict_warnings = if report.strict { report.warnings.len() } else { 0 };
    let tallies = [
        (report.reused(), "result", "reused"),
        (strict_warnings, "warning", "under --strict"),
        (report.misfiled(), "submission", "not as filed"),
    ];
    let shown = tallies.into_iter().filter(|(count, ..)| *count > 0);
    shown.map(|(count, noun, rest)| format!("; {} {rest}", plural(count, noun))).collect()
}

pub(super) fn shortfalls(report: &Report) -> impl Iterator<Item = String> {
    report.solutions.iter().filter_map(|standing| {
        Some(format!("{}: {}", standing.name, wording::shortfall(standing)?))
    })
}

fn package_notes(report: &Report, package: &PackageLimit) -> Vec<String> {
    let Some(limit) = package.time_limit else { return Vec::new() };
    let of =
        if report.packages.len() > 1 { format!(" of {}", package.name) } else { String::new() };
    let source = wording::time_limit_source(&package.time_limit_source);
    let mut notes = vec![format!("time limit{of}: {} ({source})", show_duration(limit))];
    let margins = Margins::of(report, package);
    if let Some(run) = &margins.slowest_accepted {
        notes.push(format!("slowest accepted: {}, {}", run.solution, show_duration(run.time)));
    }
    if let Some(run) = &margins.fastest_too_slow {
        let ending = if run.was_stopped { " when it was stopped" } else { "" };
        notes.push(format!(
            "fastest too slow: {}, {}{ending}",
            run.solution,
            show_duration(run.time)
        ));
    }
    notes.extend(
        range_of_limits(report, package, &margins)
            .map(|range| format!("every filing holds under a time limit {range}")),
    );
    if report.all_cases && !report.filtered && report.shard.is_none() {
        notes.extend(caught_by_one_case(report, package));
    }
    notes
}

/// `None` unless every submission ran on all that it should, and is as filed.
pub(super) fn range_of_limits(
    report: &Report,
    package: &PackageLimit,
    margins: &Margins,
) -> Option<String> {
    let holds =
        |standing: &Standing| standing.passed == Some(true) || standing.verdict == Verdict::Skip;
    let is_whole = !report.filtered && !report.interrupted && report.shard.is_none();
    if !is_whole || !report.rows_of(package).all(|(standing, _)| holds(standing)) {
        return None;
    }
    let floor = show_duration(margins.floor.as_ref()?.time);
    let Some(ceiling) = &margins.ceiling else { return Some(format!("from {floor} up")) };
    // Only then is a filing known to break above it.
    let is_exact = !ceiling.was_stopped && margins.fastest_too_slow.as_ref() == Some(ceiling);
    let bound = if is_exact { "" } else { "at least " };
    Some(format!("from {floor} to {bound}{}", show_duration(ceiling.time)))
}

/// The wrong submissions that would pass if one case were taken away.
fn caught_by_one_case(report: &Report, package: &PackageLimit) -> Vec<String> {
    let mut notes = Vec::new();
    for (standing, results) in report.rows_of(package) {
        let failures = Vec::from_iter(results.iter().filter(|result| result.verdict.is_failure()));
        if let ([only], Some(true), 2..) = (&failures[..], standing.passed, results.len()) {
            notes.push(format!("only one case catches {}: {}", standing.name, only.case));
        }
    }
    notes
}

/// A table of solutions has the scores already.
fn score_notes(report: &Report) -> Vec<String> {
    let is_shown = |standing: &&Standing| {
        standing.groups.len() + standing.exercises.len() > 0 && report.solutions.len() <= 20
            || !compares_solutions(report)
    };
    let note = |standing: &Standing| {
        let parts = if standing.exercises.is_empty() {
            standing.shown_groups()
        } else {
            standing.shown_exercises()
        };
        let groups = if parts.is_empty() { parts } else { format!(" ({parts})") };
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

/// The students who have no mark yet, and the answers that may be wrong.
fn class_notes(report: &Report) -> Vec<String> {
    const MOST: usize = 50;
    let mut notes = Vec::new();
    if report.students.is_empty() {
        return notes;
    }
    for (standing, mut open) in report.rows().filter(|(standing, _)| standing.student.is_some()) {
        open.retain(|result| leaves_mark_open(result) && result.verdict.is_unjudged());
        open.dedup_by_key(|result| result.exercise.clone());
        let note = |result: &&CaseResult| {
            let exercise =
                result.exercise.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            let message = wording::message_or_meaning(result);
            let why = message.strip_prefix(&format!("{}: ", standing.name)).unwrap_or(&message);
            let place = if result.reason == Some(ReasonCode::NotPrepared) {
                String::new()
            } else {
                format!("{}: ", result.case)
            };
            format!("needs a look: {}{exercise}: {place}{why}", standing.name)
        };
        notes.extend(open.iter().map(note));
    }
    let mut doubts = Vec::from_iter(report.doubted_keys.iter().map(wording::doubted_key));
    for list in [&mut notes, &mut doubts] {
        let more = list.split_off(MOST.min(list.len())).len();
        list.extend((more > 0).then(|| format!("… and {more} more of those")));
    }
    [notes, doubts].concat()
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
