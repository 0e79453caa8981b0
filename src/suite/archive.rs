//! Unpacks a zip archive into a private folder, within bounds.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::text::{Size, quote};

const MOST_ENTRIES: usize = 500_000;
const DEEPEST: usize = 64;
/// An archive may expand to this many times its size, within the next two bounds.
const RATIO: u64 = 200;
const ALWAYS_ALLOWED: Size = Size::mib(512);
const NEVER_ABOVE: Size = Size::mib(8192);

pub(super) fn is_archive(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip") || extension == "kpp")
        && path.is_file()
}

pub(super) fn unpack(path: &Path) -> Result<TempDir> {
    let file = File::open(path)?;
    let limit =
        Size::new(file.metadata()?.len().saturating_mul(RATIO)).clamp(ALWAYS_ALLOWED, NEVER_ABOVE);
    let too_large =
        || format!("it expands past the limit of {limit}; unpack it yourself if you trust it");
    let mut archive = zip::ZipArchive::new(BufReader::new(file))?;
    ensure!(archive.len() <= MOST_ENTRIES, "it has more than {MOST_ENTRIES} entries");
    ensure!(
        archive.decompressed_size().is_none_or(|size| size <= limit.bytes().into()),
        too_large()
    );
    let folder = crate::os::private_temp_folder()?;
    let (mut room, mut links) = (limit.bytes(), Vec::new());
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = entry.name()?.replace('\\', "/");
        // Some archivers list the root itself.
        if name == "/" {
            continue;
        }
        let target = folder.path().join(inside(&name)?);
        let mut extract = || -> io::Result<()> {
            if name.ends_with('/') {
                return fs::create_dir_all(&target);
            }
            fs::create_dir_all(target.parent().unwrap_or(&target))?;
            if entry.is_symlink() {
                links.push((io::read_to_string((&mut entry).take(4096))?, target.clone()));
                return Ok(());
            }
            let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
            let mut file = if is_executable {
                crate::os::create_executable(&target)?
            } else {
                crate::os::create_private_file(&target)?
            };
            // The sizes that an archive declares may be false.
            let written = io::copy(&mut (&mut entry).take(room + 1), &mut file)?;
            room = room.checked_sub(written).ok_or_else(|| io::Error::other(too_large()))?;
            Ok(())
        };
        extract().with_context(|| format!("entry {}", quote(&name)))?;
    }
    // Last, and into folders that already exist, so that nothing is written through a link.
    for (destination, link) in links {
        crate::os::symlink(destination.as_ref(), &link)
            .context("a link clashes with another entry")?;
    }
    Ok(folder)
}

fn inside(name: &str) -> Result<PathBuf> {
    let path = PathBuf::from(name);
    if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        bail!("entry {} leads outside the archive, which not even --allow permits", quote(name));
    }
    ensure!(
        path.components().count() <= DEEPEST,
        "entry {} is nested more than {DEEPEST} deep",
        quote(name)
    );
    Ok(path)
}
