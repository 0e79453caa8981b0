//! Guesses a format from inputs.
//!
//! `search` finds the simplest `shape` that accounts for every line of a few small inputs.
//! `describe` gives its values the tightest rules that are plausible, and those are then widened to
//! hold all the inputs.

mod describe;
mod search;
mod shape;

use super::model::Format;
use shape::{Run, Sample};

const MOST_SAMPLES: usize = 8;
const SAMPLED_BYTES: usize = 16 << 10;
/// How often an input that does not fit joins the samples.
const RETRIES: usize = 3;

impl Format {
    /// `None` if the inputs are empty, or no shape fits them all.
    pub fn guess(inputs: &[&[u8]]) -> Option<Format> {
        let mut by_size = inputs.to_vec();
        by_size.sort_by_key(|input| input.len());
        by_size.dedup();
        let mut bytes = 0;
        let is_affordable = |input: &&&[u8]| {
            let is_first = bytes == 0;
            bytes += input.len();
            is_first || bytes <= SAMPLED_BYTES
        };
        let small = Vec::from_iter(by_size.iter().take_while(is_affordable));
        // The very smallest inputs are often all alike.
        let spread = small.iter().step_by(small.len().div_ceil(MOST_SAMPLES).max(1));
        let mut samples = Vec::from_iter(spread.map(|input| Sample::of(input)));
        for _ in 0..=RETRIES {
            let shape = search::simplest(&samples)?;
            match describe::format_of(&shape, &samples).widened(&by_size) {
                Ok(format) => return Some(format),
                Err((misfit, _)) => samples.push(Sample::of(by_size[misfit])),
            }
        }
        None
    }
}

/// Where each block starts, if `input` can be read as a count and that many blocks of one shape.
pub(super) fn block_starts(input: &[u8]) -> Option<Vec<usize>> {
    let samples = [Sample::of(input)];
    let (_, shape) = search::cheapest(&samples, shape::counted_blocks())?;
    let mut run = Run::new(&shape, &samples[0], true);
    run.finish();
    Some(run.outer_rounds.iter().map(|&line| samples[0].start_of(line)).collect())
}
