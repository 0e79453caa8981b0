//! Judges one solution on one case.

use std::io;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::blame::{self, Allowance, Repeat};
use super::execute::Seat;
use super::session::{Judge, Prepared};
use super::warm::{Start, is_far_from_limits};
use super::{machine_fault, words};
use crate::check::{Ruling, head};
use crate::problems::{Pace, Problem};
use crate::program::{Program, Unready};
use crate::results::{CaseResult, Details, Verdict};
use crate::sandbox::{Finished, Launcher, Limit};
use crate::suite::{PackageInfo, ProgramId, Role, Rules, Worth};
use crate::text::{Blob, Size};

const NOT_DETERMINISTIC: &str = "; a second run passed, so the solution is not deterministic";
const FIRST_RUN_STALLED: &str =
    "a first run was still waiting at the wall time limit, and was repeated";
const INPUT_LINES: usize = 5;
const OUTPUT_LINES: usize = 10;
const LARGEST_PICTURED_INPUT: u64 = 16 << 10;

/// One case, wherever it came from, and the solution to try on it.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub rules: &'a Rules,
    /// How messages name the input.
    pub file: &'a str,
    pub input: &'a Blob,
    pub answer: Option<&'a Blob>,
    /// What to say if nothing answers the case, where more is known than that.
    pub why_no_answer: Option<&'a str>,
    /// `None` is the built-in solver.
    pub solution: Option<ProgramId>,
    /// The built-in problem that the case is known to be of.
    pub problem: Option<Problem>,
    pub time_limit: Duration,
    pub worth: Worth,
    pub package: Option<&'a PackageInfo>,
    /// False when the output is to become the answer; a clean run is then AC.
    pub checks: bool,
    pub wants_picture: bool,
}

pub struct Judged {
    /// Without the names of the case and the solution, unless a built-in solver was chosen.
    pub result: CaseResult,
    pub output: Option<Blob>,
}

/// One run and its verdict.
pub(super) struct Attempt {
    pub ruling: Ruling,
    pub score: Option<f64>,
    pub output: Option<Blob>,
    pub finished: Option<Finished>,
    pub cpu: Option<Duration>,
    pub wall: Option<Duration>,
    pub details: Details,
    pub solver: Option<Problem>,
    pub repeat: Option<Repeat>,
    /// What to add to the message of a pass.
    pub note: Option<&'static str>,
}

impl Attempt {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Attempt {
        Attempt {
            ruling: Ruling::new(verdict, message),
            score: None,
            output: None,
            finished: None,
            cpu: None,
            wall: None,
            details: Details::default(),
            solver: None,
            repeat: None,
            note: None,
        }
    }
}

/// Judges one case at a time. It starts its launchers when it first needs them.
pub struct Worker<'a> {
    pub(super) judge: &'a Judge<'a>,
    /// One for each `Seat`.
    pub(super) launchers: [Option<Launcher>; 3],
}

impl<'a> Worker<'a> {
    pub fn new(judge: &'a Judge) -> Self {
        if let (Some(machine), Some(index)) = (&judge.machine, judge.pool.current_thread_index()) {
            machine.sandbox.pin_worker(index, judge.pool.current_num_threads());
        }
        Worker { judge, launchers: Default::default() }
    }

    pub fn judge(&mut self, trial: &Trial) -> Judged {
        let judge = self.judge;
        let prepared = trial.solution.map(|id| &judge.programs[&id]);
        let allowance = self.allowance(trial, prepared);
        let shared = judge.turn.read().unwrap_or_else(PoisonError::into_inner);
        let mut attempt = self.first_attempt(trial, &allowance, prepared);
        drop(shared);
        attempt = self.repeat_if_doubtful(trial, &allowance, attempt);
        if let Some(prepared) = prepared.filter(|_| {
            attempt.finished.as_ref().is_some_and(|finished| {
                matches!(finished.stopped_by, Some(Limit::Cpu | Limit::Wall))
            })
        }) {
            prepared.has_run_over.store(true, Ordering::Relaxed);
        }
        if let Some(finished) =
            attempt.finished.as_ref().filter(|_| attempt.ruling.verdict.is_failure())
        {
            machine_fault::excuse(
                &mut attempt.ruling,
                finished,
                &allowance.limits,
                trial.rules.output_file.is_some(),
            );
            attempt.score.take_if(|_| attempt.ruling.verdict == Verdict::Je);
        }
        self.conclude(trial, &allowance, attempt)
    }

    /// Runs a TLE again if the machine may have caused it. Only its time gets that second chance.
    fn repeat_if_doubtful(
        &mut self,
        trial: &Trial,
        allowance: &Allowance,
        mut first: Attempt,
    ) -> Attempt {
        let turn = &self.judge.turn;
        let ran_out_of_wall_time =
            first.finished.as_ref().is_some_and(|finished| finished.stopped_by.is_some());
        let had_company = self.judge.pool.current_num_threads() > 1;
        let (_alone, _shared) = match first.repeat {
            Some(Repeat::Alone) if had_company || ran_out_of_wall_time => {
                (Some(turn.write().unwrap_or_else(PoisonError::into_inner)), None)
            }
            Some(Repeat::AtOnce) => {
                (None, Some(turn.read().unwrap_or_else(PoisonError::into_inner)))
            }
            _ => return first,
        };
        let mut second = self.attempt(trial, allowance, Start::Cold);
        if second.ruling.verdict != Verdict::Ac {
            return second;
        }
        if ran_out_of_wall_time {
            second.note = Some(FIRST_RUN_STALLED);
        } else if self.failed_beside_its_time(trial, &mut first) {
            first.ruling.message += NOT_DETERMINISTIC;
            return first;
        }
        second
    }

    /// Whether a run that ended a little late also crashed or gave a wrong output. If its output
    /// was wrong, that becomes its verdict.
    fn failed_beside_its_time(&mut self, trial: &Trial, late: &mut Attempt) -> bool {
        if late.finished.as_ref().is_some_and(|finished| !finished.is_clean()) {
            return true;
        }
        late.ruling = Ruling::new(Verdict::Ac, "");
        trial.checks
            && self.check_and_score(trial, late).is_ok()
            && late.ruling.verdict.is_failure()
    }

    /// Starts warm where that pays. A second run can turn a pass into a failure, never the reverse.
    fn first_attempt(
        &mut self,
        trial: &Trial,
        allowance: &Allowance,
        prepared: Option<&Prepared>,
    ) -> Attempt {
        let Some(Prepared { program: Ok(program), warm, .. }) = prepared else {
            return self.attempt(trial, allowance, Start::Cold);
        };
        let mut attempt = self.attempt(trial, allowance, warm.next_start(program, allowance));
        let Some(finished) = &attempt.finished else { return attempt };
        let verdict = attempt.ruling.verdict;
        if verdict.is_failure() {
            warm.note_failure();
        } else {
            warm.note_run(program, finished, allowance);
        }
        if !finished.was_warm {
            return attempt;
        }
        match verdict {
            Verdict::Wa | Verdict::Pe | Verdict::Re => {
                if self.attempt(trial, allowance, Start::Cold).ruling.verdict == Verdict::Ac {
                    attempt.ruling.message += NOT_DETERMINISTIC;
                }
                attempt
            }
            Verdict::Ac | Verdict::Pc | Verdict::Na if !is_far_from_limits(finished, allowance) => {
                let cold = self.attempt(trial, allowance, Start::Cold);
                if verdict == Verdict::Pc && cold.ruling.verdict == Verdict::Ac {
                    attempt
                } else {
                    cold
                }
            }
            _ => attempt,
        }
    }

    fn allowance(&self, trial: &Trial, prepared: Option<&Prepared>) -> Allowance {
        let program = prepared.and_then(|prepared| prepared.program.as_ref().ok());
        let (mut time, mut memory) = (
            trial.time_limit.mul_f64(program.map_or(1.0, |program| program.time_factor)),
            trial.rules.memory_limit,
        );
        if program.is_some_and(|program| program.is_debug) {
            // Sanitizers and checked containers cost about this much.
            (time, memory) = (10 * time, Size::new(4 * memory.bytes()).max(Size::mib(1024)));
        }
        let suite = self.judge.suite;
        let is_too_slow = trial
            .solution
            .and_then(|id| suite.expectations.get(&suite.program(id).name))
            .is_some_and(|expected| expected.is_too_slow());
        let is_unmeasured =
            prepared.is_some_and(|prepared| !prepared.has_run_over.load(Ordering::Relaxed));
        let margin = trial
            .package
            .filter(|_| is_too_slow && is_unmeasured)
            .map_or(1.0, |package| package.timing.margin);
        Allowance::new(
            time,
            memory,
            trial.rules.output_limit(trial.answer.map_or(0, Blob::size)),
            margin,
        )
    }

    fn attempt(&mut self, trial: &Trial, allowance: &Allowance, start: Start) -> Attempt {
        if self.judge.stop.is_requested() {
            return Attempt::new(Verdict::Skip, blame::INTERRUPTED);
        }
        let outcome = match trial.solution {
            None => self.run_builtin(trial, allowance),
            Some(id) => match self.judge.solution(id) {
                Err(ruling) => Ok(Attempt::new(ruling.verdict, ruling.message)),
                Ok(program) if trial.rules.interactor.is_some() => {
                    self.interact(program, trial, allowance)
                }
                Ok(program) => self.run_solution(Seat::Solution, program, trial, allowance, start),
            },
        };
        let checked = outcome.and_then(|mut attempt| {
            if trial.checks {
                self.check_and_score(trial, &mut attempt)?;
            }
            Ok(attempt)
        });
        match checked {
            Ok(attempt)
                if attempt.ruling.verdict == Verdict::Ac || !self.judge.stop.is_requested() =>
            {
                attempt
            }
            Err(error) if !self.judge.stop.is_requested() => {
                Attempt::new(Verdict::Je, format!("{}: {error}", trial.file))
            }
            _ => Attempt::new(Verdict::Skip, blame::INTERRUPTED),
        }
    }

    fn check_and_score(&mut self, trial: &Trial, attempt: &mut Attempt) -> io::Result<()> {
        // An interactor's full score is a pass, which a checker must still confirm.
        let score = |attempt: &mut Attempt| {
            super::score::settle(&mut attempt.ruling, trial.worth, trial.rules)
        };
        if attempt.ruling.score.is_some() || attempt.ruling.verdict != Verdict::Ac {
            attempt.score = score(attempt);
        }
        if attempt.ruling.verdict == Verdict::Ac {
            self.check(trial, attempt)?;
            attempt.score = score(attempt);
        }
        Ok(())
    }

    /// Judges the output of a clean run.
    fn check(&mut self, trial: &Trial, attempt: &mut Attempt) -> io::Result<()> {
        let rules = trial.rules;
        let nothing = Blob::default();
        let output = attempt.output.as_ref().unwrap_or(&nothing);
        attempt.ruling = match (trial.answer, rules.checker) {
            (_, None) if rules.interactor.is_some() => return Ok(()),
            // A package's checker is written for an answer, and would blame the solution for its lack.
            (answer, Some(checker))
                if answer.is_some() || trial.package.is_none() || rules.interactor.is_some() =>
            {
                self.run_checker(checker, trial, output)?
            }
            (None, _) => Ruling::new(
                Verdict::Na,
                trial.why_no_answer.unwrap_or(
                    "there is no answer to check against; add one, or see `gavel record`",
                ),
            ),
            (Some(answer), _) => match rules.comparison.compare(answer, output)? {
                None => return Ok(()),
                Some(mismatch) => {
                    attempt.details.diff = Some(mismatch.diff);
                    let has_no_pe = trial.package.is_some_and(|package| package.is_kattis);
                    Ruling::new(
                        if has_no_pe { Verdict::Wa } else { mismatch.verdict },
                        mismatch.message,
                    )
                }
            },
        };
        Ok(())
    }

    fn conclude(&self, trial: &Trial, allowance: &Allowance, attempt: Attempt) -> Judged {
        let Attempt {
            mut ruling,
            score,
            output,
            finished,
            cpu,
            wall,
            mut details,
            solver,
            note,
            ..
        } = attempt;

        let memory = finished.as_ref().map(|finished| finished.memory);
        if ruling.verdict == Verdict::Ac {
            let notes = [
                Some(ruling.message).filter(|message| !message.is_empty()),
                allowance.close_call(cpu, wall, memory),
                note.map(str::to_owned),
            ];
            ruling.message = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
        }
        let shows_all = self.judge.evidence.everything || ruling.verdict != Verdict::Ac;
        if shows_all && cpu.is_some() {
            details.input = head(trial.input, INPUT_LINES).ok();
            if details.diff.is_none() {
                let is_rejected = matches!(ruling.verdict, Verdict::Wa | Verdict::Pe | Verdict::Pc);
                let excerpt = |blob: &Blob| head(blob, OUTPUT_LINES).ok();
                details.output = output
                    .as_ref()
                    .filter(|output| output.size() > 0 || ruling.verdict == Verdict::Na)
                    .and_then(excerpt);
                details.answer = trial
                    .answer
                    .filter(|answer| is_rejected && answer.size() > 0)
                    .and_then(excerpt);
            }
            details.stderr =
                finished.as_ref().and_then(|finished| words::stderr_excerpt(&finished.stderr));
        }
        if self.judge.evidence.pictures
            && (trial.wants_picture || ruling.verdict.is_failure())
            && trial.input.size() <= LARGEST_PICTURED_INPUT
        {
            details.picture = solver.or(trial.problem).and_then(|problem| {
                problem.parse(trial.input, &mut Pace::unlimited()).ok()?.picture()
            });
        }
        let has_details = details.picture.is_some() || details.input.is_some();
        let result = CaseResult {
            solution: solver.map(|problem| problem.name().into()).unwrap_or_default(),
            verdict: ruling.verdict,
            message: Some(ruling.message).filter(|message| !message.is_empty()),
            cpu,
            wall,
            memory_kib: memory.map(Size::as_kib),
            score,
            time_limit: Some(allowance.time),
            memory_limit_kib: trial.solution.map(|_| allowance.limits.memory.as_kib()),
            details: has_details.then(|| Box::new(details)),
            ..CaseResult::default()
        };
        Judged { result, output }
    }
}

impl Judge<'_> {
    /// The program, or the verdict that it gets on every case.
    pub(super) fn solution(&self, id: ProgramId) -> Result<&Program, Ruling> {
        let spec = self.suite.program(id);
        self.programs[&id].program.as_ref().map_err(|failure| match (failure, spec.role) {
            (Unready::CompileError { .. }, _) | (Unready::Unknown(_), Role::Student) => {
                Ruling::new(Verdict::Ce, failure.message())
            }
            (Unready::Unknown(_) | Unready::Missing(_), Role::Submission) => {
                Ruling::new(Verdict::Skip, failure.message())
            }
            _ if failure.message().contains(&*spec.name) => {
                Ruling::new(Verdict::Je, failure.message())
            }
            _ => Ruling::new(Verdict::Je, format!("{}: {}", spec.name, failure.message())),
        })
    }
}
