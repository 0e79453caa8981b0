//! What a user should know about a run, beside its verdicts. Files go by the names that reports
//! show.

use serde::{Deserialize, Deserializer};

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
    OtherProblemsLeftOut {
        count: usize,
    },
    OtherPlaceLeftOut {
        count: usize,
        example: String,
        used: String,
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
    UnknownSolutionTag {
        place: String,
        tag: String,
    },
    SubmissionSkipped {
        name: String,
        cause: String,
    },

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
