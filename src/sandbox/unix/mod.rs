//! Pipes, limits and processes on any Unix system.
#![allow(unsafe_code)]

mod limits;
mod streams;
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
mod tree;

use std::time::Duration;

pub use limits::*;
pub use streams::*;
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
pub use tree::Tree;

use super::job::Status;
use crate::os::Signal;

#[cfg(target_os = "linux")]
const ANY_KIND: libc::c_int = libc::__WALL;
#[cfg(not(target_os = "linux"))]
const ANY_KIND: libc::c_int = 0;
/// How many of the units of `ru_maxrss` make a KiB.
const UNITS_IN_KIB: u64 = if cfg!(target_os = "macos") { 1024 } else { 1 };

/// Reaps one child, or one of a group if `target` is negative: its status, CPU time and peak KiB.
pub fn wait_for(target: i32) -> Option<(i32, Duration, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, and both pointers are valid for the call.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(target, &mut status, ANY_KIND, &mut usage), usage)
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    (pid > 0).then(|| {
        (status, time(usage.ru_utime) + time(usage.ru_stime), usage.ru_maxrss as u64 / UNITS_IN_KIB)
    })
}

pub fn status_of(wait_status: i32) -> Status {
    if libc::WIFEXITED(wait_status) {
        Status::Exited(libc::WEXITSTATUS(wait_status))
    } else {
        Status::Signalled(Signal(libc::WTERMSIG(wait_status)))
    }
}
