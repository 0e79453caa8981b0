//! A launcher's working folder. Whatever a program left there is treated as hostile.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::sandbox::job::Limits;
use crate::text::{Blob, Size};

const DEEPEST: usize = 64;
const LARGEST_COPY: Size = Size::mib(1);

pub struct WorkDir {
    path: PathBuf,
    handle: File,
}

impl WorkDir {
    pub(super) fn open(path: PathBuf) -> io::Result<WorkDir> {
        Ok(WorkDir { handle: File::open(&path)?, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: &Blob) -> io::Result<PathBuf> {
        let path = self.place(name.as_ref())?;
        contents.write_to(File::create_new(&path)?)?;
        Ok(path)
    }

    /// Puts a copy of `source` at `name`. A large file is not worth copying for each case, so it
    /// gets a link, and can only be read.
    pub fn furnish(&self, name: &Path, source: &Path, size: Size) -> io::Result<()> {
        let path = self.place(name)?;
        if size > LARGEST_COPY {
            std::os::unix::fs::symlink(source, path)
        } else {
            fs::copy(source, path).map(drop)
        }
    }

    /// The path of a new file, whose folders are made.
    fn place(&self, name: &Path) -> io::Result<PathBuf> {
        let path = self.path.join(name);
        if name.iter().count() > 1 {
            fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
        }
        Ok(path)
    }

    /// Each regular file that a program wrote under `folder`, with its name. No link is followed.
    pub fn read_all(&self, folder: &str) -> Vec<(PathBuf, Blob)> {
        let entries =
            WalkDir::new(self.path.join(folder)).follow_root_links(false).into_iter().flatten();
        let named = |entry: walkdir::DirEntry| {
            let name = entry
                .path()
                .strip_prefix(&self.path)
                .ok()
                .filter(|_| entry.file_type().is_file())?;
            Some((name.to_owned(), self.read(name)?))
        };
        entries.filter_map(named).collect()
    }

    /// The first few names in the folder.
    pub fn some_names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten().take(50);
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// A regular file that a program wrote. A link is not followed: it could name an answer.
    pub fn read(&self, name: impl AsRef<Path>) -> Option<Blob> {
        let file = File::options()
            .read(true)
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
            .open(self.path.join(name));
        file.and_then(Blob::from_file).ok()
    }

    /// Checked after every case, so it opens nothing.
    pub(super) fn is_empty(&self) -> io::Result<bool> {
        rustix::fs::seek(&self.handle, rustix::fs::SeekFrom::Start(0))?;
        let mut buffer = [std::mem::MaybeUninit::uninit(); 1024];
        let mut entries = rustix::fs::RawDir::new(&self.handle, &mut buffer);
        while let Some(entry) = entries.next() {
            if !matches!(entry?.file_name().to_bytes(), b"." | b"..") {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `unlisted` gives the bytes that deleted but open files take on the folder's device.
    pub(super) fn is_over(&self, limit: Size, unlisted: impl FnOnce(u64) -> u64) -> bool {
        let mut bytes = self.handle.metadata().map_or(0, |folder| unlisted(folder.dev()));
        for (count, entry) in WalkDir::new(&self.path).min_depth(1).into_iter().enumerate() {
            match entry {
                Ok(entry) if entry.depth() > DEEPEST || count > Limits::FILES => return true,
                Ok(entry) => bytes += entry.metadata().map_or(0, |file| file.len()),
                // A folder made unreadable could hold anything.
                Err(error)
                    if error
                        .io_error()
                        .is_some_and(|error| error.kind() == io::ErrorKind::PermissionDenied) =>
                {
                    return true;
                }
                Err(_) => {}
            }
        }
        bytes > limit.bytes()
    }

    /// Empties the folder without recursing: subfolders are moved to the top and emptied there,
    /// so that no depth can exhaust the stack, the descriptors or the length of a path.
    pub(super) fn clear(&self) -> io::Result<()> {
        let mut pending = vec![self.path.clone()];
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(&folder)?.collect::<io::Result<Vec<_>>>()? {
                if entry.file_type()?.is_dir() {
                    let moved = self.path.join(format!("{:032x}", fastrand::u128(..)));
                    fs::set_permissions(entry.path(), Permissions::from_mode(0o700))?;
                    fs::rename(entry.path(), &moved)?;
                    pending.push(moved);
                } else {
                    fs::remove_file(entry.path())?;
                }
            }
            if folder != self.path {
                fs::remove_dir(folder)?;
            }
        }
        Ok(())
    }
}
