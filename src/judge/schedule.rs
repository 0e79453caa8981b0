//! Spreads a plan over the workers, and puts their results back in order.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use foldhash::HashSet;

use super::blame::INTERRUPTED;
use super::builtin::solver_by_format;
use super::plan::{Plan, Task, problem_of};
use super::session::{Event, Judge, Listener};
use super::trial::{Judged, Trial, Worker};
use crate::check::{Ruling, Spacing};
use crate::results::{CaseResult, DetailBudget, Gate, Report, Verdict};
use crate::suite::{Case, Worth};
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
    vetted: Vec<OnceLock<Result<Option<PathBuf>, String>>>,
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
            case.rules.solutions.len() > 1 && (case.rules.validator.is_some() || case.answer.is_none())
        };
        let vetted = if suite.cases.iter().any(shares_vetting) {
            vec![OnceLock::new(); suite.cases.len()]
        } else {
            Vec::new()
        };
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
            let is_lost =
                may_skip && lock().gate.reason_to_skip(task.solution_name(suite), case.group).is_some();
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
                let ruling = self.solution(id).err().filter(|ruling| ruling.verdict == Verdict::Skip)?;
                Some(format!("{} was skipped: {}", suite.program(id).name, ruling.message))
            });
        Report {
            interrupted: self.stop.is_requested(),
            shard: plan.shard.clone(),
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
            if case.rules.hide.matches(&case.name, Some(&case.input)) {
                result.hide();
            } else if let Some(details) =
                result.details.as_mut().filter(|_| !matches!(result.verdict, Verdict::Ac | Verdict::Ce))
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
        if let Some((id, words)) = unexplained.find_map(|id| Some((id, judge.compiler_words(id)?))) {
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

    /// `time_limit` is `None` where a package's could not be derived.
    pub fn judge_task(&self, worker: &mut Worker, task: &Task, time_limit: Option<Duration>) -> CaseResult {
        let case = &self.judge.suite.cases[task.case];
        let verdict_only = |ruling| self.verdict_only(task, ruling);
        let interrupted = || verdict_only(Ruling::new(Verdict::Skip, INTERRUPTED));
        if self.judge.stop.is_requested() {
            return interrupted();
        }
        if let Some(result) = self.unready(task) {
            return result;
        }
        let no_limit = "the package states no time limit, and no accepted submission passed a case to derive one from; pass -t";
        let judged = time_limit
            .ok_or_else(|| no_limit.to_owned())
            .and_then(|limit| self.load_and_judge(worker, task, limit));
        let saved = judged.and_then(|Judged { result, output }| {
            let result = self.named(task, result);
            output
                .map_or(Ok(()), |output| {
                    (self.hooks.on_output)(Outcome { case, result: &result, output: &output })
                })
                .map(|()| result)
        });
        saved.unwrap_or_else(|cause| {
            if self.judge.stop.is_requested() {
                interrupted()
            } else {
                verdict_only(Ruling::new(Verdict::Je, cause))
            }
        })
    }

    fn not_run(&self, task: &Task) -> CaseResult {
        let case = &self.judge.suite.cases[task.case];
        let solver = task
            .solution
            .is_none()
            .then(|| problem_of(case).or_else(|| solver_by_format(&case.input)))
            .flatten();
        self.named(
            task,
            CaseResult {
                solution: solver.map(|problem| problem.name().into()).unwrap_or_default(),
                ..CaseResult::default()
            },
        )
    }

    /// The result of a task that cannot start.
    fn unready(&self, task: &Task) -> Option<CaseResult> {
        let (judge, case) = (self.judge, &self.judge.suite.cases[task.case]);
        let tools = [(case.rules.checker, "checker"), (case.rules.interactor, "interactor")];
        let broken = || tools.into_iter().find_map(|(id, role)| judge.helper(id?, role).err());
        let ruling = match case.fault.clone() {
            Some(cause) => Ruling::new(Verdict::Je, cause),
            None => broken()
                .map(|cause| Ruling::new(Verdict::Je, cause))
                .or_else(|| judge.solution(task.solution?).err())?,
        };
        Some(self.verdict_only(task, ruling))
    }

    fn load_and_judge(
        &self,
        worker: &mut Worker,
        task: &Task,
        time_limit: Duration,
    ) -> Result<Judged, String> {
        let suite = self.judge.suite;
        let (case, file) = (&suite.cases[task.case], suite.project.shown(&suite.cases[task.case].input));
        let rules = &*case.rules;
        let input =
            Blob::open(&case.input).and_then(|blob| if rules.raw_input { Ok(blob) } else { blob.served() });
        let input = input.map_err(|error| format!("{file}: {error}"))?;
        let open_answer = |path: &PathBuf| {
            let tidy = match (rules.checker.or(rules.interactor), rules.comparison.spacing) {
                (Some(_), _) | (_, Spacing::Exact) if rules.raw_input => Ok,
                (Some(_), _) => Blob::served,
                (None, Spacing::Exact) => Blob::with_unix_lines,
                // The comparator overlooks line ends, which saves a pass over the file.
                (None, _) => Blob::unmarked,
            };
            Blob::open(path).and_then(tidy).map_err(|error| format!("{}: {error}", suite.project.shown(path)))
        };
        let answer = case
            .answer
            .as_ref()
            .filter(|_| self.hooks.checks || rules.interactor.is_some())
            .map(open_answer)
            .transpose()?;
        let trial = Trial {
            rules,
            file: &file,
            input: &input,
            answer: answer.as_ref(),
            solution: task.solution,
            problem: (task.solution.is_none() || self.judge.evidence.pictures)
                .then(|| problem_of(case))
                .flatten()
                .or(rules.problem),
            time_limit,
            worth: case.worth,
            package: suite.package_of(case),
            checks: self.hooks.checks,
            wants_picture: task.order < DetailBudget::PASSES,
        };
        let referenced = match self.vetted.get(task.case) {
            None => worker.vet(&trial)?,
            Some(shared) => {
                let path = shared
                    .get_or_init(|| worker.vet(&trial)?.map(|answer| self.set_aside(&answer)).transpose())
                    .as_ref()?;
                path.as_deref().map(Blob::open).transpose().map_err(|error| error.to_string())?
            }
        };
        Ok(worker.judge(&Trial { answer: trial.answer.or(referenced.as_ref()), ..trial }))
    }

    /// Keeps a reference's answer for the other solutions, without holding it in memory.
    fn set_aside(&self, answer: &Blob) -> Result<PathBuf, String> {
        let write = || {
            let machine = self.judge.machine.as_ref().ok_or(std::io::ErrorKind::NotFound)?;
            let (file, path) = tempfile::NamedTempFile::new_in(machine.sandbox.folder())?.keep()?;
            answer.write_to(file).map(|()| path)
        };
        write().map_err(|error: std::io::Error| format!("cannot keep the reference's answer: {error}"))
    }

    fn verdict_only(&self, task: &Task, mut ruling: Ruling) -> CaseResult {
        let score = super::score::settle(&mut ruling, self.judge.suite.cases[task.case].worth);
        self.named(
            task,
            CaseResult {
                verdict: ruling.verdict,
                message: Some(ruling.message),
                score,
                ..CaseResult::default()
            },
        )
    }

    fn named(&self, task: &Task, result: CaseResult) -> CaseResult {
        let (suite, case) = (self.judge.suite, &self.judge.suite.cases[task.case]);
        CaseResult {
            case: case.name.clone(),
            solution: match task.solution {
                Some(id) => suite.program(id).name.clone(),
                None if result.solution.is_empty() => task.solution_name(suite).into(),
                None => result.solution,
            },
            order: task.order,
            group: case.group,
            max_score: if let Worth::Share(full) | Worth::UpTo(full) = case.worth {
                Some(full)
            } else {
                None
            },
            file: (!matches!(result.verdict, Verdict::Ac | Verdict::Skip))
                .then(|| suite.project.shown(&case.input)),
            ..result
        }
    }
}
