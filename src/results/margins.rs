//! How far a package's time limit is from the runs that must pass it, and from those that must not.

use std::sync::Arc;
use std::time::Duration;

use super::case_result::CaseResult;
use super::expectation::{Expectation, Stops};
use super::reason::ReasonCode;
use super::report::{PackageLimit, Report};
use super::verdict::Verdict;
use super::warning::Warning;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimedRun {
    /// As if its language had no time factor.
    pub time: Duration,
    /// It would have taken longer.
    pub was_stopped: bool,
    /// It used little CPU time, and `time` is its wall time.
    pub only_waited: bool,
    pub solution: Arc<str>,
}

#[derive(Default)]
pub struct Margins {
    /// The slowest pass of an accepted submission.
    pub slowest_accepted: Option<TimedRun>,
    /// Under a limit below this run, some submission would not be as filed.
    pub floor: Option<TimedRun>,
    /// The shortest TLE. Under a limit above it, that run might get any verdict.
    pub ceiling: Option<TimedRun>,
    /// Of the submissions that must get a TLE and did, the fastest one's longest run.
    pub fastest_too_slow: Option<TimedRun>,
    /// Each submission's slowest run that the limit must be well above.
    fast: Vec<TimedRun>,
    /// Each submission's longest run that should be well above the limit, and by how many times.
    slow: Vec<(TimedRun, f64)>,
}

impl Margins {
    pub fn of(report: &Report, package: &PackageLimit) -> Margins {
        let mut margins = Margins::default();
        let Some(limit) = package.time_limit else { return margins };
        for (standing, results) in report.rows_of(package) {
            if let Some(expected) = &standing.expected {
                margins.add(expected, &results, limit);
            }
        }
        margins
    }

    fn add(&mut self, expected: &Expectation, results: &[&CaseResult], limit: Duration) {
        let longest = |wanted: &dyn Fn(&CaseResult) -> bool| {
            results
                .iter()
                .filter(|result| wanted(result))
                .filter_map(|result| timed(result, limit))
                .max()
        };
        let has_ended =
            |result: &CaseResult| result.verdict != Verdict::Tle && !result.verdict.is_unjudged();
        let is_pass = |result: &CaseResult| matches!(result.verdict, Verdict::Ac | Verdict::Pc);
        let accepted = longest(&|result| expected.is_accepted() && is_pass(result));
        self.slowest_accepted = self.slowest_accepted.take().max(accepted);
        // Where the first failure decides, a TLE before the expected failure would break the
        // filing.
        let required = &expected.own.required;
        let must_get_further = expected.stops == Stops::AtFailure
            && !required.is_empty()
            && !required.contains(&Verdict::Tle);
        let floor = longest(&|result| {
            has_ended(result) && (must_get_further || !expected.permits(Verdict::Tle, &result.case))
        });
        self.floor = self.floor.take().max(floor);
        let too_long = results.iter().filter(|result| result.verdict == Verdict::Tle);
        let too_long = too_long.filter_map(|result| timed(result, limit)).map(|run| {
            // A longer limit would give it more wall time than it was seen to need.
            TimedRun { time: if run.only_waited { limit } else { run.time }, ..run }
        });
        self.ceiling = too_long.chain(self.ceiling.take()).min();
        self.fast
            .extend(longest(&|result| has_ended(result) && expected.must_be_fast_on(&result.case)));
        for rule in expected.all_rules().filter(|rule| rule.needs_tle()) {
            let Some(run) =
                longest(&|result| result.verdict == Verdict::Tle && rule.covers(&result.case))
            else {
                continue;
            };
            if rule.sets_time_limit {
                self.slow.push((run.clone(), expected.margin));
            }
            self.fastest_too_slow = self.fastest_too_slow.take().into_iter().chain([run]).min();
        }
    }

    pub(super) fn warnings(self, package: &PackageLimit) -> Vec<Warning> {
        let limit = package.time_limit.unwrap_or_default();
        let seconds = limit.as_secs_f64();
        let too_near =
            self.fast.into_iter().filter(|run| run.time.as_secs_f64() * package.margin > seconds);
        let mut warnings = Vec::from_iter(too_near.map(|run| Warning::PassNearLimit {
            run,
            limit,
            margin: package.margin.to_string(),
        }));
        let is_near = |(run, margin): &(TimedRun, f64)| {
            !run.was_stopped && run.time.as_secs_f64() < seconds * margin
        };
        let too_near = self.slow.into_iter().filter(is_near);
        warnings.extend(too_near.map(|(run, margin)| Warning::TleNearLimit {
            run,
            limit,
            margin: margin.to_string(),
        }));
        warnings
    }
}

/// A run that only waited counts by its wall time.
fn timed(result: &CaseResult, package_limit: Duration) -> Option<TimedRun> {
    let only_waited = result.verdict == Verdict::Tle && result.cpu <= result.time_limit;
    let time = if only_waited { result.wall? } else { result.cpu? };
    let own_limit = result.time_limit.filter(|own| *own != package_limit && !own.is_zero());
    Some(TimedRun {
        time: own_limit.map_or(time, |own| time.mul_f64(package_limit.div_duration_f64(own))),
        was_stopped: only_waited || result.reason == Some(ReasonCode::CpuTimeStopped),
        only_waited,
        solution: result.solution.clone(),
    })
}
