//! Puts results back in report order, and hands them out.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::dispatch::Dispatcher;
use super::event::Event;
use super::plan::Plan;
use super::task::Task;
use crate::results::{CaseResult, DetailBudget, Verdict};
use crate::suite::ProgramId;

/// Results wait here until those before them are in.
pub(super) struct Sequence<'a> {
    dispatcher: &'a Dispatcher<'a>,
    plan: &'a Plan,
    waiting: BTreeMap<usize, CaseResult>,
    pub results: Vec<CaseResult>,
    budget: DetailBudget,
    /// The programs whose compile errors or warnings have been shown.
    explained: HashSet<ProgramId>,
}

impl<'a> Sequence<'a> {
    pub fn new(dispatcher: &'a Dispatcher, plan: &'a Plan) -> Self {
        let results = Vec::with_capacity(plan.tasks.len());
        Sequence {
            dispatcher,
            plan,
            waiting: BTreeMap::new(),
            results,
            budget: DetailBudget::new(!dispatcher.session.suite.classes.is_empty()),
            explained: HashSet::default(),
        }
    }

    /// `on_package` is called with a package's index and results, after the last of those.
    pub fn accept(
        &mut self,
        place: usize,
        result: CaseResult,
        on_package: impl Fn(usize, &[CaseResult]),
    ) {
        let Dispatcher { session, hooks, .. } = self.dispatcher;
        let package_of = |task: &Task| task.case(session.suite).rules.package;
        self.waiting.insert(place, result);
        while let Some(mut result) = self.waiting.remove(&self.results.len()) {
            let (before, [task, after @ ..]) = self.plan.tasks.split_at(self.results.len()) else {
                return;
            };
            self.add_diagnostics(&mut result, task);
            let is_worth_a_rerun = !matches!(result.verdict, Verdict::Ac | Verdict::Ce);
            if task.case(session.suite).is_hidden {
                result.hide();
            } else if is_worth_a_rerun && let Some(details) = &mut result.details {
                details.rerun = Some((hooks.rerun)(task));
            }
            (hooks.listener)(Event::Result(&result));
            self.budget.trim(&mut result);
            self.results.push(result);
            if let Some(package) =
                package_of(task).filter(|&own| after.first().and_then(package_of) != Some(own))
            {
                let first = before
                    .iter()
                    .rposition(|task| package_of(task) != Some(package))
                    .map_or(0, |other| other + 1);
                on_package(package, &self.results[first..]);
            }
        }
    }

    /// Gives a compiler's diagnostics to the first result that they explain.
    fn add_diagnostics(&mut self, result: &mut CaseResult, task: &Task) {
        let session = self.dispatcher.session;
        let candidates = match result.verdict {
            Verdict::Ce => Vec::from_iter(task.solution),
            Verdict::Je => Vec::from_iter(task.case(session.suite).rules.helpers()),
            verdict => {
                if let Some(id) = task.solution
                    && verdict.is_failure()
                    && self.explained.insert(id)
                {
                    session.add_warnings(id, result);
                }
                return;
            }
        };
        let mut unexplained = candidates.into_iter().filter(|id| !self.explained.contains(id));
        if let Some((id, details)) = unexplained.find_map(|id| Some((id, session.diagnostics(id)?)))
        {
            self.explained.insert(id);
            result.details = Some(details);
        }
    }
}
