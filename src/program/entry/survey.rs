//! The sources of a folder, and which of them use which.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::manifest::Manifests;
use super::names::Purpose;
use crate::program::error::SetupError;
use crate::program::files::Importer;
use crate::program::languages::{Language, table};
use crate::program::source::Outline;
use crate::settings::Languages;

pub struct SourceFile {
    pub path: PathBuf,
    pub purpose: Purpose,
    pub outline: Outline,
    /// The sources that it imports or whose types it uses, by their indexes.
    uses: Vec<usize>,
}

/// It is empty for a program that is a single file.
#[derive(Default)]
pub struct Survey {
    pub files: Vec<PathBuf>,
    pub sources: Vec<SourceFile>,
    pub manifests: Manifests,
}

impl Survey {
    pub fn of(
        files: Vec<PathBuf>,
        folder: &Path,
        languages: &Languages,
    ) -> Result<Survey, SetupError> {
        let search = [folder.to_owned(), folder.join("lib")];
        let is_listed =
            |path: &Path| files.binary_search_by(|file| file.as_path().cmp(path)).is_ok();
        let mut sources = Vec::new();
        let mut imports = Vec::new();
        for path in &files {
            let Some(name) = table::name_in_folder(path, languages) else { continue };
            let language = &table::language(&name, languages)?;
            let purpose = Purpose::of(path.strip_prefix(folder).unwrap_or(path));
            let outline = language.outline(path);
            let importer = Importer { language, search: &search, may_read: &is_listed };
            imports.push(importer.imported_by(path, &outline));
            sources.push(SourceFile { path: path.clone(), purpose, outline, uses: Vec::new() });
        }
        let mut survey = Survey { manifests: Manifests::among(&files, folder), files, sources };
        survey.link(&imports);
        Ok(survey)
    }

    fn link(&mut self, imports: &[Vec<PathBuf>]) {
        let mut declaring: HashMap<&str, Vec<usize>> = HashMap::default();
        for (index, source) in self.sources.iter().enumerate() {
            for name in &source.outline.declared_names {
                declaring.entry(name).or_default().push(index);
            }
        }
        for (name, indexes) in &mut declaring {
            // A compiler looks for a type in the file of that name.
            let rank = |&index: &usize| {
                let SourceFile { purpose, path, .. } = &self.sources[index];
                (*purpose, path.file_stem().is_none_or(|stem| stem != *name))
            };
            let best = indexes.iter().map(rank).min();
            indexes.retain(|index| Some(rank(index)) == best);
        }
        let uses_of = |(source, imports): (&SourceFile, &Vec<PathBuf>)| {
            let types = source.outline.used_names.iter().filter_map(|name| declaring.get(&**name));
            let imported = imports.iter().filter_map(|path| self.index_of(path));
            imported.chain(types.flatten().copied()).collect()
        };
        let all_uses: Vec<Vec<usize>> = self.sources.iter().zip(imports).map(uses_of).collect();
        for (source, uses) in self.sources.iter_mut().zip(all_uses) {
            source.uses = uses;
        }
    }

    fn index_of(&self, path: &Path) -> Option<usize> {
        self.sources.binary_search_by(|source| source.path.as_path().cmp(path)).ok()
    }

    pub fn source(&self, path: &Path) -> Option<&SourceFile> {
        self.index_of(path).map(|index| &self.sources[index])
    }

    /// `start`, and the sources that it uses, directly or not.
    pub fn used_by<'a>(&'a self, start: &Path) -> BTreeSet<&'a Path> {
        let mut found = BTreeSet::new();
        let mut pending = Vec::from_iter(self.index_of(start));
        while let Some(index) = pending.pop() {
            let source = &self.sources[index];
            if found.insert(source.path.as_path()) {
                pending.extend(&source.uses);
            }
        }
        found
    }

    /// The sources that are compiled with `entry` where imports do not tell: all but other
    /// programs, tests and old versions.
    pub fn parts_of<'a>(
        &'a self,
        entry: &Path,
        language: &Language,
    ) -> impl Iterator<Item = &'a SourceFile> {
        let purpose = self.source(entry).map_or(Purpose::Program, |entry| entry.purpose);
        self.sources.iter().filter(move |source| {
            source.purpose <= purpose
                && !source.outline.can_start
                && language.can_import(&source.path)
        })
    }
}
