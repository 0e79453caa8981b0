//! The build cache. An entry is a folder that never changes once it has been renamed into place,
//! and is locked while in use, so any number of runs can share the cache.
//!
//! A build's key covers its compiler, flags and own files. What else it read is known only
//! afterwards, so a note under that key lists those files, and the entry's name covers them too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use tempfile::TempDir;
use walkdir::WalkDir;

use super::seal;
use crate::os::{self, RealPath};
use crate::settings::user_cache_folder;
use crate::text::{Blob, Size};

const DEFAULT_LIMIT: Size = Size::mib(2048);
/// What even an empty file or folder is counted as.
const BLOCK: u64 = 4096;

#[derive(Clone)]
pub struct Key(blake3::Hasher);

impl Key {
    pub fn new(kind: &str) -> Key {
        let mut key = Key(blake3::Hasher::new());
        key.add(env!("CARGO_PKG_VERSION")).add(kind);
        key
    }

    pub fn add(&mut self, bytes: impl AsRef<[u8]>) -> &mut Key {
        self.0.update(&bytes.as_ref().len().to_le_bytes()).update(bytes.as_ref());
        self
    }

    pub fn add_blob(&mut self, blob: &Blob) -> io::Result<&mut Key> {
        self.0.update(&blob.size().to_le_bytes());
        blob.write_to(&mut self.0)?;
        Ok(self)
    }

    pub fn digest(&self) -> [u8; 32] {
        *self.0.finalize().as_bytes()
    }

    /// A file's identity. The change time cannot be set back, so any edit shows.
    pub fn stamp(&mut self, path: &Path) -> &mut Key {
        self.add(path.as_os_str().as_encoded_bytes()).add(os::FileStamp::of(path).to_bytes())
    }

    /// Makes it a key that nothing will be looked up by.
    pub fn make_unique(&mut self) -> &mut Key {
        self.add(fastrand::u128(..).to_le_bytes())
    }

    pub fn name(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}

#[derive(Debug)]
pub struct CacheEntry {
    pub path: PathBuf,
    pub dependencies: Vec<PathBuf>,
    _lock: File,
}

pub struct Cache {
    folder: PathBuf,
    limit: Size,
    /// This process has stored a build.
    has_grown: AtomicBool,
    /// Stands in where the user has no cache folder that can be written.
    temporary: Option<TempDir>,
}

impl Cache {
    pub fn open() -> io::Result<Cache> {
        let limit =
            std::env::var("GAVEL_CACHE_LIMIT").map_or(Ok(DEFAULT_LIMIT), |text| text.parse());
        let limit =
            limit.map_err(|cause| io::Error::other(format!("GAVEL_CACHE_LIMIT: {cause}")))?;
        let usable = user_cache_folder().and_then(|folder| {
            os::create_private_folder(&folder).ok()?;
            folder.real().ok()
        });
        let (folder, temporary) = match usable {
            Some(folder) => (folder, None),
            None => {
                os::private_temp_folder().map(|folder| (folder.path().to_owned(), Some(folder)))?
            }
        };
        Ok(Cache { folder, limit, has_grown: false.into(), temporary })
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn note(&self, key: &Key) -> Option<Vec<u8>> {
        let path = self.folder.join(key.name() + ".note");
        os::touch(&path).ok()?;
        fs::read(path).ok()
    }

    /// A note that cannot be kept only costs time later.
    pub fn set_note(&self, key: &Key, contents: &[u8]) {
        if let Ok(mut file) = tempfile::NamedTempFile::new_in(&self.folder)
            && file.write_all(contents).is_ok()
        {
            _ = file.persist(self.folder.join(key.name() + ".note"));
        }
    }

    /// What the last run in `folder` left to remember, such as its failures.
    pub fn last_run_in(&self, folder: &Path) -> Option<Vec<u8>> {
        self.note(Key::new("last run").add(folder.as_os_str().as_encoded_bytes()))
    }

    pub fn set_last_run_in(&self, folder: &Path, contents: &[u8]) {
        self.set_note(Key::new("last run").add(folder.as_os_str().as_encoded_bytes()), contents);
    }

    pub fn find(&self, key: &Key) -> Option<CacheEntry> {
        let note = self.note(key)?;
        let names = note.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        self.hold(key, names.map(|name| os::os_str(name).into()).collect()).ok()
    }

    fn entry_path(&self, key: &Key, dependencies: &[PathBuf]) -> PathBuf {
        let mut key = key.clone();
        for path in dependencies {
            key.stamp(path);
        }
        self.folder.join(key.name())
    }

    fn hold(&self, key: &Key, dependencies: Vec<PathBuf>) -> io::Result<CacheEntry> {
        let path = self.entry_path(key, &dependencies);
        let lock = locked(&path, File::lock_shared)?;
        if !seal::is_intact(&path) {
            self.remove(&path);
            return Err(io::Error::other("a build in the cache was damaged"));
        }
        Ok(CacheEntry { path, dependencies, _lock: lock })
    }

    /// `fill` puts the build's products in a new folder.
    pub fn store(
        &self,
        key: &Key,
        dependencies: Vec<PathBuf>,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<CacheEntry> {
        // Until the entry is in place and locked, nothing may be removed.
        let _no_trimming = locked(&self.folder, File::lock_shared)?;
        let draft = tempfile::tempdir_in(&self.folder)?;

        fill(draft.path())?;
        seal::seal(draft.path())?;
        let list: Vec<_> =
            dependencies.iter().map(|path| path.as_os_str().as_encoded_bytes()).collect();
        let note = list.join(&0);
        let path = self.entry_path(key, &dependencies);
        self.has_grown.store(true, Ordering::Relaxed);
        // Another run may have got there first. If its entry is damaged, this removes it.
        if let Ok(entry) = self.hold(key, dependencies.clone()) {
            self.set_note(key, &note);
            return Ok(entry);
        }
        let entry = match os::rename_if_absent(draft.path(), &path) {
            Ok(()) => CacheEntry { _lock: locked(&path, File::lock_shared)?, path, dependencies },
            // Another run got there first.
            Err(_) => self.hold(key, dependencies)?,
        };
        self.set_note(key, &note);
        Ok(entry)
    }

    /// A folder that a toolchain keeps its own cache in, for one build at a time.
    pub fn scratch(&self, key: &Key) -> io::Result<CacheEntry> {
        let path = self.folder.join(key.name() + ".scratch");
        let take = || fs::create_dir_all(&path).and_then(|()| locked(&path, File::lock));
        let lock = take().or_else(|_| take())?;
        Ok(CacheEntry { path, dependencies: Vec::new(), _lock: lock })
    }

    /// Removes what was used longest ago, until the cache is within its limit. It does nothing
    /// unless a build was stored since the last call.
    pub fn trim(&self) {
        if !self.has_grown.swap(false, Ordering::Relaxed) {
            return;
        }
        let Ok(_alone) = locked(&self.folder, File::lock) else { return };
        let size = |path: &Path| {
            WalkDir::new(path)
                .into_iter()
                .flatten()
                .map(|entry| entry.metadata().map_or(0, |file| file.len().max(BLOCK)))
                .sum()
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<(SystemTime, u64, PathBuf)> = entries
            .filter_map(|entry| {
                Some((entry.metadata().ok()?.modified().ok()?, size(&entry.path()), entry.path()))
            })
            .collect();
        entries.sort();
        let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
        for (_, size, path) in entries {
            if total > self.limit.bytes()
                && let Ok(_unused) = os::lock(&path, |file| Ok(file.try_lock()?))
                && self.remove(&path)
            {
                total -= size;
            }
        }
    }

    fn remove(&self, path: &Path) -> bool {
        // Renamed first, so that no run ever sees half of an entry.
        let doomed = self.folder.join(Key::new("doomed").make_unique().name());
        fs::rename(path, &doomed).is_ok()
            && fs::remove_dir_all(&doomed).or_else(|_| fs::remove_file(&doomed)).is_ok()
    }
}

/// Locks a folder and marks it as used. It may have been removed while we waited.
fn locked(path: &Path, lock: fn(&File) -> io::Result<()>) -> io::Result<File> {
    let locked = os::lock(path, lock)?;
    os::touch(path).map(|()| locked)
}
