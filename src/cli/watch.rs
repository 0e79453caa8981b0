//! `gavel run --watch`.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::invocation::Invocation;
use super::watched::Watched;
use super::watcher::Watcher;
use crate::report::Console;
use crate::results::Exit;
use crate::stop::Stop;

/// An editor saves in several steps, and a case is two files.
const SETTLING_TIME: Duration = Duration::from_millis(80);
const TICK: Duration = Duration::from_millis(25);

pub(super) fn main(invocation: &Invocation, interrupt: &Stop) -> Result<Exit> {
    let mut watched = Watched::default();
    let mut watcher = Watcher::new();
    let mut is_first_run = true;
    while !interrupt.is_interrupted() {
        let started = Instant::now();
        let stop = &interrupt.child();
        let suite = match invocation.suite() {
            Err(error) if is_first_run => return Err(error),
            suite => suite,
        };
        is_first_run = false;
        // A settings file that is half typed must not end the watch, so the same files stay
        // watched.
        if let Ok(suite) = &suite {
            watched = Watched::of(suite, stop)?;
        }
        watcher.follow(&watched)?;
        std::thread::scope(|scope| {
            scope.spawn(|| wait_for_change(&mut watcher, &watched, stop));
            let outcome = suite.and_then(|suite| invocation.judge(&suite, started, stop));
            let mut console = Console::stderr();
            if let Err(error) = outcome {
                console.error(&format!("{error:#}"));
            }
            if !stop.is_requested() {
                console.line(console.faint("watching for changes; Ctrl-C ends"));
            }
        });
        if !interrupt.is_interrupted() {
            let mut console = Console::stderr();
            console.line(format!("\n{}", console.bold("a file changed; judging again")));
        }
    }
    Ok(Exit::Interrupted)
}

/// Cancels the run at the first change that matters, and returns once changes have ceased.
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
        if events.iter().any(matters) {
            stop.cancel();
            last_change = Some(Instant::now());
        } else if seems_settled {
            return;
        }
    }
}
