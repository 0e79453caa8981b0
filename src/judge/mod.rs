//! Runs solutions on cases.
//!
//! A [`Plan`] lists the tasks: which solution runs on which case. A [`Session`] builds their
//! programs. [`run`] has one [`Worker`] a core, and the `board` gives each its next build or task.
//! Each solution's tasks form a `lane`, which skips those that a failure has made needless. The
//! `sequence` puts the results back in order, as one stream of [`Event`]s.
//!
//! For each task, `dispatch` has a package's data checked (`validation`), looks for a result to
//! reuse (`memory`) or a run to share (`twins`), and makes a [`Trial`] of the case's files. Each
//! worker starts its programs through a `runner` of its own.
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

mod attached;
mod attempt;
mod blame;
mod board;
mod builtin;
mod calibrate;
mod checker;
mod digest;
mod dispatch;
mod event;
mod evidence;
mod execute;
mod file_io;
mod grader;
mod helpers;
mod interaction;
mod lane;
mod limits;
mod machine_fault;
mod memory;
mod own_output;
mod passes;
mod plan;
mod runner;
mod schedule;
mod score;
mod sequence;
mod session;
mod stderr;
mod sub_case;
mod task;
mod trial;
mod twins;
mod validation;
mod warm;
mod worker;

pub use dispatch::{Hooks, Outcome};
pub use event::{Event, Listener};
pub use memory::Remembering;
pub use plan::{Choice, Plan, Selection, ShardChoice};
pub use schedule::run;
pub use session::{Evidence, Session};
pub use task::Task;
pub use trial::{JudgeError, Trial};
pub use worker::Worker;
