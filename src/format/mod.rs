//! A short description of a problem's input.
//!
//! `syntax` turns its text into a [`Format`], and `print` turns that back. A format can `read` an
//! input, `generate` one, and make one `simpler`. It can `widen` its bounds to hold more inputs,
//! and `guess` finds one for inputs that have none.

mod expr;
mod generate;
mod graph;
mod guess;
mod model;
mod print;
mod read;
mod scanner;
mod simpler;
mod sub_cases;
mod syntax;
mod widen;

#[cfg(test)]
mod tests;

pub use generate::Scale;
pub use model::Format;
pub use scanner::SyntaxError;
pub use sub_cases::SubCases;
