//! One solution's tasks, which are started in order.

use std::collections::BTreeMap;

use super::task::Task;
use crate::results::{CaseResult, SkipRules};
use crate::stop::Stop;
use crate::suite::Suite;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// The package's validators check each case, ahead of the solutions that would wait for that.
    Validate,
    /// The runs set the time limit of the package with this index.
    Time(usize),
    Report,
}

pub(super) struct Lane<'a> {
    pub purpose: Purpose,
    /// Each with its place in the report, if it has one.
    tasks: Vec<(Task, usize)>,
    started: usize,
    /// The positions of the tasks in flight, and what ends each.
    running: Vec<(usize, Stop)>,
    /// `None` where no task depends on the results before it.
    skipping: Option<Skipping<'a>>,
}

/// Skips depend on the order of results, so a result waits here for those before it.
struct Skipping<'a> {
    rules: SkipRules<'a>,
    waiting: BTreeMap<usize, CaseResult>,
    admitted: usize,
}

/// A task that a worker has taken.
pub(super) struct Ticket {
    pub task: Task,
    pub position: usize,
    pub stop: Stop,
    pub is_skipped: bool,
}

impl<'a> Lane<'a> {
    pub fn new(purpose: Purpose, tasks: Vec<(Task, usize)>, rules: Option<SkipRules<'a>>) -> Self {
        let skipping = rules.map(|rules| Skipping { rules, waiting: BTreeMap::new(), admitted: 0 });
        Lane { purpose, tasks, started: 0, running: Vec::new(), skipping }
    }

    pub fn next_task(&self) -> Option<&Task> {
        self.tasks.get(self.started).map(|(task, _)| task)
    }

    pub fn is_finished(&self) -> bool {
        self.next_task().is_none() && self.running.is_empty()
    }

    /// Whether a task in flight may yet make the next one needless.
    pub fn would_gamble(&self) -> bool {
        let may_stop = self.skipping.is_some() || matches!(self.purpose, Purpose::Time(_));
        may_stop && !self.running.is_empty()
    }

    pub fn start(&mut self, suite: &Suite, stop: &Stop) -> Ticket {
        let position = self.started;
        let task = self.tasks[position].0;
        let stop = stop.for_task();
        self.started += 1;
        self.running.push((position, stop.clone()));
        Ticket { task, position, stop, is_skipped: self.will_skip(&task, suite) }
    }

    fn will_skip(&self, task: &Task, suite: &Suite) -> bool {
        let solution = task.solution.map(|id| &suite.programs[id].name);
        let reason =
            |skipping: &Skipping| skipping.rules.reason_to_skip(solution, task.case(suite).group);
        self.skipping.as_ref().and_then(reason).is_some()
    }

    pub fn end(&mut self, position: usize) {
        self.running.retain(|(running, _)| *running != position);
    }

    /// Starts none of the remaining tasks, and ends those in flight.
    pub fn give_up(&mut self) {
        self.tasks.truncate(self.started);
        self.running.iter().for_each(|(_, stop)| stop.abandon());
    }

    /// Passes each result that is now final to `report`, with its place. Ends the runs that those
    /// have made needless.
    pub fn admit(
        &mut self,
        position: usize,
        result: CaseResult,
        suite: &Suite,
        mut report: impl FnMut(usize, CaseResult),
    ) {
        let Some(skipping) = &mut self.skipping else {
            return report(self.tasks[position].1, result);
        };
        skipping.waiting.insert(position, result);
        while let Some(mut result) = skipping.waiting.remove(&skipping.admitted) {
            skipping.rules.admit(&mut result);
            report(self.tasks[skipping.admitted].1, result);
            skipping.admitted += 1;
        }
        let needless = self
            .running
            .iter()
            .filter(|(position, _)| self.will_skip(&self.tasks[*position].0, suite));
        needless.for_each(|(_, stop)| stop.abandon());
    }
}
