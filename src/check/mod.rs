//! Decides whether an output is right: [`Comparison`] against an answer, or a checker's reply.

mod breakdown;
mod compare;
mod difference;
mod number;
mod reply;
mod testlib;

pub use compare::{Comparison, Spacing};
pub use difference::head;
pub use number::Tolerance;
pub use reply::{Feedback, Protocol, Reply, Ruling, Score, ScoreUnit};
