//! Makes inputs that fit a format. They favour what finds bugs: bounds, equal values, paths and stars.

use std::fmt::Write;

use fastrand::Rng;
use foldhash::HashSet;

use super::expr::{Expr, Value};
use super::model::{Count, Field, FieldId, Format, Kind, Repeat, Statement};

const MOST_VALUES: i128 = 50_000_000;
const TRIES: u32 = 100;
/// Once an input of a search has this many values, its further counts are as small as they can be.
const ENOUGH_VALUES: i128 = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// The sizes grow with the seed.
    Growing,
    Largest,
}

#[derive(Debug, thiserror::Error)]
pub enum GenerateError {
    #[error(
        "the input would have more than {MOST_VALUES} values; lower a bound, or give a size a `total`"
    )]
    TooLarge,
    #[error("no input was found that meets the rules of {0}")]
    Impossible(String),
}

type Made<T> = Result<T, GenerateError>;

/// How the values of one field are drawn throughout one input.
#[derive(Clone, Copy)]
enum Style {
    NearZero,
    NearTop,
    Bounds,
    MostlyEqual,
    Even,
}

struct Maker<'a> {
    format: &'a Format,
    rng: Rng,
    scale: Scale,
    /// How far a count may be above its lower bound.
    growth: i128,
    /// After a failure, the largest input is tried with smaller counts.
    failures: u32,
    is_size: Vec<bool>,
    styles: Vec<Style>,
    values: Vec<Value>,
    totals: Vec<i128>,
    made: i128,
    text: String,
}

impl Format {
    pub fn generate(&self, seed: u64, scale: Scale) -> Result<String, GenerateError> {
        // Neighbouring seeds must not start alike.
        let mut rng = Rng::with_seed(seed).fork();
        let most_growth = (1 + seed.isqrt() / 2).min(200);
        let growth = rng.u64(most_growth.div_ceil(2)..=most_growth).into();
        let mut maker = Maker {
            format: self,
            rng,
            scale,
            growth,
            failures: 0,
            is_size: self.sizes(),
            styles: Vec::new(),
            values: self.zeros(),
            totals: Vec::new(),
            made: 0,
            text: String::new(),
        };
        let mut outcome = Ok(());
        for _ in 0..TRIES {
            maker.start_again();
            outcome = maker.block(&self.body, 0).and_then(|()| {
                // Rounding, or an empty word before another, may have broken a rule.
                self.check(maker.text.as_bytes())
                    .map_err(|misfit| GenerateError::Impossible(format!("the format ({misfit})")))
            });
            if !matches!(outcome, Err(GenerateError::Impossible(_))) || maker.made > MOST_VALUES / 2
            {
                break;
            }
            maker.failures += 1;
            maker.growth += 1 + maker.growth / 8;
        }
        outcome.map(|()| maker.text)
    }
}

impl Maker<'_> {
    fn start_again(&mut self) {
        use Style::*;
        let styles: &[Style] = match self.scale {
            Scale::Growing => {
                &[NearZero, NearZero, NearZero, NearTop, Bounds, MostlyEqual, Even, Even]
            }
            Scale::Largest => &[Even],
        };
        self.styles = self.is_size.iter().map(|_| styles[self.rng.usize(..styles.len())]).collect();
        self.totals = vec![0; self.is_size.len()];
        self.text.clear();
    }

    fn spend(&mut self, values: i128) -> Made<usize> {
        self.made = self.made.saturating_add(values);
        if self.made > MOST_VALUES { Err(GenerateError::TooLarge) } else { Ok(values as usize) }
    }

    /// `rounds_left` of the blocks around it each need their share of a total.
    fn block(&mut self, body: &[Statement], rounds_left: i128) -> Made<()> {
        for statement in body {
            match statement {
                Statement::Line(forms) => {
                    let form = &forms[self.rng.usize(..forms.len())];
                    self.line(form, rounds_left)?;
                }
                Statement::Repeat(id) => self.repeat(&self.format.repeats[*id], rounds_left)?,
            }
        }
        Ok(())
    }

    fn line(&mut self, fields: &[FieldId], rounds_left: i128) -> Made<()> {
        for &id in fields {
            self.field(id, rounds_left)?;
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        Ok(())
    }

    fn repeat(&mut self, repeat: &Repeat, outer_rounds: i128) -> Made<()> {
        let impossible = || {
            GenerateError::Impossible(format!("the {} repeats", self.format.count(&repeat.count)))
        };
        let count = self.count(&repeat.count).ok_or_else(impossible)?;
        let count = self.spend(count)?;
        if let (Some(graph), [Statement::Line(forms)]) = (&repeat.graph, &repeat.body[..]) {
            let vertices = graph.vertices.value(&self.values).whole();
            let [fewest, most] = graph.edge_bounds(vertices);
            if !(fewest..=most).contains(&(count as i128)) {
                return Err(GenerateError::Impossible(format!(
                    "a graph with {vertices} vertices and {count} edges"
                )));
            }
            for edge in
                graph.random_edges(vertices.clamp(0, u64::MAX.into()) as u64, count, &mut self.rng)
            {
                for (id, end) in graph.ends.into_iter().zip(edge) {
                    self.values[id] = Value::Whole(i128::from(end) + graph.first);
                    _ = write!(self.text, "{} ", self.values[id]);
                }
                self.line(&forms[0][2..], outer_rounds + 1)?;
            }
            return Ok(());
        }
        (0..count as i128).rev().try_for_each(|left| self.round(&repeat.body, outer_rounds + left))
    }

    /// A round that cannot be finished is drawn again, since the others would seldom all succeed at once.
    fn round(&mut self, body: &[Statement], rounds_left: i128) -> Made<()> {
        let (length, totals) = (self.text.len(), self.totals.clone());
        for _ in 0..TRIES / 5 {
            match self.block(body, rounds_left) {
                Err(GenerateError::Impossible(_)) if self.made < MOST_VALUES / 4 => {
                    self.spend(1)?
                }
                outcome => return outcome,
            };
            self.text.truncate(length);
            self.totals.clone_from(&totals);
            self.failures += 1;
        }
        self.block(body, rounds_left)
    }

    fn count(&mut self, count: &Count) -> Option<i128> {
        match count.bounds(&self.values) {
            [_, ..0] => None,
            [low, high] => (low <= high).then(|| self.size(low.max(0), high)),
        }
    }

    fn size(&mut self, low: i128, high: i128) -> i128 {
        if self.scale == Scale::Largest {
            return if self.failures == 0 {
                high
            } else {
                self.rng
                    .i128(low.midpoint(high)..=high)
                    .min(high >> (self.failures / 10).min(60))
                    .max(low)
            };
        }
        let growth = if self.text.len() as i128 > 4 * ENOUGH_VALUES { 1 } else { self.growth };
        let high = high.min(low.saturating_add(growth));
        match self.rng.u8(..8) {
            0 => low,
            1 | 2 => high,
            _ => self.rng.i128(low..=high),
        }
    }

    fn draw(&mut self, style: Style, [low, high]: [i128; 2], before: i128) -> i128 {
        let zero = 0.clamp(low, high);
        let width = self.growth + 1;
        match style {
            Style::NearZero => self
                .rng
                .i128(zero.saturating_sub(width).max(low)..=zero.saturating_add(width).min(high)),
            Style::NearTop => self.rng.i128(high.saturating_sub(width).max(low)..=high),
            Style::Bounds => [low, high, zero, self.rng.i128(low..=high)][self.rng.usize(..4)],
            Style::MostlyEqual if self.rng.u8(..4) > 0 && (low..=high).contains(&before) => before,
            _ => self.rng.i128(low..=high),
        }
    }

    fn field(&mut self, id: FieldId, rounds_left: i128) -> Made<()> {
        let field = &self.format.fields[id];
        let impossible = || GenerateError::Impossible(field.name.clone());
        let count = field
            .count
            .as_ref()
            .map_or(Some(1), |count| self.count(count))
            .ok_or_else(impossible)?;
        let count = self.spend(count)?;
        let others = |index: usize| rounds_left + (count - 1 - index) as i128;
        if let Kind::Number { range, places } = &field.kind {
            let bounds = in_steps(range.bounds(&self.values), *places);
            let mut numbers = match field.is_distinct {
                true => self.distinct(self.styles[id], bounds, count),
                false => (0..count).map(|index| self.number(id, bounds, others(index))).collect(),
            }
            .ok_or_else(impossible)?;
            if field.is_sorted
                || field.count.is_some() && self.scale == Scale::Growing && self.rng.u8(..8) == 0
            {
                numbers.sort_unstable();
            }
            for steps in numbers {
                let start = self.text.len();
                write_steps(&mut self.text, steps, *places);
                self.values[id] = if *places == 0 {
                    Value::Whole(steps)
                } else {
                    Value::parse(&self.text.as_bytes()[start..]).ok_or_else(impossible)?
                };
                self.text.push(' ');
            }
            return Ok(());
        }
        let (mut words, mut seen) = (Vec::new(), HashSet::default());
        for _ in 0..20 * count {
            if words.len() == count {
                break;
            }
            let word = self.word(id, field, others(words.len()))?.ok_or_else(impossible)?;
            if !field.is_distinct || seen.insert(word.clone()) {
                words.push(word);
            }
        }
        if field.is_sorted {
            words.sort_unstable();
        }
        words.iter().for_each(|word| _ = write!(self.text, "{word} "));
        if words.len() == count { Ok(()) } else { Err(impossible()) }
    }

    /// Leaves enough of the field's total for the `others` of its values that are still to come.
    fn within_total(&self, id: FieldId, [low, high]: [i128; 2], others: i128) -> [i128; 2] {
        let left = self.format.fields[id].total.map(|total| {
            total.saturating_sub(self.totals[id]).saturating_sub(others.saturating_mul(low.max(0)))
        });
        [low, high.min(left.unwrap_or(high))]
    }

    fn number(&mut self, id: FieldId, bounds: [i128; 2], others: i128) -> Option<i128> {
        let [mut low, mut high] = self.within_total(id, bounds, others);
        if self.is_size[id] {
            let [fewest, most] = self.possible_sizes(id);
            (low, high) = (low.max(fewest), high.min(most));
        }
        let is_only = others == 0 && self.format.fields[id].count.is_none();
        let number = match self.scale {
            _ if low > high => return None,
            _ if self.is_size[id] => self.size(low, high),
            Scale::Largest if is_only && self.failures == 0 => high,
            _ => self.draw(self.styles[id], [low, high], self.values[id].whole()),
        };
        self.values[id] = Value::Whole(number);
        self.totals[id] = self.totals[id].saturating_add(number);
        Some(number)
    }

    /// What the later lines make of a count: a graph has only so many edges, a range only so many
    /// distinct values, and a total is best spent on a few large sub-cases.
    fn possible_sizes(&self, id: FieldId) -> [i128; 2] {
        let Format { repeats, fields, .. } = self.format;
        for repeat in repeats.iter().filter(|repeat| repeat.count.exact() == Some(&Expr::Name(id)))
        {
            if let Some(graph) = repeat
                .graph
                .as_ref()
                .filter(|graph| graph.vertices.names().iter().all(|&name| name < id))
            {
                return graph.edge_bounds(graph.vertices.value(&self.values).whole());
            }
        }
        for field in fields
            .iter()
            .filter(|field| field.is_distinct && field.count == Some(Count::Exact(Expr::Name(id))))
        {
            if let Kind::Number { range, places } = &field.kind
                && [&range.low, &range.high].into_iter().flat_map(Expr::names).all(|name| name < id)
            {
                let [low, high] = in_steps(range.bounds(&self.values), *places);
                return [0, high.saturating_sub(low).saturating_add(1)];
            }
        }
        let counts_blocks = self.format.counted_blocks().is_some_and(|(count, _)| count == id);
        let full_blocks = fields
            .iter()
            .filter(|_| counts_blocks && self.scale == Scale::Largest && self.failures == 0)
            .filter_map(|field| {
                let most = match &field.kind {
                    Kind::Number { range, .. } | Kind::Word { length: Count::Free(range), .. } => {
                        &range.high
                    }
                    _ => return None,
                };
                field.total?.checked_div(most.value(&self.values).whole())
            });
        [i128::MIN, full_blocks.min().map_or(i128::MAX, |blocks| blocks.max(1))]
    }

    fn distinct(
        &mut self,
        style: Style,
        [low, high]: [i128; 2],
        count: usize,
    ) -> Option<Vec<i128>> {
        let wanted = count as i128;
        if high.saturating_sub(low) < wanted - 1 && count > 0 {
            return None;
        }
        let (low, high) = match style {
            Style::NearZero => (low, high.min(low.saturating_add(2 * wanted))),
            Style::NearTop => (low.max(high.saturating_sub(2 * wanted)), high),
            _ => (low, high),
        };
        // Robert Floyd's way needs one draw for each value, however few are left to choose from.
        let mut seen = HashSet::default();
        let mut numbers = Vec::from_iter((0..wanted).rev().map(|left| {
            let drawn = self.rng.i128(low..=high - left);
            let number = if seen.contains(&drawn) { high - left } else { drawn };
            seen.insert(number);
            number
        }));
        self.rng.shuffle(&mut numbers);
        Some(numbers)
    }

    fn word(&mut self, id: FieldId, field: &Field, others: i128) -> Made<Option<String>> {
        let Kind::Word { length, letters, is_text } = &field.kind else {
            return Ok(self.rng.choice(field.words()).cloned());
        };
        let [low, high] = self.within_total(id, length.bounds(&self.values), others);
        if low.max(0) > high || letters.is_empty() {
            return Ok(None);
        }
        let length = self.size(low.max(0), high);
        self.totals[id] = self.totals[id].saturating_add(length);
        let length = self.spend(length)?;
        let style = if field.is_distinct { Style::Even } else { self.styles[id] };
        let (mut word, mut index) = (String::new(), -1);
        for at in 0..length {
            index = self.draw(style, [0, letters.len() as i128 - 1], index);
            let is_gap = *is_text
                && at > 0
                && at + 1 < length
                && !word.ends_with(' ')
                && self.rng.u8(..5) == 0;
            word.push(if is_gap { ' ' } else { letters[index as usize] });
        }
        Ok(Some(word))
    }
}

/// The bounds as whole numbers of the last decimal place.
fn in_steps([low, high]: [Value; 2], places: usize) -> [i128; 2] {
    if places == 0 {
        return [low.whole(), high.whole()];
    }
    let scale = 10f64.powi(places as i32);
    let [first, last] = [low, high].map(|bound| (bound.decimal() * scale).round());
    [
        (first as i128).saturating_add((first / scale < low.decimal()).into()),
        (last as i128).saturating_sub((last / scale > high.decimal()).into()),
    ]
}

fn write_steps(text: &mut String, steps: i128, places: usize) {
    let (unit, size) = (10u128.pow(places as u32), steps.unsigned_abs());
    _ = match places {
        0 => write!(text, "{steps}"),
        _ => write!(
            text,
            "{}{}.{:0places$}",
            if steps < 0 { "-" } else { "" },
            size / unit,
            size % unit
        ),
    };
}
