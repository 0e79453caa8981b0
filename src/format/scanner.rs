//! The words, numbers and sums within one line of a format.

use super::expr::{Expr, Operator, Value, places_of};
use super::model::{Count, FieldId, Range};

const MOST_TERMS: usize = 50;
const MOST_LETTERS: usize = 5000;
pub(super) const MOST_PLACES: usize = 15;

#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct SyntaxError {
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) cause: String,
}

pub(super) type Parsed<T> = Result<T, SyntaxError>;

/// An earlier number that a sum may use.
pub(super) struct Known {
    pub name: String,
    pub id: FieldId,
    pub places: usize,
}

pub(super) struct Scanner<'a> {
    number: usize,
    whole: &'a str,
    rest: &'a str,
    terms: usize,
    /// The most decimal places in the latest count or range.
    pub places: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(number: usize, line: &'a str) -> Self {
        Scanner { number, whole: line, rest: line.trim_start(), terms: 0, places: 0 }
    }

    pub fn indent(&self) -> usize {
        let spaces = self.whole.chars().take_while(|letter| letter.is_whitespace());
        spaces.map(|space| if space == '\t' { 4 } else { 1 }).sum()
    }

    pub fn fail<T>(&self, cause: impl ToString) -> Parsed<T> {
        let column = self.whole[..self.whole.len() - self.rest.len()].chars().count() + 1;
        Err(SyntaxError { line: self.number, column, cause: cause.to_string() })
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn length_of(&self, fits: impl Fn(char) -> bool) -> usize {
        self.rest.find(|letter| !fits(letter)).unwrap_or(self.rest.len())
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn is_at(&self, mark: &str) -> bool {
        self.rest.starts_with(mark)
    }

    pub fn is_after_field(&self) -> bool {
        self.is_done() || self.is_at(",") || self.is_at("|")
    }

    pub fn accept(&mut self, mark: &str) -> bool {
        self.is_at(mark).then(|| self.take(mark.len())).is_some()
    }

    pub fn expect(&mut self, mark: &str) -> Parsed<()> {
        if self.accept(mark) || self.keyword(mark) {
            Ok(())
        } else {
            self.fail(format!("expected `{mark}`"))
        }
    }

    fn next_name(&self) -> &'a str {
        let name = &self.rest[..self.length_of(|letter| letter.is_alphanumeric() || letter == '_')];
        if name.starts_with(char::is_numeric) { "" } else { name }
    }

    pub fn keyword(&mut self, word: &str) -> bool {
        self.next_name().eq_ignore_ascii_case(word).then(|| self.take(word.len())).is_some()
    }

    pub fn name(&mut self) -> Parsed<&'a str> {
        match self.next_name().len() {
            0 => self.fail("expected a name, as in `n 1..10`"),
            length => Ok(self.take(length)),
        }
    }

    /// Up to a space, a comma or a bar. In quotes, it may hold those, and `""` is a quote.
    pub fn word(&mut self) -> Parsed<String> {
        if !self.is_at("\"") {
            return match self.length_of(|letter| !letter.is_whitespace() && !",|".contains(letter))
            {
                0 => self.fail("expected a word"),
                length => Ok(self.take(length).to_owned()),
            };
        }
        let mut end = 0;
        while self.rest[end..].starts_with('"') {
            let Some(length) = self.rest[end + 1..].find('"') else {
                return self.fail("this quote is not closed");
            };
            end += length + 2;
        }
        let word = self.rest[1..end - 1].replace("\"\"", "\"");
        if word.is_empty() || word.bytes().any(crate::text::is_space) {
            return self.fail("a word cannot be empty, or hold a space");
        }
        self.take(end);
        Ok(word)
    }

    /// `a-z` is all of those. A `-` at either end is itself.
    pub fn letters(&mut self) -> Parsed<Vec<char>> {
        let place = Scanner { ..*self };
        let written = Vec::from_iter(self.word()?.chars());
        let mut letters = Vec::new();
        let mut rest = &written[..];
        while let [first, after @ ..] = rest {
            let last;
            (last, rest) =
                if let ['-', last, after @ ..] = after { (last, after) } else { (first, after) };
            if last < first {
                return place.fail(format!(
                    "`{first}-{last}` runs backwards; for a `-` itself, put it first"
                ));
            }
            letters.extend(
                (*first..=*last)
                    .take(MOST_LETTERS + 1)
                    .filter(|letter| !letter.is_ascii_whitespace() && *letter != '\x0b'),
            );
            if letters.len() > MOST_LETTERS {
                return place.fail(format!("an alphabet has at most {MOST_LETTERS} letters"));
            }
        }
        letters.sort_unstable();
        letters.dedup();
        Ok(letters)
    }

    /// A sum, or two with `..` between them.
    pub fn bounds(&mut self, known: &[Known]) -> Parsed<Count> {
        (self.terms, self.places) = (0, 0);
        let place = Scanner { ..*self };
        let low = self.sum(known)?;
        if !self.accept("..") {
            return Ok(Count::Exact(low));
        }
        let high = self.sum(known)?;
        if low.names().is_empty() && high.names().is_empty() && low.value(&[]) > high.value(&[]) {
            return place.fail("the lower bound is above the upper one");
        }
        Ok(Count::Free(Range { low, high }))
    }

    pub fn count(&mut self, known: &[Known]) -> Parsed<Count> {
        let place = Scanner { ..*self };
        let count = self.bounds(known)?;
        if self.places > 0 { place.fail("a count is a whole number") } else { Ok(count) }
    }

    pub fn exact_count(&mut self, known: &[Known]) -> Parsed<Expr> {
        let place = Scanner { ..*self };
        self.count(known)?
            .exact()
            .cloned()
            .map_or_else(|| place.fail("expected a number, not a range"), Ok)
    }

    pub fn constant(&mut self) -> Parsed<i128> {
        Ok(self.exact_count(&[])?.value(&[]).whole())
    }

    fn sum(&mut self, known: &[Known]) -> Parsed<Expr> {
        self.chain(known, [("+", Operator::Add), ("-", Operator::Subtract)], Self::product)
    }

    fn product(&mut self, known: &[Known]) -> Parsed<Expr> {
        let places = self.places;
        let product =
            self.chain(known, [("*", Operator::Multiply), ("/", Operator::Divide)], Self::power)?;
        // Statements write whole numbers as `1.5*10^5`.
        if let Expr::Apply(Operator::Multiply, sides) = &product
            && let [Expr::Number(Value::Decimal(_)), Expr::Apply(Operator::Power, _)] = &**sides
            && product.names().is_empty()
        {
            let number = product.value(&[]).decimal();
            if (number - number.round()).abs() <= number.abs() * 1e-12 {
                self.places = places;
                return Ok(Expr::whole(number.round() as i128));
            }
        }
        Ok(product)
    }

    fn chain(
        &mut self,
        known: &[Known],
        operators: [(&str, Operator); 2],
        part: fn(&mut Self, &[Known]) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let mut left = part(self, known)?;
        while let Some((_, operator)) = operators.iter().find(|(mark, _)| self.accept(mark)) {
            left = left.apply(*operator, part(self, known)?);
        }
        Ok(left)
    }

    fn power(&mut self, known: &[Known]) -> Parsed<Expr> {
        self.terms += 1;
        if self.terms > MOST_TERMS {
            return self.fail(format!("a range has at most {MOST_TERMS} terms"));
        }
        if self.accept("-") {
            return Ok(match self.power(known)? {
                Expr::Number(number) => Expr::Number(negative(number)),
                other => Expr::whole(0).apply(Operator::Subtract, other),
            });
        }
        let base = self.term(known)?;
        Ok(if self.accept("^") { base.apply(Operator::Power, self.power(known)?) } else { base })
    }

    fn term(&mut self, known: &[Known]) -> Parsed<Expr> {
        if self.accept("(") {
            let inner = self.sum(known)?;
            return self.expect(")").map(|()| inner);
        }
        let name = self.next_name();
        if name.is_empty() {
            return self.number();
        }
        let exact = known.iter().rfind(|known| known.name == name);
        if let Some(found) =
            exact.or_else(|| known.iter().rfind(|known| known.name.eq_ignore_ascii_case(name)))
        {
            self.take(name.len());
            self.places = self.places.max(found.places);
            return Ok(Expr::Name(found.id));
        }
        let functions = [("min", Operator::Min), ("max", Operator::Max)];
        let Some((_, operator)) = functions.iter().find(|(word, _)| self.keyword(word)) else {
            return self.fail(format!("`{name}` is not the name of an earlier single number"));
        };
        self.expect("(")?;
        let left = self.sum(known)?;
        self.expect(",")?;
        let right = self.sum(known)?;
        self.expect(")").map(|()| left.apply(*operator, right))
    }

    /// `2e5` is a whole number.
    fn number(&mut self) -> Parsed<Expr> {
        let run = &self.rest
            [..self.length_of(|letter| letter.is_ascii_digit() || ".eE".contains(letter))];
        let written = run.split("..").next().unwrap_or(run);
        let (digits, power) = written.split_once(['e', 'E']).unwrap_or((written, "0"));
        let places = places_of(digits.as_bytes());
        let value = power.parse::<usize>().ok().filter(|power| *power < 40).and_then(|power| {
            if power == 0 {
                return Value::parse(digits.as_bytes());
            }
            let zeros = "0".repeat(power.checked_sub(places)?);
            Value::parse((digits.replacen('.', "", 1) + &zeros).as_bytes())
        });
        let Some(value) = value else {
            return self.fail("expected a number of up to 38 digits, or a name");
        };
        if let Value::Decimal(_) = value {
            self.places = self.places.max(places.min(MOST_PLACES));
        }
        self.take(written.len());
        Ok(Expr::Number(value))
    }
}

fn negative(number: Value) -> Value {
    match number {
        Value::Whole(number) => Value::Whole(number.saturating_neg()),
        Value::Decimal(number) => Value::Decimal(0.0 - number),
    }
}
