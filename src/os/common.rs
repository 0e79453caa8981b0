//! What all platforms do alike, and the rules of one that can be tested on any.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use bstr::ByteSlice;

use super::{canonicalize, open_without_blocking, os_str};

pub fn path(bytes: &[u8]) -> &Path {
    Path::new(os_str(bytes))
}

pub trait RealPath {
    /// Absolute, and with no links.
    fn real(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real(&self) -> io::Result<PathBuf> {
        canonicalize(self)
    }
}

/// Empty unless `path` is a regular file that can be read.
pub(super) fn start_of(path: &Path, count: u64) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file()
        && let Ok(file) = open_without_blocking(path)
    {
        _ = file.take(count).read_to_end(&mut start);
    }
    start
}

/// Whether `path` starts with a `#!` line.
pub fn is_script(path: &Path) -> bool {
    start_of(path, 2) == b"#!"
}

pub fn is_separator(byte: u8) -> bool {
    std::path::is_separator(byte.into())
}

/// With `/` between its parts, on every system.
pub fn slashed(path: &Path) -> Cow<'_, [u8]> {
    let bytes = path.as_os_str().as_encoded_bytes();
    if MAIN_SEPARATOR == '/' { bytes.into() } else { bytes.replace("\\", "/").into() }
}

/// Whether Windows would refuse a file of this name, or take it for a device or for another file.
pub fn is_reserved_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_port = number
        .is_some_and(|number| number.chars().count() == 1 && number.starts_with(char::is_numeric));
    let is_device = is_port || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem);
    is_device || name.contains(is_forbidden_on_windows) || name.ends_with(['.', ' '])
}

fn is_forbidden_on_windows(letter: char) -> bool {
    letter < ' ' || r#"/\:*?"<>|"#.contains(letter)
}

/// Any text as a name that a file can have on every system.
pub fn portable_name(text: &str) -> String {
    let name = text.replace(is_forbidden_on_windows, "_");
    if is_reserved_on_windows(&name) { format!("_{name}_") } else { name }
}

#[cfg(test)]
mod tests {
    use super::{is_reserved_on_windows, portable_name};

    #[test]
    fn the_names_that_windows_reserves_are_known() {
        for name in ["con", "NUL.in", "aux.tar.gz", "COM1", "lpt².out", "a:b", "a.", "a ", "a?"] {
            assert!(
                is_reserved_on_windows(name) && !is_reserved_on_windows(&portable_name(name)),
                "{name}"
            );
        }
        for name in ["console", "com", "com10", "a.con", "1.in"] {
            assert_eq!(portable_name(name), name);
        }
    }
}
