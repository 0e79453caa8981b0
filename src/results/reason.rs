//! Why a case got its verdict.
//!
//! A `cause` is the text of a typed error, and a `line` or `message` is what a program printed.
//! They are only ever shown.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};

use super::verdict::Verdict;
use crate::sandbox::{Ending, Shortage, Status};
use crate::text::Size;

/// A plain pass has neither a reason nor notes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Explanation {
    pub reason: Option<Reason>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    // The output was checked.
    /// Where it differs from the answer, as the comparator describes it.
    Mismatch(String),
    /// What a checker or interactor said with its verdict.
    HelperMessage(String),
    /// A checker or interactor rejected it, and said nothing.
    RejectedBy(HelperRole),
    PartialScore {
        score: f64,
        full: f64,
    },
    NoOutputFile {
        name: String,
    },

    // The solution passed a limit, or crashed.
    CpuTime {
        used: Duration,
        limit: Duration,
        was_stopped: bool,
    },
    WallTime {
        limit: Duration,
        cpu: Duration,
    },
    Memory {
        used: Size,
        limit: Size,
    },
    /// Its runtime said that an allocation was refused.
    OutOfMemory {
        limit: Size,
        line: String,
    },
    TooMuchOutput {
        limit: Size,
    },
    FileTooLarge {
        limit: Size,
    },
    /// It was stopped for what it wrote.
    WroteTooMuch(Box<Ending>),
    Crash {
        ending: Box<Ending>,
        last_line: Option<String>,
    },
    /// There is no program to run. `name` is the solution's, where it is worth repeating.
    NotPrepared {
        name: Option<Arc<str>>,
        cause: String,
    },

    // There is nothing to check against.
    NoAnswer {
        nearest_files: Vec<String>,
    },
    /// The source of `solution` names the file `answer`, and so may have written it.
    OwnOutput {
        answer: String,
        solution: Arc<str>,
    },

    // It was not run.
    Interrupted,
    FailFast,
    FilingDecided,
    /// A validator that could have refused it is not installed.
    ValidatorMissing,
    GroupLost {
        group: String,
    },
    RequiredGroupLost {
        group: String,
    },

    // The judge's side failed.
    BadCase {
        cause: String,
    },
    /// Reading `file`, or running a program on it, failed.
    Failed {
        file: String,
        cause: String,
    },
    NotSaved {
        cause: String,
    },
    NoTimeLimit,
    NoBuiltInFits {
        file: String,
        complaints: Vec<String>,
    },
    SeveralBuiltInsFit {
        file: String,
    },
    BuiltInPanicked {
        file: String,
    },
    InvalidAnswer {
        file: String,
        why: Box<Explanation>,
    },
    /// The package files it as invalid.
    WronglyAccepted {
        file: String,
        by: HelperRole,
    },
    WronglyRejected {
        file: String,
        why: Box<Explanation>,
    },
    TooManyPasses {
        most: usize,
    },
    RejectedWithNextPass,
    InvalidInput {
        file: String,
        validator: Arc<str>,
        ending: Box<Ending>,
        last_line: Option<String>,
    },
    OutsideFormat {
        file: String,
        cause: String,
    },
    HelperNotPrepared {
        helper: Helper,
        cause: String,
        first_error: Option<String>,
    },
    HelperNotStarted {
        helper: Helper,
        cause: String,
    },
    HelperCrashed {
        helper: Helper,
        ending: Box<Ending>,
        last_line: Option<String>,
    },
    /// A checker or interactor did not keep to its protocol.
    BadReply {
        helper: Helper,
        cause: String,
    },
    ReferenceFailed {
        file: String,
        name: Arc<str>,
        verdict: Verdict,
        why: Box<Explanation>,
    },
    InteractorHung {
        name: Arc<str>,
    },
    InteractorTooSlow {
        cpu: Duration,
    },
    SmallPipes,
    ScoreMissing,
    ScoreAboveWorth {
        score: f64,
        worth: f64,
    },
    ScoreOutOfRange {
        score: f64,
        highest: f64,
    },
    /// The machine may have caused what would have been `verdict`.
    Shortage {
        shortage: Shortage,
        verdict: Verdict,
        why: Box<Explanation>,
    },

    /// From a JSON report, which keeps only the text.
    Stored(String),
}

/// What is worth saying beside a reason. A note describes a result, and never decides one.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    CloseToTimeLimit {
        used: Duration,
        limit: Duration,
    },
    CloseToWallLimit {
        used: Duration,
        limit: Duration,
    },
    CloseToMemoryLimit {
        used: Size,
        limit: Size,
    },
    FirstRunStalled,
    NotDeterministic,
    Deadlock,
    StackOverflow,
    EndlessRecursion,
    BadMemoryAccess,
    LooksRefused,
    /// The output would be right without this prompt and others like it.
    Prompt(String),
    /// It seems to use these files in place of the standard streams.
    UsesFiles {
        input: Option<String>,
        output: Option<String>,
    },
    /// The input holds `count` of these, and the details show only this one.
    SubCase {
        number: usize,
        count: usize,
        passes_alone: bool,
    },
    /// The file and line that a crash points to.
    At(String),
}

/// A program around the solution.
#[derive(Clone, Debug, PartialEq)]
pub struct Helper {
    pub role: HelperRole,
    pub name: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HelperRole {
    Checker,
    Interactor,
    Validator,
    Reference,
    Generator,
    Grader,
}

/// The `reason` of the JSON report. Programs read these names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReasonCode {
    CloseToLimit,
    Mismatch,
    Checker,
    NoOutputFile,
    CpuTime,
    CpuTimeStopped,
    WallTime,
    Memory,
    OutputSize,
    Crash,
    NotPrepared,
    NoAnswer,
    OwnOutput,
    Interrupted,
    FailFast,
    FilingDecided,
    InvalidData,
    GroupLost,
    BadCase,
    InvalidInput,
    HelperFailed,
    BadScore,
    Machine,
}

impl Explanation {
    pub fn is_empty(&self) -> bool {
        self.reason.is_none() && self.notes.is_empty()
    }

    pub fn with(mut self, note: impl IntoIterator<Item = Note>) -> Explanation {
        self.notes.extend(note);
        self
    }

    pub(super) fn code(&self) -> Option<ReasonCode> {
        let is_close_call = |note: &Note| {
            matches!(
                note,
                Note::CloseToTimeLimit { .. }
                    | Note::CloseToWallLimit { .. }
                    | Note::CloseToMemoryLimit { .. }
            )
        };
        if self.notes.iter().any(is_close_call) {
            return Some(ReasonCode::CloseToLimit);
        }
        self.reason.as_ref()?.code()
    }
}

impl From<Reason> for Explanation {
    fn from(reason: Reason) -> Explanation {
        Explanation { reason: Some(reason), notes: Vec::new() }
    }
}

impl From<Reason> for Box<Explanation> {
    fn from(reason: Reason) -> Box<Explanation> {
        Box::new(reason.into())
    }
}

impl<'de> Deserialize<'de> for Explanation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Explanation, D::Error> {
        String::deserialize(deserializer).map(|text| Reason::Stored(text).into())
    }
}

impl Reason {
    fn code(&self) -> Option<ReasonCode> {
        use Reason::*;
        Some(match self {
            Mismatch(_) => ReasonCode::Mismatch,
            HelperMessage(_) | RejectedBy(_) | PartialScore { .. } => ReasonCode::Checker,
            NoOutputFile { .. } => ReasonCode::NoOutputFile,
            CpuTime { was_stopped: false, .. } => ReasonCode::CpuTime,
            CpuTime { was_stopped: true, .. } => ReasonCode::CpuTimeStopped,
            WallTime { .. } => ReasonCode::WallTime,
            Memory { .. } | OutOfMemory { .. } => ReasonCode::Memory,
            TooMuchOutput { .. } | FileTooLarge { .. } | WroteTooMuch(_) => ReasonCode::OutputSize,
            Crash { .. } => ReasonCode::Crash,
            NotPrepared { .. } => ReasonCode::NotPrepared,
            NoAnswer { .. } => ReasonCode::NoAnswer,
            OwnOutput { .. } => ReasonCode::OwnOutput,
            Interrupted => ReasonCode::Interrupted,
            FailFast => ReasonCode::FailFast,
            FilingDecided => ReasonCode::FilingDecided,
            InvalidAnswer { .. } | WronglyAccepted { .. } | WronglyRejected { .. } => {
                ReasonCode::InvalidData
            }
            ValidatorMissing => ReasonCode::NotPrepared,
            GroupLost { .. } | RequiredGroupLost { .. } => ReasonCode::GroupLost,
            // A validator that was killed has refused nothing.
            InvalidInput { ending, .. }
                if !matches!(**ending, Ending::Ended(Status::Exited(_))) =>
            {
                ReasonCode::HelperFailed
            }
            BadCase { .. } | Failed { .. } | NoTimeLimit => ReasonCode::BadCase,
            InvalidInput { .. }
            | OutsideFormat { .. }
            | NoBuiltInFits { .. }
            | SeveralBuiltInsFit { .. } => ReasonCode::InvalidInput,
            HelperNotPrepared { .. }
            | HelperNotStarted { .. }
            | HelperCrashed { .. }
            | BadReply { .. }
            | ReferenceFailed { .. }
            | TooManyPasses { .. }
            | RejectedWithNextPass
            | InteractorHung { .. }
            | InteractorTooSlow { .. }
            | BuiltInPanicked { .. } => ReasonCode::HelperFailed,
            ScoreMissing | ScoreAboveWorth { .. } | ScoreOutOfRange { .. } => ReasonCode::BadScore,
            NotSaved { .. } | SmallPipes | Shortage { .. } => ReasonCode::Machine,
            Stored(_) => return None,
        })
    }
}
