//! Counts, lists and ranks routes.
//!
//! Layer `i` is the sorted cells on which a route can stand after `i` moves. All work is linear
//! in the total size of the layers (times the length of the numbers), and none of it recurses.

use std::ops::Range;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::puzzle::{Cell, MOVES, Puzzle};
use crate::problems::{Deadline, Halt};
use crate::text::Size;

/// For the layers, and again for the numbers held at once.
const MEMORY: Size = Size::mib(512);

fn too_large() -> Halt {
    Halt::TooLarge(format!(
        "this grid and phrase allow so many routes that following them would take over {MEMORY}"
    ))
}

fn first_layer(puzzle: &Puzzle) -> Vec<Cell> {
    let corner = puzzle.cell(0, 0);
    if puzzle.spells(corner, 0) { vec![corner] } else { Vec::new() }
}

fn next_layer(puzzle: &Puzzle, layer: &[Cell], step: usize, next: &mut Vec<Cell>) {
    next.clear();
    for offset in puzzle.steps() {
        next.extend(
            layer
                .iter()
                .map(|cell| cell.wrapping_add_signed(offset))
                .filter(|&cell| puzzle.spells(cell, step)),
        );
    }
    // Each direction left a sorted run, and the stable sort only has to merge them.
    next.sort();
    next.dedup();
}

/// Finds the neighbours of rising cells in a layer, with one cursor for each direction.
struct Neighbours<'a> {
    layer: &'a [Cell],
    steps: [i32; 4],
    cursors: [usize; 4],
}

impl<'a> Neighbours<'a> {
    fn new(puzzle: &Puzzle, layer: &'a [Cell]) -> Self {
        Neighbours { layer, steps: puzzle.steps(), cursors: [0; 4] }
    }

    fn of(&mut self, cell: Cell) -> impl Iterator<Item = usize> {
        let layer = self.layer;
        self.cursors.iter_mut().zip(self.steps).filter_map(move |(cursor, offset)| {
            let wanted = cell.wrapping_add_signed(offset);
            while *layer.get(*cursor)? < wanted {
                *cursor += 1;
            }
            (layer[*cursor] == wanted).then_some(*cursor)
        })
    }
}

/// A number for each cell of a layer.
#[derive(Clone, Default)]
struct Counts {
    numbers: Vec<UBig>,
    bytes: u64,
}

impl Counts {
    fn ones(len: usize) -> Counts {
        Counts { numbers: vec![UBig::ONE; len], bytes: 0 }
    }

    /// Gives each of `cells` the sum over its neighbours in `source`, but no more than `cap`.
    fn pull(
        &mut self,
        cells: &[Cell],
        mut source: Neighbours,
        from: &Counts,
        cap: Option<&UBig>,
        deadline: &mut Deadline,
    ) -> Result<(), Halt> {
        // Numbers keep their storage from step to step.
        self.numbers.resize(cells.len(), UBig::ZERO);
        self.bytes = 0;
        for (&cell, sum) in cells.iter().zip(&mut self.numbers) {
            let mut terms = source.of(cell).map(|index| &from.numbers[index]);
            sum.clone_from(terms.next().unwrap_or(&UBig::ZERO));
            terms.for_each(|term| *sum += term);
            if let Some(cap) = cap.filter(|&cap| *sum > *cap) {
                sum.clone_from(cap);
            }
            let bytes = size_of::<UBig>() + sum.bit_len() / 8;
            self.bytes += bytes as u64;
            if self.bytes > MEMORY.bytes() {
                return Err(too_large());
            }
            deadline.spend(bytes / 16)?;
        }
        Ok(())
    }
}

/// Holds two layers at a time, so a long phrase costs no memory.
pub(super) fn count(puzzle: &Puzzle, deadline: &mut Deadline) -> Result<UBig, Halt> {
    let (mut layer, mut next) = (first_layer(puzzle), Vec::new());
    let (mut counts, mut next_counts) = (Counts::ones(layer.len()), Counts::default());
    for step in 1..puzzle.phrase.len() {
        next_layer(puzzle, &layer, step, &mut next);
        next_counts.pull(&next, Neighbours::new(puzzle, &layer), &counts, None, deadline)?;
        (layer, next, counts, next_counts) = (next, layer, next_counts, counts);
    }
    Ok(counts.numbers.iter().sum())
}

/// The layers with every dead end removed: each cell left lies on a whole route.
pub(super) struct Routes<'a> {
    puzzle: &'a Puzzle,
    cells: Vec<Cell>,
    layers: Vec<Range<usize>>,
}

impl<'a> Routes<'a> {
    pub fn find(puzzle: &'a Puzzle, deadline: &mut Deadline) -> Result<Self, Halt> {
        let mut cells = first_layer(puzzle);
        let mut layers = Vec::with_capacity(puzzle.phrase.len());
        layers.push(0..cells.len());
        let mut next = Vec::new();
        for step in 1..puzzle.phrase.len() {
            next_layer(puzzle, &cells[layers[step - 1].clone()], step, &mut next);
            if ((cells.len() + next.len()) * size_of::<Cell>()) as u64 > MEMORY.bytes() {
                return Err(too_large());
            }
            layers.push(cells.len()..cells.len() + next.len());
            cells.extend(&next);
            deadline.spend(next.len())?;
        }
        for step in (1..layers.len()).rev() {
            let (earlier, later) = cells.split_at_mut(layers[step].start);
            let mut onward = Neighbours::new(puzzle, &later[..layers[step].len()]);
            let layer = &mut layers[step - 1];
            deadline.spend(layer.len())?;
            let mut kept = layer.start;
            for index in layer.clone() {
                if onward.of(earlier[index]).next().is_some() {
                    earlier[kept] = earlier[index];
                    kept += 1;
                }
            }
            layer.end = kept;
        }
        Ok(Routes { puzzle, cells, layers })
    }

    fn layer(&self, step: usize) -> &[Cell] {
        &self.cells[self.layers[step].clone()]
    }

    /// The moves from `cell` into layer `step`, from direction `first` on: the direction, the
    /// cell reached, and its index in the layer.
    fn moves(
        &self,
        cell: Cell,
        step: usize,
        first: usize,
    ) -> impl Iterator<Item = (usize, Cell, usize)> {
        let steps = self.puzzle.steps();
        (first..MOVES.len()).filter_map(move |direction| {
            let next = cell.wrapping_add_signed(steps[direction]);
            let index = self
                .puzzle
                .spells(next, step)
                .then(|| self.layer(step).binary_search(&next).ok())??;
            Some((direction, next, index))
        })
    }

    /// Visits every route in order, as its moves and its cells.
    pub fn each(
        &self,
        mut visit: impl FnMut(&[u8], &[Cell]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut cells = self.layer(0).to_vec();
        let (mut letters, mut directions) = (Vec::new(), Vec::new());
        let mut first = 0;
        while let Some(&cell) = cells.last() {
            if cells.len() == self.layers.len() {
                visit(&letters, &cells)?;
            } else if let Some((direction, next, _)) = self.moves(cell, cells.len(), first).next() {
                cells.push(next);
                letters.push(MOVES[direction]);
                directions.push(direction);
                first = 0;
                continue;
            }
            cells.pop();
            letters.pop();
            first = directions.pop().map_or(0, |direction| direction + 1);
        }
        Ok(())
    }

    /// The moves of the route of this rank, from 1.
    ///
    /// It needs, for each cell, the number of ways to finish. Those are capped at `rank`, kept for
    /// only every √L-th layer, and worked out again a stretch at a time on the way forward.
    pub fn nth(&self, rank: &UBig, deadline: &mut Deadline) -> Result<Option<Vec<u8>>, Halt> {
        let last = self.layers.len() - 1;
        let stride = last.isqrt().max(1);
        let mut step_back = |step: usize, later: &Counts, held: &[Counts]| {
            let mut counts = Counts::default();
            counts.pull(
                self.layer(step),
                Neighbours::new(self.puzzle, self.layer(step + 1)),
                later,
                Some(rank),
                deadline,
            )?;
            let bytes = held.iter().map(|counts| counts.bytes).sum::<u64>();
            if bytes > MEMORY.bytes() { Err(too_large()) } else { Ok(counts) }
        };
        let mut counts = Counts::ones(self.layer(last).len());
        let mut checkpoints = Vec::new();
        for step in (0..last).rev() {
            if step + 1 == last || (step + 1) % stride == 0 {
                checkpoints.push(counts.clone());
            }
            counts = step_back(step, &counts, if step % stride == 0 { &checkpoints } else { &[] })?;
        }
        if rank.is_zero() || counts.numbers.first().is_none_or(|total| total < rank) {
            return Ok(None);
        }
        let (mut left, mut cell, mut letters) =
            (rank.clone(), self.layer(0)[0], Vec::with_capacity(last));
        while let Some(checkpoint) = checkpoints.pop() {
            let mut stretch = vec![checkpoint];
            for step in (letters.len() + 1..last.min(letters.len() + stride)).rev() {
                let held = if step % 16 == 0 { &stretch[..] } else { &[] };
                stretch.push(step_back(step, &stretch[stretch.len() - 1], held)?);
            }
            for counts in stretch.iter().rev() {
                for (direction, next, index) in self.moves(cell, letters.len() + 1, 0) {
                    if left <= counts.numbers[index] {
                        letters.push(MOVES[direction]);
                        cell = next;
                        break;
                    }
                    left -= &counts.numbers[index];
                }
            }
        }
        Ok(Some(letters))
    }
}
