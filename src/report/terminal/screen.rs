//! A whole run on one screen, for `--watch`: the outcome, and as much of the first failure as fits.

use unicode_width::UnicodeWidthStr;

use super::console::{Console, DIM, style_of};
use super::live::{heading_of, outcome_line};
use crate::report::summary::Summary;
use crate::report::wording;
use crate::results::{CaseResult, Report, Verdict};
use crate::text::{clip, plural, visible, without_colours};

/// For the line that says that gavel is watching, and the cursor's.
const ROWS_KEPT_FREE: usize = 2;
/// For a line's number, and for what says how much of it was cut.
const MARGINS: usize = 30;
const WARNINGS: usize = 2;
/// How many lines of each text to try, until all of them fit.
const LINES_OF_A_TEXT: [usize; 9] = [40, 20, 14, 10, 7, 5, 3, 2, 1];

pub(super) fn print(console: &mut Console, report: &Report) {
    let room = console.height.saturating_sub(ROWS_KEPT_FREE).max(4);
    let mut lines = vec![outcome_line(console, report)];
    let surprises = report.surprises();
    if surprises.first().is_some_and(|first| first.verdict != Verdict::Ce)
        && report.results.len() > 1
    {
        lines.push(strip(console, report));
    }
    let warnings = report.warnings.iter().take(WARNINGS);
    lines.extend(warnings.map(|warning| console.caution_line(&wording::warning(warning))));
    if let Some(more @ 1..) = report.warnings.len().checked_sub(WARNINGS) {
        lines.push(console.paint(DIM, format!("… and {}", plural(more, "more warning"))));
    }
    match surprises.first() {
        Some(first) => {
            lines.extend(failure(console, first, room.saturating_sub(rows(console, &lines))))
        }
        None => {
            lines.extend(Summary::of(report).notes);
            lines.extend(
                report.results.iter().take(room).map(|result| heading_of(console, result, (0, 0))),
            );
        }
    }
    if rows(console, &lines) > room {
        while lines.len() > 1 && rows(console, &lines) >= room {
            lines.pop();
        }
        lines.push(console.paint(DIM, "… the rest does not fit"));
    }
    lines.iter().for_each(|line| console.line(line));
}

/// The verdict of each case, as far as one row goes.
fn strip(console: &Console, report: &Report) -> String {
    let mut room = console.width.saturating_sub(2);
    let mut cells = Vec::new();
    for result in &report.results {
        let name = clip(&visible(result.case.rsplit('/').next().unwrap_or_default()), 16);
        let Some(left) = room.checked_sub(name.width() + result.verdict.code().len() + 3) else {
            cells.push("…".to_owned());
            break;
        };
        room = left;
        cells.push(format!("{name} {}", console.paint(style_of(result.verdict), result.verdict)));
    }
    cells.join("  ")
}

fn failure(console: &Console, result: &CaseResult, room: usize) -> Vec<String> {
    let mut head = vec![heading_of(console, result, (0, 0))];
    let message = wording::message(result).map(|text| clip(&visible(&text), 3 * console.width));
    head.extend(message.map(|message| format!("     {message}")));
    let mut lines = head.clone();
    for most in LINES_OF_A_TEXT {
        let Some(mut details) = result.details.clone() else { break };
        // Enter does that here.
        details.rerun = None;
        details.shorten(
            most,
            if most > 3 {
                2 * console.width
            } else {
                console.width.saturating_sub(MARGINS).max(20)
            },
        );
        lines = [head.clone(), console.detail_lines(&details)].concat();
        if rows(console, &lines) <= room {
            break;
        }
    }
    lines
}

/// A line that is wider than the screen takes several.
fn rows(console: &Console, lines: &[String]) -> usize {
    let width = |line: &String| String::from_utf8_lossy(&without_colours(line.as_bytes())).width();
    lines.iter().map(|line| width(line).div_ceil(console.width.max(1)).max(1)).sum()
}
