//! Pascal, with Free Pascal.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::driver::{Compilation, Draft, Driver};
use crate::program::source::Token::{self, Mark, Word};
use crate::program::source::{Import, Outline};

pub struct Pascal;

impl Driver for Pascal {
    fn outline(&self, tokens: &[Token], _file: &Path) -> Outline {
        let is = |token: &Token, keyword: &str| matches!(token, Word(word) if word.eq_ignore_ascii_case(keyword));
        let first = tokens.iter().find(|token| matches!(token, Word(_)));
        let mut imports = Vec::new();
        for clause in tokens.split(|token| is(token, "uses")).skip(1) {
            let names = clause
                .iter()
                .take_while(|token| **token != Mark(";"))
                .filter(|token| matches!(token, Word(_)));
            for name in names.flat_map(|name| [name.text().to_owned(), name.text().to_lowercase()])
            {
                imports.extend(
                    ["pas", "pp"].map(|extension| Import::of(format!("{name}.{extension}"))),
                );
            }
        }
        Outline {
            can_start: first.is_some_and(|first| !is(first, "unit")),
            imports,
            ..Outline::default()
        }
    }

    fn compiler_flags(&self, compilation: &Compilation) -> Vec<OsString> {
        let is_delphi =
            compilation.sources.units[0].extension().is_some_and(|extension| extension == "dpr");
        Vec::from_iter(is_delphi.then(|| "-Mdelphi".into()))
    }

    fn search_folders(&self, draft: &Draft) -> Vec<PathBuf> {
        draft.usual_folders()
    }
}
