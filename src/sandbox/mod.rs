//! Runs a program under limits and, on Linux, confinement.
//!
//! A [`Sandbox`] makes [`Launcher`]s. A launcher is given a [`Job`] and a [`Policy`], and answers
//! with [`Finished`]. The files here define those messages, and know no platform.
//!
//! There are two launchers: that of `linux`, which confines, and the `plain` one, which only
//! limits. The `system` is `unix` or `windows`. It has the pipes that both need, and the tree of
//! processes that the plain launcher watches.

// Only Linux has a use for all that the messages can say.
#![cfg_attr(any(not(target_os = "linux"), feature = "portable"), allow(dead_code))]

mod attached;
mod dialogue;
mod job;
mod pair;
mod policy;
mod shortage;
mod single;
mod view;
mod work_dir;

#[cfg_attr(all(target_os = "linux", not(feature = "portable")), path = "linux/mod.rs")]
#[cfg_attr(any(not(target_os = "linux"), feature = "portable"), path = "plain/mod.rs")]
mod launch;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub use attached::run_attached;
pub use dialogue::{Dialogue, Speaker};
pub use job::{
    Ending, Finished, Job, Limit, Limits, PairFinished, Resource, Status, Stderr, Stream,
};
pub use launch::{Launcher, Sandbox, serve, system_paths};
pub use pair::{Party, run_pair};
pub use policy::{Policy, Profile};
pub use shortage::Shortage;
pub use view::{Cover, View};
pub use work_dir::WorkDir;

/// The `argv[0]` that makes gavel a launcher. It lacks the word "gavel", so that `pkill gavel`
/// leaves the launchers to clean up.
pub const LAUNCHER_NAME: &str = "judge-launcher";
/// Python's side of a warm start. It must be found as `sitecustomize.py` through `PYTHONPATH`.
pub const PYTHON_HOOK: &str = include_str!("linux/warm.py");
/// The side of C and C++. It must be linked in, and find [`NATIVE_REQUEST`] set to 1.
pub const NATIVE_HOOK: &str = include_str!("linux/warm.c");
pub const NATIVE_REQUEST: &str = "GAVEL_WARM";

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("{}", launch::WHY_UNCONFINED)]
    Unsupported,
    #[error("cannot make a temporary folder; check TMPDIR: {0}")]
    NoFolder(std::io::Error),
}
