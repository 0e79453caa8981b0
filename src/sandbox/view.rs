//! What a launcher's programs see of the file system.
//!
//! A policy keeps a file from being read, but its name and size can still be looked up. A view
//! takes it out of sight.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// One that lies in another comes after it.
    pub covers: Vec<Cover>,
}

/// A folder that looks empty, but for some of its entries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cover {
    pub folder: OsString,
    pub kept: BTreeSet<OsString>,
}

impl Cover {
    pub fn hides(&self, path: &Path) -> bool {
        let entry = path.strip_prefix(&self.folder).ok().and_then(|inner| inner.iter().next());
        entry.is_some_and(|entry| !self.kept.contains(entry))
    }
}
