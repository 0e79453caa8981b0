//! A result's evidence as lines of text, for the terminal, JUnit and Markdown.

use crate::results::{Details, Diff, Excerpt, Gap};
use crate::text::{Size, plural, visible};

/// Of a long run of accepted lines in a diff, this many are shown at each end.
const CONTEXT: usize = 3;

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
    /// The same text, with the colours that the program gave it.
    pub coloured: Option<String>,
}

fn label(margin: &str, text: &str) -> Line {
    Line {
        tone: Tone::Label,
        margin: margin.to_owned(),
        text: visible(text).into_owned(),
        coloured: None,
    }
}

fn row(tone: Tone, number: u64, text: &str) -> Line {
    let sign = match tone {
        Tone::Expected => '-',
        Tone::Actual => '+',
        _ => ' ',
    };
    let number = if number == 0 { String::new() } else { number.to_string() };
    Line {
        tone,
        margin: format!("{sign}{number:>4} │ "),
        text: visible(text).into_owned(),
        coloured: None,
    }
}

pub(super) fn lines(details: &Details) -> Vec<Line> {
    let mut lines = details.diff.as_ref().map(diff).unwrap_or_default();
    for (name, excerpt) in details.excerpts() {
        lines.push(label(name, if excerpt.lines.is_empty() { " (empty)" } else { "" }));
        lines.extend(excerpt.before.map(|gap| cut(gap, "earlier", "")));
        lines.extend(excerpt.lines.iter().enumerate().map(|(index, text)| Line {
            coloured: excerpt.coloured.get(index).cloned(),
            ..row(Tone::Context, number(excerpt, index), text)
        }));
        lines.extend(end_of(excerpt, ""));
    }
    lines.extend(details.rerun.as_ref().map(|command| label("rerun: ", command)));
    lines
}

pub(super) fn plain(details: &Details) -> String {
    lines(&details.with_short_input())
        .iter()
        .map(|line| format!("{}{}\n", line.margin, line.text))
        .collect()
}

fn number(excerpt: &Excerpt, index: usize) -> u64 {
    if excerpt.first_line == 0 { 0 } else { excerpt.first_line.saturating_add(index as u64) }
}

fn cut(gap: Gap, side: &str, of: &str) -> Line {
    let amount = match gap {
        Gap::Lines(count) => plural(count as usize, &format!("{side} line")),
        Gap::Bytes(count) => format!("{} {side}", Size::new(count)),
    };
    row(Tone::Context, 0, &format!("… {amount}{of}"))
}

fn end_of(excerpt: &Excerpt, of: &str) -> Option<Line> {
    let unmeasured = || excerpt.more.then(|| row(Tone::Context, 0, &format!("… more{of}")));
    excerpt.after.map(|gap| cut(gap, "more", of)).or_else(unmeasured)
}

/// An accepted line is shown as the solution printed it.
fn diff(Diff { expected, actual }: &Diff) -> Vec<Line> {
    let mut lines = vec![label("diff (- expected, + got)", "")];
    let line =
        |tone, side: &Excerpt, index: usize| row(tone, number(side, index), &side.lines[index]);
    let mut accepted = Vec::new();
    let mut old = 0;
    let mut new = 0;
    while old < expected.lines.len() || new < actual.lines.len() {
        if old < expected.lines.len() && expected.is_marked(old) {
            lines.extend(folded(std::mem::take(&mut accepted)));
            lines.push(line(Tone::Expected, expected, old));
            old += 1;
        } else if new < actual.lines.len() && actual.is_marked(new) {
            lines.extend(folded(std::mem::take(&mut accepted)));
            lines.push(line(Tone::Actual, actual, new));
            new += 1;
        } else {
            accepted.extend((new < actual.lines.len()).then(|| line(Tone::Context, actual, new)));
            old += 1;
            new += 1;
        }
    }
    lines.extend(folded(accepted));
    if expected.after == actual.after && expected.more == actual.more {
        lines.extend(end_of(actual, ""));
    } else {
        lines.extend(end_of(expected, " in the answer"));
        lines.extend(end_of(actual, " in the output"));
    }
    lines
}

fn folded(mut accepted: Vec<Line>) -> Vec<Line> {
    if accepted.len() > 2 * CONTEXT + 1 {
        let middle = CONTEXT..accepted.len() - CONTEXT;
        accepted.splice(middle.clone(), [cut(Gap::Lines(middle.len() as u64), "accepted", "")]);
    }
    accepted
}
