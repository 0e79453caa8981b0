//! Searches for an input on which a solution fails ([`Search`]), and makes it small ([`smallest`]).

mod search;
mod shrink;
mod simpler;

pub use search::{Bounds, Finding, Generator, Search, Setback};
pub use shrink::smallest;
