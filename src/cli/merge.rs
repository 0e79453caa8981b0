//! `gavel merge`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::run::volume;
use crate::program::anchored;
use crate::report::{Console, Destinations, Terminal};
use crate::results::{Exit, Report, merge};
use crate::settings::{Config, Options, ReportOptions, Settings};
use crate::suite::{Matcher, precious_role};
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
    let (hide, exit_zero) = (Matcher::new(&arguments.reports.hide)?, arguments.reports.exit_zero);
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
    for result in &mut report.results {
        if hide.matches(&result.case, result.file.as_deref().map(Path::new)) {
            result.hide();
        }
    }
    let written = destinations.write(&report);
    Terminal::replay(
        if destinations.uses_stdout() { Console::stderr() } else { Console::stdout() },
        volume(&settings),
        &report,
    );
    written.map(|()| report.exit())
}
