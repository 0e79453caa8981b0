//! The plans of what needs no build: executables, scripts and command lines.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::error::{NotRunnable, PrepareError};
use super::files::{CodeSearch, Importer, OwnFiles, Ownership, files_under};
use super::languages::table;
use super::libraries::{as_list, named_by};
use super::plan::{BuildPlan, Form};
use super::search_path::is_in_search_path;
use super::source::{shebang, shebang_mentions, source_text};
use super::toolchain::{Toolchain, absolute_argv};
use crate::os::{self, RealPath};
use crate::settings::{CommandLine, anchored};
use crate::suite::{FileKind, ProgramSpec, Role};

/// A script may start any runtime, so it gets what the user's environment names for each.
const RUNTIME_VARIABLES: [&str; 4] = ["PYTHONPATH", "NODE_PATH", "CLASSPATH", "RUBYLIB"];
/// The code that is neither a source nor an executable.
const BINARY_MODULES: [&str; 3] = ["so", "jar", "class"];

pub fn plan_executable(
    path: &Path,
    spec: &ProgramSpec,
    context: &Context,
    ownership: &Ownership,
) -> Result<(Form, OwnFiles), PrepareError> {
    if spec.role == Role::Submission {
        return Err(NotRunnable::NotSource.into());
    }
    let mut own = OwnFiles::new(path.parent().unwrap_or(path), with_modules(path, spec, ownership));
    let form = match shebang(path) {
        Some(line) => {
            let (runtime, argv) = script_command(path, &line, context)?;
            Form::Prebuilt {
                runtime: Some(runtime),
                argv,
                environment: share_code(&mut own, ownership, context),
            }
        }
        None if !os::is_compiled(path) => return Err(NotRunnable::UnknownLanguage.into()),
        None if !os::is_executable(path) => return Err(NotRunnable::NotExecutable.into()),
        None => Form::Prebuilt { runtime: None, argv: vec![path.into()], environment: Vec::new() },
    };
    Ok((form, own))
}

/// Opens all of the project's code to the user's own script. Returns the variables to pass on.
fn share_code(
    own: &mut OwnFiles,
    ownership: &Ownership,
    context: &Context,
) -> Vec<(OsString, OsString)> {
    let mut environment = Vec::new();
    if ownership.is_isolated {
        return environment;
    }
    let mut roots = ownership.project_folders();
    for variable in RUNTIME_VARIABLES {
        let paths = named_by(variable);
        environment.extend((!paths.is_empty()).then(|| (variable.into(), as_list(&paths))));
        roots.extend(paths);
    }
    roots.retain(|root| !context.access.is_public(root));
    let extensions = BINARY_MODULES.map(str::to_owned).to_vec();
    own.shared =
        CodeSearch { roots, extensions, includes_programs: true, package_mark: "__init__.py" };
    environment
}

/// The `#!` line may be a stranger's, so it may only name what is installed or in the project.
fn script_command(
    script: &Path,
    line: &[String],
    context: &Context,
) -> Result<(Toolchain, Vec<OsString>), PrepareError> {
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
    Ok((interpreter, argv))
}

pub fn plan_command(
    command: &CommandLine,
    spec: &ProgramSpec,
    context: &Context,
) -> Result<BuildPlan, PrepareError> {
    let program = Toolchain::of_command(command, context.cache)?;
    let paths: Vec<PathBuf> = command.paths().filter_map(|path| anchored(&path)).collect();
    let named = paths.iter().filter_map(|path| path.real().ok());
    let named = named.filter(|path| !context.suite.secrets.is_case(path)).collect();
    let ownership = Ownership::in_place(context.suite, named);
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
            files.extend(with_modules(path, spec, &ownership));
        }
    }
    let mut argv = absolute_argv(command);
    argv[0] = program.path.clone().into();
    let is_script = |file: &PathBuf| is_code(file) || os::is_script(file);
    let runs_scripts =
        files.iter().any(is_script) || table::language_run_by(&program.path).is_some();
    let mut own = OwnFiles::new(&command.folder, files);
    let environment =
        if runs_scripts { share_code(&mut own, &ownership, context) } else { Vec::new() };
    Ok(BuildPlan::in_place(Form::Prebuilt { runtime: Some(program), argv, environment }, own, None))
}

/// A file that is run as it is, with the modules that it imports. They tell one version of the
/// program from another; what it may read does not depend on them.
fn with_modules(file: &Path, spec: &ProgramSpec, ownership: &Ownership) -> BTreeSet<PathBuf> {
    let by_shebang = || shebang_mentions(file, "python").then(|| "python".to_owned());
    let name = table::name_for(file, &spec.languages).or_else(by_shebang);
    let may_read = &|path: &Path| ownership.allows(path);
    if let Some(language) = &name.and_then(|name| table::language(&name, &spec.languages).ok()) {
        return Importer { language, search: &[], may_read }.closure(&[file.to_owned()]);
    }
    // A script in no known language is often a wrapper around a program that lies beside it.
    let text = if os::is_script(file) { source_text(file) } else { Vec::new() };
    let names = BTreeSet::from_iter(
        text.split(|byte| byte.is_ascii_whitespace() || b"/\"';".contains(byte)),
    );
    let beside = names.into_iter().map(|name| file.with_file_name(os::path(name)));
    let programs = beside
        .filter(|path| path.is_file() && FileKind::of(path) == FileKind::Code && may_read(path));
    programs.chain([file.to_owned()]).collect()
}
