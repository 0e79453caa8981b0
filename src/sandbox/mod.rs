//! Runs a program under limits and confinement.
//!
//! A [`Sandbox`] makes [`Launcher`]s. A launcher is given a [`Job`] and a [`Policy`], and answers
//! with [`Finished`]. The files here define those messages, and know no platform. Each platform has
//! a folder that provides the names which are exported from `linux` below.

mod dialogue;
mod job;
mod linux;
mod policy;
mod shortage;
mod view;

pub use dialogue::{Dialogue, Speaker};
pub use job::{
    Ending, Finished, Job, Limit, Limits, PairFinished, Resource, Status, Stderr, Stream,
};
pub use linux::{
    LAUNCHER_NAME, Launcher, NATIVE_HOOK, NATIVE_REQUEST, PYTHON_HOOK, Party, Sandbox,
    SandboxError, WorkDir, run_attached, run_pair, serve, system_paths,
};
pub use policy::{Policy, Profile};

pub use shortage::Shortage;
pub use view::{Cover, View};
