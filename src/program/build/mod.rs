//! Runs a compiler confined and limited, and keeps what it made in the cache.

mod depfile;
mod dir;
mod precompiled;
mod step;

pub use dir::{BuildDir, WARNINGS_FILE};
pub use precompiled::PrecompiledHeader;
pub use step::{BuildStep, SharedCodeUse};
