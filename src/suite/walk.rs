//! Walks a folder and finds the files that look like cases, and packages.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::layout::{self, EITHER, Side};
use super::pairing::{File, Pairing};
use super::{Secrets, package};
use crate::settings::{Config, normalized};

/// Something to judge, or a reason why a path cannot be.
pub(super) struct Found {
    pub path: PathBuf,
    /// How many bytes at the end of `path` are not part of the case's name.
    pub suffix_len: usize,
    /// An index into [`Walk::folders`].
    pub folder: usize,
    pub kind: Kind,
}

pub(super) enum Kind {
    Case {
        answer: Option<PathBuf>,
    },
    /// `only` is the canonical part of the package that was named.
    Package {
        only: Option<PathBuf>,
    },
    Fault(String),
}

#[derive(Default)]
pub(super) struct Walk {
    pub found: Vec<Found>,
    /// Absolute paths.
    pub folders: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
struct Level {
    key: Vec<u8>,
    side: Option<Side>,
    folder: usize,
}

/// How far a walk goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Everything,
    /// The folder's own files, and its subfolders that are named like `in` and `out`.
    Beside,
}

impl Walk {
    pub fn add(&mut self, path: &Path, folder: PathBuf, kind: Kind) {
        self.folders.push(folder);
        self.found.push(Found { path: path.to_owned(), suffix_len: 0, folder: self.folders.len() - 1, kind });
    }

    /// Finds the cases under `root`. If it lies in a folder such as `in`, their answers may lie
    /// in the same place under `out`.
    pub fn search(&mut self, root: &Path, reach: Reach, config: &mut Config, secrets: &mut Secrets) {
        let mut pairing = Pairing::default();
        let inputs = layout::input_folder(root);
        let mirrors: Vec<PathBuf> = inputs.map(layout::answer_folders).unwrap_or_default();
        let inside = inputs.filter(|&inputs| inputs == root || !mirrors.is_empty());
        self.walk(root, inside.map(|_| Side::Input), reach, &mut pairing, config, secrets);
        let below = inputs.and_then(|inputs| root.strip_prefix(inputs).ok()).unwrap_or(Path::new(""));
        for mirror in mirrors.iter().map(|mirror| mirror.join(below)).filter(|mirror| mirror.is_dir()) {
            // It was not typed, but it is as much the user's as the folder beside it.
            if !mirror.ancestors().take(1 + below.iter().count()).any(Path::is_symlink) {
                config.project.add(&mirror);
            }
            match config.project.resolve(&mirror) {
                Ok(_) => self.walk(&mirror, Some(Side::Answer), reach, &mut pairing, config, secrets),
                Err(cause) => self.add(&mirror, config.project.top().to_owned(), Kind::Fault(cause)),
            }
        }
        self.pair(pairing, config);
    }

    fn walk(
        &mut self,
        root: &Path,
        side: Option<Side>,
        reach: Reach,
        pairing: &mut Pairing,
        config: &mut Config,
        secrets: &mut Secrets,
    ) {
        self.folders.push(root.canonicalize().unwrap_or_else(|_| root.to_owned()));
        let mut levels = vec![Level { key: Vec::new(), side, folder: self.folders.len() - 1 }];
        let mut entries = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
        let mut last_secret_folder = usize::MAX;
        while let Some(entry) = entries.next() {
            let (path, depth, is_folder, is_link, mut fault) = match entry {
                Ok(entry) => {
                    let (depth, is_folder, is_link) =
                        (entry.depth(), entry.file_type().is_dir(), entry.path_is_symlink());
                    (entry.into_path(), depth, is_folder, is_link, None)
                }
                // Following it again would find nothing new.
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => {
                    let path = normalized(error.path().unwrap_or(root));
                    let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    let fault = format!("{}: {cause}", config.project.shown(&path));
                    if path.is_dir() || !path.is_symlink() {
                        self.add(&path, self.folders[levels[0].folder].clone(), Kind::Fault(fault));
                        continue;
                    }
                    (path, error.depth().clamp(1, levels.len()), false, false, Some(fault))
                }
            };
            let path = if root.as_os_str() == "." { normalized(&path) } else { path };
            let bytes = path.as_os_str().as_bytes();
            let name = &bytes[memchr::memrchr(b'/', bytes).map_or(0, |slash| slash + 1)..];
            levels.truncate(depth);
            let level = &levels[depth - 1];
            if is_folder {
                let is_wanted = !layout::is_litter(name)
                    && (reach == Reach::Everything || level.side.or(layout::folder_side(name)).is_some());
                match is_wanted.then(|| self.enter(&path, name, is_link, level, config)).flatten() {
                    Some(inner) => levels.push(inner),
                    None => entries.skip_current_dir(),
                }
                continue;
            }
            let Some(sighting) = layout::classify(name, level.side).filter(|_| !layout::is_litter(name))
            else {
                continue;
            };
            if std::mem::replace(&mut last_secret_folder, level.folder) != level.folder {
                secrets.add_case_folder(&self.folders[level.folder], level.side.is_some());
            }
            if is_link {
                fault = config.project.resolve(&path).map(|target| secrets.add_file(target)).err();
            }
            let key = [&level.key[..], sighting.key[0], sighting.key[1], sighting.key[2]].concat();
            let previous = pairing.last_of_key.insert(key.into(), pairing.files.len());
            let (suffix_len, needs_partner, side) =
                (name.len() - sighting.name_len, sighting.needs_partner, sighting.side);
            pairing.files.push(File {
                path,
                side,
                suffix_len,
                folder: level.folder,
                needs_partner,
                fault,
                previous,
            });
        }
    }

    /// `None` for a folder that is not to be walked.
    fn enter(
        &mut self,
        path: &Path,
        name: &[u8],
        is_link: bool,
        parent: &Level,
        config: &mut Config,
    ) -> Option<Level> {
        let parent_folder = self.folders[parent.folder].clone();
        let folder = parent_folder.join(std::ffi::OsStr::from_bytes(name));
        let class = config
            .at(&parent_folder)
            .ok()
            .and_then(|settings| settings.get(|o| o.solution.solutions.clone()));
        if class.is_some_and(|class| class.canonicalize().ok() == folder.canonicalize().ok())
            || path.join("CACHEDIR.TAG").exists()
        {
            return None;
        }
        if let Some(cause) = is_link.then(|| config.project.resolve(path).err()).flatten() {
            self.add(path, parent_folder, Kind::Fault(cause));
            return None;
        }
        if package::is_package(path) {
            self.add(path, folder, Kind::Package { only: None });
            return None;
        }
        self.folders.push(folder);
        let side = layout::folder_side(name);
        let key = [&parent.key[..], if side.is_some() { EITHER } else { name }, b"/"].concat();
        Some(Level { key, side: side.or(parent.side), folder: self.folders.len() - 1 })
    }
}
