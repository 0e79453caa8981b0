//! Finds what matters in a program's standard error, or in a compiler's diagnostics.

use std::path::PathBuf;

use bstr::ByteSlice;

use crate::results::{Excerpt, Gap};
use crate::sandbox::Finished;
use crate::text::{Blob, Extent, clip, coloured_lines, visible, visible_lines, without_colours};

const STDERR_LINES: usize = 12;

const WIDTH: usize = 160;

/// How runtimes say that an allocation was refused.
const OUT_OF_MEMORY: [&str; 7] = [
    "java.lang.OutOfMemoryError",
    "MemoryError",
    "JavaScript heap out of memory",
    "instance of 'std::bad_alloc'",
    "memory allocation of ",
    "runtime: out of memory",
    "Using too much memory",
];

/// How a report of a sanitizer, a checked container, a panic or an uncaught exception begins.
const FINDINGS: [&str; 8] = [
    ": runtime error: ",
    "Error: attempt to ",
    "Sanitizer: ",
    "panicked at ",
    "panic: ",
    "Exception in thread ",
    "Assertion ",
    "terminate called ",
];

fn shown(line: &[u8]) -> String {
    clip(&visible(without_colours(&line[..line.len().min(4 * WIDTH)]).trim_ascii()), WIDTH)
}

pub(super) fn out_of_memory(stderr: &[u8]) -> Option<String> {
    // An indented line is source code that a traceback quotes.
    let mut own_lines = stderr.lines().filter(|line| !line.starts_with(b"    "));
    own_lines.find(|line| OUT_OF_MEMORY.iter().any(|sign| line.contains_str(sign))).map(shown)
}

fn finding_start(stderr: &[u8]) -> Option<usize> {
    let at = FINDINGS.iter().filter_map(|sign| stderr.find(sign)).min()?;
    Some(stderr[..at].rfind_byte(b'\n').map_or(0, |end| end + 1))
}

/// The line of stderr that says most about a crash.
pub(super) fn last_line(stderr: &[u8]) -> Option<String> {
    let Some(start) = finding_start(stderr) else {
        let is_filled = |line: &&[u8]| !line.trim_ascii().is_empty();
        let is_error =
            |line: &&[u8]| line.split_str(":").next().is_some_and(|name| name.ends_with(b"Error"));
        return stderr
            .lines()
            .rev()
            .take(30)
            .find(is_error)
            .or_else(|| stderr.lines().rfind(is_filled))
            .map(shown);
    };
    let mut lines = stderr[start..].lines();
    let first = lines.next()?;
    // Addresses and process ids differ from run to run.
    let first = first
        .split_once_str("==ERROR: ")
        .map_or(first, |(_, rest)| rest.split_str(" on ").next().unwrap_or(rest));
    let is_cut_short = first.starts_with(b"Error: attempt") && !first.ends_with(b".");
    let second = lines.next().unwrap_or_default().trim_ascii();
    let goes_on =
        is_cut_short || first.contains_str("panicked at ") || second.starts_with(b"what():");
    Some(shown(&[first.trim_ascii(), if goes_on { second } else { b"" }].join(&b' ')))
}

/// In brief, its end, or the start of a finding with what the program had printed before that.
pub(super) fn stderr_excerpt(finished: &Finished, extent: Extent) -> Option<Excerpt> {
    let log = finished.stderr_log.as_ref().filter(|_| extent == Extent::Whole);
    let log = log
        .filter(|_| finished.stderr_lost > 0)
        .and_then(|log| log.slice(0, Extent::MOST_BYTES).ok());
    let text = log.as_ref().unwrap_or(&finished.stderr).trim_ascii_end();
    let plain = without_colours(text);
    let width = extent.limit(WIDTH);
    let mut excerpt = Excerpt::of(visible_lines(&plain, width));
    if plain.len() < text.len() {
        excerpt.coloured = coloured_lines(text, width);
    }
    if let Some(log) = &log {
        let size = finished.stderr_lost + finished.stderr.len() as u64;
        let unread =
            Some(size.saturating_sub(log.len() as u64)).filter(|_| log.len() == Extent::MOST_BYTES);
        return Some(excerpt.followed_by(unread.map(Gap::Bytes)));
    }
    excerpt.before = Some(finished.stderr_lost).filter(|lost| *lost > 0).map(Gap::Bytes);
    let most = extent.limit(STDERR_LINES);
    match finding_start(&plain) {
        Some(start) => {
            excerpt.keep_start(plain[..start].lines().count() + most);
            excerpt.keep_end(2 * most);
        }
        None => excerpt.keep_end(most),
    }
    (!excerpt.lines.is_empty()).then_some(excerpt)
}

/// The line of the solution's own code that a crash names, and where it is.
pub(super) fn source_line(stderr: &[u8], files: &[PathBuf]) -> Option<(String, Excerpt)> {
    let report = &stderr[finding_start(stderr).unwrap_or(0)..];
    let mentions = files.iter().take(200).flat_map(|file| {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes();
        report.find_iter(name).filter_map(move |at| {
            let is_whole_name = at == 0 || b"/\\ (\"".contains(&report[at - 1]);
            let line = line_number(&report[at + name.len()..])?;
            is_whole_name.then_some((at, file, line))
        })
    });
    // Python lists the innermost call last, and everything else lists it first.
    let (_, file, line) = if report.contains_str("most recent call last") {
        mentions.max()?
    } else {
        mentions.min()?
    };
    if crate::os::is_compiled(file) {
        return None;
    }
    let source = Blob::open(file).and_then(|blob| blob.slice(0, 4 << 20)).ok()?;
    let text = source.lines().nth(line.checked_sub(1)? as usize)?;
    let place = format!("{}:{line}", visible(file.file_name()?.as_encoded_bytes()));
    Some((place, Excerpt { first_line: line, ..Excerpt::of(vec![shown(text)]) }))
}

/// The number in `:12` or `", line 12`, after a file's name.
fn line_number(after_name: &[u8]) -> Option<u64> {
    let rest = after_name.strip_prefix(b":").or_else(|| after_name.strip_prefix(b"\", line "))?;
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    rest[..digits].to_str().ok()?.parse().ok()
}

pub(super) fn first_error(diagnostics: &[u8]) -> Option<String> {
    diagnostics
        .lines()
        .find(|line| line.to_ascii_lowercase().contains_str("error"))
        .or_else(|| diagnostics.lines().next_back())
        .map(shown)
}

pub(super) fn compiler_excerpt(diagnostics: &[u8], extent: Extent) -> Excerpt {
    const LINES: usize = 40;
    let text = diagnostics.trim_ascii_end().replace("\t", "    ");
    let mut excerpt = Excerpt::of(visible_lines(&text, extent.limit(2 * WIDTH)));
    excerpt.keep_start(extent.limit(LINES));
    excerpt
}

/// Shorter than an error's, as the failure itself must stay in view.
pub(super) fn warnings_excerpt(warnings: &[u8], extent: Extent) -> Excerpt {
    const LINES: usize = 16;
    let mut excerpt = compiler_excerpt(warnings, extent);
    excerpt.keep_start(extent.limit(LINES));
    excerpt
}
