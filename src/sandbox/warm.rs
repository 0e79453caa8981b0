//! A program that has started, confined, and waits to fork for each case.
//!
//! The launcher sends it a case's three descriptors on descriptor 3. It replies with the fork's
//! wait status, CPU microseconds and peak KiB, as 64-bit integers.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::channel;
use super::job::Job;
use super::spawn::{Child, kill};
use super::watch::{Group, Watch};

/// Python's side. It must be found as `sitecustomize.py` through `PYTHONPATH`.
pub const PYTHON_HOOK: &str = include_str!("warm.py");
/// The side of C and C++. It must be linked in, and find [`NATIVE_REQUEST`] set to 1.
pub const NATIVE_HOOK: &str = include_str!("warm.c");
pub const NATIVE_REQUEST: &str = "GAVEL_WARM";

pub(super) struct Waiting {
    pub policy: Option<u64>,
    pub job: Job,
    pub child: Child,
    pub socket: UnixStream,
}

impl Waiting {
    /// Runs one case. Returns the program if it is fit for another; otherwise it is ended, and
    /// the case counts as killed.
    pub fn run(self, stdio: &[BorrowedFd], watch: &mut Watch, gavel: BorrowedFd) -> io::Result<Option<Self>> {
        let group = Group { leader: self.child.pid, is_warm: true };
        if channel::send_bytes(&self.socket, b"!", stdio).is_ok() {
            watch.until(group, self.socket.as_fd(), gavel)?;
            if watch.finished.stopped_by.is_none()
                && let Some([status, cpu_micros, peak_kib]) = self.reply()
            {
                watch.finished.status =
                    watch.count(status as i32, Duration::from_micros(cpu_micros), peak_kib);
                return Ok(Some(self));
            }
        }
        watch.end(group);
        Ok(None)
    }

    fn reply(&self) -> Option<[u64; 3]> {
        let mut numbers = [[0; 8]; 3];
        let length = (&self.socket).read(numbers.as_flattened_mut()).ok()?;
        (length == size_of_val(&numbers)).then(|| numbers.map(u64::from_ne_bytes))
    }

    pub fn end(self) {
        kill(-self.child.pid.as_raw_pid());
        while super::watch::wait_for(-self.child.pid.as_raw_pid()).is_some() {}
    }
}
