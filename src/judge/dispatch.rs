//! Does one task of a plan: reads its files, has a worker judge it, and names the result.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::builtin::solver_by_format;
use super::event::Listener;
use super::evidence::Judged;
use super::score;
use super::session::Session;
use super::task::Task;
use super::trial::{JudgeError, Trial};
use super::worker::Worker;
use crate::check::{Ruling, Spacing};
use crate::results::{CaseResult, DetailBudget, HelperRole, Reason, Verdict};
use crate::suite::{Case, Rules};
use crate::text::Blob;

/// A task that ran, for a command that wants its output.
pub struct Outcome<'a> {
    pub case: &'a Case,
    pub result: &'a CaseResult,
    pub output: &'a Blob,
}

/// An `Err` makes the case JE.
type OutputHook<'a> = &'a (dyn Fn(Outcome) -> Result<(), Box<dyn Error>> + Sync);

/// What a command adds to judging.
pub struct Hooks<'a> {
    pub listener: Listener<'a>,
    /// The command that reruns one task.
    pub rerun: &'a (dyn Fn(&Task) -> String + Sync),
    pub on_output: OutputHook<'a>,
    /// False when the outputs are to become the answers.
    pub checks: bool,
}

pub(super) struct Dispatcher<'a> {
    pub session: &'a Session<'a>,
    pub hooks: &'a Hooks<'a>,
    /// For each case, whether it is valid, and the file with the reference's answer. Empty unless
    /// several solutions can share that work.
    validated: Vec<OnceLock<Result<Option<PathBuf>, JudgeError>>>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(session: &'a Session, hooks: &'a Hooks) -> Self {
        let cases = &session.suite.cases;
        let has_work = |case: &Case| case.rules.validator.is_some() || case.answer.is_none();
        let is_shared = cases.iter().any(|case| case.rules.solutions.len() > 1 && has_work(case));
        Dispatcher {
            session,
            hooks,
            validated: vec![OnceLock::new(); if is_shared { cases.len() } else { 0 }],
        }
    }

    /// Hands out `0..count` to the workers in order, so that results can be reported as they come.
    pub fn spread(&self, count: usize, work: impl Fn(&mut Worker, usize) + Sync) {
        let next = AtomicUsize::new(0);
        Worker::on_each_thread(self.session, |worker| {
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indexes.take_while(|&index| index < count).for_each(|index| work(worker, index));
        });
    }

    /// `time_limit` is `None` where a package's could not be derived.
    pub fn judge(
        &self,
        worker: &mut Worker,
        task: &Task,
        time_limit: Option<Duration>,
    ) -> CaseResult {
        let stop = self.session.stop;
        let interrupted =
            || self.verdict_only(task, Ruling::new(Verdict::Skip, Reason::Interrupted));
        if stop.is_requested() {
            return interrupted();
        }
        if let Some(result) = self.cannot_start(task) {
            return result;
        }
        match self.judge_and_save(worker, task, time_limit) {
            Ok(result) => result,
            Err(_) if stop.is_requested() => interrupted(),
            Err(why) => self.verdict_only(task, Ruling::judge_error(*why)),
        }
    }

    /// The result of a task that is skipped. The skip rules add the reason.
    pub fn not_run(&self, task: &Task) -> CaseResult {
        self.cannot_start(task).unwrap_or_else(|| {
            let case = task.case(self.session.suite);
            let mut result = CaseResult::default();
            if task.solution.is_none()
                && let Some(solver) = case.problem().or_else(|| solver_by_format(&case.input))
            {
                result.solution = solver.name().into();
            }
            self.named(task, result)
        })
    }

    fn cannot_start(&self, task: &Task) -> Option<CaseResult> {
        let case = task.case(self.session.suite);
        let helpers = [
            (case.rules.checker, HelperRole::Checker),
            (case.rules.interactor, HelperRole::Interactor),
        ];
        let broken_helper =
            || helpers.into_iter().find_map(|(id, role)| self.session.helper(id?, role).err());
        let bad_case =
            case.error.as_ref().map(|error| Reason::BadCase { cause: error.to_string() });
        let ruling = match bad_case.or_else(broken_helper) {
            Some(reason) => Ruling::judge_error(reason),
            None => *self.session.solution(task.solution?).err()?,
        };
        Some(self.verdict_only(task, ruling))
    }

    fn judge_and_save(
        &self,
        worker: &mut Worker,
        task: &Task,
        time_limit: Option<Duration>,
    ) -> Result<CaseResult, JudgeError> {
        let Judged { result, output } =
            self.load_and_judge(worker, task, time_limit.ok_or(Reason::NoTimeLimit)?)?;
        let result = self.named(task, result);
        if let Some(output) = &output {
            let outcome = Outcome { case: task.case(self.session.suite), result: &result, output };
            (self.hooks.on_output)(outcome)
                .map_err(|error| Reason::NotSaved { cause: error.to_string() })?;
        }
        Ok(result)
    }

    fn load_and_judge(
        &self,
        worker: &mut Worker,
        task: &Task,
        time_limit: Duration,
    ) -> Result<Judged, JudgeError> {
        let suite = self.session.suite;
        let case = task.case(suite);
        let rules = &*case.rules;
        let input = self.open(
            &case.input,
            if rules.settings.check.raw_input { UNTOUCHED } else { Blob::served },
        )?;
        let why_no_answer = self.why_no_answer(case);
        let needs_answer = self.hooks.checks || rules.interactor.is_some();
        let answer = match &case.answer {
            Some(path) if needs_answer && why_no_answer.is_none() => {
                Some(self.open(path, tidier_of_answers(rules))?)
            }
            _ => None,
        };
        // Working it out from the name is slow enough to show in a run of many cases.
        let needs_problem = task.solution.is_none() || self.session.evidence.pictures;
        let trial = Trial {
            rules,
            file: &suite.project.shown(&case.input),
            input: &input,
            answer: answer.as_ref(),
            why_no_answer: why_no_answer.as_ref(),
            solution: task.solution,
            problem: if needs_problem { case.problem() } else { rules.settings.solution.problem },
            time_limit,
            scoring: case.scoring,
            package: suite.package_of(case),
            checks: self.hooks.checks,
            wants_picture: task.order < DetailBudget::PASSES,
        };
        let referenced = self.validate_once(worker, task, &trial)?;
        Ok(worker.judge(&Trial { answer: trial.answer.or(referenced.as_ref()), ..trial }))
    }

    fn open(&self, path: &Path, tidy: Tidier) -> Result<Blob, Reason> {
        let failed = |error: io::Error| Reason::Failed {
            file: self.session.suite.project.shown(path),
            cause: error.to_string(),
        };
        Blob::open(path).and_then(tidy).map_err(failed)
    }

    /// Returns the reference's answer, if the trial needs one.
    fn validate_once(
        &self,
        worker: &mut Worker,
        task: &Task,
        trial: &Trial,
    ) -> Result<Option<Blob>, JudgeError> {
        let Some(shared) = self.validated.get(task.case) else {
            return worker.validate_and_answer(trial);
        };
        let answer_file = shared.get_or_init(|| {
            let answer = worker.validate_and_answer(trial)?;
            let saved = answer.map(|answer| self.set_aside(&answer)).transpose();
            Ok(saved.map_err(|error| Reason::NotSaved {
                cause: format!("cannot keep the reference's answer: {error}"),
            })?)
        });
        Ok(answer_file.clone()?.map(|path| self.open(&path, UNTOUCHED)).transpose()?)
    }

    /// Keeps a reference's answer for the other solutions, without holding it in memory.
    fn set_aside(&self, answer: &Blob) -> io::Result<PathBuf> {
        let machine = self.session.machine.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let (file, path) = tempfile::NamedTempFile::new_in(machine.sandbox.folder())?.keep()?;
        answer.write_to(file).map(|()| path)
    }

    /// `None` if the case has an answer that can be trusted. A file that a solution's source names
    /// cannot be, because that solution may have written it.
    fn why_no_answer(&self, case: &Case) -> Option<Reason> {
        let Some(answer) = &case.answer else {
            return Some(Reason::NoAnswer {
                nearest_files: case.missing_answer.as_ref()?.nearest.clone(),
            });
        };
        let Session { suite, programs, .. } = self.session;
        let names_it =
            |id: &&_| programs.get(id).is_some_and(|prepared| prepared.named_files.include(answer));
        let author = *case.rules.solutions.iter().find(names_it)?;
        Some(Reason::OwnOutput {
            answer: suite.project.shown(answer),
            solution: suite.programs[author].name.clone(),
        })
    }

    fn verdict_only(&self, task: &Task, mut ruling: Ruling) -> CaseResult {
        let case = task.case(self.session.suite);
        let score =
            score::settle(&mut ruling, case.scoring, score::unit(case.scoring, &case.rules));
        self.named(task, CaseResult { score, ..CaseResult::of(ruling.verdict, ruling.explanation) })
    }

    fn named(&self, task: &Task, result: CaseResult) -> CaseResult {
        let suite = self.session.suite;
        let case = task.case(suite);
        let needs_attention = !matches!(result.verdict, Verdict::Ac | Verdict::Skip);
        CaseResult {
            case: case.name.clone(),
            solution: match task.solution {
                Some(id) => suite.programs[id].name.clone(),
                None if result.solution.is_empty() => task.solution_name(suite).into(),
                None => result.solution,
            },
            built_in: task.solution.is_none(),
            order: task.order,
            group: case.group,
            max_score: case.scoring.full_score(),
            file: needs_attention.then(|| suite.project.shown(&case.input)),
            ..result
        }
    }
}

/// Undoes what an editor may have done to a file, such as adding a byte-order mark.
type Tidier = fn(Blob) -> io::Result<Blob>;

const UNTOUCHED: Tidier = Ok;

/// A checker gets the answer as a solution gets its input. The comparator overlooks line ends
/// itself, unless it is exact, and so needs less.
fn tidier_of_answers(rules: &Rules) -> Tidier {
    let options = &rules.settings.check;
    let is_read_by_program = rules.checker.or(rules.interactor).is_some();
    match (is_read_by_program, options.comparison.compare) {
        (true, _) | (_, Spacing::Exact) if options.raw_input => UNTOUCHED,
        (true, _) => Blob::served,
        (false, Spacing::Exact) => Blob::with_unix_lines,
        (false, _) if options.raw_input => Blob::unmarked,
        (false, _) => Blob::readable,
    }
}
