//! Solutions against cases. A few cases get a column each; many get a character each.

use std::collections::BTreeSet;

use unicode_width::UnicodeWidthStr;

use super::console::{BOLD, Console, DIM, style_of};
use crate::report::summary::{filing, shown_memory};
use crate::results::{CaseResult, Report, Standing, Verdict};
use crate::text::{clip, pad, show_duration, visible};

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

fn print_block(
    console: &mut Console,
    rows: &[Row],
    is_aligned: bool,
    marks_used: &mut BTreeSet<Verdict>,
) {
    let (folder, names) = without_shared_folder(rows.iter().map(|row| &*row.0.name).collect());
    let names: Vec<String> = names.iter().map(|name| clip(&visible(*name), WIDEST_NAME)).collect();
    let name_width = names.iter().map(|name| name.width()).max().unwrap_or(0).max("solution".len());
    let figures: Vec<[String; 6]> = rows.iter().map(|row| figures(row.0)).collect();
    let widths: [usize; 6] =
        std::array::from_fn(|column| match figures.iter().map(|row| row[column].len()).max() {
            None | Some(0) => 0,
            Some(width) => width.max(FIGURES[column].len()),
        });
    let room = console.width.saturating_sub(
        name_width
            + widths.iter().filter(|&&width| width > 0).map(|width| width + 2).sum::<usize>()
            + 2,
    );
    let (_, cases) = without_shared_folder(rows[0].1.iter().map(|result| &*result.case).collect());
    let headers: Vec<String> = cases.iter().map(|case| pad(&visible(*case), 4)).collect();
    let has_columns =
        is_aligned && headers.iter().map(|header| header.width() + 1).sum::<usize>() <= room;
    let longest = rows.iter().map(|row| row.1.len()).max().unwrap_or(1);
    let per_mark = longest.div_ceil(room.max(NARROWEST_STRIP));
    let heading = match (has_columns, per_mark) {
        (true, _) => headers.join(" "),
        (false, 1) => "cases".to_owned(),
        (false, _) => format!("cases, {per_mark} to a mark"),
    };
    let line = |name: &str, cells: [String; 6], cases: &str| {
        let cells: String = cells
            .iter()
            .zip(widths)
            .filter(|(_, width)| *width > 0)
            .map(|(cell, _)| format!("  {cell}"))
            .collect();
        format!("{}{cells}  {cases}", pad(name, name_width)).trim_end().to_owned()
    };
    let aligned = |column: usize, text: &str| {
        if matches!(column, 0 | 5) {
            pad(text, widths[column])
        } else {
            format!("{text:>0$}", widths[column])
        }
    };
    if !folder.is_empty() {
        console.line(console.paint(BOLD, visible(folder)));
    }
    console.line(console.paint(
        DIM,
        line("solution", std::array::from_fn(|column| aligned(column, FIGURES[column])), &heading),
    ));
    for (((standing, results), name), figures) in rows.iter().zip(&names).zip(&figures) {
        let mut cells: [String; 6] =
            std::array::from_fn(|column| aligned(column, &figures[column]));
        cells[0] = console.paint(style_of(standing.verdict), &cells[0]);
        cells[5] =
            console.paint(
                style_of(standing.passed.map_or(Verdict::Skip, |passed| {
                    if passed { Verdict::Ac } else { Verdict::Wa }
                })),
                &cells[5],
            );
        let cases: String = if has_columns {
            results
                .iter()
                .zip(&headers)
                .map(|(result, header)| {
                    console.paint(
                        style_of(result.verdict),
                        pad(result.verdict.code(), header.width() + 1),
                    )
                })
                .collect()
        } else {
            let worst = |group: &[&CaseResult]| {
                group
                    .iter()
                    .map(|result| result.verdict)
                    .min_by_key(|&verdict| (verdict == Verdict::Ac, verdict == Verdict::Skip))
            };
            let verdicts: Vec<Verdict> = results.chunks(per_mark).filter_map(worst).collect();
            marks_used.extend(&verdicts);
            verdicts
                .chunk_by(Verdict::eq)
                .map(|run| console.paint(style_of(run[0]), mark(run[0]).repeat(run.len())))
                .collect()
        };
        console.line(line(name, cells, &cases));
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
