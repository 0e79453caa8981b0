//! Ruby, PHP, and the languages that users add.

use std::path::{Path, PathBuf};

use super::driver::{Draft, Driver};
use crate::program::entry::is_named_main;
use crate::program::source::Token::{self, Literal, Mark, Word};
use crate::program::source::{Import, Outline, has_word, lines};

const IMPORT_WORDS: &str =
    "import require require_relative require_once include include_once load dofile use open source";

/// A line at the top level that starts with one of these only defines something.
const DEFINITION_WORDS: &str =
    "def class module end function namespace use const require require_relative require_once";

/// For a toolchain that needs no code of its own.
pub struct Plain;

fn does_something(line: &[Token]) -> bool {
    let line = line.strip_prefix(&[Mark("<"), Mark("?"), Word("php")]).unwrap_or(line);
    let mut statements = line.split(|token| *token == Mark(";"));
    statements.any(|statement| {
        matches!(statement, [Word(_), ..] | [_, _, _, ..])
            && !has_word(&statement[..1], DEFINITION_WORDS)
    })
}

impl Driver for Plain {
    /// Ruby's projects are run with `-I lib`.
    fn search_folders(&self, draft: &Draft) -> Vec<PathBuf> {
        draft
            .usual_folders()
            .into_iter()
            .filter(|folder| *folder == draft.folder.join("lib"))
            .collect()
    }

    /// A line with a word such as `require` names modules.
    fn outline(&self, tokens: &[Token], file: &Path) -> Outline {
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        let mut imports = Vec::new();
        for (_, line) in lines(tokens).filter(|(_, line)| has_word(line, IMPORT_WORDS)) {
            for token in line {
                let (Literal(name) | Word(name)) = token else { continue };
                // The start of the path may be code, as in `__DIR__ . '/a.php'`.
                let name = name.trim_start_matches('/');
                let has_extension =
                    Path::new(name).extension().is_some_and(|own| *own == *extension);
                let path =
                    if has_extension { name.to_owned() } else { format!("{name}.{extension}") };
                let is_own = matches!(token, Literal(_))
                    && (has_extension || has_word(line, "require_relative"));
                imports.push(Import { path, is_from_library: !is_own });
            }
        }
        let mut added_folders = Vec::new();
        for (_, line) in lines(tokens) {
            // Ruby's search path has two names.
            if let [Word("$LOAD_PATH"), rest @ ..] | [Word("$"), Mark(":"), rest @ ..] = line
                && !has_word(rest, "__dir__ __FILE__")
            {
                let paths = rest.iter().filter(|token| matches!(token, Literal(_)));
                added_folders.extend(paths.map(|path| path.text().to_owned()));
            }
        }
        Outline {
            added_folders,
            can_start: lines(tokens)
                .any(|(is_indented, line)| !is_indented && does_something(line))
                || is_named_main(file),
            imports,
            ..Outline::default()
        }
    }
}
