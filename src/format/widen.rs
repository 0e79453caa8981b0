//! Loosens a format just enough to hold some inputs. Its lines and its exact counts stay.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;

use super::expr::{Expr, Value};
use super::model::{Count, FieldId, Format, Kind, Range, RepeatId, Slot};
use super::read::{Misfit, Reader};
use super::scanner::MOST_PLACES;

/// With more words than this, a choice of words becomes any word.
const MOST_CHOICES: usize = 20;

/// A rule that an input has broken.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Breach {
    Letter(FieldId, char),
    Word(FieldId, String),
    Places(FieldId, usize),
    Total(FieldId, i128),
    NotSorted(FieldId),
    NotDistinct(FieldId),
    NotSimple(RepeatId),
    NotConnected(RepeatId),
}

pub(super) struct Seen {
    pub breaches: BTreeSet<Breach>,
    pub must_be_whole: Vec<bool>,
    extents: HashMap<Slot, Extent>,
}

#[derive(Clone, Copy)]
struct Extent {
    least: Value,
    most: Value,
    is_below: bool,
    is_above: bool,
}

impl Seen {
    pub fn measure(&mut self, slot: Slot, value: Value, [low, high]: [Value; 2]) {
        self.extend(
            slot,
            Extent { least: value, most: value, is_below: value < low, is_above: value > high },
        );
    }

    fn extend(&mut self, slot: Slot, more: Extent) {
        let extent = self.extents.entry(slot).or_insert(more);
        extent.least = extent.least.min(more.least);
        extent.most = extent.most.max(more.most);
        extent.is_below |= more.is_below;
        extent.is_above |= more.is_above;
    }
}

impl Format {
    /// Fails with the index of the first input that has another shape.
    pub fn widened(&self, inputs: &[&[u8]]) -> Result<Format, (usize, Misfit)> {
        let nothing = || Seen {
            breaches: BTreeSet::new(),
            must_be_whole: self.must_be_whole(),
            extents: HashMap::default(),
        };
        let each = inputs.par_iter().enumerate().map(|(index, input)| {
            let mut seen = nothing();
            let mut reader = Reader::new(self, input);
            reader.seen = Some(&mut seen);
            reader.read().map(|()| seen).map_err(|misfit| (index, misfit))
        });
        let mut all = nothing();
        for seen in each.collect::<Vec<_>>() {
            let mut seen = seen?;
            all.breaches.append(&mut seen.breaches);
            seen.extents.into_iter().for_each(|(slot, extent)| all.extend(slot, extent));
        }
        let mut wider = self.clone();
        all.extents.iter().for_each(|(slot, extent)| wider.stretch(*slot, *extent));
        all.breaches.into_iter().for_each(|breach| wider.allow(breach));
        for (id, field) in wider.fields.iter_mut().enumerate() {
            if field.words().len() > MOST_CHOICES.max(self.fields[id].words().len()) {
                field.kind = any_word_like(field.words());
            }
        }
        wider.keep_decimals_apart(&all.extents);
        Ok(wider)
    }

    fn must_be_whole(&self) -> Vec<bool> {
        let fields = self.fields.iter().zip(self.sizes());
        fields.map(|(field, is_size)| is_size || field.total.is_some()).collect()
    }

    fn stretch(&mut self, slot: Slot, extent: Extent) {
        let range = match slot {
            Slot::Rounds(id) => free(Some(&mut self.repeats[id].count)),
            Slot::Items(id) => free(self.fields[id].count.as_mut()),
            Slot::Value(id) => match &mut self.fields[id].kind {
                Kind::Number { range, .. } => Some(range),
                Kind::Word { length, .. } => free(Some(length)),
                Kind::OneOf(_) => None,
            },
        };
        let Some(range) = range.filter(|_| extent.is_below || extent.is_above) else { return };
        if extent.is_below {
            range.low = Expr::Number(extent.least);
        }
        if extent.is_above {
            range.high = Expr::Number(extent.most);
        }
        if let Slot::Value(id) = slot {
            self.forget_graph_with(id);
        }
    }

    fn forget_graph_with(&mut self, end: FieldId) {
        self.repeats
            .iter_mut()
            .for_each(|repeat| _ = repeat.graph.take_if(|graph| graph.ends.contains(&end)));
    }

    fn allow(&mut self, breach: Breach) {
        match breach {
            Breach::Letter(id, letter) => {
                if let Kind::Word { letters, .. } = &mut self.fields[id].kind {
                    letters.insert(letters.partition_point(|&other| other < letter), letter);
                }
            }
            Breach::Word(id, word) => {
                if let Kind::OneOf(words) = &mut self.fields[id].kind {
                    words.push(word);
                }
            }
            Breach::Places(id, found) => {
                if let Kind::Number { places, .. } = &mut self.fields[id].kind {
                    *places = found.min(MOST_PLACES);
                }
                self.forget_graph_with(id);
            }
            Breach::Total(id, total) => self.fields[id].total = Some(total),
            Breach::NotSorted(id) => self.fields[id].is_sorted = false,
            Breach::NotDistinct(id) => self.fields[id].is_distinct = false,
            Breach::NotSimple(id) => {
                self.repeats[id].graph.iter_mut().for_each(|graph| graph.is_simple = false)
            }
            Breach::NotConnected(id) => {
                self.repeats[id].graph.iter_mut().for_each(|graph| graph.is_connected = false)
            }
        }
    }

    /// In a format's text, only its bounds show whether a number is whole.
    fn keep_decimals_apart(&mut self, extents: &HashMap<Slot, Extent>) {
        let is_decimal = Vec::from_iter(
            self.fields.iter().map(|field| matches!(field.kind, Kind::Number { places: 1.., .. })),
        );
        for (id, field) in self.fields.iter_mut().enumerate() {
            let (Kind::Number { range, places }, Some(extent)) =
                (&mut field.kind, extents.get(&Slot::Value(id)))
            else {
                continue;
            };
            let has_decimal = |bound: &Expr| bound.names().iter().any(|&name| is_decimal[name]);
            let says_so = has_decimal(&range.low) || has_decimal(&range.high);
            for (bound, seen) in [(&mut range.low, extent.least), (&mut range.high, extent.most)] {
                *bound = match &*bound {
                    _ if *places == 0 && has_decimal(bound) => Expr::Number(seen),
                    _ if *places == 0 => continue,
                    _ if bound.names().is_empty() => {
                        Expr::Number(Value::Decimal(bound.value(&[]).decimal()))
                    }
                    _ if says_so => continue,
                    _ => Expr::Number(Value::Decimal(seen.decimal())),
                };
            }
        }
    }
}

fn free(count: Option<&mut Count>) -> Option<&mut Range> {
    match count? {
        Count::Free(range) => Some(range),
        Count::Exact(_) => None,
    }
}

pub(super) fn any_word_like(words: &[String]) -> Kind {
    let lengths = || words.iter().map(|word| word.chars().count() as i128);
    let [low, high] =
        [lengths().min(), lengths().max()].map(|length| Expr::whole(length.unwrap_or(1)));
    let letters = BTreeSet::from_iter(
        words.iter().flat_map(|word| word.chars()).filter(|letter| !letter.is_ascii_whitespace()),
    );
    Kind::Word {
        length: Count::Free(Range { low, high }),
        letters: letters.into_iter().collect(),
        is_text: false,
    }
}
