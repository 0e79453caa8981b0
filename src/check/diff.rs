//! Finds the lines around a difference that the comparator rejects, and no others.
//!
//! The two texts are cut into units, which are lines, or tokens where lines do not count. Units are
//! paired by their places, as the judge pairs them, unless one text has lost or gained some.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use similar::DiffTag;
use similar::algorithms::{Capture, myers};

use super::compare::{Comparison, Spacing};
use super::difference::Offsets;
use super::excerpt::{LINE_WIDTH, gap_after, rest_of_line};
use crate::results::{Diff, Excerpt, Mark};
use crate::text::{Blob, Extent, Tokens, is_space, missing, visible};

const LINES_BEFORE: usize = 2;
const LINES_SHOWN: usize = 7;
/// How much of a long line or token is kept before the place where it differs.
pub(super) const LEAD: usize = 24;
/// How far a brief diff looks on each side of the difference, and at how many units.
const WINDOW: usize = 32 << 10;
const MOST_UNITS: usize = 128;
const ALIGNING_TIME: Duration = Duration::from_millis(200);

/// The part of one text that lies around the difference. Ranges index `bytes`.
struct Side<'a> {
    blob: &'a Blob,
    bytes: Vec<u8>,
    /// The offset of `bytes` in the text.
    base: u64,
    /// Where the whitespace before the difference starts.
    gap: usize,
    first_line: u64,
    /// How much of the first line lies before `bytes`.
    unread: u64,
    lines: Vec<Range<usize>>,
    /// They start at the difference, so the first may be the rest of a line.
    units: Vec<Range<usize>>,
    /// No unit lies beyond those.
    is_complete: bool,
    /// For each rejected line, its first rejected token.
    marks: BTreeMap<usize, Range<usize>>,
}

/// Two units are equal if the comparator accepts one for the other.
struct Unit<'a>(&'a [u8], &'a Comparison);

impl Unit<'_> {
    fn difference(&self, other: &Unit) -> Option<Offsets> {
        Some(self.1.first_difference(Tokens::of(self.0), Tokens::of(other.0)).ok()??.gaps)
    }
}

impl PartialEq for Unit<'_> {
    fn eq(&self, other: &Unit) -> bool {
        self.0 == other.0 || self.difference(other).is_none()
    }
}

pub(super) fn diff(
    comparison: &Comparison,
    expected: &Blob,
    actual: &Blob,
    gaps: Offsets,
    extent: Extent,
) -> io::Result<Diff> {
    let mut wanted = Side::read(expected, gaps.expected, comparison.spacing, extent)?;
    let mut got = Side::read(actual, gaps.actual, comparison.spacing, extent)?;
    let is_as_long = wanted.is_complete && got.is_complete && wanted.units.len() == got.units.len();
    let known =
        [&wanted, &got].map(|side| if side.is_complete { usize::MAX } else { side.units.len() });
    let most = extent.limit(MOST_UNITS).min(known[0]).min(known[1]);
    wanted.keep_units(most);
    got.keep_units(most);
    let old = wanted.units(comparison);
    let new = got.units(comparison);
    let mut changes = by_place(&old, &new);
    if !is_as_long {
        // The rests of two lines belong together, whatever else they look like.
        let held = usize::from(gaps.expected > 0 && comparison.spacing != Spacing::Tokens);
        let size = |changes: &[Change]| {
            changes.iter().map(|(old, new)| old.len() + new.len()).sum::<usize>()
        };
        let aligned = aligned(&old, &new, held);
        if size(&aligned) < size(&changes) {
            changes = aligned;
        }
    }
    let mut rejected = [Vec::new(), Vec::new()];
    for (mut olds, mut news) in changes {
        while let pair @ ((Some(_), _) | (_, Some(_))) = (olds.next(), news.next()) {
            let inner = pair.0.zip(pair.1).and_then(|(a, b)| first_wrong_byte(&old[a], &new[b]));
            let [in_old, in_new] = inner.unwrap_or([0, 0]);
            rejected[0].extend(pair.0.map(|unit| (unit, in_old)));
            rejected[1].extend(pair.1.map(|unit| (unit, in_new)));
        }
    }
    rejected[0].iter().for_each(|&(unit, at)| wanted.mark(unit, at));
    rejected[1].iter().for_each(|&(unit, at)| got.mark(unit, at));
    if wanted.marks.is_empty() && got.marks.is_empty() {
        // The difference lies beyond the window, in a token or a gap that is longer.
        for side in [&mut wanted, &mut got] {
            if side.units.is_empty() {
                side.units.push(side.gap..side.gap);
            }
            side.mark(side.units.len() - 1, 0);
        }
    }
    let shows_cr = comparison.spacing == Spacing::Exact;
    let mut diff = Diff {
        expected: wanted.excerpt(extent, shows_cr)?,
        actual: got.excerpt(extent, shows_cr)?,
    };
    if extent == Extent::Brief {
        diff.shorten(LINES_SHOWN);
    }
    Ok(diff)
}

/// Units of the answer, and the units of the output that stand in their place.
type Change = (Range<usize>, Range<usize>);

fn by_place(old: &[Unit], new: &[Unit]) -> Vec<Change> {
    let shared = old.len().min(new.len());
    let differing = (0..shared).filter(|&at| old[at] != new[at]).map(|at| (at..at + 1, at..at + 1));
    differing.chain([(shared..old.len(), shared..new.len())]).collect()
}

/// The first `held` units are paired by their places.
fn aligned(old: &[Unit], new: &[Unit], held: usize) -> Vec<Change> {
    let held = held.min(old.len()).min(new.len());
    let mut capture = Capture::new();
    let deadline = Some(Instant::now() + ALIGNING_TIME);
    let Ok(()) = myers::diff_deadline_raw(
        &mut capture,
        old,
        held..old.len(),
        new,
        held..new.len(),
        deadline,
    );
    let mut changes = by_place(&old[..held], &new[..held]);
    for operation in capture.ops().iter().filter(|operation| operation.tag() != DiffTag::Equal) {
        let (olds, news) = (operation.old_range(), operation.new_range());
        match changes.last_mut() {
            Some(last) if last.0.end == olds.start && last.1.end == news.start => {
                last.0.end = olds.end;
                last.1.end = news.end;
            }
            _ => changes.push((olds, news)),
        }
    }
    changes
}

/// Where in each of two units the comparator would stop.
fn first_wrong_byte(old: &Unit, new: &Unit) -> Option<[usize; 2]> {
    let gaps = old.difference(new)?;
    let (a, b) = (gaps.expected as usize, gaps.actual as usize);
    let shared = shared_prefix(&old.0[a..], &new.0[b..]);
    Some([a + shared, b + shared])
}

impl<'a> Side<'a> {
    fn read(blob: &'a Blob, gap: u64, spacing: Spacing, extent: Extent) -> io::Result<Side<'a>> {
        let reach = extent.limit(WINDOW);
        let (line, line_start) = blob.line_at(gap)?;
        let base = gap.saturating_sub(reach as u64);
        let start = (gap - base) as usize;
        let bytes = blob.slice(base, start + reach)?;
        let is_complete = base + bytes.len() as u64 == blob.size();
        let mut breaks = Vec::from_iter(bytes[..start].rfind_iter("\n").take(LINES_BEFORE + 1));
        let has_room = breaks.len() <= LINES_BEFORE && base == 0;
        let top = if has_room { 0 } else { breaks.pop().map_or(0, |at| at + 1) };
        let mut end = bytes.len();
        if is_complete && spacing != Spacing::Exact {
            // Blank lines at the end do not count.
            let last = bytes.iter().rposition(|&byte| !is_space(byte)).map_or(0, |at| at + 1);
            let last = last.max(start);
            end = if last == 0 {
                0
            } else {
                bytes[last..].find_byte(b'\n').map_or(end, |at| last + at + 1)
            };
        }
        let lines = ranges(&bytes, bytes[top..end].lines_with_terminator());
        let mut units = match spacing {
            Spacing::Tokens => ranges(
                &bytes,
                bytes[start..end].split(|&byte| is_space(byte)).filter(|token| !token.is_empty()),
            ),
            _ => ranges(&bytes, bytes[start..end].lines_with_terminator()),
        };
        if spacing != Spacing::Tokens && units.is_empty() && gap > 0 {
            units.push(start..start);
        }
        // The window has cut the last one, which is kept only if it may hold the difference.
        let first_token = start + bytes[start..].iter().take_while(|&&byte| is_space(byte)).count();
        units.pop_if(|last| !is_complete && last.start > first_token);
        Ok(Side {
            blob,
            base,
            gap: start,
            first_line: line - breaks.len() as u64,
            unread: base.saturating_sub(line_start),
            lines,
            units,
            is_complete,
            marks: BTreeMap::new(),
            bytes,
        })
    }

    fn line_of(&self, at: usize) -> usize {
        self.lines.partition_point(|line| line.start <= at).saturating_sub(1)
    }

    /// Lines beyond the units that are compared are not shown, as they would look accepted.
    fn keep_units(&mut self, most: usize) {
        if self.units.len() > most || !self.is_complete {
            self.units.truncate(most);
            let last = self.line_of(self.units.last().map_or(self.gap, |unit| unit.start));
            self.lines.truncate(last + 1);
        }
    }

    fn units<'b>(&'b self, comparison: &'b Comparison) -> Vec<Unit<'b>> {
        self.units.iter().map(|unit| Unit(&self.bytes[unit.clone()], comparison)).collect()
    }

    /// `at` counts from the start of the unit.
    fn mark(&mut self, unit: usize, at: usize) {
        let Some(unit) = self.units.get(unit).filter(|_| !self.lines.is_empty()) else { return };
        let text = &self.bytes[unit.start + at..unit.end];
        let blank = text.iter().take_while(|&&byte| is_space(byte)).count();
        let len = if blank > 0 {
            blank
        } else {
            text.iter().take_while(|&&byte| !is_space(byte)).count()
        };
        let start = unit.start + at;
        self.marks.entry(self.line_of(unit.start)).or_insert(start..start + len);
    }

    fn excerpt(&self, extent: Extent, shows_cr: bool) -> io::Result<Excerpt> {
        let first_mark = self.marks.keys().next().copied().unwrap_or(MOST_UNITS);
        let count = self.lines.len().min(first_mark + extent.limit(2 * LINES_SHOWN));
        let mut excerpt = Excerpt { first_line: self.first_line, ..Excerpt::default() };
        let mut marks = Vec::new();
        let mut end = self.base;
        for (index, line) in self.lines[..count].iter().enumerate() {
            let text = &self.bytes[line.clone()];
            end = self.base + line.end as u64;
            let beyond = if text.ends_with(b"\n") { 0 } else { rest_of_line(self.blob, end)? };
            end += beyond + u64::from(beyond > 0);
            let text = text.strip_suffix(b"\n").unwrap_or(text);
            let text = if shows_cr { text } else { text.strip_suffix(b"\r").unwrap_or(text) };
            let mark = self.marks.get(&index);
            let token = mark.map_or(0..0, |token| token.start - line.start..token.end - line.start);
            let unread = [if index == 0 { self.unread } else { 0 }, beyond];
            let [before, token, after] = shown_line(text, token, unread, extent.limit(LINE_WIDTH));
            let from = before.chars().count();
            marks.extend(mark.map(|_| Mark {
                line: index,
                from,
                to: from + token.chars().count(),
            }));
            excerpt.lines.push(before + &token + &after);
        }
        excerpt.marks = Some(marks);
        let is_all = self.is_complete
            && self.bytes[(end - self.base) as usize..].iter().all(|&byte| is_space(byte));
        Ok(excerpt.followed_by(if is_all { None } else { gap_after(self.blob, end)? }))
    }
}

/// The places of `parts`, which are slices of `bytes`.
fn ranges<'a>(bytes: &[u8], parts: impl Iterator<Item = &'a [u8]>) -> Vec<Range<usize>> {
    let start = |part: &[u8]| part.as_ptr().addr() - bytes.as_ptr().addr();
    parts.map(|part| start(part)..start(part) + part.len()).collect()
}

/// The text before `token`, the token, and the rest. A long line is cut so that the token stays in
/// view. `unread` is how much more of the line lies before and after `line`.
fn shown_line(line: &[u8], token: Range<usize>, unread: [u64; 2], width: usize) -> [String; 3] {
    let start = character_start(line, token.start);
    let from = if start > width - LEAD { character_start(line, start - LEAD) } else { 0 };
    let to = line[from..].char_indices().nth(width).map_or(line.len(), |(at, ..)| from + at);
    let end = token.end.clamp(start, to);
    // Spaces at the end of a line would be invisible, so they become dots.
    let trailing = line.iter().rposition(|&byte| !is_space(byte)).map_or(0, |at| at + 1);
    let show = |part: Range<usize>| {
        let middle = trailing.clamp(part.start, part.end);
        visible(&line[part.start..middle]).into_owned()
            + &visible(&line[middle..part.end]).replace(' ', "·")
    };
    let skipped = missing(unread[0] + from as u64);
    let skipped = skipped.strip_prefix('…').map_or(String::new(), |size| format!("{size}…"));
    [
        skipped + &show(from..start),
        show(start..end),
        show(end..to) + &missing(unread[1] + (line.len() - to) as u64),
    ]
}

pub(super) fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// `at`, moved back to the start of the UTF-8 character that it falls in.
pub(super) fn character_start(bytes: &[u8], at: usize) -> usize {
    let at = at.min(bytes.len());
    (at.saturating_sub(3)..=at)
        .rfind(|&at| bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80))
        .unwrap_or(at)
}
