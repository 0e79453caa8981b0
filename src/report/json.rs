//! The whole report as JSON.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use super::wording;
use crate::results::{CaseResult, PackageLimit, Report, Standing};

/// A report as it is written: its data, and the sentences that describe that data.
#[derive(Serialize)]
pub(super) struct WordedReport<'a> {
    #[serde(flatten)]
    data: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    reused: Option<usize>,
    warnings: Vec<String>,
    packages: Vec<WordedPackage<'a>>,
    solutions: Vec<WordedStanding<'a>>,
    results: Vec<WordedResult<'a>>,
}

#[derive(Serialize)]
struct WordedPackage<'a> {
    #[serde(flatten)]
    data: &'a PackageLimit,
    time_limit_source: String,
}

#[derive(Serialize)]
struct WordedStanding<'a> {
    #[serde(flatten)]
    data: &'a Standing,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Serialize)]
struct WordedResult<'a> {
    #[serde(flatten)]
    data: &'a CaseResult,
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_digest: Option<u32>,
}

impl<'a> WordedResult<'a> {
    fn of(data: &'a CaseResult) -> Self {
        WordedResult {
            data,
            message: wording::message(data),
            output_digest: data.output_digest.filter(|_| !data.hidden),
        }
    }
}

impl<'a> WordedReport<'a> {
    pub fn of(report: &'a Report) -> Self {
        let package = |data: &'a PackageLimit| WordedPackage {
            data,
            time_limit_source: wording::time_limit_source(&data.time_limit_source),
        };
        let standing = |data| WordedStanding { data, message: wording::shortfall(data) };

        WordedReport {
            data: report,
            reused: Some(report.reused()).filter(|count| *count > 0),
            warnings: report.warnings.iter().map(wording::warning).collect(),
            packages: report.packages.iter().map(package).collect(),
            solutions: report.solutions.iter().map(standing).collect(),
            results: report.results.iter().map(WordedResult::of).collect(),
        }
    }
}

/// One result on one line, as `--reuse` keeps it.
pub fn encode_result(data: &CaseResult) -> Vec<u8> {
    serde_json::to_vec(&WordedResult::of(data)).unwrap_or_default()
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_inert(&WordedReport::of(report), out)?;
    out.write_all(b"\n")
}

/// JSON that can stand in a script element, a CI log or a terminal.
pub(super) fn write_inert(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    // The serializer writes a few bytes at a time, which is slow through a trait object.
    let mut out = BufWriter::with_capacity(1 << 16, out);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Inert))?;
    out.flush()
}

/// Also escapes what starts a tag or a workflow command, and the upper control characters.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        while let Some((at, character)) = text
            .char_indices()
            .find(|(_, character)| matches!(character, '<' | '#' | '\x7f'..='\u{9f}'))
        {
            write!(out, "{}\\u{:04x}", &text[..at], character as u32)?;
            text = &text[at + character.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}
