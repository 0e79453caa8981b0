//! The grid problem: count, list and draw the routes that spell a phrase. See [`Puzzle`].

mod answer;
mod draw;
mod generate;
mod parse;
mod puzzle;
mod routes;

pub use generate::generate;
pub use puzzle::Puzzle;
