//! Flags and settings files, which share one definition, and the [`Settings`] in force in a folder.

mod file;
mod layers;
mod options;
mod pattern;
mod project;

pub use layers::{Config, Layer, Settings};
pub use options::{
    CheckOptions, ChoiceOptions, CommandLine, CompareOptions, LanguageOptions, LimitOptions,
    Options, ReportOptions, SandboxOptions, SolutionOptions,
};
pub use pattern::Pattern;
pub use project::{Project, normalized, user_folders};
