//! One input, with its answer and the rules that it is judged by.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::CaseError;
use super::package::Scoring;
use super::pairing::{MissingAnswer, Partner};
use super::rules::Rules;
use crate::problems::Problem;

pub struct Case {
    pub name: Arc<str>,
    pub kind: CaseKind,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    pub attachments: Box<[Attachment]>,
    pub answer_check: AnswerCheck,
    pub missing_answer: Option<Box<MissingAnswer>>,
    /// Why it cannot be judged.
    pub error: Option<Box<CaseError>>,
    pub rules: Arc<Rules>,
    /// An index into the suite's groups.
    pub group: Option<usize>,
    pub scoring: Scoring,
    /// False for the rest of a package of which only a part was named.
    pub is_named: bool,
    pub is_hidden: bool,
}

#[derive(Clone)]
pub enum CaseKind {
    Test,
    /// No solution runs on it. It tries out the package's validators.
    ForValidators(DataCheck),
    /// It stands for all cases of a package that cannot be read.
    UnreadPackage,
}

/// What a package files a case as. A path is that of the output.
#[derive(Clone)]
pub enum DataCheck {
    InvalidInput,
    InvalidAnswer,
    InvalidOutput(PathBuf),
    ValidOutput(PathBuf),
}

/// Whether a package's checker is to accept a file of the case, usually its answer, as an output.
#[derive(Clone)]
pub enum AnswerCheck {
    None,
    Must(PathBuf),
    /// The format also allows an answer that is only a hint to the checker.
    Should(PathBuf),
}

/// A file that is put in the working folder for one case.
#[derive(Clone)]
pub struct Attachment {
    pub name: PathBuf,
    pub path: PathBuf,
    pub size: u64,
}

impl Case {
    pub(super) fn new(name: Arc<str>, input: PathBuf, partner: Partner, rules: Arc<Rules>) -> Case {
        let mut case = Case {
            name,
            kind: CaseKind::Test,
            input,
            answer: None,
            attachments: Box::default(),
            answer_check: AnswerCheck::None,
            missing_answer: None,
            error: None,
            rules,
            group: None,
            scoring: Scoring::Unscored,
            is_named: true,
            is_hidden: false,
        };
        match partner {
            Partner::Answer(answer) => case.answer = Some(answer),
            Partner::Missing(missing) => case.missing_answer = Some(missing),
            Partner::Error(error) => case.error = Some(error),
        }
        case
    }

    /// Whether it has an interactor, and no solution for that to talk to.
    pub fn awaits_a_player(&self) -> bool {
        matches!(self.kind, CaseKind::Test)
            && self.rules.interactor.is_some()
            && self.rules.solutions.is_empty()
    }

    /// Why it cannot be played by hand.
    pub fn own_error(&self) -> Option<&CaseError> {
        self.error
            .as_deref()
            .filter(|error| !matches!(error, CaseError::NobodyToTalkTo) || !self.awaits_a_player())
    }

    /// Its input, and its answer if it has one.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.input].into_iter().chain(&self.answer)
    }

    /// The built-in problem that it is said to be of, by `--problem` or by its name.
    pub fn problem(&self) -> Option<Problem> {
        self.rules.settings.solution.problem.or_else(|| Problem::named_by(Path::new(&*self.name)))
    }
}
