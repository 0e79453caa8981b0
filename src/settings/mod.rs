//! Flags and settings files, and the [`Settings`] that are in force in a folder.
//!
//! `options` defines each setting once, as a flag. Flags, `gavel.toml` files, a package and the
//! user's own file each give a [`Layer`] of assignments to those flags. For each key the strongest
//! layer wins, and the winners are parsed once into typed [`Settings`]. A [`Resolver`] does that
//! for each folder.

mod error;
mod file;
mod language;
mod layer;
mod options;
mod project;
mod resolved;
mod resolver;
mod values;

pub use error::SettingsError;
pub use language::{LanguageOptions, Languages};
pub use layer::{Assignment, Layer, Origin};
pub use options::{
    CompareOptions, JudgingOptions, ListenOptions, Options, ReportOptions, SandboxOptions,
};
pub use project::{
    PathError, Project, anchored, normalized, user_cache_folder, user_settings_file,
};
pub use resolved::{Described, Settings};
pub use resolver::Resolver;
pub use values::{ClassPath, CommandLine, OutputPath, Pattern};
