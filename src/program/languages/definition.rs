//! What a row of the table says about a language.

use super::driver::Driver;
use crate::program::source::{Lexer, Strictness};

/// Lists and commands are separated by spaces. Commands may hold these placeholders:
///
/// - `{source}`: the source files
/// - `{include}`: the folders of modules, separated by colons
/// - `{out}`: the folder that is kept, and `{program}`: the executable in it
/// - `{work}`: a folder that lasts for one build, and `{scratch}`: one that lasts across builds
/// - `{heap}`, `{young}` (MiB) and `{stack}` (KiB): sizes that follow from the memory limit
#[derive(Clone, Copy)]
pub struct Definition {
    pub name: &'static str,
    pub extensions: &'static str,
    pub lexer: Lexer,
    pub strictness: Strictness,
    pub modules: Modules,
    /// Its runtime may look for a module in the working folder.
    pub imports_from_working_folder: bool,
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
    /// What the toolchain reads outside the usual places. A `*` stands for any one folder.
    pub system_paths: &'static str,
    pub flags: &'static str,
    /// Solutions hide their local test code behind these. A checker does not get them.
    pub judge_flags: &'static str,
    pub debug_flags: &'static str,
    /// These define `LOCAL`.
    pub local_flags: &'static str,
    /// Flags for a faster link or start, dropped if linking then fails.
    pub static_flags: &'static str,
    /// What follows the flags.
    pub build: &'static str,
    pub build_environment: &'static str,
    /// Where the language is interpreted, this follows the interpreter and the flags. Otherwise, a
    /// first word that is no placeholder names the runtime.
    pub run: &'static str,
    pub environment: &'static str,
    /// A program that any working toolchain builds. Empty if none is known.
    pub trivial: &'static str,
}

/// How the sources of one language bring in other files. Lists are separated by spaces.
#[derive(Clone, Copy)]
pub struct Modules {
    /// The extensions of the files that an import may lead to; `-` stands for none.
    pub extensions: &'static str,
    /// The extensions of files that are not code, and that an import may name all the same.
    pub data: &'static str,
    /// Files with these extensions are open in the libraries, even if no import names them.
    pub open: &'static str,
    /// They are open all over the project too. If not, a source can find code only by imports.
    pub are_found_anywhere: bool,
    /// The environment variables that name libraries.
    pub variables: &'static str,
    /// The file that marks a folder as a package.
    pub package_mark: &'static str,
}
