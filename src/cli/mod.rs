//! The command line: one file a subcommand. [`main`] parses, dispatches and gives the exit code.

mod add;
mod command;
mod compare;
mod exec;
mod failures;
mod findings;
mod format;
mod generate;
mod invocation;
mod keep;
mod list;
mod listen;
mod merge;
mod record;
mod rerun;
mod run;
mod solve;
mod stress;
mod targets;

mod watch;
mod watched;
mod watcher;

pub use command::main;
