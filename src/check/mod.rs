//! Decides whether an output is right: [`Comparison`] against an answer, or a checker's reply.

mod compare;
mod difference;
mod number;
mod reply;

pub use compare::{Comparison, Spacing};
pub use difference::head;
pub use number::Tolerance;
pub use reply::{Feedback, Protocol, Ruling, Score};
