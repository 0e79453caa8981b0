//! What a checker or an interactor left behind, and the ways in which that can make no sense.

use std::path::PathBuf;

use bstr::ByteSlice;

use super::number::decimal;
use super::ruling::Score;
use crate::results::Verdict;
use crate::text::Blob;

/// How a checker or an interactor ended.
pub struct Reply<'a> {
    pub code: i32,
    /// Empty for an interactor, whose output went to the solution.
    pub stdout: &'a [u8],
    pub stderr: &'a [u8],
    pub feedback: Feedback,
    /// The contestant's, which the checker may have echoed. `None` in an interaction.
    pub output: Option<&'a Blob>,
    /// The checker's own sources.
    pub own_files: &'a [PathBuf],
}

/// The files of the Kattis protocol.
#[derive(Default)]
pub struct Feedback {
    pub judge_message: Option<Vec<u8>>,
    pub team_message: Option<Vec<u8>>,
    pub score: Option<Vec<u8>>,
    pub score_multiplier: Option<Vec<u8>>,
    pub next_pass: bool,
}

pub(super) type Reading = Result<(Verdict, Option<Score>), ReplyError>;

/// Each is the rest of a sentence about the checker.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ReplyError {
    #[error("crashed: {0}")]
    Crashed(String),
    #[error("reported its own failure")]
    OwnFailure,
    #[error("exited with code {code}, {expected}")]
    UnexpectedCode { code: i32, expected: &'static str },
    #[error(
        "exited with code 0 and printed the score {0}, as CMS checkers do (see --protocol cms)"
    )]
    LooksLikeCms(f64),
    #[error("exited with code 0, which accepts, but its message rejects")]
    RejectsWithZero,
    #[error("exited with code {0}, as Kattis validators do (see --protocol kattis)")]
    LooksLikeKattis(i32),
    #[error("exited with code 7 without saying `points NUMBER`")]
    NoPoints,
    #[error("gave {0} percent")]
    TooManyPercent(f64),
    #[error("printed `{0}`, which is not a score from 0 to 1")]
    NotAShare(String),
    #[error("wrote `{text}` to {file}, which is not a number")]
    NotANumber { file: &'static str, text: String },
    #[error("wrote {0} to score_multiplier.txt, which is outside 0..1")]
    BadMultiplier(f64),
    #[error("wrote both score.txt and score_multiplier.txt")]
    TwoScores,
    #[error("wrote nextpass.in, but multi-pass problems are not supported")]
    MultiPass,
    /// One of the others, with what the checker said.
    #[error("{0}: {1}")]
    WithMessage(Box<ReplyError>, String),
}

impl Reply<'_> {
    /// The first line of stdout, if that is only a number.
    pub(super) fn score_on_stdout(&self) -> Option<f64> {
        decimal(self.stdout.trim_ascii().lines().next()?.trim_ascii())
    }

    /// Its last line on stderr, or else on stdout. That is where testlib puts the verdict.
    pub(super) fn last_line(&self) -> &[u8] {
        let mut lines = [self.stderr, self.stdout]
            .into_iter()
            .filter_map(|text| text.trim_ascii().lines().next_back());
        lines.next().unwrap_or_default()
    }

    pub(super) fn is_in_output(&self, text: &str) -> bool {
        self.output.is_some_and(|output| output.contains(text.as_bytes()).unwrap_or(true))
    }
}
