//! Runs a program on gavel's own standard streams.
//!
//! The program never gets the user's descriptors: with the terminal, it could read what is typed
//! for the shell, or make the terminal answer with input. Threads copy between those and its own.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use super::launch::input_file;
use super::pair::Party;
use super::system::{self, AsHandle, handle};

use crate::sandbox::job::{Finished, Job, Stderr};
use crate::stop::Stop;
use crate::text::{Blob, Defused};

/// The way from one of a program's output streams to one of gavel's.
struct Outlet {
    theirs: File,
    ours: File,
    is_for_terminal: bool,
    /// Where the program's end is a terminal, its path.
    terminal: Option<PathBuf>,
}

impl Outlet {
    /// A program flushes each line only if it writes to a terminal, so it gets one of its own.
    fn to(stream: &(impl IsTerminal + AsHandle)) -> io::Result<Outlet> {
        let is_for_terminal = stream.is_terminal();
        if is_for_terminal && let Some((ours, theirs, path)) = system::terminal_like(stream)? {
            return Ok(Outlet { theirs, ours, is_for_terminal, terminal: Some(path) });
        }
        let (ours, theirs) = system::pipe_of_files()?;
        Ok(Outlet { theirs, ours, is_for_terminal, terminal: None })
    }
}

/// Without an `input`, the program reads gavel's standard input. Its standard error goes to gavel's
/// only if the job says that one is given.
pub fn run_attached(party: Party, input: Option<&Blob>, stop: &Stop) -> io::Result<Finished> {
    let stdin = match input {
        Some(input) => input_file(input)?,
        None => {
            let (theirs, ours) = system::pipe_of_files()?;
            // It may wait for the user until gavel exits, so it is never joined.
            std::thread::spawn(|| relay(io::stdin(), ours));
            theirs
        }
    };
    let stdout = Outlet::to(&io::stdout())?;
    // Two streams that end in one place keep their order only if they share the way.
    let kind = match party.job.stderr {
        Stderr::Given if system::outputs_share_a_file()? => Stderr::Joined,
        kind => kind,
    };
    let stderr = (kind == Stderr::Given).then(|| Outlet::to(&io::stderr())).transpose()?;
    let outlets = [Some(&stdout), stderr.as_ref()].into_iter().flatten();
    let terminals = outlets.clone().filter_map(|outlet| outlet.terminal.clone());
    let policy = party.policy.map(|policy| policy.with_writable(terminals));
    let mut descriptors = vec![handle(&stdin)];
    descriptors.extend(outlets.map(|outlet| handle(&outlet.theirs)));

    let job = Job { is_piped: true, stderr: kind, ..party.job };
    party.launcher.start(job, policy.as_ref(), &descriptors)?;
    std::thread::scope(|scope| {
        let streams: [Box<dyn Write + Send>; 2] = [Box::new(io::stdout()), Box::new(io::stderr())];
        for (outlet, stream) in [Some(stdout), stderr].into_iter().flatten().zip(streams) {
            let Outlet { theirs, ours, is_for_terminal, .. } = outlet;
            drop(theirs);
            scope.spawn(move || match is_for_terminal {
                true => relay(ours, Defused::new(stream)),
                false => relay(ours, stream),
            });
        }
        party.launcher.wait(stop)
    })
}

/// Passes each piece on as it comes, until either side ends.
fn relay(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = from.read(&mut buffer)? {
        to.write_all(&buffer[..count])?;
        to.flush()?;
    }
    Ok(())
}
