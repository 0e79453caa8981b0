//! Works out the [`View`] of the file system in which a submission finds no case.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::os::RealPath;
use crate::sandbox::{Cover, View};
use crate::suite::Suite;

/// The folders that hold cases or classmates. One that holds another comes before it.
pub(super) fn revealing_folders(suite: &Suite) -> BTreeSet<PathBuf> {
    let named =
        suite.searched.roots.iter().chain(suite.classes.values().map(|class| &class.folder));
    let named = named.filter_map(|root| root.real().ok()).filter(|root| root.is_dir());
    let all = named.chain(suite.secrets.folders().map(Path::to_owned));
    // A mount on top of the root has no effect.
    all.filter(|folder| folder.parent().is_some()).collect()
}

/// Covers the `revealing` folders, but leaves the way to each of the `needed` paths.
pub(super) fn view(revealing: &BTreeSet<PathBuf>, needed: &[&Path]) -> View {
    let mut covers: Vec<Cover> = Vec::new();
    for folder in revealing {
        if covers.iter().rev().any(|cover| cover.hides(folder)) {
            continue;
        }
        let first_steps =
            needed.iter().filter_map(|path| path.strip_prefix(folder).ok()?.iter().next());
        covers.push(Cover { folder: folder.into(), kept: first_steps.map(Into::into).collect() });
    }
    View { covers }
}
