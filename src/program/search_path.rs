//! The user's `PATH`. A relative folder in it could be a stranger's, so it is left out.

use std::env;
use std::path::{Path, PathBuf};

pub fn search_path() -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).filter(|folder| folder.is_absolute()).collect()
}

pub fn is_in_search_path(program: &Path) -> bool {
    search_path().iter().any(|folder| program.parent() == Some(folder))
}

/// In the order of `PATH`.
pub fn programs_named(name: &str) -> impl Iterator<Item = PathBuf> {
    which::which_in_global(name, env::join_paths(search_path()).ok()).into_iter().flatten()
}
