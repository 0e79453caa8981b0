//! `gavel merge`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use foldhash::HashMap;

use super::run::volume;
use crate::program::anchored;
use crate::report::{Console, Destinations, Terminal};
use crate::results::{CaseResult, Exit, Report, merge};
use crate::settings::{Config, Options, ReportOptions, Settings};
use crate::suite::{HideGlob, Place, precious_role};
use crate::text::{Blob, shown_path};

#[derive(Args)]
pub(super) struct Arguments {
    /// The --json report of each shard, or of one whole run
    #[arg(value_name = "REPORT.json", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportOptions,
}

pub(super) fn main(arguments: Arguments) -> Result<Exit> {
    let globs = arguments
        .reports
        .hide
        .iter()
        .map(|text| HideGlob::of_flag(text))
        .collect::<Result<Vec<_>>>()?;
    let exit_zero = arguments.reports.exit_zero;
    let settings = Settings::of_flags(Options { reports: arguments.reports, ..Options::default() });
    let mut config = Config::new(Options::default(), &[])?;
    let destinations = Destinations::open(&settings, |path, is_report| {
        let is_it = |file: &PathBuf| {
            [file.canonicalize().ok(), anchored(file)].iter().flatten().any(|real| real == path)
        };
        if arguments.files.iter().any(is_it) {
            return Some("one of the reports to merge");
        }
        precious_role(path, is_report, None, &mut config)
    })?;
    let read = |path: &PathBuf| {
        let json = Blob::open_stream(path).and_then(Blob::unmarked).and_then(Blob::into_bytes);
        json.map_err(Into::into)
            .and_then(|json| Report::from_json(&json))
            .with_context(|| shown_path(path))
            .map(|report| (shown_path(path), report))
    };
    let mut report = merge(arguments.files.iter().map(read).collect::<Result<_>>()?)?;
    report.exit_zero |= exit_zero;
    for glob in &globs {
        hide(&mut report, glob, &mut config)?;
    }
    let written = destinations.write(&report);
    Terminal::replay(
        if destinations.uses_stdout() { Console::stderr() } else { Console::stdout() },
        volume(&settings),
        &report,
    );
    written.map(|()| report.exit())
}

fn hide(report: &mut Report, glob: &HideGlob, config: &mut Config) -> Result<()> {
    // A pass does not name its input's file.
    const USUAL_EXTENSIONS: [&str; 6] = ["", ".in", ".txt", ".inp", ".input", ".dat"];
    let top = config.project.top().to_owned();
    let mut is_hidden: HashMap<Arc<str>, bool> = HashMap::default();
    for result in &report.results {
        if result.file.is_some() || !is_hidden.contains_key(&result.case) {
            let mut names = USUAL_EXTENSIONS
                .iter()
                .map(|end| format!("{}{end}", result.case))
                .chain(result.file.clone());
            *is_hidden.entry(result.case.clone()).or_default() |=
                names.any(|name| glob.matches(&Place::new(Path::new(&name), &top)));
        }
    }
    report.results.iter_mut().filter(|result| is_hidden[&result.case]).for_each(CaseResult::hide);
    if is_hidden.values().any(|&is_hidden| is_hidden) {
        return Ok(());
    }
    // The cases on disk say what the run left out only if it was made from this folder.
    let is_here = |name: &Arc<str>| {
        USUAL_EXTENSIONS.iter().any(|end| Path::new(&format!("{name}{end}")).is_file())
    };
    let roots = if is_hidden.keys().all(is_here) { vec![top] } else { Vec::new() };
    glob.require_case_under(&roots, config)
}
