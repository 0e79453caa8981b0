//! The built-in problems: parse, solve, draw, generate and shrink. No files and no processes.
//! [`Problem`] is the way in.

mod grid;
mod pace;
mod problem;
mod spider;

pub use pace::{Halt, Pace};
pub use problem::{Instance, Problem, spans};
