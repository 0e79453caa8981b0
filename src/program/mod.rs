//! From a program as it was named to a [`Program`] that can be run: its language, its own files,
//! its toolchain, the build and the build cache.

mod access;
mod build;
mod cache;
mod cargo;
mod compile;
mod java;
mod language;
mod precompiled;
mod prepare;
mod probe;
mod ready;
mod recipe;
mod runnable;
mod seal;
mod sources;
mod toolchain;
mod units;

pub use access::sandbox_hint;
pub use cache::Cache;
pub use language::{is_code, is_source_file};
pub use prepare::{Unready, Workshop};
pub use runnable::Program;
pub use sources::anchored;
