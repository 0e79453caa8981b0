//! The files that no report may replace.

use std::path::{Path, PathBuf};

use super::case::Case;
use super::file_kind::FileKind;
use super::model::Suite;
use super::pairing::Partner;
use super::programs::ProgramSpec;
use super::walk::{FoundKind, Reach, Walk};
use super::{layout, package};
use crate::os::RealPath;
use crate::settings::Resolver;

const SETTINGS_FILES: [&str; 6] =
    ["gavel.toml", "config.toml", "Cargo.toml", "package.json", "package-lock.json", "pom.xml"];

/// What a file is to the user.
#[derive(Clone, Copy, Debug)]
pub enum Precious {
    Case,
    ProgramFile,
    SettingsFile,
    PackageFile,
    MergeInput,
}

/// The inputs and answers of the cases that lie in one absolute folder, whether or not a run has
/// them.
pub(super) fn case_files_in(folder: &Path, resolver: &mut Resolver) -> Vec<PathBuf> {
    // An answer under `out` is found from the folder that holds `in` too.
    let root = match folder.parent() {
        Some(parent) if layout::is_named_by_word(folder) => parent,
        _ => folder,
    };
    let mut walk = Walk::default();
    walk.search(root, Reach::Beside, resolver);
    let mut files = Vec::new();
    for found in walk.found {
        if let FoundKind::Case(Partner::Answer(answer)) = found.kind {
            files.extend(std::path::absolute(answer));
        }
        files.push(found.path);
    }
    files
}

/// `path` exists, and its folder is canonical. `is_report` says that gavel wrote it, so that merely
/// lying among other files does not protect it.
pub fn why_precious(
    path: &Path,
    is_report: bool,
    suite: Option<&Suite>,
    resolver: &mut Resolver,
) -> Option<Precious> {
    let is_it = |other: &PathBuf| {
        other.file_name() == path.file_name() && other.real().is_ok_and(|real| real == path)
    };
    if suite.is_some_and(|suite| suite.cases.iter().flat_map(Case::files).any(is_it)) {
        return Some(Precious::Case);
    }
    if is_report {
        return None;
    }
    let folder = path.parent()?;
    let holds_it = |program: PathBuf| program.real().is_ok_and(|real| path.starts_with(real));
    let is_in_program =
        suite.is_some_and(|suite| suite.programs.iter().flat_map(ProgramSpec::paths).any(holds_it));
    if is_in_program || FileKind::of(path) == FileKind::Code {
        Some(Precious::ProgramFile)
    } else if SETTINGS_FILES.iter().any(|name| path.ends_with(name)) {
        Some(Precious::SettingsFile)
    } else if folder.ancestors().any(|above| package::format_at(above).is_some()) {
        Some(Precious::PackageFile)
    } else {
        case_files_in(folder, resolver).iter().any(|file| file == path).then_some(Precious::Case)
    }
}
