//! Small services of the kernel.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use rustix::fs::{MemfdFlags, SealFlags};
use rustix::process::{self, Rlimit, getrlimit};
use rustix::thread::CpuSet;

use crate::sandbox::job::Resource;
use crate::text::{Blob, Size};

/// A file with no path. Landlock lets a program reopen one as `/dev/stdin` or `/dev/stdout`.
pub(super) fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create(c"gavel", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// A copy that a program can read, seek and map, but not change or trace back to the case.
pub(super) fn sealed_file(contents: &Blob) -> io::Result<File> {
    let mut file = memory_file()?;
    contents.write_to(&file)?;
    file.rewind()?;
    rustix::fs::fcntl_add_seals(
        &file,
        SealFlags::SHRINK | SealFlags::GROW | SealFlags::FUTURE_WRITE,
    )?;
    Ok(file)
}

pub(super) fn core_set(cores: &[usize]) -> CpuSet {
    let mut set = CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    set
}

/// Gavel's own hard limit, in bytes or in milliseconds of CPU time.
pub fn inherited_limit(resource: Resource) -> Option<u64> {
    let hard = |resource| getrlimit(resource).maximum;
    match resource {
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
pub(super) fn lift_soft_limit(resource: process::Resource) -> io::Result<()> {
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
