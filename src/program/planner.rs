//! Works out what a named program is and where its files are. Nothing is built here.

use std::path::{Path, PathBuf};

use super::additions::driver_names;
use super::context::Context;
use super::entry::{self, Survey};
use super::error::{CompileError, FileList, NotRunnable, PrepareError, SetupError};
use super::files::{OwnFiles, Ownership, PrivateCopy, files_under, put_in_constants};
use super::languages::cargo::CargoProject;
use super::languages::{language_of, table};
use super::plan::{BuildPlan, Form};
use super::prebuilt;
use super::site::Site;
use super::source::source_text;
use super::student::{doubt_stub, narrow_to_exercise};
use crate::os::{self, RealPath};
use crate::settings::anchored;
use crate::suite::{ProgramSpec, Role, Source, is_archive};

pub fn plan(spec: &ProgramSpec, context: &Context) -> Result<BuildPlan, PrepareError> {
    let named = match &spec.source {
        Source::Command(command) => return prebuilt::plan_command(command, spec, context),
        Source::Path(path) => path,
    };
    // A checker with constants in it is built from a copy that has their values.
    let has_constants = |file: &PathBuf| {
        let text = source_text(file);
        spec.terms.with_constants(&text) != text
    };
    let may_have_constants = spec.role == Role::Helper && !spec.terms.constants.is_empty();
    let needs_copy =
        spec.is_isolated || may_have_constants && files_under(named).iter().any(has_constants);
    let (mut path, mut site) =
        if needs_copy { copied(named, spec, context)? } else { in_place(named, spec, context)? };
    let among = narrow_to_exercise(&mut path, &mut site)?;

    if spec.role == Role::Student && path.is_file() && is_blank(&path) {
        return Err(CompileError::Empty.into());
    }
    if let Some(project) = CargoProject::around(&path, spec, context)? {
        return Ok(plan_cargo(project, site));
    }
    if path.is_dir() {
        return plan_folder(site, &among);
    }
    match language_of(&path, table::name_for(&path, &spec.languages), spec, context.cache)? {
        Some(language) => site.plan(language, vec![path], Survey::default()),
        None => plan_executable(&path, site),
    }
}

fn plan_executable(path: &Path, site: Site) -> Result<BuildPlan, PrepareError> {
    let (form, own) = prebuilt::plan_executable(path, site.spec, site.context, &site.ownership)?;
    Ok(site.finish(form, own, path, &[]))
}

/// The file or folder to plan, and its site.
fn copied<'a>(
    named: &Path,
    spec: &'a ProgramSpec,
    context: &'a Context,
) -> Result<(PathBuf, Site<'a>), PrepareError> {
    if spec.role != Role::Student {
        context.suite.project.resolve(named)?;
    }
    let copy = PrivateCopy::of_submission(named, spec, context)?;
    copy.originals.keys().try_for_each(|file| put_in_constants(file, &spec.terms))?;
    let folder = copy.top_folder();
    let is_one_file = spec.paths().len() == 1 && !named.is_dir() && !is_archive(named);
    let path = copy.files().pop().filter(|_| is_one_file).unwrap_or(folder.clone());
    let ownership = Ownership::isolated(context.suite, &copy.root);
    Ok((path, Site { context, spec, folder, ownership, copy: Some(copy) }))
}

fn in_place<'a>(
    named: &Path,
    spec: &'a ProgramSpec,
    context: &'a Context,
) -> Result<(PathBuf, Site<'a>), PrepareError> {
    let suite = context.suite;
    let real = match suite.project.resolve(named) {
        Err(_) if context.access.is_public(named) => named.real()?,
        resolved => resolved?,
    };
    if named.is_symlink() && suite.secrets.is_case(&real) {
        return Err(NotRunnable::BorrowedLink(named.to_owned()).into());
    }
    // A link to a file keeps its own name, which may tell its language.
    let path = if real.is_dir() { real.clone() } else { anchored(named).unwrap_or(real.clone()) };
    let folder =
        if real.is_dir() { real.clone() } else { path.parent().unwrap_or(&path).to_owned() };
    let ownership = Ownership::in_place(suite, vec![real]);
    Ok((path, Site { context, spec, folder, ownership, copy: None }))
}

fn plan_cargo(project: CargoProject, mut site: Site) -> BuildPlan {
    if site.copy.is_none() {
        site.ownership.named.push(project.package.clone());
    }
    let own = project.files(&|path| site.ownership.allows(path));
    let entry = project.binary.source.clone();
    let sources = Vec::from_iter(own.paths.iter().cloned());
    site.finish(Form::Cargo(project), own, &entry, &sources)
}

/// The entry must be `among` these files, if any are given.
fn plan_folder(site: Site, among: &[PathBuf]) -> Result<BuildPlan, PrepareError> {
    let Site { spec, folder, .. } = &site;
    let files = match &site.copy {
        Some(copy) => copy.files().into_iter().filter(|file| file.starts_with(folder)).collect(),
        None => {
            let mut files = files_under(folder);
            files.retain(|file| file.is_file() && site.ownership.allows(file));
            files
        }
    };
    let script = ["run", "build"]
        .map(|name| folder.join(name))
        .into_iter()
        .find(|script| files.contains(script));
    if let (Some(script), Role::Helper) = (script, spec.role) {
        let own = OwnFiles::new(folder, files);
        return Ok(site.finish(Form::Scripts, own, &script, &[]));
    }
    let survey = Survey::of(files, folder, &spec.languages)?;
    let mut scripts = survey.files.iter().filter(|file| os::is_script(file));
    if let ([], Some(script), None) = (&survey.sources[..], scripts.next(), scripts.next()) {
        return plan_executable(script, site);
    }
    let drivers = driver_names(spec);
    let mut candidates = if let Some(name) = &spec.entry {
        entry::named(&survey, name).ok_or_else(|| SetupError::NoSuchEntry(name.clone()))?
    } else if drivers.is_empty() {
        entry::candidates(&survey, spec.role, among)
    } else {
        entry::candidates_for_grader(&survey, &drivers, among)
    };
    let is_named_for_it = |file: &PathBuf| {
        let name = Path::new(file.file_name().unwrap_or_default());
        spec.exercise.as_ref().is_some_and(|exercise| exercise.is_mentioned_by(name))
    };
    if candidates.iter().any(is_named_for_it) {
        candidates.retain(is_named_for_it);
    }
    if spec.role == Role::Student && survey.files.is_empty() {
        return Err(CompileError::NotHandedIn.into());
    }
    let language = candidates.first().map(|first| {
        language_of(first, table::name_in_folder(first, &spec.languages), spec, site.context.cache)
    });
    let Some(language) = language.transpose()?.flatten() else {
        return Err(NotRunnable::NoSources(FileList::within(folder, &survey.files)).into());
    };
    if let ([only], Role::Student, []) = (&candidates[..], spec.role, &drivers[..]) {
        doubt_stub(only, &survey, &site)?;
    }
    if let ([only], Role::Student) = (&candidates[..], spec.role)
        && is_blank(only)
    {
        // Its work may be in a language that gavel does not know.
        let is_all_blank = survey.files.iter().all(|file| is_blank(file));
        if is_all_blank || !among.is_empty() {
            return Err(CompileError::Empty.into());
        }
        return Err(NotRunnable::NoSources(FileList::within(folder, &survey.files)).into());
    }
    site.plan(language, candidates, survey)
}

fn is_blank(file: &Path) -> bool {
    source_text(file).trim_ascii().is_empty()
}
