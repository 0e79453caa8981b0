//! A language as the user has it: a row of the table, and their settings for it.

use std::path::{Path, PathBuf};

use super::definition::Definition;
use super::table;
use crate::program::cache::Cache;
use crate::program::error::{PrepareError, SetupError};
use crate::program::files::{CodeSearch, Ownership};
use crate::program::source::{Outline, has_word, mended, shebang_mentions, source_text};
use crate::program::toolchain::Toolchain;
use crate::settings::{CommandLine, LanguageOptions};
use crate::suite::{ProgramSpec, Role};

/// With one of these, nearly every program reads its input.
const INPUT_WORDS: &str = "input stdin STDIN Stdin fileinput scanf scanf_s cin getchar gets fgets \
    getline read readln Read Readln ReadLn readLine readline ReadLine readFileSync Scanner BufferedReader \
    Scan Scanf Scanln getLine getContents interact open";

#[derive(Clone)]
pub struct Language {
    pub name: String,
    pub definition: Definition,
    pub options: LanguageOptions,
}

/// `name` is the language that the file's own name stands for.
pub fn language_of(
    file: &Path,
    name: Option<String>,
    spec: &ProgramSpec,
    cache: &Cache,
) -> Result<Option<Language>, SetupError> {
    let may_use_pypy = spec.prefers_pypy && !spec.languages.contains_key("python");
    let is_on_pypy =
        |name: &str| name == "python" && may_use_pypy && Toolchain::find("pypy3", cache).is_some();
    let by_file = || {
        let name = name?;
        let says = |interpreter| shebang_mentions(file, interpreter);
        Some(match &*name {
            "python" | "pypy" if says("python2") || says("pypy2") => "python2".to_owned(),
            "python" if says("pypy") || is_on_pypy(&name) => "pypy".to_owned(),
            _ => name,
        })
    };
    // A package that names Python still means the one that its judge has.
    let named = spec.language.clone().map(|name| {
        if spec.role == Role::Submission && is_on_pypy(&name) { "pypy".to_owned() } else { name }
    });
    let name = named.or_else(by_file);
    name.map(|name| table::language(&name, &spec.languages)).transpose()
}

impl Language {
    /// The user's own choice of compiler or interpreter.
    pub fn chosen_command(&self) -> Option<&CommandLine> {
        match &self.options.run {
            Some(interpreter) if self.definition.is_interpreted => Some(interpreter),
            _ => self.options.compiler.as_ref(),
        }
    }

    pub fn toolchain(&self, cache: &Cache) -> Result<Toolchain, PrepareError> {
        match self.chosen_command() {
            Some(command) => Toolchain::of_command(command, cache),
            None => {
                Ok(Toolchain::require(self.definition.toolchains, self.definition.install, cache)?)
            }
        }
    }

    pub fn own_flags(&self) -> &[String] {
        self.options.flags.as_deref().unwrap_or_default()
    }

    fn own_extensions(&self) -> impl Iterator<Item = &str> {
        self.options.extensions.iter().flatten().map(String::as_str)
    }

    pub fn can_import(&self, file: &Path) -> bool {
        let extension =
            file.extension().map_or("-".into(), |extension| extension.to_string_lossy());
        let mut listed =
            self.definition.modules.extensions.split_whitespace().chain(self.own_extensions());
        listed.any(|listed| listed.eq_ignore_ascii_case(&extension))
    }

    pub fn outline(&self, file: &Path) -> Outline {
        let text = source_text(file);
        let text = String::from_utf8_lossy(&text);
        let tokens = self.definition.lexer.tokens(&text);
        Outline {
            reads_input: has_word(&tokens, INPUT_WORDS),
            ..self.definition.driver.outline(&tokens, file)
        }
    }

    /// The text to build in place of the file's own, if the toolchain would refuse how it is saved.
    pub fn mended(&self, file: &Path) -> Option<Vec<u8>> {
        let is_source = file.extension().is_some() && self.can_import(file);
        is_source
            .then(|| mended(file, self.definition.strictness, &self.definition.lexer))
            .flatten()
    }

    /// Where a program may find code that no import leads to.
    pub fn code_search(&self, ownership: &Ownership) -> CodeSearch {
        let modules = &self.definition.modules;
        let mut roots = ownership.libraries.clone();
        if modules.are_found_anywhere {
            roots.extend(ownership.project_folders());
        }
        let extensions = modules.open.split_whitespace().chain(self.own_extensions());
        CodeSearch {
            roots,
            extensions: extensions.map(str::to_owned).collect(),
            includes_programs: false,
            package_mark: modules.package_mark,
        }
    }

    /// What its toolchain reads outside the usual places. One that is installed elsewhere has an
    /// `etc` of its own.
    pub fn system_paths(&self, toolchain: &Toolchain) -> Vec<PathBuf> {
        let mut paths = self.options.system_paths.clone().unwrap_or_default();
        for pattern in self.definition.system_paths.split_whitespace() {
            paths.extend(toolchain.prefix().map(|prefix| prefix.join(&pattern[1..])));
            match pattern.split_once("/*/") {
                None => paths.push(pattern.into()),
                Some((folder, rest)) => {
                    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
                    paths.extend(entries.map(|entry| entry.path().join(rest)));
                }
            }
        }
        paths
    }
}
