//! What makes a file a program.

use std::ffi::CStr;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use bstr::ByteSlice;

use crate::os::common::start_of;

const ELF_MARK: &[u8; 4] = b"\x7fELF";

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Whether `path` holds machine code.
pub fn is_compiled(path: &Path) -> bool {
    // A Mach-O file for one 64-bit processor, or for several.
    let marks = if cfg!(target_os = "macos") {
        [b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"]
    } else {
        [ELF_MARK; 2]
    };
    let start = start_of(path, 4);
    marks.iter().any(|mark| start == *mark)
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
    if !cfg!(target_os = "linux") {
        return false;
    }
    let mut buffer = [0u8; 64];
    // SAFETY: `confstr` writes at most the given length. Other C libraries write nothing.
    unsafe { libc::confstr(GNU_LIBC_VERSION, buffer.as_mut_ptr().cast(), buffer.len()) };
    let version = CStr::from_bytes_until_nul(&buffer).unwrap_or_default().to_string_lossy();
    let Some(rest) = version.strip_prefix("glibc 2.") else { return true };
    let minor = rest.split('.').next().and_then(|minor| minor.parse::<u32>().ok());
    minor.is_none_or(|minor| minor >= 34)
}

/// What gives a program a large stack, where no limit that is set at its start can.
pub const LARGE_STACK_FOR_GCC: &str =
    if cfg!(target_os = "macos") { "-Wl,-stack_size,0x20000000" } else { "" };
pub const LARGE_STACK_FOR_RUSTC: &str =
    if cfg!(target_os = "macos") { "-Clink-arg=-Wl,-stack_size,0x20000000" } else { "" };

/// The names to look for before the usual `name`. Apple's `g++` is Clang, and Homebrew's has a number.
pub fn preferred_names(name: &str) -> Vec<String> {
    let is_wanted = cfg!(target_os = "macos") && name == "g++";
    (11..30).rev().filter(|_| is_wanted).map(|version| format!("g++-{version}")).collect()
}
