//! The command line: one file a subcommand. [`main`] parses, dispatches and gives the exit code.

mod command;
mod compare;
mod failures;
mod list;
mod merge;
mod record;
mod rerun;
mod run;
mod solve;
mod stress;
mod targets;
mod typed;
mod watch;

pub use command::main;
