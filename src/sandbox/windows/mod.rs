//! Pipes and processes on Windows. Each name is described where `unix` defines it.
#![allow(unsafe_code)]

mod streams;
mod tree;

use std::io;
use std::path::Path;

pub use streams::*;
pub use tree::Tree;

use super::job::Resource;
use crate::text::Size;

pub fn inherited_limit(_resource: Resource) -> Option<u64> {
    None
}

pub fn allow_many_files() {}

pub fn free_space(folder: &Path) -> Option<Size> {
    use std::os::windows::ffi::OsStrExt;
    use windows_sys::Win32::Storage::FileSystem::GetDiskFreeSpaceExW;

    let name = Vec::from_iter(folder.as_os_str().encode_wide().chain([0]));
    let mut free = 0;
    let unwanted = std::ptr::null_mut();
    // SAFETY: the name ends in a NUL, and the two totals are optional.
    succeeded(unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &raw mut free, unwanted, unwanted) })
        .ok()?;
    Some(Size::new(free))
}

fn succeeded(result: windows_sys::core::BOOL) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
