//! JavaScript, on Node.

use std::fs;
use std::path::Path;

use super::driver::{Compilation, Driver};
use crate::program::build::{BuildDir, BuildStep};
use crate::program::error::PrepareError;
use crate::program::source::Token::{self, Line, Literal, Mark, Word};
use crate::program::source::{Import, Outline, has_word, lines, source_text};

pub struct Node;

impl Driver for Node {
    fn outline(&self, tokens: &[Token], _file: &Path) -> Outline {
        let mut imports = Vec::new();
        // A module that only exports prints nothing.
        let only_exports =
            has_word(tokens, "export exports") && !has_word(tokens, "console stdout writeSync");
        for start in tokens.windows(3) {
            if let [Word("require" | "import"), Mark("("), Literal(name)]
            | [_, Word("from" | "import"), Literal(name)] = start
            {
                let paths = ["", ".js", "/index.js"].map(|end| format!("{name}{end}"));
                let paths = if name.ends_with(".js") { &paths[..1] } else { &paths };
                imports.extend(paths.iter().map(|path| Import {
                    path: path.clone(),
                    is_from_library: !name.starts_with('.'),
                }));
            }
        }
        Outline {
            can_start: !only_exports && tokens.iter().any(|token| !matches!(token, Line(_))),
            imports,
            ..Outline::default()
        }
    }

    /// `node --check` passes any `.js` file that looks like an ES module, without parsing the rest.
    fn check(
        &self,
        compilation: &Compilation,
        step: &BuildStep,
        dir: &mut BuildDir,
    ) -> Result<(), PrepareError> {
        let entry = &compilation.sources.units[0];
        let text = source_text(entry);
        let code = String::from_utf8_lossy(&text);
        let tokens = compilation.sources.language.definition.lexer.tokens(&code);
        let is_module_syntax = |line: &[Token]| {
            matches!(line, [Word("import" | "export"), Word(_) | Literal(_) | Mark("{" | "*"), ..])
        };
        let mut statements =
            lines(&tokens).flat_map(|(_, line)| line.split(|token| *token == Mark(";")));
        if !statements.any(is_module_syntax) {
            return Ok(());
        }
        let module = dir.path().join(entry.file_name().unwrap_or_default()).with_extension("mjs");
        fs::write(&module, &text)?;
        let argv =
            [compilation.sources.toolchain.path.clone().into(), "--check".into(), module.into()];
        step.run(dir, &argv, &compilation.own.folder)
    }
}
