//! File identity, permissions and links.

use std::fs::{DirBuilder, File, Permissions};
use std::io::{self, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::os::RealPath;

use rustix::fs::{Access, CWD, RenameFlags};
use tempfile::TempDir;

/// Differs after any change to a file. Unlike the modification time, it cannot be set back.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct FileStamp {
    inode: u64,
    len: u64,
    /// Seconds and nanoseconds.
    changed: (i64, i64),
}

impl FileStamp {
    /// A file that does not exist has the default stamp.
    pub fn of(path: &Path) -> FileStamp {
        let Ok(file) = path.metadata() else { return FileStamp::default() };
        FileStamp { inode: file.ino(), len: file.len(), changed: (file.ctime(), file.ctime_nsec()) }
    }

    /// Whether the file has changed within `span`, by this machine's clock.
    pub fn is_younger_than(&self, span: Duration) -> bool {
        let changed = SystemTime::UNIX_EPOCH
            + Duration::new(self.changed.0.max(0) as u64, self.changed.1 as u32);
        changed.elapsed().ok().is_none_or(|age| age < span)
    }

    pub fn is_older_than(&self, other: &FileStamp) -> bool {
        self.changed < other.changed
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let (seconds, nanoseconds) = self.changed;
        [self.inode, self.len, seconds as u64, nanoseconds as u64].map(u64::to_le_bytes).concat()
    }
}

/// Locks a file or a folder in the way that `take` does. It may have been removed meanwhile.
pub fn lock(path: &Path, take: fn(&File) -> io::Result<()>) -> io::Result<File> {
    let locked = File::open(path)?;
    take(&locked)?;
    let (now, held) = (path.metadata()?, locked.metadata()?);
    if (now.dev(), now.ino()) == (held.dev(), held.ino()) {
        Ok(locked)
    } else {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// Sets the time of a file or a folder to now.
pub fn touch(path: &Path) -> io::Result<()> {
    File::open(path)?.set_modified(SystemTime::now())
}

/// Also refuses a link.
pub fn open_without_following(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

/// Does not wait for a writer if `path` is a pipe.
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

/// Gives a draft the permissions of the file at `path`, or those of a new file.
pub fn copy_permissions(draft: &mut tempfile::Builder, path: &Path) {
    draft.permissions(
        path.metadata().map_or(Permissions::from_mode(0o666), |file| file.permissions()),
    );
}

pub fn check_writable(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path, Access::WRITE_OK)?)
}

/// Whether `path` stands for a descriptor that is already open, as `/dev/fd/3` does.
pub fn is_descriptor_path(path: &Path) -> bool {
    ["/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start))
}

/// A new file that only the user can read.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

/// A new file that only the user can read and run.
pub fn create_executable(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o700).open(path)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Makes the folder if need be. Fails unless it is the user's own, and not everyone can write to
/// it.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let folder = path.metadata()?;
    let is_own = folder.uid() == rustix::process::geteuid().as_raw();
    let is_open_to_all = folder.mode() & 0o002 != 0;
    if !is_own || is_open_to_all {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    check_writable(path)
}

/// A temporary folder that other users cannot enter. Its path is canonical.
pub fn private_temp_folder() -> io::Result<TempDir> {
    tempfile::Builder::new()
        .prefix("gavel-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(std::env::temp_dir().real()?)
}

pub fn rename_if_absent(from: &Path, to: &Path) -> io::Result<()> {
    match rustix::fs::renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // Some file systems do not know the flag.
        Err(_) if !to.exists() => std::fs::rename(from, to),
        outcome => Ok(outcome?),
    }
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// A cheap way to have `target` at `link` too, for reading.
pub fn lend(target: &Path, link: &Path) -> io::Result<()> {
    symlink(target, link)
}

/// Standard input, if it is a regular file of which nothing has been read.
pub fn stdin_as_file() -> Option<File> {
    let mut file = File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    (file.metadata().ok()?.is_file() && file.stream_position().ok()? == 0).then_some(file)
}
