//! What a format says. Matrices, grids, permutations and trees are all put in these few terms.

use std::slice;

use super::expr::{Expr, Value};

/// Fields are numbered in the order in which they are written.
pub(super) type FieldId = usize;
pub(super) type RepeatId = usize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format {
    pub(super) fields: Vec<Field>,
    pub(super) repeats: Vec<Repeat>,
    pub(super) body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Statement {
    /// The fields of each form that the line may take. If there are several, its first word chooses.
    Line(Vec<Vec<FieldId>>),
    Repeat(RepeatId),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Repeat {
    pub count: Count,
    pub body: Vec<Statement>,
    /// The body is one line, and its first two fields are the ends of an edge.
    pub graph: Option<Graph>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Graph {
    pub vertices: Expr,
    /// The number of the first vertex.
    pub first: i128,
    pub ends: [FieldId; 2],
    pub is_simple: bool,
    pub is_connected: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Field {
    /// Empty for a fixed word.
    pub name: String,
    /// `None` for a single value.
    pub count: Option<Count>,
    pub kind: Kind,
    pub is_sorted: bool,
    pub is_distinct: bool,
    /// The most that all of its values, or the lengths of its words, add up to in one input.
    pub total: Option<i128>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// It is a whole number if it has no decimal `places`.
    Number {
        range: Range,
        places: usize,
    },
    /// `letters` are sorted. Text is the rest of its line, with spaces between its words.
    Word {
        length: Count,
        letters: Vec<char>,
        is_text: bool,
    },
    OneOf(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Count {
    Exact(Expr),
    /// As many as there are, up to the end of the word, the line or the input.
    Free(Range),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Range {
    pub low: Expr,
    pub high: Expr,
}

/// The place of a [`Range`] in a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    /// Of a number, or of the length of a word.
    Value(FieldId),
    Items(FieldId),
    Rounds(RepeatId),
}

impl Range {
    /// `count` numbers from `first` on.
    pub fn of_indexes(first: i128, count: &Expr) -> Range {
        Range { low: Expr::whole(first), high: count.clone().plus(first - 1) }
    }

    pub fn bounds(&self, values: &[Value]) -> [Value; 2] {
        [self.low.value(values), self.high.value(values)]
    }
}

impl Count {
    pub fn exact(&self) -> Option<&Expr> {
        match self {
            Count::Exact(count) => Some(count),
            Count::Free(_) => None,
        }
    }

    pub fn bounds(&self, values: &[Value]) -> [i128; 2] {
        match self {
            Count::Exact(count) => [count.value(values).whole(); 2],
            Count::Free(range) => range.bounds(values).map(Value::whole),
        }
    }
}

impl Field {
    pub fn new(name: &str, kind: Kind) -> Field {
        Field {
            name: name.to_owned(),
            count: None,
            kind,
            is_sorted: false,
            is_distinct: false,
            total: None,
        }
    }

    pub fn words(&self) -> &[String] {
        match &self.kind {
            Kind::OneOf(words) => words,
            _ => &[],
        }
    }
}

impl Format {
    pub(super) fn add_field(&mut self, field: Field) -> FieldId {
        self.fields.push(field);
        self.fields.len() - 1
    }

    pub(super) fn add_repeat(
        &mut self,
        count: Count,
        body: Vec<Statement>,
        graph: Option<Graph>,
    ) -> Statement {
        self.repeats.push(Repeat { count, body, graph });
        Statement::Repeat(self.repeats.len() - 1)
    }

    pub(super) fn zeros(&self) -> Vec<Value> {
        vec![Value::Whole(0); self.fields.len()]
    }

    /// For each field, whether the size of the input depends on it.
    pub(super) fn sizes(&self) -> Vec<bool> {
        let lengths = self.fields.iter().filter_map(|field| match &field.kind {
            Kind::Word { length, .. } => Some(length),
            _ => None,
        });
        let counts = self.fields.iter().flat_map(|field| &field.count);
        let counts = counts.chain(lengths).chain(self.repeats.iter().map(|repeat| &repeat.count));
        let vertices =
            self.repeats.iter().flat_map(|repeat| &repeat.graph).map(|graph| &graph.vertices);
        let mut sizes = vec![false; self.fields.len()];
        counts
            .filter_map(Count::exact)
            .chain(vertices)
            .flat_map(Expr::names)
            .for_each(|id| sizes[id] = true);
        sizes
    }

    /// If the whole input is a count and that many blocks, the count's field and the blocks.
    pub(super) fn counted_blocks(&self) -> Option<(FieldId, RepeatId)> {
        let [Statement::Line(forms), Statement::Repeat(blocks)] = &self.body[..] else {
            return None;
        };
        let count = forms.first()?.first()?;
        let is_alone = forms.len() == 1 && forms[0] == slice::from_ref(count);
        (is_alone && self.repeats[*blocks].count == Count::Exact(Expr::Name(*count)))
            .then_some((*count, *blocks))
    }
}
