//! Runs a program on gavel's own standard streams.
//!
//! The program never gets the user's descriptors: with the terminal, it could read what is typed
//! for the shell, or make the terminal answer with input. Threads copy between those and its own.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use super::pair::Party;
use super::system::sealed_file;
use crate::os;
use crate::sandbox::job::{Finished, Job, Stderr};
use crate::stop::Stop;
use crate::text::{Blob, Defused};

/// The way from one of a program's output streams to one of gavel's.
struct Outlet {
    theirs: OwnedFd,
    ours: File,
    /// Where the program's end is a terminal, its path.
    terminal: Option<PathBuf>,
}

impl Outlet {
    /// A program flushes each line only if it writes to a terminal, so it gets one of its own.
    fn to(stream: &(impl IsTerminal + AsFd)) -> io::Result<Outlet> {
        if !stream.is_terminal() {
            let (ours, theirs) = io::pipe()?;
            let ours = OwnedFd::from(ours).into();
            return Ok(Outlet { theirs: theirs.into(), ours, terminal: None });
        }
        let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        pty::grantpt(&ours)?;
        pty::unlockpt(&ours)?;
        let path = os::path(pty::ptsname(&ours, Vec::new())?.as_bytes()).to_owned();
        let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs = rustix::fs::open(&path, flags, Mode::empty())?;
        let mut modes = termios::tcgetattr(&theirs)?;
        modes.make_raw();
        termios::tcsetattr(&theirs, OptionalActions::Now, &modes)?;
        termios::tcsetwinsize(&theirs, termios::tcgetwinsize(stream)?)?;
        Ok(Outlet { theirs, ours: ours.into(), terminal: Some(path) })
    }
}

/// Without an `input`, the program reads gavel's standard input. Its standard error goes to gavel's
/// only if the job says that one is given.
pub fn run_attached(party: Party, input: Option<&Blob>, stop: &Stop) -> io::Result<Finished> {
    let stdin: OwnedFd = match input {
        Some(input) => sealed_file(input)?.into(),
        None => {
            let (theirs, ours) = io::pipe()?;
            // It may wait for the user until gavel exits, so it is never joined.
            std::thread::spawn(|| relay(io::stdin(), ours));
            theirs.into()
        }
    };
    let stdout = Outlet::to(&io::stdout())?;
    // Two streams that end in one place keep their order only if they share the way.
    let kind = match party.job.stderr {
        Stderr::Given if share_a_file()? => Stderr::Joined,
        kind => kind,
    };
    let stderr = (kind == Stderr::Given).then(|| Outlet::to(&io::stderr())).transpose()?;
    let outlets = [Some(&stdout), stderr.as_ref()].into_iter().flatten();
    let terminals = outlets.clone().filter_map(|outlet| outlet.terminal.clone());
    let policy = party.policy.map(|policy| policy.with_writable(terminals));
    let mut descriptors = vec![stdin.as_fd()];
    descriptors.extend(outlets.map(|outlet| outlet.theirs.as_fd()));

    let job = Job { is_piped: true, stderr: kind, ..party.job };
    party.launcher.start(job, policy.as_ref(), &descriptors)?;
    std::thread::scope(|scope| {
        let streams: [Box<dyn Write + Send>; 2] = [Box::new(io::stdout()), Box::new(io::stderr())];
        for (outlet, stream) in [Some(stdout), stderr].into_iter().flatten().zip(streams) {
            let Outlet { theirs, ours, terminal } = outlet;
            drop(theirs);
            scope.spawn(move || match terminal {
                Some(_) => relay(ours, Defused::new(stream)),
                None => relay(ours, stream),
            });
        }
        party.launcher.wait(stop)
    })
}

fn share_a_file() -> io::Result<bool> {
    let [stdout, stderr] = [rustix::fs::fstat(io::stdout())?, rustix::fs::fstat(io::stderr())?];
    Ok((stdout.st_dev, stdout.st_ino) == (stderr.st_dev, stderr.st_ino))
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
