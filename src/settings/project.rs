//! The project: what files from strangers may refer to.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;

use crate::os::RealPath;
use crate::text::shown_path;

#[derive(Clone, Debug, thiserror::Error)]
pub enum PathError {
    #[error(
        "{path} leads outside the project, to {target}; pass --allow with that path if you trust it"
    )]
    Outside { path: String, target: String },
    #[error("{path}: {cause}")]
    Unreadable { path: String, cause: Arc<io::Error> },
}

#[derive(Clone, Debug)]
pub struct Archive {
    pub file: PathBuf,
    /// The temporary folder that holds its contents.
    pub unpacked: PathBuf,
}

/// The git work tree around the working folder (else that folder), and every path the user named.
#[derive(Clone, Debug)]
pub struct Project {
    current: PathBuf,
    top: PathBuf,
    named: Vec<PathBuf>,
    archives: Vec<Archive>,
}

impl Project {
    pub fn here() -> io::Result<Project> {
        let current = std::env::current_dir()?.real()?;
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
        self.named.extend(path.real());
    }

    pub fn add_archive(&mut self, folder: &Path, archive: &Path) {
        self.add(folder);
        self.archives.push(Archive { file: archive.to_owned(), unpacked: folder.to_owned() });
    }

    /// The archive that `path` came out of.
    pub fn archive_of(&self, path: &Path) -> Option<&Archive> {
        self.archives.iter().find(|archive| path.starts_with(&archive.unpacked))
    }

    /// `path` must be canonical.
    pub fn contains(&self, path: &Path) -> bool {
        path.starts_with(&self.top) || self.named.iter().any(|named| path.starts_with(named))
    }

    /// The canonical path, if it lies in the project.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, PathError> {
        match path.real() {
            Ok(real) if self.contains(&real) => Ok(real),
            Ok(real) => {
                Err(PathError::Outside { path: self.shown(path), target: shown_path(&real) })
            }
            Err(error) => Err(self.unreadable(path, error)),
        }
    }

    /// Makes the folder of a new file. No link may lead it out of the project.
    pub fn make_folder_for(&self, file: &Path) -> Result<(), PathError> {
        let folder = file.parent().unwrap_or(file);
        for link in folder.ancestors().filter(|above| above.is_symlink()) {
            self.resolve(link)?;
        }
        std::fs::create_dir_all(folder).map_err(|error| self.unreadable(folder, error))
    }

    pub fn unreadable(&self, path: &Path, cause: io::Error) -> PathError {
        PathError::Unreadable { path: self.shown(path), cause: cause.into() }
    }

    /// How reports name a path. A file from an archive is named as if the archive were a folder.
    pub fn shown(&self, path: &Path) -> String {
        let Some(archive) = self.archive_of(path) else { return shown_path(path) };
        let inner = path.strip_prefix(&archive.unpacked).unwrap_or(path);
        shown_path(&normalized(&archive.file.join(inner)))
    }

    /// A canonical path as the user would type it.
    pub fn relative(&self, path: &Path) -> PathBuf {
        if !path.starts_with(&self.top) || self.archive_of(path).is_some() {
            return path.to_owned();
        }
        let mut up = PathBuf::new();
        for ancestor in self.current.ancestors() {
            if let Ok(down) = path.strip_prefix(ancestor) {
                return normalized(&up.join(down));
            }
            up.push("..");
        }
        path.to_owned()
    }
}

/// Without `.` parts or a trailing slash; the working folder itself is `.`.
pub fn normalized(path: &Path) -> PathBuf {
    let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    if path.as_os_str().is_empty() { ".".into() } else { path }
}

/// A path whose folder is canonical, and whose own name is kept even if it is a link.
pub fn anchored(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    match (absolute.parent(), absolute.file_name()) {
        (Some(folder), Some(name)) => Some(folder.real().ok()?.join(name)),
        _ => absolute.real().ok(),
    }
}

pub fn user_settings_file() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("gavel").join("config.toml"))
}

pub fn user_cache_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("gavel"))
}
