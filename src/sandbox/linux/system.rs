//! Small services of the kernel.

use std::fs::File;
use std::io::{self, Seek};

use rustix::fs::{MemfdFlags, SealFlags};

use rustix::thread::CpuSet;

use crate::text::Blob;

/// A file with no path. Landlock lets a program reopen one as `/dev/stdin` or `/dev/stdout`.
pub fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create(c"gavel", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// A copy that a program can read, seek and map, but not change or trace back to the case.
pub fn sealed_file(contents: &Blob) -> io::Result<File> {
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

/// The one that this thread is on.
pub fn current_core() -> Option<usize> {
    Some(rustix::thread::sched_getcpu()).filter(|&core| core < CpuSet::MAX_CPU)
}

/// Checked after every case, so it opens nothing.
pub(super) fn is_empty(folder: &File) -> io::Result<bool> {
    rustix::fs::seek(folder, rustix::fs::SeekFrom::Start(0))?;
    let mut buffer = [std::mem::MaybeUninit::uninit(); 1024];
    let mut entries = rustix::fs::RawDir::new(folder, &mut buffer);
    while let Some(entry) = entries.next() {
        if !matches!(entry?.file_name().to_bytes(), b"." | b"..") {
            return Ok(false);
        }
    }
    Ok(true)
}
