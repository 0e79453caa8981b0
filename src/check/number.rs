//! Whether two decimal numbers lie within a tolerance. Doubles settle the clear cases; where
//! their rounding could change the verdict, exact integers do.

use dashu_int::IBig;
use dashu_int::ops::Abs;

/// Beyond this, exact arithmetic would no longer be linear in the size of the output.
const MOST_DIGITS: usize = 2000;

#[derive(Debug, thiserror::Error)]
pub enum ToleranceError {
    #[error("`{0}` is not a tolerance, such as 1e-6 or 0.001")]
    Invalid(String),
    #[error(
        "a relative error of 1 or more accepts nearly any number; did you mean {guess}, or \
         --abs-tolerance {typed}?"
    )]
    TooLarge { typed: String, guess: String },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: Option<f64>,
    /// Relative to the expected value.
    pub relative: Option<f64>,
}

impl Tolerance {
    pub fn is_set(&self) -> bool {
        self.absolute.is_some() || self.relative.is_some()
    }

    pub fn parse(text: &str) -> Result<f64, ToleranceError> {
        decimal(text.trim().as_bytes())
            .filter(|error| *error >= 0.0)
            .ok_or_else(|| ToleranceError::Invalid(text.to_owned()))
    }

    /// A relative error of 1 lets 0 match any number, so it can only be a slip.
    pub fn parse_relative(text: &str) -> Result<f64, ToleranceError> {
        let error = Tolerance::parse(text)?;
        if error < 1.0 {
            return Ok(error);
        }
        let meant = match text.trim().to_ascii_lowercase().split_once('e') {
            Some((digits, exponent)) => format!("{digits}e-{}", exponent.trim_start_matches('+')),
            None => format!("1e-{error}"),
        };
        let guess = if decimal(meant.as_bytes()).is_some_and(|meant| meant < 1.0) {
            meant
        } else {
            "1e-6".to_owned()
        };
        Err(ToleranceError::TooLarge { typed: text.trim().to_owned(), guess })
    }

    #[inline]
    pub(super) fn accepts(&self, wanted_text: &[u8], got_text: &[u8]) -> bool {
        if !self.is_set() {
            return false;
        }
        let (Some(wanted), Some(got)) = (decimal(wanted_text), decimal(got_text)) else {
            return false;
        };
        let (absolute, relative) = (self.absolute.unwrap_or(0.0), self.relative.unwrap_or(0.0));
        let (error, allowed) = ((got - wanted).abs(), absolute.max(relative * wanted.abs()));
        let rounding =
            4.0 * f64::EPSILON * wanted.abs().max(got.abs()).max(allowed) + f64::MIN_POSITIVE;
        if (error - allowed).abs() > rounding {
            return error < allowed;
        }
        accepts_exactly(wanted_text, got_text, absolute, relative).unwrap_or(false)
    }
}

/// The value of a decimal number that neither overflows nor underflows a double.
#[inline]
pub(super) fn decimal(token: &[u8]) -> Option<f64> {
    let value: f64 = fast_float2::parse(token).ok()?;
    let mantissa = || token.iter().take_while(|byte| !matches!(byte, b'e' | b'E'));
    let underflowed = value == 0.0 && mantissa().any(|digit| matches!(digit, b'1'..=b'9'));
    (value.is_finite() && !underflowed).then_some(value)
}

#[cold]
fn accepts_exactly(wanted: &[u8], got: &[u8], absolute: f64, relative: f64) -> Option<bool> {
    // A double prints as the shortest decimal that reads back as it, which is what the user typed.
    let typed = |error: f64| exact(format!("{error:e}").as_bytes());
    let (wanted, got, absolute, relative) =
        (exact(wanted)?, exact(got)?, typed(absolute)?, typed(relative)?);
    let relative = (relative.0 * (&wanted.0).abs(), relative.1 + wanted.1);
    let unit = wanted.1.min(got.1).min(absolute.1).min(relative.1);
    let in_units =
        |(digits, exponent): (IBig, i64)| digits * IBig::from(10).pow((exponent - unit) as usize);
    Some((in_units(got) - in_units(wanted)).abs() <= in_units(absolute).max(in_units(relative)))
}

/// A decimal number as digits × 10^exponent.
fn exact(token: &[u8]) -> Option<(IBig, i64)> {
    let text = str::from_utf8(token).ok()?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole.trim_start_matches(['+', '-']), fraction].concat();
    let without_zeros = digits.trim_end_matches('0');
    let significant = without_zeros.trim_start_matches('0');
    if significant.is_empty() {
        return Some((IBig::ZERO, 0));
    }
    let kept = &significant[..significant.len().min(MOST_DIGITS)];
    let dropped = digits.len() - without_zeros.len() + significant.len() - kept.len();
    let value: IBig = kept.parse().ok()?;
    let exponent = exponent.parse::<i64>().ok()? + dropped as i64 - fraction.len() as i64;
    Some((if whole.starts_with('-') { -value } else { value }, exponent))
}
