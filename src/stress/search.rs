//! Tries seed after seed on all cores.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::judge::{Event, Judge, Listener, Trial, Worker};
use crate::results::{CaseResult, Verdict};
use crate::stop::Stop;
use crate::suite::{ProgramId, Rules, Worth};
use crate::text::Blob;

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub judge: &'a Judge<'a>,
    pub rules: &'a Rules,
    /// With its arguments. `None` is the built-in problem's own.
    pub generator: Option<(ProgramId, &'a [String])>,
    pub stop: &'a Stop,
    pub listener: Listener<'a>,
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub first_seed: u64,
    pub count: u64,
    pub deadline: Option<Instant>,
}

/// An input on which a solution fails.
pub struct Finding {
    pub seed: u64,
    pub solution: ProgramId,
    pub input: Blob,
    pub answer: Option<Blob>,
    pub result: CaseResult,
}

pub enum Found {
    Nothing,
    Failure(Box<Finding>),
    /// The generator, reference, validator or checker failed on this seed.
    JudgeError(u64, String),
}

impl Search<'_> {
    /// Returns how many seeds passed, and what the lowest other one showed. That is the same at
    /// any number of jobs, because seeds below one that fails are always finished.
    pub fn first_failure(&self, bounds: Bounds) -> (u64, Found) {
        let earliest = Mutex::new((u64::MAX, Found::Nothing));
        let lock = || earliest.lock().unwrap_or_else(PoisonError::into_inner);
        let passed = self.each_seed(bounds, |round, found| {
            let mut earliest = lock();
            if round < earliest.0 {
                *earliest = (round, found);
            }
            false
        });
        let (round, found) = std::mem::replace(&mut *lock(), (0, Found::Nothing));
        (passed.min(round), found)
    }

    /// Calls `goes_on` with each round that did not pass. Returns how many did.
    pub(super) fn each_seed(
        &self,
        bounds: Bounds,
        goes_on: impl Fn(u64, Found) -> bool + Sync,
    ) -> u64 {
        let (next, end, passed) =
            (AtomicU64::new(0), AtomicU64::new(bounds.count), AtomicU64::new(0));
        self.judge.pool.broadcast(|_| {
            let mut worker = Worker::new(self.judge);
            while !self.stop.is_requested()
                && bounds.deadline.is_none_or(|deadline| Instant::now() < deadline)
            {
                let round = next.fetch_add(1, Ordering::Relaxed);
                if round >= end.load(Ordering::Relaxed) {
                    break;
                }
                match self.round(&mut worker, bounds.first_seed.wrapping_add(round)) {
                    _ if self.stop.is_requested() => break,
                    Found::Nothing => _ = passed.fetch_add(1, Ordering::Relaxed),
                    found => {
                        if !goes_on(round, found) {
                            end.fetch_min(round, Ordering::Relaxed);
                        }
                    }
                }
                (self.listener)(Event::Progress);
            }
        });
        passed.into_inner()
    }

    fn round(&self, worker: &mut Worker, seed: u64) -> Found {
        let generated = match (self.generator, self.rules.problem) {
            (Some((generator, arguments)), _) => {
                worker.generate(generator, &[arguments, &[seed.to_string()]].concat(), self.rules)
            }
            (None, Some(problem)) => Ok(problem.generate(seed).into()),
            (None, None) => Err("there is no generator".to_owned()),
        };
        let served = generated.and_then(|input| {
            if self.rules.raw_input {
                Ok(input)
            } else {
                input.served().map_err(|error| error.to_string())
            }
        });
        served.map_or_else(
            |cause| Found::JudgeError(seed, cause),
            |input| self.try_input(worker, seed, input, &self.rules.solutions),
        )
    }

    pub(super) fn try_input(
        &self,
        worker: &mut Worker,
        seed: u64,
        input: Blob,
        solutions: &[ProgramId],
    ) -> Found {
        let trial = Trial {
            rules: self.rules,
            file: "the generated input",
            input: &input,
            answer: None,
            why_no_answer: None,
            solution: solutions.first().copied(),
            problem: self.rules.problem,
            time_limit: self.rules.time_limit.unwrap_or_default(),
            worth: Worth::Unscored,
            package: None,
            checks: true,
            wants_picture: false,
        };
        let answer = match worker.vet(&trial) {
            Ok(answer) => answer,
            Err(cause) => return Found::JudgeError(seed, cause),
        };
        for &solution in solutions {
            let result = worker
                .judge(&Trial { answer: answer.as_ref(), solution: Some(solution), ..trial })
                .result;
            match result.verdict {
                // With nothing to check against, only the limits are tested.
                Verdict::Ac | Verdict::Na | Verdict::Skip => {}
                Verdict::Je => return Found::JudgeError(seed, result.message.unwrap_or_default()),
                _ => {
                    return Found::Failure(Box::new(Finding {
                        seed,
                        solution,
                        input,
                        answer,
                        result,
                    }));
                }
            }
        }
        Found::Nothing
    }
}
