//! `gavel record`.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;

use super::rerun::Rerun;
use super::targets::Targets;
use crate::judge::{self, Event, Hooks, Outcome, Plan, Selection, Session, Task};
use crate::program::is_code;
use crate::report::{Console, Terminal, Volume};
use crate::results::{Exit, Report, Verdict};
use crate::save::{Existing, save};
use crate::settings::{JudgingOptions, Layer};
use crate::stop::Stop;
use crate::suite::{Case, CaseKind, ProgramId, Suite, answer_path};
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
    _settings: JudgingOptions,
}

pub(super) fn main(arguments: Arguments, flags: Layer) -> Result<Exit> {
    let targets = Targets::new(arguments.paths.clone(), flags)?;
    let stop = Stop::catch_interrupts()?;
    let suite = &targets.suite()?;
    ensure!(!suite.has_archives(), "answers cannot be written into an archive; unpack it first");
    let mut plan = Plan::new(suite, Selection::default())?;
    plan.validates = false;
    plan.tasks.retain(|task| !matches!(task.case(suite).kind, CaseKind::ForValidators(_)));
    plan.tasks.sort_by_key(|task| task.case);
    plan.tasks.dedup_by_key(|task| task.case);
    for task in &mut plan.tasks {
        task.solution = author(task, suite, targets.names_a_solution())?;
        let case = task.case(suite);
        let is_guessed = task.solution.is_none() && case.problem().is_none();
        ensure!(
            !(arguments.overwrite && is_guessed),
            "--overwrite does not guess which problem {} is; name a solution, or a built-in one \
             with --problem",
            case.name
        );
    }
    let is_unanswerable = |task: &&Task| {
        let case = task.case(suite);
        case.rules.interactor.is_some()
            && case.rules.checker.is_none()
            && case.answer.is_none()
            && case.rules.package.is_none()
    };
    if let Some(task) = plan.tasks.iter().find(is_unanswerable) {
        bail!(
            "{} is interactive, so a solution's output is no answer to it",
            task.case(suite).name
        );
    }
    let kept_answer = |task: &Task| kept_answer(task.case(suite), arguments.overwrite);
    let kept: Vec<&PathBuf> = plan.tasks.iter().filter_map(kept_answer).collect();
    plan.tasks.retain(|task| kept_answer(task).is_none());

    let names = plan.tasks.iter().map(|task| (&*task.case(suite).name, task.solution_name(suite)));
    let volume = if arguments.quiet { Volume::Quiet } else { Volume::Normal };
    let terminal = Terminal::new(Console::stdout(), volume, names, false, &Default::default());
    let (report, written) = record(suite, &plan, &Rerun::new(&targets), &terminal, &stop)?;
    print_summary(terminal.into_console(), &arguments, &report, &written, &kept);
    Ok(if plan.tasks.is_empty() { Exit::Passed } else { report.outcome() })
}

/// The solution that is to be believed on the task's case. `is_named` says that the user named one.
fn author(task: &Task, suite: &Suite, is_named: bool) -> Result<Option<ProgramId>> {
    let case = task.case(suite);
    if !is_named && case.rules.reference.is_some() {
        return Ok(case.rules.reference);
    }
    let is_submission = task.solution.is_some_and(|id| suite.expectation_of(id).is_some());
    if is_submission && let Some(package) = suite.package_of(case) {
        let is_runnable = |&id: &ProgramId| {
            suite.programs[id].paths().iter().any(|path| path.is_dir() || is_code(path))
        };
        let name = &package.name;
        let accepted = package.accepted.iter().copied().find(is_runnable);
        return accepted.map(Some).with_context(|| {
            format!("{name} has no accepted submission to take the answers from; name one with -s")
        });
    }
    if !is_named && case.rules.settings.solution.problem.is_some() {
        return Ok(None);
    }
    ensure!(
        case.rules.solutions.len() <= 1,
        "answers come from one solution, but {} has several; name one with -s",
        case.name
    );
    Ok(task.solution)
}

fn kept_answer(case: &Case, overwrites: bool) -> Option<&PathBuf> {
    let answer = case.answer.as_ref()?;
    let is_kept = !overwrites || answer.is_symlink();
    (is_kept && case.error.is_none()).then_some(answer)
}

/// Returns the answers that were written, too.
fn record(
    suite: &Suite,
    plan: &Plan,
    rerun: &Rerun,
    terminal: &Terminal,
    stop: &Stop,
) -> Result<(Report, Vec<PathBuf>)> {
    // Nothing was checked, so no case may be shown as accepted.
    let listener = &|event: Event| {
        if !matches!(event, Event::Result(result) if result.verdict == Verdict::Ac) {
            terminal.follow(event);
        }
    };
    let written = Mutex::new(Vec::new());
    let on_output = &|outcome: Outcome| {
        if outcome.result.verdict == Verdict::Ac {
            let path = write_answer(suite, &outcome)?;
            written.lock().unwrap_or_else(PoisonError::into_inner).push(path);
        }
        Ok(())
    };
    let programs = plan.programs(suite);
    let machine = Session::open_machine(suite, &programs)?;
    let session = Session::start(suite, machine.as_ref(), &programs, plan.tasks.len(), stop)?;
    let hooks = Hooks {
        listener,
        rerun: &|task| rerun.of_task(suite, task),
        on_output,
        checks: false,
        memory: None,
    };
    let mut report = judge::run(&session, plan, &hooks);
    report.conclude(&Default::default());
    let mut written = written.into_inner().unwrap_or_default();
    written.sort_by_cached_key(|path| natural_key(path.as_os_str().as_encoded_bytes()));
    Ok((report, written))
}

fn write_answer(suite: &Suite, outcome: &Outcome) -> Result<PathBuf> {
    let case = outcome.case;
    let by_layout = case.missing_answer.as_ref().and_then(|missing| missing.path.as_ref());
    let (path, existing) = match (&case.answer, by_layout) {
        (Some(answer), _) => (answer.clone(), Existing::Replace),
        (None, Some(path)) => (path.clone(), Existing::Keep),
        (None, None) => (answer_path(&case.input), Existing::Keep),
    };
    // A solution that writes to a file, or reads from one that is missing, ends cleanly too.
    let has_contents = path.metadata().is_ok_and(|answer| answer.len() > 0);
    ensure!(
        outcome.output.size() > 0 || !has_contents,
        "the output is empty, so {} was kept; remove it if the answer is meant to be empty",
        shown_path(&path)
    );
    let folder = path.parent().unwrap_or(&path);
    // The input's own folders were checked when it was found; any others must not be links.
    let mut others = folder.ancestors().take_while(|above| !case.input.starts_with(above));
    if let Some(link) = others.find(|above| above.is_symlink()) {
        bail!("{} is a link, and answers are never written through one", shown_path(link));
    }
    if by_layout.is_some() {
        let nearest = folder.ancestors().map(|above| above.join(".")).find(|above| above.exists());
        suite.project.resolve(nearest.as_deref().unwrap_or(folder))?;
    }
    let saved = std::fs::create_dir_all(folder)
        .and_then(|()| save(&path, existing, |out| outcome.output.write_to(out)));
    saved.map_err(|error| anyhow!("cannot write {}: {error}", shown_path(&path)))?;
    Ok(path)
}

fn print_summary(
    mut console: Console,
    arguments: &Arguments,
    report: &Report,
    written: &[PathBuf],
    kept: &[&PathBuf],
) {
    let named = match arguments {
        Arguments { verbose: true, .. } => usize::MAX,
        Arguments { quiet: true, .. } => 0,
        _ => NAMED,
    };
    for path in written.iter().take(named) {
        console.line(format!("wrote {}", visible(&shown_path(path))));
    }
    for path in kept.iter().take(named) {
        let remark = if path.is_symlink() { ", which is a link" } else { "" };
        console.line(console.faint(&format!("kept  {}{remark}", shown_path(path))));
    }
    console.taken(report.taken.as_ref());
    report.warnings.iter().take(NAMED).for_each(|warning| console.warning(warning));
    let mut summary = format!("wrote {}, kept {}", plural(written.len(), "answer"), kept.len());
    if !kept.is_empty() && !arguments.overwrite {
        summary += " (--overwrite replaces them)";
    }
    if written.len() < report.results.len() {
        summary += &format!(", and could not write {}", report.results.len() - written.len());
    }
    console.line(summary);
}
