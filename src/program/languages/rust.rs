//! A Rust program with no Cargo project.

use std::ffi::OsString;
use std::path::Path;

use super::driver::{Compilation, Driver};
use crate::program::source::Token::{self, Literal, Mark, Word};
use crate::program::source::{Import, Outline};
use crate::program::template::split;

pub struct Rust;

impl Driver for Rust {
    fn dynamic_flags(&self, _compilation: &Compilation) -> Vec<OsString> {
        split(crate::os::LARGE_STACK_FOR_RUSTC).collect()
    }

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
