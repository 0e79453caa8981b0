//! What there is to say about a language: its [`Definition`], and the [`Driver`] of its toolchain.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::program::build::{BuildDir, BuildStep};
use crate::program::cache::CacheEntry;
use crate::program::context::Context;
use crate::program::error::{MissingToolchain, PrepareError};
use crate::program::files::{Gatherer, Imports, MayRead, OwnFiles};
use crate::program::toolchain::Toolchain;
use crate::settings::{CommandLine, LanguageOptions, anchored};
use crate::suite::{ProgramSpec, Suite};

/// Lists and commands are separated by spaces. Commands may hold these placeholders:
///
/// - `{source}`: the source files
/// - `{out}`: the folder that is kept, and `{program}`: the executable in it
/// - `{work}`: a folder that lasts for one build, and `{scratch}`: one that lasts across builds
/// - `{heap}`, `{young}` (MiB) and `{stack}` (KiB): sizes that follow from the memory limit
#[derive(Clone, Copy)]
pub struct Definition {
    pub name: &'static str,
    pub extensions: &'static str,
    /// Which other files a source may bring in. The sandbox lets it read only those.
    pub imports: Imports,
    /// Files and folders that the runtime looks for beside and above the source.
    pub companions: &'static str,
    /// The names under which the compiler or interpreter is looked for.
    pub toolchains: &'static str,
    /// What to install if none of them is found.
    pub install: &'static str,
    /// The build is only a syntax check, and the toolchain runs the source.
    pub is_interpreted: bool,
    /// If not, the compiler is given the main source alone, which brings in the rest.
    pub compiles_every_source: bool,
    pub driver: &'static dyn Driver,
    pub flags: &'static str,
    pub debug_flags: &'static str,
    /// Flags for a faster link or start, dropped if linking then fails.
    pub static_flags: &'static str,
    /// What follows the flags.
    pub build: &'static str,
    pub build_environment: &'static str,
    /// Where the language is interpreted, this follows the interpreter and the flags.
    pub run: &'static str,
    pub environment: &'static str,
    /// A program that any working toolchain builds. Empty if none is known.
    pub trivial: &'static str,
}

/// The points at which a toolchain may need code. Each does nothing by default.
pub trait Driver: Sync {
    /// Leaves out of `units` those that must not be given to the compiler.
    fn choose_units(&self, _units: &mut Vec<PathBuf>, _gatherer: &Gatherer) {}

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

    /// The file name that the compiler insists on for the unit at `index`, if any.
    fn required_name(&self, _unit: &Path, _text: &[u8], _index: usize) -> Option<String> {
        None
    }

    /// Gives a failed build another cause, where it is not the source's fault.
    fn explain(&self, _compilation: &Compilation, failure: PrepareError) -> PrepareError {
        failure
    }

    /// What runs a compiled program. It replaces the first argument of the table's `run`.
    fn runtime(&self, _compilation: &Compilation) -> Result<Option<Toolchain>, MissingToolchain> {
        Ok(None)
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

/// For a toolchain that needs no code.
pub struct Plain;

impl Driver for Plain {}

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

/// A definition, with what the user's `[language.NAME]` tables say of it.
#[derive(Clone)]
pub struct Language {
    pub name: String,
    pub definition: Definition,
    pub options: LanguageOptions,
}

impl Language {
    /// The user's own choice of compiler or interpreter.
    pub fn chosen_command(&self) -> Option<&CommandLine> {
        match &self.options.run {
            Some(interpreter) if self.definition.is_interpreted => Some(interpreter),
            _ => self.options.compiler.as_ref(),
        }
    }

    pub fn own_flags(&self) -> &[String] {
        self.options.flags.as_deref().unwrap_or_default()
    }

    pub fn gatherer<'a>(&'a self, search: Vec<PathBuf>, may_read: MayRead<'a>) -> Gatherer<'a> {
        let own_extensions = self.options.extensions.as_deref().unwrap_or_default();
        Gatherer { imports: self.definition.imports, own_extensions, search, may_read }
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
