//! Random puzzles for stress tests, and simpler puzzles for shrinking a failure.

use std::fmt;

use dashu_int::UBig;
use fastrand::Rng;

use super::puzzle::{MOVES, Puzzle, Query};
use super::routes;
use crate::problems::{Deadline, spans};
use crate::text::Blob;

/// A puzzle as its text has it.
#[derive(Clone)]
struct Draft<'a> {
    rows: Vec<Vec<&'a str>>,
    phrase: Vec<&'a str>,
    queries: Vec<Query>,
}

impl fmt::Display for Draft<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} {}", self.rows.len(), self.rows.first().map_or(0, Vec::len))?;
        self.rows
            .iter()
            .chain([&self.phrase])
            .try_for_each(|row| writeln!(f, "{}", row.join(" ")))?;
        self.queries.iter().try_for_each(|query| writeln!(f, "{query}"))
    }
}

pub fn generate(rng: &mut Rng, size: usize) -> String {
    let side = 2 + size.isqrt();
    let (height, width) = (rng.usize(1..=side), rng.usize(1..=side));
    // One symbol and a long phrase take the count past 64 bits.
    let is_crowded = size > 3 && rng.u8(..6) == 0;
    let letters = &["a", "b", "c"][..if is_crowded { 1 } else { rng.usize(1..=3) }];
    let rows: Vec<Vec<&str>> = (0..height)
        .map(|_| (0..width).map(|_| letters[rng.usize(..letters.len())]).collect())
        .collect();
    // The phrase follows a random walk, so it has a route, and one that goes left and up too.
    let length = if is_crowded { rng.usize(66..=90) } else { rng.usize(..=2 + size.min(30)) };
    let (mut row, mut col, mut walk, mut phrase) = (0, 0, Vec::new(), vec![rows[0][0]]);
    while walk.len() < length && height * width > 1 {
        let direction = rng.usize(..4);
        let (to_row, to_col) = (row + [0, 1, 0, -1][direction], col + [1, 0, -1, 0][direction]);
        if let Some(symbol) = rows.get(to_row as usize).and_then(|cells| cells.get(to_col as usize))
        {
            (row, col) = (to_row, to_col);
            walk.push(MOVES[direction]);
            phrase.push(*symbol);
        }
    }
    if rng.u8(..8) == 0 {
        let index = rng.usize(..phrase.len());
        phrase[index] = letters[0];
    }
    let mut draft = Draft { rows, phrase, queries: vec![Query::Count] };
    let deadline = &mut Deadline::unlimited();
    let count = Puzzle::parse(&Blob::from(draft.to_string()), deadline)
        .and_then(|puzzle| routes::count(&puzzle, deadline))
        .expect("a draft is valid and small");
    let is_short = count <= UBig::from(200u8);
    match rng.u8(..8) {
        0 if is_short => draft.queries.push(Query::List),
        1 if is_short => draft.queries.push(Query::DrawAll),
        2 => draft.queries.push(Query::Route(count * rng.u8(..=9) / 8u8 + 1u8)),
        3 => draft.queries.push(Query::Draw(walk)),
        _ => {}
    }
    draft.to_string()
}

impl Puzzle {
    pub fn simpler(&self) -> impl Iterator<Item = String> {
        let draft = Draft {
            rows: (0..self.rows)
                .map(|row| (0..self.cols).map(|col| self.symbol(row, col)).collect())
                .collect(),
            phrase: self.phrase.iter().map(|&symbol| &*self.symbols[symbol as usize]).collect(),
            queries: self.queries.clone(),
        };
        let lengths = [self.queries.len(), self.rows, self.cols, self.phrase.len()];
        let cuts = lengths.into_iter().enumerate().flat_map(|(part, len)| {
            spans(len).filter(move |span| span.len() < len).map(move |span| (part, span))
        });
        cuts.map(move |(part, span)| {
            let mut draft = draft.clone();
            match part {
                0 => drop(draft.queries.drain(span)),
                1 => drop(draft.rows.drain(span)),
                2 => draft.rows.iter_mut().for_each(|row| drop(row.drain(span.clone()))),
                _ => {
                    draft.phrase.drain(span);
                    for query in &mut draft.queries {
                        if let Query::Draw(moves) = query {
                            moves.truncate(draft.phrase.len() - 1);
                        }
                    }
                }
            }
            draft.to_string()
        })
    }
}
