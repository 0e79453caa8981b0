//! From a program as it was named to a [`Program`] that can be run.
//!
//! It takes two steps. The `planner` works out what the program is: its `entry`, its language and
//! its own `files`. That gives a `BuildPlan`, and builds nothing. The [`Builder`] then follows the
//! plan. Every compiler runs as a confined, cached `build` step, and what differs between compilers
//! is in `languages`.
//!
//! A submission is built and run from a private copy, and has nothing else. The user's own program
//! stays where it is, and may read the project's code.

mod additions;
mod build;
mod builder;
mod cache;
mod context;
mod entry;
mod error;
mod files;
mod languages;
mod libraries;
mod plan;
mod planner;
mod prebuilt;
mod precompiler;
mod probe;
mod runnable;
mod seal;
mod search_path;
mod site;
mod source;
mod student;
mod template;
mod toolchain;
mod version_managers;

pub use builder::Builder;
pub use cache::{Cache, Key};
pub use context::{Machine, MachineError};
pub use error::{NotRunnable, PrepareError, SANDBOX_ADVICE, SetupError, looks_refused};

pub use languages::table::{is_code, is_source_file};
pub use precompiler::{PRECOMPILER_FLAG, precompile};
pub use source::source_text;

pub use runnable::Program;
