//! Decides whether an output is right: by [`Comparison`] with an answer, or by what a checker's
//! [`Reply`] means in its [`Protocol`].

mod breakdown;
mod compare;
mod diff;
mod difference;
mod excerpt;
mod number;
mod prompt;
mod protocol;
mod reply;
mod ruling;
mod testlib;

pub use compare::{Comparison, Spacing};
pub use excerpt::{head, head_of_input};
pub use number::Tolerance;
pub use prompt::prompt_in;
pub use protocol::Protocol;
pub use reply::{Feedback, Reply};
pub use ruling::{Ruling, Score, ScoreUnit};
