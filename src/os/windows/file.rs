//! File identity, locks and links. A user's own folders are private without being told.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::Path;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FILE_TYPE_DISK,
    FILE_WRITE_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandleEx, GetFileType,
};

use crate::os::RealPath;

/// Times count units of 100 ns from 1601.
const UNIX_EPOCH_IN_UNITS: i64 = 116_444_736_000_000_000;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct FileStamp {
    len: u64,
    created: i64,
    changed: i64,
}

/// Only with that flag can a folder be opened.
fn open_for(access: u32, path: &Path) -> io::Result<File> {
    File::options().access_mode(access).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

impl FileStamp {
    pub fn of(path: &Path) -> FileStamp {
        let Ok(file) = open_for(FILE_READ_ATTRIBUTES, path) else { return FileStamp::default() };
        let mut times = FILE_BASIC_INFO::default();
        // SAFETY: the handle is open, and the buffer has the type and the size that the class asks for.
        unsafe {
            GetFileInformationByHandleEx(
                file.as_raw_handle(),
                FileBasicInfo,
                (&raw mut times).cast(),
                size_of_val(&times) as u32,
            )
        };
        // FAT keeps no time of change.
        let changed = times.ChangeTime.max(times.LastWriteTime);
        FileStamp {
            len: file.metadata().map_or(0, |file| file.len()),
            created: times.CreationTime,
            changed,
        }
    }

    pub fn is_younger_than(&self, span: Duration) -> bool {
        let since_epoch =
            Duration::from_micros((self.changed - UNIX_EPOCH_IN_UNITS).max(0) as u64 / 10);
        (SystemTime::UNIX_EPOCH + since_epoch).elapsed().ok().is_none_or(|age| age < span)
    }

    pub fn is_older_than(&self, other: &FileStamp) -> bool {
        self.changed < other.changed
    }

    pub fn to_bytes(self) -> Vec<u8> {
        [self.len, self.created as u64, self.changed as u64].map(u64::to_le_bytes).concat()
    }
}

/// A folder cannot be locked here, so a file in the temporary folder stands for it.
pub fn lock(path: &Path, take: fn(&File) -> io::Result<()>) -> io::Result<File> {
    let locks = std::env::temp_dir().join("gavel-locks");
    fs::create_dir_all(&locks)?;
    let name = blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex();
    let locked =
        File::options().write(true).create(true).truncate(false).open(locks.join(&name[..32]))?;
    take(&locked)?;
    path.metadata().map(|_| locked)
}

pub fn touch(path: &Path) -> io::Result<()> {
    open_for(FILE_WRITE_ATTRIBUTES, path)?.set_modified(SystemTime::now())
}

pub fn open_without_following(path: &Path) -> io::Result<File> {
    if path.is_symlink() { Err(io::ErrorKind::InvalidInput.into()) } else { File::open(path) }
}

pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        let count @ 1.. = file.seek_read(buffer, offset)? else {
            return Err(io::ErrorKind::UnexpectedEof.into());
        };
        buffer = &mut buffer[count..];
        offset += count as u64;
    }
    Ok(())
}

pub fn copy_permissions(_draft: &mut tempfile::Builder, _path: &Path) {}

/// A file cannot be replaced while a program such as Excel has it open.
pub fn check_writable(path: &Path) -> io::Result<()> {
    const DELETE: u32 = 0x1_0000;
    match open_for(DELETE, path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32) => {
            Err(io::Error::other("another program has it open; close it there"))
        }
        opened => opened.map(drop),
    }
}

pub fn is_descriptor_path(path: &Path) -> bool {
    path.as_os_str().eq_ignore_ascii_case("nul")
        || path.as_os_str().as_encoded_bytes().starts_with(br"\\.\pipe\")
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub fn create_executable(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn private_temp_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("gavel-").tempdir_in(std::env::temp_dir().real()?)
}

/// A virus scanner may hold a new file open for a moment, which keeps its folder in place.
pub fn rename_if_absent(from: &Path, to: &Path) -> io::Result<()> {
    for _ in 0..40 {
        if to.exists() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        match fs::rename(from, to) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                std::thread::sleep(Duration::from_millis(50))
            }
            outcome => return outcome,
        }
    }
    fs::rename(from, to)
}

/// It needs Developer Mode.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, link)
}

pub fn lend(target: &Path, link: &Path) -> io::Result<()> {
    fs::copy(target, link).map(drop)
}

pub fn stdin_as_file() -> Option<File> {
    let mut file = File::from(io::stdin().as_handle().try_clone_to_owned().ok()?);
    // SAFETY: the handle is open. A pipe would pass the test of its metadata too.
    let is_on_disk = unsafe { GetFileType(file.as_raw_handle()) } == FILE_TYPE_DISK;
    (is_on_disk && file.stream_position().ok()? == 0).then_some(file)
}

/// Windows is told of changes on a share too.
pub fn is_on_shared_file_system(_path: &Path) -> bool {
    false
}

#[derive(Clone, Debug)]
pub struct PinnedPath;

impl PinnedPath {
    pub fn new(_path: &Path) -> Option<PinnedPath> {
        None
    }
}
