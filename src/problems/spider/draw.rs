//! The web and the spider's way, for a terminal and for the HTML report.

use std::io::{self, Write};

use super::web::Web;
use crate::results::Picture;

const MOST_LINES: u32 = 24;
const MOST_RUNGS: usize = 200;

impl Web {
    pub fn picture(&self) -> Option<Picture> {
        (self.lines <= MOST_LINES && self.rungs.len() <= MOST_RUNGS).then(|| Picture::Spider {
            lines: self.lines,
            start: self.start,
            rungs: self.rungs.iter().map(|rung| (rung.left(), rung.height())).collect(),
            crossed: self.crossings().map(|(rung, line)| (line, rung.height())).collect(),
        })
    }

    pub fn explain(&self, out: &mut impl Write) -> io::Result<()> {
        if self.lines <= MOST_LINES && self.rungs.len() <= MOST_RUNGS {
            self.draw(out)?;
        } else {
            writeln!(
                out,
                "(only webs of up to {MOST_LINES} vertical and {MOST_RUNGS} horizontal \
                 lines are drawn)"
            )?;
        }
        write!(out, "way: {}", self.start)?;
        self.crossings().try_for_each(|(_, line)| write!(out, "-{line}"))?;
        writeln!(out)
    }

    /// One row a height; the way is in heavy strokes.
    fn draw(&self, out: &mut impl Write) -> io::Result<()> {
        let margin = self.rungs.last().map_or(1, |rung| rung.height().to_string().len());
        let mut row = |label: &str, cell: &dyn Fn(u32) -> String| {
            let cells: String = (1..=self.lines).map(cell).collect();
            writeln!(out, "{label:>margin$}  {}", cells.trim_end())
        };
        let plain =
            |spider: u32| move |line| if line == spider { "┃   " } else { "│   " }.to_owned();
        let mut spider = self.start;
        row("", &|line| format!("{line:<4}"))?;
        row("", &plain(spider))?;
        for level in self.rungs.chunk_by(|a, b| a.height() == b.height()).rev() {
            let next = level.iter().fold(spider, |line, rung| rung.carry(line));
            let starts_at = |line| level.iter().any(|rung| rung.left() == line);
            row(
                &level[0].height().to_string(),
                &|line| match (starts_at(line), starts_at(line - 1)) {
                    (true, _) if line == spider => "┡━━━".to_owned(),
                    (true, _) if line == next => "┢━━━".to_owned(),
                    (true, _) => "├───".to_owned(),
                    (_, true) if line == spider => "┩   ".to_owned(),
                    (_, true) if line == next => "┪   ".to_owned(),
                    (_, true) => "┤   ".to_owned(),
                    _ => plain(spider)(line),
                },
            )?;
            spider = next;
        }
        row("", &plain(spider))
    }
}
