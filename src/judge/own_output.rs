//! Finds the answers that a solution may have written itself.
//!
//! Many contestants redirect their output to `output.txt` when they run a program by hand. That
//! file is then the program's own output, and checking the program against it proves nothing.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::suite::ProgramSpec;
use crate::text::Blob;

const LARGEST_SOURCE: usize = 16 << 20;

/// The quoted texts in one solution's sources.
#[derive(Default)]
pub(super) struct NamedFiles {
    /// Each by its last part, in lower case.
    texts: HashMap<String, Vec<String>>,
    /// Where the solution is likely to be run by hand.
    folders: Vec<PathBuf>,
}

impl NamedFiles {
    pub fn of(spec: &ProgramSpec, sources: &[PathBuf]) -> NamedFiles {
        let folder_of = |path: PathBuf| if path.is_dir() { path } else { path.with_file_name(".") };
        let folders = spec.paths().into_iter().map(folder_of).chain([".".into()]).collect();
        let mut named = NamedFiles { texts: HashMap::default(), folders };
        for source in sources {
            if crate::os::is_compiled(source) {
                continue;
            }
            let code = Blob::open(source)
                .and_then(|blob| blob.unmarked()?.slice(0, LARGEST_SOURCE))
                .unwrap_or_default();
            for text in code.lines().flat_map(quoted_texts) {
                let text = text.to_str_lossy().replace('\\', "/");
                let name = text.rsplit('/').next().unwrap_or_default().to_lowercase();
                named.texts.entry(name).or_default().push(text);
            }
        }
        named
    }

    pub fn include(&self, answer: &Path) -> bool {
        let name = answer.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // A template often spells it as TASK ".out".
        let is_named_in_parts = name.rfind('.').is_some_and(|dot| {
            self.texts.contains_key(&name[dot..]) && self.texts.contains_key(&name[..dot])
        });
        let whole = self.texts.get(&name);
        if whole.is_none() && !is_named_in_parts {
            return false;
        }
        let Ok(folder) = answer.with_file_name(".").canonicalize() else { return false };
        let subfolders = whole.into_iter().flatten().filter_map(|text| Path::new(text).parent());
        let mut places = subfolders
            .chain([Path::new("")])
            .flat_map(|sub| self.folders.iter().map(move |base| base.join(sub)));
        places.any(|place| place.canonicalize().is_ok_and(|place| place == folder))
    }
}

/// Whatever lies between two quotation marks of a line. Too much does no harm.
fn quoted_texts(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let last_mark = line.rfind_byteset(b"\"'`").unwrap_or(0);
    line[..last_mark].split(|byte| b"\"'`".contains(byte)).skip(1).filter(|text| text.len() < 4096)
}
