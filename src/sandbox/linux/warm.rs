//! A warm parent: a program that has started, confined, and waits to fork for each case.
//!
//! It talks to the launcher on descriptor 3. It sends one byte when it is ready. For each case it
//! receives three descriptors, and replies with four 64-bit integers: the fork's wait status, CPU
//! microseconds and peak KiB, and whether it left a process behind.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::channel;
use super::spawn::{Child, kill};
use super::watch::{ProcessGroup, Watch};
use crate::sandbox::job::Job;
use crate::sandbox::system::wait_for;

/// Forks share their parent's hash seed and address layout, so each parent serves only a few.
const FORKS_OF_A_PARENT: u32 = 32;

pub(super) struct WarmParent {
    pub policy: Option<u64>,
    pub job: Job,
    child: Child,
    socket: UnixStream,
    forks: u32,
}

impl WarmParent {
    pub fn new(policy: Option<u64>, job: Job, child: Child, socket: UnixStream) -> WarmParent {
        WarmParent { policy, job, child, socket, forks: 0 }
    }

    /// Returns `None`, having ended the program, if its hook does not answer.
    pub fn wait_until_ready(
        self,
        watch: &mut Watch,
        gavel: &UnixStream,
    ) -> io::Result<Option<Self>> {
        watch.until(
            ProcessGroup { leader: self.child.pid, is_warm: false },
            self.socket.as_fd(),
            gavel,
        )?;
        if watch.finished.stopped_by.is_none() && (&self.socket).read_exact(&mut [0]).is_ok() {
            return Ok(Some(self));
        }
        self.end();
        Ok(None)
    }

    /// Runs one case. Returns the parent if it is fit for another, and otherwise ends it.
    pub fn run(
        mut self,
        stdio: &[BorrowedFd],
        watch: &mut Watch,
        gavel: &UnixStream,
    ) -> io::Result<Option<Self>> {
        let group = ProcessGroup { leader: self.child.pid, is_warm: true };
        self.forks += 1;
        let is_fit = self.fork(group, stdio, watch, gavel);
        if matches!(is_fit, Ok(true)) && self.forks < FORKS_OF_A_PARENT {
            return Ok(Some(self));
        }
        watch.end(group);
        is_fit.map(|_| None)
    }

    /// Returns whether the fork ended by itself and left nothing running.
    fn fork(
        &self,
        group: ProcessGroup,
        stdio: &[BorrowedFd],
        watch: &mut Watch,
        gavel: &UnixStream,
    ) -> io::Result<bool> {
        const COULD_NOT_FORK: u64 = u64::MAX;
        channel::send_bytes(&self.socket, b"!", stdio)?;
        watch.until(group, self.socket.as_fd(), gavel)?;
        if watch.finished.stopped_by.is_some() {
            return Ok(false);
        }
        match self.reply() {
            // The parent blocks every signal that it can, so the fork has killed its whole group.
            None => Ok(false),
            Some([COULD_NOT_FORK, ..]) => Err(io::Error::other("no more processes can be started")),
            Some([status, cpu_micros, peak_kib, left_a_process]) => {
                watch.finished.status =
                    watch.count(status as i32, Duration::from_micros(cpu_micros), peak_kib);
                Ok(left_a_process == 0)
            }
        }
    }

    fn reply(&self) -> Option<[u64; 4]> {
        let mut numbers = [[0; 8]; 4];
        let length = (&self.socket).read(numbers.as_flattened_mut()).ok()?;
        (length == size_of_val(&numbers)).then(|| numbers.map(u64::from_ne_bytes))
    }

    pub fn end(self) {
        kill(-self.child.pid.as_raw_pid());
        while wait_for(-self.child.pid.as_raw_pid()).is_some() {}
    }
}
