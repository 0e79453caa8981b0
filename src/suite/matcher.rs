//! The globs of `--filter`, on which those of `--hide` build.

use std::ffi::OsStr;
use std::path::Path;

use globset::{GlobBuilder, GlobSet};

#[derive(Clone, Debug)]
pub struct Matcher(GlobSet);

impl Matcher {
    /// A glob may match a case's whole name, its last parts, or a folder above it.
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a String>) -> Result<Matcher, globset::Error> {
        let mut set = GlobSet::builder();
        for glob in globs {
            GlobBuilder::new(glob).build()?;
            let glob = glob.trim_start_matches("./").trim_end_matches('/');
            for pattern in [
                glob.to_owned(),
                format!("**/{glob}"),
                format!("{glob}/**"),
                format!("**/{glob}/**"),
            ] {
                set.add(GlobBuilder::new(&pattern).build()?);
            }
        }
        Ok(Matcher(set.build()?))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches_path(&self, path: &Path) -> bool {
        self.0.is_match(path)
    }

    /// People type a case with its extension or without, so both count.
    pub fn matches(&self, name: &str, input: &Path) -> bool {
        let with_extension = |extension: &OsStr| format!("{name}.{}", extension.display());
        self.0.is_match(name)
            || input.extension().is_some_and(|extension| self.0.is_match(with_extension(extension)))
    }
}
