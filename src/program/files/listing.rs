//! Lists the files of a folder, without what tools have put there.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::suite::is_litter;

/// The files by which tools mark a folder that they fill themselves.
pub(super) const GENERATED_MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];
const BUILD_FOLDERS: &str =
    "build out obj target dist debug release x64 cmakefiles nbproject venv node_modules";

/// Whether builds and IDEs give this name to a folder of theirs.
pub fn is_build_folder(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with("cmake-build-") || BUILD_FOLDERS.split(' ').any(|listed| listed == name)
}

pub(super) fn is_generated(entry: &DirEntry) -> bool {
    let has_mark = |mark: &&str| entry.path().join(mark).exists();
    entry.file_type().is_dir() && GENERATED_MARKS.iter().any(has_mark)
}

/// In order, and without hidden files and generated folders.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let is_wanted = |entry: &DirEntry| {
        entry.depth() == 0
            || !is_litter(entry.file_name().as_encoded_bytes()) && !is_generated(entry)
    };
    let entries = WalkDir::new(folder).into_iter().filter_entry(is_wanted).flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    let mut files = Vec::from_iter(files.map(DirEntry::into_path));
    files.sort();
    files
}
