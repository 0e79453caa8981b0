//! Solutions against cases. A few cases get a column each; many get a character each.

use std::collections::BTreeSet;

use unicode_width::UnicodeWidthStr;

use super::console::{BOLD, Console, DIM, style_of};
use crate::report::summary::{filing, shown_memory};
use crate::results::{CaseResult, Report, Standing, Verdict};
use crate::text::{clip, pad, readable, show_duration, visible};

const NARROWEST_STRIP: usize = 20;
const WIDEST_NAME: usize = 56;
const FIGURES: [&str; 6] = ["", "passed", "score", "time", "memory", ""];

type Row<'a> = (&'a Standing, Vec<&'a CaseResult>);

pub(super) fn print(console: &mut Console, report: &Report) {
    let rows: Vec<Row> = report.rows().collect();
    let same_cases = |a: &Row, b: &Row| {
        a.1.iter().map(|result| &result.case).eq(b.1.iter().map(|result| &result.case))
    };
    let mut marks_used = BTreeSet::new();
    // In a shard or a rerun of failures, each solution has cases of its own.
    let is_ragged = report.shard.is_some() || report.filtered;
    for block in rows.chunk_by(|a, b| is_ragged || same_cases(a, b)) {
        print_block(
            console,
            block,
            block.iter().all(|row| same_cases(row, &block[0])),
            &mut marks_used,
        );
    }
    if !marks_used.is_empty() {
        let legend: Vec<_> = marks_used
            .iter()
            .map(|&verdict| {
                format!("{} {verdict}", console.paint(style_of(verdict), mark(verdict)))
            })
            .collect();
        console.line(format!("marks: {}\n", legend.join("  ")));
    }
}

/// The widths of a block's columns, and how its cases are shown.
struct Columns {
    name_width: usize,
    /// 0 for a figure that no row has.
    figure_widths: [usize; 6],
    cases: CaseColumns,
}

enum CaseColumns {
    /// One column for each case, under these headers.
    Named(Vec<String>),
    /// A strip of marks, each for this many cases.
    Strip(usize),
}

impl Columns {
    fn fit(rows: &[Row], names: &[String], is_aligned: bool, width: usize) -> Columns {
        let name_width =
            names.iter().map(|name| name.width()).max().unwrap_or(0).max("solution".len());
        let figures: Vec<[String; 6]> = rows.iter().map(|row| figures(row.0)).collect();
        let figure_widths: [usize; 6] =
            std::array::from_fn(|column| match figures.iter().map(|row| row[column].len()).max() {
                None | Some(0) => 0,
                Some(width) => width.max(FIGURES[column].len()),
            });
        let for_figures: usize =
            figure_widths.iter().filter(|&&width| width > 0).map(|width| width + 2).sum();
        let room = width.saturating_sub(name_width + for_figures + 2);
        let (_, cases) =
            without_shared_folder(rows[0].1.iter().map(|result| &*result.case).collect());
        let headers: Vec<String> = cases.iter().map(|case| pad(&visible(*case), 4)).collect();
        let headers_fit = headers.iter().map(|header| header.width() + 1).sum::<usize>() <= room;
        let longest = rows.iter().map(|row| row.1.len()).max().unwrap_or(1);
        let cases = if is_aligned && headers_fit {
            CaseColumns::Named(headers)
        } else {
            CaseColumns::Strip(longest.div_ceil(room.max(NARROWEST_STRIP)))
        };
        Columns { name_width, figure_widths, cases }
    }

    /// Text goes to the left, and numbers to the right.
    fn aligned(&self, cells: [impl AsRef<str>; 6]) -> [String; 6] {
        std::array::from_fn(|column| match column {
            0 | 5 => pad(cells[column].as_ref(), self.figure_widths[column]),
            _ => format!("{:>1$}", cells[column].as_ref(), self.figure_widths[column]),
        })
    }

    fn line(&self, name: &str, cells: [String; 6], cases: &str) -> String {
        let shown = cells.iter().zip(self.figure_widths).filter(|(_, width)| *width > 0);
        let cells: String = shown.map(|(cell, _)| format!("  {cell}")).collect();
        format!("{}{cells}  {cases}", pad(name, self.name_width)).trim_end().to_owned()
    }

    fn heading(&self) -> String {
        let cases = match &self.cases {
            CaseColumns::Named(headers) => headers.join(" "),
            CaseColumns::Strip(1) => "cases".to_owned(),
            CaseColumns::Strip(per_mark) => format!("cases, {per_mark} to a mark"),
        };
        self.line("solution", self.aligned(FIGURES), &cases)
    }

    fn cases(
        &self,
        results: &[&CaseResult],
        console: &Console,
        marks_used: &mut BTreeSet<Verdict>,
    ) -> String {
        match &self.cases {
            CaseColumns::Named(headers) => {
                let cell = |(result, header): (&&CaseResult, &String)| {
                    console.paint(
                        style_of(result.verdict),
                        pad(result.verdict.code(), header.width() + 1),
                    )
                };
                results.iter().zip(headers).map(cell).collect()
            }
            CaseColumns::Strip(per_mark) => {
                let verdicts: Vec<Verdict> = results.chunks(*per_mark).filter_map(worst).collect();
                marks_used.extend(&verdicts);
                let runs = verdicts.chunk_by(Verdict::eq);
                runs.map(|run| console.paint(style_of(run[0]), mark(run[0]).repeat(run.len())))
                    .collect()
            }
        }
    }
}

/// The first failure, else a skip, else a pass.
fn worst(results: &[&CaseResult]) -> Option<Verdict> {
    let verdicts = results.iter().map(|result| result.verdict);
    verdicts.min_by_key(|&verdict| (verdict == Verdict::Ac, verdict == Verdict::Skip))
}

fn print_block(
    console: &mut Console,
    rows: &[Row],
    is_aligned: bool,
    marks_used: &mut BTreeSet<Verdict>,
) {
    let (folder, names) = without_shared_folder(rows.iter().map(|row| &*row.0.name).collect());
    let names: Vec<String> = names.iter().map(|name| clip(&readable(name), WIDEST_NAME)).collect();
    let columns = Columns::fit(rows, &names, is_aligned, console.width);
    if !folder.is_empty() {
        console.line(console.paint(BOLD, visible(folder)));
    }
    console.line(console.paint(DIM, columns.heading()));
    for ((standing, results), name) in rows.iter().zip(&names) {
        let filing_colour = match standing.passed {
            None => Verdict::Skip,
            Some(true) => Verdict::Ac,
            Some(false) => Verdict::Wa,
        };
        let mut cells = columns.aligned(figures(standing));
        cells[0] = console.paint(style_of(standing.verdict), &cells[0]);
        cells[5] = console.paint(style_of(filing_colour), &cells[5]);
        let cases = columns.cases(results, console, marks_used);
        console.line(columns.line(name, cells, &cases));
    }
    console.line("");
}

fn figures(standing: &Standing) -> [String; 6] {
    [
        standing.verdict.to_string(),
        format!("{}/{}", standing.accepted(), standing.total()),
        standing.shown_score().unwrap_or_default(),
        standing.max_cpu.map(show_duration).unwrap_or_default(),
        shown_memory(standing.max_memory_kib),
        filing(standing).to_owned(),
    ]
}

fn mark(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => ".",
        Verdict::Pc => "%",
        Verdict::Skip => "-",
        other => &other.code()[..1],
    }
}

/// The folder that all names share, and each name without it.
fn without_shared_folder(names: Vec<&str>) -> (&str, Vec<&str>) {
    let mut ends = names[0].rmatch_indices('/').map(|(at, _)| at + 1);
    let folder = ends
        .find(|&end| names.iter().all(|name| name.starts_with(&names[0][..end])))
        .map_or("", |end| &names[0][..end]);
    (folder, names.iter().map(|name| &name[folder.len()..]).collect())
}
