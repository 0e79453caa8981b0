//! Spreads a plan over the workers, and puts their results back in order.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashSet;

use super::calibrate::calibrate;
use super::digest;
use super::dispatch::{Dispatcher, Hooks};
use super::event::Event;
use super::plan::Plan;
use super::session::Session;
use super::task::Task;
use crate::results::{CaseResult, DetailBudget, Report, Shard, SkipRules, Verdict, Warning};
use crate::suite::ProgramId;

/// Judges every task of `plan`. The caller adds what only it knows to the report, and concludes it.
pub fn run(session: &Session, plan: &Plan, hooks: &Hooks) -> Report {
    let suite = session.suite;
    let shard = plan.shard.clone().map(|shard| Shard {
        run: digest::with_programs(&shard.run, &plan.programs_of_all_shards, session),
        ..shard
    });
    let dispatcher = Dispatcher::new(session, hooks);
    let calibration = calibrate(&dispatcher, plan);
    let fail_fast = suite.settings.choice.fail_fast;
    let sequence = Mutex::new(Sequence {
        dispatcher: &dispatcher,
        plan,
        waiting: BTreeMap::new(),
        results: Vec::with_capacity(plan.tasks.len()),
        skip_rules: SkipRules::new(&suite.groups, fail_fast),
        budget: DetailBudget::default(),
        explained: HashSet::default(),
    });
    let lock = || sequence.lock().unwrap_or_else(PoisonError::into_inner);
    let may_skip = fail_fast || !suite.groups.is_empty();
    dispatcher.spread(plan.tasks.len(), |worker, index| {
        let task = &plan.tasks[index];
        let rules = &task.case(suite).rules;
        let derived_limit = || calibration.limits[rules.package?].time_limit;
        let result = match calibration.results.get(&(task.case, task.solution)) {
            Some(result) => CaseResult { order: task.order, ..result.clone() },
            None if may_skip && lock().will_skip(task) => dispatcher.not_run(task),
            None => dispatcher.judge(worker, task, rules.time_limit.or_else(derived_limit)),
        };
        (hooks.listener)(Event::Progress);
        lock().accept(index, result);
    });
    let results = std::mem::take(&mut lock().results);
    Report {
        interrupted: session.stop.is_requested(),
        shard,
        filtered: plan.is_filtered,
        fail_fast,
        warnings: suite.warnings.iter().cloned().chain(skipped_submissions(session)).collect(),
        packages: calibration.limits,
        groups: suite.groups.clone(),
        entries: entries(session).collect(),
        results,
        ..Report::default()
    }
}

fn entries(session: &Session) -> impl Iterator<Item = (Arc<str>, String)> {
    let programs = session.programs.iter();
    programs.filter_map(|(&id, prepared)| {
        Some((session.suite.programs[id].name.clone(), prepared.entry.clone()?))
    })
}

fn skipped_submissions(session: &Session) -> impl Iterator<Item = Warning> {
    session.programs.iter().filter_map(|(&id, prepared)| {
        let cause = prepared.program.as_ref().err()?.to_string();
        let is_skipped = session.solution(id).err()?.verdict == Verdict::Skip;
        is_skipped.then(|| Warning::SubmissionSkipped {
            name: session.suite.programs[id].name.to_string(),
            cause,
        })
    })
}

/// Results wait here until those before them are in.
struct Sequence<'a> {
    dispatcher: &'a Dispatcher<'a>,
    plan: &'a Plan,
    waiting: BTreeMap<usize, CaseResult>,
    results: Vec<CaseResult>,
    skip_rules: SkipRules<'a>,
    budget: DetailBudget,
    /// The programs whose compile errors have been shown.
    explained: HashSet<ProgramId>,
}

impl Sequence<'_> {
    /// Whether the results so far already decide that `task` is skipped.
    fn will_skip(&self, task: &Task) -> bool {
        let suite = self.dispatcher.session.suite;
        let solution = task.solution.map(|id| &suite.programs[id].name);
        self.skip_rules.reason_to_skip(solution, task.case(suite).group).is_some()
    }

    fn accept(&mut self, index: usize, result: CaseResult) {
        let Dispatcher { session, hooks, .. } = self.dispatcher;
        self.waiting.insert(index, result);
        while let Some(mut result) = self.waiting.remove(&self.results.len()) {
            let task = &self.plan.tasks[self.results.len()];
            self.skip_rules.admit(&mut result);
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
        }
    }

    /// Gives a compiler's diagnostics to the first result that they explain.
    fn add_diagnostics(&mut self, result: &mut CaseResult, task: &Task) {
        let session = self.dispatcher.session;
        let candidates = match result.verdict {
            Verdict::Ce => Vec::from_iter(task.solution),
            Verdict::Je => Vec::from_iter(task.case(session.suite).rules.helpers()),
            _ => return,
        };
        let mut unexplained = candidates.into_iter().filter(|id| !self.explained.contains(id));
        if let Some((id, details)) = unexplained.find_map(|id| Some((id, session.diagnostics(id)?)))
        {
            self.explained.insert(id);
            result.details = Some(details);
        }
    }
}
