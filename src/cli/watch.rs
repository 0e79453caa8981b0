//! `gavel run --watch`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::invocation::Invocation;
use super::watched::Watched;
use super::watcher::Watcher;
use crate::os;
use crate::report::Console;
use crate::results::Exit;
use crate::stop::Stop;
use crate::suite::{is_package, problem_sources};

/// An editor saves in several steps, and a case is two files.
const SETTLING_TIME: Duration = Duration::from_millis(80);
const TICK: Duration = Duration::from_millis(25);

pub(super) fn main(typed: &Invocation, interrupt: &Stop) -> Result<Exit> {
    let mut watched = Watched::default();
    let mut watcher = Watcher::new();
    let mut is_first_run = true;
    let is_on_screen = Console::stdout().is_screen();
    while !interrupt.is_interrupted() {
        let started = Instant::now();
        let stop = &interrupt.child();
        let problems = problems_to_choose_from(typed);
        let latest = problems
            .iter()
            .max_by_key(|source| source.metadata().and_then(|file| file.modified()).ok());
        let chosen = latest.and_then(|source| typed.with_source(source.clone()).ok());
        let invocation = chosen.as_ref().unwrap_or(typed);
        let suite = match invocation.suite() {
            Err(error) if is_first_run && chosen.is_none() => return Err(error),
            suite => suite,
        };
        // A settings file that is half typed must not end the watch, so the same files stay
        // watched.
        if let Ok(suite) = &suite {
            watched = Watched::of(suite, stop)?;
        }
        if chosen.is_some() {
            watched.add_problems(&problems);
        }
        watcher.follow(&watched)?;
        if is_on_screen {
            Console::stdout().clear();
        } else if !is_first_run {
            let mut console = Console::stderr();
            console.line(format!("\n{}", console.bold("judging again")));
        }
        is_first_run = false;
        std::thread::scope(|scope| {
            scope.spawn(|| wait_for_change(&mut watcher, &watched, stop));
            let outcome = suite.and_then(|suite| invocation.judge(&suite, started, stop));
            let mut console = Console::stderr();
            if let Err(error) = outcome {
                console.error(&format!("{error:#}"));
            }
            if !stop.is_requested() {
                let enter = if os::has_keyboard() { "Enter judges again, " } else { "" };
                console.line(console.faint(&format!("watching for changes; {enter}Ctrl-C ends")));
            }
        });
    }
    Ok(Exit::Interrupted)
}

/// Empty if the command line or a setting says what to judge.
fn problems_to_choose_from(typed: &Invocation) -> Vec<PathBuf> {
    let Ok(mut resolver) = typed.targets.resolver() else { return Vec::new() };
    let here = resolver.project.current().to_owned();
    let settings = resolver.at_or_base(&here);
    let is_open = typed.arguments.paths.is_empty()
        && settings.solution.is_left_to_package()
        && !is_package(&here);
    if is_open { problem_sources(&settings, &mut resolver) } else { Vec::new() }
}

/// Cancels the run at the first change that matters, or at Enter, and returns once
/// changes have ceased.
fn wait_for_change(watcher: &mut Watcher, watched: &Watched, stop: &Stop) {
    let matters = |event: &notify::Event| {
        event.need_rescan() || event.paths.iter().any(|path| watched.include(path, event.kind))
    };
    let mut last_change: Option<Instant> = None;
    while !stop.is_interrupted() {
        let seems_settled = last_change.is_some_and(|last| last.elapsed() >= SETTLING_TIME);
        // Only a poll can tell that a shared folder has settled too.
        let events =
            if seems_settled { watcher.poll(watched) } else { watcher.wait(watched, TICK) };
        if events.iter().any(matters) || os::take_typed_line() {
            stop.cancel();
            last_change = Some(Instant::now());
        } else if seems_settled {
            return;
        }
    }
}
