//! The project: what files from strangers may refer to.

use std::io;
use std::path::{Component, Path, PathBuf};

use etcetera::BaseStrategy;

use crate::text::shown_path;

/// The git work tree around the working folder (else that folder), and every path the user named.
#[derive(Clone, Debug)]
pub struct Project {
    current: PathBuf,
    top: PathBuf,
    named: Vec<PathBuf>,
    /// Each unpacked archive's folder, and the archive.
    archives: Vec<(PathBuf, PathBuf)>,
}

impl Project {
    pub fn here() -> io::Result<Project> {
        let current = std::env::current_dir()?;
        let top = current
            .ancestors()
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(&current)
            .to_owned();
        Ok(Project { current, top, named: Vec::new(), archives: Vec::new() })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    pub fn current(&self) -> &Path {
        &self.current
    }

    pub fn add(&mut self, path: &Path) {
        self.named.extend(path.canonicalize());
    }

    pub fn add_archive(&mut self, folder: &Path, archive: &Path) {
        self.add(folder);
        self.archives.push((folder.to_owned(), archive.to_owned()));
    }

    /// The archive that `path` came out of, and the folder that it was unpacked to.
    pub fn archive_of(&self, path: &Path) -> Option<&(PathBuf, PathBuf)> {
        self.archives.iter().find(|(folder, _)| path.starts_with(folder))
    }

    /// `path` must be canonical.
    pub fn contains(&self, path: &Path) -> bool {
        path.starts_with(&self.top) || self.named.iter().any(|named| path.starts_with(named))
    }

    /// The canonical path, if it lies in the project.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, String> {
        match path.canonicalize() {
            Ok(real) if self.contains(&real) => Ok(real),
            Ok(real) => Err(format!(
                "{} leads outside the project, to {}; pass --allow with that path if you trust it",
                self.shown(path),
                shown_path(&real)
            )),
            Err(error) => Err(format!("{}: {error}", self.shown(path))),
        }
    }

    /// How reports name a path. A file from an archive is named as if the archive were a folder.
    pub fn shown(&self, path: &Path) -> String {
        match self.archive_of(path) {
            Some((folder, archive)) => {
                shown_path(&normalized(&archive.join(path.strip_prefix(folder).unwrap_or(path))))
            }
            None => shown_path(path),
        }
    }

    /// A canonical path as the user would type it.
    pub fn relative(&self, path: &Path) -> PathBuf {
        let shared =
            self.current.ancestors().enumerate().find(|(_, ancestor)| path.starts_with(ancestor));
        match shared.filter(|_| path.starts_with(&self.top) && self.archive_of(path).is_none()) {
            Some((steps, ancestor)) => normalized(
                &std::iter::repeat_n("..", steps)
                    .collect::<PathBuf>()
                    .join(path.strip_prefix(ancestor).unwrap_or(path)),
            ),
            None => path.to_owned(),
        }
    }
}

/// Without `.` parts or a trailing slash; the working folder itself is `.`.
pub fn normalized(path: &Path) -> PathBuf {
    let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    if path.as_os_str().is_empty() { ".".into() } else { path }
}

/// Gavel's folders for the user's settings and for its cache.
pub fn user_folders() -> Option<(PathBuf, PathBuf)> {
    let base = etcetera::choose_base_strategy().ok()?;
    Some((base.config_dir().join("gavel"), base.cache_dir().join("gavel")))
}
