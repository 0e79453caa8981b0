//! Markdown for a CI job's summary.

use std::io::{self, Write};

use super::summary::{Summary, filing, shown_memory};
use super::{evidence, wording};
use crate::results::{CaseResult, Report};
use crate::text::{clip, plural, show_duration, visible};

/// GitHub drops a step's summary above 1 MiB.
const MOST_BYTES: usize = 900_000;
const MOST_FAILURES: usize = 50;
const MOST_WARNINGS: usize = 20;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let summary = Summary::of(report);
    let mut blocks =
        vec![format!("## gavel: {}\n\n{}\n\n", summary.outcome, escaped(&summary.counts))];
    blocks.extend(summary.notes.iter().map(|note| format!("- {}\n", escaped(note))));
    blocks.extend(
        report
            .warnings
            .iter()
            .take(MOST_WARNINGS)
            .map(|warning| format!("- **Warning:** {}\n", escaped(&wording::warning(warning)))),
    );
    blocks.push(
        "\n| Solution | Verdict | Passed | Score | Time | Memory |\n|---|---|--:|--:|--:|--:|\n"
            .to_owned(),
    );
    blocks.extend(report.solutions.iter().map(|standing| {
        let filed = if standing.expected.is_some() {
            format!(", {}", filing(standing))
        } else {
            String::new()
        };
        format!(
            "| {} | {}{filed} | {}/{} | {} | {} | {} |\n",
            escaped(&standing.name),
            standing.verdict,
            standing.accepted(),
            standing.total(),
            standing.shown_score().unwrap_or_default(),
            standing.max_cpu.map(show_duration).unwrap_or_default(),
            shown_memory(standing.max_memory_kib)
        )
    }));
    let failures = report.surprises();
    blocks.extend(failures.iter().take(MOST_FAILURES).map(|result| failure(result)));
    if failures.len() > MOST_FAILURES {
        blocks.push(format!(
            "\n{} not shown; the JSON and HTML reports have them all.\n",
            plural(failures.len() - MOST_FAILURES, "more failure")
        ));
    }
    let mut size = 0;
    for block in blocks {
        size += block.len();
        if size > MOST_BYTES {
            return out
                .write_all(b"\nThe rest is cut, to stay within the size of a job summary.\n");
        }
        out.write_all(block.as_bytes())?;
    }
    Ok(())
}

fn failure(result: &CaseResult) -> String {
    let message = escaped(&wording::message_or_meaning(result));
    let mut block = format!(
        "\n### {} {} ({})\n\n> {message}\n",
        result.verdict,
        escaped(&result.case),
        escaped(&result.solution)
    );
    if let Some(text) =
        result.details.as_deref().map(evidence::plain).filter(|text| !text.is_empty())
    {
        // No line of the evidence starts with the user's text, so none can close the fence.
        block += &format!("\n```diff\n{text}```\n");
    }
    block
}

/// Entities are text in every dialect, in tables too.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in clip(&visible(text), 500).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '!' | '@' => {
                escaped.extend(['\\', character])
            }
            // Otherwise a bare address would become a link.
            '/' if escaped.ends_with(':') => escaped.push_str("\\/"),
            '.' if escaped.ends_with("www") => escaped.push_str("\\."),
            _ => escaped.push(character),
        }
    }
    escaped
}
