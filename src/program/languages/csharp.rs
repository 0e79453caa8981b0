//! C#, with Mono.

use std::path::{Path, PathBuf};

use super::driver::{Draft, Driver};
use crate::program::error::PrepareError;
use crate::program::source::Token::{self, Mark, Word};
use crate::program::source::{Outline, type_names};

pub struct CSharp;

impl Driver for CSharp {
    fn outline(&self, tokens: &[Token], _file: &Path) -> Outline {
        let is_main = |start: &[Token]| {
            matches!(start, [Word("void" | "int" | "Task") | Mark(">"), Word("Main"), Mark("(")])
        };
        Outline { can_start: tokens.windows(3).any(is_main), ..type_names(tokens) }
    }

    fn other_units(&self, draft: &Draft) -> Result<Vec<PathBuf>, PrepareError> {
        let manifests = &draft.survey.manifests;
        let mut units = draft.parts();
        units.retain(|unit| !manifests.list_all(draft.entry) || manifests.name(unit));
        Ok(draft.without_copies(units)?)
    }
}
