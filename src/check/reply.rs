//! What the exit code and words of a checker, interactor or validator mean.

use bstr::ByteSlice;
use clap::ValueEnum;

use super::number::decimal;
use crate::results::Verdict;
use crate::text::{clip, quote, visible};

const MESSAGE_LENGTH: usize = 300;

/// How checkers, interactors and validators are called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Protocol {
    /// checker INPUT OUTPUT ANSWER; exit 0 accepts
    #[default]
    Testlib,
    /// validator INPUT ANSWER FEEDBACK/ < OUTPUT; exit 42 accepts
    Kattis,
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

/// What a checker left behind. The files are those of the Kattis protocol.
#[derive(Default)]
pub struct Feedback {
    pub stderr: Vec<u8>,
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

impl Feedback {
    /// The checker's own words, on one line.
    pub fn message(&self) -> String {
        let said = [self.judge_message.as_ref(), self.team_message.as_ref(), Some(&self.stderr)];
        let text = said.into_iter().flatten().map(|text| text.trim_ascii()).find(|text| !text.is_empty());
        let lines = text.unwrap_or_default().split(|&byte| byte == b'\n');
        let lines: Vec<_> = lines.take(8).map(|line| visible(line.trim_ascii())).collect();
        clip(&lines.join(" "), MESSAGE_LENGTH)
    }

    /// An uncaught error exits with 1 or 2 in most languages, which testlib uses for WA and PE.
    fn shows_a_crash(&self) -> bool {
        const STARTS: [&str; 5] = [
            "Traceback (most recent call last)",
            "Exception in thread ",
            "Node.js v",
            "goroutine 1 [",
            "Terminating due to java.",
        ];
        self.stderr.lines().any(|line| STARTS.iter().any(|start| line.starts_with_str(start)))
    }

    fn last_words(&self) -> String {
        let is_telling =
            |line: &&[u8]| ["Error", "Exception", "panic"].iter().any(|word| line.contains_str(word));
        clip(&visible(self.stderr.lines().rfind(is_telling).unwrap_or_default()), MESSAGE_LENGTH)
    }
}

impl Protocol {
    /// The exit code with which a validator accepts an input.
    pub fn valid_code(self) -> i32 {
        match self {
            Protocol::Testlib => 0,
            Protocol::Kattis => 42,
        }
    }

    /// `Err` says how the checker itself failed.
    pub fn ruling(self, code: i32, feedback: &Feedback) -> Result<Ruling, String> {
        let message = feedback.message();
        let (verdict, score) = match self {
            _ if matches!(code, 1 | 2) && feedback.shows_a_crash() => {
                return Err(format!("crashed: {}", feedback.last_words()));
            }
            Protocol::Testlib => testlib(code, &message),
            Protocol::Kattis => kattis(code, feedback),
        }
        .map_err(|cause| if message.is_empty() { cause } else { format!("{cause}: {message}") })?;
        Ok(Ruling { verdict, message, score })
    }
}

type Reading = Result<(Verdict, Option<Score>), String>;

fn testlib(code: i32, message: &str) -> Reading {
    let number_after = |prefix| {
        let rest: &str = message.strip_prefix(prefix)?;
        decimal(rest.split([' ', ')']).next()?.as_bytes()).filter(|number| *number >= 0.0)
    };
    // `_pc(n)` exits with n, so its words come before any meaning that the code has.
    if let Some(percent) = number_after("partially correct (") {
        return Ok((Verdict::Pc, Some(Score::Fraction((percent / 100.0).min(1.0)))));
    }
    match code {
        0 => Ok((Verdict::Ac, None)),
        1 | 8 => Ok((Verdict::Wa, None)),
        2 => Ok((Verdict::Pe, None)),
        3 => Err("reported its own failure".to_owned()),
        7 => match number_after("points ") {
            Some(points) => Ok((Verdict::Pc, Some(Score::Points(points)))),
            // `quitpi` gives words in place of a number.
            None if message.starts_with("points points_info=") => {
                Ok((Verdict::Pc, Some(Score::Fraction(0.0))))
            }
            None => Err("exited with code 7 without saying `points NUMBER`".to_owned()),
        },
        42 | 43 => Err(format!("exited with code {code}, as Kattis validators do (see --protocol kattis)")),
        _ => Err(format!("exited with code {code}, which testlib does not use")),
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
        (42, Some(score), None) => Ok((Verdict::Ac, Some(Score::Points(number("score.txt", score)?)))),
        (42, None, Some(share)) => match number("score_multiplier.txt", share)? {
            share @ 0.0..=1.0 => Ok((Verdict::Ac, Some(Score::Fraction(share)))),
            share => Err(format!("wrote {share} to score_multiplier.txt, which is outside 0..1")),
        },
        (42, ..) => Err("wrote both score.txt and score_multiplier.txt".to_owned()),
        _ => Err(format!("exited with code {code}, not 42 or 43")),
    }
}
