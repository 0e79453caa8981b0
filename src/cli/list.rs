//! `gavel list`.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::failures::Failures;
use super::run::{Arguments, plan};
use super::targets::Targets;
use crate::judge::{Machine, Task};
use crate::program::Workshop;
use crate::report::Console;
use crate::results::Exit;
use crate::stop::Stop;
use crate::suite::{Case, ProgramId, Rules, Suite};
use crate::text::{pad, plural, visible};

pub(super) fn main(arguments: Arguments) -> Result<Exit> {
    let suite = Targets::new(arguments.paths.clone(), arguments.options.clone())?.suite()?;
    let failures = if arguments.failed { Failures::load() } else { Failures::default() };
    let (plan, warnings) = plan(&suite, &arguments, &failures)?;
    let commands = commands(&suite, &plan.programs(&suite))?;
    let mut tasks: Vec<&Task> = plan.tasks.iter().collect();
    tasks.sort_by_key(|task| task.case);
    tasks.dedup_by_key(|task| task.case);

    let (mut console, mut faults) = (Console::stdout(), 0);
    let case = |task: &Task| &suite.cases[task.case];
    for block in tasks.chunk_by(|a, b| Arc::ptr_eq(&case(a).rules, &case(b).rules)) {
        print_rules(&mut console, &suite, &case(block[0]).rules, &commands);
        console.line(console.bold(&plural(block.len(), "case")));
        for task in block {
            let Case { name, answer, fault, .. } = case(task);
            let solver = if task.solution.is_none() { task.solution_name(&suite) } else { "" };
            let gap = if solver.is_empty() { "" } else { "  " };
            match (fault, answer) {
                (Some(cause), _) => {
                    console.line(format_args!("  {}  JE: {}", visible(&**name), visible(cause)))
                }
                (None, Some(answer)) => console.line(format_args!(
                    "  {}  {}{gap}{solver}",
                    visible(&**name),
                    visible(&suite.project.shown(answer))
                )),
                (None, None) => {
                    console.line(format_args!("  {}  (no answer){gap}{solver}", visible(&**name)))
                }
            }
            faults += usize::from(fault.is_some());
        }
        console.line("");
    }
    suite.warnings.iter().chain(&warnings).for_each(|warning| console.warning(warning));
    console.line(format!(
        "{} in all, {}",
        plural(tasks.len(), "case"),
        plural(plan.tasks.len(), "run")
    ));
    drop(console);
    // Freeing a large suite takes as long as printing it.
    if suite.is_on_disk() {
        std::mem::forget(suite);
    }
    Ok(if faults > 0 { Exit::Unjudged } else { Exit::Passed })
}

/// For each program, its commands or why it has none.
type Commands = BTreeMap<ProgramId, Vec<(&'static str, String)>>;

fn commands(suite: &Suite, programs: &[ProgramId]) -> Result<Commands> {
    if programs.is_empty() {
        return Ok(Commands::new());
    }
    let (Machine { sandbox, cache }, stop) = (&Machine::new(false)?, Stop::default());
    let workshop = Workshop::new(suite, sandbox, cache, &stop);
    let describe = |id: ProgramId| match workshop.recipe(suite.program(id)) {
        Ok(recipe) => {
            let commands = workshop.commands(&recipe, suite.program(id)).into_iter();
            commands
                .map(|(step, words)| {
                    (step, shell_words::join(words.iter().map(|word| word.to_string_lossy())))
                })
                .collect()
        }
        Err(failure) => vec![("cannot run", failure.message().to_owned())],
    };
    Ok(programs.iter().map(|&id| (id, describe(id))).collect())
}

fn print_rules(console: &mut Console, suite: &Suite, rules: &Rules, commands: &Commands) {
    console.line(console.bold("settings"));
    let width = rules.described.iter().map(|setting| setting.key.len()).max().unwrap_or(0);
    if rules.solutions.is_empty() && rules.problem.is_none() {
        console.line(format!(
            "  {}  a built-in solver, by each case's name or format  {}",
            pad("solution", width),
            console.faint("(default)")
        ));
    }
    for setting in &rules.described {
        let origin = console.faint(&format!("({})", setting.origin));
        console.line(format!(
            "  {}  {}  {origin}",
            pad(&visible(&setting.key), width),
            visible(&setting.value)
        ));
        let mut programs = rules.solutions.iter().copied().chain(rules.helpers());
        let program = programs
            .find(|&id| *suite.program(id).name == setting.value)
            .and_then(|id| commands.get(&id));
        for (step, command) in program.into_iter().flatten() {
            console.line(format!(
                "  {}    {}",
                pad("", width),
                console.faint(&format!("{step}: {command}"))
            ));
        }
    }
}
