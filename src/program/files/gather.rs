//! Gathers the code that a source names, directly or not.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use walkdir::WalkDir;

use crate::os;
use crate::settings::anchored;
use crate::suite::is_litter;
use crate::text::Blob;

const LARGEST_SOURCE: usize = 16 << 20;
const MOST_FILES: usize = 20_000;

/// The files under `folder`, without hidden ones and build outputs.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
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

pub fn source_text(path: &Path) -> Vec<u8> {
    Blob::open(path)
        .and_then(Blob::unmarked)
        .and_then(|blob| blob.slice(0, LARGEST_SOURCE))
        .unwrap_or_default()
}

/// The program and arguments of a `#!` line.
pub fn shebang(file: &Path) -> Option<Vec<String>> {
    let start =
        Blob::open(file).and_then(Blob::unmarked).and_then(|blob| blob.slice(0, 512)).ok()?;
    let line = start.strip_prefix(b"#!")?.lines().next()?;
    Some(line.to_str_lossy().split_whitespace().map(str::to_owned).collect())
}

pub fn shebang_mentions(file: &Path, name: &str) -> bool {
    shebang(file).is_some_and(|argv| argv.iter().any(|argument| argument.contains(name)))
}

/// How the sources of one language bring in other files. Lists are separated by spaces.
#[derive(Clone, Copy)]
pub struct Imports {
    /// The extensions of the files that a source may bring in; `-` stands for none.
    pub extensions: &'static str,
    /// Only lines with one of these bring files in. Empty means any line.
    pub marks: &'static str,
    /// Whether `foo` brings in `foo.EXT` and the folder `foo`.
    pub by_name: bool,
}

/// Says whether a program may have a file among its own.
pub type MayRead<'a> = &'a dyn Fn(&Path) -> bool;

/// A folder's modules and subfolders, by the names that import them.
type Listing = HashMap<Vec<u8>, Vec<PathBuf>>;

pub struct Gatherer<'a> {
    pub imports: Imports,
    /// The extensions that the user gave the language.
    pub own_extensions: &'a [String],
    /// Where a name is looked for, after the folder of the file that holds it.
    pub search: Vec<PathBuf>,
    pub may_read: MayRead<'a>,
}

impl Gatherer<'_> {
    /// Gathering too much does no harm, so this does not parse: any token may be a name.
    pub fn gather(&self, sources: &[PathBuf]) -> BTreeSet<PathBuf> {
        let mut found: BTreeSet<PathBuf> = sources.iter().cloned().collect();
        let mut pending = sources.to_vec();
        let mut listings = HashMap::default();
        let mut tried = HashSet::default();
        while found.len() < MOST_FILES
            && let Some(file) = pending.pop()
        {
            for path in self.paths_named_in(&file, &mut listings) {
                if tried.insert(path.clone()) && path.exists() {
                    pending.extend(
                        self.modules_at(path).filter(|module| found.insert(module.clone())),
                    );
                }
            }
        }
        found
    }

    /// The paths need not exist.
    fn paths_named_in(
        &self,
        file: &Path,
        listings: &mut HashMap<PathBuf, Listing>,
    ) -> Vec<PathBuf> {
        let text = if os::is_compiled(file) { Vec::new() } else { source_text(file) };
        let tokens = self.tokens(&text);
        let mut named = Vec::new();
        for folder in file.parent().into_iter().chain(self.search.iter().map(PathBuf::as_path)) {
            if self.imports.by_name {
                let listing =
                    listings.entry(folder.to_owned()).or_insert_with(|| self.listing(folder));
                let parts =
                    tokens.iter().flat_map(|token| token.split(|byte| b"./-+".contains(byte)));
                let names = tokens.iter().copied().chain(parts);
                named.extend(names.filter_map(|name| listing.get(name)).flatten().cloned());
            }
            named.extend(tokens.iter().flat_map(|token| self.spellings(folder, token)));
        }
        named
    }

    /// The module at `path`, or the modules of the package there.
    fn modules_at(&self, path: PathBuf) -> impl Iterator<Item = PathBuf> {
        let is_package = path.is_dir() && self.imports.by_name;
        let files = if is_package { files_under(&path) } else { vec![path] };
        let modules = files
            .into_iter()
            .filter(|path| self.is_module(path))
            .filter_map(|path| anchored(&path));
        modules.filter(|path| path.is_file() && (self.may_read)(path))
    }

    fn is_module(&self, path: &Path) -> bool {
        let extension = path
            .extension()
            .map_or("-".into(), |extension| extension.to_string_lossy().to_lowercase());
        self.imports.extensions.split_whitespace().any(|listed| listed == extension)
            || self.own_extensions.contains(&extension)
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

    fn tokens<'t>(&self, text: &'t [u8]) -> HashSet<&'t [u8]> {
        let marks = self.imports.marks;
        let lines = text.lines().filter(|line| {
            marks.is_empty() || marks.split(' ').any(|mark| line.contains_str(mark))
        });
        let tokens = lines.flat_map(|line| {
            let bare = line.split(|&byte| {
                byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_-+./".contains(&byte)
            });
            bare.chain(line.split(|byte| b"\"'<>".contains(byte)).skip(1).step_by(2))
        });
        tokens
            .filter(|token| {
                (1..256).contains(&token.len())
                    && token.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
            })
            .collect()
    }

    /// The paths that a token may stand for.
    fn spellings(&self, folder: &Path, token: &[u8]) -> Vec<PathBuf> {
        if !self.imports.by_name {
            return vec![folder.join(os::path(token))];
        }
        // The listing has answered for bare names.
        if !token.contains(&b'/') || token.starts_with(b"/") {
            return Vec::new();
        }
        let path = folder.join(os::path(token));
        let extensions = self.imports.extensions.split(' ');
        extensions
            .map(|extension| path.with_added_extension(extension))
            .chain([path.clone()])
            .collect()
    }

    fn listing(&self, folder: &Path) -> Listing {
        let mut listing = Listing::default();
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let may_be_package = entry.file_type().is_ok_and(|kind| !kind.is_file());
            let is_importable = may_be_package || self.is_module(Path::new(&name));
            if is_importable && !is_litter(name.as_encoded_bytes()) {
                let stem =
                    name.as_encoded_bytes().split(|&byte| byte == b'.').next().unwrap_or_default();
                listing.entry(stem.to_vec()).or_default().push(entry.path());
            }
        }
        listing
    }
}
