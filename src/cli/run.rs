//! `gavel run`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::failures::{Failures, LastRun};
use super::invocation::{Invocation, RunArguments};
use super::rerun::as_argument;
use super::watch;
use crate::report::Console;
use crate::results::Exit;
use crate::settings::{Assignment, Layer};
use crate::stop::Stop;

pub(super) fn main(mut arguments: RunArguments, mut flags: Layer) -> Result<Exit> {
    if arguments.failed {
        add_last_run(&mut arguments.paths, &mut flags.assignments);
    }
    let invocation = Invocation::new(arguments, flags)?;
    let stop = Stop::catch_interrupts()?;
    if invocation.arguments.watch {
        return watch::main(&invocation, &stop);
    }
    let started = Instant::now();
    invocation.judge(&invocation.suite()?, started, &stop)
}

/// Unless it names what to judge, `--failed` replays the last run, with the flags that it is given
/// in place of the earlier ones. What was hidden stays hidden in any case.
fn add_last_run(paths: &mut Vec<PathBuf>, given: &mut Vec<Assignment>) {
    let LastRun { paths: last_paths, mut flags } = Failures::load().last_run;
    let names_a_solver = given.iter().any(|flag| flag.names_a_solution() || flag.key == "problem");
    if paths.is_empty() && !names_a_solver {
        paths.extend(last_paths.into_iter().map(PathBuf::from));
        flags.retain(|earlier| !given.iter().any(|flag| flag.overrules(earlier)));
        announce(paths, &flags);
    } else {
        flags.retain(|flag| flag.key == "hide");
    }
    given.splice(..0, flags);
}

fn announce(paths: &[PathBuf], flags: &[Assignment]) {
    let mut argv = Vec::from_iter(paths.iter().map(|path| as_argument(path)));
    argv.extend(flags.iter().flat_map(Assignment::shown_argv));
    if !argv.is_empty() {
        let mut console = Console::stderr();
        console.line(
            console.faint(&format!("as last time: gavel {}", crate::os::join_command(&argv))),
        );
    }
}
