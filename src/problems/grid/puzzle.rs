//! A grid, its phrase and its queries.

use std::fmt;

use dashu_int::UBig;

/// An index into [`Puzzle::cells`].
pub(super) type Cell = u32;
/// An index into [`Puzzle::symbols`].
pub(super) type Symbol = u32;

/// Surrounds the grid, so that no step needs a bounds check.
pub(super) const WALL: Symbol = Symbol::MAX;
/// In the order in which routes are listed.
pub(super) const MOVES: [u8; 4] = *b"RDLU";

#[derive(Clone, PartialEq)]
pub(super) enum Query {
    Count,
    List,
    Route(UBig),
    Draw(Vec<u8>),
    DrawAll,
}

pub struct Puzzle {
    pub(super) rows: usize,
    pub(super) cols: usize,
    /// A row of wall, then each row followed by one wall, then a row of wall.
    pub(super) cells: Vec<Symbol>,
    pub(super) symbols: Vec<Box<str>>,
    pub(super) phrase: Vec<Symbol>,
    pub(super) queries: Vec<Query>,
}

impl Puzzle {
    pub(super) fn cell(&self, row: usize, col: usize) -> Cell {
        ((row + 1) * (self.cols + 1) + col) as Cell
    }

    /// What each of [`MOVES`] adds to a cell.
    pub(super) fn steps(&self) -> [i32; 4] {
        let stride = self.cols as i32 + 1;
        [1, stride, -1, -stride]
    }

    pub(super) fn spells(&self, cell: Cell, step: usize) -> bool {
        self.cells[cell as usize] == self.phrase[step]
    }

    pub(super) fn symbol(&self, row: usize, col: usize) -> &str {
        &self.symbols[self.cells[self.cell(row, col) as usize] as usize]
    }

    /// The cells that `moves` stands on, if it is a route.
    pub(super) fn follow(&self, moves: &[u8]) -> Option<Vec<Cell>> {
        let mut cell = self.cell(0, 0);
        if moves.len() + 1 != self.phrase.len() || !self.spells(cell, 0) {
            return None;
        }
        let mut visited = vec![cell];
        for letter in moves {
            cell = cell
                .wrapping_add_signed(self.steps()[MOVES.iter().position(|known| known == letter)?]);
            if !self.spells(cell, visited.len()) {
                return None;
            }
            visited.push(cell);
        }
        Some(visited)
    }
}

/// A route of no moves is written `-`.
pub(super) fn written(moves: &[u8]) -> &[u8] {
    if moves.is_empty() { b"-" } else { moves }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Query::Count => write!(f, "count"),
            Query::List => write!(f, "list"),
            Query::Route(rank) => write!(f, "route {rank}"),
            Query::Draw(moves) => write!(f, "draw {}", written(moves).escape_ascii()),
            Query::DrawAll => write!(f, "draw all"),
        }
    }
}
