//! A list of a cache entry's files, by which a damaged entry is noticed.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::text::Blob;

const SEAL: &str = ".seal";
/// A larger file, such as a precompiled header, is read again only if it was written to.
const ALWAYS_HASHED: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
struct Sealed {
    name: std::ffi::OsString,
    len: u64,
    is_executable: bool,
    modified: SystemTime,
    hash: [u8; 32],
}

fn hash(file: &Path) -> io::Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    Blob::open(file)?.write_to(&mut hasher)?;
    Ok(*hasher.finalize().as_bytes())
}

pub(super) fn seal(entry: &Path) -> io::Result<()> {
    let mut files = Vec::new();
    for file in WalkDir::new(entry) {
        let path: PathBuf = file?.into_path();
        let metadata = path.metadata()?;
        if metadata.is_file() {
            files.push(Sealed {
                name: path.strip_prefix(entry).map_err(io::Error::other)?.into(),
                len: metadata.len(),
                is_executable: crate::os::is_executable(&path),
                modified: metadata.modified()?,
                hash: hash(&path)?,
            });
        }
    }
    let mut bytes = postcard::to_stdvec(&files).map_err(io::Error::other)?;
    bytes.extend(blake3::hash(&bytes).as_bytes());
    std::fs::write(entry.join(SEAL), bytes)
}

pub(super) fn is_intact(entry: &Path) -> bool {
    let is_same = |sealed: &Sealed| -> io::Result<bool> {
        let path = entry.join(&sealed.name);
        let metadata = path.metadata()?;
        let is_untouched = sealed.len > ALWAYS_HASHED && metadata.modified()? == sealed.modified;
        let looks_same =
            metadata.len() == sealed.len && crate::os::is_executable(&path) == sealed.is_executable;
        Ok(looks_same && (is_untouched || hash(&path)? == sealed.hash))
    };
    read_seal(entry)
        .is_some_and(|files| files.iter().all(|sealed| is_same(sealed).unwrap_or(false)))
}

fn read_seal(entry: &Path) -> Option<Vec<Sealed>> {
    let bytes = std::fs::read(entry.join(SEAL)).ok()?;
    let (list, own_hash) = bytes.split_last_chunk::<32>()?;
    if blake3::hash(list) == *own_hash { postcard::from_bytes(list).ok() } else { None }
}
