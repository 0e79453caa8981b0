//! `gavel run`.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches};

use super::command::Cli;
use super::failures::{Failures, LastRun};
use super::rerun::{Rerun, as_word};
use super::targets::Targets;
use super::typed::Flag;
use crate::judge::{Choice, Event, Evidence, Hooks, Judge, Outcome, Plan, Selection, ShardChoice};
use crate::report::{Console, Destinations, Terminal, Volume};
use crate::results::Exit;
use crate::save::{Existing, draft_for, save};
use crate::settings::{Options, ReportOptions, Settings};
use crate::stop::Stop;
use crate::suite::{Case, Suite, precious_role};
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
    typed: LastRun,
}

pub(super) fn main(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let run = if arguments.failed {
        Run::like_last_time(arguments, matches)?
    } else {
        Run::new(arguments, matches)?
    };
    let stop = Stop::catch_interrupts()?;
    if run.arguments.watch {
        return super::watch::main(&run, &stop);
    }
    let started = Instant::now();
    let suite = run.targets.suite()?;
    run.judge(&suite, started, &stop)
}

impl Run {
    fn new(arguments: Arguments, matches: &ArgMatches) -> Result<Run> {
        let targets = Targets::new(arguments.paths.clone(), arguments.options.clone())?;
        let typed = LastRun {
            paths: arguments.paths.iter().map(OsString::from).collect(),
            flags: Flag::all_in(matches).iter().filter_map(Flag::pinned).collect(),
        };
        Ok(Run { rerun: Rerun::new(matches, &targets), targets, arguments, typed })
    }

    /// Unless it names what to judge, `--failed` replays the last run, with the flags that it is
    /// given in place of the earlier ones. What was hidden stays hidden in any case.
    fn like_last_time(arguments: Arguments, matches: &ArgMatches) -> Result<Run> {
        let LastRun { mut paths, mut flags } = Failures::load().last_run;
        let given = Flag::all_in(matches);
        let is_bare = arguments.paths.is_empty()
            && !given.iter().any(|flag| flag.names_a_solution() || flag.long == "problem");
        let is_replaced = |flag: &Flag| given.iter().any(|other| other.long == flag.long);
        let adds_up = |flag: &Flag| matches!(&*flag.long, "env" | "allow" | "allow-write");
        flags
            .retain(|flag| flag.long == "hide" || is_bare && (adds_up(flag) || !is_replaced(flag)));
        if !is_bare {
            paths = arguments.paths.iter().map(OsString::from).collect();
        } else if !paths.is_empty() || !flags.is_empty() {
            let shown = paths
                .iter()
                .map(|path| as_word(path.as_ref()))
                .chain(flags.iter().flat_map(Flag::shown_words));
            let mut console = Console::stderr();
            console
                .line(console.faint(&format!("as last time: gavel {}", shell_words::join(shown))));
        }
        let flags = flags.iter().chain(&given).flat_map(Flag::exact_words);
        let words = ["gavel".into()].into_iter().chain(flags).chain(["--".into()]).chain(paths);
        let matches = Cli::command().try_get_matches_from(words)?;
        let Arguments { paths, mut options, .. } = Cli::from_arg_matches(&matches)?.run;
        options.reports =
            ReportOptions { hide: options.reports.hide, ..arguments.options.reports.clone() };
        options.keep = arguments.options.keep.clone();
        Run::new(Arguments { paths, options, ..arguments }, &matches)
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
        warnings.extend(unset_variables(settings));

        let console =
            if destinations.uses_stdout() { Console::stderr() } else { Console::stdout() };
        let names = plan
            .tasks
            .iter()
            .map(|task| (&*suite.cases[task.case].name, task.solution_name(suite)));
        let terminal = Terminal::new(
            console,
            volume(settings),
            names,
            plan.compares_solutions(suite),
            &suite.expectations,
        );
        let listener = |event: Event| terminal.follow(event);
        let mut judge =
            Judge::new(suite, &plan.programs(suite), plan.tasks.len(), stop, &listener)?;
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
        failures.update(&report, self.typed.clone());
        terminal.finish(&report);
        written.map(|()| report.exit())
    }
}

/// The plan, and a warning if `--failed` had nothing to choose.
pub(super) fn plan(
    suite: &Suite,
    arguments: &Arguments,
    failures: &Failures,
) -> Result<(Plan, Vec<String>)> {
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

/// A variable that is passed by name alone is easily missing in another shell.
fn unset_variables(settings: &Settings) -> Vec<String> {
    let typed = settings.layers().take(1).flat_map(|layer| &layer.options.sandbox.env);
    let unset = typed.filter(|name| !name.contains('=') && std::env::var_os(name).is_none());
    unset
        .map(|name| {
            format!("--env {name} passes nothing, as {name} is not set; write --env {name}=VALUE")
        })
        .collect()
}

fn keep_output(folder: &Path, outcome: Outcome) -> Result<(), String> {
    if outcome.case.is_hidden {
        return Ok(());
    }
    let solution: String =
        outcome.result.solution.chars().take(60).collect::<String>().replace('/', "_");
    let is_cut = solution.chars().count() < outcome.result.solution.chars().count()
        || solution.starts_with('.');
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
    let path =
        folder.join(solution).join(parts.collect::<PathBuf>()).with_added_extension("output");
    if is_case_file(&path) {
        return Err(format!(
            "--keep would replace {}, which is the answer of a case",
            shown_path(&path)
        ));
    }
    let saved = std::fs::create_dir_all(path.parent().unwrap_or(folder))
        .and_then(|()| save(&path, Existing::Replace, |out| outcome.output.write_to(out)));
    saved.map_err(|error| format!("cannot write {}: {error}", shown_path(&path)))
}

fn is_case_file(kept: &Path) -> bool {
    kept.exists()
        && ["in", "inp", "input"].iter().any(|extension| kept.with_extension(extension).exists())
}
