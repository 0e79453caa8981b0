//! Times and sizes as contests write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum UnitError {
    #[error("`{0}` is not a size from 1B to 1024G, such as 256, 256M or 1G (a bare number is MiB)")]
    Size(String),
    #[error(
        "`{0}` is not a time from 1ms to 24h, such as 2, 1.5 or 500ms (a bare number is seconds)"
    )]
    Time(String),
}

/// A number of bytes. Judges mean binary units whatever the spelling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Size(u64);

impl Size {
    pub const fn new(bytes: u64) -> Size {
        Size(bytes)
    }

    pub const fn mib(count: u64) -> Size {
        Size(count.saturating_mul(1 << 20))
    }

    pub const fn bytes(self) -> u64 {
        self.0
    }

    pub const fn as_kib(self) -> u64 {
        self.0 >> 10
    }

    pub const fn as_mib(self) -> u64 {
        self.0 >> 20
    }
}

impl FromStr for Size {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Size, UnitError> {
        let bytes = scaled(text, |unit| match unit {
            "b" => Some(1.0),
            "k" | "kb" | "kib" => Some(1024.0),
            "" | "m" | "mb" | "mib" => Some(1024f64.powi(2)),
            "g" | "gb" | "gib" => Some(1024f64.powi(3)),
            _ => None,
        });
        let bytes = bytes.filter(|bytes| (1.0..=1024f64.powi(4)).contains(bytes));
        bytes.map(|bytes| Size(bytes as u64)).ok_or_else(|| UnitError::Size(text.to_owned()))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (shift, unit) = match self.0 {
            ..0x400 => (0, "B"),
            0x400..0x10_0000 => (10, "KiB"),
            0x10_0000..0x4000_0000 => (20, "MiB"),
            _ => (30, "GiB"),
        };
        f.pad(&format!("{} {unit}", rounded(self.0 as f64 / (1u64 << shift) as f64, 1)))
    }
}

pub fn parse_duration(text: &str) -> Result<Duration, UnitError> {
    let seconds = scaled(text, |unit| match unit {
        "ms" => Some(0.001),
        "" | "s" | "sec" | "second" | "seconds" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    });
    let seconds = seconds.filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| UnitError::Time(text.to_owned()))
}

fn scaled(text: &str, factor: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    Some(number.trim().parse::<f64>().ok()? * factor(unit)?)
}

pub fn show_duration(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ ..0.01 => format!("{:.1} ms", seconds * 1000.0),
        seconds @ ..0.9995 => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{} s", rounded(seconds, 2)),
    }
}

/// A score, without the noise of binary fractions.
pub fn show_number(number: f64) -> String {
    rounded(number, 4).to_string()
}

fn rounded(number: f64, places: i32) -> f64 {
    (number * 10f64.powi(places)).round() / 10f64.powi(places) + 0.0
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_in_every_spelling() {
        for text in ["256", "256M", "256MB", "256 mib", "0.25G", "262144k"] {
            assert_eq!(text.parse(), Ok(Size::new(268_435_456)), "{text}");
        }
        for text in ["", "0", "-1", "nan", "inf", "1x", "1,5", "268435456"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn times_are_seconds_unless_they_say_otherwise() {
        for text in ["1.5", "1.5s", "1500ms", "1500 MS"] {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["", "0", "-1", "nan", "1e99", "fast", "1,5"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
