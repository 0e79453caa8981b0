//! Before a failed build is called the solution's fault, the toolchain must build a trivial program.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::compile::Compilation;
use super::language::Language;
use super::prepare::{Unready, Workshop};
use super::recipe::{Kind, Recipe, Sources};
use crate::suite::ProgramSpec;
use crate::text::{clip, visible};

/// What each toolchain made of its trivial program in this run. `Err` has its complaint.
#[derive(Default)]
pub(super) struct Probes(Mutex<BTreeMap<String, Result<(), String>>>);

impl Probes {
    /// Returns `failure`, unless the toolchain of `sources` turns out to be broken.
    pub fn blame(
        &self,
        failure: Unready,
        workshop: &Workshop,
        sources: &Sources,
        spec: &ProgramSpec,
    ) -> Unready {
        let Sources { language, tool, .. } = sources;
        if !matches!(failure, Unready::CompileError { .. })
            || language.definition.trivial.is_empty()
        {
            return failure;
        }
        let identity = format!("{tool:?} {} {:?} {}", language.name, language.options, spec.debug);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match known
            .entry(identity)
            .or_insert_with(|| build_trivial(workshop, sources, spec).map_err(complaint))
        {
            Ok(()) => failure,
            Err(complaint) => Unready::Broken(format!(
                "{} fails even on a trivial program: {complaint}",
                tool.path.display()
            )),
        }
    }
}

fn complaint(failure: Unready) -> String {
    match &failure {
        Unready::CompileError { words, .. } if !words.trim_ascii().is_empty() => {
            format!("{}{}", clip(&visible(words.trim_ascii()), 300), super::sandbox_hint(words))
        }
        _ => failure.message().to_owned(),
    }
}

fn build_trivial(
    workshop: &Workshop,
    sources: &Sources,
    spec: &ProgramSpec,
) -> Result<(), Unready> {
    let definition = sources.language.definition;
    let folder = tempfile::tempdir_in(workshop.sandbox.folder())?;
    let extension =
        definition.extensions.split(' ').next().filter(|extension| !extension.is_empty());
    let source = folder.path().join("Trivial").with_extension(extension.unwrap_or("txt"));
    std::fs::write(&source, definition.trivial)?;
    let mut options = sources.language.options.clone();
    // A word that is no flag may name a file, such as a grader, that only suits the solution.
    options.flags.take_if(|flags| flags.iter().any(|flag| !flag.starts_with('-')));
    let mut files = workshop.command_files(&sources.language, &sources.tool);
    files.insert(source.clone());
    let sources = Sources {
        language: Language { name: sources.language.name.clone(), definition, options },
        tool: sources.tool.clone(),
        tool_arguments: sources.tool_arguments.clone(),
        units: vec![source],
        search: Vec::new(),
    };
    let recipe = Recipe { kind: Kind::Scripts, folder: folder.path().to_owned(), files };
    Compilation { workshop, recipe: &recipe, sources: &sources, spec }.try_afresh()
}
