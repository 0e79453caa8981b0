//! The built-in problems: parse, solve, draw, generate and shrink. No files and no processes.
//! [`Problem`] is the way in.

mod deadline;
mod grid;
mod problem;
mod spider;

pub use deadline::{Deadline, Halt};
pub use problem::{Instance, Problem, spans};
