//! Tries seed after seed on all cores.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::format::{Format, Scale};
use crate::judge::{Event, JudgeError, Listener, Session, Trial, Worker};
use crate::problems::Problem;
use crate::results::{CaseResult, Reason, Verdict};
use crate::suite::{ProgramId, Rules};
use crate::text::Blob;

/// How messages name an input.
const INPUT_NAME: &str = "the generated input";

pub struct Search<'a> {
    pub session: &'a Session<'a>,
    pub rules: &'a Rules,
    pub generator: Generator,
    pub listener: Listener<'a>,
    /// The inputs of a guessed format that the reference or the validator has refused.
    pub skipped: AtomicU64,
}

pub enum Generator {
    /// The seed follows the arguments.
    Program {
        id: ProgramId,
        arguments: Vec<String>,
    },
    BuiltIn(Problem),
    Format {
        format: Format,
        is_guess: bool,
    },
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

/// Why a seed did not pass.
pub enum Setback {
    Failure(Box<Finding>),
    /// The generator, reference, validator or checker failed.
    JudgeError {
        seed: u64,
        why: JudgeError,
    },
}

impl Search<'_> {
    /// That of the generator, or else of the settings.
    pub fn format(&self) -> Option<&Format> {
        match &self.generator {
            Generator::Format { format, .. } => Some(format),
            _ => self.rules.format.as_ref(),
        }
    }

    pub fn is_guess(&self) -> bool {
        matches!(self.generator, Generator::Format { is_guess: true, .. })
    }

    /// Shows only the sub-case that fails, if the input has several.
    pub fn find_sub_case(&self, finding: &mut Finding) {
        let trial = Trial {
            answer: finding.answer.as_ref(),
            solution: Some(finding.solution),
            ..Trial::of_input(self.rules, INPUT_NAME, &finding.input)
        };
        Worker::new(self.session).find_sub_case(&trial, self.format(), &mut finding.result);
    }

    /// Returns how many seeds passed, and what the lowest other one showed. That is the same at
    /// any number of jobs, because seeds below one that fails are always finished.
    pub fn first_setback(&self, bounds: Bounds) -> (u64, Option<Setback>) {
        let setbacks = Mutex::new(Vec::new());
        let passed = self.each_seed(bounds, |round, setback| {
            setbacks.lock().unwrap_or_else(PoisonError::into_inner).push((round, setback));
            false
        });
        let setbacks = setbacks.into_inner().unwrap_or_else(PoisonError::into_inner);
        match setbacks.into_iter().min_by_key(|(round, _)| *round) {
            Some((round, setback)) => (passed.min(round), Some(setback)),
            None => (passed, None),
        }
    }

    /// Calls `goes_on` with each round that did not pass. Returns how many did.
    pub(super) fn each_seed(
        &self,
        bounds: Bounds,
        goes_on: impl Fn(u64, Setback) -> bool + Sync,
    ) -> u64 {
        let stop = self.session.stop;
        let next = AtomicU64::new(0);
        let end = AtomicU64::new(bounds.count);
        let passed = AtomicU64::new(0);
        let has_time = || bounds.deadline.is_none_or(|deadline| Instant::now() < deadline);
        Worker::on_each_thread(self.session, |worker| {
            while !stop.is_requested() && has_time() {
                let round = next.fetch_add(1, Ordering::Relaxed);
                if round >= end.load(Ordering::Relaxed) {
                    break;
                }
                match self.try_seed(worker, bounds.first_seed.wrapping_add(round)) {
                    _ if stop.is_requested() => break,
                    Ok(()) => _ = passed.fetch_add(1, Ordering::Relaxed),
                    Err(Setback::JudgeError { why, .. }) if self.is_guess() && is_refusal(&why) => {
                        _ = self.skipped.fetch_add(1, Ordering::Relaxed)
                    }
                    Err(setback) => {
                        if !goes_on(round, setback) {
                            end.fetch_min(round, Ordering::Relaxed);
                        }
                    }
                }
                (self.listener)(Event::Progress);
            }
        });
        passed.into_inner()
    }

    fn try_seed(&self, worker: &mut Worker, seed: u64) -> Result<(), Setback> {
        let input = self.generate(worker, seed).map_err(|why| Setback::JudgeError { seed, why })?;
        self.try_input(worker, seed, input, &self.rules.solutions)
    }

    pub(super) fn generate(&self, worker: &mut Worker, seed: u64) -> Result<Blob, JudgeError> {
        let input = match &self.generator {
            Generator::Program { id, arguments } => {
                worker.generate(*id, &[arguments, &[seed.to_string()][..]].concat(), self.rules)?
            }
            Generator::BuiltIn(problem) => problem.generate(seed).into(),
            Generator::Format { format, .. } => format
                .generate(seed, Scale::Growing)
                .map_err(|error| Reason::Failed {
                    file: INPUT_NAME.to_owned(),
                    cause: error.to_string(),
                })?
                .into(),
        };
        if self.rules.settings.check.raw_input {
            return Ok(input);
        }
        input.served().map_err(|error| {
            Reason::Failed { file: INPUT_NAME.to_owned(), cause: error.to_string() }.into()
        })
    }

    pub(super) fn try_input(
        &self,
        worker: &mut Worker,
        seed: u64,
        input: Blob,
        solutions: &[ProgramId],
    ) -> Result<(), Setback> {
        let trial = Trial {
            solution: solutions.first().copied(),
            ..Trial::of_input(self.rules, INPUT_NAME, &input)
        };
        let answer =
            worker.validate_and_answer(&trial).map_err(|why| Setback::JudgeError { seed, why })?;
        for &solution in solutions {
            let result = worker
                .judge(&Trial { answer: answer.as_ref(), solution: Some(solution), ..trial })
                .result;
            match result.verdict {
                // With nothing to check against, only the limits are tested.
                Verdict::Ac | Verdict::Na | Verdict::Skip => {}
                Verdict::Je => {
                    return Err(Setback::JudgeError {
                        seed,
                        why: result.explanation.unwrap_or_default(),
                    });
                }
                _ => {
                    return Err(Setback::Failure(Box::new(Finding {
                        seed,
                        solution,
                        input,
                        answer,
                        result,
                    })));
                }
            }
        }
        Ok(())
    }
}

fn is_refusal(why: &JudgeError) -> bool {
    matches!(why.reason, Some(Reason::ReferenceFailed { .. } | Reason::InvalidInput { .. }))
}
