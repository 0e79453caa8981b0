//! One face for all built-in problems.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use clap::ValueEnum;

use super::grid::{self, Puzzle};
use super::spider::{self, Web};
use super::{Deadline, Halt};
use crate::results::Picture;
use crate::text::Blob;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Problem {
    /// Where a spider leaves a web of vertical and horizontal lines
    Spider,
    /// The routes through a grid that spell a phrase
    Grid,
}

/// A valid input.
pub enum Instance {
    Spider(Web),
    Grid(Puzzle),
}

impl Problem {
    pub fn name(self) -> &'static str {
        match self {
            Problem::Spider => "spider",
            Problem::Grid => "grid",
        }
    }

    /// The problem that a case's file name starts with, or else its nearest folder is named after.
    pub fn named_by(input: &Path) -> Option<Problem> {
        input.iter().rev().enumerate().find_map(|(depth, name)| {
            Problem::value_variants().iter().copied().find(|problem| {
                let word = problem.name().as_bytes();
                name.as_encoded_bytes().split_at_checked(word.len()).is_some_and(|(start, rest)| {
                    start.eq_ignore_ascii_case(word)
                        && rest.first().is_none_or(|next| depth == 0 && !next.is_ascii_alphabetic())
                })
            })
        })
    }

    pub fn parse(self, input: &Blob, deadline: &mut Deadline) -> Result<Instance, Halt> {
        match self {
            Problem::Spider => Web::parse(input, deadline).map(Instance::Spider),
            Problem::Grid => Puzzle::parse(input, deadline).map(Instance::Grid),
        }
    }

    /// A valid input that depends on the seed alone. Consecutive seeds start small and grow.
    pub fn generate(self, seed: u64) -> String {
        let size = 1 + (seed % 1000) as usize / 8;
        let mut rng = fastrand::Rng::with_seed(seed);
        match self {
            Problem::Spider => spider::generate(&mut rng, size),
            Problem::Grid => grid::generate(&mut rng, size),
        }
    }
}

impl Instance {
    pub fn problem(&self) -> Problem {
        match self {
            Instance::Spider(_) => Problem::Spider,
            Instance::Grid(_) => Problem::Grid,
        }
    }

    pub fn solve(&self, out: &mut impl Write, deadline: &mut Deadline) -> Result<(), Halt> {
        match self {
            Instance::Spider(web) => Ok(writeln!(out, "{}", web.exit())?),
            Instance::Grid(puzzle) => puzzle.answer(out, deadline),
        }
    }

    /// Draws the answer for a terminal.
    pub fn explain(&self, out: &mut impl Write) -> Result<(), Halt> {
        match self {
            Instance::Spider(web) => Ok(web.explain(out)?),
            Instance::Grid(puzzle) => puzzle.explain(out),
        }
    }

    /// `None` where it is too large to draw. `wrong_line` is where an output left the answer.
    pub fn picture(&self, wrong_line: Option<u64>) -> Option<Picture> {
        match self {
            Instance::Spider(web) => web.picture(),
            Instance::Grid(puzzle) => puzzle.picture(wrong_line),
        }
    }

    /// Simpler inputs, boldest first. Some may be invalid: the caller parses each again.
    pub fn simpler(&self) -> Box<dyn Iterator<Item = String> + '_> {
        match self {
            Instance::Spider(web) => Box::new(web.simpler()),
            Instance::Grid(puzzle) => Box::new(puzzle.simpler()),
        }
    }
}

/// The parts of `0..len` that a shrinker tries to remove: all of it, halves, quarters, and so on
/// down to single items.
pub fn spans(len: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors((len > 0).then_some(len), |&size| (size > 1).then(|| size.div_ceil(2)))
        .flat_map(move |size| {
            (0..len).step_by(size).rev().map(move |start| start..len.min(start + size))
        })
}
