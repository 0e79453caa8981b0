//! The launcher of macOS, Windows and other systems. It limits programs, and does not confine them.
//!
//! It is part of gavel's own process. A thread watches each program's tree of processes.

mod launcher;
mod watch;

use std::fs::File;
use std::io::{self, Seek};
use std::path::PathBuf;

pub(super) use launcher::wait_for_either;
pub use launcher::{Launcher, Sandbox};
pub(super) use tempfile::tempfile as output_file;
pub(super) use watch::Usage;

use crate::text::Blob;

pub(super) const WHY_UNCONFINED: &str =
    "on this system gavel limits programs, but cannot keep them from your files";

pub(super) const SEES_WAITS: bool = false;

/// There is no launcher process here.
pub fn serve() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn system_paths() -> Vec<PathBuf> {
    ["/usr", "/bin", "/opt/homebrew"]
        .map(PathBuf::from)
        .into_iter()
        .filter(|path| path.is_absolute())
        .collect()
}

pub(super) fn current_core() -> Option<usize> {
    None
}

/// A copy, so that a program cannot change the case.
pub(super) fn input_file(contents: &Blob) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    contents.write_to(&file)?;
    file.rewind().map(|()| file)
}
