//! `gavel merge`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use foldhash::HashSet;

use crate::os::RealPath;
use crate::report::{Destinations, Terminal, Volume};
use crate::results::{CaseResult, Exit, Report, merge, read_json};
use crate::settings::{Layer, Origin, ReportOptions, Resolver, Settings, anchored};
use crate::suite::{CasePath, HideGlob, Precious, why_precious};
use crate::text::{Blob, shown_path};

#[derive(Args)]
pub(super) struct Arguments {
    /// The --json report of each shard, or of one whole run
    #[arg(value_name = "REPORT.json", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    _settings: ReportOptions,
}

pub(super) fn main(arguments: Arguments, flags: Layer) -> Result<Exit> {
    let settings = Settings::of_flags(flags)?;
    let options = &settings.reports;
    let globs = options.hide.iter().map(|text| HideGlob::new(text, &Origin::Flag));
    let globs = globs.collect::<Result<Vec<_>, _>>()?;
    let mut resolver = Resolver::new(Layer::default(), &[])?;
    let inputs = arguments.files.iter().flat_map(|file| [file.real().ok(), anchored(file)]);
    let inputs = Vec::from_iter(inputs.flatten());
    let destinations = Destinations::open(options, |path, is_report| {
        let is_input = inputs.iter().any(|input| input == path);
        if is_input {
            Some(Precious::MergeInput)
        } else {
            why_precious(path, is_report, None, &mut resolver)
        }
    })?;
    let mut reports = Vec::new();
    for path in &arguments.files {
        reports.push((shown_path(path), read(path).with_context(|| shown_path(path))?));
    }
    let mut report = merge(reports)?;
    report.exit_zero |= options.exit_zero;
    for glob in &globs {
        hide(&mut report, glob, &mut resolver)?;
    }
    let written = destinations.write(&report);
    Terminal::replay(destinations.console(), Volume::of(options), &report);
    written?;
    Ok(report.exit())
}

fn read(path: &Path) -> Result<Report> {
    Ok(read_json(&Blob::open_stream(path)?.unmarked()?.into_bytes()?)?)
}

/// A report names the input's file only where a case failed, so the others are tried with these.
const INPUT_EXTENSIONS: [&str; 6] = ["", ".in", ".txt", ".inp", ".input", ".dat"];

fn possible_inputs(case: &str) -> impl Iterator<Item = String> {
    INPUT_EXTENSIONS.iter().map(move |extension| format!("{case}{extension}"))
}

fn hide(report: &mut Report, glob: &HideGlob, resolver: &mut Resolver) -> Result<()> {
    let top = resolver.project.top().to_owned();
    let is_match = |name: &str| glob.matches(&CasePath::new(Path::new(name), &top));
    let cases = HashSet::from_iter(report.results.iter().map(|result| result.case.clone()));
    let mut hidden = cases.clone();
    hidden.retain(|case| possible_inputs(case).any(|input| is_match(&input)));
    let by_file =
        report.results.iter().filter(|result| result.file.as_deref().is_some_and(is_match));
    hidden.extend(by_file.map(|result| result.case.clone()));
    report
        .results
        .iter_mut()
        .filter(|result| hidden.contains(&result.case))
        .for_each(CaseResult::hide);
    if !hidden.is_empty() {
        return Ok(());
    }
    // The glob may be meant for cases that the run left out. The files here can show that only if
    // this is where the run's own cases are.
    let is_here = |case: &str| possible_inputs(case).any(|input| Path::new(&input).is_file());
    let roots = if cases.iter().all(|case| is_here(case)) { vec![top] } else { Vec::new() };
    Ok(glob.require_case_under(&roots, resolver)?)
}
