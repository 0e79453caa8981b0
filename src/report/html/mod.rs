//! One self-contained page. Its script draws it from the JSON report, and sets only text.

use std::io::{self, Write};

use serde::Serialize;

use super::json::{WordedReport, write_inert};
use super::summary::Summary;
use crate::results::Report;

const PAGE: &str = include_str!("page.html");

#[derive(Serialize)]
struct Data<'a> {
    summary: Summary,
    report: WordedReport<'a>,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let page = PAGE
        .replace("/* style */", include_str!("page.css"))
        .replace("/* script */", include_str!("page.js"));
    let (before, after) =
        page.split_once("{\"data\":null}").expect("the page has a place for its data");
    out.write_all(before.as_bytes())?;
    write_inert(&Data { summary: Summary::of(report), report: WordedReport::of(report) }, out)?;
    out.write_all(after.as_bytes())
}
