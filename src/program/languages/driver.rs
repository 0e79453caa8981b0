//! The [`Driver`] of a toolchain, and what it is shown of a program.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::language::Language;
use crate::program::build::{BuildDir, BuildStep};
use crate::program::cache::CacheEntry;
use crate::program::context::Context;
use crate::program::entry::{Survey, is_copy_of};
use crate::program::error::{FileList, PrepareError, SetupError};
use crate::program::files::{Importer, OwnFiles};
use crate::program::source::{Outline, Token};
use crate::program::toolchain::Toolchain;
use crate::settings::anchored;
use crate::suite::{ProgramSpec, Suite};

/// The points at which a toolchain may need code. All but the first do nothing by default.
pub trait Driver: Sync {
    /// What a source's tokens say of it. `file` is where it is.
    fn outline(&self, tokens: &[Token], file: &Path) -> Outline;

    /// The program's own folders in which the toolchain must look for headers or modules.
    fn search_folders(&self, _draft: &Draft) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The sources that the compiler is given beside the entry.
    fn other_units(&self, _draft: &Draft) -> Result<Vec<PathBuf>, PrepareError> {
        Ok(Vec::new())
    }

    /// The files that the build reads, and that no import leads to.
    fn more_files(&self, _draft: &Draft) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether one of the user's `flags` is for the compiler.
    fn is_for_compiler(&self, _flag: &str) -> bool {
        true
    }

    /// Flags that follow those of the table, and come before the user's.
    fn compiler_flags(&self, _compilation: &Compilation) -> Vec<OsString> {
        Vec::new()
    }

    /// Flags that go with the table's `static_flags`.
    fn static_flags(&self, _compilation: &Compilation) -> Vec<OsString> {
        Vec::new()
    }

    /// Flags for a build that is not static.
    fn dynamic_flags(&self, _compilation: &Compilation) -> Vec<OsString> {
        Vec::new()
    }

    /// Prepares whatever only makes the build or the program's start faster.
    fn shortcuts(&self, _pending: PendingBuild) -> io::Result<Shortcuts> {
        Ok(Shortcuts::default())
    }

    /// Readies the build's folder for the compiler.
    fn set_up(&self, _compilation: &Compilation, _dir: &BuildDir) -> io::Result<()> {
        Ok(())
    }

    /// A further check of sources that the compiler has accepted.
    fn check(
        &self,
        _compilation: &Compilation,
        _step: &BuildStep,
        _dir: &mut BuildDir,
    ) -> Result<(), PrepareError> {
        Ok(())
    }

    /// The arguments that give the compiler a unit other than the entry.
    fn unit_arguments(&self, _compilation: &Compilation, unit: &Path) -> Vec<OsString> {
        vec![unit.into()]
    }

    /// The file name that the compiler insists on for the unit at `index`, if any.
    fn required_name(&self, _unit: &Path, _text: &[u8], _index: usize) -> Option<String> {
        None
    }

    /// Gives a failed build another cause, where it is not the source's fault.
    fn explain(&self, _compilation: &Compilation, failure: PrepareError) -> PrepareError {
        failure
    }

    /// Fills in what only the finished build can tell.
    fn complete_run(
        &self,
        _compilation: &Compilation,
        _build: &Path,
        _argv: &mut Vec<OsString>,
    ) -> Result<(), PrepareError> {
        Ok(())
    }
}

/// A build that is about to run.
pub struct PendingBuild<'a, 'step> {
    pub compilation: &'a Compilation<'a>,
    /// The compiler and the flags that decide what code it makes.
    pub compiler: &'a [OsString],
    pub is_static: bool,
    pub step: &'a mut BuildStep<'step>,
    pub dir: &'a BuildDir,
}

#[derive(Default)]
pub struct Shortcuts {
    /// They are dropped if the toolchain stumbles over them.
    pub flags: Vec<OsString>,
    /// The name of an empty file to leave in a build that used the flags.
    pub mark: Option<&'static str>,
    /// What the flags name. Holding it keeps it in the cache.
    pub held: Vec<CacheEntry>,
}

/// A program whose entry is known, while the rest of its files are worked out.
pub struct Draft<'a> {
    pub folder: &'a Path,
    pub entry: &'a Path,
    /// That of the entry.
    pub outline: &'a Outline,
    pub survey: &'a Survey,
    pub importer: Importer<'a>,
}

impl Draft<'_> {
    /// For a compiler that is given every source: those with no `main`, and those that are used.
    pub fn parts(&self) -> Vec<PathBuf> {
        let language = self.importer.language;
        let mut parts = self.survey.used_by(self.entry);
        parts.extend(self.survey.parts_of(self.entry, language).map(|source| &*source.path));
        parts.into_iter().filter(|path| language.can_import(path)).map(Path::to_owned).collect()
    }

    /// Refuses `units` of which one is named as a copy of another, since only one can be meant.
    pub fn without_copies(&self, units: Vec<PathBuf>) -> Result<Vec<PathBuf>, SetupError> {
        for copy in &units {
            if let Some(original) = units.iter().find(|original| is_copy_of(copy, original)) {
                let both = [original.clone(), copy.clone()];
                return Err(SetupError::SeveralVersions(FileList::within(self.folder, &both)));
            }
        }
        Ok(units)
    }

    /// The folders of a project in which a compiler is usually told to look for modules.
    pub fn usual_folders(&self) -> Vec<PathBuf> {
        let usual = [self.folder.to_owned(), self.folder.join("src"), self.folder.join("lib")];
        let holds_sources = |folder: &PathBuf| {
            self.survey.sources.iter().any(|source| source.path.starts_with(folder))
        };
        usual.into_iter().filter(holds_sources).collect()
    }
}

/// A program's sources, and what builds them.
#[derive(Clone)]
pub struct Sources {
    pub language: Language,
    pub toolchain: Toolchain,
    /// What the user's own command has after the toolchain.
    pub toolchain_arguments: Vec<OsString>,
    /// The main one first.
    pub units: Vec<PathBuf>,
    /// The folders of headers and modules.
    pub search: Vec<PathBuf>,
}

impl Sources {
    /// What `{include}` stands for: the entry's folder, and the other folders of modules.
    pub fn module_folders(&self) -> Vec<PathBuf> {
        let own = self.units.first().and_then(|entry| entry.parent());
        let others = self.search.iter().map(PathBuf::as_path).filter(|folder| Some(*folder) != own);
        own.into_iter().chain(others).map(Path::to_owned).collect()
    }

    /// The files that the user's own `compiler` and `run` commands name.
    pub fn command_files(&self, suite: &Suite) -> BTreeSet<PathBuf> {
        let paths = self.language.options.command_paths().filter_map(|path| anchored(&path));
        let files = paths.filter(|path| path.is_file() && *path != self.toolchain.path);
        files.filter(|path| !suite.secrets.is_case(path)).collect()
    }
}

/// Everything that building one program's sources depends on.
#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub context: &'a Context<'a>,
    pub spec: &'a ProgramSpec,
    pub own: &'a OwnFiles,
    pub sources: &'a Sources,
}

impl Compilation<'_> {
    /// A path as the compiler is given it. A private copy or an archive is in a new place each
    /// time, which must not change the build's key.
    pub fn relative(&self, path: &Path) -> PathBuf {
        let folder = &self.own.folder;
        let top = self.own.copy.as_ref().unwrap_or(folder);
        let mut way = PathBuf::from(".");
        for above in folder.ancestors().take_while(|above| above.starts_with(top)) {
            if let Ok(inner) = path.strip_prefix(above) {
                return way.join(inner).components().collect();
            }
            way.push("..");
        }
        path.to_owned()
    }
}
