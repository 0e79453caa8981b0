//! Commands with placeholders such as `{source}`, as the table of languages writes them.

use std::ffi::{OsStr, OsString};

use bstr::ByteSlice;

use crate::os;

pub fn split(arguments: &str) -> impl Iterator<Item = OsString> {
    arguments.split_whitespace().map(OsString::from)
}

/// Reads `NAME=VALUE` pairs.
pub fn variables(text: &str) -> impl Iterator<Item = (OsString, OsString)> {
    let pairs = text.split_whitespace().filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (name.into(), value.into()))
}

pub fn mentions(argv: &[OsString], placeholder: &str) -> bool {
    argv.iter().any(|argument| argument.as_encoded_bytes().contains_str(placeholder))
}

pub fn fill(argument: &OsStr, values: &[(&str, impl AsRef<OsStr>)]) -> OsString {
    let mut bytes = argument.as_encoded_bytes().to_vec();
    for (placeholder, value) in values {
        bytes = bytes.replace(placeholder, value.as_ref().as_encoded_bytes());
    }
    os::os_str(&bytes).to_owned()
}
