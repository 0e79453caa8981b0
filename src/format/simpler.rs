//! Simpler versions of an input, each of which fits its format.

use std::ops::Range as Span;
use std::rc::Rc;

use foldhash::HashMap;

use super::expr::{Value, places_of};
use super::model::{Count, Field, FieldId, Format, Graph, Kind};
use super::read::Reader;
use crate::problems::spans;

/// A layout takes some fifty times the memory of its input.
const LARGEST_INPUT: usize = 8 << 20;

/// An index into a layout's numbers.
type NumberId = usize;
type Edit = (Span<usize>, String);

/// Where the parts of one input are, and which number counts or bounds which.
#[derive(Default)]
pub(super) struct Layout {
    numbers: Vec<Number>,
    lists: Vec<List>,
    /// Each with the first letter of its alphabet.
    letters: Vec<(Span<usize>, char)>,
    latest: HashMap<FieldId, NumberId>,
}

struct Number {
    field: FieldId,
    span: Span<usize>,
    value: Value,
    bounds: [Value; 2],
    is_distinct: bool,
    /// The numbers that this one is an upper bound of.
    bounded: Vec<NumberId>,
    /// The lists that it counts, each with how many items go for one less.
    counted: Vec<(usize, usize)>,
}

/// The rounds of a repeat, the values of an array, or the letters of a word.
struct List {
    items: Vec<Span<usize>>,
    is_free: bool,
    graph: Option<Edges>,
}

struct Edges {
    fields: [FieldId; 2],
    /// The numbers that count the vertices and the edges. For a tree, they are the same.
    counts: [NumberId; 2],
    ends: Vec<[NumberId; 2]>,
}

impl Layout {
    /// Returns the index of a new list.
    pub fn open(&mut self, count: &Count, graph: Option<&Graph>, values: &[Value]) -> usize {
        let list = self.lists.len();
        let mut names = count.exact().map(|count| count.names()).unwrap_or_default();
        names.dedup();
        for &name in &names {
            let mut fewer = values.to_vec();
            fewer[name] = Value::Whole(values[name].whole().saturating_sub(1));
            let step = count.bounds(values)[0].saturating_sub(count.bounds(&fewer)[0]);
            self.numbers[self.latest[&name]].counted.push((list, step.clamp(0, 1 << 30) as usize));
        }
        let graph = graph.and_then(|graph| {
            let counts =
                [*graph.vertices.names().first()?, *names.first()?].map(|name| self.latest[&name]);
            Some(Edges { fields: graph.ends, counts, ends: Vec::new() })
        });
        self.lists.push(List { items: Vec::new(), is_free: count.exact().is_none(), graph });
        list
    }

    pub fn add_item(&mut self, list: usize, span: Span<usize>) {
        let list = &mut self.lists[list];
        list.items.push(span);
        list.graph
            .iter_mut()
            .for_each(|graph| graph.ends.push(graph.fields.map(|end| self.latest[&end])));
    }

    pub fn add_letter(&mut self, list: usize, span: Span<usize>, alphabet: &[char]) {
        self.letters.extend(alphabet.first().map(|first| (span.clone(), *first)));
        self.add_item(list, span);
    }

    pub fn add_number(
        &mut self,
        id: FieldId,
        field: &Field,
        span: Span<usize>,
        value: Value,
        bounds: [Value; 2],
    ) {
        let number = self.numbers.len();
        if let Kind::Number { range, places: 0 } = &field.kind
            && let Some(bound) = range.high.names().first()
        {
            self.numbers[self.latest[bound]].bounded.push(number);
        }
        self.latest.insert(id, number);
        let is_distinct = field.is_distinct;
        self.numbers.push(Number {
            field: id,
            span,
            value,
            bounds,
            is_distinct,
            bounded: Vec::new(),
            counted: Vec::new(),
        });
    }

    fn set(&self, id: NumberId, value: i128) -> Edit {
        (self.numbers[id].span.clone(), value.to_string())
    }

    fn removal(&self, list: usize, part: Span<usize>) -> Option<Edit> {
        let items = &self.lists[list].items;
        // A list of n - 1 items loses its last for the n-th.
        let end = part.end.min(items.len());
        let start = end.checked_sub(part.len()).filter(|start| *start < end)?;
        Some((items[start].start..items[end - 1].end, String::new()))
    }

    /// Lowers a count, and takes `part` out of all that it counts, except for the list `spared`.
    fn lowering(&self, id: NumberId, part: &Span<usize>, spared: Option<usize>) -> Vec<Edit> {
        let count = &self.numbers[id];
        let lists = count.counted.iter().filter(|(list, _)| Some(*list) != spared);
        let removals = lists
            .filter_map(|&(list, step)| self.removal(list, part.start * step..part.end * step));
        removals.chain([self.set(id, count.value.whole() - part.len() as i128)]).collect()
    }

    /// The numbers that the count bounds are either renumbered, as indexes, or only kept in bounds.
    fn cut(&self, id: NumberId, part: &Span<usize>, renumbers: bool) -> Vec<Edit> {
        let mut edits = self.lowering(id, part, None);
        let bounded = self.numbers[id].bounded.iter().map(|&other| (other, &self.numbers[other]));
        let is_removed =
            |number: &Number| edits.iter().any(|(span, _)| span.contains(&number.span.start));
        let distinct =
            bounded.clone().filter(|(_, number)| number.is_distinct && is_removed(number));
        let mut removed = Vec::from_iter(distinct.map(|(_, number)| (number.field, number.value)));
        removed.sort_unstable();
        for (other, number) in bounded {
            let ([low, high], value) = (number.bounds.map(Value::whole), number.value.whole());
            let below = if number.is_distinct {
                let rank = |value| removed.partition_point(|&one| one < (number.field, value));
                (rank(number.value) - rank(number.bounds[0])) as i128
            } else {
                value
                    .saturating_sub(low)
                    .saturating_sub(part.start as i128)
                    .clamp(0, part.len() as i128)
            };
            let moved = if renumbers { value - below } else { value };
            edits
                .push(self.set(other, moved.min(high.saturating_sub(part.len() as i128)).max(low)));
        }
        edits
    }

    /// Removes an edge, and makes one vertex of its ends.
    fn contraction(&self, list: usize, edge: usize, side: usize) -> Option<Vec<Edit>> {
        let Edges { counts: [vertices, edges], ends, .. } = self.lists[list].graph.as_ref()?;
        let [gone, kept] = [side, 1 - side].map(|side| &self.numbers[ends[edge][side]]);
        let index = (gone.value.whole() - gone.bounds[0].whole()) as usize;
        let mut edits = self.lowering(*vertices, &(index..index.checked_add(1)?), Some(list));
        edits.extend(self.removal(list, edge..edge + 1));
        if edges != vertices {
            edits.extend(self.lowering(*edges, &(edge..edge + 1), Some(list)));
        }
        for &other in self.numbers[*vertices].bounded.iter().filter(|other| *other != edges) {
            let own = self.numbers[other].value;
            let value = if own == gone.value { kept.value } else { own };
            edits.push(self.set(other, value.whole() - i128::from(value > gone.value)));
        }
        Some(edits)
    }

    /// Each number that counts nothing becomes its rank, which keeps their order.
    fn ranking(&self) -> Vec<Edit> {
        let is_plain = |number: &Number| number.counted.is_empty() && number.bounded.is_empty();
        let plain = || self.numbers.iter().enumerate().filter(|(_, number)| is_plain(number));
        let mut values = Vec::from_iter(plain().map(|(_, number)| number.value));
        values.sort_unstable();
        values.dedup();
        let rank = |number: &Number| {
            Value::Whole(1 + values.partition_point(|&other| other < number.value) as i128)
        };
        plain()
            .map(|(id, number)| self.set(id, rank(number).max(number.bounds[0]).whole()))
            .collect()
    }

    fn smaller_values(&self, id: NumberId, text: &str) -> Vec<Edit> {
        let Number { span, value, bounds: [low, high], .. } = &self.numbers[id];
        let (whole, nearest) = (value.whole(), Value::Whole(0).max(*low).min(*high).whole());
        let gap = whole.saturating_sub(nearest);
        let steps = [gap, gap - gap / 10, gap / 2, gap / 4, gap / 16, gap.signum()];
        let mut values = vec![nearest, 1, -1, whole.saturating_abs()];
        values.extend(steps.map(|step| whole - step));
        let mut edits = Vec::from_iter(values.into_iter().map(|value| self.set(id, value)));
        if places_of(text[span.clone()].as_bytes()) > 0 {
            edits.extend([self.set(id, whole), (span.end - 1..span.end, String::new())]);
        }
        edits
    }
}

/// Boldest first.
fn all_edits(layout: Rc<Layout>, text: &str) -> impl Iterator<Item = Vec<Edit>> {
    let own = layout.clone();
    let cuts = (0..layout.numbers.len()).flat_map(move |id| {
        let (layout, count) = (own.clone(), &own.numbers[id]);
        let is_count = !count.counted.is_empty() || !count.bounded.is_empty();
        let size = usize::try_from(count.value.whole())
            .ok()
            .filter(|size| is_count && *size <= text.len());
        let spare = count.value.whole().saturating_sub(count.bounds[0].whole());
        let ways: &[bool] = if count.bounded.is_empty() { &[false] } else { &[true, false] };
        let parts = spans(size.unwrap_or(0)).filter(move |part| part.len() as i128 <= spare);
        parts.flat_map(move |part| {
            Vec::from_iter(ways.iter().map(|&renumbers| layout.cut(id, &part, renumbers)))
        })
    });
    let own = layout.clone();
    let of_lists = (0..layout.lists.len()).flat_map(move |id| {
        let (list, [one, other]) = (&own.lists[id], [own.clone(), own.clone()]);
        let parts = spans(if list.is_free { list.items.len() } else { 0 });
        let ends = 0..list.graph.as_ref().map_or(0, |graph| 2 * graph.ends.len());
        let removals = parts.map(move |part| Vec::from_iter(one.removal(id, part)));
        removals.chain(ends.filter_map(move |end| other.contraction(id, end / 2, end % 2)))
    });
    let own = layout.clone();
    let ranking = std::iter::once_with(move || own.ranking());
    let own = layout.clone();
    let values = (0..layout.numbers.len())
        .flat_map(move |id| own.smaller_values(id, text))
        .map(|edit| vec![edit]);
    let letters = spans(layout.letters.len()).map(move |part| {
        layout.letters[part].iter().map(|(span, first)| (span.clone(), first.to_string())).collect()
    });
    cuts.chain(of_lists).chain(ranking).chain(values).chain(letters)
}

/// An edit within a part that is removed has no effect.
fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, new)| (span.start, std::cmp::Reverse(span.end), !new.is_empty()));
    let (mut result, mut at) = (String::new(), 0);
    for (span, new) in edits {
        if span.start >= at {
            result += &text[at..span.start];
            result += &new;
        }
        at = at.max(span.end);
    }
    result += &text[at..];
    let tidy = |line: &str| Vec::from_iter(line.split_ascii_whitespace()).join(" ") + "\n";
    result.lines().map(tidy).collect()
}

impl Format {
    /// `None` if `input` does not fit, or is too large.
    pub fn simpler<'a>(&'a self, input: &'a str) -> Option<impl Iterator<Item = String> + 'a> {
        let mut reader = Reader::new(self, input.as_bytes());
        reader.layout = Some(Layout::default());
        (input.len() <= LARGEST_INPUT).then(|| reader.read().ok())??;
        let candidates =
            all_edits(Rc::new(reader.layout?), input).map(|edits| edited(input, edits));
        // The input itself stands in for one that does not fit, so that the caller can watch its clock.
        Some(candidates.map(|candidate| {
            if self.check(candidate.as_bytes()).is_ok() { candidate } else { input.to_owned() }
        }))
    }
}
