//! `gavel run --watch`.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::invocation::Invocation;
use super::watched::Watched;
use crate::report::Console;
use crate::results::Exit;
use crate::stop::Stop;

/// An editor saves in several steps, and a case is two files.
const SETTLING_TIME: Duration = Duration::from_millis(80);
const TICK: Duration = Duration::from_millis(25);

pub(super) fn main(invocation: &Invocation, interrupt: &Stop) -> Result<Exit> {
    let mut watched = Watched::default();
    let (changed, mut changes) = mpsc::channel();
    // Each watcher lasts until the next is in place, so that no change falls between them.
    let mut watcher = None;
    while !interrupt.is_interrupted() {
        let started = Instant::now();
        let stop = &interrupt.child();
        let suite = match invocation.suite() {
            Err(error) if watcher.is_none() => return Err(error),
            suite => suite,
        };
        // A settings file that is half typed must not end the watch, so the same files stay
        // watched.
        if let Ok(suite) = &suite {
            watched = Watched::of(suite, stop)?;
        }
        watcher.replace(watched.watch(changed.clone())?);
        std::thread::scope(|scope| {
            let watched = &watched;
            let changes = &mut changes;
            scope.spawn(move || wait_for_change(changes, watched, stop));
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
fn wait_for_change(
    changes: &mpsc::Receiver<notify::Result<notify::Event>>,
    watched: &Watched,
    stop: &Stop,
) {
    let mut last_change: Option<Instant> = None;
    while !stop.is_interrupted() && last_change.is_none_or(|last| last.elapsed() < SETTLING_TIME) {
        let Ok(Ok(event)) = changes.recv_timeout(TICK) else { continue };
        if event.need_rescan() || event.paths.iter().any(|path| watched.include(path, event.kind)) {
            stop.cancel();
            last_change = Some(Instant::now());
        }
    }
}
