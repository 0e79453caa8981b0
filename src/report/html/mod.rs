//! One self-contained page. Its script draws it from the JSON report, and sets only text.

use std::io::{self, Write};

use serde::Serialize;

use super::json::{WordedReport, write_inert};
use super::summary::Summary;
use crate::results::Report;

const PAGE: &str = include_str!("page.html");

/// Each comes after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("data.js"),
    include_str!("dom.js"),
    include_str!("table.js"),
    include_str!("pictures.js"),
    include_str!("evidence.js"),
    include_str!("plots.js"),
    include_str!("strip.js"),
    include_str!("page.js"),
];

#[derive(Serialize)]
struct Data<'a> {
    summary: Summary,
    /// The indexes of the results that a package does not allow its submissions.
    unforeseen: Vec<usize>,
    report: WordedReport<'a>,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let page =
        PAGE.replace("/* style */", include_str!("page.css")).replace("/* script */", &script());
    let (before, after) =
        page.split_once("{\"data\":null}").expect("the page has a place for its data");
    out.write_all(before.as_bytes())?;
    let filed = report.solutions.iter().filter(|standing| standing.expected.is_some());
    let filed = foldhash::HashMap::from_iter(filed.map(|standing| (&standing.name, standing)));
    let is_unforeseen = |&index: &usize| {
        let result = &report.results[index];
        filed.get(&result.solution).is_some_and(|standing| standing.is_surprised_by(result))
    };
    let unforeseen = (0..report.results.len()).filter(is_unforeseen).collect();
    write_inert(
        &Data { summary: Summary::of(report), unforeseen, report: WordedReport::of(report) },
        out,
    )?;
    out.write_all(after.as_bytes())
}

/// The modules as one, which needs no imports.
fn script() -> String {
    MODULES
        .iter()
        .flat_map(|module| module.split_inclusive('\n'))
        .filter(|line| !line.starts_with("import "))
        .collect()
}
