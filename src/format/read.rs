//! Holds an input against a format, in one pass.
//!
//! Line breaks must be where the format has them. Other spacing, and empty lines, do not count.

use std::ops::Range as Span;

use bstr::ByteSlice;

use super::expr::{Value, places_of};
use super::graph::{self, Edge};
use super::model::{Count, FieldId, Format, Graph, Kind, RepeatId, Slot, Statement};
use super::simpler::Layout;
use super::widen::{Breach, Seen};
use crate::text::{is_space, plural, quote};

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Misfit {
    line: usize,
    cause: String,
}

type Read<T> = Result<T, Misfit>;

pub(super) struct Reader<'a> {
    format: &'a Format,
    text: &'a [u8],
    at: usize,
    /// Whether a word of the current line has been read.
    is_in_line: bool,
    values: Vec<Value>,
    totals: Vec<i128>,
    /// With it, only the shape must fit, and all else is noted there.
    pub seen: Option<&'a mut Seen>,
    pub layout: Option<Layout>,
    /// Where each round of this repeat starts.
    pub rounds: Option<(RepeatId, Vec<usize>)>,
}

impl Format {
    pub fn check(&self, input: &[u8]) -> Result<(), Misfit> {
        Reader::new(self, input).read()
    }
}

impl<'a> Reader<'a> {
    pub fn new(format: &'a Format, text: &'a [u8]) -> Self {
        let totals = vec![0; format.fields.len()];
        Reader {
            format,
            text,
            at: 0,
            is_in_line: false,
            values: format.zeros(),
            totals,
            seen: None,
            layout: None,
            rounds: None,
        }
    }

    pub fn read(&mut self) -> Read<()> {
        self.block(&self.format.body)?;
        match self.peek() {
            Some(extra) => self.fail(
                extra.start,
                format!("expected the end of the input, found {}", quote(&self.text[extra])),
            ),
            None => Ok(()),
        }
    }

    fn fail<T>(&self, at: usize, cause: String) -> Read<T> {
        Err(Misfit { line: 1 + memchr::memchr_iter(b'\n', &self.text[..at]).count(), cause })
    }

    fn breach(&mut self, breach: Breach, at: usize, cause: impl FnOnce() -> String) -> Read<()> {
        match &mut self.seen {
            Some(seen) => seen.breaches.insert(breach),
            None => return self.fail(at, cause()),
        };
        Ok(())
    }

    fn measure(
        &mut self,
        slot: Slot,
        value: Value,
        [low, high]: [Value; 2],
        at: usize,
    ) -> Read<()> {
        if let Some(seen) = &mut self.seen {
            seen.measure(slot, value, [low, high]);
        } else if value < low || high < value {
            let what = match slot {
                Slot::Rounds(_) => "the number of repeats".to_owned(),
                Slot::Value(id) if matches!(self.format.fields[id].kind, Kind::Number { .. }) => {
                    self.format.fields[id].name.clone()
                }
                Slot::Value(id) | Slot::Items(id) => {
                    format!("the length of {}", self.format.fields[id].name)
                }
            };
            return self.fail(at, format!("{what} is {value}, which is outside {low}..{high}"));
        }
        Ok(())
    }

    fn measure_count(&mut self, slot: Slot, count: &Count, found: usize, at: usize) -> Read<()> {
        let Count::Free(range) = count else { return Ok(()) };
        self.measure(slot, Value::Whole(found as i128), range.bounds(&self.values), at)
    }

    /// The next word of this line or, between lines, of the next that has one.
    fn peek(&self) -> Option<Span<usize>> {
        let is_skipped = |byte: u8| is_space(byte) && (byte != b'\n' || !self.is_in_line);
        let start = self.at + self.text[self.at..].iter().position(|&byte| !is_skipped(byte))?;
        let rest = &self.text[start..];
        let length = rest.iter().position(|&byte| is_space(byte)).unwrap_or(rest.len());
        (length > 0).then_some(start..start + length)
    }

    fn rest_of_line(&self, start: usize) -> Span<usize> {
        let line = self.text[start..].lines().next().unwrap_or_default();
        start..start + line.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)
    }

    fn block(&mut self, body: &'a [Statement]) -> Read<()> {
        body.iter().try_for_each(|statement| match statement {
            Statement::Line(forms) => self.line(forms),
            Statement::Repeat(id) => self.repeat(*id),
        })
    }

    /// `None` if it is free.
    fn exact(&self, count: &Count) -> Read<Option<i128>> {
        match count.exact().map(|count| count.value(&self.values).whole()) {
            Some(number @ ..0) => self.fail(
                self.at.saturating_sub(1),
                format!("the count {} is {number}", self.format.count(count)),
            ),
            number => Ok(number),
        }
    }

    fn repeat(&mut self, id: RepeatId) -> Read<()> {
        let repeat = &self.format.repeats[id];
        let wanted = self.exact(&repeat.count)?;
        let list = self
            .layout
            .as_mut()
            .map(|layout| layout.open(&repeat.count, repeat.graph.as_ref(), &self.values));
        let (mut done, mut edges) = (0, Vec::new());
        while wanted.map_or_else(|| self.peek().is_some(), |wanted| (done as i128) < wanted) {
            let start = self.at;
            self.block(&repeat.body)?;
            // Every further round would be empty too.
            if self.at == start {
                break;
            }
            done += 1;
            if let Some((_, starts)) = self.rounds.as_mut().filter(|(watched, _)| *watched == id) {
                starts.push(start);
            }
            self.add_item(list, start);
            if let Some(graph) = &repeat.graph {
                edges.push((
                    graph
                        .ends
                        .map(|end| self.values[end].whole().saturating_sub(graph.first) as u64),
                    self.at - 1,
                ));
            }
        }
        self.measure_count(Slot::Rounds(id), &repeat.count, done, self.at.saturating_sub(1))?;
        repeat.graph.as_ref().map_or(Ok(()), |graph| self.check_graph(id, graph, edges))
    }

    fn add_item(&mut self, list: Option<usize>, start: usize) {
        if let (Some(layout), Some(list)) = (&mut self.layout, list) {
            layout.add_item(list, start..self.at);
        }
    }

    /// Each edge comes with a place in its line.
    fn check_graph(&mut self, id: RepeatId, graph: &Graph, edges: Vec<(Edge, usize)>) -> Read<()> {
        let (edges, places): (Vec<_>, Vec<_>) = edges.into_iter().unzip();
        if graph.is_simple
            && let Some(index) = graph::first_not_simple(&edges)
        {
            self.breach(Breach::NotSimple(id), places[index], || {
                "this edge is a loop, or repeats another".to_owned()
            })?;
        }
        if graph.is_connected
            && !graph::is_connected(graph.vertices.value(&self.values).whole(), &edges)
        {
            self.breach(Breach::NotConnected(id), self.at.saturating_sub(1), || {
                "the graph that ends here is not connected".to_owned()
            })?;
        }
        Ok(())
    }

    fn line(&mut self, forms: &'a [Vec<FieldId>]) -> Read<()> {
        let starts_with = |form: &Vec<FieldId>, word: &[u8]| {
            self.format.fields[form[0]].words().iter().any(|own| own.as_bytes() == word)
        };
        let form = match forms {
            [only] => only,
            _ => {
                let first = self.peek().map_or(&b""[..], |word| &self.text[word]);
                forms.iter().find(|form| starts_with(form, first)).unwrap_or(&forms[0])
            }
        };
        let first = &self.format.fields[form[0]];
        let may_be_empty = |count: &Count| count.bounds(&self.values)[0] <= 0;
        let may_be_empty = first.count.as_ref().is_some_and(may_be_empty)
            || matches!(&first.kind, Kind::Word { length, .. } if may_be_empty(length));
        // Then an empty line is this one, and is not skipped.
        self.is_in_line = may_be_empty && self.rest_of_line(self.at).is_empty();
        form.iter().try_for_each(|&id| self.field(id, forms.len() > 1 && id == form[0]))?;
        if self.is_in_line {
            if let Some(extra) = self.peek() {
                return self.fail(
                    extra.start,
                    format!("expected the end of the line, found {}", quote(&self.text[extra])),
                );
            }
            self.at += self.text[self.at..].lines_with_terminator().next().map_or(0, <[u8]>::len);
        }
        self.is_in_line = false;
        Ok(())
    }

    fn field(&mut self, id: FieldId, chooses_form: bool) -> Read<()> {
        let field = &self.format.fields[id];
        let Some(count) = &field.count else { return self.value(id, chooses_form).map(drop) };
        let wanted = self.exact(count)?;
        let list = self.layout.as_mut().map(|layout| layout.open(count, None, &self.values));
        let (mut done, mut items) = (0, Vec::new());
        while wanted.map_or_else(|| self.peek().is_some(), |wanted| (done as i128) < wanted) {
            let start = self.peek().filter(|_| list.is_some()).map_or(self.at, |word| word.start);
            let word = self.value(id, false)?;
            done += 1;
            self.add_item(list, start);
            if field.is_sorted || field.is_distinct {
                let is_number = matches!(field.kind, Kind::Number { .. });
                items.push((self.values[id], if is_number { &b""[..] } else { word }));
            }
        }
        self.measure_count(Slot::Items(id), count, done, self.at)?;
        if field.is_sorted && !items.is_sorted() {
            self.breach(Breach::NotSorted(id), self.at, || {
                format!("{} is not sorted", field.name)
            })?;
        }
        items.sort_unstable();
        if field.is_distinct && items.windows(2).any(|pair| pair[0] == pair[1]) {
            self.breach(Breach::NotDistinct(id), self.at, || {
                format!("{} holds a value twice", field.name)
            })?;
        }
        Ok(())
    }

    fn value(&mut self, id: FieldId, chooses_form: bool) -> Read<&'a [u8]> {
        let field = &self.format.fields[id];
        let name = field.words().first().filter(|_| field.name.is_empty()).unwrap_or(&field.name);
        let fewest = match &field.kind {
            Kind::Word { length, .. } if field.count.is_none() => length.bounds(&self.values),
            _ => [1, 1],
        };
        let span = match (self.peek(), &field.kind) {
            (None, _) if fewest[0] <= 0 => self.at..self.at,
            (_, Kind::Word { length: Count::Exact(_), .. }) if fewest[1] == 0 => self.at..self.at,
            (Some(word), Kind::Word { is_text: true, .. }) => self.rest_of_line(word.start),
            (Some(word), _) => word,
            (None, _) => {
                let end = if self.is_in_line { "line" } else { "input" };
                return self.fail(self.at, format!("expected {name}, found the end of the {end}"));
            }
        };
        let word = &self.text[span.clone()];
        (self.at, self.is_in_line) = (span.end, self.is_in_line || !word.is_empty());
        let amount = match &field.kind {
            Kind::Number { range, places } => {
                self.number(id, span.clone(), range.bounds(&self.values), *places)?
            }
            Kind::Word { length, letters, .. } => self.word(id, span.clone(), length, letters)?,
            Kind::OneOf(words) if words.iter().any(|own| own.as_bytes() == word) => 0,
            Kind::OneOf(_) if chooses_form || field.name.is_empty() => {
                return self.fail(
                    span.start,
                    format!("expected a word such as {}, found {}", field.words()[0], quote(word)),
                );
            }
            Kind::OneOf(words) => {
                let cause = || {
                    format!("{name} is {}, which is not one of {}", quote(word), words.join(" "))
                };
                self.breach(Breach::Word(id, word.to_str_lossy().into_owned()), span.start, cause)
                    .map(|()| 0)?
            }
        };
        if let Some(most) = field.total {
            self.totals[id] = self.totals[id].saturating_add(amount);
            if self.totals[id] > most {
                self.breach(Breach::Total(id, self.totals[id]), span.start, || {
                    format!("{name} adds up to more than {most}")
                })?;
            }
        }
        Ok(word)
    }

    fn number(
        &mut self,
        id: FieldId,
        span: Span<usize>,
        bounds: [Value; 2],
        places: usize,
    ) -> Read<i128> {
        let (field, word) = (&self.format.fields[id], &self.text[span.clone()]);
        let wrong = || {
            format!(
                "{} is {}, which is not a {}number",
                field.name,
                quote(word),
                if places == 0 { "whole " } else { "" }
            )
        };
        let Some(value) = Value::parse(word) else { return self.fail(span.start, wrong()) };
        if matches!(value, Value::Decimal(_))
            && places_of(word) > places
            && (places == 0 || self.seen.is_some())
        {
            if self.seen.as_ref().is_some_and(|seen| seen.must_be_whole[id]) {
                return self.fail(span.start, wrong());
            }
            self.breach(Breach::Places(id, places_of(word)), span.start, wrong)?;
        }
        self.measure(Slot::Value(id), value, bounds, span.start)?;
        self.values[id] = value;
        if let Some(layout) = &mut self.layout {
            layout.add_number(id, field, span, value, bounds);
        }
        Ok(value.whole())
    }

    fn word(
        &mut self,
        id: FieldId,
        span: Span<usize>,
        length: &Count,
        letters: &[char],
    ) -> Read<i128> {
        let (name, word) = (&self.format.fields[id].name, &self.text[span.clone()]);
        let list = self.layout.as_mut().map(|layout| layout.open(length, None, &self.values));
        let mut count = 0;
        for (start, end, letter) in word.char_indices() {
            count += 1;
            if letters.binary_search(&letter).is_err() && !is_space(word[start]) {
                let cause = || {
                    format!(
                        "{name} holds {}, which is not in its alphabet",
                        quote(&word[start..end])
                    )
                };
                self.breach(Breach::Letter(id, letter), span.start, cause)?;
            }
            if let (Some(layout), Some(list)) = (&mut self.layout, list) {
                layout.add_letter(list, span.start + start..span.start + end, letters);
            }
        }
        if let Some(wanted) = self.exact(length)?.filter(|&wanted| wanted != count as i128) {
            return self.fail(
                span.start,
                format!("{name} has {}, and should have {wanted}", plural(count, "character")),
            );
        }
        self.measure_count(Slot::Value(id), length, count, span.start).map(|()| count as i128)
    }
}
