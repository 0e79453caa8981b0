//! Plans the build of a program's sources, where they lie or in a private copy.

use std::path::{Path, PathBuf};

use super::additions::{Overlay, additions};
use super::context::Context;
use super::entry::Survey;
use super::error::{CompileError, FileList, PrepareError, SetupError};
use super::files::{DataFile, Importer, OwnFiles, Ownership, PrivateCopy};
use super::languages::{Draft, Language, Sources};
use super::libraries::libraries;
use super::plan::{BuildPlan, Form};
use super::toolchain::{Toolchain, absolute_argv};
use crate::os::RealPath;
use crate::suite::{ProgramSpec, Role};

/// Where a program's files are.
pub struct Site<'a> {
    pub context: &'a Context<'a>,
    pub spec: &'a ProgramSpec,
    /// Builds run here.
    pub folder: PathBuf,
    pub ownership: Ownership<'a>,
    pub copy: Option<PrivateCopy>,
}

/// What the compiler is given, and what else it will look for.
struct Layout {
    /// The entry first.
    units: Vec<PathBuf>,
    search: Vec<PathBuf>,
    own: OwnFiles,
}

impl Site<'_> {
    /// `candidates` are those for the entry; there is at least one.
    pub fn plan(
        mut self,
        language: Language,
        mut candidates: Vec<PathBuf>,
        mut survey: Survey,
    ) -> Result<BuildPlan, PrepareError> {
        self.check_language(&language)?;
        let toolchain = language.toolchain(self.context.cache)?;
        self.ownership.libraries = libraries(&language, self.spec);
        let mut search = self.ownership.libraries.clone();
        let additions = additions(&language, self.spec, self.context)?;
        // A grader may call several sources, if they are compiled together.
        let are_linked = language.definition.compiles_every_source
            && candidates.iter().all(|candidate| language.can_import(candidate));
        if additions.is_empty() || !self.spec.graders.is_empty() && !are_linked {
            self.only_one(&candidates)?;
        }
        let mut copy = match self.copy.take() {
            Some(copy) => copy,
            None => {
                let layout = self.lay_out(&language, &candidates[0], &survey, &search)?;
                let can_stay = additions.is_empty()
                    && layout.own.paths.iter().all(|file| !self.needs_mending(file, &language));
                if can_stay {
                    return Ok(self.finish_sources(language, toolchain, layout));
                }
                // What is not copied is still found where it was.
                search.push(self.folder.clone());
                self.move_to_copy(layout, &mut candidates, &mut survey)?
            }
        };
        let mut overlay =
            Overlay::new(&additions, candidates, &mut copy, &language, &self.spec.terms)?;
        copy.mend(&language)?;
        if matches!(&*language.name, "c" | "cpp") && copy.originals.len() > 1 {
            copy.link_other_spellings(&language);
        }
        if !additions.is_empty() {
            survey = Survey::of(copy.files(), &self.folder, &self.spec.languages)?;
        }
        let driver = overlay.driver(&survey, &mut copy, &language)?;
        self.copy = Some(copy);
        let entry = driver.map_or_else(|| self.only_one(&overlay.candidates), Ok)?;
        let mut layout = self.lay_out(&language, &entry, &survey, &search)?;
        if language.definition.compiles_every_source {
            let is_included = |own: &PathBuf| {
                self.importer(&language, &layout.search, |importer| {
                    importer.closure(&layout.units).contains(own)
                })
            };
            let missing = overlay.missing_from(&layout.units).filter(|own| !is_included(own));
            layout.units.extend(missing);
        }
        Ok(self.finish_sources(language, toolchain, layout))
    }

    fn check_language(&self, language: &Language) -> Result<(), CompileError> {
        let is_judged = !matches!(self.spec.role, Role::Helper | Role::Reference);
        let name = if language.name == "pypy" { "python" } else { &language.name };
        match &self.spec.terms.languages {
            Some(allowed) if is_judged && !allowed.iter().any(|allowed| allowed == name) => {
                Err(CompileError::LanguageNotAllowed(allowed.clone()))
            }
            _ => Ok(()),
        }
    }

    fn only_one(&self, candidates: &[PathBuf]) -> Result<PathBuf, SetupError> {
        match candidates {
            [entry] => Ok(entry.clone()),
            _ => Err(SetupError::SeveralPrograms(FileList::within(&self.folder, candidates))),
        }
    }

    /// A library is the user's to keep in order.
    fn needs_mending(&self, file: &Path, language: &Language) -> bool {
        !self.is_in_library(file) && language.mended(file).is_some()
    }

    fn is_in_library(&self, file: &Path) -> bool {
        let mut libraries = self.ownership.libraries.iter();
        !file.starts_with(&self.folder) && libraries.any(|library| file.starts_with(library))
    }

    /// Copies the program's own files, and points everything at the copies.
    fn move_to_copy(
        &mut self,
        layout: Layout,
        candidates: &mut [PathBuf],
        survey: &mut Survey,
    ) -> Result<PrivateCopy, PrepareError> {
        let mut files = layout.own.paths;
        files.extend(survey.files.iter().cloned());
        files.retain(|file| file.is_file() && !self.is_in_library(file));
        let mut copy = PrivateCopy::empty(self.context)?;
        let folder = copy.add_tree(&Vec::from_iter(files), &self.folder)?;
        let moved = |path: &Path| folder.join(path.strip_prefix(&self.folder).unwrap_or(path));
        for candidate in candidates {
            *candidate = moved(candidate);
        }
        *survey = Survey::of(
            survey.files.iter().map(|file| moved(file)).collect(),
            &folder,
            &self.spec.languages,
        )?;
        self.ownership.copy = Some(copy.root.clone());
        self.folder = folder;
        Ok(copy)
    }

    fn importer<T>(
        &self,
        language: &Language,
        search: &[PathBuf],
        work: impl FnOnce(Importer) -> T,
    ) -> T {
        work(Importer { language, search, may_read: &|path| self.ownership.allows(path) })
    }

    fn lay_out(
        &self,
        language: &Language,
        entry: &Path,
        survey: &Survey,
        libraries: &[PathBuf],
    ) -> Result<Layout, PrepareError> {
        let definition = &language.definition;
        let may_read = &|path: &Path| self.ownership.allows(path);
        let importer = Importer { language, search: libraries, may_read };
        let outline = &language.outline(entry);
        let mut draft = Draft { folder: &self.folder, entry, outline, survey, importer };
        let mut search = definition.driver.search_folders(&draft);
        search.extend(self.added_folders(entry, &outline.added_folders));
        search.extend_from_slice(libraries);
        draft.importer.search = &search;
        let mut units = vec![entry.to_owned()];
        let others = definition.driver.other_units(&draft)?;
        units.extend(others.into_iter().filter(|unit| unit != entry));

        let mut own = OwnFiles::new(&self.folder, draft.importer.closure(&units));
        own.paths.extend(survey.files.iter().filter(|file| language.can_import(file)).cloned());
        own.paths.extend(definition.driver.more_files(&draft));
        for above in entry.ancestors().skip(1) {
            let companions = definition.companions.split_whitespace().map(|name| above.join(name));
            own.paths.extend(companions.filter(|path| may_read(path)));
        }
        own.searched = [std::slice::from_ref(&self.folder), &search].concat();
        own.shared = language.code_search(&self.ownership);
        own.shared.roots.retain(|root| root.is_file() || !self.context.access.is_public(root));
        Ok(Layout { units, search, own })
    }

    /// A script runs in a working folder of its own, so the relative paths that it adds to its
    /// search path are worked out here, from both places where it would be run by hand.
    fn added_folders(&self, entry: &Path, paths: &[String]) -> Vec<PathBuf> {
        let by_hand =
            if self.spec.is_isolated { &self.folder } else { self.context.suite.project.current() };
        let bases = [entry.parent().unwrap_or(entry), by_hand];
        let folders = paths.iter().flat_map(|path| bases.map(|base| base.join(path)));
        let existing = folders.filter_map(|folder| folder.real().ok());
        let mut folders = Vec::from_iter(existing.filter(|folder| self.ownership.allows(folder)));
        folders.dedup();
        folders
    }

    fn finish_sources(self, language: Language, toolchain: Toolchain, layout: Layout) -> BuildPlan {
        let Layout { units, search, mut own } = layout;
        let command = language.chosen_command();
        let toolchain_arguments = command.into_iter().flat_map(absolute_argv).skip(1).collect();
        let compiled = if language.definition.is_interpreted { &[] } else { &units[..] };
        let sources =
            Sources { language, toolchain, toolchain_arguments, units: units.clone(), search };
        own.paths.extend(sources.command_files(self.context.suite));
        self.finish(Form::Sources(Box::new(sources)), own, &units[0], compiled)
    }

    /// `units` are of no use in the working folder.
    pub fn finish(
        self,
        form: Form,
        mut own: OwnFiles,
        entry: &Path,
        units: &[PathBuf],
    ) -> BuildPlan {
        own.is_isolated = self.ownership.is_isolated;
        let Some(copy) = self.copy else {
            let data_files = modules_for_working_folder(&form, &own, entry);
            return BuildPlan {
                data_files,
                ..BuildPlan::in_place(form, own, Some(entry.to_owned()))
            };
        };
        own.paths.extend(copy.files());
        own.copy = Some(copy.root.clone());
        let original =
            |path: &Path| copy.originals.get(path).map_or(path, PathBuf::as_path).to_owned();
        BuildPlan {
            entry: Some(original(entry)),
            originals: own.paths.iter().map(|path| original(path)).collect(),
            data_files: copy.data_files(&self.folder, entry, units),
            form,
            own,
        }
    }
}

/// Ruby, PHP and Lua look for `./a` in the working folder, so what a script imports from beside it
/// is put there.
fn modules_for_working_folder(form: &Form, own: &OwnFiles, entry: &Path) -> Vec<DataFile> {
    let Form::Sources(sources) = form else { return Vec::new() };
    if !sources.language.definition.imports_from_working_folder {
        return Vec::new();
    }
    let modules =
        own.paths.iter().filter(|path| *path != entry && sources.language.can_import(path));
    modules
        .filter_map(|path| Some(DataFile::new(path.strip_prefix(&own.folder).ok()?, path)))
        .collect()
}
