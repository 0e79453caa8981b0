//! `gavel run`.

use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches};

use super::command::Cli;
use super::failures::Failures;
use super::rerun::Rerun;
use super::targets::Targets;
use crate::judge::{Choice, Event, Evidence, Hooks, Judge, Outcome, Plan, Selection, ShardChoice};
use crate::report::{Console, Destinations, Terminal, Volume};
use crate::results::Exit;
use crate::save::{Existing, draft_for, save};
use crate::settings::{Options, Settings};
use crate::stop::Stop;
use crate::suite::{Case, Matcher, Suite, precious_role};
use crate::text::shown_path;

#[derive(Args, Clone)]
pub(super) struct Arguments {
    /// Folders, cases, packages or zips; a source file is a solution [default: cases, test or tests]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
    /// Only what failed here last time
    #[arg(long, help_heading = "Choosing cases", conflicts_with = "shard")]
    pub failed: bool,
    /// Only the I-th of N equal parts, from 1; see `gavel merge`
    #[arg(long, value_name = "I/N", help_heading = "Choosing cases")]
    pub shard: Option<ShardChoice>,
    /// Judge again whenever a solution, case or setting changes
    #[arg(long, help_heading = "Choosing cases")]
    pub watch: bool,
}

/// One command line, which `--watch` judges again and again.
pub(super) struct Run {
    pub targets: Targets,
    rerun: Rerun,
    arguments: Arguments,
}

pub(super) fn main(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let targets = Targets::new(arguments.paths.clone(), arguments.options.clone())?;
    let mut run = Run { rerun: Rerun::new(matches, &targets), targets, arguments };
    if run.arguments.failed && run.rerun.arguments().is_empty() {
        run = run.like_last_time()?;
    }
    let stop = Stop::on_interrupt()?;
    if run.arguments.watch {
        return super::watch::main(&run, &stop);
    }
    let started = Instant::now();
    let suite = run.targets.suite()?;
    run.judge(&suite, started, &stop)
}

impl Run {
    /// A bare `--failed` takes its paths, solutions and limits from the last run.
    fn like_last_time(self) -> Result<Run> {
        let words = Failures::load().arguments;
        if words.is_empty() {
            return Ok(self);
        }
        let mut console = Console::stderr();
        console.line(console.faint(&format!("as last time: gavel {}", shell_words::join(&words))));
        let matches = Cli::command().try_get_matches_from(["gavel".to_owned()].into_iter().chain(words))?;
        let Arguments { paths, options: last, .. } = Cli::from_arg_matches(&matches)?.run;
        let mut options = Options {
            solution: last.solution,
            limits: last.limits,
            check: last.check,
            sandbox: last.sandbox,
            ..self.arguments.options.clone()
        };
        options.limits.jobs = self.arguments.options.limits.jobs;
        let targets = Targets::new(paths, options)?;
        Ok(Run { rerun: Rerun::new(&matches, &targets), targets, ..self })
    }

    pub fn judge(&self, suite: &Suite, started: Instant, stop: &Stop) -> Result<Exit> {
        let settings = &suite.settings;
        let mut config = self.targets.config()?;
        let destinations = Destinations::open(settings, |path, is_report| {
            precious_role(path, is_report, Some(suite), &mut config)
        })?;
        let keep = settings.get(|o| o.keep.as_deref());
        if let Some(folder) = keep {
            std::fs::create_dir_all(folder)
                .and_then(|()| draft_for(&folder.join("output")))
                .with_context(|| format!("--keep {} cannot be written", shown_path(folder)))?;
        }
        let failures = Failures::load();
        let (plan, mut warnings) = plan(suite, &self.arguments, &failures)?;
        warnings.extend(unused_hide_globs(suite));

        let console = if destinations.uses_stdout() { Console::stderr() } else { Console::stdout() };
        let names = plan.tasks.iter().map(|task| (&*suite.cases[task.case].name, task.solution_name(suite)));
        let terminal = Terminal::new(
            console,
            volume(settings),
            names,
            plan.compares_solutions(suite),
            &suite.expectations,
        );
        let listener = |event: Event| terminal.follow(event);
        let mut judge = Judge::new(suite, &plan.programs(suite), plan.tasks.len(), stop, &listener)?;
        judge.evidence = Evidence {
            everything: volume(settings) == Volume::Verbose,
            pictures: destinations.want_pictures(),
        };
        let hooks = Hooks {
            listener: &listener,
            rerun: &|task| self.rerun.of_task(suite, task),
            on_output: &|outcome| keep.map_or(Ok(()), |folder| keep_output(folder, outcome)),
            checks: true,
        };
        let mut report = judge.run(&plan, &hooks);
        // A run that a changed file cut short is about to be replaced.
        if stop.is_requested() && !stop.is_interrupted() {
            return Ok(Exit::Interrupted);
        }
        report.warnings.extend(warnings);
        report.elapsed = Some(started.elapsed());
        report.exit_zero = settings.switch("exit-zero", |o| o.reports.exit_zero).is_some();
        report.conclude(&suite.expectations);
        let written = destinations.write(&report);
        failures.update(&report, self.rerun.arguments());
        terminal.finish(&report);
        written.map(|()| report.exit())
    }
}

/// The plan, and a warning if `--failed` had nothing to choose.
pub(super) fn plan(suite: &Suite, arguments: &Arguments, failures: &Failures) -> Result<(Plan, Vec<String>)> {
    let by_solution = |solution: &str, case: &Case| failures.has(solution, case);
    // The solution may have been renamed or replaced since.
    let by_case = |_: &str, case: &Case| failures.has_case(case);
    if arguments.failed {
        for only in [&by_solution as Choice, &by_case] {
            let plan = Plan::new(suite, Selection { only: Some(only), shard: None })?;
            if !plan.tasks.is_empty() {
                return Ok((plan, Vec::new()));
            }
        }
    }
    let mut plan = Plan::new(suite, Selection { only: None, shard: arguments.shard })?;
    if arguments.watch {
        plan.put_first(suite, by_solution);
    }
    Ok((
        plan,
        arguments
            .failed
            .then(|| "nothing failed here last time, so every case was judged".to_owned())
            .into_iter()
            .collect(),
    ))
}

pub(super) fn volume(settings: &Settings) -> Volume {
    let chosen = |o: &Options| {
        o.reports.verbose.then_some(Volume::Verbose).or(o.reports.quiet.then_some(Volume::Quiet))
    };
    settings.get(chosen).unwrap_or(Volume::Normal)
}

/// A mistyped glob would publish what it was meant to hide.
fn unused_hide_globs(suite: &Suite) -> Vec<String> {
    let is_used = |glob: &&String| {
        Matcher::new([*glob]).is_ok_and(|matcher| {
            suite.cases.iter().any(|case| matcher.matches(&case.name, Some(&case.input)))
        })
    };
    let typed = suite.settings.layers().take(1).flat_map(|layer| &layer.options.reports.hide);
    typed.filter(|glob| !is_used(glob)).map(|glob| format!("--hide {glob} matches no case")).collect()
}

fn keep_output(folder: &Path, outcome: Outcome) -> Result<(), String> {
    let solution: String = outcome.result.solution.chars().take(60).collect::<String>().replace('/', "_");
    let is_cut =
        solution.chars().count() < outcome.result.solution.chars().count() || solution.starts_with('.');
    let solution = if is_cut {
        format!(
            "{}-{}",
            solution.trim_start_matches('.'),
            &blake3::hash(outcome.result.solution.as_bytes()).to_hex()[..8]
        )
    } else {
        solution
    };
    let parts = Path::new(&*outcome.case.name).components().filter_map(|part| match part {
        Component::Normal(name) => Some(name),
        Component::ParentDir => Some("_".as_ref()),
        _ => None,
    });
    let path = folder.join(solution).join(parts.collect::<PathBuf>()).with_added_extension("output");
    if is_case_file(&path) {
        return Err(format!("--keep would replace {}, which is the answer of a case", shown_path(&path)));
    }
    let saved = std::fs::create_dir_all(path.parent().unwrap_or(folder))
        .and_then(|()| save(&path, Existing::Replace, |out| outcome.output.write_to(out)));
    saved.map_err(|error| format!("cannot write {}: {error}", shown_path(&path)))
}

fn is_case_file(kept: &Path) -> bool {
    kept.exists() && ["in", "inp", "input"].iter().any(|extension| kept.with_extension(extension).exists())
}
