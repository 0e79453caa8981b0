//! Writes a format as text that parses back to it.

use std::fmt;

use super::expr::{Expr, Operator, Value};
use super::model::{Count, Field, FieldId, Format, Graph, Kind, Range, Repeat, Statement};

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.block(&self.body).iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl Format {
    fn block(&self, body: &[Statement]) -> Vec<String> {
        let lines = body.iter().flat_map(|statement| match statement {
            Statement::Line(forms) => {
                vec![Vec::from_iter(forms.iter().map(|form| self.form(form))).join(" | ")]
            }
            Statement::Repeat(id) => self.repeat(&self.repeats[*id]),
        });
        lines.collect()
    }

    fn repeat(&self, Repeat { count, body, graph }: &Repeat) -> Vec<String> {
        let head = format!("repeat {}:", self.count(count));
        let lines = self.block(body);
        let [Statement::Line(forms)] = &body[..] else {
            return [head]
                .into_iter()
                .chain(lines.iter().map(|line| format!("  {line}")))
                .collect();
        };
        let first = &self.fields[forms[0][0]];
        let is_row = first.count.is_some() || is_chars(first);
        vec![match (graph, &forms[0][..]) {
            (Some(graph), [_, _]) => self.graph(graph, count),
            (Some(graph), [_, _, more @ ..]) => {
                format!("{}, {}", self.graph(graph, count), self.form(more))
            }
            (_, [_]) if is_row && forms.len() == 1 => {
                format!("{}[{}]{}", first.name, self.count(count), &lines[0][first.name.len()..])
            }
            _ => format!("{head} {}", lines[0]),
        }]
    }

    fn graph(&self, graph: &Graph, edges: &Count) -> String {
        let vertices = self.expr(&graph.vertices, 0, 0);
        let from = word_if(graph.first == 0, " from 0");
        if graph.is_connected && *edges == Count::Exact(graph.vertices.clone().plus(-1)) {
            return format!("tree {vertices}{from}");
        }
        let [simple, connected] =
            [word_if(graph.is_simple, " simple"), word_if(graph.is_connected, " connected")];
        format!("graph {vertices} {}{simple}{connected}{from}", self.count(edges))
    }

    fn form(&self, fields: &[FieldId]) -> String {
        Vec::from_iter(fields.iter().map(|&id| self.field(&self.fields[id]))).join(", ")
    }

    fn field(&self, field: &Field) -> String {
        let name = &field.name;
        let count = field
            .count
            .as_ref()
            .map(|count| format!("[{}]", self.count(count)))
            .unwrap_or_default();
        let mut distinct = word_if(field.is_distinct, " distinct");
        let kind = match &field.kind {
            Kind::OneOf(words) if name.is_empty() => return quoted(&words[0]),
            Kind::OneOf(words) => {
                format!(" one of {}", Vec::from_iter(words.iter().map(|word| bare(word))).join(" "))
            }
            Kind::Word { length, letters, .. } if is_chars(field) => {
                format!("[{}] chars {}", self.count(length), alphabet(letters))
            }
            Kind::Word { length, letters, is_text } => {
                format!(
                    " {} {} of {}",
                    if *is_text { "text" } else { "word" },
                    self.count(length),
                    alphabet(letters)
                )
            }
            Kind::Number { range, places } => match permutation_from(field, range) {
                Some(first) if *places == 0 => {
                    distinct = "";
                    format!(" permutation{}", word_if(first == 0, " from 0"))
                }
                _ => format!(
                    " {}..{}",
                    self.expr(&range.low, 0, *places),
                    self.expr(&range.high, 0, *places)
                ),
            },
        };
        let total = field.total.map(|total| format!(" total {total}")).unwrap_or_default();
        format!("{name}{count}{kind}{}{distinct}{total}", word_if(field.is_sorted, " sorted"))
    }

    pub(super) fn count(&self, count: &Count) -> String {
        match count {
            Count::Exact(count) => self.expr(count, 0, 0),
            Count::Free(Range { low, high }) => {
                format!("{}..{}", self.expr(low, 0, 0), self.expr(high, 0, 0))
            }
        }
    }

    /// It gets parentheses if it binds less tightly than `around`. Decimals get at least `places`.
    fn expr(&self, expr: &Expr, around: u8, places: usize) -> String {
        let (text, binding) = match expr {
            Expr::Name(id) => (self.fields[*id].name.clone(), 4),
            Expr::Number(number) => {
                (padded(*number, places), if number.decimal() < 0.0 { 0 } else { 4 })
            }
            Expr::Apply(operator, sides) => {
                let side = |index: usize, around| self.expr(&sides[index], around, places);
                match operator {
                    Operator::Subtract if sides[0] == Expr::whole(0) => {
                        (format!("-{}", side(1, 3)), 0)
                    }
                    Operator::Add => (format!("{}+{}", side(0, 1), side(1, 2)), 1),
                    Operator::Subtract => (format!("{}-{}", side(0, 1), side(1, 2)), 1),
                    Operator::Multiply => (format!("{}*{}", side(0, 2), side(1, 3)), 2),
                    Operator::Divide => (format!("{}/{}", side(0, 2), side(1, 3)), 2),
                    Operator::Power => (format!("{}^{}", side(0, 4), side(1, 3)), 3),
                    Operator::Min => (format!("min({}, {})", side(0, 0), side(1, 0)), 4),
                    Operator::Max => (format!("max({}, {})", side(0, 0), side(1, 0)), 4),
                }
            }
        };
        if binding < around { format!("({text})") } else { text }
    }
}

fn padded(number: Value, places: usize) -> String {
    let text = number.to_string();
    let missing = places.saturating_sub(super::expr::places_of(text.as_bytes()));
    if matches!(number, Value::Decimal(_)) { text + &"0".repeat(missing) } else { text }
}

fn word_if(is_wanted: bool, word: &str) -> &str {
    if is_wanted { word } else { "" }
}

fn is_chars(field: &Field) -> bool {
    field.count.is_none()
        && matches!(field.kind, Kind::Word { length: Count::Exact(_), is_text: false, .. })
}

fn permutation_from(field: &Field, range: &Range) -> Option<i128> {
    let length = field.count.as_ref()?.exact().filter(|_| field.is_distinct)?;
    (0..=1).find(|&first| *range == Range::of_indexes(first, length))
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('"', "\"\""))
}

fn bare(word: &str) -> String {
    let needs_quotes =
        word.contains(|letter: char| letter.is_whitespace() || ",|\"".contains(letter));
    if needs_quotes { quoted(word) } else { word.to_owned() }
}

fn alphabet(letters: &[char]) -> String {
    let others = Vec::from_iter(letters.iter().copied().filter(|&letter| letter != '-'));
    let runs = others.chunk_by(|&one, &next| {
        one.is_alphanumeric() && next.is_alphanumeric() && one as u32 + 1 == next as u32
    });
    let text = String::from_iter(runs.map(|run| match run {
        [first, _, _, .., last] => format!("{first}-{last}"),
        _ => String::from_iter(run),
    }));
    bare(&format!("{}{text}", word_if(letters.contains(&'-'), "-")))
}
