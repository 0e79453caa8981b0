//! The report for people: results as they come, then a table and a summary.

mod console;
mod contest;
mod live;
mod progress;
mod screen;
mod table;

pub use console::Console;
pub use live::{Terminal, Volume};
pub use progress::Progress;
