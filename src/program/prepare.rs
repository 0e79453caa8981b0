//! Turns a [`Recipe`] into a [`Program`].

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::access::{Access, Needs};
use super::build::Build;
use super::cache::{Cache, Entry};
use super::cargo::CargoProject;
use super::compile::Compilation;
use super::language::{Language, Style};
use super::probe::Probes;
use super::ready::absolute_words;
use super::recipe::{Kind, Recipe, Sources};
use super::runnable::{Program, Warm, fill};
use super::toolchain::Tool;
use crate::sandbox::Sandbox;
use crate::stop::Stop;
use crate::suite::{ProgramSpec, Suite};

/// Why there is no program.
#[derive(Clone, Debug)]
pub enum Unready {
    /// `words` are the compiler's.
    CompileError {
        message: String,
        words: Vec<u8>,
    },
    /// It is not something that gavel knows how to run.
    Unknown(String),
    /// Its toolchain is not installed.
    Missing(String),
    Broken(String),
}

impl Unready {
    pub(super) fn compile_error(message: String) -> Unready {
        Unready::CompileError { message, words: Vec::new() }
    }

    pub fn message(&self) -> &str {
        let (Unready::CompileError { message, .. }
        | Unready::Unknown(message)
        | Unready::Missing(message)
        | Unready::Broken(message)) = self;
        message
    }
}

impl From<io::Error> for Unready {
    fn from(error: io::Error) -> Unready {
        Unready::Broken(error.to_string())
    }
}

/// Everything that preparing a program needs. Many threads may use it at once.
pub struct Workshop<'a> {
    pub(super) suite: &'a Suite,
    pub(super) cache: &'a Cache,
    pub(super) access: Access<'a>,
    pub(super) stop: &'a Stop,
    pub(super) sandbox: &'a Sandbox,
    /// A precompiled header is made at once, not at its second use.
    pub precompiles_eagerly: bool,
    pub(super) probes: Probes,
    pub(super) has_built: std::sync::atomic::AtomicBool,
}

impl<'a> Workshop<'a> {
    pub fn new(suite: &'a Suite, sandbox: &'a Sandbox, cache: &'a Cache, stop: &'a Stop) -> Self {
        let access =
            Access::new(suite, vec![cache.folder().to_owned(), sandbox.folder().to_owned()]);
        Workshop {
            suite,
            cache,
            access,
            stop,
            sandbox,
            precompiles_eagerly: false,
            probes: Probes::default(),
            has_built: false.into(),
        }
    }

    /// The commands that build and run a program, for `gavel list`.
    pub fn commands(
        &self,
        recipe: &Recipe,
        spec: &ProgramSpec,
    ) -> Vec<(&'static str, Vec<OsString>)> {
        match &recipe.kind {
            Kind::Ready { arguments, .. } => vec![("run", arguments.clone())],
            Kind::Scripts => vec![("build", vec!["./build".into()]), ("run", vec!["./run".into()])],
            Kind::Cargo(project) => vec![("build", project.words())],
            Kind::Sources(sources) => {
                let build = Compilation { workshop: self, recipe, sources, spec }.shown_words();
                let run = self
                    .run_words(sources)
                    .map(|(words, _)| words)
                    .ok()
                    .filter(|words| words.len() > 1);
                build
                    .map(|words| ("build", words))
                    .into_iter()
                    .chain(run.map(|words| ("run", words)))
                    .collect()
            }
        }
    }

    pub fn prepare(&self, recipe: &Recipe, spec: &ProgramSpec) -> Result<Program, Unready> {
        let (mut variables, mut time_factor) = (Vec::new(), 1.0);
        let (arguments, tool, build) = match &recipe.kind {
            Kind::Ready { tool, arguments } => (arguments.clone(), tool.clone(), None),
            Kind::Cargo(project) => {
                let build = project
                    .build(self, recipe)
                    .map_err(|failure| self.blame_cargo(failure, project, spec))?;
                (vec![build.path.join("program").into()], None, Some(build))
            }
            Kind::Scripts => {
                let python = Tool::find("python3", self.cache);
                let build = self.build_by_script(recipe, python.as_ref())?;
                (vec![build.path.join("run").into()], python, Some(build))
            }
            Kind::Sources(sources) => {
                let (words, tool) = self.run_words(sources)?;
                let built = Compilation { workshop: self, recipe, sources, spec }.run();
                let build =
                    built.map_err(|failure| self.probes.blame(failure, self, sources, spec))?;
                let language = &sources.language;
                variables.extend(assignments(language.definition.environment));
                time_factor = language.options.time_factor.unwrap_or(1.0);
                if language.is_interpreted() && !sources.search.is_empty() {
                    let folders = std::env::join_paths(&sources.search).unwrap_or_default();
                    variables.extend(
                        ["PYTHONPATH", "NODE_PATH"].map(|name| (name.into(), folders.clone())),
                    );
                }
                (self.with_build(words, sources, &build, spec)?, tool, Some(build))
            }
        };
        let files: Vec<PathBuf> = recipe.files.iter().cloned().collect();
        let mut needs = self.needs(recipe);
        needs.readable.extend(build.iter().map(|build| build.path.clone()));
        // Only an interpreter looks for its modules by listing folders.
        if tool.is_none() {
            needs.listable.clear();
        }
        let is_self_contained = tool.is_none() && crate::os::is_static(Path::new(&arguments[0]));
        // A dynamic program loads libraries that came with its compiler.
        let compiler =
            if let Kind::Sources(sources) = &recipe.kind { Some(&sources.tool) } else { None };
        let tools: Vec<&Tool> =
            tool.as_ref().or(compiler.filter(|_| !is_self_contained)).into_iter().collect();
        let (mut policy, environment) =
            (self.access.policy(&tools, needs), self.access.environment(&tools, variables));
        if let Some(policy) = &mut policy {
            policy.reads_own_entry = !is_self_contained;
        }
        let may_start_warm =
            policy.is_some() && !spec.debug && matches!(recipe.kind, Kind::Sources(_));
        let warm =
            build.as_ref().filter(|_| may_start_warm).and_then(|build| Warm::of_build(&build.path));
        Ok(Program {
            warm: warm.filter(|warm| !warm.is_hindered_by(&environment)),
            arguments,
            environment,
            follows_limits: matches!(recipe.kind, Kind::Sources(_)),
            policy,
            time_factor,
            is_debug: spec.debug,
            files,
            _build: build,
        })
    }

    /// Cargo is only as sound as the compiler that it calls.
    fn blame_cargo(&self, failure: Unready, project: &CargoProject, spec: &ProgramSpec) -> Unready {
        let (Ok(language), Some(tool)) =
            (Language::named("rust", &Default::default()), project.rustc(self.cache))
        else {
            return Unready::Missing(
                "`rustc` was not found; install Rust (with rustup)".to_owned(),
            );
        };
        let sources = Sources {
            language,
            tool,
            tool_arguments: Vec::new(),
            units: Vec::new(),
            search: Vec::new(),
        };
        self.probes.blame(failure, self, &sources, spec)
    }

    /// A program's own files, and the folders that they are in.
    pub(super) fn needs(&self, recipe: &Recipe) -> Needs {
        let mut needs = Needs::default();
        for path in &recipe.files {
            match path.canonicalize() {
                Ok(folder) if folder.is_dir() => self.access.grant(folder, &[], &mut needs),
                _ => needs.readable.push(path.clone()),
            }
            needs.listable.extend(path.parent().map(Path::to_owned));
        }
        if let Kind::Sources(sources) = &recipe.kind {
            needs.listable.extend(sources.search.iter().chain([&recipe.folder]).cloned());
        }
        needs.listable.sort();
        needs.listable.dedup_by(|later, earlier| later.starts_with(earlier));
        needs
    }

    /// The run command with its placeholders, and the tool that it calls.
    fn run_words(&self, sources: &Sources) -> Result<(Vec<OsString>, Option<Tool>), Unready> {
        let Sources { language, tool, tool_arguments, .. } = sources;
        let template = || language.definition.run.split_whitespace().map(OsString::from);
        let names_its_files = |words: &[OsString]| {
            words.iter().any(|word| {
                ["{source}", "{program}", "{out}"]
                    .iter()
                    .any(|name| word.to_string_lossy().contains(name))
            })
        };
        if language.is_interpreted() {
            let flags = language.options.flags.iter().flatten().map(OsString::from);
            let mut words: Vec<_> = [tool.path.clone().into()]
                .into_iter()
                .chain(flags)
                .chain(tool_arguments.clone())
                .collect();
            if !names_its_files(&words) {
                words.extend(template());
            }
            return Ok((words, Some(tool.clone())));
        }
        let mut words: Vec<OsString> = template().collect();
        let mut runtime = None;
        if language.definition.style == Style::Java {
            runtime =
                Some(tool.sibling("java").or_else(|| Tool::find("java", self.cache)).ok_or_else(
                    || Unready::Missing("`java` was not found; install a JDK".to_owned()),
                )?);
        }
        if let Some(command) = &language.options.run {
            let own: Vec<_> = absolute_words(command).collect();
            let skipped =
                if names_its_files(&own) { words.len() } else { usize::from(runtime.is_some()) };
            runtime = (!names_its_files(&own[..1])).then(|| self.tool(command)).transpose()?;
            words.splice(..skipped, own);
        }
        if let Some(runtime) = &runtime {
            words[0] = runtime.path.clone().into();
        }
        Ok((words, runtime))
    }

    fn with_build(
        &self,
        mut words: Vec<OsString>,
        sources: &Sources,
        build: &Entry,
        spec: &ProgramSpec,
    ) -> Result<Vec<OsString>, Unready> {
        let mut values = vec![
            ("{program}", build.path.join("program").into()),
            ("{out}", build.path.clone().into_os_string()),
        ];
        if sources.language.definition.style == Style::Java {
            values
                .push(("{class}", super::java::main_class(&build.path, &sources.units[0])?.into()));
            words.splice(1..1, spec.debug.then(|| "-ea".into()));
        }
        values.push(("{source}", sources.units[0].clone().into()));
        Ok(words
            .into_iter()
            .map(|word| values.iter().fold(word, |word, (name, value)| fill(&word, name, value)))
            .collect())
    }

    fn build_by_script(&self, recipe: &Recipe, python: Option<&Tool>) -> Result<Entry, Unready> {
        let tools: Vec<Tool> = python
            .cloned()
            .into_iter()
            .chain(["cc", "c++"].iter().filter_map(|name| Tool::find(name, self.cache)))
            .collect();
        let mut build = Build::new(self, recipe, tools);
        build.key.add("scripts");
        build.cached(false, |build, site| {
            let out = site.out();
            site.copy(&recipe.files, &recipe.folder, &out)?;
            if out.join("build").exists() {
                build.run(site, &[out.join("build").into()], &out)?;
            }
            match out.join("run").is_file() {
                true => Ok(()),
                false => Err(Unready::compile_error("its build script made no `run`".to_owned())),
            }
        })
    }
}

impl Drop for Workshop<'_> {
    fn drop(&mut self) {
        if *self.has_built.get_mut() {
            self.cache.trim();
        }
    }
}

/// Reads `NAME=VALUE` words.
pub(super) fn assignments(text: &str) -> impl Iterator<Item = (OsString, OsString)> {
    text.split_whitespace()
        .filter_map(|word| word.split_once('='))
        .map(|(name, value)| (name.into(), value.into()))
}
