//! What gavel needs from the operating system, apart from running programs.
//!
//! Each platform has one folder that provides the same names. Outside this module and `sandbox`,
//! no code calls the system in a way that only one platform has.

mod common;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use common::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
