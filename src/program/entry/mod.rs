//! Which of a folder's sources is the program's entry.
//!
//! A `Survey` reads the sources, and `choice` weighs the evidence: a `manifest`, a `main`, and who
//! imports whom. Where that leaves two candidates, the answer is both, and never one of them.

mod choice;
pub mod doubt;
mod manifest;
mod names;
mod survey;

pub use choice::{candidates, candidates_for_grader, named};

pub use names::{Purpose, is_copy_of, is_named_main};
pub use survey::{SourceFile, Survey};
