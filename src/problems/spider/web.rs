//! The web, and the spider's way through it. O(m) once the horizontal lines are sorted; nothing
//! is stored per vertical line, so `n` may be 10^9.

use std::fmt;

/// A horizontal line from `left` to `left + 1`. One integer, so that sorting is fast and two
/// rungs that touch are neighbours in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rung(u64);

impl Rung {
    pub fn new(left: u32, height: u32) -> Rung {
        Rung(u64::from(height) << 32 | u64::from(left))
    }

    pub fn left(self) -> u32 {
        self.0 as u32
    }

    pub fn height(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn touches(self, other: Rung) -> bool {
        self.0.abs_diff(other.0) <= 1
    }

    /// The line that a spider on `line` is on once it has passed this rung's height.
    pub fn carry(self, line: u32) -> u32 {
        match line.wrapping_sub(self.left()) {
            0 => line + 1,
            1 => line - 1,
            _ => line,
        }
    }
}

#[derive(Clone)]
pub struct Web {
    pub(super) lines: u32,
    pub(super) start: u32,
    /// Lowest first, once parsed.
    pub(super) rungs: Vec<Rung>,
}

impl Web {
    pub fn exit(&self) -> u32 {
        self.rungs.iter().rev().fold(self.start, |line, rung| rung.carry(line))
    }

    /// Each rung that the spider crosses, with the line that it leads to.
    pub(super) fn crossings(&self) -> impl Iterator<Item = (Rung, u32)> {
        let mut line = self.start;
        self.rungs.iter().rev().filter_map(move |&rung| {
            let next = rung.carry(line);
            (std::mem::replace(&mut line, next) != next).then_some((rung, next))
        })
    }
}

/// The input format.
impl fmt::Display for Web {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} {} {}", self.lines, self.rungs.len(), self.start)?;
        self.rungs.iter().try_for_each(|rung| {
            writeln!(f, "{} {} {}", rung.left(), rung.left() + 1, rung.height())
        })
    }
}
