//! The folders of headers and modules that a program is given.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::languages::Language;
use crate::os::RealPath;
use crate::suite::ProgramSpec;

/// Those that the settings and the package name and, unless the program is somebody else's, those
/// of the user's environment. All are canonical.
pub fn libraries(language: &Language, spec: &ProgramSpec) -> Vec<PathBuf> {
    let named = language.options.search_folders().into_iter().chain(spec.headers.clone());
    let mut libraries = Vec::from_iter(named.filter_map(|folder| folder.real().ok()));
    if !spec.is_isolated {
        libraries
            .extend(language.definition.modules.variables.split_whitespace().flat_map(named_by));
    }
    libraries
}

/// The existing paths in a variable such as `CPATH`, made canonical.
pub fn named_by(variable: &str) -> Vec<PathBuf> {
    let value = env::var_os(variable).unwrap_or_default();
    let paths = env::split_paths(&value).flat_map(|path| {
        // In a class path, `lib/*` stands for the jars in `lib`.
        if path.ends_with("*") { jars_in(&path.with_file_name(".")) } else { vec![path] }
    });
    paths.filter_map(|path| path.real().ok()).collect()
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut jars = Vec::from_iter(entries.map(|entry| entry.path()).filter(|path| is_jar(path)));
    jars.sort();
    jars
}

pub fn is_jar(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar"))
}

/// As a variable holds them. A path with a colon in it cannot be written so.
pub fn as_list(paths: &[PathBuf]) -> OsString {
    env::join_paths(paths.iter().filter(|path| env::join_paths([path]).is_ok())).unwrap_or_default()
}
