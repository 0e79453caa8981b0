//! What makes a file a program.

use std::path::Path;

use crate::os::common::start_of;

pub const LARGE_STACK_FOR_GCC: &str = "-Wl,--stack,536870912";
/// The user's `rustc` has built gavel too, or is like the one that has.
pub const LARGE_STACK_FOR_RUSTC: &str = if cfg!(target_env = "msvc") {
    "-Clink-arg=/STACK:536870912"
} else {
    "-Clink-arg=-Wl,--stack,536870912"
};

pub fn is_executable(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["exe", "com", "bat", "cmd"].iter().any(|listed| extension.eq_ignore_ascii_case(listed))
        && path.is_file()
}

/// A text may start with `MZ` too, so the header that this points to must be there.
pub fn is_compiled(path: &Path) -> bool {
    let start = start_of(path, 4096);
    let offset =
        start.get(0x3c..).and_then(<[u8]>::first_chunk).map(|bytes| u32::from_le_bytes(*bytes));
    let header = offset.and_then(|offset| start.get(offset as usize..));
    start.starts_with(b"MZ") && header.is_some_and(|header| header.starts_with(b"PE\0\0"))
}

pub fn is_static(_path: &Path) -> bool {
    false
}

pub fn links_statically() -> bool {
    false
}

/// Unless Python came from the Store, `python3` only opens the Store.
pub fn preferred_names(name: &str) -> Vec<String> {
    if name == "python3" { vec!["py".to_owned(), "python".to_owned()] } else { Vec::new() }
}
