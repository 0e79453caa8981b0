//! A launcher's working folder. Whatever a program left there is treated as hostile.

use std::fs::{self, File};
use std::io;

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::os;
use crate::sandbox::job::Limits;
use crate::text::{Blob, Size};

const DEEPEST: usize = 64;
const LARGEST_COPY: Size = Size::mib(1);

pub struct WorkDir {
    path: PathBuf,
}

impl WorkDir {
    pub(super) fn new_in(folder: &Path) -> io::Result<WorkDir> {
        Ok(WorkDir::at(tempfile::Builder::new().prefix("work-").tempdir_in(folder)?.keep()))
    }

    pub(super) fn at(path: PathBuf) -> WorkDir {
        WorkDir { path }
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
        if size > LARGEST_COPY { os::lend(source, &path) } else { fs::copy(source, path).map(drop) }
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
        os::open_without_following(&self.path.join(name))
            .and_then(Blob::from_file)
            .and_then(Blob::into_printed)
            .ok()
    }

    /// `unlisted` is what deleted but open files take.
    pub(super) fn is_over(&self, limit: Size, unlisted: u64) -> bool {
        let mut bytes = unlisted;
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
                    os::make_executable(&entry.path())?;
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
