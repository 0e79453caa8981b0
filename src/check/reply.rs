//! What the exit code and words of a checker, interactor or validator mean.

use std::path::PathBuf;

use bstr::ByteSlice;
use clap::ValueEnum;

use super::number::decimal;
use super::{breakdown, testlib};
use crate::results::Verdict;
use crate::text::{Blob, clip, quote, visible};

const MESSAGE_LENGTH: usize = 300;

/// How checkers, interactors and validators are called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Protocol {
    /// checker INPUT OUTPUT ANSWER; exit 0 accepts
    #[default]
    Testlib,
    /// validator INPUT ANSWER FEEDBACK/ < OUTPUT; exit 42 accepts
    Kattis,
    /// checker INPUT ANSWER OUTPUT; a score from 0 to 1 on stdout
    Cms,
}

/// What the number in a checker's `points X` or `score.txt` means, outside a package.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ScoreUnit {
    /// From 0 to 1 of what the case is worth
    #[default]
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

#[derive(Debug, PartialEq)]
pub struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub score: Option<Score>,
}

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

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Ruling {
        Ruling { verdict, message: message.into(), score: None }
    }
}

impl Reply<'_> {
    /// The checker's own words, on one line. A verdict comes last, so long ones lose their start.
    fn message(&self, protocol: Protocol) -> String {
        const LINES: usize = 8;
        let Feedback { judge_message, team_message, .. } = &self.feedback;
        // Checkers written for other judges print their message.
        let stdout = if protocol == Protocol::Cms { b"" } else { self.stdout };
        let said =
            [judge_message.as_deref(), team_message.as_deref(), Some(self.stderr), Some(stdout)];
        let text = said.into_iter().flatten().map(<[u8]>::trim_ascii).find(|text| !text.is_empty());
        let lines = Vec::from_iter(text.unwrap_or_default().lines());
        let skipped =
            if protocol == Protocol::Testlib { lines.len().saturating_sub(LINES) } else { 0 };
        let shown = Vec::from_iter(
            lines[skipped..].iter().take(LINES).map(|line| visible(line.trim_ascii())),
        );
        clip(shown.join(" ").trim_start_matches("translate:"), MESSAGE_LENGTH)
    }

    /// The first line of stdout, if that is only a number.
    pub(super) fn score_on_stdout(&self) -> Option<f64> {
        decimal(self.stdout.trim_ascii().lines().next()?.trim_ascii())
    }

    pub(super) fn is_in_output(&self, text: &str) -> bool {
        self.output.is_some_and(|output| output.contains(text.as_bytes()).unwrap_or(true))
    }
}

impl Protocol {
    /// The exit code with which a validator accepts an input.
    pub fn valid_code(self) -> i32 {
        match self {
            Protocol::Testlib | Protocol::Cms => 0,
            Protocol::Kattis => 42,
        }
    }

    /// `Err` says how the checker itself failed.
    pub fn ruling(self, reply: &Reply) -> Result<Ruling, String> {
        if matches!(reply.code, 1 | 2)
            && let Some(cause) = breakdown::cause(reply)
        {
            return Err(format!("crashed: {}", clip(&visible(cause), MESSAGE_LENGTH)));
        }
        let message = reply.message(self);
        let reading = match self {
            Protocol::Testlib => testlib::read(reply),
            Protocol::Kattis => kattis(reply.code, &reply.feedback),
            Protocol::Cms => cms(reply),
        };
        match reading {
            Ok((verdict, score)) => Ok(Ruling { verdict, message, score }),
            Err(cause) if message.is_empty() => Err(cause),
            Err(cause) => Err(format!("{cause}: {message}")),
        }
    }
}

pub(super) type Reading = Result<(Verdict, Option<Score>), String>;

fn cms(reply: &Reply) -> Reading {
    match (reply.code, reply.score_on_stdout()) {
        (0, Some(0.0)) => Ok((Verdict::Wa, None)),
        (0, Some(1.0)) => Ok((Verdict::Ac, None)),
        (0, Some(share @ 0.0..1.0)) => Ok((Verdict::Pc, Some(Score::Fraction(share)))),
        (0, _) => Err(format!(
            "printed `{}`, which is not a score from 0 to 1",
            quote(reply.stdout.trim_ascii())
        )),
        (code, _) => Err(format!("exited with code {code}, not 0")),
    }
}

fn kattis(code: i32, feedback: &Feedback) -> Reading {
    let number = |name, text: &[u8]| {
        decimal(text.trim_ascii())
            .ok_or_else(|| format!("wrote `{}` to {name}, which is not a number", quote(text)))
    };
    if feedback.next_pass {
        return Err("wrote nextpass.in, but multi-pass problems are not supported".to_owned());
    }
    match (code, &feedback.score, &feedback.score_multiplier) {
        (43, ..) => Ok((Verdict::Wa, None)),
        (42, None, None) => Ok((Verdict::Ac, None)),
        (42, Some(score), None) => {
            Ok((Verdict::Ac, Some(Score::Points(number("score.txt", score)?))))
        }
        (42, None, Some(share)) => match number("score_multiplier.txt", share)? {
            share @ 0.0..=1.0 => Ok((Verdict::Ac, Some(Score::Fraction(share)))),
            share => Err(format!("wrote {share} to score_multiplier.txt, which is outside 0..1")),
        },
        (42, ..) => Err("wrote both score.txt and score_multiplier.txt".to_owned()),
        _ => Err(format!("exited with code {code}, not 42 or 43")),
    }
}
