//! Runs a program under limits and confinement. [`Launcher`] is the way in. This is the only
//! code that is specific to Linux, and the only unsafe code.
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
mod job;
mod launcher;
mod pipe;
mod policy;
mod server;
mod shortage;
mod signals;
mod spawn;
mod system;
mod warm;
mod watch;
mod work_dir;

pub use job::{Finished, Job, Limit, Limits, Status, Stream};
pub use launcher::{Launcher, Sandbox};
pub use pipe::{has_no_writer, large_pipe};
pub use policy::{Policy, Profile, system_paths};
pub use server::{LAUNCHER_NAME, serve};
pub use shortage::Shortage;
pub use system::{links_statically, memory_file, private_folder, sealed_file, thread_cpu_time};
pub use warm::{NATIVE_HOOK, NATIVE_REQUEST, PYTHON_HOOK};
pub use work_dir::WorkDir;
