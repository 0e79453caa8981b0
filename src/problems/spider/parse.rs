//! Reads and validates a web in O(m log m), naming the line of whatever is wrong.

use std::ops::RangeInclusive;

use super::web::{Rung, Web};
use crate::problems::{Deadline, Halt};
use crate::text::{Blob, Tokens, quote};

pub(super) const LARGEST: u32 = 1_000_000_000;
const MOST_RUNGS: u32 = 10_000_000;
/// The bytes of `1 2 1` and a separator.
const SHORTEST_RUNG: u64 = 6;

impl Web {
    pub fn parse(input: &Blob, deadline: &mut Deadline) -> Result<Web, Halt> {
        let mut reader = Reader::new(input);
        let (lines, count, start) = reader.header()?;
        // The header's word alone must not make us allocate.
        let mut rungs =
            Vec::with_capacity(u64::from(count).min(input.size() / SHORTEST_RUNG) as usize);
        for _ in 0..count {
            rungs.push(reader.rung(lines)?);
            deadline.spend(3)?;
        }
        let extra = reader.tokens.piece()?;
        if !extra.token.is_empty() {
            let cause =
                format!("too many numbers: m is {count}, but `{}` follows", quote(extra.token));
            return Err(invalid(input, extra.offset, cause));
        }
        rungs.sort_unstable();
        match rungs.windows(2).find(|pair| pair[0].touches(pair[1])) {
            Some(pair) => Err(name_both(input, pair[0], pair[1])?),
            None => Ok(Web { lines, start, rungs }),
        }
    }
}

/// Sorting lost the line numbers, so an invalid web is read a second time.
fn name_both(input: &Blob, low: Rung, high: Rung) -> Result<Halt, Halt> {
    let mut reader = Reader::new(input);
    let (lines, ..) = reader.header()?;
    let (mut missing, mut places) = (vec![low, high], Vec::new());
    while !missing.is_empty() {
        let rung = reader.rung(lines)?;
        if let Some(index) = missing.iter().position(|&wanted| wanted == rung) {
            missing.remove(index);
            places.push(reader.offset);
        }
    }
    let cause = format!(
        "this horizontal line and the one on line {} both touch vertical line {} at height {}",
        input.line_at(places[0])?.0,
        high.left(),
        high.height()
    );
    Ok(invalid(input, places[1], cause))
}

#[cold]
fn invalid(input: &Blob, offset: u64, cause: String) -> Halt {
    input.line_at(offset).map_or_else(Halt::Io, |(line, _)| Halt::Invalid { line, cause })
}

struct Reader<'a> {
    input: &'a Blob,
    tokens: Tokens<'a>,
    /// Where the last number started.
    offset: u64,
}

impl<'a> Reader<'a> {
    fn new(input: &'a Blob) -> Self {
        Reader { input, tokens: Tokens::new(input, 0), offset: 0 }
    }

    fn header(&mut self) -> Result<(u32, u32, u32), Halt> {
        let lines = self.number("n", 1..=LARGEST)?;
        Ok((lines, self.number("m", 0..=MOST_RUNGS)?, self.number("k", 1..=lines)?))
    }

    #[inline]
    fn rung(&mut self, lines: u32) -> Result<Rung, Halt> {
        let (left, right) = (self.number("xl", 1..=lines)?, self.number("xr", 1..=lines)?);
        if right != left + 1 {
            return Err(invalid(
                self.input,
                self.offset,
                format!("xr must be xl + 1, but xl is {left} and xr is {right}"),
            ));
        }
        Ok(Rung::new(left, self.number("y", 1..=LARGEST)?))
    }

    #[inline(always)]
    fn number(&mut self, name: &str, range: RangeInclusive<u32>) -> Result<u32, Halt> {
        let piece = self.tokens.piece()?;
        match atoi_simd::parse::<u32, true, true>(piece.token) {
            Ok(number) if range.contains(&number) => {
                self.offset = piece.offset;
                Ok(number)
            }
            _ if piece.token.is_empty() => Err(invalid(
                self.input,
                self.offset,
                format!("too few numbers: the input ends where {name} should be"),
            )),
            _ => Err(invalid(self.input, piece.offset, out_of_range(name, range, piece.token))),
        }
    }
}

#[cold]
fn out_of_range(name: &str, range: RangeInclusive<u32>, token: &[u8]) -> String {
    format!(
        "{name} must be a whole number in {}..{}, not `{}`",
        range.start(),
        range.end(),
        quote(token)
    )
}
