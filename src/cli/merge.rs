//! `gavel merge`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use foldhash::HashMap;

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
    let inputs = arguments.files.iter().flat_map(|file| [file.canonicalize().ok(), anchored(file)]);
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

fn hide(report: &mut Report, glob: &HideGlob, resolver: &mut Resolver) -> Result<()> {
    // A pass does not name its input's file.
    const USUAL_EXTENSIONS: [&str; 6] = ["", ".in", ".txt", ".inp", ".input", ".dat"];
    let top = resolver.project.top().to_owned();
    let mut is_hidden: HashMap<Arc<str>, bool> = HashMap::default();
    for result in &report.results {
        if result.file.is_some() || !is_hidden.contains_key(&result.case) {
            let mut names = USUAL_EXTENSIONS
                .iter()
                .map(|end| format!("{}{end}", result.case))
                .chain(result.file.clone());
            *is_hidden.entry(result.case.clone()).or_default() |=
                names.any(|name| glob.matches(&CasePath::new(Path::new(&name), &top)));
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
    Ok(glob.require_case_under(&roots, resolver)?)
}
