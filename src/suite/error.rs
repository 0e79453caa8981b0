//! Why a case, or a whole path, cannot be judged.

use std::fmt;

use super::archive::ArchiveError;
use super::package::PackageError;
use crate::format::SyntaxError;
use crate::results::ForeignTask;
use crate::settings::{Origin, PathError, SettingsError};

/// Makes one case, or one package, a JE. The rest of the run goes on.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CaseError {
    #[error(transparent)]
    Path(#[from] PathError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Package(#[from] PackageError),
    #[error(transparent)]
    Glob(#[from] globset::Error),
    #[error(
        "ambiguous: {} could each be the input of {}; rename or remove one",
        inputs.join(" and "),
        answers.join(" and ")
    )]
    SeveralInputs { inputs: Vec<String>, answers: Vec<String> },
    #[error("ambiguous: {} could each be its answer; rename or remove one", .0.join(" and "))]
    SeveralAnswers(Vec<String>),
    #[error(
        "ambiguous: {} can also be paired with other files; rename them, or see --layout",
        .0.join(" and ")
    )]
    SeveralPairings(Vec<String>),
    #[error("{file}: {cause}")]
    Format { file: String, cause: SyntaxError },
    #[error("the two patterns of --layout name the same file")]
    SamePatterns,
    #[error("{0} holds no solutions")]
    EmptyClass(String),
    #[error("{0}: {1}")]
    ClassArchive(String, std::sync::Arc<ArchiveError>),
    #[error("an interactor needs a solution (-s) that talks on standard input and output")]
    NobodyToTalkTo,
    #[error("--protocol cms is for checkers; an interactor must follow testlib or kattis")]
    CmsInteractor,
}

/// Stops the run before anything is judged.
#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("{0}: no such file or folder")]
    NoSuchPath(String),
    #[error(
        "{0}: this is neither a case nor a source file of a known language; name a solution \
         with -s, add its language with a [language.NAME] table, or see --layout"
    )]
    NotACase(String),
    #[error("{path}: {cause}")]
    Archive { path: String, cause: ArchiveError },
    #[error("no cases found: {} describes a {} task; generate its cases with its own tools, and judge them with {}", .0.file, .0.format, shell_words::join(&.0.flags))]
    UngeneratedTask(Box<ForeignTask>),
    #[error("no cases found in {path}{nearest}")]
    NoCases { path: String, nearest: NearestFiles },
    #[error(
        "no cases found in cases, test or tests{}; a case is a pair such as cases/1.in and \
         cases/1.out{nearest}",
        if *has_solution { ", or beside the solution" } else { "" }
    )]
    NoDefaultCases { has_solution: bool, nearest: NearestFiles },
    #[error(
        "no cases found for {0}: those here are of other problems; add one with `gavel add {0}`, or name a folder of cases"
    )]
    NoOwnCases(String),
    #[error("{} matches no case, so nothing was shown", match origin {
        Origin::Flag => format!("--hide {glob}"),
        file => format!("{file}: hide = {glob}"),
    })]
    HidesNothing { glob: String, origin: Origin },
    /// What would make every case a JE.
    #[error(transparent)]
    Case(#[from] CaseError),
}

/// The files that were seen and are in no case, as the end of a sentence.
#[derive(Debug)]
pub struct NearestFiles {
    pub(super) strays: Vec<String>,
    pub(super) answer_without_input: Option<String>,
}

impl fmt::Display for NearestFiles {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const NAMED: usize = 6;
        if self.strays.is_empty() {
            let lone = self.answer_without_input.as_ref();
            return lone.map_or(Ok(()), |file| write!(f, " ({file} has no input)"));
        }
        let (named, rest) = self.strays.split_at(self.strays.len().min(NAMED));
        write!(f, "; the nearest files are {}", named.join(", "))?;
        if !rest.is_empty() {
            write!(f, " and {} more", rest.len())?;
        }
        f.write_str(" (see --layout)")
    }
}
