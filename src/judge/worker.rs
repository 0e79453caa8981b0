//! Judges one solution on one case, and decides when a run must be repeated.
//!
//! A second run may clear a solution of a TLE, because the machine can cause one. It never clears
//! one of a wrong output or a crash.

use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use super::attempt::{attempt, check_and_score};
use super::evidence::{Judged, conclude};
use super::limits::SolutionLimits;
use super::runner::Runner;
use super::session::{Prepared, Session};
use super::trial::{Attempt, JudgeError, Repeat, Trial};
use super::twins::{SavedRun, SharedRun};
use super::warm::{Start, is_far_from_limits};
use super::{helpers, interaction, machine_fault};
use crate::check::Ruling;
use crate::results::{Expectation, Note, Reason, Verdict};
use crate::sandbox::{Finished, Limit};
use crate::suite::{ProgramId, Rules};
use crate::text::{Blob, Size};

pub struct Worker<'a> {
    pub(super) runner: Runner<'a>,
}

impl<'a> Worker<'a> {
    pub fn new(session: &'a Session) -> Self {
        Worker { runner: Runner::new(session) }
    }

    /// Calls `work` on each thread of the session, and waits for all. Where there is a thread for
    /// each core, each is pinned to one.
    pub fn on_each_thread(session: &Session, work: impl Fn(&mut Worker) + Sync) {
        session.pool.broadcast(|thread| {
            if let Some(machine) = session.machine {
                machine.sandbox.pin_worker(thread.index(), thread.num_threads());
            }
            work(&mut Worker::new(session));
        });
    }

    pub fn generate(
        &mut self,
        generator: ProgramId,
        arguments: &[String],
        rules: &Rules,
    ) -> Result<Blob, JudgeError> {
        let _turn = self.runner.session.run_beside_others();
        helpers::generate(&mut self.runner, generator, arguments, rules)
    }

    /// Validates the input. If the trial lacks an answer, returns that of the reference.
    pub fn validate_and_answer(&mut self, trial: &Trial) -> Result<Option<Blob>, JudgeError> {
        let _turn = self.runner.session.run_beside_others();
        helpers::validate(&mut self.runner, trial)?;
        helpers::reference_answer(&mut self.runner, trial)
    }

    /// The session must have prepared the trial's programs. It runs the solution once, and up to
    /// twice more where the first verdict is in doubt. A failure of the judge's side is a JE.
    pub fn judge(&mut self, trial: &Trial) -> Judged {
        self.judge_twin(trial, None)
    }

    /// With a `shared` run, the solution is run only if no twin of the case has done that.
    pub(super) fn judge_twin(&mut self, trial: &Trial, shared: Option<&SharedRun>) -> Judged {
        let session = self.runner.session;
        let prepared = trial.solution.map(|id| session.prepared(id));
        let limits = self.limits(trial, prepared);
        let mut saved = shared.map(|shared| shared.lock().unwrap_or_else(PoisonError::into_inner));
        let replayed = saved.as_ref().and_then(|saved| saved.as_ref()?.replay().ok());
        let mut attempt = match replayed {
            Some(attempt) => {
                drop(saved);
                self.check_again(trial, attempt)
            }
            None => {
                let first = self.first_attempt(trial, &limits, prepared);
                let attempt = self.repeat_if_doubtful(trial, &limits, first);
                if let (Some(saved), Some(machine)) = (&mut saved, session.machine) {
                    **saved = SavedRun::of(&attempt, machine.sandbox.folder());
                }
                attempt
            }
        };
        if let (Some(finished), Some(prepared)) = (&attempt.finished, prepared) {
            if matches!(finished.stopped_by, Some(Limit::Cpu | Limit::Wall)) {
                prepared.has_run_over.store(true, Ordering::Relaxed);
            }
            machine_fault::excuse(
                &mut attempt.ruling,
                finished,
                &limits.hard,
                trial.rules.output_file().is_some(),
            );
            if attempt.ruling.verdict == Verdict::Je {
                attempt.score = None;
            }
        }
        interaction::add_dialogue(&mut self.runner, trial, &limits, &mut attempt);
        conclude(attempt, trial, &limits, session.evidence)
    }

    fn check_again(&mut self, trial: &Trial, mut attempt: Attempt) -> Attempt {
        let _turn = self.runner.session.run_beside_others();
        match check_and_score(&mut self.runner, trial, &mut attempt) {
            _ if self.runner.stop.is_requested() => {
                Ruling::new(Verdict::Skip, Reason::Interrupted).into()
            }
            Ok(()) => attempt,
            Err(error) => Ruling::judge_error(trial.failed(error)).into(),
        }
    }

    pub(super) fn limits(&self, trial: &Trial, prepared: Option<&Prepared>) -> SolutionLimits {
        let mut time = trial.time_limit;
        let mut memory = trial.rules.settings.limits.memory_limit;
        let mut margin = 1.0;
        if let Some(Prepared { program: Ok(program), has_run_over, .. }) = prepared {
            time = time.mul_f64(program.time_factor);
            if program.is_debug {
                // Sanitizers and checked containers cost about this much.
                time *= 10;
                memory = Size::new(4 * memory.bytes()).max(Size::mib(1024));
            }
            // A submission that is filed as too slow may run on, until one case has shown how slow.
            let expected =
                trial.solution.and_then(|id| self.runner.session.suite.expectation_of(id));
            // A rule for some of the cases needs a measurement of its own.
            let is_unmeasured = |expected: &&Expectation| {
                !expected.rules.is_empty() || !has_run_over.load(Ordering::Relaxed)
            };
            if let Some(expected) =
                expected.filter(|expected| expected.is_too_slow()).filter(is_unmeasured)
            {
                margin = expected.margin;
            }
        }
        SolutionLimits::new(time, memory, trial.rules.output_limit(trial.answer_size()), margin)
    }

    /// Starts warm where that pays.
    fn first_attempt(
        &mut self,
        trial: &Trial,
        limits: &SolutionLimits,
        prepared: Option<&Prepared>,
    ) -> Attempt {
        let _turn = self.runner.session.run_beside_others();
        let mut run = |start| attempt(&mut self.runner, trial, limits, start);
        let Some(Prepared { program: Ok(program), warm, .. }) = prepared else {
            return run(Start::Cold);
        };
        let mut first = run(warm.next_start(program, limits));
        let Some(finished) = &first.finished else { return first };
        let verdict = first.ruling.verdict;
        if verdict.is_failure() {
            warm.break_streak();
        } else {
            warm.note_run(program, finished, limits);
        }
        if !finished.was_warm {
            return first;
        }
        match verdict {
            // The failure stands. A cold run only shows whether the solution is flaky.
            Verdict::Wa | Verdict::Pe | Verdict::Re => {
                if run(Start::Cold).ruling.verdict == Verdict::Ac {
                    first.ruling.explanation.notes.push(Note::NotDeterministic);
                }
                first
            }
            // A cold start costs more, and might have passed a limit. It may lower the verdict, but
            // a flaky solution must not gain from the second try.
            Verdict::Ac | Verdict::Pc | Verdict::Na if !is_far_from_limits(finished, limits) => {
                let cold = run(Start::Cold);
                let would_improve = verdict == Verdict::Pc && cold.ruling.verdict == Verdict::Ac;
                if would_improve { first } else { cold }
            }
            _ => first,
        }
    }

    /// Runs a TLE again if the machine may have caused it.
    fn repeat_if_doubtful(
        &mut self,
        trial: &Trial,
        limits: &SolutionLimits,
        mut first: Attempt,
    ) -> Attempt {
        let Some(repeat) = first.repeat.filter(|_| !self.runner.stop.is_requested()) else {
            return first;
        };
        let session = self.runner.session;
        let has_stalled = first
            .finished
            .as_ref()
            .is_some_and(|finished| finished.stopped_by == Some(Limit::Wall));
        let had_company = session.pool.current_num_threads() > 1;
        if !has_stalled && !had_company {
            return first;
        }
        let _alone = (repeat == Repeat::Alone).then(|| session.run_alone());
        let _beside_others = (repeat == Repeat::AtOnce).then(|| session.run_beside_others());
        let mut second = attempt(&mut self.runner, trial, limits, Start::Cold);
        second.follows_a_stall = has_stalled;
        if has_stalled || second.ruling.verdict != Verdict::Ac {
            return second;
        }
        // Only the time gets a second chance, so the first run must be right in all else.
        if trial.rules.passes > 1 {
            return second;
        }
        if first.finished.as_ref().is_none_or(Finished::is_clean) {
            first.ruling = Ruling::accepted();
            let is_checked =
                trial.checks && check_and_score(&mut self.runner, trial, &mut first).is_ok();
            if !is_checked || !first.ruling.verdict.is_failure() {
                return second;
            }
        }
        first.ruling.explanation.notes.push(Note::NotDeterministic);
        first.unchecked = None;
        first
    }
}
