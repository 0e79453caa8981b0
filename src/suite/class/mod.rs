//! A class: the students in a folder or a zip, and which of their files are for which exercise.

mod exercise;
mod names;
mod roster;

pub use exercise::{Claim, Exercise};
pub use roster::{Class, Part, Student};
