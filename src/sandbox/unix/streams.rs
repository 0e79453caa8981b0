//! Pipes and terminals.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
pub use std::os::fd::{AsFd as AsHandle, BorrowedFd as Handle};
use std::path::PathBuf;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use crate::os;
use crate::sandbox::pair::PipeState;

pub fn handle(stream: &impl AsHandle) -> Handle<'_> {
    stream.as_fd()
}

/// Its reading end, and its writing end.
pub fn pipe_of_files() -> io::Result<(File, File)> {
    io::pipe().map(|(reader, writer)| (OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

/// Also returns whether it holds `capacity` bytes.
#[cfg(target_os = "linux")]
pub fn large_pipe(capacity: usize) -> io::Result<(PipeReader, PipeWriter, bool)> {
    let (reader, writer) = io::pipe()?;
    let is_large = rustix::pipe::fcntl_setpipe_size(&writer, capacity).is_ok();
    Ok((reader, writer, is_large))
}

#[cfg(not(target_os = "linux"))]
pub fn large_pipe(_capacity: usize) -> io::Result<(PipeReader, PipeWriter, bool)> {
    io::pipe().map(|(reader, writer)| (reader, writer, false))
}

pub fn peek(pipe: &PipeReader) -> PipeState {
    let mut waiting = [PollFd::new(pipe, PollFlags::IN)];
    let is_closed = poll(&mut waiting, Some(&Timespec::default())).is_ok()
        && waiting[0].revents().contains(PollFlags::HUP);
    PipeState { has_data: rustix::io::ioctl_fionread(pipe).is_ok_and(|count| count > 0), is_closed }
}

/// A new terminal of the size of `stream`: our end, the program's end, and the path of that.
pub fn terminal_like(stream: &impl AsHandle) -> io::Result<Option<(File, File, PathBuf)>> {
    let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC)?;
    pty::grantpt(&ours)?;
    pty::unlockpt(&ours)?;
    let path = os::path(pty::ptsname(&ours, Vec::new())?.as_bytes()).to_owned();
    let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC;
    let theirs = rustix::fs::open(&path, flags, Mode::empty())?;
    let mut modes = termios::tcgetattr(&theirs)?;
    modes.make_raw();
    termios::tcsetattr(&theirs, OptionalActions::Now, &modes)?;
    termios::tcsetwinsize(&theirs, termios::tcgetwinsize(stream)?)?;

    Ok(Some((ours.into(), theirs.into(), path)))
}

pub fn outputs_share_a_file() -> io::Result<bool> {
    let [stdout, stderr] = [rustix::fs::fstat(io::stdout())?, rustix::fs::fstat(io::stderr())?];
    Ok((stdout.st_dev, stdout.st_ino) == (stderr.st_dev, stderr.st_ino))
}
