//! Puts a difference into words.

use std::io;

use super::compare::{Comparison, Spacing};
use super::diff::{LEAD, character_start, diff, shared_prefix};
use super::number::decimal;
use crate::results::{Diff, Verdict};
use crate::text::{Blob, Extent, Tokens, quote};

#[derive(Debug)]
pub struct Mismatch {
    /// WA or PE.
    pub verdict: Verdict,
    pub message: String,
    pub diff: Diff,
}

#[derive(Clone, Copy)]
pub(super) struct Offsets {
    pub expected: u64,
    pub actual: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Difference {
    /// Where the whitespace before it starts.
    pub gaps: Offsets,
    /// If only whitespace differs, the strictest mode that accepts it.
    pub accepted_by: Option<Spacing>,
}

impl Mismatch {
    pub(super) fn new(
        comparison: &Comparison,
        expected: &Blob,
        actual: &Blob,
        difference: Difference,
        extent: Extent,
    ) -> io::Result<Mismatch> {
        let Difference { gaps, accepted_by } = difference;
        let (verdict, message) = match accepted_by {
            None => (Verdict::Wa, of_tokens(comparison, expected, actual, gaps)?),
            Some(mode) => (Verdict::Pe, of_layout(expected, actual, gaps, mode)?),
        };
        Ok(Mismatch { verdict, message, diff: diff(comparison, expected, actual, gaps, extent)? })
    }
}

fn of_tokens(
    comparison: &Comparison,
    expected: &Blob,
    actual: &Blob,
    gaps: Offsets,
) -> io::Result<String> {
    let mut wanted = Tokens::new(expected, gaps.expected);
    let mut got = Tokens::new(actual, gaps.actual);
    let wanted = wanted.piece()?;
    let got = got.piece()?;
    let shared = shared_prefix(wanted.token, got.token);
    let skipped = character_start(wanted.token, if shared > LEAD { shared - LEAD / 2 } else { 0 });
    let show = |token: &[u8]| match token {
        [] => "the end of the output".to_owned(),
        _ if skipped > 0 => format!("…{}", quote(&token[skipped..])),
        _ => quote(token),
    };
    // A token that is missing has a place only in the answer.
    let place = if got.token.is_empty() {
        place(expected, wanted.offset)?
    } else {
        place(actual, got.offset)?
    };
    let got_words = if actual.size() == 0 { "no output".to_owned() } else { show(got.token) };
    let hint = hint(comparison, wanted.token, got.token);
    Ok(format!("{place}: expected {}, got {got_words}{hint}", show(wanted.token)))
}

fn of_layout(
    expected: &Blob,
    actual: &Blob,
    gaps: Offsets,
    accepted_by: Spacing,
) -> io::Result<String> {
    let gap = |blob: &Blob, offset| -> io::Result<String> {
        Ok(match Tokens::new(blob, offset).piece()?.gap {
            [] => "none".to_owned(),
            gap => format!("\"{}\"", quote(gap)),
        })
    };
    Ok(format!(
        "line {}: expected whitespace {}, got {}; --compare {} would accept it",
        actual.line_at(gaps.actual)?.0,
        gap(expected, gaps.expected)?,
        gap(actual, gaps.actual)?,
        if accepted_by == Spacing::Lines { "lines" } else { "tokens" },
    ))
}

/// The line of the token at `offset`, and its number where it has company.
fn place(blob: &Blob, offset: u64) -> io::Result<String> {
    let (line, line_start) = blob.line_at(offset)?;
    let mut tokens = Tokens::new(blob, line_start);
    let mut number = 1;
    while tokens.piece()?.offset < offset {
        number += 1;
    }
    let next = tokens.piece()?;
    let alone = number == 1 && (next.token.is_empty() || next.gap.contains(&b'\n'));
    Ok(if alone { format!("line {line}") } else { format!("line {line}, token {number}") })
}

fn hint(comparison: &Comparison, wanted: &[u8], got: &[u8]) -> String {
    if wanted.eq_ignore_ascii_case(got) {
        return " (only the case differs; see --ignore-case)".to_owned();
    }
    if wanted.contains(&0) && !got.contains(&0) {
        return " (is the answer UTF-16 without a byte-order mark?)".to_owned();
    }
    let (Some(wanted_value), Some(got_value)) = (decimal(wanted), decimal(got)) else {
        return String::new();
    };
    let error = (wanted_value - got_value).abs();
    if comparison.tolerance.is_set() && error > 0.0 {
        format!(" (off by {error:.1e})")
    } else if (wanted.contains(&b'.') || got.contains(&b'.'))
        && error <= 1e-4 * wanted_value.abs().max(1.0)
    {
        " (close as numbers; see --tolerance)".to_owned()
    } else {
        String::new()
    }
}
