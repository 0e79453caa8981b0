//! A program's own files: its sources, and the code that they name, directly or not. These are
//! what the sandbox lets it read, what its build is keyed by, and what `--watch` watches.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use walkdir::WalkDir;

use super::language::Language;
use crate::suite::is_litter;
use crate::text::Blob;

const LARGEST_SOURCE: usize = 16 << 20;
const MOST_FILES: usize = 20_000;

/// The files under `folder`, without hidden ones and build outputs.
pub(super) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_generated =
            || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| entry.path().join(mark).exists());
        entry.depth() == 0
            || !(is_litter(entry.file_name().as_encoded_bytes())
                || entry.file_type().is_dir() && is_generated())
    };
    let entries = WalkDir::new(folder).into_iter().filter_entry(is_wanted).flatten();
    let mut files: Vec<_> = entries
        .filter(|entry| !entry.file_type().is_dir())
        .map(walkdir::DirEntry::into_path)
        .collect();
    files.sort();
    files
}

/// A path whose folder is canonical, and whose own name is kept even if it is a link.
pub fn anchored(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    match (absolute.parent(), absolute.file_name()) {
        (Some(folder), Some(name)) => Some(folder.canonicalize().ok()?.join(name)),
        _ => absolute.canonicalize().ok(),
    }
}

pub(super) fn source_text(path: &Path) -> Vec<u8> {
    Blob::open(path)
        .and_then(Blob::unmarked)
        .and_then(|blob| blob.slice(0, LARGEST_SOURCE))
        .unwrap_or_default()
}

pub(super) struct Gatherer<'a> {
    pub language: &'a Language,
    /// Where a name is looked for, after the folder of the file that holds it.
    pub search: Vec<PathBuf>,
    pub may_read: &'a dyn Fn(&Path) -> bool,
}

impl Gatherer<'_> {
    /// Too much does no harm, so this does not parse: any word may be a name.
    pub fn gather(&self, sources: &[PathBuf]) -> BTreeSet<PathBuf> {
        let mut found: BTreeSet<PathBuf> = sources.iter().cloned().collect();
        let mut pending = sources.to_vec();
        let mut listings = HashMap::default();
        let mut tried = HashSet::default();
        while let Some(file) = pending.pop().filter(|_| found.len() < MOST_FILES) {
            let text = source_text(&file);
            // A compiled program or module names nothing.
            let words = self.words(if crate::os::is_compiled(&file) { &[] } else { &text });
            for folder in file.parent().into_iter().chain(self.search.iter().map(PathBuf::as_path))
            {
                let mut named = Vec::new();
                if self.language.definition.imports_by_name {
                    let listing =
                        listings.entry(folder.to_owned()).or_insert_with(|| self.listing(folder));
                    let names = words.iter().flat_map(|word| {
                        std::iter::once(*word).chain(word.split(|byte| b"./-+".contains(byte)))
                    });
                    named.extend(names.filter_map(|name| listing.get(name)).flatten().cloned());
                }
                named.extend(words.iter().flat_map(|word| self.spellings(folder, word)));
                for path in
                    named.into_iter().filter(|path| tried.insert(path.clone()) && path.exists())
                {
                    let is_package = path.is_dir() && self.language.definition.imports_by_name;
                    let modules = if is_package { files_under(&path) } else { vec![path] }
                        .into_iter()
                        .filter(|path| self.language.is_module(path));
                    let readable = modules
                        .filter_map(|path| anchored(&path))
                        .filter(|path| path.is_file() && (self.may_read)(path));
                    pending.extend(readable.filter(|path| found.insert(path.clone())));
                }
            }
        }
        found
    }

    /// The files that some other of `sources` brings in. A folder of very many is only sampled.
    pub fn named_by_others(&self, sources: &[PathBuf]) -> BTreeSet<PathBuf> {
        let named_by = |source: &PathBuf| {
            self.gather(std::slice::from_ref(source))
                .into_iter()
                .filter(|file| file != source)
                .collect::<Vec<_>>()
        };
        sources.iter().take(100).flat_map(named_by).collect()
    }

    fn words<'t>(&self, text: &'t [u8]) -> HashSet<&'t [u8]> {
        let marks = self.language.definition.import_marks;
        let lines = text.lines().filter(|line| {
            marks.is_empty() || marks.split(' ').any(|mark| line.contains_str(mark))
        });
        let words = lines.flat_map(|line| {
            let bare = line.split(|&byte| {
                byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_-+./".contains(&byte)
            });
            bare.chain(line.split(|byte| b"\"'<>".contains(byte)).skip(1).step_by(2))
        });
        words
            .filter(|word| {
                (1..256).contains(&word.len())
                    && word.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
            })
            .collect()
    }

    /// The paths that a word may stand for.
    fn spellings(&self, folder: &Path, word: &[u8]) -> Vec<PathBuf> {
        let path = folder.join(crate::os::os_str(word));
        let definition = &self.language.definition;
        match (definition.imports_by_name, word.contains(&b'/')) {
            (false, _) => vec![path],
            (true, true) if !word.starts_with(b"/") => definition
                .modules
                .split(' ')
                .map(|extension| path.with_added_extension(extension))
                .chain([path.clone()])
                .collect(),
            (true, _) => Vec::new(),
        }
    }

    /// A folder's modules and subfolders, by the names that import them.
    fn listing(&self, folder: &Path) -> HashMap<Vec<u8>, Vec<PathBuf>> {
        let mut listing: HashMap<_, Vec<_>> = HashMap::default();
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if !is_litter(name.as_encoded_bytes())
                && (self.language.is_module(Path::new(&name))
                    || entry.file_type().is_ok_and(|kind| !kind.is_file()))
            {
                let stem =
                    name.as_encoded_bytes().split(|&byte| byte == b'.').next().unwrap_or_default();
                listing.entry(stem.to_vec()).or_default().push(entry.path());
            }
        }
        listing
    }
}
