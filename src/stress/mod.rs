//! Searches for an input on which a solution fails, and makes it small. See [`Search`].

mod search;
mod shrink;
mod simpler;

pub use search::{Bounds, Finding, Found, Search};
