//! Answers the queries, streaming what may be endless.

use std::io::Write;

use super::puzzle::{Cell, Puzzle, Query, written};
use super::routes::{self, Routes};
use crate::problems::{Deadline, Halt};

const NO_ROUTE: &str = "no such route";

impl Puzzle {
    pub fn answer(&self, out: &mut impl Write, deadline: &mut Deadline) -> Result<(), Halt> {
        // Each is worked out once, and only if a query needs it.
        let (mut count, mut found) = (None, None);
        for query in &self.queries {
            if found.is_none() && matches!(query, Query::List | Query::Route(_) | Query::DrawAll) {
                found = Some(Routes::find(self, deadline)?);
            }
            deadline.spend(1)?;
            match (query, &found) {
                (Query::Count, _) => {
                    let digits = match count.take() {
                        Some(digits) => digits,
                        None => routes::count(self, deadline)?.to_string(),
                    };
                    writeln!(out, "{}", count.insert(digits))?;
                }
                (Query::Draw(moves), _) => match self.follow(moves) {
                    Some(cells) => self.write_map(&cells, out, deadline)?,
                    None => writeln!(out, "{NO_ROUTE}")?,
                },
                (Query::List, Some(routes)) => routes.each(|moves, _| {
                    deadline.spend(moves.len())?;
                    write_moves(moves, out)
                })?,
                (Query::Route(rank), Some(routes)) => match routes.nth(rank, deadline)? {
                    Some(moves) => write_moves(&moves, out)?,
                    None => writeln!(out, "{NO_ROUTE}")?,
                },
                (Query::DrawAll, Some(routes)) => {
                    let mut number = 0u64;
                    routes.each(|_, cells| {
                        number += 1;
                        writeln!(out, "No.{number}:")?;
                        self.write_map(cells, out, deadline)
                    })?;
                }
                (_, None) => unreachable!("the routes were found above"),
            }
        }
        Ok(())
    }

    fn write_map(
        &self,
        cells: &[Cell],
        out: &mut impl Write,
        deadline: &mut Deadline,
    ) -> Result<(), Halt> {
        let mut row = b"^ ".repeat(self.cols);
        row[2 * self.cols - 1] = b'\n';
        let mut map = row.repeat(self.rows);
        for &cell in cells {
            let (row, col) = (cell as usize / (self.cols + 1) - 1, cell as usize % (self.cols + 1));
            map[2 * (row * self.cols + col)] = b'#';
        }
        deadline.spend(cells.len() + map.len() / 16)?;
        Ok(out.write_all(&map)?)
    }
}

fn write_moves(moves: &[u8], out: &mut impl Write) -> Result<(), Halt> {
    out.write_all(written(moves))?;
    Ok(out.write_all(b"\n")?)
}
