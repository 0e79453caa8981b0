//! The Linux launcher, which confines with Landlock and seccomp.
//!
//! A launcher is a small process of gavel's own binary, one for each worker. It exists because
//! a child inherits its parent's peak memory figure, because a seccomp filter is too slow to
//! install for each case, and because something must outlive a `kill -9` of gavel to clean up.
//! It gives up its capabilities and installs the filter once. For each job it starts the program
//! in a new process group and Landlock domain, watches the group, kills what is left, and replies.
#![allow(unsafe_code)]

mod census;
mod channel;
mod filter;
mod guard;
mod launcher;
mod namespace;
mod ruleset;
mod server;
mod spawn;
mod system;
mod warm;
mod watch;

pub(super) use launcher::wait_for_either;
pub use launcher::{Launcher, Sandbox};
pub use ruleset::system_paths;
pub use server::serve;
pub(super) use system::{current_core, memory_file as output_file, sealed_file as input_file};

/// Whether `blocked_on` is known, and not only supposed of a program that is still.
pub(super) const SEES_WAITS: bool = true;
pub(super) const WHY_UNCONFINED: &str =
    "this kernel cannot enforce the sandbox: it needs Landlock (Linux 5.13 or later)";
