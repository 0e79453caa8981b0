//! Problem packages. Each format is a row of `FORMATS` and a reader that returns a [`Package`].

mod error;
mod formats;
mod kattis;
mod model;
mod polygon;

pub use error::PackageError;
pub use formats::is_package_setting;
pub(super) use formats::{format_at, read};
pub use model::{CaseArguments, Conventions, HelperLimits, Scoring, Subject, Timing};
pub(super) use model::{Package, PackageCase, Submission};

pub fn is_package(folder: &std::path::Path) -> bool {
    format_at(folder).is_some()
}
