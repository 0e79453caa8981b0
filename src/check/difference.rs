//! Puts a difference into words, and cuts the bounded excerpts that reports show around it.

use std::io;

use super::compare::{Comparison, Spacing};
use super::number::decimal;
use crate::results::{Diff, Excerpt, Verdict};
use crate::text::{Blob, Piece, Tokens, clip, is_space, quote, visible, visible_lines};

const LINES_BEFORE: usize = 2;
const LINES_SHOWN: usize = 6;
const LINE_WIDTH: usize = 96;
/// How much of a long line or token is kept before the place where it differs.
const LEAD: usize = 24;
const WINDOW: usize = 4096;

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

impl Mismatch {
    pub(super) fn of_tokens(
        comparison: &Comparison,
        expected: &Blob,
        actual: &Blob,
        wanted: Piece,
        got: Piece,
    ) -> io::Result<Mismatch> {
        let shared = shared_prefix(wanted.token, got.token);
        let skipped =
            character_start(wanted.token, if shared > LEAD { shared - LEAD / 2 } else { 0 });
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
        let point = |piece: Piece| match piece.token {
            [] => piece.offset - piece.gap.len() as u64,
            _ => piece.offset + shared as u64,
        };
        Ok(Mismatch {
            verdict: Verdict::Wa,
            message: format!("{place}: expected {}, got {got_words}{hint}", show(wanted.token)),
            diff: Diff {
                expected: around(expected, point(wanted))?,
                actual: around(actual, point(got))?,
            },
        })
    }

    pub(super) fn of_layout(
        expected: &Blob,
        actual: &Blob,
        gaps: Offsets,
        accepted_by: Spacing,
    ) -> io::Result<Mismatch> {
        let gap = |blob: &Blob, offset| -> io::Result<String> {
            Ok(match Tokens::new(blob, offset).piece()?.gap {
                [] => "none".to_owned(),
                gap => format!("\"{}\"", quote(gap)),
            })
        };
        let message = format!(
            "line {}: expected whitespace {}, got {}; --compare {} would accept it",
            actual.line_at(gaps.actual)?.0,
            gap(expected, gaps.expected)?,
            gap(actual, gaps.actual)?,
            if accepted_by == Spacing::Lines { "lines" } else { "tokens" },
        );
        let diff = Diff {
            expected: around(expected, gaps.expected)?,
            actual: around(actual, gaps.actual)?,
        };
        Ok(Mismatch { verdict: Verdict::Pe, message, diff })
    }
}

fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// `at`, moved back to the start of the UTF-8 character that it falls in.
fn character_start(bytes: &[u8], at: usize) -> usize {
    let at = at.min(bytes.len());
    (at.saturating_sub(3)..=at)
        .rfind(|&at| bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80))
        .unwrap_or(at)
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

/// A few lines around `offset`. A long line is cut so that the place stays in view.
fn around(blob: &Blob, offset: u64) -> io::Result<Excerpt> {
    let (line, line_start) = blob.line_at(offset)?;
    let is_far = offset - line_start > (LINE_WIDTH - LEAD) as u64;
    let from = if is_far { offset - LEAD as u64 } else { line_start.saturating_sub(WINDOW as u64) };
    let bytes = blob.slice(from, 2 * WINDOW)?;
    let (before, after) = match is_far {
        true => (&bytes[..0], &bytes[character_start(&bytes, 3)..]),
        false => bytes.split_at((line_start - from) as usize),
    };
    let mut earlier: Vec<&[u8]> =
        before.split_inclusive(|&byte| byte == b'\n').skip(usize::from(from > 0)).collect();
    earlier.drain(..earlier.len().saturating_sub(LINES_BEFORE));
    let first_line = line - earlier.len() as u64;
    let all = earlier.into_iter().chain(after.split_inclusive(|&byte| byte == b'\n'));
    let mut lines: Vec<String> = all.take(LINES_SHOWN + 1).map(shown_line).collect();
    if let Some(first) = lines.first_mut().filter(|_| is_far) {
        first.insert(0, '…');
    }
    let more = lines.len() > LINES_SHOWN || from + (bytes.len() as u64) < blob.size();
    lines.truncate(LINES_SHOWN);
    Ok(Excerpt { first_line, lines, more })
}

/// Spaces at the end of a line would be invisible, so they become dots.
fn shown_line(line: &[u8]) -> String {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let line = &line[..line.len().min(4 * LINE_WIDTH + 4)];
    let (text, trailing) =
        line.split_at(line.iter().rposition(|&byte| !is_space(byte)).map_or(0, |at| at + 1));
    clip(&format!("{}{}", visible(text), visible(trailing).replace(' ', "·")), LINE_WIDTH)
}

/// The first `count` lines.
pub fn head(blob: &Blob, count: usize) -> io::Result<Excerpt> {
    let bytes = blob.slice(0, WINDOW)?;
    let end = memchr::memchr_iter(b'\n', &bytes).nth(count - 1).map_or(bytes.len(), |at| at + 1);
    Ok(Excerpt {
        first_line: 1,
        lines: visible_lines(&bytes[..end], LINE_WIDTH),
        more: (end as u64) < blob.size(),
    })
}
