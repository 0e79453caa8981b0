//! A Python interpreter that has started, confined like the solution, and forks for each case.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::channel;
use super::job::Job;
use super::spawn::Child;
use super::watch::{Group, Watch};

/// The interpreter's side. It must be found as `sitecustomize.py` through `PYTHONPATH`.
pub const PYTHON_HOOK: &str = include_str!("warm.py");

pub(super) struct Interpreter {
    pub policy: u64,
    pub job: Job,
    pub child: Child,
    pub socket: UnixStream,
}

impl Interpreter {
    /// Runs one case. Returns the interpreter if it is fit for another; otherwise it is ended,
    /// and the case counts as killed.
    pub fn run(self, stdio: &[BorrowedFd], watch: &mut Watch, gavel: BorrowedFd) -> io::Result<Option<Self>> {
        let group = Group { leader: self.child.pid, leader_counts: false };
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
        let mut line = [0; 128];
        let length = (&self.socket).read(&mut line).ok()?;
        let numbers = str::from_utf8(&line[..length]).ok()?.split(' ').map(|number| number.parse().ok());
        numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    pub fn end(self) {
        _ = rustix::process::kill_process_group(self.child.pid, rustix::process::Signal::KILL);
        _ = rustix::process::waitpid(Some(self.child.pid), rustix::process::WaitOptions::empty());
    }
}
