//! The whole report as JSON.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use crate::results::Report;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_inert(report, out)?;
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
