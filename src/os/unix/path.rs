//! Paths from bytes. `as_encoded_bytes` goes the other way.

use std::ffi::OsStr;
pub(in crate::os) use std::fs::canonicalize;

use std::os::unix::ffi::OsStrExt;

pub fn os_str(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

/// Whether no file here can have this name.
pub fn is_reserved(_name: &str) -> bool {
    false
}

/// Any text as a file's name.
pub fn usable_name(text: &str) -> String {
    text.replace('/', "_")
}

pub fn split_command(text: &str) -> Result<Vec<String>, shell_words::ParseError> {
    shell_words::split(text)
}

/// As the user would type it into a shell.
pub fn join_command(argv: &[String]) -> String {
    shell_words::join(argv)
}
