//! From a program as it was named to a [`Program`] that can be run.
//!
//! It takes two steps. The `planner` works out what the program is: its language, its toolchain and
//! its own `files`. That gives a `BuildPlan`, and builds nothing. The [`Builder`] then follows the
//! plan. Every compiler runs as a confined, cached `build` step, and what differs between compilers
//! is in `languages`.
//!
//! A program's own files are what the sandbox lets it read, what its build is keyed by, and what
//! `--watch` watches.

mod build;
mod builder;
mod cache;
mod context;
mod entry_point;
mod error;
mod files;
mod languages;
mod plan;
mod planner;
mod prebuilt;
mod probe;
mod runnable;
mod seal;
mod search_path;
mod template;
mod toolchain;
mod version_managers;

pub use builder::Builder;
pub use cache::Cache;
pub use context::{Machine, MachineError};
pub use error::{PrepareError, SANDBOX_ADVICE, SetupError, looks_refused};

pub use files::source_text;
pub use languages::table::{is_code, is_source_file};

pub use runnable::Program;
