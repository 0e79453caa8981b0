//! What this machine lets gavel give to programs.

use std::io;
use std::path::Path;

use rustix::process::{self, Rlimit, getrlimit};

use crate::sandbox::job::Resource;
use crate::text::Size;

/// Gavel's own hard limit, in bytes or in milliseconds of CPU time.
pub fn inherited_limit(resource: Resource) -> Option<u64> {
    let hard = |resource| getrlimit(resource).maximum;
    match resource {
        // There the linker sets the size of the stack.
        Resource::Stack if cfg!(target_os = "macos") => None,
        Resource::Stack => hard(process::Resource::Stack),
        Resource::AddressSpace => hard(process::Resource::As),
        Resource::Data => hard(process::Resource::Data),
        Resource::FileSize => hard(process::Resource::Fsize),
        Resource::OpenFiles => hard(process::Resource::Nofile),
        Resource::CpuTime => {
            hard(process::Resource::Cpu).map(|seconds| seconds.saturating_mul(1000))
        }
    }
}

/// Raises a soft limit of this process as far as it can go.
pub fn lift_soft_limit(resource: process::Resource) -> io::Result<()> {
    let hard = getrlimit(resource).maximum;
    Ok(process::setrlimit(resource, Rlimit { current: hard, maximum: hard })?)
}

/// A disk that can hold almost no more files counts as full.
pub fn free_space(folder: &Path) -> Option<Size> {
    const FEWEST_FILES: u64 = 100;
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    let is_out_of_files = disk.f_files > 0 && disk.f_favail < FEWEST_FILES;
    Some(Size::new(if is_out_of_files { 0 } else { disk.f_bavail.saturating_mul(disk.f_frsize) }))
}

/// Each worker holds a dozen descriptors, and `-j` may be large. macOS grants no unlimited number.
pub fn allow_many_files() {
    let Rlimit { current, maximum } = getrlimit(process::Resource::Nofile);
    let wanted = maximum.unwrap_or(10_240).max(current.unwrap_or_default());
    _ = process::setrlimit(process::Resource::Nofile, Rlimit { current: Some(wanted), maximum });
}
