//! Gives the fields of a shape their names, and the tightest rules that the samples make plausible.
//!
//! Widening then drops each rule that some input breaks.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::shape::{
    Length, Observation, Sample, Step, counted_blocks, counting, end_of_block, in_scope, observe,
};
use crate::format::expr::{Expr, Value, places_of};
use crate::format::model::{Count, Field, FieldId, Format, Graph, Kind, Range, Statement};
use crate::format::scanner::MOST_PLACES;
use crate::format::widen::any_word_like;

/// With fewer values than this, an order among them is taken for chance.
const ENOUGH_FOR_ORDER: usize = 5;
const ENOUGH_FOR_DISTINCT: usize = 12;
const MOST_CHOICES: usize = 8;

struct Describer<'a> {
    shape: &'a [Step],
    observations: Vec<Vec<Observation<'a>>>,
    /// The fields of lines with several forms come after those of the shape.
    format: Format,
}

pub(super) fn format_of(shape: &[Step], samples: &[Sample]) -> Format {
    let observations = observe(shape, samples);
    let fields = vec![Field::new("", Kind::OneOf(Vec::new())); observations.len()];
    let mut describer =
        Describer { shape, observations, format: Format { fields, ..Format::default() } };
    describer.format.body = describer.block(0, shape.len());
    let mut format = describer.format;
    name_fields(&mut format, has_sub_cases(shape));
    if let Some((count, _)) = format.counted_blocks()
        && let Kind::Number { range, .. } = &mut format.fields[count].kind
    {
        // One block is nearly always allowed, and is what shrinking aims for.
        range.low = Expr::whole(1);
    }
    format
}

/// A count, and that many blocks of several lines.
fn has_sub_cases(shape: &[Step]) -> bool {
    shape.starts_with(&counted_blocks())
        && shape.len() > 4
        && end_of_block(shape, 1) + 1 == shape.len()
}

impl<'a> Describer<'a> {
    fn block(&mut self, mut at: usize, end: usize) -> Vec<Statement> {
        let mut body = Vec::new();
        while at < end {
            match &self.shape[at] {
                Step::Line { first, singles, tail } => {
                    body.push(self.line(at, *first, *singles, tail.as_ref()))
                }
                Step::Repeat(length) => {
                    let end = end_of_block(self.shape, at);
                    let inner = self.block(at + 1, end);
                    let graph = self.graph(at, length).filter(|_| end == at + 2);
                    for (graph, end) in
                        graph.iter().flat_map(|graph| graph.ends.map(|end| (graph, end)))
                    {
                        self.format.fields[end].kind = Kind::Number {
                            range: Range::of_indexes(graph.first, &graph.vertices),
                            places: 0,
                        };
                    }
                    body.push(self.format.add_repeat(count_of(length), inner, graph));
                    at = end;
                }
                Step::End => {}
            }
            at += 1;
        }
        body
    }

    /// The whole numbers that the step `at` may use, the latest first.
    fn known(&self, at: usize) -> Vec<FieldId> {
        // No sub-case depends on how many there are.
        let fields = in_scope(&self.shape[..at])
            .into_iter()
            .skip(has_sub_cases(self.shape).into())
            .rev()
            .map(|(id, _)| id);
        fields
            .filter(|&id| matches!(self.format.fields[id].kind, Kind::Number { places: 0, .. }))
            .collect()
    }

    fn line(
        &mut self,
        at: usize,
        first: FieldId,
        singles: usize,
        tail: Option<&Length>,
    ) -> Statement {
        let mut known = self.known(at);
        if tail == Some(&Length::Free)
            && let Some(forms) = self.forms(first, &known)
        {
            return Statement::Line(forms);
        }
        let ids = first..first + singles + usize::from(tail.is_some());
        for id in ids.clone() {
            let length = tail.filter(|_| id == first + singles);
            let before = id
                .checked_sub(1)
                .filter(|before| id > first && length.is_none() && known.contains(before));
            let field = self.field(&self.observations[id], &known, Some(id), before, length);
            if matches!(field.kind, Kind::Number { places: 0, .. }) {
                known.insert(0, id);
            }
            self.format.fields[id] = field;
        }
        Statement::Line(vec![ids.collect()])
    }

    /// Lines of different lengths are commands if their first word tells the length.
    fn forms(&mut self, id: FieldId, known: &[FieldId]) -> Option<Vec<Vec<FieldId>>> {
        let mut by_first: BTreeMap<&[u8], Vec<&Observation>> = BTreeMap::new();
        self.observations[id]
            .iter()
            .for_each(|seen| by_first.entry(seen.words[0]).or_default().push(seen));
        let is_command = |(first, lines): (&&[u8], &Vec<&Observation>)| {
            let is_short = first.len() == 1 || first.iter().all(u8::is_ascii_alphabetic);
            is_short
                && lines
                    .iter()
                    .all(|line| line.words.len() == lines[0].words.len() && line.words.len() <= 7)
        };
        let has_repeats = by_first.len() < self.observations[id].len();
        if !(2..=MOST_CHOICES).contains(&by_first.len())
            || !has_repeats
            || !by_first.iter().all(is_command)
        {
            return None;
        }
        let forms = Vec::from_iter(by_first.iter().map(|(first, lines)| {
            let arguments = (1..lines[0].words.len()).map(|index| {
                let column = lines.iter().map(|line| Observation {
                    words: &line.words[index..=index],
                    values: line.values.clone(),
                });
                self.field(&Vec::from_iter(column), known, None, None, None)
            });
            let command = Field::new("", Kind::OneOf(vec![first.to_str_lossy().into_owned()]));
            Vec::from_iter([command].into_iter().chain(arguments))
        }));
        Some(
            forms
                .into_iter()
                .map(|form| form.into_iter().map(|field| self.format.add_field(field)).collect())
                .collect(),
        )
    }

    /// `before` is a number just before it on its line.
    fn field(
        &self,
        seen: &[Observation],
        known: &[FieldId],
        id: Option<FieldId>,
        before: Option<FieldId>,
        length: Option<&Length>,
    ) -> Field {
        let used = counting(self.shape);
        let is_count = id.is_some_and(|id| used.contains(&id));
        let words = || seen.iter().flat_map(|seen| seen.words.iter().copied());
        let is_padded = |word: &[u8]| matches!(word, [b'0', b'0'..=b'9', ..]);
        let are_numbers =
            words().all(|word| Value::parse(word).is_some() && (is_count || !is_padded(word)));
        let width = known
            .iter()
            .copied()
            .filter(|_| !is_count)
            .filter(|&name| is_length_of(seen, name, are_numbers, used.contains(&name)))
            .min_by_key(|name| used.contains(name));
        let mut field =
            Field { count: length.map(count_of), ..Field::new("?", Kind::OneOf(Vec::new())) };
        if are_numbers && width.is_none() {
            let places = words().map(places_of).max().unwrap_or(0).min(MOST_PLACES);
            let range =
                if places > 0 { nothing() } else { self.range(seen, known, before, is_count) };
            let pairs: usize = seen.iter().map(|seen| seen.words.len().saturating_sub(1)).sum();
            let may_be_permutation = matches!(length, Some(Length::Exact(count)) if (0..=1).any(|first| range == Range::of_indexes(first, count)));
            field.is_sorted = pairs >= ENOUGH_FOR_ORDER;
            field.is_distinct = pairs >= ENOUGH_FOR_DISTINCT || may_be_permutation && pairs >= 2;
            field.kind = Kind::Number { range, places };
            return field;
        }
        let mut choices = Vec::from_iter(words().map(|word| word.to_str_lossy().into_owned()));
        let count = choices.len();
        choices.sort_unstable();
        choices.dedup();
        field.kind = any_word_like(&choices);
        let Kind::Word { length: own_length, is_text, .. } = &mut field.kind else { return field };
        if length == Some(&Length::Free) {
            (*own_length, *is_text, field.count) = (Count::Free(nothing()), true, None);
        } else if let Some(width) = width {
            *own_length = Count::Exact(Expr::Name(width));
        } else if choices.len() <= MOST_CHOICES
            && count >= 2 * choices.len()
            && choices.iter().all(|word| word.len() == 1 || word.chars().all(char::is_alphabetic))
        {
            field.kind = Kind::OneOf(choices);
        }
        field
    }

    /// An index stays below the count that it is under in every sample.
    fn range(
        &self,
        seen: &[Observation],
        known: &[FieldId],
        before: Option<FieldId>,
        is_count: bool,
    ) -> Range {
        let used = counting(self.shape);
        let indexes = known
            .iter()
            .filter(|name| !is_count && used.contains(name))
            .find_map(|&name| indexes_under(seen, name).map(|first| (first, name)));
        let mut range = indexes
            .map_or_else(nothing, |(first, name)| Range::of_indexes(first, &Expr::Name(name)));
        if let Some(before) = before.filter(|_| !is_count && seen.len() >= ENOUGH_FOR_ORDER) {
            let holds = |gap: &i128| {
                numbers(seen)
                    .all(|(number, values)| number >= values[before].whole().saturating_add(*gap))
            };
            range.low = [1, 0]
                .into_iter()
                .find(holds)
                .map_or(range.low, |gap| Expr::Name(before).plus(gap));
        }
        range
    }

    /// Lines that start with two indexes under an earlier number are edges.
    fn graph(&self, at: usize, length: &Length) -> Option<Graph> {
        let (Step::Line { first, singles: 2.., tail: None }, Length::Exact(edges)) =
            (&self.shape[at + 1], length)
        else {
            return None;
        };
        let ends = [*first, first + 1];
        let is_whole =
            |&end: &FieldId| matches!(self.format.fields[end].kind, Kind::Number { places: 0, .. });
        let header = self.known(at).into_iter().take(4).rev();
        let (first, vertices) = header
            .filter(|&name| *edges != Expr::Name(name) && ends.iter().all(is_whole))
            .find_map(|name| {
                let both =
                    Vec::from_iter(ends.iter().flat_map(|&end| &self.observations[end]).map(
                        |seen| Observation { words: seen.words, values: seen.values.clone() },
                    ));
                Some((indexes_under(&both, name)?, Expr::Name(name)))
            })?;
        let has_loop = self.observations[ends[0]]
            .iter()
            .any(|seen| seen.values[ends[0]] == seen.values[ends[1]]);
        (!has_loop).then_some(Graph { vertices, first, ends, is_simple: true, is_connected: true })
    }
}

fn numbers<'a>(seen: &'a [Observation]) -> impl Iterator<Item = (i128, &'a [Value])> {
    seen.iter().flat_map(|seen| {
        seen.words.iter().filter_map(|word| Some((Value::parse(word)?.whole(), &*seen.values)))
    })
}

/// The first index, if all the numbers are indexes under the field `name`, and some come near it.
fn indexes_under(seen: &[Observation], name: FieldId) -> Option<i128> {
    let first = numbers(seen).map(|(number, _)| number).min()?.clamp(0, 1);
    let fits = numbers(seen)
        .all(|(number, values)| number >= first && number - first < values[name].whole());
    let comes_near =
        numbers(seen).any(|(number, values)| number > 1 && number >= values[name].whole() / 2);
    (fits && comes_near).then_some(first)
}

/// Whether the field `name` gives the length of each word, by more than chance.
fn is_length_of(seen: &[Observation], name: FieldId, are_numbers: bool, is_used: bool) -> bool {
    let words = || {
        seen.iter().flat_map(|seen| {
            seen.words.iter().map(|word| (word.chars().count(), *word, seen.values[name]))
        })
    };
    let Some(longest) = words().map(|(length, ..)| length).max() else { return false };
    let varies = words().any(|(length, ..)| length != longest);
    let is_picture = words().any(|(_, word, _)| !word.iter().all(u8::is_ascii_lowercase));
    let is_telling = if are_numbers {
        longest >= 5 || longest >= 3 && words().count() >= 3
    } else {
        longest > 1 && (varies || is_picture || !is_used)
    };
    is_telling && words().all(|(length, _, stated)| Value::Whole(length as i128) == stated)
}

/// Widening makes exactly the range that was seen of it.
fn nothing() -> Range {
    Range { low: Expr::whole(i128::MAX), high: Expr::whole(i128::MIN) }
}

fn count_of(length: &Length) -> Count {
    match length {
        Length::Exact(count) => Count::Exact(count.clone()),
        Length::Free => Count::Free(nothing()),
    }
}

/// With the letters that statements use. No two are alike, so that each sum means what it did.
fn name_fields(format: &mut Format, has_sub_cases: bool) {
    let sizes = format.sizes();
    let mut used = [0; 5];
    for (field, is_size) in
        format.fields.iter_mut().zip(sizes).filter(|(field, _)| !field.name.is_empty())
    {
        let (group, letters) = match field.kind {
            _ if has_sub_cases && used[4] == 0 => (4, "t"),
            _ if is_size => (0, "nmkq"),
            Kind::Number { .. } if field.count.is_some() => (1, "abcd"),
            Kind::Number { .. } => (2, "xyzw"),
            _ => (3, "sgh"),
        };
        let (turn, index) = (used[group] / letters.len(), used[group] % letters.len());
        field.name = letters[index..=index].to_owned()
            + &if turn > 0 { (turn + 1).to_string() } else { String::new() };
        used[group] += 1;
    }
    // A graph's line gives its ends these names.
    for graph in format.repeats.iter().flat_map(|repeat| &repeat.graph) {
        for (end, name) in graph.ends.into_iter().zip(["u", "v"]) {
            format.fields[end].name = name.to_owned();
        }
    }
}
