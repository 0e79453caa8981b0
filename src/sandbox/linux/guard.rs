//! Keeps inside a job the calls that name a process or a thread: those that set its priority or
//! cores and, before Linux 6.12, those that send it a signal.
//!
//! A seccomp filter cannot tell which processes belong to the job. So it pauses each such call,
//! and the launcher decides. See seccomp_unotify(2).

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::process::Pid;

use super::filter;

/// Readable while a program waits for a decision.
pub(super) struct Guard(OwnedFd);

impl Guard {
    /// Fails if a container or WSL already listens to this process's filters: only one may.
    pub fn install(covers_signals: bool) -> io::Result<Guard> {
        filter::pause_targeted_calls(covers_signals).map(Guard)
    }

    /// Lets one paused call go on if its target is in `group`, and refuses it otherwise.
    pub fn decide(&self, group: Pid) {
        let listener = self.0.as_raw_fd();
        // SAFETY: the notification is plain integers, and the kernel wants it zeroed.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request fills in one `seccomp_notif`.
        if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } < 0 {
            // The caller has died since.
            return;
        }
        let mut decision = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        let target = call.data.args[filter::target_argument(call.data.nr.into()) as usize];
        match check_target(target as i32, group.as_raw_pid()) {
            Ok(()) => decision.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Err(errno) => decision.error = -errno,
        }
        // SAFETY: this request reads one `seccomp_notif_resp`.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut decision) };
    }
}

impl AsFd for Guard {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// `target` is as for kill(2), or a thread's id. `Err` is the errno to fail with.
fn check_target(target: i32, group: i32) -> Result<(), i32> {
    let group_of_target = match target {
        0 => group,
        ..0 => target.wrapping_neg(),
        // SAFETY: `getpgid` takes and returns an integer.
        _ => unsafe { libc::getpgid(target) },
    };
    match group_of_target {
        -1 => Err(libc::ESRCH),
        _ if group_of_target == group => Ok(()),
        _ => Err(libc::EPERM),
    }
}
