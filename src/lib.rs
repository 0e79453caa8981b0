//! A contest judge. The command line and the file formats are the public interface; this library
//! is internal.
//!
//! Data flows one way: `suite` finds the cases, `program` prepares the programs, `judge` runs
//! them in the `sandbox` and has `check` decide, and `report` shows the `results`.

mod check;
pub mod cli;
mod companion;
mod format;
mod judge;
mod os;
mod problems;
mod program;
mod report;
mod results;
pub mod sandbox;
mod save;
mod settings;
mod stop;
mod stress;
mod suite;
mod text;
