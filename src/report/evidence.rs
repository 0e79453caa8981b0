//! A result's evidence as lines of text, for the terminal, JUnit and Markdown.

use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag};

use crate::results::{Details, Diff, Excerpt};
use crate::text::visible;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tone {
    Label,
    Context,
    Expected,
    Actual,
}

/// `text` is what came from a user's file. It never starts a line.
pub(super) struct Line {
    pub tone: Tone,
    pub margin: String,
    pub text: String,
}

fn label(margin: &str, text: &str) -> Line {
    Line { tone: Tone::Label, margin: margin.to_owned(), text: visible(text).into_owned() }
}

fn row(tone: Tone, number: u64, text: &str) -> Line {
    let sign = match tone {
        Tone::Expected => '-',
        Tone::Actual => '+',
        _ => ' ',
    };
    let number = if number == 0 { String::new() } else { number.to_string() };
    Line { tone, margin: format!("{sign}{number:>4} │ "), text: visible(text).into_owned() }
}

pub(super) fn lines(details: &Details) -> Vec<Line> {
    let mut lines = details.diff.as_ref().map(diff).unwrap_or_default();
    for (name, excerpt) in details.excerpts() {
        lines.push(label(name, if excerpt.lines.is_empty() { " (empty)" } else { "" }));
        lines.extend(
            excerpt
                .lines
                .iter()
                .enumerate()
                .map(|(index, text)| row(Tone::Context, number(excerpt, index), text)),
        );
        lines.extend(excerpt.more.then(|| row(Tone::Context, 0, "…")));
    }
    lines.extend(details.rerun.as_ref().map(|command| label("rerun: ", command)));
    lines
}

pub(super) fn plain(details: &Details) -> String {
    lines(details).iter().map(|line| format!("{}{}\n", line.margin, line.text)).collect()
}

fn number(excerpt: &Excerpt, index: usize) -> u64 {
    if excerpt.first_line == 0 { 0 } else { excerpt.first_line.saturating_add(index as u64) }
}

fn diff(Diff { expected, actual }: &Diff) -> Vec<Line> {
    let deadline = Instant::now() + Duration::from_millis(200);
    let operations = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &expected.lines,
        &actual.lines,
        Some(deadline),
    );
    let changes = operations
        .iter()
        .flat_map(|operation| operation.iter_changes(&expected.lines, &actual.lines));
    let mut lines = vec![label("diff (- expected, + got)", "")];
    lines.extend(changes.map(|change| {
        match (change.tag(), change.old_index(), change.new_index()) {
            (ChangeTag::Insert, _, index) => {
                row(Tone::Actual, number(actual, index.unwrap_or(0)), &change.value())
            }
            (tag, index, _) => row(
                if tag == ChangeTag::Delete { Tone::Expected } else { Tone::Context },
                number(expected, index.unwrap_or(0)),
                &change.value(),
            ),
        }
    }));
    lines.extend((expected.more || actual.more).then(|| row(Tone::Context, 0, "…")));
    lines
}
