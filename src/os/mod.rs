//! What gavel needs from the operating system, apart from running programs.
//!
//! Each platform has one folder that provides the same names. Outside this module and `sandbox`,
//! no code knows which system it runs on.

mod unix;

pub use unix::*;
