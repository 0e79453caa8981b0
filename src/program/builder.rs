//! Follows a [`BuildPlan`], and makes a [`Program`] of the result.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::build::{BuildDir, BuildStep, HeaderRecipe, PROGRAM};
use super::cache::{CacheEntry, Key};
use super::context::{Context, Machine};
use super::error::{CompileError, PrepareError};
use super::files::{Access, OwnFiles};
use super::languages::cargo::CargoProject;
use super::languages::run::{self, RunCommand};
use super::languages::{Compilation, Sources, compile, table};
use super::plan::{BuildPlan, Form};
use super::probe::Probes;
use super::runnable::{Program, WarmStart};
use super::toolchain::Toolchain;
use super::{planner, precompiler};
use crate::os;
use crate::stop::Stop;
use crate::suite::{ProgramSpec, Suite};

/// A program that `--allow` lets read more files than this is never taken for unchanged.
const MOST_STAMPED: usize = 20_000;

/// Many threads may use it at once.
pub struct Builder<'a> {
    context: Context<'a>,
    probes: Probes,
}

/// A finished build, and how to run it.
struct Built {
    command: RunCommand,
    entry: Option<CacheEntry>,
    /// Where it lies, if not in the cache.
    folder: Option<PathBuf>,
}

impl Built {
    fn of_file(entry: CacheEntry, name: &str, runtime: Option<Toolchain>) -> Built {
        Built {
            command: RunCommand { argv: vec![entry.path.join(name).into()], runtime },
            entry: Some(entry),
            folder: None,
        }
    }
}

impl<'a> Builder<'a> {
    pub fn new(suite: &'a Suite, machine: &'a Machine, stop: &'a Stop) -> Self {
        let Machine { sandbox, cache } = machine;
        let access =
            Access::new(suite, vec![cache.folder().to_owned(), sandbox.folder().to_owned()]);
        let context =
            Context { suite, sandbox, cache, access, stop, wanted_headers: Default::default() };
        Builder { context, probes: Probes::default() }
    }

    /// Lets a build wait for a precompiled header, which the others will repay.
    pub fn expect_many_solutions(&mut self) {
        self.context.wanted_headers.has_many_solutions = true;
    }

    /// Has the header that a build lacked made in the background. Call it once nothing is being timed.
    pub fn precompile_later(&self) {
        if let Some(recipe) = self.context.wanted_headers.for_later() {
            _ = precompiler::start(recipe, &self.context);
        }
    }

    pub(super) fn precompile(&self, recipe: &HeaderRecipe) {
        recipe.make(&self.context);
    }

    pub fn plan(&self, spec: &ProgramSpec) -> Result<BuildPlan, PrepareError> {
        planner::plan(spec, &self.context)
    }

    /// Every file of the user's whose change may change the program.
    pub fn files_that_matter(&self, plan: &BuildPlan) -> Vec<PathBuf> {
        [&plan.originals[..], &self.context.access.shared_code(&plan.own.shared).files].concat()
    }

    /// The folders in which new code may change the program, the nearest first.
    pub fn folders_that_matter(&self, plan: &BuildPlan) -> Vec<PathBuf> {
        let mut search = plan.own.shared.clone();
        if !plan.own.is_isolated {
            search.roots.extend_from_slice(&plan.own.searched);
        }
        self.context.access.shared_code(&search).folders.clone()
    }

    /// The commands that build and run a program, for `gavel list`.
    pub fn commands(
        &self,
        plan: &BuildPlan,
        spec: &ProgramSpec,
    ) -> Vec<(&'static str, Vec<OsString>)> {
        match &plan.form {
            Form::Prebuilt { argv, .. } => vec![("run", argv.clone())],
            Form::Scripts => vec![("build", vec!["./build".into()]), ("run", vec!["./run".into()])],
            Form::Cargo(project) => vec![("build", project.argv())],
            Form::Sources(sources) => {
                let compilation =
                    Compilation { context: &self.context, spec, own: &plan.own, sources };
                let mut commands =
                    Vec::from_iter(compile::shown_argv(&compilation).map(|argv| ("build", argv)));
                if let Ok(RunCommand { argv, .. }) = RunCommand::new(&compilation)
                    && argv.len() > 1
                {
                    commands.push(("run", argv));
                }
                commands
            }
        }
    }

    pub fn prepare(&self, plan: &BuildPlan, spec: &ProgramSpec) -> Result<Program, PrepareError> {
        let own = &plan.own;
        let built = match &plan.form {
            Form::Prebuilt { runtime, argv, .. } => Built {
                command: RunCommand { argv: argv.clone(), runtime: runtime.clone() },
                entry: None,
                folder: None,
            },
            Form::Cargo(project) => self.build_cargo(project, own, spec)?,
            Form::Scripts => self.build_by_script(own)?,
            Form::Sources(sources) => {
                self.build_sources(&Compilation { context: &self.context, spec, own, sources })?
            }
        };
        let identity = self.identity(&built, plan);
        let program = self.confine(built, plan, spec);
        let identity = identity.map(|mut key| {
            key.add(
                format!("{:?}", (&program.environment, program.time_factor))
                    .replace(&copy_of(plan), ""),
            )
            .digest()
        });
        Ok(Program { identity, ..program })
    }

    /// Covers the program's files, its build and its runtime, and all that it may read of the
    /// user's. Packages that are installed for the runtime are not covered.
    fn identity(&self, built: &Built, plan: &BuildPlan) -> Option<Key> {
        let options = &self.context.suite.settings.sandbox;
        if options.no_sandbox || !options.allow_write.is_empty() {
            return None;
        }
        let mut key = Key::new("program");
        key.add(plan.own.digest())
            .add(format!("{:?}", built.command.argv).replace(&copy_of(plan), ""));
        built.entry.iter().for_each(|entry| _ = key.add(entry.path.as_os_str().as_encoded_bytes()));
        if let Some(runtime) = &built.command.runtime {
            key.stamp(&runtime.path);
            self.context
                .access
                .shared_code(&plan.own.shared)
                .files
                .iter()
                .for_each(|file| _ = key.stamp(file));
        }
        let allowed = options.allow.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name());
        for (count, entry) in allowed.flatten().enumerate() {
            if count > MOST_STAMPED {
                return None;
            }
            key.stamp(entry.path());
        }
        Some(key)
    }

    fn build_sources(&self, compilation: &Compilation) -> Result<Built, PrepareError> {
        let mut command = RunCommand::new(compilation)?;
        let entry = compile::build(compilation)
            .map_err(|failure| self.probes.blame(failure, compilation))?;
        command.complete(compilation, &entry.path)?;
        Ok(Built { command, entry: Some(entry), folder: None })
    }

    fn build_cargo(
        &self,
        project: &CargoProject,
        own: &OwnFiles,
        spec: &ProgramSpec,
    ) -> Result<Built, PrepareError> {
        let context = &self.context;
        let failure = match project.build(own, context) {
            Ok(entry) => return Ok(Built::of_file(entry, PROGRAM, None)),
            Err(failure) => failure,
        };
        // Cargo is only as sound as the compiler that it calls.
        let sources = &Sources {
            language: table::language("rust", &Default::default())?,
            toolchain: project.rustc(context.cache)?,
            toolchain_arguments: Vec::new(),
            units: Vec::new(),
            search: Vec::new(),
        };
        Err(self.probes.blame(failure, &Compilation { context, spec, own, sources }))
    }

    fn build_by_script(&self, own: &OwnFiles) -> Result<Built, PrepareError> {
        let find = |name| Toolchain::find(name, self.context.cache);
        let python = find("python3");
        let toolchains = [python.clone(), find("cc"), find("c++")].into_iter().flatten().collect();
        let mut step = BuildStep::new(&self.context, own, toolchains);
        step.key.add("scripts");
        // A build may write its own folder into what it makes. It must then stay there, and is made
        // again for each run.
        let place = tempfile::tempdir_in(self.context.sandbox.folder())?.keep();
        step.needs.writable.push(place.clone());
        let mut must_stay = false;
        let entry = step.cached(|step, dir| {
            BuildDir::copy(&own.paths, &own.folder, &place)?;
            if place.join("build").exists() {
                step.run(dir, &[place.join("build").into()], &place)?;
            }
            if !place.join("run").is_file() {
                return Err(CompileError::NoRunScript.into());
            }
            must_stay = !dir.adopt(&place)?;
            step.reads_unlisted_files = must_stay;
            Ok(())
        })?;
        let mut built = Built::of_file(entry, "run", python);
        if must_stay {
            built.command.argv = vec![place.join("run").into()];
            built.folder = Some(place);
        }
        Ok(built)
    }

    /// Works out what the built program may read, and the environment that it sees.
    fn confine(&self, built: Built, plan: &BuildPlan, spec: &ProgramSpec) -> Program {
        let Built { command: RunCommand { argv, runtime }, entry, folder } = built;
        let access = &self.context.access;
        let sources = if let Form::Sources(sources) = &plan.form { Some(&**sources) } else { None };
        let mut needs = access.needs(&plan.own);
        needs.readable.extend(entry.iter().map(|entry| entry.path.clone()).chain(folder));
        // Only an interpreter or a virtual machine looks for modules as it runs.
        match &runtime {
            Some(runtime) => {
                access.add_shared_code(&plan.own, &mut needs);
                let language = sources
                    .map(|sources| sources.language.clone())
                    .or_else(|| table::language_run_by(&runtime.path));
                access.add_system_paths(
                    language.map_or(Vec::new(), |language| language.system_paths(runtime)),
                    &mut needs,
                );
            }
            None => needs.listable.clear(),
        }
        let is_self_contained = runtime.is_none() && os::is_static(Path::new(&argv[0]));
        let toolchains = match (runtime, sources) {
            (Some(runtime), _) => vec![runtime],
            // A dynamic program loads libraries that came with its compiler.
            (None, Some(sources)) if !is_self_contained => vec![sources.toolchain.clone()],
            (None, _) => Vec::new(),
        };
        let variables = match &plan.form {
            Form::Prebuilt { environment, .. } => environment.clone(),
            _ => sources.map(run::environment).unwrap_or_default(),
        };
        let environment = access.environment(&toolchains, variables);
        let mut policy = access.policy(&toolchains, needs);
        if let Some(policy) = &mut policy {
            policy.reads_own_entry = !is_self_contained;
        }
        let may_start_warm = policy.is_some() && sources.is_some() && !spec.debug;
        let warm_start = match &entry {
            Some(entry) if may_start_warm => WarmStart::of_build(&entry.path, &environment),
            _ => None,
        };
        Program {
            identity: None,
            warm_start,
            view: access.view(&plan.own, &toolchains, policy.as_ref()),
            data_files: plan.data_files.clone(),
            copy: plan.own.copy.clone(),
            argv,
            environment,
            follows_limits: sources.is_some(),
            policy,
            time_factor: sources
                .and_then(|sources| sources.language.options.time_factor)
                .unwrap_or(1.0),
            is_debug: spec.debug,
            files: plan.own.paths.iter().cloned().collect(),
            build: entry,
        }
    }
}

/// The folder of a program's private copy, which differs from run to run and means nothing.
fn copy_of(plan: &BuildPlan) -> String {
    plan.own.copy.as_ref().map_or_else(|| "\0".to_owned(), |copy| copy.display().to_string())
}
