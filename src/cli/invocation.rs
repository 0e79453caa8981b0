//! One command line of `gavel run`, which `--watch` judges again and again.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;

use super::failures::{Failures, LastRun};
use super::keep;
use super::rerun::Rerun;
use super::targets::Targets;
use crate::judge::{
    self, Choice, Event, Evidence, Hooks, Plan, Remembering, Selection, Session, ShardChoice,
};
use crate::report::{Destinations, Terminal, Volume, encode_result};
use crate::results::{Exit, Warning};
use crate::settings::{Layer, Options, Origin, ReportOptions};
use crate::stop::Stop;
use crate::suite::{Case, Suite, why_precious};

#[derive(Args, Clone)]
pub(super) struct RunArguments {
    /// Folders, cases, packages or zips; a source file is a solution [default: cases, test or
    /// tests]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    _settings: Options,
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

pub(super) struct Invocation {
    pub arguments: RunArguments,
    pub targets: Targets,
}

impl Invocation {
    pub fn new(arguments: RunArguments, flags: Layer) -> Result<Invocation> {
        Ok(Invocation { targets: Targets::new(arguments.paths.clone(), flags)?, arguments })
    }

    /// The same command line, with a solution named on it.
    pub fn with_source(&self, source: PathBuf) -> Result<Invocation> {
        let arguments = RunArguments { paths: vec![source], ..self.arguments.clone() };
        Invocation::new(arguments, Layer::new(Origin::Flag, self.targets.flags.clone()))
    }

    /// Under `--failed`, a case that was hidden when it failed stays hidden.
    pub fn suite(&self) -> Result<Suite> {
        let mut suite = self.targets.suite()?;
        if self.arguments.failed {
            let failures = Failures::load();
            suite.cases.iter_mut().for_each(|case| case.is_hidden |= failures.was_hidden(case));
        }
        Ok(suite)
    }

    /// The plan, and a warning if `--failed` had nothing to choose.
    pub fn plan(&self, suite: &Suite, failures: &Failures) -> Result<(Plan, Option<Warning>)> {
        let RunArguments { failed, shard, watch, .. } = self.arguments;
        let by_solution: Choice = &|solution, case: &Case| failures.has(solution, case);
        // The solution may have been renamed or replaced since.
        let by_case: Choice = &|_, case: &Case| failures.has_case(case);
        if failed {
            for only in [by_solution, by_case] {
                let plan = Plan::new(suite, Selection { only: Some(only), shard: None })?;
                if !plan.tasks.is_empty() {
                    return Ok((plan, None));
                }
            }
        }
        let mut plan = Plan::new(suite, Selection { only: None, shard })?;
        if watch {
            plan.put_first(suite, by_solution);
        }
        Ok((plan, failed.then_some(Warning::NothingFailedLastTime)))
    }

    pub fn judge(&self, suite: &Suite, started: Instant, stop: &Stop) -> Result<Exit> {
        let settings = &suite.settings;
        self.refuse_partial_marks(suite)?;
        let mut resolver = self.targets.resolver()?;
        let destinations = Destinations::open(&settings.reports, |path, is_report| {
            why_precious(path, is_report, Some(suite), &mut resolver)
        })?;
        let kept_in = settings.keep.as_ref().map(|folder| &*folder.0);
        kept_in.map(keep::prepare).transpose()?;
        let failures = Failures::load();
        let (plan, warning) = self.plan(suite, &failures)?;

        let fits_a_screen = self.arguments.watch
            && destinations.console().is_screen()
            && !plan.compares_solutions(suite);
        let volume = match Volume::of(&settings.reports) {
            Volume::Normal if fits_a_screen => Volume::Screen,
            volume => volume,
        };
        let names =
            plan.tasks.iter().map(|task| (&*task.case(suite).name, task.solution_name(suite)));
        let terminal = Terminal::new(
            destinations.console(),
            volume,
            names,
            plan.compares_solutions(suite),
            &suite.expectations,
        );
        let listener = &|event: Event| terminal.follow(event);
        let programs = plan.programs(suite);
        let machine = Session::open_machine(suite, &programs)?;
        let mut session =
            Session::start(suite, machine.as_ref(), &programs, plan.tasks.len(), stop)?;
        session.evidence = Evidence {
            everything: volume == Volume::Verbose,
            pictures: destinations.want_pictures(),
            stderr: kept_in.is_some(),
        };
        let rerun = Rerun::new(&self.targets);
        let hooks = Hooks {
            listener,
            rerun: &|task| rerun.of_task(suite, task),
            on_output: &|outcome| {
                kept_in.map_or(Ok(()), |folder| keep::save_output(folder, suite, outcome))
            },
            checks: true,
            // A kept result has no output to save.
            memory: Some(Remembering {
                reuses: settings.choice.reuse && kept_in.is_none(),
                encode: encode_result,
            }),
        };
        let mut report = judge::run(&session, &plan, &hooks);
        // A run that a changed file cut short is about to be replaced.
        if stop.is_requested() && !stop.is_interrupted() {
            return Ok(Exit::Interrupted);
        }

        report.warnings.extend(warning.into_iter().chain(self.unset_variables()));

        report.elapsed = Some(started.elapsed());
        report.strict = settings.reports.strict;
        report.exit_zero = settings.reports.exit_zero;
        report.conclude(&suite.expectations);
        if settings.choice.only.is_empty() {
            report.warnings.extend(destinations.old_pages(&report));
        }
        let written = destinations.write(&report);
        let paths = self.arguments.paths.iter().map(OsString::from).collect();
        failures.update(&report, LastRun::new(paths, &self.targets.flags));
        terminal.finish(&report);
        written?;
        Ok(report.exit())
    }

    /// Marks from some of the runs would take the place of the real ones.
    fn refuse_partial_marks(&self, suite: &Suite) -> Result<()> {
        let ReportOptions { csv, feedback, .. } = &suite.settings.reports;
        if suite.classes.is_empty() {
            return Ok(());
        }
        let advice = "to mark again only what has changed, pass --reuse in its place";
        ensure!(
            !self.arguments.failed || csv.is_none() && feedback.is_none(),
            "--failed would give marks for only some of the runs; {advice}"
        );
        let has_table = csv.as_ref().is_some_and(|path| path.0.is_file());
        let choice = &suite.settings.choice;
        let narrowing = [
            ("--only", !choice.only.is_empty()),
            ("--filter", !choice.filter.is_empty()),
            ("--fail-fast", choice.fail_fast),
            ("--shard", self.arguments.shard.is_some()),
        ];
        for (flag, is_given) in narrowing {
            ensure!(
                !is_given || !has_table,
                "{flag} would replace the table of marks with a part of it; name a new file, or, {advice}"
            );
        }
        ensure!(
            self.arguments.shard.is_none() || feedback.is_none(),
            "a shard has only some of each student's results; pass --feedback to `gavel merge`"
        );
        Ok(())
    }

    /// A variable that is passed by name alone is easily missing in another shell.
    fn unset_variables(&self) -> impl Iterator<Item = Warning> {
        let passed = self.targets.flags.iter().filter(|flag| flag.key == "env");
        let names = passed.map(|flag| flag.values[0].to_string_lossy().into_owned());
        let unset = names.filter(|name| !name.contains('=') && std::env::var_os(name).is_none());
        unset.map(|name| Warning::UnsetVariable { name })
    }
}
