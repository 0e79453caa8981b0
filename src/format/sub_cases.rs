//! An input that is a count, followed by that many blocks.

use std::ops::Range;

use bstr::ByteSlice;

use super::guess::block_starts;
use super::model::Format;
use super::read::Reader;

pub struct SubCases<'a> {
    input: &'a [u8],
    /// Where each block starts, and then where the last one ends.
    edges: Vec<usize>,
}

impl<'a> SubCases<'a> {
    /// The number that is alone on the first line.
    pub fn stated_count(start: &[u8]) -> Option<usize> {
        start.lines().next()?.trim_ascii().to_str().ok()?.parse().ok()
    }

    /// With no `format`, the blocks are a guess.
    pub fn of(input: &'a [u8], format: Option<&Format>) -> Option<Self> {
        let mut edges = match format {
            None => block_starts(input)?,
            Some(format) => {
                let mut reader = Reader::new(format, input);
                reader.rounds = Some((format.counted_blocks()?.1, Vec::new()));
                reader.read().ok()?;
                reader.rounds?.1
            }
        };
        edges.push(input.len());
        Some(SubCases { input, edges })
    }

    pub fn count(&self) -> usize {
        self.edges.len() - 1
    }

    /// An input of only these.
    pub fn only(&self, part: Range<usize>) -> Vec<u8> {
        let blocks = &self.input[self.edges[part.start]..self.edges[part.end]];
        [format!("{}\n", part.len()).as_bytes(), blocks].concat()
    }
}
