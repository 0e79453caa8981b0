//! The lines and counts of a format, with nothing yet about its values.

use std::rc::Rc;

use bstr::ByteSlice;

use crate::format::expr::{Expr, Value};
use crate::format::model::FieldId;
use crate::text::is_space;

/// Of each field, only this many values are looked at.
const MOST_OBSERVED: usize = 500;

/// A shape is a list of steps. One that is still being searched for has blocks that lack their `End`.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    /// Its fields are numbered from `first` on. The `tail` is one more field.
    Line {
        first: FieldId,
        singles: usize,
        tail: Option<Length>,
    },
    Repeat(Length),
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Length {
    Exact(Expr),
    Free,
}

pub(super) fn counted_blocks() -> Vec<Step> {
    vec![
        Step::Line { first: 0, singles: 1, tail: None },
        Step::Repeat(Length::Exact(Expr::Name(0))),
    ]
}

pub(super) fn field_count(shape: &[Step]) -> usize {
    let ends = shape.iter().rev().find_map(|step| match step {
        Step::Line { first, singles, tail } => Some(first + singles + usize::from(tail.is_some())),
        _ => None,
    });
    ends.unwrap_or(0)
}

/// The words of each line that has any.
pub(super) struct Sample<'a> {
    text: &'a [u8],
    pub lines: Vec<Vec<&'a [u8]>>,
}

impl<'a> Sample<'a> {
    pub fn of(text: &'a [u8]) -> Self {
        let words = |line: &'a [u8]| {
            Vec::from_iter(line.split(|&byte| is_space(byte)).filter(|word| !word.is_empty()))
        };
        Sample { text, lines: text.lines().map(words).filter(|words| !words.is_empty()).collect() }
    }

    /// Just after the last line before it that has words.
    pub fn start_of(&self, line: usize) -> usize {
        let Some(before) = line.checked_sub(1) else { return 0 };
        let within = self.lines[before][0].as_ptr().addr() - self.text.as_ptr().addr();
        within + self.text[within..].lines_with_terminator().next().map_or(0, <[u8]>::len)
    }
}

/// One line's words for one field, and the numbers that were known by the end of its single words.
pub(super) struct Observation<'a> {
    pub words: &'a [&'a [u8]],
    pub values: Rc<[Value]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Fits,
    Fails,
    /// It has come to the end of the steps, inside a block or with lines left.
    NeedsMore,
}

/// What a word that is no count is taken for. No sum of it is a possible count.
pub(super) const NO_COUNT: Value = Value::Decimal(f64::NAN);

/// Follows a shape through a sample.
pub(super) struct Run<'a> {
    shape: &'a [Step],
    sample: &'a Sample<'a>,
    pub line: usize,
    pub values: Vec<Value>,
    /// For each field. Empty unless it was asked for.
    pub observations: Vec<Vec<Observation<'a>>>,
    /// The first line of each round of the outermost blocks.
    pub outer_rounds: Vec<usize>,
    pub work: usize,
}

impl<'a> Run<'a> {
    pub fn new(shape: &'a [Step], sample: &'a Sample, observes: bool) -> Self {
        let fields = field_count(shape);
        let observations = (0..if observes { fields } else { 0 }).map(|_| Vec::new()).collect();
        Run {
            shape,
            sample,
            line: 0,
            values: vec![NO_COUNT; fields],
            observations,
            outer_rounds: Vec::new(),
            work: shape.len(),
        }
    }

    pub fn next_line(&self) -> Option<&'a [&'a [u8]]> {
        self.sample.lines.get(self.line).map(Vec::as_slice)
    }

    pub fn lines_left(&self) -> usize {
        self.sample.lines.len() - self.line
    }

    /// How many lines in a row have as many words as the next.
    pub fn alike_lines(&self) -> usize {
        self.sample.lines[self.line..]
            .chunk_by(|one, next| one.len() == next.len())
            .next()
            .map_or(0, <[_]>::len)
    }

    pub fn count(&self, count: &Expr) -> Option<usize> {
        match count.value(&self.values) {
            Value::Whole(count) => count.try_into().ok(),
            Value::Decimal(_) => None,
        }
    }

    pub fn finish(&mut self) -> Outcome {
        match self.block(0, 0) {
            Err(Outcome::Fits) if self.lines_left() > 0 => Outcome::NeedsMore,
            Err(outcome) => outcome,
            Ok(()) => Outcome::Fails,
        }
    }

    /// It is `Ok` at the block's `End`.
    fn block(&mut self, mut at: usize, depth: usize) -> Result<(), Outcome> {
        loop {
            self.work += 1;
            match self.shape.get(at) {
                None => return Err(if depth == 0 { Outcome::Fits } else { Outcome::NeedsMore }),
                Some(Step::End) => return Ok(()),
                Some(Step::Line { first, singles, tail }) => {
                    self.read_line(*first, *singles, tail.as_ref()).ok_or(Outcome::Fails)?
                }
                Some(Step::Repeat(length)) => {
                    self.repeat(length, at, depth)?;
                    at = end_of_block(self.shape, at);
                }
            }
            at += 1;
        }
    }

    fn repeat(&mut self, length: &Length, at: usize, depth: usize) -> Result<(), Outcome> {
        let count = match length {
            Length::Exact(count) => self
                .count(count)
                .filter(|count| *count <= self.lines_left())
                .ok_or(Outcome::Fails)?,
            Length::Free => self.lines_left(),
        };
        for _ in 0..count {
            if *length == Length::Free && self.lines_left() == 0 {
                break;
            }
            if depth == 0 && !self.observations.is_empty() {
                self.outer_rounds.push(self.line);
            }
            self.block(at + 1, depth + 1)?;
        }
        Ok(())
    }

    fn read_line(&mut self, first: FieldId, singles: usize, tail: Option<&Length>) -> Option<()> {
        if let (0, Some(Length::Exact(count))) = (singles, tail)
            && self.count(count)? == 0
        {
            return Some(());
        }
        let (own, rest) = self.next_line()?.split_at_checked(singles)?;
        for (value, word) in self.values[first..].iter_mut().zip(own) {
            *value = Value::parse(word)
                .filter(|value| matches!(value, Value::Whole(_)))
                .unwrap_or(NO_COUNT);
        }
        let wanted = match tail {
            None => 0,
            Some(Length::Exact(count)) => self.count(count)?,
            Some(Length::Free) => rest.len(),
        };
        if self.observations.get(first).is_some_and(|seen| seen.len() < MOST_OBSERVED) {
            let values = Rc::<[Value]>::from(&self.values[..]);
            for (seen, words) in
                self.observations[first..].iter_mut().zip(own.chunks(1).chain(tail.map(|_| rest)))
            {
                seen.push(Observation { words, values: values.clone() });
            }
        }
        self.line += 1;
        (rest.len() == wanted).then_some(())
    }
}

/// The index of the `End` of the block that `start` opens, or the length of the shape.
pub(super) fn end_of_block(shape: &[Step], start: usize) -> usize {
    let mut depth = 0;
    let is_end = |step: &Step| {
        depth += i32::from(matches!(step, Step::Repeat(_))) - i32::from(*step == Step::End);
        depth == 0
    };
    shape[start..].iter().position(is_end).map_or(shape.len(), |length| start + length)
}

/// For each field, what all the samples have there.
pub(super) fn observe<'a>(shape: &'a [Step], samples: &'a [Sample]) -> Vec<Vec<Observation<'a>>> {
    let mut all = Vec::from_iter((0..field_count(shape)).map(|_| Vec::new()));
    for sample in samples {
        let mut run = Run::new(shape, sample, true);
        run.finish();
        all.iter_mut().zip(run.observations).for_each(|(all, own)| all.extend(own));
    }
    all
}

/// The single fields that a step after these can use, in order, each with its line's first field.
pub(super) fn in_scope(shape: &[Step]) -> Vec<(FieldId, FieldId)> {
    let (mut fields, mut marks) = (Vec::new(), Vec::new());
    for step in shape {
        match step {
            Step::Line { first, singles, .. } => {
                fields.extend((*first..first + singles).map(|id| (id, *first)))
            }
            Step::Repeat(_) => marks.push(fields.len()),
            Step::End => fields.truncate(marks.pop().unwrap_or(0)),
        }
    }
    fields
}

/// The fields that a count is made of, once for each use.
pub(super) fn counting(shape: &[Step]) -> Vec<FieldId> {
    let counts = shape.iter().flat_map(|step| match step {
        Step::Repeat(Length::Exact(count))
        | Step::Line { tail: Some(Length::Exact(count)), .. } => count.names(),
        _ => Vec::new(),
    });
    counts.collect()
}
