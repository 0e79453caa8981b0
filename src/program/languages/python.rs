//! Python, on CPython or PyPy.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bstr::ByteSlice;

use super::driver::{Compilation, Draft, Driver, PendingBuild, Shortcuts};
use crate::program::entry::is_named_main;
use crate::program::error::{PrepareError, SetupError};
use crate::program::runnable::PYTHON_HOOK_FILE;
use crate::program::source::Token::{self, Line, Literal, Mark, Word};
use crate::program::source::{
    Import, Outline, has_word, joined, lines, shebang_mentions, source_text,
};
use crate::sandbox::PYTHON_HOOK;
use crate::suite::Role;

/// The modules that graders import and that are never the solution.
const USUAL_MODULES: &str = "__future__ abc argparse array atexit base64 bisect builtins collections copy ctypes \
    dataclasses datetime decimal enum fileinput fractions functools gc hashlib heapq importlib inspect io \
    itertools json logging math numpy operator os pathlib queue random re resource signal statistics \
    string struct subprocess sys threading time traceback types typing warnings";

pub struct Python {
    /// Python 2 has no warm starts.
    pub is_current: bool,
}

impl Driver for Python {
    fn outline(&self, tokens: &[Token], file: &Path) -> Outline {
        let mut outline =
            Outline { has_main_guard: has_word(tokens, "__name__"), ..Outline::default() };
        outline.can_start = !file.ends_with("__init__.py")
            && lines(tokens).any(|(is_indented, line)| !is_indented && does_something(line));
        // A main file may do all of its work by importing.
        outline.can_start |=
            is_named_main(file) && has_word(tokens, "import") && !has_word(tokens, "def class");
        for statement in statements(tokens) {
            outline.imports.extend(imports(&statement));
            outline.added_folders.extend(added_folders(&statement));
        }
        outline
    }

    /// An IDE also looks for modules at the top of the project, and `-m` needs the folder above a
    /// package.
    fn search_folders(&self, draft: &Draft) -> Vec<PathBuf> {
        if let Some((folder, _)) = as_module(draft.entry) {
            return vec![folder.to_owned()];
        }
        let imports =
            Vec::from_iter(draft.survey.sources.iter().flat_map(|source| &source.outline.imports));
        let is_needed = |folder: &&Path| {
            let is_only_there = |import: &&Import| {
                !import.is_from_library
                    && folder.join(&import.path).is_file()
                    && !draft.entry.with_file_name(&import.path).is_file()
            };
            imports.iter().any(is_only_there) && (draft.importer.may_read)(folder)
        };
        draft.folder.ancestors().take(2).filter(is_needed).map(Path::to_owned).collect()
    }

    fn complete_run(
        &self,
        compilation: &Compilation,
        _build: &Path,
        argv: &mut Vec<OsString>,
    ) -> Result<(), PrepareError> {
        if let Some((_, module)) = as_module(&compilation.sources.units[0])
            && argv.pop_if(|last| last == "{source}").is_some()
        {
            argv.extend(["-m".into(), module.into()]);
        }
        Ok(())
    }

    fn shortcuts(&self, pending: PendingBuild) -> io::Result<Shortcuts> {
        if self.is_current {
            fs::write(pending.dir.out().join(PYTHON_HOOK_FILE), PYTHON_HOOK)?;
        }
        Ok(Shortcuts::default())
    }

    /// Old packages hold Python 2 with no `#!` line to say so. A guess must not excuse a
    /// submission, so it is a JE and not skipped.
    fn explain(&self, compilation: &Compilation, failure: PrepareError) -> PrepareError {
        let PrepareError::Compile { diagnostics, .. } = &failure else { return failure };
        let is_submission = compilation.spec.role == Role::Submission;
        if self.is_current
            && is_submission
            && looks_like_python2(&compilation.sources.units[0], diagnostics)
        {
            return SetupError::MaybePython2.into();
        }
        failure
    }
}

/// A source with a relative import can only be run as a module. Returns the folder above its
/// package, and its name from there.
fn as_module(entry: &Path) -> Option<(&Path, String)> {
    let text = source_text(entry);
    if !text.lines().any(|line| line.starts_with(b"from .")) {
        return None;
    }
    let mut package = entry.parent()?;
    while package.with_file_name("__init__.py").exists() {
        package = package.parent()?;
    }
    let folder = package.parent()?;
    Some((
        folder,
        crate::text::shown_path(&entry.strip_prefix(folder).ok()?.with_extension(""))
            .replace('/', "."),
    ))
}

/// Whether a line at the top level is more than a definition.
fn does_something(line: &[Token]) -> bool {
    match line {
        [Word("import" | "from" | "def" | "class" | "async"), ..] => false,
        [Word("if" | "for" | "while" | "try" | "with" | "print"), ..] => true,
        [Word(_) | Mark("[" | "(" | "*"), ..] => line.contains(&Mark("(")),
        _ => false,
    }
}

/// A statement ends at a colon, a semicolon or the end of a line, unless it is in brackets.
fn statements<'a>(tokens: &[Token<'a>]) -> Vec<Vec<Token<'a>>> {
    let mut statements = Vec::new();
    let mut current = Vec::new();
    let mut depth = 0usize;
    for &token in tokens {
        match token {
            Mark("(" | "[" | "{") => depth += 1,
            Mark(")" | "]" | "}") => depth = depth.saturating_sub(1),
            _ => {}
        }
        match token {
            Line(_) if current.pop_if(|last| *last == Mark("\\")).is_some() => {}
            Line(_) | Mark(";" | ":") if depth == 0 => {
                statements.push(std::mem::take(&mut current))
            }
            Line(_) => {}
            _ => current.push(token),
        }
    }
    statements.push(current);
    statements
}

/// The relative paths that a statement adds to `sys.path`, where it writes them out.
fn added_folders(statement: &[Token]) -> Vec<String> {
    let [Word("sys"), Mark("."), Word("path"), rest @ ..] = statement else { return Vec::new() };
    if has_word(rest, "__file__ remove") {
        return Vec::new();
    }
    let part = |token: &Token| match token {
        Literal(text) => Some((*text).to_owned()),
        Word("pardir") => Some("..".to_owned()),
        _ => None,
    };
    let mut paths = Vec::from_iter(rest.iter().filter_map(part));
    if has_word(rest, "join getcwd") {
        paths = vec![format!("./{}", paths.join("/"))];
    }
    paths.retain(|path| Path::new(path).is_relative());
    paths
}

/// The files that a statement may import.
fn imports(statement: &[Token]) -> Vec<Import> {
    let Some(at) = statement.iter().position(|token| *token == Word("import")) else {
        return Vec::new();
    };
    let package = joined(statement[..at].strip_prefix(&[Word("from")]).unwrap_or_default());
    let dotless = package.trim_start_matches('.');
    let start = "../".repeat((package.len() - dotless.len()).saturating_sub(1));
    let mut imports = Vec::new();
    for item in statement[at + 1..].split(|token| *token == Mark(",")) {
        let name = joined(item.split(|token| *token == Word("as")).next().unwrap_or_default());
        let parts = dotless.split('.').chain(name.trim_matches(['(', ')', '*']).split('.'));
        let mut path = start.clone();
        for part in parts.filter(|part| !part.is_empty()) {
            path += part;
            let is_from_library = USUAL_MODULES.split(' ').any(|usual| usual == path);
            imports.extend(
                [".py", "/__init__.py"]
                    .map(|end| Import { path: format!("{path}{end}"), is_from_library }),
            );
            path += "/";
        }
    }
    imports
}

fn looks_like_python2(source: &Path, diagnostics: &[u8]) -> bool {
    let text = source_text(source);
    let has_old_names = text.contains_str("raw_input(") || text.contains_str("xrange(");
    let has_old_print = diagnostics.contains_str("Missing parentheses in call to");
    (has_old_names || has_old_print) && !shebang_mentions(source, "python3")
}
