//! Follows the import statements of sources to the files that they name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::program::languages::Language;
use crate::program::source::Outline;
use crate::settings::anchored;

const MOST_FILES: usize = 20_000;

/// Says whether a program may have a file among its own.
pub type MayRead<'a> = &'a dyn Fn(&Path) -> bool;

pub struct Importer<'a> {
    pub language: &'a Language,
    /// Where an import is looked for, beside the folder of the file that holds it.
    pub search: &'a [PathBuf],
    pub may_read: MayRead<'a>,
}

impl Importer<'_> {
    /// `sources`, and all that they import, directly or not.
    pub fn closure(&self, sources: &[PathBuf]) -> BTreeSet<PathBuf> {
        let mut found = BTreeSet::from_iter(sources.iter().cloned());
        let mut pending = sources.to_vec();
        let mut tried = HashSet::default();
        while found.len() < MOST_FILES
            && let Some(file) = pending.pop()
        {
            let outline = self.language.outline(&file);
            let places = self
                .places(&file, &outline)
                .into_iter()
                .filter(|place| tried.insert(place.clone()));
            let modules = places.filter_map(|place| self.module_at(&place));
            pending.extend(modules.filter(|module| found.insert(module.clone())));
        }
        found
    }

    /// The files that one source imports itself.
    pub fn imported_by(&self, file: &Path, outline: &Outline) -> Vec<PathBuf> {
        self.places(file, outline).into_iter().filter_map(|place| self.module_at(&place)).collect()
    }

    /// Every place counts, and not only the first that has the file. So a build's key changes when
    /// a new file hides another.
    fn places(&self, file: &Path, outline: &Outline) -> Vec<PathBuf> {
        let folders = file.parent().into_iter().chain(self.search.iter().map(PathBuf::as_path));
        folders
            .flat_map(|folder| outline.imports.iter().map(|import| folder.join(&import.path)))
            .collect()
    }

    fn module_at(&self, place: &Path) -> Option<PathBuf> {
        let data = self.language.definition.modules.data;
        let is_data = place
            .extension()
            .is_some_and(|extension| data.split(' ').any(|listed| extension == listed));
        if !place.is_file() || !is_data && !self.language.can_import(place) {
            return None;
        }
        anchored(place).filter(|path| (self.may_read)(path))
    }
}
