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
    let (before, after) =
        page.split_once("{\"data\":null}").expect("the page has a place for its data");
    out.write_all(before.as_bytes())?;
    super::json::write_inert(&Data { summary: Summary::of(report), report }, out)?;
    out.write_all(after.as_bytes())
}
