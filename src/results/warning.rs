//! What a user should know about a run, beside its verdicts. Files go by the names that reports
//! show.

use std::time::Duration;

use serde::{Deserialize, Deserializer};

use super::margins::TimedRun;

/// A task in a format that gavel does not read, whose cases it judges as plain ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ForeignTask {
    pub format: &'static str,
    pub file: String,
    /// The flags that give its limits and its checker.
    pub flags: Vec<String>,
    /// It has a checker whose protocol gavel does not know.
    pub unusable_checker: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Warning {
    /// A file among the cases that is in none, and is no source, setting, document or litter.
    StrayFile {
        file: String,
    },
    AnswerWithoutInput {
        file: String,
    },
    /// `ignored` could be the answer too, but programs write files of such names.
    AnswerPreferred {
        file: String,
        ignored: Vec<String>,
    },

    OtherPlaceLeftOut {
        count: usize,
        example: String,
        used: String,
    },

    NotAStudent {
        file: String,
    },
    SharedId {
        rows: [String; 2],
    },
    /// A page among the feedback that this run did not write.
    OldPage {
        file: String,
    },
    StrayPackageFile {
        file: String,
    },
    CaseOutsideGroups {
        file: String,
    },
    UnknownPackageKey {
        file: String,
        key: String,
    },
    UnusedValidator {
        file: String,
    },
    CompiledSubmission {
        file: String,
    },
    UnknownSubmissionFolder {
        file: String,
    },
    /// `place` is a file and a line.
    OtherTestSet {
        place: String,
    },
    /// Polygon's tests of a validator or a checker.
    HelperTests {
        place: String,
    },
    UnknownSolutionTag {
        place: String,
        tag: String,
    },
    UnknownExtraTag {
        place: String,
        tag: String,
    },
    SubmissionSkipped {
        name: String,
        cause: String,
    },

    PassNearLimit {
        run: TimedRun,
        limit: Duration,
        margin: String,
    },
    TleNearLimit {
        run: TimedRun,
        limit: Duration,
        margin: String,
    },
    ValidatorSkipped {
        name: String,
        cause: String,
    },
    NoInputValidator {
        package: String,
    },
    NoAcceptedSubmission {
        package: String,
    },
    AcceptedBelowFullScore {
        name: String,
        score: String,
    },
    /// Arguments are given to a validator that the package lacks.
    NoSuchValidator {
        file: String,
        name: String,
    },
    /// The package's checker does not accept `count` of its answers as outputs.
    AnswersAreNotOutputs {
        example: String,
        count: usize,
    },
    /// A key of `domjudge-problem.ini` names a program that is kept on the server.
    ProgramOnServer {
        file: String,
        key: String,
    },
    UnreadableGenerators {
        cause: String,
    },
    /// A submission that lies in no folder, or a glob that matches no submission or case.
    UnfiledSubmission {
        file: String,
    },
    GlobMatchesNothing {
        file: String,
        glob: String,
    },
    LooseCases {
        count: usize,
        example: String,
    },
    ForeignTask(ForeignTask),

    NothingFailedLastTime,
    UnsetVariable {
        name: String,
    },

    /// From a JSON report, which keeps only the text.
    Stored(String),
}

impl Warning {
    /// The file that a warning of the search for cases is about.
    pub fn file(&self) -> Option<&str> {
        match self {
            Warning::StrayFile { file }
            | Warning::AnswerWithoutInput { file }
            | Warning::AnswerPreferred { file, .. } => Some(file),
            _ => None,
        }
    }
}

impl<'de> Deserialize<'de> for Warning {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Warning, D::Error> {
        String::deserialize(deserializer).map(Warning::Stored)
    }
}
