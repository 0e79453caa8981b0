//! Does one task of a plan: reads its files, has a worker judge it, and names the result.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use std::time::Duration;

use super::builtin::solver_by_format;
use super::event::Listener;
use super::evidence::Judged;
use super::memory::{Memory, Remembering};
use super::plan::Plan;
use super::score;
use super::session::Session;
use super::task::Task;
use super::trial::{JudgeError, Trial};
use super::twins::Twins;
use super::validation::{Validation, try_validators};
use super::worker::Worker;
use crate::check::{Ruling, Spacing};
use crate::results::{CaseResult, DetailBudget, HelperRole, Reason, Verdict};
use crate::stop::Stop;
use crate::suite::{Case, CaseKind, ProgramId, Role, Rules};
use crate::text::Blob;

/// A task that ran, for a command that wants its output.
pub struct Outcome<'a> {
    pub case: &'a Case,
    pub result: &'a CaseResult,
    pub output: &'a Blob,
    pub stderr: Option<&'a Blob>,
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
    /// `None` neither keeps nor reuses results.
    pub memory: Option<Remembering>,
}

/// What a task is judged under, beside its case's rules.
struct Conditions<'a> {
    time_limit: Duration,
    why_no_answer: Option<Reason>,
    stop: &'a Stop,
}

pub(super) struct Dispatcher<'a> {
    pub session: &'a Session<'a>,
    pub hooks: &'a Hooks<'a>,
    pub validation: Validation,
    pub twins: Twins,
    memory: Option<Memory<'a>>,
    /// For each case, whether it is valid, and the file with the reference's answer. Empty unless
    /// several solutions can share that work.
    validated: Vec<OnceLock<Result<Option<PathBuf>, JudgeError>>>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(session: &'a Session, plan: &Plan, hooks: &'a Hooks) -> Self {
        let cases = &session.suite.cases;
        let has_work = |case: &Case| {
            case.rules.validator.is_some() || case.rules.format.is_some() || case.answer.is_none()
        };
        let is_shared = cases.iter().any(|case| case.rules.solutions.len() > 1 && has_work(case));
        Dispatcher {
            session,
            hooks,
            validation: Validation::new(session.suite, plan.validates),
            twins: if hooks.checks { Twins::among(session.suite) } else { Twins::default() },
            memory: hooks.memory.map(|wanted| Memory::new(session, &plan.tasks, wanted)),
            validated: vec![OnceLock::new(); if is_shared { cases.len() } else { 0 }],
        }
    }

    /// Keeps the results for a later `--reuse`.
    pub fn remember(&self) {
        self.memory.iter().for_each(Memory::save);
    }

    /// `time_limit` is `None` where a package's could not be derived. `stop` ends this task alone.
    pub fn judge(
        &self,
        worker: &mut Worker,
        task: &Task,
        time_limit: Option<Duration>,
        stop: &Stop,
    ) -> CaseResult {
        let interrupted =
            || self.verdict_only(task, Ruling::new(Verdict::Skip, Reason::Interrupted));
        if self.session.stop.is_requested() {
            return interrupted();
        }
        let case = task.case(self.session.suite);
        let judged = match self.cannot_start(worker, task) {
            Some(result) => Ok(result),
            None if matches!(case.kind, CaseKind::ForValidators(_)) => {
                try_validators(&mut worker.runner, case)
                    .map(|ruling| self.verdict_only(task, ruling))
            }
            None => self.recall_or_judge(worker, task, time_limit, stop),
        };
        match judged.unwrap_or_else(|why| self.verdict_only(task, Ruling::judge_error(*why))) {
            result if result.verdict == Verdict::Je && self.session.stop.is_requested() => {
                interrupted()
            }
            result => result,
        }
    }

    /// The result of a task that is skipped. The skip rules add the reason.
    pub fn not_run(&self, worker: &mut Worker, task: &Task) -> CaseResult {
        self.cannot_start(worker, task).unwrap_or_else(|| {
            let case = task.case(self.session.suite);
            let mut result = CaseResult::default();
            if task.solution.is_none()
                && matches!(case.kind, CaseKind::Test)
                && let Some(solver) = case.problem().or_else(|| solver_by_format(&case.input))
            {
                result.solution = solver.name().into();
            }
            self.named(task, result)
        })
    }

    fn cannot_start(&self, worker: &mut Worker, task: &Task) -> Option<CaseResult> {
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
            None => {
                let solution = task.solution?;
                match self.validation.check(worker, task.case) {
                    Err(why) => Ruling::judge_error(*why),
                    Ok(()) => *self.session.solution(solution).err()?,
                }
            }
        };
        Some(self.verdict_only(task, ruling))
    }

    fn recall_or_judge(
        &self,
        worker: &mut Worker,
        task: &Task,
        time_limit: Option<Duration>,
        stop: &Stop,
    ) -> Result<CaseResult, JudgeError> {
        let time_limit = time_limit.ok_or(Reason::NoTimeLimit)?;
        let why_no_answer = self.why_no_answer(task.case(self.session.suite));
        let memory = self
            .memory
            .as_ref()
            .filter(|_| !matches!(why_no_answer, Some(Reason::OwnOutput { .. })));
        let mut keyed = memory.and_then(|memory| Some((memory, memory.keys(task, time_limit)?)));
        let result = match keyed.as_mut().and_then(|(memory, keys)| memory.recall(task, keys)) {
            Some(result) => self.named(task, result),
            None => {
                self.judge_and_save(worker, task, Conditions { time_limit, why_no_answer, stop })?
            }
        };
        keyed.iter().for_each(|(memory, keys)| memory.note(task, keys, &result));
        Ok(result)
    }

    fn judge_and_save(
        &self,
        worker: &mut Worker,
        task: &Task,
        conditions: Conditions,
    ) -> Result<CaseResult, JudgeError> {
        let Judged { result, output, stderr } = self.load_and_judge(worker, task, conditions)?;
        let result = self.named(task, result);
        // An interactive run has only its stderr to keep.
        let nothing = stderr.is_some().then(Blob::default);
        if let Some(output) = output.as_ref().or(nothing.as_ref()) {
            let outcome = Outcome {
                case: task.case(self.session.suite),
                result: &result,
                output,
                stderr: stderr.as_deref(),
            };
            (self.hooks.on_output)(outcome)
                .map_err(|error| Reason::NotSaved { cause: error.to_string() })?;
        }
        Ok(result)
    }

    fn load_and_judge(
        &self,
        worker: &mut Worker,
        task: &Task,
        conditions: Conditions,
    ) -> Result<Judged, JudgeError> {
        let Conditions { time_limit, why_no_answer, stop } = conditions;
        let suite = self.session.suite;
        let case = task.case(suite);
        let rules = &*case.rules;
        let input = self.open(
            &case.input,
            if rules.settings.check.raw_input { UNTOUCHED } else { Blob::served },
        )?;
        let needs_stored = rules.validator.is_some() && rules.validates_stored_bytes;
        let stored_input = needs_stored.then(|| self.open(&case.input, UNTOUCHED)).transpose()?;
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
            stored_input: stored_input.as_ref(),
            attachments: &case.attachments,
            feedback: &[],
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
        let shared = task.solution.and_then(|id| self.twins.run_of(id, task.case, time_limit));
        // Other solutions wait for the validator and the reference, so only now may the task be
        // ended.
        let usual = std::mem::replace(&mut worker.runner.stop, stop.clone());
        let trial = Trial { answer: trial.answer.or(referenced.as_ref()), ..trial };
        let mut judged = worker.judge_twin(&trial, shared.as_ref());
        if !case.is_hidden {
            worker.find_sub_case(&trial, rules.format.as_ref(), &mut judged.result);
        }
        worker.runner.stop = usual;
        Ok(judged)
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
        let machine = self.session.machine.ok_or(io::ErrorKind::NotFound)?;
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
        let session = self.session;
        let suite = session.suite;
        let is_the_users =
            |id: ProgramId| suite.programs[id].role == Role::Solution && session.has(id);
        let names_it = |&&id: &&ProgramId| {
            is_the_users(id) && session.prepared(id).named_files.include(answer)
        };
        // The students of a class come last.
        let mut solutions =
            case.rules.solutions.iter().take_while(|&&id| suite.programs[id].student.is_none());
        let author = *solutions.find(names_it)?;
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
            built_in: task.solution.is_none() && matches!(case.kind, CaseKind::Test),
            order: task.order,
            group: case.group,
            exercise: case.rules.exercise.clone(),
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
