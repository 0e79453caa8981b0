//! A Rust program with no Cargo project.

use std::path::Path;

use super::driver::Driver;
use crate::program::source::Token::{self, Literal, Mark, Word};
use crate::program::source::{Import, Outline};

pub struct Rust;

impl Driver for Rust {
    fn outline(&self, tokens: &[Token], file: &Path) -> Outline {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let mut outline = Outline::default();
        for start in tokens.windows(3) {
            match start {
                [Word("fn"), Word("main"), Mark("(")] => outline.can_start = true,
                [Word("mod"), Word(name), Mark(";")] => {
                    for folder in [".", &stem] {
                        let paths =
                            [format!("{folder}/{name}.rs"), format!("{folder}/{name}/mod.rs")];
                        outline.imports.extend(paths.map(Import::of));
                    }
                }
                // As in `#[path = "a.rs"]` and `include!("a.rs")`.
                [Word("path"), Mark("="), Literal(path)]
                | [Mark("!"), Mark("("), Literal(path)]
                    if path.ends_with(".rs") =>
                {
                    outline.imports.push(Import::of(*path));
                }
                _ => {}
            }
        }
        outline
    }
}
