//! Small services of the kernel and the C library.

use std::ffi::CStr;
use std::fs::{File, Permissions};
use std::io::{self, Seek};
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use rustix::fs::{MemfdFlags, SealFlags};
use rustix::thread::CpuSet;
use tempfile::TempDir;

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

/// A temporary folder that other users cannot enter. Its path is canonical.
pub fn private_folder() -> io::Result<TempDir> {
    tempfile::Builder::new()
        .prefix("gavel-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(std::env::temp_dir().canonicalize()?)
}

pub(super) fn core_set(cores: &[usize]) -> CpuSet {
    let mut set = CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    set
}

pub fn thread_cpu_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Before glibc 2.34, a static program that uses threads links, and then crashes.
pub fn links_statically() -> bool {
    let mut buffer = [0u8; 64];
    const GNU_LIBC_VERSION: libc::c_int = 2;
    // SAFETY: `confstr` writes at most the given length. Other C libraries write nothing.
    unsafe { libc::confstr(GNU_LIBC_VERSION, buffer.as_mut_ptr().cast(), buffer.len()) };
    let version = CStr::from_bytes_until_nul(&buffer).unwrap_or_default().to_string_lossy();
    let minor = version
        .strip_prefix("glibc 2.")
        .and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
    minor.is_none_or(|minor| minor >= 34)
}

pub(super) fn signal_words(signal: i32) -> String {
    let words = match signal {
        libc::SIGSEGV => "segmentation fault (SIGSEGV)",
        libc::SIGABRT => "aborted (SIGABRT)",
        libc::SIGFPE => "arithmetic error (SIGFPE), such as a division by zero",
        libc::SIGILL => "illegal instruction (SIGILL), such as a missing return",
        libc::SIGTRAP => "trap (SIGTRAP)",
        libc::SIGBUS => "bus error (SIGBUS)",
        libc::SIGKILL => "killed (SIGKILL)",
        libc::SIGTERM => "terminated (SIGTERM)",
        libc::SIGINT => "interrupted (SIGINT)",
        libc::SIGALRM => "alarm clock (SIGALRM)",
        libc::SIGPIPE => "broken pipe (SIGPIPE)",
        libc::SIGXFSZ => "file too large (SIGXFSZ)",
        libc::SIGSYS => "a system call of another architecture (SIGSYS), which the sandbox refuses",
        _ => return format!("killed by signal {signal}"),
    };
    words.to_owned()
}
