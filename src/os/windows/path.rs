//! Paths, names and command lines.

use std::ffi::OsStr;

/// Without the `\\?\` that compilers do not understand.
pub(in crate::os) use dunce::canonicalize;

pub use crate::os::common::{is_reserved_on_windows as is_reserved, portable_name as usable_name};

/// A name that is not Unicode ends where it ceases to be, and so leads to no file.
pub fn os_str(bytes: &[u8]) -> &OsStr {
    OsStr::new(bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
}

/// A backslash belongs to a path here, and escapes nothing.
pub fn split_command(text: &str) -> Result<Vec<String>, shell_words::ParseError> {
    let words = shell_words::split(&text.replace('\\', "\0"))?;
    Ok(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

/// PowerShell and `cmd` agree on double quotes, except around a few characters. Those get
/// PowerShell's single quotes.
pub fn join_command(argv: &[String]) -> String {
    let quoted = |word: &String| {
        if !word.is_empty()
            && word.chars().all(|letter| letter.is_alphanumeric() || r"-_./\:=+".contains(letter))
        {
            word.clone()
        } else if word.contains(['"', '“', '”', '„', '$', '`', '%']) || word.ends_with('\\') {
            let doubled = word.split_inclusive(['\'', '‘', '’', '‚', '‛']).map(|part| {
                let last = part.chars().next_back().filter(|last| "'‘’‚‛".contains(*last));
                part.chars().chain(last).collect::<String>()
            });
            format!("'{}'", String::from_iter(doubled))
        } else {
            format!("\"{word}\"")
        }
    };
    Vec::from_iter(argv.iter().map(quoted)).join(" ")
}
