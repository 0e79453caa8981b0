//! `gavel record`.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, bail, ensure};
use clap::{ArgMatches, Args};

use super::rerun::Rerun;
use super::targets::Targets;
use crate::judge::{Event, Hooks, Judge, Outcome, Plan, Selection, Task, problem_of};
use crate::report::{Console, Terminal, Volume};
use crate::results::{Exit, Verdict};
use crate::save::{Existing, save};
use crate::settings::{CheckOptions, LimitOptions, Options, SandboxOptions, SolutionOptions};
use crate::stop::Stop;
use crate::suite::{Case, Suite, answer_path};
use crate::text::{natural_key, plural, shown_path, visible};

/// Beyond this many, files are counted and not named.
const NAMED: usize = 30;

#[derive(Args)]
pub(super) struct Arguments {
    /// Folders, cases or packages; a source file is the solution [default: cases, test or tests]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Replace existing answers too
    #[arg(long)]
    overwrite: bool,
    /// Only the cases whose name, or a part of its path, matches; repeatable
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Name every file
    #[arg(short, long, conflicts_with = "quiet")]
    verbose: bool,
    /// Show the summary only
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    judging: Judging,
}

/// The flags that say how to run a solution, which `record` and `stress` share.
#[derive(Args)]
pub(super) struct Judging {
    #[command(flatten)]
    solution: SolutionOptions,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    check: CheckOptions,
    #[command(flatten)]
    sandbox: SandboxOptions,
}

impl From<Judging> for Options {
    fn from(Judging { solution, limits, check, sandbox }: Judging) -> Options {
        Options { solution, limits, check, sandbox, ..Options::default() }
    }
}

pub(super) fn main(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let mut options = Options::from(arguments.judging);
    options.choice.filter = arguments.filter;
    let targets = Targets::new(arguments.paths, options)?;
    let (rerun, stop, suite) =
        (Rerun::new(matches, &targets), Stop::catch_interrupts()?, targets.suite()?);
    ensure!(suite.is_on_disk(), "answers cannot be written into an archive; unpack it first");
    let mut plan = Plan::new(&suite, Selection::default())?;
    choose_authors(&mut plan, &suite, targets.options.solution.names_a_solution())?;
    if arguments.overwrite {
        let is_guessed =
            |task: &&Task| task.solution.is_none() && problem_of(&suite.cases[task.case]).is_none();
        if let Some(task) = plan.tasks.iter().find(is_guessed) {
            bail!(
                "--overwrite does not guess which problem {} is; name a solution, or a built-in one with --problem",
                suite.cases[task.case].name
            );
        }
    }
    let is_kept = |case: &Case| {
        case.fault.is_none()
            && case
                .answer
                .as_ref()
                .is_some_and(|answer| !arguments.overwrite || answer.is_symlink())
    };
    let kept: Vec<&PathBuf> = plan
        .tasks
        .iter()
        .map(|task| &suite.cases[task.case])
        .filter(|case| is_kept(case))
        .filter_map(|case| case.answer.as_ref())
        .collect();
    plan.tasks.retain(|task| !is_kept(&suite.cases[task.case]));

    let names =
        plan.tasks.iter().map(|task| (&*suite.cases[task.case].name, task.solution_name(&suite)));
    let terminal = Terminal::new(
        Console::stdout(),
        if arguments.quiet { Volume::Quiet } else { Volume::Normal },
        names,
        false,
        &Default::default(),
    );
    // Nothing was checked, so no case may be shown as accepted.
    let listener = |event: Event| {
        if !matches!(event, Event::Result(result) if result.verdict == Verdict::Ac) {
            terminal.follow(event);
        }
    };
    let written = Mutex::new(Vec::new());
    let on_output = |outcome: Outcome| {
        if outcome.result.verdict == Verdict::Ac {
            let path = write_answer(&suite, &outcome)?;
            _ = written.lock().map(|mut written| written.push(path));
        }
        Ok(())
    };
    let judge = Judge::new(&suite, &plan.programs(&suite), plan.tasks.len(), &stop, &listener)?;
    let mut report = judge.run(
        &plan,
        &Hooks {
            listener: &listener,
            rerun: &|task| rerun.of_task(&suite, task),
            on_output: &on_output,
            checks: false,
        },
    );
    report.conclude(&Default::default());

    let mut console = terminal.into_console();
    let mut written = written.into_inner().unwrap_or_default();
    written.sort_by_cached_key(|path| natural_key(path.as_os_str().as_encoded_bytes()));
    let named = if arguments.verbose {
        usize::MAX
    } else if arguments.quiet {
        0
    } else {
        NAMED
    };
    for path in written.iter().take(named) {
        console.line(format!("wrote {}", visible(&shown_path(path))));
    }
    for path in kept.iter().take(named) {
        console.line(console.faint(&format!(
            "kept  {}{}",
            shown_path(path),
            if path.is_symlink() { ", which is a link" } else { "" }
        )));
    }
    report.warnings.iter().take(NAMED).for_each(|warning| console.warning(warning));
    let advice =
        if kept.is_empty() || arguments.overwrite { "" } else { " (--overwrite replaces them)" };
    let unwritten = plan.tasks.len() - written.len();
    let unwritten =
        if unwritten > 0 { format!(", and could not write {unwritten}") } else { String::new() };
    console.line(format!(
        "wrote {}, kept {}{advice}{unwritten}",
        plural(written.len(), "answer"),
        kept.len()
    ));
    Ok(if plan.tasks.is_empty() { Exit::Passed } else { report.outcome() })
}

/// Leaves one task a case, for the solution that is to be believed.
fn choose_authors(plan: &mut Plan, suite: &Suite, is_named: bool) -> Result<()> {
    plan.tasks.sort_by_key(|task| task.case);
    plan.tasks.dedup_by_key(|task| task.case);
    for task in &mut plan.tasks {
        let case = &suite.cases[task.case];
        let is_filed = task
            .solution
            .is_some_and(|id| suite.expectations.contains_key(&suite.program(id).name));
        match (
            case.rules.reference.filter(|_| !is_named),
            suite.package_of(case).filter(|_| is_filed),
        ) {
            (Some(reference), _) => task.solution = Some(reference),
            (None, Some(package)) => {
                let runnable = package.accepted.iter().find(|&&id| {
                    suite
                        .program(id)
                        .paths()
                        .iter()
                        .any(|path| path.is_dir() || crate::program::is_code(path))
                });
                ensure!(
                    runnable.is_some(),
                    "{} has no accepted submission to take the answers from; name one with -s",
                    package.name
                );
                task.solution = runnable.copied();
            }
            (None, None) if case.rules.problem.is_some() && !is_named => task.solution = None,
            (None, None) => ensure!(
                case.rules.solutions.len() <= 1,
                "answers come from one solution, but {} has several; name one with -s",
                case.name
            ),
        }
    }
    Ok(())
}

fn write_answer(suite: &Suite, outcome: &Outcome) -> Result<PathBuf, String> {
    let case = outcome.case;
    let named = case.missing_answer.as_ref().and_then(|missing| missing.path.as_ref());
    let (path, existing) = match (&case.answer, named) {
        (Some(answer), _) => (answer.clone(), Existing::Replace),
        (None, Some(named)) => (named.clone(), Existing::Keep),
        (None, None) => (answer_path(&case.input), Existing::Keep),
    };
    let folder = path.parent().unwrap_or(&path);
    // The input's own folders were checked when it was found; any others must not be links.
    if let Some(link) = folder
        .ancestors()
        .take_while(|above| !case.input.starts_with(above))
        .find(|above| above.is_symlink())
    {
        return Err(format!(
            "{} is a link, and answers are never written through one",
            shown_path(link)
        ));
    }
    if named.is_some() {
        suite.project.resolve(
            folder
                .ancestors()
                .map(|above| above.join("."))
                .find(|above| above.exists())
                .as_deref()
                .unwrap_or(folder),
        )?;
    }
    let saved = std::fs::create_dir_all(folder)
        .and_then(|()| save(&path, existing, |out| outcome.output.write_to(out)));
    saved.map_err(|error| format!("cannot write {}: {error}", shown_path(&path)))?;
    Ok(path)
}
