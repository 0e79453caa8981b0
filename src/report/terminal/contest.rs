//! The table of a contest's problems.

use unicode_width::UnicodeWidthStr;

use super::console::{Console, DIM, style_of};
use crate::report::summary::range_of_limits;
use crate::results::{Margins, PackageLimit, Report, Verdict};
use crate::text::{pad, show_duration, visible};

const HEADINGS: [&str; 6] = ["problem", "", "cases", "as filed", "time limit", "filings hold"];

pub(super) fn print(console: &mut Console, report: &Report) {
    let mut rows = Vec::from_iter(report.packages.iter().map(|package| row(report, package)));
    // A package that could not be read has one result, under its own name.
    let unread = report.results.iter().filter(|result| result.case == result.solution);
    rows.extend(unread.map(|result| {
        (Verdict::Je, cells([&visible(&*result.case), "INCOMPLETE", "", "", "", ""]))
    }));
    let widths: [usize; 6] = std::array::from_fn(|column| {
        rows.iter().map(|(_, cells)| cells[column].width()).fold(HEADINGS[column].len(), usize::max)
    });
    let padded = |cells: &[String; 6]| -> [String; 6] {
        std::array::from_fn(|column| pad(&cells[column], widths[column]))
    };
    console.line(console.paint(DIM, padded(&cells(HEADINGS)).join("  ").trim_end()));
    for (colour, cells) in &rows {
        let mut cells = padded(cells);
        cells[1] = console.paint(style_of(*colour), &cells[1]);
        console.line(cells.join("  ").trim_end());
    }
    console.line("");
}

fn cells(texts: [&str; 6]) -> [String; 6] {
    texts.map(str::to_owned)
}

/// The verdict that gives the row its colour, and its cells.
fn row(report: &Report, package: &PackageLimit) -> (Verdict, [String; 6]) {
    let standings = Vec::from_iter(report.rows_of(package).map(|(standing, _)| standing));
    let submissions = Vec::from_iter(standings.iter().filter(|standing| standing.is_submission()));
    let as_filed = submissions.iter().filter(|standing| standing.passed == Some(true)).count();
    let is_unjudged = standings
        .iter()
        .flat_map(|standing| standing.counts.keys())
        .any(|verdict| verdict.is_unjudged());
    let (colour, outcome) =
        if submissions.iter().any(|standing| standing.passed == Some(false)) && !is_unjudged {
            (Verdict::Wa, "FAILED")
        } else if is_unjudged || as_filed == 0 || report.interrupted {
            (Verdict::Je, "INCOMPLETE")
        } else {
            (Verdict::Ac, "PASSED")
        };
    let cells = cells([
        &visible(&package.name),
        outcome,
        &submissions.first().map_or(0, |standing| standing.total()).to_string(),
        &format!("{as_filed}/{}", submissions.len()),
        &package.time_limit.map(show_duration).unwrap_or_default(),
        &range_of_limits(report, package, &Margins::of(report, package)).unwrap_or_default(),
    ]);
    (colour, cells)
}
