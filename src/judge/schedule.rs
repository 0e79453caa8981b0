//! Spreads a plan over the workers, and puts their results back in order.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashSet;

use super::digest;
use super::plan::{Plan, Task};
use super::session::{Event, Judge, Listener};
use super::trial::Worker;
use crate::results::{CaseResult, DetailBudget, Gate, Report, Shard, Verdict};
use crate::suite::Case;
use crate::text::Blob;

/// A task that ran, for a command that wants its output.
pub struct Outcome<'a> {
    pub case: &'a Case,
    pub result: &'a CaseResult,
    pub output: &'a Blob,
}

/// What a command adds to judging.
pub struct Hooks<'a> {
    pub listener: Listener<'a>,
    /// The command that reruns one task.
    pub rerun: &'a (dyn Fn(&Task) -> String + Sync),
    /// An `Err` makes the case JE.
    pub on_output: &'a (dyn Fn(Outcome) -> Result<(), String> + Sync),
    /// False when the outputs are to become the answers.
    pub checks: bool,
}

pub(super) struct Run<'a> {
    pub judge: &'a Judge<'a>,
    pub hooks: &'a Hooks<'a>,
    /// Where several solutions share a case: whether it is valid, and the reference's answer.
    pub vetted: Vec<OnceLock<Result<Option<PathBuf>, String>>>,
}

/// Results wait here until those before them are in.
struct Sequence<'a> {
    waiting: BTreeMap<usize, CaseResult>,
    results: Vec<CaseResult>,
    gate: Gate<'a>,
    budget: DetailBudget,
    /// The programs whose compile errors have been shown.
    explained: HashSet<crate::suite::ProgramId>,
}

impl Judge<'_> {
    /// The caller adds what only it knows to the report, and concludes it.
    pub fn run(&self, plan: &Plan, hooks: &Hooks) -> Report {
        let suite = self.suite;
        let shares_vetting = |case: &Case| {
            case.rules.solutions.len() > 1
                && (case.rules.validator.is_some() || case.answer.is_none())
        };
        let vetted = if suite.cases.iter().any(shares_vetting) {
            vec![OnceLock::new(); suite.cases.len()]
        } else {
            Vec::new()
        };
        let shard = plan.shard.clone().map(|shard| Shard {
            run: digest::with_programs(&shard.run, &self.digests(&plan.programs_of_all_shards)),
            ..shard
        });
        let run = Run { judge: self, hooks, vetted };
        let (packages, known) = run.calibrate(plan);
        let fail_fast = suite.settings.switch("fail-fast", |o| o.choice.fail_fast).is_some();
        let sequence = Mutex::new(Sequence {
            waiting: BTreeMap::new(),
            results: Vec::with_capacity(plan.tasks.len()),
            gate: Gate::new(&suite.groups, fail_fast),
            budget: DetailBudget::default(),
            explained: HashSet::default(),
        });
        let lock = || sequence.lock().unwrap_or_else(PoisonError::into_inner);
        let may_skip = fail_fast || !suite.groups.is_empty();
        run.spread(plan.tasks.len(), |worker, index| {
            let (task, case) = (&plan.tasks[index], &suite.cases[plan.tasks[index].case]);
            let is_lost = may_skip
                && lock()
                    .gate
                    .reason_to_skip(task.solution.map(|id| &suite.program(id).name), case.group)
                    .is_some();
            let result = match known.get(&(task.case, task.solution)) {
                Some(result) => CaseResult { order: task.order, ..result.clone() },
                // The gate gives the reason.
                None if is_lost => run.unready(task).unwrap_or_else(|| run.not_run(task)),
                None => run.judge_task(
                    worker,
                    task,
                    case.rules.time_limit.or_else(|| packages[case.rules.package?].time_limit),
                ),
            };
            (hooks.listener)(Event::Progress);
            lock().accept(index, result, &run, plan);
        });
        let results = std::mem::take(&mut lock().results);
        let skipped = self
            .programs
            .keys()
            .filter(|id| suite.expectations.contains_key(&suite.program(**id).name))
            .filter_map(|&id| {
                let ruling =
                    self.solution(id).err().filter(|ruling| ruling.verdict == Verdict::Skip)?;
                Some(format!("{} was skipped: {}", suite.program(id).name, ruling.message))
            });
        Report {
            interrupted: self.stop.is_requested(),
            shard,
            filtered: plan.is_filtered,
            fail_fast,
            warnings: suite.warnings.iter().cloned().chain(skipped).collect(),
            packages,
            groups: suite.groups.clone(),
            results,
            ..Report::default()
        }
    }
}

impl Sequence<'_> {
    fn accept(&mut self, index: usize, result: CaseResult, run: &Run, plan: &Plan) {
        self.waiting.insert(index, result);
        while let Some(mut result) = self.waiting.remove(&self.results.len()) {
            let task = &plan.tasks[self.results.len()];
            let case = &run.judge.suite.cases[task.case];
            self.gate.admit(&mut result);
            if matches!(result.verdict, Verdict::Ce | Verdict::Je) {
                self.explain(&mut result, run.judge, task);
            }
            if case.is_hidden {
                result.hide();
            } else if let Some(details) = result
                .details
                .as_mut()
                .filter(|_| !matches!(result.verdict, Verdict::Ac | Verdict::Ce))
            {
                details.rerun = Some((run.hooks.rerun)(task));
            }
            (run.hooks.listener)(Event::Result(&result));
            self.budget.trim(&mut result);
            self.results.push(result);
        }
    }

    /// Gives a compiler's words to the first result that they explain.
    fn explain(&mut self, result: &mut CaseResult, judge: &Judge, task: &Task) {
        let helpers = judge.suite.cases[task.case].rules.helpers();
        let candidates: Vec<_> = if result.verdict == Verdict::Ce {
            task.solution.into_iter().collect()
        } else {
            helpers.collect()
        };
        let mut unexplained = candidates.into_iter().filter(|id| !self.explained.contains(id));
        if let Some((id, words)) = unexplained.find_map(|id| Some((id, judge.compiler_words(id)?)))
        {
            self.explained.insert(id);
            result.details = Some(words);
        }
    }
}

impl Run<'_> {
    /// Hands out `0..count` in order, so that results can be reported as they come.
    pub fn spread(&self, count: usize, work: impl Fn(&mut Worker, usize) + Sync) {
        let next = AtomicUsize::new(0);
        self.judge.pool.broadcast(|_| {
            let mut worker = Worker::new(self.judge);
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indexes.take_while(|&index| index < count).for_each(|index| work(&mut worker, index));
        });
    }
}
