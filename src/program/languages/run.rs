//! The command that runs a program which was built from sources.

use std::ffi::OsString;
use std::path::Path;

use super::definition::Definition;
use super::driver::{Compilation, Sources};
use crate::program::build::PROGRAM;
use crate::program::error::{MissingToolchain, PrepareError};
use crate::program::libraries::as_list;
use crate::program::template::{fill, mentions, split, variables};
use crate::program::toolchain::{Toolchain, absolute_argv};

pub struct RunCommand {
    /// With its placeholders, until `complete` is called.
    pub argv: Vec<OsString>,
    /// The interpreter or virtual machine, if there is one.
    pub runtime: Option<Toolchain>,
}

impl RunCommand {
    pub fn new(compilation: &Compilation) -> Result<RunCommand, PrepareError> {
        let Sources { language, toolchain, toolchain_arguments, .. } = compilation.sources;
        let template = split(language.definition.run);
        if language.definition.is_interpreted {
            let mut argv = vec![toolchain.path.clone().into()];
            argv.extend(language.own_flags().iter().map(OsString::from));
            argv.extend(toolchain_arguments.clone());
            if !names_its_files(&argv) {
                argv.extend(template);
            }
            return Ok(RunCommand { argv, runtime: Some(toolchain.clone()) });
        }
        let mut argv = Vec::from_iter(template);
        let mut runtime = usual_runtime(compilation)?;
        if let Some(command) = &language.options.run {
            // The user's command replaces the whole template, or else only its runtime.
            let own = absolute_argv(command);
            let replaced =
                if names_its_files(&own) { argv.len() } else { usize::from(runtime.is_some()) };
            let has_runtime = !names_its_files(&own[..1]);
            runtime = has_runtime
                .then(|| Toolchain::of_command(command, compilation.context.cache))
                .transpose()?;
            argv.splice(..replaced, own);
        }
        if let Some(runtime) = &runtime {
            argv[0] = runtime.path.clone().into();
        }
        Ok(RunCommand { argv, runtime })
    }

    /// Fills in the paths of the finished `build`.
    pub fn complete(
        &mut self,
        compilation: &Compilation,
        build: &Path,
    ) -> Result<(), PrepareError> {
        let sources @ Sources { language, units, .. } = compilation.sources;
        let include = as_list(&sources.module_folders());
        // The table separates paths as Unix does.
        let mut after_separator = std::env::join_paths(["", ""]).unwrap_or_default();
        after_separator.push(&include);
        language.definition.driver.complete_run(compilation, build, &mut self.argv)?;
        let values = [
            (":{include}", Path::new(&after_separator)),
            ("{program}", &*build.join(PROGRAM)),
            ("{out}", build),
            ("{source}", &units[0]),
            ("{include}", include.as_ref()),
        ];
        for argument in &mut self.argv {
            *argument = fill(argument, &values);
        }
        Ok(())
    }
}

/// The virtual machine that runs a compiled program, unless the user names another.
pub fn usual_runtime(compilation: &Compilation) -> Result<Option<Toolchain>, MissingToolchain> {
    let Sources { language, toolchain, .. } = compilation.sources;
    let Definition { run, install, is_interpreted, .. } = language.definition;
    let name = run.split(' ').next().filter(|name| !is_interpreted && !name.starts_with('{'));
    name.map(|name| toolchain.companion(name, install, compilation.context.cache)).transpose()
}

/// The variables that the language's runtime is given.
pub fn environment(sources: &Sources) -> Vec<(OsString, OsString)> {
    let definition = &sources.language.definition;
    let mut environment = Vec::from_iter(variables(definition.environment));
    if definition.is_interpreted && !sources.search.is_empty() {
        let names = definition.modules.variables.split_whitespace();
        environment.extend(names.map(|name| (name.into(), as_list(&sources.search))));
    }
    environment
}

fn names_its_files(argv: &[OsString]) -> bool {
    ["{source}", "{program}", "{out}"].iter().any(|placeholder| mentions(argv, placeholder))
}
