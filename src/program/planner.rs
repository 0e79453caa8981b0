//! Works out what a named program is and which files it is made of. Nothing is built here.

use std::fs;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::entry_point::{language_of, sources_among};
use super::error::{NotRunnable, PrepareError};
use super::files::{MayRead, OwnFiles, Ownership, files_under};
use super::languages::cargo::CargoProject;
use super::languages::{Language, Sources};
use super::plan::{BuildPlan, Form};
use super::prebuilt;
use super::toolchain::{Toolchain, absolute_argv};
use crate::settings::anchored;
use crate::suite::{ProgramSpec, Role, Source};
use crate::text::Blob;

pub fn plan(spec: &ProgramSpec, context: &Context) -> Result<BuildPlan, PrepareError> {
    let suite = context.suite;
    let named = match &spec.source {
        Source::Command(command) => return prebuilt::plan_command(command, spec, context),
        Source::Path(path) => path,
    };
    let real = match suite.project.resolve(named) {
        Err(_) if context.access.is_public(named) => named.canonicalize()?,
        resolved => resolved?,
    };
    if named.is_symlink() && Ownership::is_borrowed(suite, spec, &real) {
        return Err(NotRunnable::BorrowedLink.into());
    }
    // A link to a file keeps its own name, which may tell its language.
    let path = if real.is_dir() { real.clone() } else { anchored(named).unwrap_or(real.clone()) };
    if let Some(project) = CargoProject::around(&path, spec, context)? {
        let ownership = Ownership::new(suite, spec, vec![real, project.package.clone()]);
        let own = project.files(&|path| ownership.allows(path));
        return Ok(BuildPlan { form: Form::Cargo(project), own });
    }
    let ownership = Ownership::new(suite, spec, vec![real]);
    let may_read = &|path: &Path| ownership.allows(path);
    if path.is_dir() {
        return Planner { context, spec, folder: &path, may_read }.plan_folder();
    }
    let Some(language) = language_of(&path, spec, context.cache)? else {
        return prebuilt::plan_executable(&path, spec, context, may_read);
    };
    let folder = path.parent().unwrap_or(&path);
    Planner { context, spec, folder, may_read }.plan_sources(language, vec![path.clone()])
}

/// Plans a program whose sources lie in `folder`.
struct Planner<'a> {
    context: &'a Context<'a>,
    spec: &'a ProgramSpec,
    folder: &'a Path,
    may_read: MayRead<'a>,
}

impl Planner<'_> {
    fn plan_folder(&self) -> Result<BuildPlan, PrepareError> {
        let mut files = files_under(self.folder);
        files.retain(|file| file.is_file() && (self.may_read)(file));
        let has_scripts =
            ["build", "run"].iter().any(|script| files.contains(&self.folder.join(script)));
        if self.spec.role == Role::Helper && has_scripts {
            return Ok(BuildPlan { form: Form::Scripts, own: OwnFiles::new(self.folder, files) });
        }
        let (language, units) = sources_among(&files, self.folder, self.spec, self.context.cache)?;
        self.plan_sources(language, units)
    }

    fn plan_sources(
        &self,
        language: Language,
        mut units: Vec<PathBuf>,
    ) -> Result<BuildPlan, PrepareError> {
        if let Some(additions) = self.additions_for(&language) {
            return self.plan_with_additions(language, &units, &additions);
        }
        let definition = language.definition;
        let cache = self.context.cache;
        let command = language.chosen_command();
        let toolchain = match command {
            Some(command) => Toolchain::of_command(command, cache)?,
            None => Toolchain::require(definition.toolchains, definition.install, cache)?,
        };
        let toolchain_arguments = command.into_iter().flat_map(absolute_argv).skip(1).collect();
        let search = language.options.search_folders().into_iter().chain(self.spec.headers.clone());
        let search: Vec<PathBuf> = search.filter_map(|folder| folder.canonicalize().ok()).collect();
        let gatherer =
            language.gatherer([&[self.folder.to_owned()], &search[..]].concat(), self.may_read);
        let mut own = OwnFiles::new(self.folder, gatherer.gather(&units));
        definition.driver.choose_units(&mut units, &gatherer);
        own.searched = gatherer.search;
        for above in self.folder.ancestors() {
            let companions = definition.companions.split_whitespace().map(|name| above.join(name));
            own.paths.extend(companions.filter(|path| (self.may_read)(path)));
        }
        let sources = Sources { language, toolchain, toolchain_arguments, units, search };
        own.paths.extend(sources.command_files(self.context.suite));
        Ok(BuildPlan { form: Form::Sources(Box::new(sources)), own })
    }

    /// The folder of files that a package adds to each solution in this language.
    fn additions_for(&self, language: &Language) -> Option<PathBuf> {
        let root = self.spec.additions.as_ref()?;
        let name =
            if matches!(&*language.name, "python" | "pypy") { "python3" } else { &language.name };
        [root.join(name), root.join("default")].into_iter().find(|folder| folder.is_dir())
    }

    /// Plans a copy of the sources, with the package's files laid over them.
    fn plan_with_additions(
        &self,
        language: Language,
        units: &[PathBuf],
        additions: &Path,
    ) -> Result<BuildPlan, PrepareError> {
        let Context { suite, sandbox, cache, .. } = self.context;
        let merged = tempfile::tempdir_in(sandbox.folder())?.keep();
        let copy = |file: &Path, base: &Path| {
            let Ok(inner) = file.strip_prefix(base) else { return Ok(()) };
            let target = merged.join(inner);
            fs::create_dir_all(target.parent().unwrap_or(&merged))?;
            Blob::open(file)?.write_to(fs::File::create(target)?)
        };
        for file in language.gatherer(vec![self.folder.to_owned()], self.may_read).gather(units) {
            copy(&file, self.folder)?;
        }
        for file in files_under(additions) {
            if !suite.secrets.is_case(&suite.project.resolve(&file)?) {
                copy(&file, additions)?;
            }
        }
        let spec =
            &ProgramSpec { additions: None, language: Some(language.name), ..self.spec.clone() };
        let may_read = &|path: &Path| path.starts_with(&merged) || (self.may_read)(path);
        let files = files_under(&merged);
        let (language, units) = sources_among(&files, &merged, spec, cache)?;
        let planner = Planner { context: self.context, spec, folder: &merged, may_read };
        let mut plan = planner.plan_sources(language, units)?;
        plan.own.paths.extend(files);
        Ok(plan)
    }
}
