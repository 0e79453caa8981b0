//! Before a failed build is called the solution's fault, the toolchain must build a trivial
//! program.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::error::{PrepareError, SANDBOX_ADVICE, SetupError, complaint, looks_refused};
use super::files::OwnFiles;
use super::languages::{Compilation, Sources, compile};

/// For each toolchain that was tried in this run, its complaint about the trivial program, if any.
#[derive(Default)]
pub struct Probes(Mutex<BTreeMap<String, Option<String>>>);

impl Probes {
    /// Returns `failure`, unless the toolchain turns out to be broken.
    pub fn blame(&self, failure: PrepareError, compilation: &Compilation) -> PrepareError {
        let Sources { language, toolchain, .. } = compilation.sources;
        if !matches!(failure, PrepareError::Compile { .. })
            || language.definition.trivial.is_empty()
        {
            return failure;
        }
        let identity =
            format!("{:?}", (toolchain, &language.name, &language.options, compilation.spec.debug));
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let probe = || build_trivial(compilation).err().map(describe);
        match known.entry(identity).or_insert_with(probe).clone() {
            None => failure,
            Some(complaint) => {
                SetupError::BrokenToolchain { program: toolchain.path.clone(), complaint }.into()
            }
        }
    }
}

fn describe(failure: PrepareError) -> String {
    match failure.diagnostics().map(<[u8]>::trim_ascii) {
        None | Some([]) => failure.to_string(),
        Some(said) if looks_refused(said) => complaint(said) + SANDBOX_ADVICE,
        Some(said) => complaint(said),
    }
}

fn build_trivial(original: &Compilation) -> Result<(), PrepareError> {
    let definition = original.sources.language.definition;
    let folder = tempfile::tempdir_in(original.context.sandbox.folder())?;
    let extension = definition.extensions.split_whitespace().next().unwrap_or("txt");
    let source = folder.path().join("Trivial").with_extension(extension);
    std::fs::write(&source, definition.trivial)?;
    let mut sources =
        Sources { units: vec![source.clone()], search: Vec::new(), ..original.sources.clone() };
    // An argument that is no flag may name a file, such as a grader, that only suits the solution.
    sources.language.options.flags.take_if(|flags| flags.iter().any(|flag| !flag.starts_with('-')));
    let mut own = OwnFiles::new(folder.path(), sources.command_files(original.context.suite));
    own.paths.insert(source);
    compile::try_afresh(&Compilation { own: &own, sources: &sources, ..*original })
}
