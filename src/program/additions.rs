//! What a package's `include` folder and `--grader` add to a solution.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::entry::{SourceFile, Survey, is_named_main};
use super::error::{PrepareError, SetupError};
use super::files::{Importer, Ownership, PrivateCopy, files_under, put_in_constants};
use super::languages::{Language, table};
use crate::os::RealPath;
use crate::settings::normalized;
use crate::suite::{ProgramSpec, Role, Terms};

pub struct Addition {
    file: PathBuf,
    /// Where it goes, from the folder of the solution's entry.
    name: PathBuf,
    is_grader: bool,
}

/// The files to add to a solution in `language`.
pub fn additions(
    language: &Language,
    spec: &ProgramSpec,
    context: &Context,
) -> Result<Vec<Addition>, PrepareError> {
    let suite = context.suite;
    let mut additions = Vec::new();
    if let Some(root) = &spec.additions {
        let name =
            if matches!(&*language.name, "python" | "pypy") { "python3" } else { &language.name };
        let folder =
            [root.join(name), root.join("default")].into_iter().find(|folder| folder.is_dir());
        additions.extend(folder.iter().flat_map(|folder| contents(folder, false)));
    }
    additions.extend(graders(language, spec, context)?);
    let mut allowed = Vec::new();
    for addition in additions {
        if !suite.secrets.is_case(&suite.project.resolve(&addition.file)?) {
            allowed.push(addition);
        }
    }
    Ok(allowed)
}

/// The file names of the graders that start a program.
pub fn driver_names(spec: &ProgramSpec) -> Vec<OsString> {
    let can_start = |file: &Path| {
        let language =
            table::language(&table::name_for(file, &spec.languages)?, &spec.languages).ok()?;
        Some(language.outline(file).can_start)
    };
    let files =
        spec.graders.iter().flat_map(|path| contents(path, true)).map(|addition| addition.file);
    files
        .filter(|file| can_start(file) == Some(true))
        .filter_map(|file| Some(file.file_name()?.to_owned()))
        .collect()
}

fn contents(path: &Path, is_grader: bool) -> Vec<Addition> {
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let addition = |file: PathBuf| {
        Some(Addition { name: file.strip_prefix(folder).ok()?.to_owned(), file, is_grader })
    };
    if path.is_dir() { files_under(path) } else { vec![path.to_owned()] }
        .into_iter()
        .filter_map(addition)
        .collect()
}

/// Leaves out the graders of other languages, and adds the headers that the others include.
fn graders(
    language: &Language,
    spec: &ProgramSpec,
    context: &Context,
) -> Result<Vec<Addition>, PrepareError> {
    let language_of = |addition: &Addition| table::name_for(&addition.file, &spec.languages);
    let all = spec.graders.iter().flat_map(|path| contents(path, true));
    let (mut sources, mut others): (Vec<_>, Vec<_>) =
        all.partition(|addition| language_of(addition).is_some());
    let has_sources = !sources.is_empty();
    sources.retain(|source| language.can_import(&source.file));
    // C++ can use a grader in C, but not beside its own.
    let is_exact = |source: &Addition| language_of(source).as_ref() == Some(&language.name);
    if sources.iter().any(is_exact) {
        sources.retain(is_exact);
    }
    // A reference in another language reads and writes for itself.
    if has_sources && sources.is_empty() && spec.role != Role::Reference {
        return Err(SetupError::NoGrader { language: language.name.clone() }.into());
    }
    for source in &sources {
        let file = source.file.real()?;
        let folder = file.parent().unwrap_or(&file);
        let ownership = Ownership::in_place(context.suite, vec![file.clone()]);
        // A source that lies beside a grader may be the model solution.
        let is_header =
            |path: &Path| !table::is_source_file(path, &spec.languages) && ownership.allows(path);
        let headers = Importer { language, search: &[], may_read: &is_header }
            .closure(std::slice::from_ref(&file));
        others.extend(headers.into_iter().filter(|header| *header != file).filter_map(|header| {
            let name = source.name.with_file_name(header.strip_prefix(folder).ok()?);
            Some(Addition { file: header, name, is_grader: true })
        }));
    }
    others.append(&mut sources);
    Ok(others)
}

/// A solution's private copy, with the additions in it.
pub struct Overlay {
    /// The solution's own candidates for the entry.
    pub candidates: Vec<PathBuf>,
    /// The copies of the additions, and whether each came from `--grader`.
    added: Vec<(PathBuf, bool)>,
}

impl Overlay {
    pub fn new(
        additions: &[Addition],
        mut candidates: Vec<PathBuf>,
        copy: &mut PrivateCopy,
        language: &Language,
        terms: &Terms,
    ) -> Result<Overlay, PrepareError> {
        let folder = candidates[0].with_file_name("");
        let mut added = Vec::new();
        for Addition { file, name, is_grader } in additions {
            let target = folder.join(name);
            if *is_grader
                && let [own] = &mut candidates[..]
                && *own == target
            {
                // Unless it is the grader itself, it is a stub for the solution to replace.
                if !language.outline(file).can_start {
                    continue;
                }
                let mut other_name = OsString::from("own_");
                other_name.push(target.file_name().unwrap_or_default());
                *own = copy.rename(&target, target.with_file_name(other_name))?;
            }
            copy.add(file, &target)?;
            put_in_constants(&target, terms)?;
            added.push((target, *is_grader));
        }
        Ok(Overlay { candidates, added })
    }

    fn is_added(&self, path: &Path) -> bool {
        self.added.iter().any(|(added, _)| added == path)
    }

    /// The added source that starts the program, if the solution does not. A script's grader
    /// imports the solution, which is given the name that the grader expects.
    pub fn driver(
        &mut self,
        survey: &Survey,
        copy: &mut PrivateCopy,
        language: &Language,
    ) -> Result<Option<PathBuf>, PrepareError> {
        let added = self
            .added
            .iter()
            .filter_map(|(path, is_grader)| Some((survey.source(path)?, *is_grader)));
        let mut starters =
            Vec::from_iter(added.filter(|(source, _)| {
                source.outline.can_start && language.can_import(&source.path)
            }));
        starters.sort_by_key(|(source, _)| !is_named_main(&source.path));
        for (source, is_grader) in starters {
            let uses_solution =
                survey.used_by(&source.path).iter().any(|path| !self.is_added(path));
            if !language.definition.is_interpreted || uses_solution {
                return Ok(Some(source.path.clone()));
            }
            if let ([own], true) = (&mut self.candidates[..], is_grader)
                && let Some(name) = missing_module(source, own)
            {
                *own = copy.rename(own, name)?;
                return Ok(Some(source.path.clone()));
            }
            let is_library =
                self.candidates.iter().any(|own| survey.used_by(own).contains(&*source.path));
            if is_grader && !is_library {
                return Err(SetupError::GraderIgnoresSolution(
                    copy.originals[&source.path].clone(),
                )
                .into());
            }
            if is_named_main(&source.path) && !is_library {
                return Ok(Some(source.path.clone()));
            }
        }
        Ok(None)
    }

    /// The solution's source, if `units` hold nothing of it. A build must never pass without it.
    pub fn missing_from(&self, units: &[PathBuf]) -> Option<PathBuf> {
        let has_solution = units.iter().any(|unit| !self.is_added(unit));
        self.candidates.iter().find(|own| !has_solution && !self.is_added(own)).cloned()
    }
}

/// The one module like `solution` that a grader imports and that is not there.
fn missing_module(grader: &SourceFile, solution: &Path) -> Option<PathBuf> {
    let own_imports = grader.outline.imports.iter().filter(|import| !import.is_from_library);
    let names = own_imports.map(|import| normalized(Path::new(&import.path)));
    let modules =
        names.filter(|name| name.iter().count() == 1 && name.extension() == solution.extension());
    let missing =
        modules.map(|name| grader.path.with_file_name(name)).filter(|path| !path.exists());
    let mut missing = BTreeSet::from_iter(missing);
    if missing.len() == 1 { missing.pop_first() } else { None }
}
