//! The comparator: one linear pass over both texts, holding a window of each.

use std::io;

use clap::ValueEnum;

use super::difference::{Difference, Mismatch, Offsets};
use super::number::Tolerance;
use crate::text::{Blob, Extent, Piece, Tokens, is_space};

/// How whitespace counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Spacing {
    /// Line ends, spaces at the end of a line and blank lines at the end do not count
    #[default]
    Lines,
    /// Any run of whitespace separates tokens
    Tokens,
    /// All whitespace must be identical
    Exact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub spacing: Spacing,
    pub ignore_case: bool,
    pub tolerance: Tolerance,
}

impl Comparison {
    /// `None` when `actual` is accepted. `extent` is that of the diff.
    pub fn compare(
        &self,
        expected: &Blob,
        actual: &Blob,
        extent: Extent,
    ) -> io::Result<Option<Mismatch>> {
        let common = expected.common_prefix(actual)?;
        if common == expected.size() && common == actual.size() {
            return Ok(None);
        }
        let start = piece_start(expected, common)?;
        let difference =
            self.first_difference(Tokens::new(expected, start), Tokens::new(actual, start))?;
        difference
            .map(|difference| Mismatch::new(self, expected, actual, difference, extent))
            .transpose()
    }

    pub(super) fn accepts(&self, expected: &[u8], actual: &[u8]) -> bool {
        matches!(self.first_difference(Tokens::of(expected), Tokens::of(actual)), Ok(None))
    }

    /// A wrong token counts before any wrong whitespace.
    pub(super) fn first_difference(
        &self,
        mut wanted_pieces: Tokens,
        mut got_pieces: Tokens,
    ) -> io::Result<Option<Difference>> {
        let mut first_layout_difference = None;
        // The strictest mode that accepts the layout so far.
        let mut accepted_by = self.spacing;
        loop {
            let (wanted, got) = (wanted_pieces.piece()?, got_pieces.piece()?);
            if wanted.token != got.token && !self.is_equivalent(wanted.token, got.token) {
                return Ok(Some(Difference { gaps: gap_offsets(wanted, got), accepted_by: None }));
            }
            let at_end = wanted.token.is_empty();
            if accepted_by != Spacing::Tokens && wanted.gap != got.gap {
                let same_lines = at_end || layout(wanted.gap) == layout(got.gap);
                if !same_lines || self.spacing == Spacing::Exact {
                    first_layout_difference.get_or_insert_with(|| gap_offsets(wanted, got));
                    accepted_by = if same_lines { Spacing::Lines } else { Spacing::Tokens };
                }
            }
            if at_end {
                let accepted_by = Some(accepted_by);
                return Ok(first_layout_difference.map(|gaps| Difference { gaps, accepted_by }));
            }
        }
    }

    fn is_equivalent(&self, wanted: &[u8], got: &[u8]) -> bool {
        self.ignore_case && wanted.eq_ignore_ascii_case(got) || self.tolerance.accepts(wanted, got)
    }
}

/// What `lines` sees of a gap: how many lines end in it, and the whitespace after the last.
fn layout(gap: &[u8]) -> (usize, &[u8]) {
    let indent = gap.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    (gap.iter().filter(|&&byte| byte == b'\n').count(), &gap[indent..])
}

fn gap_offsets(wanted: Piece, got: Piece) -> Offsets {
    Offsets {
        expected: wanted.offset - wanted.gap.len() as u64,
        actual: got.offset - got.gap.len() as u64,
    }
}

/// The end of the last token that is complete before `offset`.
fn piece_start(blob: &Blob, mut offset: u64) -> io::Result<u64> {
    const STEP: u64 = 4096;
    let mut buffer = Vec::new();
    while offset > 1 {
        let from = offset.saturating_sub(STEP);
        let window = blob.window(from, (offset - from) as usize, &mut buffer)?;
        if let Some(at) =
            window.windows(2).rposition(|pair| !is_space(pair[0]) && is_space(pair[1]))
        {
            return Ok(from + at as u64 + 1);
        }
        offset = from + 1;
    }
    Ok(0)
}
