//! Haskell, with GHC.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::driver::{Compilation, Draft, Driver};
use crate::program::source::Token::{self, Mark, Word};
use crate::program::source::{Import, Outline, joined, lines, source_text};

pub struct Haskell;

impl Driver for Haskell {
    fn outline(&self, tokens: &[Token], _file: &Path) -> Outline {
        let mut outline = Outline::default();
        for (is_indented, line) in lines(tokens) {
            match line {
                [Word("main"), ..] => outline.can_start |= !is_indented,
                [Word("import"), Word("qualified"), name @ ..] | [Word("import"), name @ ..] => {
                    outline.imports.push(Import::of(module_name(name).replace('.', "/") + ".hs"));
                }
                _ => {}
            }
        }
        outline
    }

    fn search_folders(&self, draft: &Draft) -> Vec<PathBuf> {
        draft.usual_folders()
    }

    /// GHC makes no program of a module that is not called `Main`, unless it is told to.
    fn compiler_flags(&self, compilation: &Compilation) -> Vec<OsString> {
        let text = source_text(&compilation.sources.units[0]);
        let text = String::from_utf8_lossy(&text);
        let tokens = compilation.sources.language.definition.lexer.tokens(&text);
        let module = lines(&tokens)
            .find_map(|(_, line)| line.strip_prefix(&[Word("module")]))
            .map(module_name);
        module
            .into_iter()
            .filter(|name| !name.is_empty())
            .flat_map(|name| ["-main-is".into(), name.into()])
            .collect()
    }
}

/// The name with dots that `tokens` start with.
fn module_name(tokens: &[Token]) -> String {
    tokens
        .chunk_by(|a, b| *a == Mark(".") || *b == Mark("."))
        .next()
        .map(joined)
        .unwrap_or_default()
}
