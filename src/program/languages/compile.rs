//! Builds source files with their language's compiler.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io, slice};

use bstr::ByteSlice;

use super::driver::{Compilation, PendingBuild, Sources};
use super::run::usual_runtime;
use crate::os;
use crate::program::build::{BuildDir, BuildStep, PROGRAM, SharedCodeUse};
use crate::program::cache::{CacheEntry, Key};
use crate::program::error::{CompileError, PrepareError};
use crate::program::libraries::as_list;
use crate::program::source::source_text;
use crate::program::template::{fill, mentions, split, variables};
use crate::sandbox::{NATIVE_HOOK, PYTHON_HOOK};
use crate::suite::Role;

/// Builds the sources, or finds their build in the cache.
pub fn build(compilation: &Compilation) -> Result<CacheEntry, PrepareError> {
    let language = &compilation.sources.language;
    let definition = &language.definition;
    let static_flags = static_flags(compilation);
    let mut step = new_step(compilation);
    let argv = argv(compilation, &static_flags).unwrap_or_default();
    for argument in with_units(compilation, argv, &units(compilation)) {
        step.key.add(argument.as_encoded_bytes());
    }
    step.key.add(definition.build_environment).add(PYTHON_HOOK).add(NATIVE_HOOK);

    let is_customised = language.options.compiler.is_some() || language.options.flags.is_some();
    step.reads_unlisted_files = step.shared_code != SharedCodeUse::Listed
        && is_customised
        && compilation.context.access.is_widened();
    let built = step.cached(|step, dir| build_with_shortcuts(compilation, static_flags, step, dir));
    built.map_err(|failure| definition.driver.explain(compilation, failure))
}

/// Builds with no shortcut and no cache, only to see whether that works.
pub fn try_afresh(compilation: &Compilation) -> Result<(), PrepareError> {
    let mut step = new_step(compilation);
    let mut dir = step.new_dir()?;
    run_compiler(compilation, &[], &mut step, &mut dir)
}

/// The build command for `gavel list`.
pub fn shown_argv(compilation: &Compilation) -> Option<Vec<OsString>> {
    if compilation.sources.language.definition.is_interpreted {
        return None;
    }
    Some(with_units(
        compilation,
        argv(compilation, &static_flags(compilation))?,
        &units(compilation),
    ))
}

fn new_step<'a>(compilation: &Compilation<'a>) -> BuildStep<'a> {
    let Sources { language, toolchain, units, .. } = compilation.sources;
    let definition = &language.definition;
    // A compiler may itself run on its language's virtual machine.
    let runtime = usual_runtime(compilation).ok().flatten();
    let toolchains = runtime.into_iter().chain([toolchain.clone()]).collect();
    let mut step = BuildStep::new(compilation.context, compilation.own, toolchains);
    compilation.context.access.add_system_paths(language.system_paths(toolchain), &mut step.needs);
    step.time_limit = step.time_limit.max(compilation.spec.terms.build_time);
    step.memory_limit = step.memory_limit.max(compilation.spec.terms.build_memory);
    // Given several sources, GCC lists only what the last one read.
    let lists_its_reads =
        units.len() == 1 && ["-MD", "dep-info"].iter().any(|flag| definition.build.contains(flag));
    step.shared_code = match (definition.is_interpreted, lists_its_reads) {
        (true, _) => SharedCodeUse::None,
        (false, true) => SharedCodeUse::Listed,
        (false, false) => SharedCodeUse::Unlisted,
    };
    step
}

fn build_with_shortcuts(
    compilation: &Compilation,
    mut flags: Vec<OsString>,
    step: &mut BuildStep,
    dir: &mut BuildDir,
) -> Result<(), PrepareError> {
    let compiler = &compiler_argv(compilation);
    let pending = PendingBuild { compilation, compiler, is_static: !flags.is_empty(), step, dir };
    let shortcuts = compilation.sources.language.definition.driver.shortcuts(pending)?;
    step.needs.readable.extend(shortcuts.held.iter().map(|entry| entry.path.clone()));
    flags.extend(shortcuts.flags);
    match run_compiler(compilation, &flags, step, dir) {
        Err(failure)
            if !flags.is_empty() && failure.diagnostics().is_some_and(blames_the_toolchain) =>
        {
            run_compiler(compilation, &[], step, dir)
        }
        Err(failure) => Err(failure),
        Ok(()) => Ok(shortcuts.mark.map_or(Ok(()), |mark| fs::write(dir.out().join(mark), ""))?),
    }
}

fn run_compiler(
    compilation: &Compilation,
    extra: &[OsString],
    step: &mut BuildStep,
    dir: &mut BuildDir,
) -> Result<(), PrepareError> {
    let Some(argv) = argv(compilation, extra) else { return Ok(()) };
    let Sources { language, toolchain, .. } = compilation.sources;
    let definition = &language.definition;
    let program = dir.out().join(PROGRAM);
    let mut values = vec![
        ("{program}", program.clone()),
        ("{out}", dir.out()),
        ("{work}", dir.path().to_owned()),
    ];
    let needs_scratch = definition.build_environment.contains("{scratch}");
    let take_scratch =
        || compilation.context.cache.scratch(Key::new(definition.name).stamp(&toolchain.path));
    let scratch = needs_scratch.then(take_scratch).transpose()?;
    step.needs.writable.extend(scratch.iter().map(|scratch| scratch.path.clone()));
    values.push((
        "{scratch}",
        scratch.as_ref().map(|scratch| scratch.path.clone()).unwrap_or_default(),
    ));
    let environment = variables(definition.build_environment);
    step.variables = environment.map(|(name, value)| (name, fill(&value, &values))).collect();
    let argv = argv.iter().map(|argument| fill(argument, &values)).collect();
    let argv = with_units(compilation, argv, &renamed_units(compilation, dir)?);
    definition.driver.set_up(compilation, dir)?;
    let own = compilation.own;
    match step.run(dir, &argv, &own.folder) {
        // A compiler that gavel does not know may insist on writing beside the source.
        Err(PrepareError::Compile {
            cause: CompileError::Rejected { looks_refused: true },
            ..
        }) if definition.name.is_empty() => {
            let tree = dir.path().join("tree");
            BuildDir::copy(
                own.paths.iter().filter(|path| path.starts_with(&own.folder) && path.is_file()),
                &own.folder,
                &tree,
            )?;
            step.run(dir, &argv, &tree)?;
        }
        outcome => outcome?,
    }
    definition.driver.check(compilation, step, dir)?;
    // An empty file would run as an empty script.
    let is_made = program.metadata().is_ok_and(|program| program.len() > 0);
    let is_needed = definition.run == "{program}" && language.options.run.is_none();
    if is_needed && !is_made { Err(CompileError::NoProgram.into()) } else { Ok(()) }
}

/// The compiler and the flags that decide what code it makes.
fn compiler_argv(compilation: &Compilation) -> Vec<OsString> {
    let Sources { language, toolchain, toolchain_arguments, .. } = compilation.sources;
    let definition = &language.definition;
    let mut argv = vec![toolchain.path.clone().into()];
    if definition.is_interpreted {
        return argv;
    }
    // rustc refuses an option that is given twice, and an old GCC a standard that it does not know.
    let is_replaced = |flag: &str| match flag.split_once('=') {
        Some((name, _)) if name.starts_with("--") || name == "-std" => {
            language.own_flags().iter().any(|own| own.starts_with(name))
        }
        _ => false,
    };
    argv.extend(toolchain_arguments.clone());
    argv.extend(
        definition.flags.split_whitespace().filter(|flag| !is_replaced(flag)).map(OsString::from),
    );
    if compilation.spec.role != Role::Helper {
        argv.extend(split(definition.judge_flags));
    }
    argv.extend(definition.driver.compiler_flags(compilation));
    let comes_first = |flag: &&String| !is_library(flag) && definition.driver.is_for_compiler(flag);
    argv.extend(language.own_flags().iter().filter(comes_first).map(OsString::from));
    if compilation.spec.debug {
        argv.extend(split(definition.debug_flags));
    }
    if compilation.spec.local {
        argv.extend(split(definition.local_flags));
    }
    argv
}

/// The whole command, with its placeholders. `None` where there is nothing to build or check.
fn argv(compilation: &Compilation, extra: &[OsString]) -> Option<Vec<OsString>> {
    let Sources { language, toolchain_arguments, .. } = compilation.sources;
    let definition = &language.definition;
    // With arguments of the user's own, an interpreter may be anything.
    let has_no_check = definition.build.is_empty() || !toolchain_arguments.is_empty();
    if definition.is_interpreted && has_no_check {
        return None;
    }
    let mut argv = compiler_argv(compilation);
    if !mentions(&argv, "{source}") {
        argv.extend_from_slice(extra);
        argv.extend(split(definition.build));
        if !extra.iter().any(|flag| flag == "-static") {
            argv.extend(definition.driver.dynamic_flags(compilation));
        }
    }
    if !definition.is_interpreted {
        argv.extend(
            language.own_flags().iter().filter(|flag| is_library(flag)).map(OsString::from),
        );
    }
    let folders = compilation.sources.module_folders();
    let include =
        as_list(&Vec::from_iter(folders.iter().map(|folder| compilation.relative(folder))));
    Some(argv.iter().map(|argument| fill(argument, &[("{include}", &include)])).collect())
}

/// Static linking starts faster, and is what judges do. A sanitizer cannot be linked so.
fn static_flags(compilation: &Compilation) -> Vec<OsString> {
    let Sources { language, toolchain, .. } = compilation.sources;
    let is_sanitizer = |flag: &OsString| flag.as_encoded_bytes().starts_with(b"-fsanitize");
    let has_sanitizer =
        compilation.spec.debug || compiler_argv(compilation).iter().any(is_sanitizer);
    if has_sanitizer || !os::links_statically() || toolchain.has_own_sysroot() {
        return Vec::new();
    }
    let definition = &language.definition;
    split(definition.static_flags).chain(definition.driver.static_flags(compilation)).collect()
}

/// The sources that the compiler is given, as it is to name them in its messages.
fn units(compilation: &Compilation) -> Vec<PathBuf> {
    let Sources { language, units, .. } = compilation.sources;
    let given = if language.definition.compiles_every_source { &units[..] } else { &units[..1] };
    let relative = |unit: &PathBuf| match unit.strip_prefix(&compilation.own.folder) {
        // Such a name would be read as an option.
        Ok(name) if matches!(name.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]) => {
            Path::new(".").join(name)
        }
        Ok(name) => name.to_owned(),
        Err(_) => compilation.relative(unit),
    };
    given.iter().map(relative).collect()
}

/// Repeats each argument that holds `{source}` once for each unit.
fn with_units(compilation: &Compilation, argv: Vec<OsString>, units: &[PathBuf]) -> Vec<OsString> {
    let mut expanded = Vec::new();
    for argument in argv {
        if argument == "{source}"
            && let [entry, others @ ..] = units
        {
            let driver = compilation.sources.language.definition.driver;
            expanded.push(entry.into());
            expanded
                .extend(others.iter().flat_map(|unit| driver.unit_arguments(compilation, unit)));
        } else if mentions(slice::from_ref(&argument), "{source}") {
            expanded.extend(units.iter().map(|unit| fill(&argument, &[("{source}", unit)])));
        } else {
            expanded.push(argument);
        }
    }
    expanded
}

/// A compiler that insists on a file's name gets a copy under that name.
fn renamed_units(compilation: &Compilation, dir: &BuildDir) -> io::Result<Vec<PathBuf>> {
    let driver = compilation.sources.language.definition.driver;
    let mut units = units(compilation);
    for (index, unit) in units.iter_mut().enumerate() {
        let text = source_text(&compilation.own.folder.join(&unit));
        let Some(name) = driver.required_name(unit, &text, index) else { continue };
        let copy = dir.path().join(name);
        if !copy.exists() {
            fs::write(&copy, text)?;
            *unit = copy;
        }
    }
    Ok(units)
}

/// A library must follow the sources that use it.
fn is_library(flag: &str) -> bool {
    flag.starts_with("-l") && flag.len() > 2
}

/// Whether a build might succeed without the flags that only make it faster.
fn blames_the_toolchain(diagnostics: &[u8]) -> bool {
    const SIGNS: [&str; 7] = [
        "collect2",
        "linker command",
        "linking with",
        "-fuse-ld",
        "internal compiler error",
        ".gch",
        "PCH",
    ];
    SIGNS.iter().any(|sign| diagnostics.contains_str(sign))
}
