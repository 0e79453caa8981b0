//! The Linux launcher, which confines with Landlock and seccomp.
//!
//! A launcher is a small process of gavel's own binary, one for each worker. It exists because
//! a child inherits its parent's peak memory figure, because a seccomp filter is too slow to
//! install for each case, and because something must outlive a `kill -9` of gavel to clean up.
//! It gives up its capabilities and installs the filter once. For each job it starts the program
//! in a new process group and Landlock domain, watches the group, kills what is left, and replies.
#![allow(unsafe_code)]

mod attached;
mod census;
mod channel;
mod filter;
mod guard;
mod launcher;
mod namespace;
mod pair;
mod ruleset;
mod server;
mod spawn;
mod system;
mod warm;
mod watch;
mod work_dir;

pub use attached::run_attached;
pub use launcher::{Launcher, Sandbox, SandboxError};
pub use pair::{Party, run_pair};
pub use ruleset::system_paths;
pub use server::{LAUNCHER_NAME, serve};
pub use system::{free_space, inherited_limit};
pub use warm::{NATIVE_HOOK, NATIVE_REQUEST, PYTHON_HOOK};
pub use work_dir::WorkDir;
