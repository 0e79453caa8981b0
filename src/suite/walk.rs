//! Walks a folder and finds the files that look like cases, and packages.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::file_kind::{FileKind, is_litter};
use super::layout::{self, EITHER, Name, Word};
use super::pairing::{self, File, Folder, Partner};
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
    Case(Partner),
    /// `only` is the canonical part of the package that was named.
    Package {
        only: Option<PathBuf>,
    },
}

#[derive(Default)]
pub(super) struct Walk {
    pub found: Vec<Found>,
    /// Absolute paths.
    pub folders: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// The files that were seen and are in no case.
    pub strays: Vec<String>,
}

/// What one search has seen.
#[derive(Default)]
struct Listing {
    folders: Vec<Folder>,
    files: Vec<File>,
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
        self.found.push(Found {
            path: path.to_owned(),
            suffix_len: 0,
            folder: self.folders.len() - 1,
            kind,
        });
    }

    /// Finds the cases under `root`. If it lies in a folder such as `in`, their answers may lie
    /// in the same place under `out`.
    pub fn search(
        &mut self,
        root: &Path,
        reach: Reach,
        config: &mut Config,
        secrets: &mut Secrets,
    ) {
        let mut listing = Listing::default();
        let inputs = layout::input_folder(root);
        let mirrors = inputs.map(|(inputs, _)| layout::answer_folders(inputs)).unwrap_or_default();
        let inside = inputs.filter(|&(inputs, _)| inputs == root || !mirrors.is_empty());
        self.walk(root, inside.map(|(_, word)| word), reach, &mut listing, config, secrets);
        let below =
            inputs.and_then(|(inputs, _)| root.strip_prefix(inputs).ok()).unwrap_or(Path::new(""));
        for (mirror, word) in mirrors {
            let mirror = mirror.join(below);
            if !mirror.is_dir() {
                continue;
            }
            // It was not typed, but it is as much the user's as the folder beside it.
            if !mirror.ancestors().take(1 + below.iter().count()).any(Path::is_symlink) {
                config.project.add(&mirror);
            }
            match config.project.resolve(&mirror) {
                Ok(_) => self.walk(&mirror, Some(word), reach, &mut listing, config, secrets),
                Err(cause) => self.add(
                    &mirror,
                    config.project.top().to_owned(),
                    Kind::Case(Partner::Fault(cause)),
                ),
            }
        }
        let paired = pairing::pair(listing.folders, listing.files, &config.project);
        paired
            .unmarked
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .for_each(|real| secrets.add_file(real));
        self.warnings.extend(paired.warnings);
        // The folder of a solution is a folder of cases only if it has some.
        if reach == Reach::Everything || !paired.pairs.is_empty() {
            self.warnings.extend(paired.strays.iter().map(|name| pairing::stray_warning(name)));
        }
        self.strays.extend(paired.strays);
        self.found.extend(paired.pairs.into_iter().map(|pair| Found {
            path: pair.input,
            suffix_len: pair.suffix_len,
            folder: pair.folder,
            kind: Kind::Case(pair.partner),
        }));
    }

    fn walk(
        &mut self,
        root: &Path,
        word: Option<&'static Word>,
        reach: Reach,
        listing: &mut Listing,
        config: &mut Config,
        secrets: &mut Secrets,
    ) {
        let absolute = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        // The open folder at each depth, as an index into the listing.
        let mut levels = vec![listing.folders.len()];
        listing.folders.push(self.folder(absolute.clone(), Vec::new(), word, config));
        let languages =
            config.at(&absolute).map(|settings| settings.languages()).unwrap_or_default();
        let source_extensions = Vec::from_iter(
            languages.into_values().filter_map(|language| language.extensions).flatten(),
        );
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
                    let cause =
                        error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    let fault = format!("{}: {cause}", config.project.shown(&path));
                    if path.is_dir() || !path.is_symlink() {
                        self.add(&path, absolute.clone(), Kind::Case(Partner::Fault(fault)));
                        continue;
                    }
                    (path, error.depth().clamp(1, levels.len()), false, false, Some(fault))
                }
            };
            let path = if root.as_os_str() == "." { normalized(&path) } else { path };
            let bytes = path.as_os_str().as_encoded_bytes();
            let name = &bytes[memchr::memrchr(b'/', bytes).map_or(0, |slash| slash + 1)..];
            levels.truncate(depth);
            let folder = &listing.folders[levels[depth - 1]];
            if is_folder {
                let is_wanted = !is_litter(name)
                    && (reach == Reach::Everything
                        || folder.word.or(layout::folder_word(name)).is_some());
                match is_wanted.then(|| self.enter(&path, name, is_link, folder, config)).flatten()
                {
                    Some(inner) => {
                        levels.push(listing.folders.len());
                        listing.folders.push(inner);
                    }
                    None => entries.skip_current_dir(),
                }
                continue;
            }
            let parts = Name::new(name, folder.word);
            let is_source = |extension: &std::ffi::OsStr| {
                source_extensions.iter().any(|own| extension.eq_ignore_ascii_case(own))
            };
            let kind =
                if path.extension().is_some_and(is_source) { FileKind::Code } else { parts.kind() };
            if is_litter(name) || !kind.may_be_case() && folder.patterns.is_none() {
                continue;
            }
            if last_secret_folder != folder.index && parts.side().is_some() {
                last_secret_folder = folder.index;
                secrets.add_case_folder(&folder.absolute, folder.word.is_some());
            }
            if is_link {
                let target = config.project.resolve(&path);
                match target {
                    Ok(target) if parts.side().is_some() => secrets.add_file(target),
                    target => fault = target.err(),
                }
            }
            listing.files.push(File {
                path,
                folder: levels[depth - 1],
                kind,
                fault,
                is_paired: false,
            });
        }
    }

    fn folder(
        &mut self,
        absolute: PathBuf,
        key: Vec<u8>,
        word: Option<&'static Word>,
        config: &mut Config,
    ) -> Folder {
        let settings = config.at(&absolute).unwrap_or_else(|_| config.base.clone());
        let patterns = settings.get(|o| o.check.layout.clone()?.try_into().ok());
        self.folders.push(absolute.clone());
        Folder { index: self.folders.len() - 1, absolute, key, word, patterns }
    }

    /// `None` for a folder that is not to be walked.
    fn enter(
        &mut self,
        path: &Path,
        name: &[u8],
        is_link: bool,
        parent: &Folder,
        config: &mut Config,
    ) -> Option<Folder> {
        let parent_folder = parent.absolute.clone();
        let folder = parent_folder.join(crate::os::os_str(name));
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
            self.add(path, parent_folder, Kind::Case(Partner::Fault(cause)));
            return None;
        }
        if package::is_package(path) {
            self.add(path, folder, Kind::Package { only: None });
            return None;
        }
        let word = layout::folder_word(name);
        let key = [&parent.key[..], if word.is_some() { EITHER } else { name }, b"/"].concat();
        Some(self.folder(folder, key, word.or(parent.word), config))
    }
}
