//! The files that no report may replace.

use std::path::{Path, PathBuf};

use super::file_kind::FileKind;
use super::pairing::Partner;
use super::walk::{Kind, Reach, Walk};
use super::{Secrets, Suite, layout, package};
use crate::settings::Config;

const SETTINGS_FILES: [&str; 6] =
    ["gavel.toml", "config.toml", "Cargo.toml", "package.json", "package-lock.json", "pom.xml"];

/// The inputs and answers of the cases that lie in one folder, whether or not a run has them.
pub(super) fn case_files_in(folder: &Path, config: &mut Config) -> Vec<PathBuf> {
    // An answer under `out` is found from the folder that holds `in` too.
    let root = match folder.parent() {
        Some(parent) if layout::is_named_by_word(folder) => parent,
        _ => folder,
    };
    let mut walk = Walk::default();
    walk.search(root, Reach::Beside, config, &mut Secrets::default());
    let mut files = Vec::new();
    for found in walk.found {
        if let Kind::Case(Partner::Answer(answer)) = found.kind {
            files.extend(std::path::absolute(answer));
        }
        files.push(found.path);
    }
    files
}

/// What the existing file at `path`, whose folder is canonical, is to the user.
///
/// `is_report` says that gavel wrote it, so that merely lying among other files does not protect it.
pub fn precious_role(
    path: &Path,
    is_report: bool,
    suite: Option<&Suite>,
    config: &mut Config,
) -> Option<&'static str> {
    let is_same = |other: &PathBuf| {
        other.file_name() == path.file_name() && other.canonicalize().is_ok_and(|real| real == path)
    };
    let mut run_cases = suite
        .into_iter()
        .flat_map(|suite| &suite.cases)
        .flat_map(|case| case.answer.iter().chain([&case.input]));
    if run_cases.any(is_same) {
        return Some("a case");
    }
    if is_report {
        return None;
    }
    let folder = path.parent()?;
    let programs =
        suite.into_iter().flat_map(|suite| &suite.programs).flat_map(|spec| spec.paths());
    let holds_it =
        |program: PathBuf| program.canonicalize().is_ok_and(|real| path.starts_with(real));
    if FileKind::of(path) == FileKind::Code || { programs }.any(holds_it) {
        Some("a file of a program")
    } else if SETTINGS_FILES.iter().any(|name| path.ends_with(name)) {
        Some("a settings file")
    } else if folder.ancestors().any(package::is_package) {
        Some("a file of a package")
    } else {
        case_files_in(folder, config).iter().any(|file| file == path).then_some("a case")
    }
}
