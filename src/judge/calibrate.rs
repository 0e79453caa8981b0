//! A package's time limit, derived from its accepted submissions where it states none.

use std::sync::Mutex;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::plan::{Plan, Task};
use super::schedule::Run;
use super::session::Event;
use crate::results::{CaseResult, PackageLimit, Verdict};
use crate::suite::ProgramId;
use crate::text::{show_duration, show_number};

/// What an accepted submission may take while the limit is unknown.
const PROVISIONAL_LIMIT: Duration = Duration::from_secs(30);

/// Results that need not be worked out again, by case and solution.
pub(super) type Known = HashMap<(usize, Option<ProgramId>), CaseResult>;

impl Run<'_> {
    /// All cases count, whatever the filter or shard, so that every run derives the same limit.
    pub fn calibrate(&self, plan: &Plan) -> (Vec<PackageLimit>, Known) {
        let (suite, mut known) = (self.judge.suite, Known::default());
        let planned: HashSet<_> = plan
            .tasks
            .iter()
            .map(|task| &suite.cases[task.case])
            .filter(|case| case.fault.is_none())
            .map(|case| case.rules.package)
            .collect();
        let mut limits = Vec::new();
        for (index, package) in suite.packages.iter().enumerate() {
            let cases: Vec<usize> = (0..suite.cases.len())
                .filter(|&case| suite.cases[case].rules.package == Some(index))
                .collect();
            let rules = &suite.cases[cases[0]].rules;
            let mut limit = PackageLimit {
                name: package.name.clone(),
                group: package.group,
                time_limit: rules.time_limit,
                time_limit_source: rules.origin_of("time-limit").to_owned(),
            };
            if rules.time_limit.is_none() && planned.contains(&Some(index)) {
                (self.hooks.listener)(Event::Status(&format!(
                    "timing the accepted submissions of {}",
                    package.name
                )));
                let results = self.time(&package.accepted, &cases);
                let passes = results
                    .values()
                    .filter(|result| matches!(result.verdict, Verdict::Ac | Verdict::Pc));
                if let Some(slowest) = passes.filter_map(|result| result.cpu).max() {
                    let (multiplier, resolution) =
                        (package.timing.multiplier, package.timing.resolution);
                    limit.time_limit = Some(resolution.mul_f64(
                        slowest.mul_f64(multiplier).div_duration_f64(resolution).ceil().max(1.0),
                    ));
                    limit.time_limit_source = format!(
                        "{} × the slowest accepted run of {}, rounded up",
                        show_number(multiplier),
                        show_duration(slowest)
                    );
                }
                let rescale = |time: Duration| {
                    Some(limit.time_limit?.mul_f64(time.div_duration_f64(PROVISIONAL_LIMIT)))
                };
                known.extend(results.into_iter().map(|(key, result)| {
                    (key, CaseResult { time_limit: result.time_limit.and_then(rescale), ..result })
                }));
                (self.hooks.listener)(Event::Status(""));
            }
            limits.push(limit);
        }
        (limits, known)
    }

    fn time(&self, accepted: &[ProgramId], cases: &[usize]) -> Known {
        let runnable = accepted.iter().filter(|&&id| self.judge.solution(id).is_ok());
        let tasks: Vec<Task> = runnable
            .flat_map(|&id| {
                cases.iter().map(move |&case| Task { case, solution: Some(id), order: usize::MAX })
            })
            .collect();
        let (results, endless) = (Mutex::new(Known::default()), Mutex::new(Vec::new()));
        self.spread(tasks.len(), |worker, index| {
            let task = &tasks[index];
            // One that never ends would cost the provisional limit on every case.
            if endless.lock().is_ok_and(|endless| !endless.contains(&task.solution)) {
                let result = self.judge_task(worker, task, Some(PROVISIONAL_LIMIT));
                if let (Verdict::Tle, Ok(mut endless)) = (result.verdict, endless.lock()) {
                    endless.push(task.solution);
                }
                _ = results
                    .lock()
                    .map(|mut results| results.insert((task.case, task.solution), result));
            }
        });
        results.into_inner().unwrap_or_default()
    }
}
