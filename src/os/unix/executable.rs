//! What makes a file a program.

use std::ffi::CStr;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use bstr::ByteSlice;

use super::file::open_without_blocking;

const ELF_MARK: &[u8] = b"\x7fELF";

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Empty unless `path` is a regular file that can be read.
fn start_of(path: &Path, count: u64) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file()
        && let Ok(file) = open_without_blocking(path)
    {
        _ = file.take(count).read_to_end(&mut start);
    }
    start
}

/// Whether `path` holds machine code.
pub fn is_compiled(path: &Path) -> bool {
    start_of(path, ELF_MARK.len() as u64) == ELF_MARK
}

/// Whether `path` starts with a `#!` line.
pub fn is_script(path: &Path) -> bool {
    start_of(path, 2) == b"#!"
}

/// Whether `path` is a compiled program that loads no libraries.
pub fn is_static(path: &Path) -> bool {
    // A dynamic executable names its loader near its start.
    let start = start_of(path, 4096);
    start.starts_with(ELF_MARK) && !start.contains_str("/ld-")
}

/// Before glibc 2.34, a static program that uses threads links, and then crashes.
#[allow(unsafe_code)]
pub fn links_statically() -> bool {
    const GNU_LIBC_VERSION: libc::c_int = 2;
    let mut buffer = [0u8; 64];
    // SAFETY: `confstr` writes at most the given length. Other C libraries write nothing.
    unsafe { libc::confstr(GNU_LIBC_VERSION, buffer.as_mut_ptr().cast(), buffer.len()) };
    let version = CStr::from_bytes_until_nul(&buffer).unwrap_or_default().to_string_lossy();
    let Some(rest) = version.strip_prefix("glibc 2.") else { return true };
    let minor = rest.split('.').next().and_then(|minor| minor.parse::<u32>().ok());
    minor.is_none_or(|minor| minor >= 34)
}
