//! A package's time limit, derived from its submissions where it states none.

use std::time::Duration;

use foldhash::HashMap;

use super::task::Task;
use crate::results::{CaseResult, PackageLimit, TimeLimitSource};
use crate::suite::{CaseKind, ProgramId, Suite};

/// What a submission may take while the limit is unknown.
pub(super) const PROVISIONAL_LIMIT: Duration = Duration::from_secs(30);

pub(super) struct Calibration<'a> {
    suite: &'a Suite,
    /// One for each of the suite's packages.
    pub limits: Vec<PackageLimit>,
    /// For each package, how many submissions are still being timed.
    pending: Vec<usize>,
    /// By case and solution. These need not be judged again.
    results: HashMap<(usize, Option<ProgramId>), CaseResult>,
}

impl<'a> Calibration<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        let limits = suite.packages.iter().map(|package| {
            let rules = &suite.cases[package.cases.start].rules;
            let stated =
                || TimeLimitSource::Named(rules.settings.origin_of("time-limit").to_string());
            PackageLimit {
                name: package.name.clone(),
                group: package.group,
                time_limit: rules.time_limit,
                time_limit_source: rules
                    .time_limit
                    .map_or(TimeLimitSource::Undetermined, |_| stated()),
                margin: package.timing.pass_margin,
            }
        });
        Calibration {
            suite,
            limits: limits.collect(),
            pending: vec![0; suite.packages.len()],
            results: HashMap::default(),
        }
    }

    /// The tasks of each submission that sets the package's limit. All cases count, whatever the
    /// filter or shard, so that every run derives the same limit.
    pub fn plan(&mut self, package: usize) -> Vec<Vec<Task>> {
        let info = &self.suite.packages[package];
        if self.limits[package].time_limit.is_some() {
            return Vec::new();
        }
        let mut planned = Vec::new();
        for (id, expected) in &info.timed {
            let counts = |&index: &usize| {
                let case = &self.suite.cases[index];
                matches!(case.kind, CaseKind::Test)
                    && case.error.is_none()
                    && expected.must_be_fast_on(&case.name)
            };
            let tasks = info.cases.clone().filter(counts).map(|case| Task {
                case,
                solution: Some(*id),
                order: usize::MAX,
            });
            planned.extend(Some(Vec::from_iter(tasks)).filter(|tasks| !tasks.is_empty()));
        }
        self.pending[package] = planned.len();
        planned
    }

    pub fn is_waiting_for(&self, package: usize) -> bool {
        self.pending[package] > 0
    }

    pub fn add(&mut self, task: &Task, result: CaseResult) {
        self.results.insert((task.case, task.solution), result);
    }

    pub fn take(&mut self, task: &Task) -> Option<CaseResult> {
        let result = self.results.remove(&(task.case, task.solution))?;
        Some(CaseResult { order: task.order, ..result })
    }

    /// One of the package's submissions has been timed. After the last, this derives the limit.
    pub fn finish_one(&mut self, package: usize) {
        self.pending[package] -= 1;
        if self.pending[package] > 0 {
            return;
        }
        let info = &self.suite.packages[package];
        let limit = &mut self.limits[package];
        let mut own = Vec::from_iter(
            self.results.iter_mut().filter(|((case, _), _)| info.cases.contains(case)),
        );
        let is_as_filed = |solution: Option<ProgramId>, result: &CaseResult| {
            let mut timed = info.timed.iter().filter(|(id, _)| Some(*id) == solution);
            !result.verdict.is_unjudged()
                && timed.any(|(_, expected)| expected.permits(result.verdict, &result.case))
        };
        let counted = own.iter().filter(|((_, solution), result)| is_as_filed(*solution, result));
        if let Some(slowest) = counted.filter_map(|(_, result)| result.cpu).max() {
            let timing = info.timing;
            let steps = slowest.mul_f64(timing.multiplier).div_duration_f64(timing.resolution);
            limit.time_limit = Some(timing.resolution.mul_f64(steps.ceil().max(1.0)));
            limit.time_limit_source =
                TimeLimitSource::Derived { multiplier: timing.multiplier, slowest };
        }
        // A language's time factor is kept.
        let rescale = |time: Duration| {
            Some(limit.time_limit?.mul_f64(time.div_duration_f64(PROVISIONAL_LIMIT)))
        };
        for (_, result) in &mut own {
            result.time_limit = result.time_limit.and_then(rescale);
        }
    }
}
