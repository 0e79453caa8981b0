//! What a worker is asked to judge, and what one run of it gave.

use std::path::PathBuf;
use std::time::Duration;

use crate::check::Ruling;
use crate::problems::Problem;
use crate::results::{Details, Explanation, Reason};
use crate::sandbox::Finished;
use crate::suite::{Attachment, PackageInfo, ProgramId, Rules, Scoring};
use crate::text::Blob;

/// Why a case is a JE.
pub type JudgeError = Box<Explanation>;

/// One case, wherever it came from, and the solution to try on it.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub rules: &'a Rules,
    /// How messages name the input.
    pub file: &'a str,
    pub input: &'a Blob,
    /// The input's bytes as they are stored, where a validator must see those.
    pub stored_input: Option<&'a Blob>,
    pub answer: Option<&'a Blob>,
    pub attachments: &'a [Attachment],
    /// What the checker left in its feedback folder in the pass before.
    pub feedback: &'a [(PathBuf, Blob)],
    /// The reason to give with an NA, if there is one beyond the lack of an answer.
    pub why_no_answer: Option<&'a Reason>,
    /// `None` is the built-in solver.
    pub solution: Option<ProgramId>,
    /// The built-in problem that the case is known to be of.
    pub problem: Option<Problem>,
    pub time_limit: Duration,
    pub scoring: Scoring,
    pub package: Option<&'a PackageInfo>,
    /// False when the output is to become the answer; a clean run is then AC.
    pub checks: bool,
    pub wants_picture: bool,
}

impl<'a> Trial<'a> {
    /// An input that is no case of a suite, and has no answer or solution yet.
    pub fn of_input(rules: &'a Rules, file: &'a str, input: &'a Blob) -> Trial<'a> {
        Trial {
            rules,
            file,
            input,
            stored_input: None,
            attachments: &[],
            feedback: &[],
            answer: None,
            why_no_answer: None,
            solution: None,
            problem: rules.settings.solution.problem,
            time_limit: rules.settings.limits.time_limit,
            scoring: Scoring::Unscored,
            package: None,
            checks: true,
            wants_picture: false,
        }
    }

    pub(super) fn answer_size(&self) -> u64 {
        self.answer.map_or(0, Blob::size)
    }

    /// Something other than the solution failed while it was judged.
    pub(super) fn failed(&self, cause: impl ToString) -> Reason {
        Reason::Failed { file: self.file.to_owned(), cause: cause.to_string() }
    }
}

/// How a TLE that the machine may have caused is run again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Repeat {
    /// Other cases may have slowed it, so it waits until none is running.
    Alone,
    /// It used next to no CPU, so something outside may have held it up.
    AtOnce,
}

/// One run and its verdict.
pub(super) struct Attempt {
    pub ruling: Ruling,
    /// The ruling on the run alone, before its output was checked and scored.
    pub unchecked: Option<Ruling>,
    pub score: Option<f64>,
    pub output: Option<Blob>,
    /// Of a student's output that differs from the answer.
    pub output_digest: Option<u32>,
    /// `None` if no process ran.
    pub finished: Option<Finished>,
    pub cpu: Option<Duration>,
    pub wall: Option<Duration>,
    pub details: Details,
    /// The built-in solver that ran.
    pub solver: Option<Problem>,
    pub repeat: Option<Repeat>,
    /// It repeats a run that was stopped at the wall limit.
    pub follows_a_stall: bool,
}

impl From<Ruling> for Attempt {
    fn from(ruling: Ruling) -> Attempt {
        Attempt {
            ruling,
            unchecked: None,
            score: None,
            output: None,
            output_digest: None,
            finished: None,
            cpu: None,
            wall: None,
            details: Details::default(),
            solver: None,
            repeat: None,
            follows_a_stall: false,
        }
    }
}
