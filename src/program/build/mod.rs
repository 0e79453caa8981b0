//! Runs a compiler confined and limited, and keeps what it made in the cache.

mod depfile;
mod dir;
mod preamble;
mod precompiled;
mod step;

pub use dir::{BuildDir, PROGRAM, WARNINGS_FILE};
pub use precompiled::{HeaderRecipe, PrecompiledHeader, WantedHeaders};
pub use step::{BuildStep, SharedCodeUse};
