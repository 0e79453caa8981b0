//! Random webs for stress tests, and simpler webs for shrinking a failure.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::parse::LARGEST;
use super::web::{Rung, Web};
use crate::problems::spans;

pub fn generate(rng: &mut Rng, size: usize) -> String {
    let width = rng.u32(1..=2 + size as u32 / 2);
    // Few heights make equal ones likely; now and then the web sits at the far limits.
    let heights = if rng.u8(..4) == 0 { LARGEST } else { rng.u32(1..=2 + 2 * size as u32) };
    let shift = if size > 8 && rng.u8(..16) == 0 { LARGEST - width } else { 0 };
    let wanted = if width == 1 || rng.u8(..12) == 0 { 0 } else { rng.usize(1..=1 + 3 * size) };
    let mut rungs: Vec<Rung> = Vec::new();
    for _ in 0..wanted {
        let rung = Rung::new(shift + rng.u32(1..width), rng.u32(1..=heights));
        if !rungs.iter().any(|other| other.touches(rung)) {
            rungs.push(rung);
        }
    }
    Web { lines: shift + width, start: shift + rng.u32(1..=width), rungs }.to_string()
}

impl Web {
    pub fn simpler(&self) -> impl Iterator<Item = String> {
        let count = self.rungs.len();
        let without = |is_removed: &dyn Fn(usize) -> bool| {
            let kept = self.rungs.iter().enumerate().filter(|(index, _)| !is_removed(*index));
            Web { rungs: kept.map(|(_, &rung)| rung).collect(), ..*self }
        };
        let fewer = spans(count).map(move |span| without(&|index| span.contains(&index)));
        // One rung fewer changes the way, so the bug may now show from another start, or only
        // once a second rung goes too.
        let few = if count <= 16 { count } else { 0 };
        let pairs = (0..few)
            .flat_map(move |a| (0..a).map(move |b| without(&|index| index == a || index == b)));
        let moved = (0..few).flat_map(move |gone| {
            self.rungs
                .iter()
                .flat_map(|rung| [rung.left(), rung.left() + 1])
                .map(move |start| Web { start, ..without(&|index| index == gone) })
        });
        let renumbered =
            [(true, true), (true, false), (false, true)].map(|(x, y)| self.renumbered(x, y));
        // Parsing sorts the rungs, which would hide a bug that depends on their order.
        fewer.chain(renumbered).chain(pairs).chain(moved).flat_map(|mut web| {
            let rising = web.to_string();
            web.rungs.reverse();
            [web.to_string(), rising]
        })
    }

    /// The same web without unused vertical lines, or without unused heights.
    fn renumbered(&self, lines: bool, heights: bool) -> Web {
        let ends = self.rungs.iter().flat_map(|rung| [rung.left(), rung.left() + 1]);
        let used_lines: BTreeSet<u32> = ends.chain([self.start]).collect();
        let used_heights: BTreeSet<u32> = self.rungs.iter().map(|rung| rung.height()).collect();
        let line = |old| if lines { used_lines.range(..=old).count() as u32 } else { old };
        let height = |old| if heights { used_heights.range(..=old).count() as u32 } else { old };
        let rungs =
            self.rungs.iter().map(|rung| Rung::new(line(rung.left()), height(rung.height())));
        Web { lines: line(self.lines), start: line(self.start), rungs: rungs.collect() }
    }
}
