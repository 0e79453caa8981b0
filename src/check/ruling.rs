//! A verdict with its reason, before it is scored.

use clap::ValueEnum;

use crate::results::{Explanation, Verdict};

/// What the number in a checker's `points X` or `score.txt` means, outside a package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ScoreUnit {
    /// From 0 to 1 of what the case is worth
    Share,
    /// From 0 to what the case is worth
    Points,
    /// From 0 to 100
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score {
    Points(f64),
    /// A share of what the case is worth.
    Fraction(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub verdict: Verdict,
    pub explanation: Explanation,
    /// What a checker or interactor stated.
    pub score: Option<Score>,
    /// Of the texts that a package expects in the judge's message, those that are in it.
    pub found_messages: Vec<String>,
}

impl Ruling {
    pub fn new(verdict: Verdict, explanation: impl Into<Explanation>) -> Ruling {
        Ruling { verdict, explanation: explanation.into(), score: None, found_messages: Vec::new() }
    }

    /// Takes the place of `earlier`, a ruling on the same run, and keeps what that one found.
    pub fn after(mut self, earlier: &Ruling) -> Ruling {
        self.found_messages.extend_from_slice(&earlier.found_messages);
        self
    }

    pub fn accepted() -> Ruling {
        Ruling::new(Verdict::Ac, Explanation::default())
    }

    pub fn judge_error(explanation: impl Into<Explanation>) -> Ruling {
        Ruling::new(Verdict::Je, explanation)
    }
}
