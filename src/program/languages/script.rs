//! Ruby, PHP, and the languages that users add.

use std::path::Path;

use super::driver::Driver;
use crate::program::source::Token::{self, Line, Literal, Word};
use crate::program::source::{Import, Outline, has_word, lines};

const IMPORT_WORDS: &str =
    "import require require_relative require_once include include_once load dofile use open source";

/// For a toolchain that needs no code of its own.
pub struct Plain;

impl Driver for Plain {
    /// Any source may start, and a line with a word such as `require` names modules.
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
        Outline {
            can_start: tokens.iter().any(|token| !matches!(token, Line(_))),
            imports,
            ..Outline::default()
        }
    }
}
