//! The parts of a case's texts that reports show.

use serde::{Deserialize, Serialize};

/// Some lines of a text. They have been through `visible`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Excerpt {
    /// 0 where lines have no numbers.
    pub first_line: u64,
    pub lines: Vec<String>,
    /// Whether more follows.
    pub more: bool,
    /// What is left out before lines that have no numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Gap>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Gap>,
    /// In a diff, the lines that the judge rejected, in order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marks: Option<Vec<Mark>>,
    /// The same lines with the colours that the program gave them. Empty if it gave none.
    #[serde(skip)]
    pub coloured: Vec<String>,
}

/// How much of a text is left out. The lines of a large one are not counted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gap {
    Lines(u64),
    Bytes(u64),
}

/// A rejected line, by its index, and the characters of its first rejected token.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub line: usize,
    pub from: usize,
    pub to: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diff {
    pub expected: Excerpt,
    pub actual: Excerpt,
}

impl Gap {
    /// A gap that also holds `lines`.
    fn with(gap: Option<Gap>, lines: &[String]) -> Option<Gap> {
        let bytes = lines.iter().map(|line| line.len() as u64 + 1).sum::<u64>();
        match gap {
            _ if lines.is_empty() => gap,
            None => Some(Gap::Lines(lines.len() as u64)),
            Some(Gap::Lines(count)) => Some(Gap::Lines(count.saturating_add(lines.len() as u64))),
            Some(Gap::Bytes(count)) => Some(Gap::Bytes(count.saturating_add(bytes))),
        }
    }
}

impl Excerpt {
    /// A text of up to this many lines is shown whole.
    pub const SHORT: usize = 20;

    /// Lines that have no numbers.
    pub fn of(lines: Vec<String>) -> Excerpt {
        Excerpt { lines, ..Excerpt::default() }
    }

    pub fn followed_by(self, after: Option<Gap>) -> Excerpt {
        Excerpt { more: after.is_some(), after, ..self }
    }

    pub fn keep_start(&mut self, most: usize) {
        let cut = self.lines.split_off(most.min(self.lines.len()));
        self.after = Gap::with(self.after, &cut);
        self.more |= !cut.is_empty();
        self.lines.shrink_to_fit();
        self.coloured.truncate(most);
        self.marks.iter_mut().for_each(|marks| marks.retain(|mark| mark.line < most));
    }

    /// Leaves a short text whole, and the start of a longer one.
    pub fn keep_head(&mut self) {
        if self.lines.len() > Excerpt::SHORT || self.more {
            self.keep_start(Excerpt::SHORT / 2);
        }
    }

    pub fn keep_end(&mut self, most: usize) {
        let count = self.lines.len().saturating_sub(most);
        let cut = Vec::from_iter(self.lines.drain(..count));
        self.lines.shrink_to_fit();
        self.coloured.drain(..count.min(self.coloured.len()));
        if self.first_line == 0 {
            self.before = Gap::with(self.before, &cut);
        } else {
            self.first_line = self.first_line.saturating_add(count as u64);
        }
        if let Some(marks) = &mut self.marks {
            marks.retain(|mark| mark.line >= count);
            marks.iter_mut().for_each(|mark| mark.line -= count);
        }
    }

    pub fn is_marked(&self, line: usize) -> bool {
        let marks = self.marks.as_deref().unwrap_or_default();
        marks.binary_search_by_key(&line, |mark| mark.line).is_ok()
    }

    fn first_mark(&self) -> Option<usize> {
        Some(self.marks.as_ref()?.first()?.line)
    }
}

impl Diff {
    /// Keeps `most` lines of each side, of which at most a third come before the first difference.
    pub fn shorten(&mut self, most: usize) {
        let first =
            [&self.expected, &self.actual].into_iter().filter_map(Excerpt::first_mark).min();
        let dropped = first.unwrap_or(0).saturating_sub(most / 3);
        for side in [&mut self.expected, &mut self.actual] {
            side.keep_end(side.lines.len().saturating_sub(dropped));
            side.keep_start(most);
        }
    }

    /// A stored report may lack marks. Each line that the other side lacks then gets one.
    pub(super) fn add_missing_marks(&mut self) {
        let marks = |own: &Excerpt, other: &Excerpt| {
            let others = foldhash::HashSet::from_iter(&other.lines);
            let lone = (0..own.lines.len()).filter(|&line| !others.contains(&own.lines[line]));
            Some(lone.map(|line| Mark { line, from: 0, to: 0 }).collect())
        };
        if self.expected.marks.is_none() {
            self.expected.marks = marks(&self.expected, &self.actual);
            self.actual.marks = marks(&self.actual, &self.expected);
        }
    }
}
