//! Unpacks a zip archive into a private folder, within bounds.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;
use zip::read::ZipFile;

use crate::os;
use crate::text::{Size, quote};

const MOST_ENTRIES: usize = 500_000;
const DEEPEST: usize = 64;
/// An archive may expand to this many times its size, within the next two bounds.
const RATIO: u64 = 200;
const ALWAYS_ALLOWED: Size = Size::mib(512);
const NEVER_ABOVE: Size = Size::mib(8192);
const LONGEST_LINK: u64 = 4096;

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Zip(#[from] zip::result::ZipError),
    #[error("it has more than {MOST_ENTRIES} entries")]
    TooManyEntries,
    #[error("it expands past the limit of {0}; unpack it yourself if you trust it")]
    TooLarge(Size),
    #[error("entry {0} leads outside the archive, which not even --allow permits")]
    LeadsOutside(String),
    #[error("entry {0} is nested more than {DEEPEST} deep")]
    TooDeep(String),
    #[error("entry {0} has a name that no file can have on this system")]
    Reserved(String),
    #[error(
        "entry {0} is there twice, or differs from another only in letter case, which this file system ignores"
    )]
    Twice(String),
    #[error("entry {name}: {cause}")]
    Entry { name: String, cause: io::Error },
    #[error("a link clashes with another entry: {0}")]
    LinkClash(io::Error),
}

pub fn is_archive(path: &Path) -> bool {
    let has_extension = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip") || extension == "kpp");
    has_extension && path.is_file()
}

pub fn unpack(path: &Path) -> Result<TempDir, ArchiveError> {
    let file = File::open(path)?;
    let limit =
        Size::new(file.metadata()?.len().saturating_mul(RATIO)).clamp(ALWAYS_ALLOWED, NEVER_ABOVE);
    let mut archive = zip::ZipArchive::new(BufReader::new(file))?;
    if archive.len() > MOST_ENTRIES {
        return Err(ArchiveError::TooManyEntries);
    }
    if archive.decompressed_size().is_some_and(|size| size > limit.bytes().into()) {
        return Err(ArchiveError::TooLarge(limit));
    }
    let folder = os::private_temp_folder()?;
    let mut room = limit.bytes();
    let mut links = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = name_of(&entry)?;
        // Some archivers list the root itself.
        if name == "/" {
            continue;
        }
        let target = folder.path().join(inside(&name)?);
        let extracted = if name.ends_with('/') {
            fs::create_dir_all(&target).map(|()| 0)
        } else {
            // The sizes that an archive declares may be false, so one byte too many shows it.
            extract(&mut entry, target, room + 1, &mut links)
        };
        let written = extracted.map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => ArchiveError::Twice(quote(&name)),
            _ => ArchiveError::Entry { name: quote(&name), cause },
        })?;
        room = room.checked_sub(written).ok_or(ArchiveError::TooLarge(limit))?;
    }
    // Last, and into folders that already exist, so that nothing is written through a link.
    for (destination, link) in links {
        os::symlink(&destination, &link).map_err(ArchiveError::LinkClash)?;
    }
    Ok(folder)
}

/// Many archivers write UTF-8 without saying so.
fn name_of(entry: &ZipFile<impl Read>) -> Result<String, ArchiveError> {
    let name = match str::from_utf8(entry.name_raw()) {
        Ok(name) => name.into(),
        Err(_) => entry.name()?,
    };
    Ok(name.replace('\\', "/"))
}

/// The first `most` names. A broken archive has none.
pub(super) fn entry_names(path: &Path, most: usize) -> Vec<String> {
    let archive =
        File::open(path).ok().and_then(|file| zip::ZipArchive::new(BufReader::new(file)).ok());
    let Some(mut archive) = archive else { return Vec::new() };
    (0..archive.len().min(most))
        .filter_map(|index| name_of(&archive.by_index_raw(index).ok()?).ok())
        .collect()
}

/// Writes at most `most` bytes, and returns how many. A link is only added to `links`.
fn extract(
    entry: &mut ZipFile<impl Read>,
    target: PathBuf,
    most: u64,
    links: &mut Vec<(PathBuf, PathBuf)>,
) -> io::Result<u64> {
    fs::create_dir_all(target.parent().unwrap_or(&target))?;
    if entry.is_symlink() {
        links.push((io::read_to_string(entry.take(LONGEST_LINK))?.into(), target));
        return Ok(0);
    }
    let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
    let create = if is_executable { os::create_executable } else { os::create_private_file };
    io::copy(&mut entry.take(most), &mut create(&target)?)
}

fn inside(name: &str) -> Result<&Path, ArchiveError> {
    let path = Path::new(name);
    if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(ArchiveError::LeadsOutside(quote(name)));
    }
    let mut parts = name.split('/').filter(|part| !matches!(*part, "" | "."));
    if parts.any(os::is_reserved) {
        return Err(ArchiveError::Reserved(quote(name)));
    }
    if path.components().count() > DEEPEST {
        return Err(ArchiveError::TooDeep(quote(name)));
    }
    Ok(path)
}
