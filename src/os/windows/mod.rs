//! Windows. Each name is described where `unix` defines it.
#![allow(unsafe_code)]

mod executable;
mod file;
mod path;
mod process;
mod terminal;

pub use executable::*;
pub use file::*;
pub use path::*;
pub use process::*;
pub use terminal::*;
