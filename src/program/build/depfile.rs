//! The `.d` files in which compilers and linkers list what they read, as Makefile rules.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::os;

pub fn is_depfile(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "d")
}

/// The files after the colons.
pub fn prerequisites(text: &[u8]) -> Vec<PathBuf> {
    // An escaped space is held as a NUL while the names are split.
    let text = text
        .replace("\r\n", "\n")
        .replace("\\\n", " ")
        .replace("\\ ", "\0")
        .replace("\\#", "#")
        .replace("$$", "$");
    let rules = text.lines().filter(|line| !line.starts_with(b"#"));
    let names = rules.flat_map(|rule| rule.split(|&byte| byte == b' '));
    let prerequisites = names.filter(|name| !name.is_empty() && !name.ends_with(b":"));
    prerequisites.map(|name| os::path(&name.replace("\0", " ")).to_owned()).collect()
}
