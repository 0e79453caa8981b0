//! The three ways to call a checker, and what its exit code and output mean in each.

use bstr::ByteSlice;
use clap::ValueEnum;

use super::number::decimal;
use super::reply::{Feedback, Reading, Reply, ReplyError};
use super::ruling::{Ruling, Score};
use super::{breakdown, testlib};
use crate::results::{Explanation, Reason, Verdict};
use crate::text::{clip, quote, visible};

const MESSAGE_LENGTH: usize = 300;
const MESSAGE_LINES: usize = 8;

/// How checkers, interactors and validators are called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Protocol {
    /// checker INPUT OUTPUT ANSWER; exit 0 accepts
    Testlib,
    /// validator INPUT ANSWER FEEDBACK/ < OUTPUT; exit 42 accepts
    Kattis,
    /// checker INPUT ANSWER OUTPUT; a score from 0 to 1 on stdout
    Cms,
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
    pub fn ruling(self, reply: &Reply) -> Result<Ruling, ReplyError> {
        // A shell script goes on after a command fails, and may then accept.
        if matches!(reply.code, 0 | 1 | 2 | 42)
            && let Some(cause) = breakdown::cause(reply)
        {
            return Err(ReplyError::Crashed(clip(&visible(cause), MESSAGE_LENGTH)));
        }
        let reading = match self {
            Protocol::Testlib => testlib::read(reply),
            Protocol::Kattis => read_kattis(reply.code, &reply.feedback),
            Protocol::Cms => read_cms(reply),
        };
        match (reading, self.message(reply)) {
            (Ok((verdict, score)), message) => {
                let explanation =
                    Explanation { reason: message.map(Reason::HelperMessage), notes: Vec::new() };
                Ok(Ruling { score, ..Ruling::new(verdict, explanation) })
            }
            (Err(error), None) => Err(error),
            (Err(error), Some(message)) => Err(ReplyError::WithMessage(error.into(), message)),
        }
    }

    /// What the checker said, on one line.
    fn message(self, reply: &Reply) -> Option<String> {
        let Feedback { judge_message, team_message, .. } = &reply.feedback;
        // Checkers written for other judges print their message. In CMS, stdout has the score.
        let stdout = (self != Protocol::Cms).then_some(reply.stdout);
        let said = [judge_message.as_deref(), team_message.as_deref(), Some(reply.stderr), stdout];
        let text =
            said.into_iter().flatten().map(<[u8]>::trim_ascii).find(|text| !text.is_empty())?;
        let lines = Vec::from_iter(text.lines());
        // Testlib's verdict comes last, so a long message loses its start.
        let skipped =
            if self == Protocol::Testlib { lines.len().saturating_sub(MESSAGE_LINES) } else { 0 };
        let shown = Vec::from_iter(
            lines[skipped..].iter().take(MESSAGE_LINES).map(|line| visible(line.trim_ascii())),
        );
        let message = clip(shown.join(" ").trim_start_matches("translate:"), MESSAGE_LENGTH);
        (!message.is_empty()).then_some(message)
    }
}

fn read_cms(reply: &Reply) -> Reading {
    match (reply.code, reply.score_on_stdout()) {
        (0, Some(0.0)) => Ok((Verdict::Wa, None)),
        (0, Some(1.0)) => Ok((Verdict::Ac, None)),
        (0, Some(share @ 0.0..1.0)) => Ok((Verdict::Pc, Some(Score::Fraction(share)))),
        (0, _) => Err(ReplyError::NotAShare(quote(reply.stdout.trim_ascii()))),
        (code, _) => Err(ReplyError::UnexpectedCode { code, expected: "not 0" }),
    }
}

fn read_kattis(code: i32, feedback: &Feedback) -> Reading {
    let number = |file, text: &[u8]| {
        decimal(text.trim_ascii()).ok_or_else(|| ReplyError::NotANumber { file, text: quote(text) })
    };
    if feedback.next_pass {
        return Err(ReplyError::MultiPass);
    }
    match (code, &feedback.score, &feedback.score_multiplier) {
        (43, ..) => Ok((Verdict::Wa, None)),
        (42, None, None) => Ok((Verdict::Ac, None)),
        (42, Some(score), None) => {
            Ok((Verdict::Ac, Some(Score::Points(number("score.txt", score)?))))
        }
        (42, None, Some(share)) => match number("score_multiplier.txt", share)? {
            share @ 0.0..=1.0 => Ok((Verdict::Ac, Some(Score::Fraction(share)))),
            share => Err(ReplyError::BadMultiplier(share)),
        },
        (42, ..) => Err(ReplyError::TwoScores),
        _ => Err(ReplyError::UnexpectedCode { code, expected: "not 42 or 43" }),
    }
}
