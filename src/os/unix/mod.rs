//! Linux, macOS and other Unix systems.

mod executable;
mod file;
mod file_system;
mod path;
mod process;
mod terminal;

pub use executable::*;
pub use file::*;
pub use file_system::*;
pub use path::*;
pub use process::*;
pub use terminal::*;
