//! What a program may read and write.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use crate::os::PinnedPath;

/// Which system calls a launcher allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    Run,
    /// Compilers and linkers insist on calls that programs are denied.
    Build,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    /// Lets a launcher keep the ruleset from job to job.
    pub(super) id: u64,
    #[serde(with = "any_paths")]
    pub readable: Vec<PathBuf>,
    /// Folders whose names can be listed, but whose files cannot be read.
    #[serde(with = "any_paths")]
    pub listable: Vec<PathBuf>,
    /// Beside the working folder.
    #[serde(with = "any_paths")]
    pub writable: Vec<PathBuf>,
    /// Sanitizers and the JVM read their own entry in `/proc`. Granting it slows each start.
    pub reads_own_entry: bool,
    /// Gavel holds these, and not the launcher, which may open only a few files.
    #[serde(skip)]
    _pins: Vec<PinnedPath>,
}

impl Policy {
    pub fn new(readable: Vec<PathBuf>, listable: Vec<PathBuf>, writable: Vec<PathBuf>) -> Policy {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let granted = readable.iter().chain(&listable).chain(&writable);
        let pins = granted.filter_map(|path| PinnedPath::new(path)).collect();
        Policy {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            readable,
            listable,
            writable,
            reads_own_entry: true,
            _pins: pins,
        }
    }

    pub(super) fn with_writable(&self, more: impl Iterator<Item = PathBuf>) -> Policy {
        let writable = self.writable.iter().cloned().chain(more).collect();
        Policy {
            reads_own_entry: self.reads_own_entry,
            ..Policy::new(self.readable.clone(), self.listable.clone(), writable)
        }
    }
}

/// Serde's own `PathBuf` refuses names that are not UTF-8.
mod any_paths {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(paths.iter().map(|path| path.as_os_str()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<PathBuf>, D::Error> {
        Ok(Vec::<OsString>::deserialize(deserializer)?.into_iter().map(PathBuf::from).collect())
    }
}
