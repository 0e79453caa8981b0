//! Runs solutions on cases. [`Worker::judge`] judges one case, for every command; [`Judge`]
//! prepares the programs and spreads a [`Plan`] over the workers, as one stream of [`Event`]s.

mod blame;
mod builtin;
mod calibrate;

mod digest;

mod execute;
mod interact;
mod machine_fault;
mod own_output;
mod plan;
mod schedule;
mod score;
mod session;
mod task;
mod tools;
mod trial;
mod warm;
mod words;

pub use plan::{Choice, Plan, Selection, ShardChoice, Task, problem_of};
pub use schedule::{Hooks, Outcome};
pub use session::{Event, Evidence, Judge, Listener, Machine};
pub use trial::{Trial, Worker};
