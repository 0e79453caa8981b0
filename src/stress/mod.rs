//! Searches for an input on which a solution fails ([`Search`]), and makes it small ([`smallest`]).

mod search;
mod seeding;
mod shrink;
mod simpler;

pub use search::{Bounds, Finding, Generator, Search, Setback};
pub use seeding::{SeedFault, SeedProbe};
pub use shrink::{SHRINKING_TIME, smallest};
