//! One route on the grid's own symbols, for a terminal and for the HTML report.

use std::io::Write;

use dashu_int::UBig;
use unicode_width::UnicodeWidthStr;

use super::puzzle::{Puzzle, Query, written};
use super::routes::{self, Routes};
use crate::problems::{Deadline, Halt};
use crate::results::Picture;
use crate::text::{pad, quote};

const LONGEST_SIDE: usize = 40;
const PICTURED_CELLS: usize = 400;

/// A query, and the moves of the route that it names, if there is one.
type Asked<'a> = (&'a Query, Option<Vec<u8>>);

impl Puzzle {
    /// The first route that a query names, or else the first of all.
    fn chosen_route(&self) -> Result<Option<Vec<u8>>, Halt> {
        let deadline = &mut Deadline::unlimited();
        let routes = Routes::find(self, deadline)?;
        for query in self.queries.iter().take(100) {
            let named = match query {
                Query::Draw(moves) => self.follow(moves).map(|_| moves.clone()),
                Query::Route(rank) => routes.nth(rank, deadline)?,
                _ => None,
            };
            if named.is_some() {
                return Ok(named);
            }
        }
        routes.nth(&UBig::ONE, deadline)
    }

    fn shown_cells(&self) -> Vec<Vec<String>> {
        (0..self.rows)
            .map(|row| (0..self.cols).map(|col| quote(self.symbol(row, col))).collect())
            .collect()
    }

    /// The query whose answer holds `line`, counted from 1, and the route that this line is about.
    fn route_at(&self, line: u64) -> Result<Option<Asked<'_>>, Halt> {
        let deadline = &mut Deadline::unlimited();
        let routes = Routes::find(self, deadline)?;
        let count = u64::try_from(routes::count(self, deadline)?).unwrap_or(u64::MAX);
        let rows = self.rows as u64;
        let mut offset = line.saturating_sub(1);
        for (index, query) in self.queries.iter().enumerate() {
            let (lines, rank) = match query {
                Query::Count => (1, UBig::ONE),
                Query::Route(rank) => (1, rank.clone()),
                Query::List => (count, UBig::from(offset + 1)),
                Query::DrawAll => {
                    (count.saturating_mul(rows + 1), UBig::from(offset / (rows + 1) + 1))
                }
                Query::Draw(moves) => (self.follow(moves).map_or(1, |_| rows), UBig::ZERO),
            };
            // Lines beyond the answer's end are the last query's.
            if offset < lines || index + 1 == self.queries.len() {
                let route = match query {
                    Query::Draw(moves) => self.follow(moves).map(|_| moves.clone()),
                    _ => routes.nth(&rank, deadline)?,
                };
                return Ok(Some((query, route)));
            }
            offset -= lines;
        }
        Ok(None)
    }

    pub fn picture(&self, wrong_line: Option<u64>) -> Option<Picture> {
        if self.rows.max(self.cols) > LONGEST_SIDE
            || (self.rows * self.cols).max(self.phrase.len()) > PICTURED_CELLS
        {
            return None;
        }
        let (query, route) = match wrong_line.and_then(|line| self.route_at(line).ok()?) {
            Some((query, route)) => (Some(quote(&query.to_string())), route),
            None => (None, self.chosen_route().ok()?),
        };
        let route = route.map(|moves| moves.escape_ascii().to_string());
        Some(Picture::Grid { cells: self.shown_cells(), route, query })
    }

    pub fn explain(&self, out: &mut impl Write) -> Result<(), Halt> {
        let Some(moves) = self.chosen_route()? else {
            return Ok(writeln!(out, "no route spells the phrase")?);
        };
        writeln!(out, "route: {}", written(&moves).escape_ascii())?;
        if self.rows.max(self.cols) > LONGEST_SIDE {
            return Ok(writeln!(
                out,
                "(only grids of up to {LONGEST_SIDE} rows and columns are drawn)"
            )?);
        }
        let visited = self.follow(&moves).unwrap_or_default();
        let (mut on_route, mut leaves) =
            (vec![false; self.cells.len()], vec![Vec::new(); self.cells.len()]);
        visited.iter().for_each(|&cell| on_route[cell as usize] = true);
        visited.iter().zip(&moves).for_each(|(&cell, &letter)| leaves[cell as usize].push(letter));
        let link = |from: u32, to: u32, [forth, back]: [u8; 2], arrows: [&'static str; 3]| match (
            leaves[from as usize].contains(&forth),
            leaves[to as usize].contains(&back),
        ) {
            (true, false) => arrows[0],
            (false, true) => arrows[1],
            (true, true) => arrows[2],
            (false, false) => " ",
        };
        let shown = self.shown_cells();
        let width = shown.iter().flatten().map(|symbol| symbol.width()).max().unwrap_or(1);
        for (row, symbols) in shown.iter().enumerate() {
            let (mut line, mut below) = (String::new(), String::new());
            for (col, symbol) in symbols.iter().enumerate() {
                let cell = self.cell(row, col);
                let (open, close) = if on_route[cell as usize] { ('[', ']') } else { (' ', ' ') };
                line += &format!(
                    "{open}{}{close}{}",
                    pad(symbol, width),
                    link(cell, cell + 1, *b"RL", ["→", "←", "↔"])
                );
                below += &format!(
                    " {}",
                    pad(link(cell, self.cell(row + 1, col), *b"DU", ["↓", "↑", "↕"]), width + 2)
                );
            }
            writeln!(out, "{}", line.trim_end())?;
            if row + 1 < self.rows {
                writeln!(out, "{}", below.trim_end())?;
            }
        }
        Ok(())
    }
}
