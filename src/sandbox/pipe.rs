//! The pipes between a solution and an interactor.

use std::io::{self, PipeReader, PipeWriter};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// As in problemtools. It decides how far one side can write ahead before both are stuck.
const CAPACITY: usize = 1 << 20;

/// Also returns whether the kernel granted the full size.
pub fn large_pipe() -> io::Result<(PipeReader, PipeWriter, bool)> {
    let (reader, writer) = io::pipe()?;
    let is_large = rustix::pipe::fcntl_setpipe_size(&writer, CAPACITY).is_ok();
    Ok((reader, writer, is_large))
}

pub fn has_no_writer(pipe: &PipeReader) -> bool {
    let mut waiting = [PollFd::new(pipe, PollFlags::IN)];
    poll(&mut waiting, Some(&Timespec::default())).is_ok()
        && waiting[0].revents().contains(PollFlags::HUP)
}
