//! The plans of what needs no build: executables, scripts and command lines.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::error::{NotRunnable, PrepareError};
use super::files::{
    Gatherer, Imports, MayRead, OwnFiles, Ownership, files_under, shebang, shebang_mentions,
};
use super::languages::table;
use super::plan::{BuildPlan, Form};
use super::search_path::is_in_search_path;
use super::toolchain::{Toolchain, absolute_argv};
use crate::os;
use crate::settings::{CommandLine, anchored};
use crate::suite::{ProgramSpec, Role};

/// A script in no known language is often a wrapper around other programs.
const SCRIPT_IMPORTS: Imports = table::modules("sh bash awk pl rb py js mjs cjs jar class -");

pub fn plan_executable(
    path: &Path,
    spec: &ProgramSpec,
    context: &Context,
    may_read: MayRead,
) -> Result<BuildPlan, PrepareError> {
    if spec.role == Role::Submission {
        return Err(NotRunnable::NotSource.into());
    }
    let form = match shebang(path) {
        Some(line) => script_form(path, &line, context)?,
        None if !os::is_compiled(path) => return Err(NotRunnable::UnknownLanguage.into()),
        None if !os::is_executable(path) => return Err(NotRunnable::NotExecutable.into()),
        None => Form::Prebuilt { runtime: None, argv: vec![path.into()] },
    };
    let own = OwnFiles::new(path.parent().unwrap_or(path), with_modules(path, spec, may_read));
    Ok(BuildPlan { form, own })
}

/// The `#!` line may be a stranger's, so it may only name what is installed or in the project.
fn script_form(script: &Path, line: &[String], context: &Context) -> Result<Form, PrepareError> {
    let line = match line {
        [env, flag, rest @ ..] if env.ends_with("/env") && flag == "-S" => rest,
        [env, rest @ ..] if env.ends_with("/env") => rest,
        _ => line,
    };
    let (name, arguments) = line.split_first().ok_or(NotRunnable::EmptyShebang)?;
    let path = Path::new(name);
    let is_installed =
        !name.contains('/') || context.access.is_public(path) || is_in_search_path(path);
    if !is_installed && path.exists() {
        context.suite.project.resolve(path)?;
    }
    let command = CommandLine { argv: vec![name.clone()], folder: PathBuf::new() };
    let interpreter = Toolchain::of_command(&command, context.cache)?;
    let mut argv = vec![interpreter.path.clone().into()];
    argv.extend(arguments.iter().map(OsString::from));
    argv.push(script.into());
    Ok(Form::Prebuilt { runtime: Some(interpreter), argv })
}

pub fn plan_command(
    command: &CommandLine,
    spec: &ProgramSpec,
    context: &Context,
) -> Result<BuildPlan, PrepareError> {
    let program = Toolchain::of_command(command, context.cache)?;
    let paths: Vec<PathBuf> = command.paths().filter_map(|path| anchored(&path)).collect();
    let named = paths.iter().filter_map(|path| path.canonicalize().ok());
    let named = named.filter(|path| !context.suite.secrets.is_case(path)).collect();
    let ownership = Ownership::new(context.suite, spec, named);
    let may_read = |path: &Path| ownership.allows(path);
    let is_code = |file: &Path| {
        let is_for_jvm = file.extension().is_some_and(|end| end == "class" || end == "jar");
        is_for_jvm || table::is_source_file(file, &spec.languages)
    };
    let mut files = BTreeSet::new();
    for path in paths.iter().filter(|path| may_read(path)) {
        if path.is_dir() {
            files.extend(
                files_under(path).into_iter().filter(|file| is_code(file) && may_read(file)),
            );
        } else {
            files.extend(with_modules(path, spec, &may_read));
        }
    }
    let mut argv = absolute_argv(command);
    argv[0] = program.path.clone().into();
    let form = Form::Prebuilt { runtime: Some(program), argv };
    Ok(BuildPlan { form, own: OwnFiles::new(&command.folder, files) })
}

/// A file that is run as it is, with the modules that it names.
fn with_modules(file: &Path, spec: &ProgramSpec, may_read: MayRead) -> BTreeSet<PathBuf> {
    let by_shebang = || shebang_mentions(file, "python").then(|| "python".to_owned());
    let name = table::name_for(file, &spec.languages).or_else(by_shebang);
    let sources = [file.to_owned()];
    if let Some(language) = name.and_then(|name| table::language(&name, &spec.languages).ok()) {
        return language.gatherer(Vec::new(), may_read).gather(&sources);
    }
    let may_read =
        &|path: &Path| (path.extension().is_some() || os::is_executable(path)) && may_read(path);
    Gatherer { imports: SCRIPT_IMPORTS, own_extensions: &[], search: Vec::new(), may_read }
        .gather(&sources)
}
