//! One self-contained page. Its script draws it from the JSON report, and sets only text.

use std::io::{self, Write};

use serde::Serialize;

use super::summary::Summary;
use crate::results::Report;

const PAGE: &str = include_str!("page.html");

#[derive(Serialize)]
struct Data<'a> {
    summary: Summary,
    report: &'a Report,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let page = PAGE
        .replace("/* style */", include_str!("page.css"))
        .replace("/* script */", include_str!("page.js"));
    let (before, after) = page.split_once("{\"data\":null}").expect("the page has a place for its data");
    out.write_all(before.as_bytes())?;
    let mut data = io::BufWriter::with_capacity(1 << 16, InsideScript(&mut *out));
    serde_json::to_writer(&mut data, &Data { summary: Summary::of(report), report })?;
    data.into_inner()?.0.write_all(after.as_bytes())
}

/// In JSON, `<` occurs only inside strings, where it can be escaped. Then nothing in the data can
/// end its element.
struct InsideScript<'a>(&'a mut dyn Write);

impl Write for InsideScript<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match memchr::memchr(b'<', bytes) {
            Some(0) => self.0.write_all(b"\\u003c").map(|()| 1),
            next => self.0.write(&bytes[..next.unwrap_or(bytes.len())]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
