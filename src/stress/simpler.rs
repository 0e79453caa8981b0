//! Simpler versions of an input whose format is unknown. Most are invalid; a validator decides.

use std::ops::Range;
use std::rc::Rc;

use crate::problems::spans;

/// How many numbers before a cut are tried as the count of what was cut.
const COUNTS_TRIED: usize = 6;

/// A line and a token in it.
type Place = (usize, usize);

#[derive(Clone)]
struct Table(Vec<Vec<String>>);

#[derive(Clone)]
enum Cut {
    Lines(Range<usize>),
    /// These tokens of each of these lines.
    Tokens(Range<usize>, Range<usize>),
    /// These characters of one token of each of these lines.
    Characters(Range<usize>, usize, Range<usize>),
    /// These lines, and the same tokens of the lines around them: a row and a column of a square.
    Square(Range<usize>, Range<usize>),
}

/// Boldest first: lines, then tokens and characters, then the values of numbers.
pub(super) fn of_text(text: &str) -> Box<dyn Iterator<Item = String>> {
    let table = Rc::new(Table(
        text.lines().map(|line| line.split_whitespace().map(str::to_owned).collect()).collect(),
    ));
    let of_cuts = table.clone();
    let of_numbers = table.clone();
    let cuts = table.cuts().into_iter().flat_map(move |cut| {
        let table = of_cuts.clone();
        table.recounts(&cut).into_iter().map(move |recount| table.with(&cut, recount).to_text())
    });
    let numbers: Vec<_> = table.numbers(0..table.0.len()).collect();
    let ranked = std::iter::once(table.ranked().to_text());
    let smaller = numbers.into_iter().flat_map(move |(place, value)| {
        let table = of_numbers.clone();
        let mut values = vec![
            0,
            1,
            value.saturating_abs(),
            value / 10,
            value / 2,
            value - value / 4,
            value - value / 16,
            value - value.signum(),
        ];
        values.dedup();
        values.into_iter().filter(move |&smaller| smaller != value).map(move |smaller| {
            let mut table = Table::clone(&table);
            table.0[place.0][place.1] = smaller.to_string();
            table.to_text()
        })
    });
    Box::new(cuts.chain(ranked).chain(smaller))
}

impl Table {
    fn to_text(&self) -> String {
        self.0.iter().map(|line| line.join(" ") + "\n").collect()
    }

    fn numbers(&self, lines: Range<usize>) -> impl DoubleEndedIterator<Item = (Place, i128)> {
        lines.flat_map(|line| {
            self.0[line]
                .iter()
                .enumerate()
                .filter_map(move |(index, token)| Some(((line, index), token.parse().ok()?)))
        })
    }

    /// Runs of lines that have the same shape: a list of items, parallel arrays, or a matrix.
    fn blocks(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let runs = self.0.chunk_by(|a, b| a.len() == b.len()).map(|run| {
            end += run.len();
            end - run.len()..end
        });
        runs.collect()
    }

    fn cuts(&self) -> Vec<Cut> {
        let count = self.0.len();
        let shifted = |span: Range<usize>, by: usize| span.start + by..span.end + by;
        // The first line is often a header, of the same shape as what follows or not.
        let mut cuts: Vec<Cut> =
            spans(count.saturating_sub(1)).map(|span| Cut::Lines(shifted(span, 1))).collect();
        // One test of several in a file starts with a short line, and ends before the next like it.
        for start in (1..count).take(2000) {
            let ends = (start + 2..=count)
                .filter(|&end| end == count || self.0[end].len() == self.0[start].len());
            cuts.extend(
                ends.take(if self.0[start].len() <= 3 && count < 400 { 3 } else { 0 })
                    .map(|end| Cut::Lines(start..end)),
            );
        }
        let mut blocks = self.blocks();
        blocks.extend(blocks.first().filter(|block| block.len() > 1).map(|block| 1..block.end));
        let lone_lines: Vec<_> = blocks
            .iter()
            .filter(|block| (2..=8).contains(&block.len()))
            .flat_map(|block| block.clone().map(|line| line..line + 1))
            .collect();
        for block in blocks.into_iter().chain(lone_lines) {
            let first = &self.0[block.start];
            cuts.extend(spans(first.len()).map(|span| Cut::Tokens(block.clone(), span)));
            if first.len() == block.len() || first.len() == 1 && first[0].len() == block.len() {
                cuts.extend(spans(block.len()).map(|span| Cut::Square(block.clone(), span)));
            }
            for (index, token) in
                first.iter().enumerate().take(4).filter(|(_, token)| token.len() > 1)
            {
                cuts.extend(
                    spans(token.chars().count())
                        .skip(1)
                        .map(|span| Cut::Characters(block.clone(), index, span)),
                );
            }
        }
        cuts
    }

    /// The ways to lower counts to match a cut: none, one number, or the first two together (as
    /// for a graph that loses a vertex with each edge). The number drops by the size of the cut,
    /// or by one where whole lines may be one test of several.
    fn recounts(&self, cut: &Cut) -> Vec<Vec<(Place, i128)>> {
        let (first_line, end, size) = match cut {
            Cut::Lines(lines) => (lines.start, lines.start, lines.len()),
            Cut::Tokens(lines, span) | Cut::Characters(lines, _, span) => {
                (lines.start, lines.start + 1, span.len())
            }
            Cut::Square(lines, span) => (lines.start, lines.start, span.len()),
        };
        let shape = self.0[first_line].len();
        let header = (0..first_line).rfind(|&line| self.0[line].len() != shape).unwrap_or(0);
        let near = self
            .numbers(first_line.saturating_sub(1)..end)
            .take(2)
            .chain(self.numbers(header..header + 1).take(3));
        let mut counts: Vec<_> =
            self.numbers(0..1).take(3).chain(near).filter(|&(place, _)| place.0 < end).collect();
        counts.sort();
        counts.dedup();
        counts.truncate(COUNTS_TRIED);
        let lowered = |counts: &[(Place, i128)], by: usize| {
            counts
                .iter()
                .map(|&(place, value)| {
                    Some((place, value.checked_sub(by as i128).filter(|left| *left >= 0)?))
                })
                .collect()
        };
        let by_one = match (counts.first(), cut) {
            (Some(count), Cut::Lines(_)) if size > 1 => lowered(&[*count], 1),
            _ => None,
        };
        let groups = counts.chunks(1).chain(counts.get(..2));
        groups
            .filter_map(|counts| lowered(counts, size))
            .chain(by_one)
            .chain([Vec::new()])
            .collect()
    }

    fn with(&self, cut: &Cut, recount: Vec<(Place, i128)>) -> Table {
        let mut lines = self.0.clone();
        for ((line, index), value) in recount {
            lines[line][index] = value.to_string();
        }
        let cut_characters = |token: &mut String, span: &Range<usize>| {
            *token = token
                .chars()
                .enumerate()
                .filter(|(at, _)| !span.contains(at))
                .map(|(_, character)| character)
                .collect();
        };
        match cut {
            Cut::Lines(span) => drop(lines.drain(span.clone())),
            Cut::Tokens(block, span) => {
                lines[block.clone()].iter_mut().for_each(|line| drop(line.drain(span.clone())))
            }
            Cut::Characters(block, index, span) => lines[block.clone()]
                .iter_mut()
                .for_each(|line| cut_characters(&mut line[*index], span)),
            Cut::Square(block, span) => {
                for line in &mut lines[block.clone()] {
                    if line.len() == block.len() {
                        drop(line.drain(span.clone()))
                    } else {
                        cut_characters(&mut line[0], span)
                    }
                }
                lines.drain(block.start + span.start..block.start + span.end);
            }
        }
        Table(lines)
    }

    /// Each number after the first line becomes its rank, which keeps their order and equalities.
    fn ranked(&self) -> Table {
        let numbers = || self.numbers(1.min(self.0.len())..self.0.len());
        let mut values: Vec<i128> = numbers().map(|(_, value)| value).collect();
        values.sort_unstable();
        values.dedup();
        let mut table = self.clone();
        for ((line, index), value) in numbers() {
            table.0[line][index] = (1 + values.partition_point(|&other| other < value)).to_string();
        }
        table
    }
}
