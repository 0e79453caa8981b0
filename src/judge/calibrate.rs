//! A package's time limit, derived from its accepted submissions where it states none.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::dispatch::Dispatcher;
use super::event::Event;
use super::plan::Plan;
use super::task::Task;
use crate::results::{CaseResult, PackageLimit, TimeLimitSource, Verdict};
use crate::suite::{PackageInfo, ProgramId};

/// What an accepted submission may take while the limit is unknown.
const PROVISIONAL_LIMIT: Duration = Duration::from_secs(30);

/// Results by case and solution.
type Timed = HashMap<(usize, Option<ProgramId>), CaseResult>;

#[derive(Default)]
pub(super) struct Calibration {
    /// One for each of the suite's packages.
    pub limits: Vec<PackageLimit>,
    /// These need not be judged again.
    pub results: Timed,
}

/// All cases count, whatever the filter or shard, so that every run derives the same limit.
pub(super) fn calibrate(dispatcher: &Dispatcher, plan: &Plan) -> Calibration {
    let suite = dispatcher.session.suite;
    let mut calibration = Calibration::default();
    let planned_cases =
        plan.tasks.iter().map(|task| task.case(suite)).filter(|case| case.error.is_none());
    let planned: HashSet<usize> = planned_cases.filter_map(|case| case.rules.package).collect();
    for (index, package) in suite.packages.iter().enumerate() {
        let is_its_case = |&case: &usize| suite.cases[case].rules.package == Some(index);
        let cases: Vec<usize> = (0..suite.cases.len()).filter(is_its_case).collect();
        let rules = &suite.cases[cases[0]].rules;
        let mut limit = PackageLimit {
            name: package.name.clone(),
            group: package.group,
            time_limit: rules.time_limit,
            time_limit_source: match rules.time_limit {
                Some(_) => {
                    TimeLimitSource::Named(rules.settings.origin_of("time-limit").to_string())
                }
                None => TimeLimitSource::Undetermined,
            },
        };
        if rules.time_limit.is_none() && planned.contains(&index) {
            (dispatcher.hooks.listener)(Event::Status(&format!(
                "timing the accepted submissions of {}",
                package.name
            )));
            let mut results = time(dispatcher, &package.accepted, &cases);
            derive(&mut limit, package, &mut results);
            calibration.results.extend(results);
            (dispatcher.hooks.listener)(Event::Status(""));
        }
        calibration.limits.push(limit);
    }
    calibration
}

/// Fills in `limit`, and puts it in place of the provisional one in `results`.
fn derive(limit: &mut PackageLimit, package: &PackageInfo, results: &mut Timed) {
    let passes =
        results.values().filter(|result| matches!(result.verdict, Verdict::Ac | Verdict::Pc));
    if let Some(slowest) = passes.filter_map(|result| result.cpu).max() {
        let timing = package.timing;
        let steps = slowest.mul_f64(timing.multiplier).div_duration_f64(timing.resolution);
        limit.time_limit = Some(timing.resolution.mul_f64(steps.ceil().max(1.0)));
        limit.time_limit_source =
            TimeLimitSource::Derived { multiplier: timing.multiplier, slowest };
    }
    // A language's time factor is kept.
    let rescale =
        |time: Duration| Some(limit.time_limit?.mul_f64(time.div_duration_f64(PROVISIONAL_LIMIT)));
    for result in results.values_mut() {
        result.time_limit = result.time_limit.and_then(rescale);
    }
}

fn time(dispatcher: &Dispatcher, accepted: &[ProgramId], cases: &[usize]) -> Timed {
    #[derive(Default)]
    struct Progress {
        results: Timed,
        /// A solution that never ends would cost the provisional limit on every case.
        endless: Vec<Option<ProgramId>>,
    }
    let mut planned = Vec::new();
    for &id in accepted.iter().filter(|&&id| dispatcher.session.solution(id).is_ok()) {
        planned.extend(cases.iter().map(|&case| Task {
            case,
            solution: Some(id),
            order: usize::MAX,
        }));
    }
    let progress = Mutex::new(Progress::default());
    let lock = || progress.lock().unwrap_or_else(PoisonError::into_inner);
    dispatcher.spread(planned.len(), |worker, index| {
        let task = &planned[index];
        if lock().endless.contains(&task.solution) {
            return;
        }
        let result = dispatcher.judge(worker, task, Some(PROVISIONAL_LIMIT));
        let mut progress = lock();
        if result.verdict == Verdict::Tle {
            progress.endless.push(task.solution);
        }
        progress.results.insert((task.case, task.solution), result);
    });
    std::mem::take(&mut lock().results)
}
