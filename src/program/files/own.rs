//! The files that a program is made of.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::listing::files_under;
use super::shared_code::CodeSearch;
use crate::text::Blob;

pub struct OwnFiles {
    /// Builds run here.
    pub folder: PathBuf,
    pub paths: BTreeSet<PathBuf>,
    /// The folders in which it looks for modules, beside those that hold `paths`.
    pub searched: Vec<PathBuf>,
    /// The private copy that `folder` lies in, if the program does not stay where it is.
    pub copy: Option<PathBuf>,
    /// Where it may find more code than `paths`.
    pub shared: CodeSearch,
    /// It is somebody else's, and must find no trace of the cases.
    pub is_isolated: bool,
}

impl OwnFiles {
    pub fn new(folder: &Path, paths: impl IntoIterator<Item = PathBuf>) -> OwnFiles {
        OwnFiles {
            folder: folder.to_owned(),
            paths: paths.into_iter().collect(),
            searched: Vec::new(),
            copy: None,
            shared: CodeSearch::default(),
            is_isolated: false,
        }
    }

    /// Covers the name and the contents of each file, but not where on this machine they are.
    pub fn digest(&self) -> [u8; 32] {
        let files = self
            .paths
            .iter()
            .flat_map(|path| if path.is_dir() { files_under(path) } else { vec![path.clone()] });
        let mut digests: Vec<_> = files.map(|file| self.digest_of(&file)).collect();
        digests.sort_unstable();
        *blake3::hash(digests.as_flattened()).as_bytes()
    }

    fn digest_of(&self, file: &Path) -> [u8; 32] {
        let mut digest = blake3::Hasher::new();
        digest.update(file.file_name().unwrap_or_default().as_encoded_bytes()).update(b"\0");
        if let Ok(inner) = file.strip_prefix(&self.folder)
            && self.folder.is_absolute()
        {
            digest.update(&crate::os::slashed(inner)).update(b"\0");
        }
        _ = Blob::open(file).and_then(|blob| blob.write_to(&mut digest));
        *digest.finalize().as_bytes()
    }
}
