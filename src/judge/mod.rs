//! Runs solutions on cases.
//!
//! A [`Plan`] lists the tasks: which solution runs on which case. A [`Session`] prepares their
//! programs. [`run`] then spreads the tasks over one [`Worker`] a core, and puts the results back
//! in order, as one stream of [`Event`]s. For each task, `dispatch` reads the case's files and
//! makes a [`Trial`] of them. Each worker starts its programs through a `runner` of its own.
//!
//! A worker judges one [`Trial`] at a time, for every command:
//!
//! 1. `helpers` validates the input, and has the reference answer it if nothing else does.
//! 2. `attempt` runs the solution once (`execute`, `builtin` or `interaction`). `limits` turns the
//!    way it ended into a verdict. A clean run's output is then compared or given to the `checker`,
//!    and `score` scores it.
//! 3. `worker` decides whether that attempt stands. It repeats one that a `warm` start or a busy
//!    machine may have changed, and `machine_fault` makes a JE of what the machine may have caused.
//! 4. `evidence` adds the excerpts that reports show.

mod attempt;
mod blame;
mod builtin;
mod calibrate;
mod checker;
mod digest;
mod dispatch;
mod event;
mod evidence;
mod execute;
mod helpers;
mod interaction;
mod limits;
mod machine_fault;
mod own_output;
mod plan;
mod runner;
mod schedule;
mod score;
mod session;
mod stderr;
mod task;
mod trial;
mod warm;
mod worker;

pub use dispatch::{Hooks, Outcome};
pub use event::{Event, Listener};
pub use plan::{Choice, Plan, Selection, ShardChoice};
pub use schedule::run;
pub use session::{Evidence, Session};
pub use task::Task;
pub use trial::{JudgeError, Trial};
pub use worker::Worker;
