//! One row a solution, for a spreadsheet.

use std::io::{self, Write};

use crate::results::Report;
use crate::results::Verdict::{self, Ac, Ce, Je, Mle, Na, Ole, Pc, Pe, Re, Skip, Tle, Wa};
use crate::text::{readable, show_number};

const COUNTED: [Verdict; 12] = [Ac, Wa, Pe, Pc, Tle, Mle, Ole, Re, Ce, Na, Je, Skip];

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let header = ["solution", "verdict", "passed", "score", "max_score", "cases"]
        .into_iter()
        .chain(COUNTED.map(Verdict::code));
    let mut table = csv::Writer::from_writer(Vec::new());
    let mut header = Vec::from_iter(
        header.chain(["max_cpu_ms", "max_memory_kib", "expected", "groups"]).map(str::to_owned),
    );
    let is_class = !report.students.is_empty();
    let mut exercises = Vec::new();
    for exercise in report.solutions.iter().flat_map(|standing| &standing.exercises) {
        if !exercises.contains(&&exercise.name) {
            exercises.push(&exercise.name);
        }
    }
    if is_class {
        header.extend(["name".to_owned(), "id".to_owned()]);
        header.extend(exercises.iter().map(|name| text(&format!("score {name}"))));
    }
    table.write_record(header)?;
    for standing in &report.solutions {
        let number = |number: Option<f64>| number.map(show_number).unwrap_or_default();
        let mut row = vec![
            text(&standing.name),
            standing.verdict.to_string(),
            standing.passed.map(|passed| passed.to_string()).unwrap_or_default(),
        ];
        row.extend([
            number(standing.score),
            number(standing.max_score),
            standing.total().to_string(),
        ]);
        row.extend(COUNTED.map(|verdict| standing.counts.get(&verdict).unwrap_or(&0).to_string()));
        row.extend([
            number(standing.max_cpu.map(|cpu| cpu.as_micros() as f64 / 1000.0)),
            number(standing.max_memory_kib.map(|kib| kib as f64)),
        ]);
        row.extend([
            text(standing.expected.as_ref().map_or("", |expected| &expected.label)),
            text(&standing.shown_groups()),
        ]);
        if is_class {
            let student = standing.student.as_ref();
            row.push(text(student.map_or("", |student| &student.name)));
            row.push(text(student.and_then(|student| student.id.as_deref()).unwrap_or_default()));
            let score = |name| standing.exercises.iter().find(|own| own.name == name)?.score;
            row.extend(exercises.iter().map(|&name| number(score(name.clone()))));
        }
        table.write_record(row)?;
    }
    out.write_all(&table.into_inner().map_err(|error| error.into_error())?)
}

/// A spreadsheet runs a cell that starts like a formula. Where `;` separates cells, one can also
/// start after it.
fn text(text: &str) -> String {
    let defused = |part: &str| {
        if part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
            format!("'{part}")
        } else {
            part.to_owned()
        }
    };
    readable(text).split(';').map(defused).collect::<Vec<_>>().join(";")
}
