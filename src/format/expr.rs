//! Numbers, and the sums that make bounds of them.

use std::cmp::Ordering;
use std::fmt;

use super::model::FieldId;

#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    Whole(i128),
    Decimal(f64),
}

impl Value {
    /// Only plain notation: digits, perhaps a minus sign, and perhaps a point between digits.
    pub fn parse(token: &[u8]) -> Option<Value> {
        let digits = token.strip_prefix(b"-").unwrap_or(token);
        let is_digits = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
        match digits.iter().position(|&byte| byte == b'.') {
            None if is_digits(digits) => str::from_utf8(token).ok()?.parse().ok().map(Value::Whole),
            Some(point) if is_digits(&digits[..point]) && is_digits(&digits[point + 1..]) => {
                fast_float2::parse(token)
                    .ok()
                    .filter(|number: &f64| number.is_finite())
                    .map(Value::Decimal)
            }
            _ => None,
        }
    }

    pub fn whole(self) -> i128 {
        match self {
            Value::Whole(number) => number,
            Value::Decimal(number) => number as i128,
        }
    }

    pub fn decimal(self) -> f64 {
        match self {
            Value::Whole(number) => number as f64,
            Value::Decimal(number) => number,
        }
    }
}

/// How many digits follow the point of a number.
pub(super) fn places_of(token: &[u8]) -> usize {
    token.iter().rev().position(|&byte| byte == b'.').unwrap_or(0)
}

impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Whole(one), Value::Whole(other)) => one.cmp(other),
            // Adding zero makes -0.0 equal to 0.0.
            _ => (self.decimal() + 0.0).total_cmp(&(other.decimal() + 0.0)),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Whole(number) => number.fmt(f),
            Value::Decimal(number) if number.fract() == 0.0 => write!(f, "{number:.1}"),
            Value::Decimal(number) => number.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr {
    Number(Value),
    Name(FieldId),
    Apply(Operator, Box<[Expr; 2]>),
}

impl Expr {
    pub fn whole(number: i128) -> Expr {
        Expr::Number(Value::Whole(number))
    }

    pub fn apply(self, operator: Operator, other: Expr) -> Expr {
        Expr::Apply(operator, Box::new([self, other]))
    }

    pub fn plus(self, step: i128) -> Expr {
        match step {
            0 => self,
            1.. => self.apply(Operator::Add, Expr::whole(step)),
            _ => self.apply(Operator::Subtract, Expr::whole(-step)),
        }
    }

    /// `values` are the latest of each field. What overflows, or divides by zero, is the largest number.
    pub fn value(&self, values: &[Value]) -> Value {
        match self {
            Expr::Number(number) => *number,
            Expr::Name(field) => values[*field],
            Expr::Apply(operator, sides) => {
                operator.of(sides[0].value(values), sides[1].value(values))
            }
        }
    }

    pub fn names(&self) -> Vec<FieldId> {
        match self {
            Expr::Number(_) => Vec::new(),
            Expr::Name(field) => vec![*field],
            Expr::Apply(_, sides) => sides.iter().flat_map(Expr::names).collect(),
        }
    }
}

impl Operator {
    fn of(self, left: Value, right: Value) -> Value {
        use Operator::*;
        let [x, y] = [left.decimal(), right.decimal()];
        match (self, left, right) {
            (Min, ..) => left.min(right),
            (Max, ..) => left.max(right),
            (Add, Value::Whole(a), Value::Whole(b)) => Value::Whole(a.saturating_add(b)),
            (Subtract, Value::Whole(a), Value::Whole(b)) => Value::Whole(a.saturating_sub(b)),
            (Multiply, Value::Whole(a), Value::Whole(b)) => Value::Whole(a.saturating_mul(b)),
            (Divide, Value::Whole(a), Value::Whole(b)) => {
                Value::Whole(a.checked_div(b).unwrap_or(i128::MAX))
            }
            (Power, Value::Whole(a), Value::Whole(b)) => {
                Value::Whole(a.saturating_pow(b.clamp(0, 1000) as u32))
            }
            (Add, ..) => Value::Decimal(x + y),
            (Subtract, ..) => Value::Decimal(x - y),
            (Multiply, ..) => Value::Decimal(x * y),
            (Divide, ..) => Value::Decimal(x / y),
            (Power, ..) => Value::Decimal(x.powf(y)),
        }
    }
}
