//! What gavel needs from the operating system, apart from running programs.
//!
//! Each platform has one folder that provides the same names. Outside this module and `sandbox`,
//! no code calls the system in a way that only one platform has.

mod unix;

pub use unix::*;
