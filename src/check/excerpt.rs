//! Cuts the start out of an input, an output or an answer, and measures what that leaves out.

use std::io;

use bstr::ByteSlice;

use crate::results::{Excerpt, Gap};
use crate::text::{Blob, Extent, cut_line, missing};

pub(super) const LINE_WIDTH: usize = 96;
/// An input of up to this many bytes is kept whole.
const SMALL: u64 = 4 << 10;
const WINDOW: usize = 16 << 10;
/// A larger rest is measured in bytes, which takes no reading.
const LARGEST_COUNTED: u64 = 1 << 20;

pub fn head_of_input(blob: &Blob, extent: Extent) -> io::Result<Excerpt> {
    head(blob, if blob.size() <= SMALL { Extent::Whole } else { extent })
}

pub fn head(blob: &Blob, extent: Extent) -> io::Result<Excerpt> {
    let bytes = blob.slice(0, extent.limit(WINDOW))?;
    let is_short = bytes.len() as u64 == blob.size() && bytes.lines().nth(Excerpt::SHORT).is_none();
    let count = extent.limit(if is_short { Excerpt::SHORT } else { Excerpt::SHORT / 2 });
    let width = extent.limit(LINE_WIDTH);
    let mut lines = Vec::new();
    let mut end = 0;
    for line in bytes.lines_with_terminator().take(count) {
        end += line.len() as u64;
        lines.push(match line.strip_suffix(b"\n") {
            Some(line) => cut_line(line, width),
            None => {
                let beyond = rest_of_line(blob, end)?;
                end += beyond + 1;
                let shown = line.char_indices().nth(width).map_or(line.len(), |(at, ..)| at);
                cut_line(&line[..shown], width) + &missing((line.len() - shown) as u64 + beyond)
            }
        });
    }
    Ok(Excerpt { first_line: 1, ..Excerpt::of(lines) }.followed_by(gap_after(blob, end)?))
}

/// How many bytes lie between `offset` and the end of its line.
pub(super) fn rest_of_line(blob: &Blob, offset: u64) -> io::Result<u64> {
    let mut buffer = Vec::new();
    for at in (offset..blob.size()).step_by(4 * WINDOW) {
        if let Some(end) = blob.window(at, 4 * WINDOW, &mut buffer)?.find_byte(b'\n') {
            return Ok(at + end as u64 - offset);
        }
    }
    Ok(blob.size().saturating_sub(offset))
}

pub(super) fn gap_after(blob: &Blob, offset: u64) -> io::Result<Option<Gap>> {
    Ok(match blob.size().saturating_sub(offset) {
        0 => None,
        size @ LARGEST_COUNTED.. => Some(Gap::Bytes(size)),
        size => {
            // The last line counts whether or not it is ended.
            let breaks =
                memchr::memchr_iter(b'\n', &blob.slice(offset, size as usize - 1)?).count();
            Some(Gap::Lines(breaks as u64 + 1))
        }
    })
}
