//! Reads testlib's verdict from an exit code and what was printed.
//!
//! The exit code decides. The printed verdict only adds a score: `_pc(n)` exits with n, and
//! `quitp` with 7. Debug lines may come before it, and it may quote the contestant's output.

use bstr::ByteSlice;

use super::number::decimal;
use super::reply::{Reading, Reply, ReplyError};
use super::ruling::Score;
use crate::results::Verdict;

const PARTIAL: &str = "partially correct (";
const POINTS: &str = "points ";
/// What testlib adds to the code of `_pc(n)` when it is built with `TESTSYS`.
const TESTSYS_BASE: i32 = 50;

/// A score that is stated somewhere in the text.
#[derive(Clone, Copy)]
struct Claim {
    value: f64,
    starts_line: bool,
}

pub(super) fn read(reply: &Reply) -> Reading {
    let text = [reply.stdout, reply.stderr].join(&b'\n');
    let mut percents = claims(&text, PARTIAL);
    // Exit 0 would be AC, so there any partial verdict counts.
    percents.retain(|claim| reply.code == 0 || is_code_of(claim.value, reply.code));
    let percent = percents.iter().map(|claim| claim.value).min_by(f64::total_cmp);
    match (reply.code, percent) {
        (7, _) => read_points(reply, &text, percent),
        (1 | 2 | 3 | 8, Some(percent)) if is_surely_partial(reply, &text, &percents) => {
            partial(percent)
        }
        (1 | 8, _) => Ok((Verdict::Wa, None)),
        (2, _) => Ok((Verdict::Pe, None)),
        (3, _) => Err(ReplyError::OwnFailure),
        (_, Some(percent)) => partial(percent),
        (0, None) => read_acceptance(reply, &text),
        (code @ (42 | 43), None) => Err(ReplyError::LooksLikeKattis(code)),
        (code, None) => {
            Err(ReplyError::UnexpectedCode { code, expected: "which testlib does not use" })
        }
    }
}

/// Exit code 0 is AC, unless the checker shows that it meant something else by it.
fn read_acceptance(reply: &Reply, text: &[u8]) -> Reading {
    let last_on_stdout = || decimal(reply.stdout.trim_ascii().lines().next_back()?.trim_ascii());
    // CMS passes the answer before the output, so even its full score judged the wrong file.
    let speaks_cms = reply.stderr.lines().any(|line| line.starts_with(b"translate:"));
    let mut scores = reply.score_on_stdout().into_iter().chain(last_on_stdout());
    if let Some(score) = scores.find(|&score| score < 1.0 || speaks_cms) {
        return Err(ReplyError::LooksLikeCms(score));
    }
    let last_line = reply.last_line();
    let lower = last_line.to_ascii_lowercase();
    if lower == b"wa" || lower.starts_with(b"wrong answer") {
        return Err(ReplyError::RejectsWithZero);
    }
    if claims(last_line, POINTS).iter().any(|claim| claim.starts_line) {
        return read_points(reply, text, None);
    }
    Ok((Verdict::Ac, None))
}

fn is_code_of(percent: f64, code: i32) -> bool {
    percent == f64::from(code) || percent == f64::from(code - TESTSYS_BASE)
}

fn partial(percent: f64) -> Reading {
    if percent > 100.0 {
        return Err(ReplyError::TooManyPercent(percent));
    }
    Ok((Verdict::Pc, Some(Score::Fraction(percent / 100.0))))
}

/// Whether an exit code that usually means a failure comes from `_pc`.
fn is_surely_partial(reply: &Reply, text: &[u8], percents: &[Claim]) -> bool {
    const FAILURES: [&str; 4] =
        ["wrong answer ", "wrong output format ", "FAIL ", "unexpected eof "];
    let states_a_failure =
        text.lines().any(|line| FAILURES.iter().any(|start| line.starts_with_str(start)));
    let starts_a_line = percents.iter().any(|claim| claim.starts_line);
    starts_a_line && !states_a_failure && !reply.is_in_output(PARTIAL)
}

/// `percent` is there if the text also claims `_pc(7)`, which has the same exit code.
fn read_points(reply: &Reply, text: &[u8], percent: Option<f64>) -> Reading {
    // `quitpi` gives words in place of a number.
    if text.contains_str("points points_info=") {
        return partial(0.0);
    }
    let claims = claims(text, POINTS);
    // Where the contestant may have written one of them, only the lowest is safe to believe.
    let stated = if reply.output.is_none() || reply.is_in_output("points") {
        claims.iter().min_by(|a, b| a.value.total_cmp(&b.value))
    } else {
        claims.iter().rfind(|claim| claim.starts_line).or(claims.first())
    };
    match (stated, percent) {
        (Some(points), Some(percent)) if percent / 100.0 < points.value => partial(percent),
        (Some(points), _) => Ok((Verdict::Pc, Some(Score::Points(points.value)))),
        (None, Some(percent)) => partial(percent),
        (None, None) => Err(ReplyError::NoPoints),
    }
}

/// Each number that follows `label`. A debug line may lack its newline, so it can stand anywhere.
fn claims(text: &[u8], label: &str) -> Vec<Claim> {
    let claim_at = |at: usize| {
        let number = text[at + label.len()..]
            .split(|byte| byte.is_ascii_whitespace() || *byte == b')')
            .next()?;
        let value = decimal(number).filter(|value| *value >= 0.0)?;
        Some(Claim { value, starts_line: at == 0 || text[at - 1] == b'\n' })
    };
    text.find_iter(label).filter_map(claim_at).collect()
}
