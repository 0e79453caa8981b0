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
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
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

impl Case {
    pub(super) fn new(name: Arc<str>, input: PathBuf, partner: Partner, rules: Arc<Rules>) -> Case {
        let mut case = Case {
            name,
            input,
            answer: None,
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

    /// Its input, and its answer if it has one.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.input].into_iter().chain(&self.answer)
    }

    /// The built-in problem that it is said to be of, by `--problem` or by its name.
    pub fn problem(&self) -> Option<Problem> {
        self.rules.settings.solution.problem.or_else(|| Problem::named_by(Path::new(&*self.name)))
    }
}
