//! `gavel list`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

use anyhow::Result;

use super::failures::Failures;
use super::invocation::{Invocation, RunArguments};
use crate::judge::Task;
use crate::program::{Builder, Machine};
use crate::report::Console;
use crate::results::Exit;
use crate::settings::Layer;
use crate::stop::Stop;
use crate::suite::{ProgramId, ProgramSpec, Rules, Suite};
use crate::text::{pad, plural, visible};

pub(super) fn main(arguments: RunArguments, flags: Layer) -> Result<Exit> {
    let invocation = Invocation::new(arguments, flags)?;
    let suite = invocation.suite()?;
    let failures = if invocation.arguments.failed { Failures::load() } else { Failures::default() };
    let (plan, warning) = invocation.plan(&suite, &failures)?;
    let commands = commands(&suite, &plan.programs(&suite))?;
    let mut tasks: Vec<&Task> = plan.tasks.iter().collect();
    tasks.sort_by_key(|task| task.case);
    tasks.dedup_by_key(|task| task.case);

    let mut console = Console::stdout();
    let rules = |task: &Task| &task.case(&suite).rules;
    for block in tasks.chunk_by(|a, b| Arc::ptr_eq(rules(a), rules(b))) {
        print_rules(&mut console, &suite, rules(block[0]), &commands);
        console.line(console.bold(&plural(block.len(), "case")));
        block.iter().for_each(|task| print_case(&mut console, &suite, task));
        console.line("");
    }
    console.taken(suite.taken.as_ref());
    suite.warnings.iter().chain(&warning).for_each(|warning| console.warning(warning));
    console.line(format!(
        "{} in all, {}",
        plural(tasks.len(), "case"),
        plural(plan.tasks.len(), "run")
    ));
    drop(console);
    let has_errors = tasks.iter().any(|task| task.case(&suite).error.is_some());
    // Freeing a large suite takes as long as printing it.
    if !suite.has_archives() {
        std::mem::forget(suite);
    }
    Ok(if has_errors { Exit::Unjudged } else { Exit::Passed })
}

fn print_case(console: &mut Console, suite: &Suite, task: &Task) {
    let case = task.case(suite);
    let name = visible(&*case.name);
    if let Some(error) = &case.error {
        return console.line(format_args!("  {name}  JE: {}", visible(&error.to_string())));
    }
    let answer = case.answer.as_ref().map(|answer| suite.project.shown(answer));
    let answer = visible(answer.as_deref().unwrap_or("(no answer)"));
    match task.solution {
        Some(_) => console.line(format_args!("  {name}  {answer}")),
        None => console.line(format_args!("  {name}  {answer}  {}", task.solution_name(suite))),
    }
}

/// For each program, its commands or why it has none.
type Commands = BTreeMap<ProgramId, Vec<(&'static str, String)>>;

fn commands(suite: &Suite, programs: &[ProgramId]) -> Result<Commands> {
    if programs.is_empty() {
        return Ok(Commands::new());
    }
    let machine = Machine::open(false)?;
    let stop = Stop::default();
    let builder = Builder::new(suite, &machine, &stop);
    let shown = |argv: Vec<OsString>| {
        shell_words::join(argv.iter().map(|argument| argument.to_string_lossy()))
    };
    let describe = |spec: &ProgramSpec| match builder.plan(spec) {
        Ok(plan) => {
            let entry = plan.shown_entry(spec, &suite.project).filter(|entry| *entry != *spec.name);
            let steps =
                builder.commands(&plan, spec).into_iter().map(|(step, argv)| (step, shown(argv)));
            entry.map(|entry| ("entry", entry)).into_iter().chain(steps).collect()
        }
        Err(failure) => vec![("cannot run", failure.to_string())],
    };
    Ok(programs.iter().map(|&id| (id, describe(&suite.programs[id]))).collect())
}

fn print_rules(console: &mut Console, suite: &Suite, rules: &Rules, commands: &Commands) {
    console.line(console.bold("settings"));
    let settings = rules.describe(&suite.programs, &suite.project);
    let width = settings.iter().map(|setting| setting.key.len()).max().unwrap_or(0);
    let row = |console: &mut Console, key: &str, value: &str, origin: &dyn std::fmt::Display| {
        let origin = console.faint(&format!("({origin})"));
        console.line(format!("  {}  {}  {origin}", pad(&visible(key), width), visible(value)));
    };
    if rules.solutions.is_empty() && rules.settings.solution.problem.is_none() {
        row(console, "solution", "a built-in solver, by each case's name or format", &"default");
    }
    for setting in &settings {
        row(console, &setting.key, &setting.value, &setting.origin);
        let mut programs = rules.solutions.iter().copied().chain(rules.helpers());
        let program = programs.find(|&id| *suite.programs[id].name == setting.value);
        for (step, command) in program.and_then(|id| commands.get(&id)).into_iter().flatten() {
            let command = console.faint(&format!("{step}: {command}"));
            console.line(format!("  {}    {command}", pad("", width)));
        }
    }
}
