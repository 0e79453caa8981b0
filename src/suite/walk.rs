//! Walks a folder, and finds the cases and packages in it.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::file_kind::{FileKind, is_litter};
use super::layout::{self, EITHER, Name, Word};
use super::package;
use super::pairing::{self, File, Folder, Partner, file_name};
use super::secrets::Secrets;
use crate::os::{self, RealPath};
use crate::results::Warning;
use crate::settings::{ClassPath, PathError, Resolver, normalized};

/// Something to judge, or a reason why a path cannot be.
pub(super) struct Found {
    pub path: PathBuf,
    /// How many bytes at the end of `path` are not part of the case's name.
    pub suffix_len: usize,
    /// An index into [`Walk::folders`].
    pub folder: usize,
    pub kind: FoundKind,
}

pub(super) enum FoundKind {
    Case(Partner),
    /// `parts` are the canonical parts of it that were named. An empty path stands for all of it.
    Package {
        parts: Vec<PathBuf>,
    },
}

impl Found {
    pub fn name(&self) -> &[u8] {
        let path = self.path.as_os_str().as_encoded_bytes();
        &path[..path.len() - self.suffix_len]
    }

    pub fn suffix(&self) -> &[u8] {
        &self.path.as_os_str().as_encoded_bytes()[self.name().len()..]
    }
}

/// How far a walk goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Everything,
    /// The folder's own files, and its subfolders that are named like `in` and `out`.
    Beside,
}

/// All that has been found so far.
#[derive(Default)]
pub(super) struct Walk {
    pub found: Vec<Found>,
    /// Absolute paths.
    pub folders: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
    /// The files that were seen and are in no case.
    pub unpaired: Vec<String>,
    pub secrets: Secrets,
}

impl Walk {
    pub fn add(&mut self, path: &Path, folder: PathBuf, kind: FoundKind) {
        self.folders.push(folder);
        self.found.push(Found {
            path: path.to_owned(),
            suffix_len: 0,
            folder: self.folders.len() - 1,
            kind,
        });
    }

    fn add_error(&mut self, path: &Path, folder: PathBuf, error: PathError) {
        self.add(path, folder, FoundKind::Case(Partner::Error(Box::new(error.into()))));
    }

    /// Finds the cases under `root`. If it lies in a folder such as `in`, their answers may lie
    /// in the same place under `out`.
    pub fn search(&mut self, root: &Path, reach: Reach, resolver: &mut Resolver) {
        let mut lister = Lister::new(self, reach, resolver);
        match layout::input_folder(root) {
            Some((inputs, word)) => lister.list_with_mirrors(root, inputs, word),
            None => lister.list(root, None),
        }
        let Lister { folders, files, .. } = lister;
        let mut paired = pairing::pair(folders, files, &resolver.project);
        for real in paired.unmarked.iter().filter_map(|path| path.real().ok()) {
            self.secrets.add_file(real);
        }
        // The folder of a solution is a folder of cases only if it has some.
        if reach == Reach::Beside && paired.pairs.is_empty() {
            paired.warnings.retain(|warning| !matches!(warning, Warning::StrayFile { .. }));
        }
        self.warnings.append(&mut paired.warnings);
        self.unpaired.append(&mut paired.unpaired);
        self.found.extend(paired.pairs.into_iter().map(|pair| Found {
            path: pair.input,
            suffix_len: pair.suffix_len,
            folder: pair.folder,
            kind: FoundKind::Case(pair.partner),
        }));
    }
}

/// Lists the folders and files of one search, for pairing.
struct Lister<'a> {
    walk: &'a mut Walk,
    resolver: &'a mut Resolver,
    reach: Reach,
    folders: Vec<Folder>,
    files: Vec<File>,
    /// Those of the languages that the user has added.
    source_extensions: Vec<String>,
    /// The latest folder that was found to hold cases.
    last_case_folder: Option<usize>,
}

impl<'a> Lister<'a> {
    fn new(walk: &'a mut Walk, reach: Reach, resolver: &'a mut Resolver) -> Self {
        Lister {
            walk,
            resolver,
            reach,
            folders: Vec::new(),
            files: Vec::new(),
            source_extensions: Vec::new(),
            last_case_folder: None,
        }
    }

    /// `root` lies in `inputs`, a folder that is named by `word`.
    fn list_with_mirrors(&mut self, root: &Path, inputs: &Path, word: &'static Word) {
        let answer_folders = layout::answer_folders(inputs);
        let holds_inputs = inputs == root || !answer_folders.is_empty();
        self.list(root, holds_inputs.then_some(word));
        let below = root.strip_prefix(inputs).unwrap_or(Path::new(""));
        for (answers, word) in answer_folders {
            let mirror = answers.join(below);
            if !mirror.is_dir() {
                continue;
            }
            let project = &mut self.resolver.project;
            // It was not typed, but it is as much the user's as the folder beside it.
            if !mirror.ancestors().take(1 + below.iter().count()).any(Path::is_symlink) {
                project.add(&mirror);
            }
            match project.resolve(&mirror) {
                Ok(_) => self.list(&mirror, Some(word)),
                Err(error) => self.walk.add_error(&mirror, project.top().to_owned(), error),
            }
        }
    }

    fn list(&mut self, root: &Path, word: Option<&'static Word>) {
        let absolute = root.real().unwrap_or_else(|_| root.to_owned());
        let settings = self.resolver.at_or_base(&absolute);
        self.source_extensions = settings
            .languages
            .values()
            .filter_map(|language| language.extensions.clone())
            .flatten()
            .collect();
        // The open folder at each depth.
        let mut open = vec![self.add_folder(absolute.clone(), Vec::new(), word)];
        let mut entries = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let folder = open[error.depth().clamp(1, open.len()) - 1];
                    self.add_unreadable(error, root, folder);
                    continue;
                }
            };
            open.truncate(entry.depth());
            let folder = open[entry.depth() - 1];
            let is_folder = entry.file_type().is_dir();
            let is_link = entry.path_is_symlink();
            let path =
                if root.as_os_str() == "." { normalized(entry.path()) } else { entry.into_path() };
            if !is_folder {
                self.add_file(path, folder, is_link, None);
            } else if let Some(inner) = self.enter(&path, folder, is_link) {
                open.push(inner);
            } else {
                entries.skip_current_dir();
            }
        }
    }

    fn add_unreadable(&mut self, error: walkdir::Error, root: &Path, folder: usize) {
        // Following a loop again would find nothing new.
        if error.loop_ancestor().is_some() {
            return;
        }
        let path = normalized(error.path().unwrap_or(root));
        let cause = error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into());
        let error = self.resolver.project.unreadable(&path, cause);
        let is_broken_link = path.is_symlink() && !path.is_dir();
        if is_broken_link {
            self.add_file(path, folder, false, Some(error));
        } else {
            self.walk.add_error(&path, self.folders[folder].absolute.clone(), error);
        }
    }

    fn add_file(
        &mut self,
        path: PathBuf,
        folder: usize,
        is_link: bool,
        mut error: Option<PathError>,
    ) {
        let Folder { absolute, word, patterns, .. } = &self.folders[folder];
        let name = Name::new(file_name(&path), *word);
        let is_source = |own: &String| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(own))
        };
        let kind =
            if self.source_extensions.iter().any(is_source) { FileKind::Code } else { name.kind() };
        // The patterns of `--layout` may name any kind of file.
        let is_candidate = kind.may_be_case() || patterns.is_some();
        if !is_candidate || is_litter(file_name(&path)) {
            return;
        }
        if self.last_case_folder != Some(folder) && name.side().is_some() {
            self.last_case_folder = Some(folder);
            self.walk.secrets.add_case_folder(absolute, word.is_some());
        }
        if is_link {
            match self.resolver.project.resolve(&path) {
                Ok(target) if name.side().is_some() => self.walk.secrets.add_file(target),
                target => error = target.err(),
            }
        }
        self.files.push(File { path, folder, kind, error: error.map(Box::new), is_paired: false });
    }

    /// Returns its index among this search's folders.
    fn add_folder(
        &mut self,
        absolute: PathBuf,
        key: Vec<u8>,
        word: Option<&'static Word>,
    ) -> usize {
        let layout = self.resolver.at_or_base(&absolute).check.layout.clone();
        let patterns = layout.and_then(|patterns| patterns.try_into().ok());
        self.walk.folders.push(absolute.clone());
        self.folders.push(Folder {
            index: self.walk.folders.len() - 1,
            absolute,
            key,
            word,
            patterns,
        });
        self.folders.len() - 1
    }

    /// `None` for a folder that is not to be walked.
    fn enter(&mut self, path: &Path, parent: usize, is_link: bool) -> Option<usize> {
        let parent = &self.folders[parent];
        let name = file_name(path);
        let word = layout::folder_word(name);
        let is_in_reach = self.reach == Reach::Everything || parent.word.or(word).is_some();
        if !is_in_reach || is_litter(name) {
            return None;
        }
        let absolute = parent.absolute.join(os::os_str(name));
        let class = self
            .resolver
            .at(&parent.absolute)
            .ok()
            .and_then(|settings| settings.solution.solutions.clone());
        let is_class = class
            .is_some_and(|class| ClassPath::of(&class).root.real().ok() == absolute.real().ok());
        if is_class || path.join("CACHEDIR.TAG").exists() {
            return None;
        }
        if is_link && let Err(error) = self.resolver.project.resolve(path) {
            self.walk.add_error(path, parent.absolute.clone(), error);
            return None;
        }
        if package::format_at(path).is_some() {
            self.walk.add(path, absolute, FoundKind::Package { parts: vec![PathBuf::new()] });
            return None;
        }
        let key = [&parent.key[..], if word.is_some() { EITHER } else { name }, b"/"].concat();
        Some(self.add_folder(absolute, key, word.or(parent.word)))
    }
}
