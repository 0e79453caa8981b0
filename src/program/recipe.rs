//! Works out what a named program is and which files it is made of. Nothing is built here.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::cargo::CargoProject;
use super::language::{Language, Style};
use super::prepare::{Unready, Workshop};
use super::sources::{Gatherer, anchored, files_under, source_text};
use super::toolchain::{Tool, is_executable, search_path};
use crate::settings::CommandLine;
use crate::suite::{ProgramSpec, Role, Source, looks_like_case};
use crate::text::Blob;

pub struct Recipe {
    pub(super) kind: Kind,
    /// Builds run here.
    pub(super) folder: PathBuf,
    pub files: BTreeSet<PathBuf>,
}

pub(super) enum Kind {
    /// An executable, a script or a command line.
    Ready {
        tool: Option<Tool>,
        arguments: Vec<OsString>,
    },
    Sources(Box<Sources>),
    Cargo(CargoProject),
    /// A folder with `build` and `run` scripts.
    Scripts,
}

pub(super) struct Sources {
    pub language: Language,
    pub tool: Tool,
    /// What the user's own command has after the tool.
    pub tool_arguments: Vec<OsString>,
    /// The main one first.
    pub units: Vec<PathBuf>,
    pub search: Vec<PathBuf>,
}

impl Recipe {
    /// For a part that solutions share, and that is therefore built with none of their files in reach.
    pub(super) fn without_files(folder: &Path) -> Recipe {
        Recipe { kind: Kind::Scripts, folder: folder.to_owned(), files: BTreeSet::new() }
    }
}

impl Workshop<'_> {
    pub fn recipe(&self, spec: &ProgramSpec) -> Result<Recipe, Unready> {
        let named = match &spec.source {
            Source::Command(command) => return self.command(command, spec),
            Source::Path(path) => path,
        };
        let real = self.suite.project.resolve(named).or_else(|cause| {
            if self.access.is_public(named) { Ok(named.canonicalize()?) } else { Err(Unready::Broken(cause)) }
        })?;
        let path = if real.is_dir() { real.clone() } else { anchored(named).unwrap_or(real.clone()) };
        let is_borrowed = || {
            self.suite.secrets.is_case(&real)
                || named.is_symlink() && !real.starts_with(anchored(named).unwrap_or_default())
        };
        if spec.role == Role::Student && is_borrowed()
            || real.is_file() && self.suite.secrets.is_case(&real) && named.is_symlink()
        {
            return Err(Unready::Unknown("it is a link to a file that is not its own".to_owned()));
        }
        if let Some(project) = CargoProject::around(&path, spec, self)? {
            let (folder, files) = project.files(&self.reader(spec, vec![real, project.package().to_owned()]));
            return Ok(Recipe { kind: Kind::Cargo(project), folder, files });
        }
        let may_read = self.reader(spec, vec![real]);
        if path.is_dir() {
            let files: Vec<_> =
                files_under(&path).into_iter().filter(|file| file.is_file() && may_read(file)).collect();
            if spec.role == Role::Tool
                && ["build", "run"].iter().any(|script| files.contains(&path.join(script)))
            {
                return Ok(Recipe { kind: Kind::Scripts, folder: path, files: files.into_iter().collect() });
            }
            let (language, units) = self.sources_in(&files, &path, spec)?;
            return self.of_sources(language, units, &path, spec, &may_read);
        }
        match self.language_of(&path, spec)? {
            Some(language) => {
                self.of_sources(language, vec![path.clone()], path.parent().unwrap_or(&path), spec, &may_read)
            }
            None => self.executable(path, spec),
        }
    }

    /// Says whether a program made of `own` may have a file among its own.
    fn reader<'s>(&'s self, spec: &'s ProgramSpec, own: Vec<PathBuf>) -> impl Fn(&Path) -> bool + 's {
        let shared: Vec<PathBuf> = spec
            .languages
            .values()
            .flat_map(|language| language.search_folders())
            .filter_map(|folder| folder.canonicalize().ok())
            .collect();
        move |path| {
            let Ok(real) = path.canonicalize() else { return false };
            let Self { suite, .. } = self;
            let is_under = |folders: &[PathBuf]| folders.iter().any(|folder| real.starts_with(folder));
            let is_beside = own
                .iter()
                .any(|own| own.parent().is_some_and(|folder| real.starts_with(folder) && own.is_file()));
            let is_near = is_under(&own)
                || is_under(&shared)
                || spec.role != Role::Student && (is_beside || suite.project.contains(&real));
            let is_hidden = |path: &Path| path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
            let inner = own
                .iter()
                .chain(&shared)
                .flat_map(|own| own.ancestors())
                .filter_map(|above| real.strip_prefix(above).ok())
                .min_by_key(|rest| rest.iter().count());
            let is_case = suite.secrets.is_case(&real) || looks_like_case(&real);
            own.contains(&real)
                || is_near
                    && !is_case
                    && !inner.is_some_and(is_hidden)
                    && !suite.secrets.is_foreign(&real, &own)
        }
    }

    fn language_of(&self, file: &Path, spec: &ProgramSpec) -> Result<Option<Language>, Unready> {
        let is_python2 =
            || shebang(file).is_some_and(|words| words.iter().any(|word| word.contains("python2")));
        let takes_pypy = || {
            spec.prefers_pypy
                && !spec.languages.contains_key("python")
                && Tool::find("pypy3", self.cache).is_some()
        };
        let by_file = || match Language::name_for(file, &spec.languages)?.as_str() {
            "python" | "pypy" if is_python2() => Some("python2".to_owned()),
            "python" if takes_pypy() => Some("pypy".to_owned()),
            other => Some(other.to_owned()),
        };
        let name = spec.language.clone().or_else(by_file);
        name.map(|name| Language::named(&name, &spec.languages).map_err(Unready::Broken)).transpose()
    }

    /// The language of a folder, and its sources with the main one first.
    fn sources_in(
        &self,
        files: &[PathBuf],
        folder: &Path,
        spec: &ProgramSpec,
    ) -> Result<(Language, Vec<PathBuf>), Unready> {
        let name_of = |file: &Path| Language::name_for(file, &spec.languages);
        let mut sources: Vec<&PathBuf> = files.iter().filter(|file| name_of(file).is_some()).collect();
        let rank = |file: &Path| {
            ["__main__", "main", "solution", "sol"]
                .iter()
                .position(|stem| file.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem)))
        };
        sources.sort_by_key(|file| (rank(file).is_none(), file.iter().count(), rank(file)));
        let first = *sources
            .first()
            .ok_or_else(|| Unready::Unknown("it holds no source file of a known language".to_owned()))?;
        let language = self
            .language_of(first, spec)?
            .ok_or_else(|| Unready::Unknown("its language is unknown".to_owned()))?;
        let unclear = |what: &str| Unready::compile_error(format!("it holds {what}, and none is named main"));
        if rank(first).is_none() && sources.iter().any(|file| name_of(file) != name_of(first)) {
            return Err(unclear("sources in several languages"));
        }
        let mut units: Vec<PathBuf> =
            sources.into_iter().filter(|file| name_of(file) == name_of(first)).cloned().collect();
        if rank(first).is_none()
            && units.len() > 1
            && !matches!(language.definition.style, Style::Gcc | Style::Package | Style::Java)
        {
            // The main one is the only one that no other names.
            let gatherer = Gatherer {
                language: &language,
                search: vec![folder.to_owned()],
                may_read: &|path| files.iter().any(|file| file == path),
            };
            let named: BTreeSet<_> = units
                .iter()
                .take(100)
                .flat_map(|unit| {
                    gatherer.gather(std::slice::from_ref(unit)).into_iter().filter(move |file| file != unit)
                })
                .collect();
            units.sort_by_key(|unit| named.contains(unit));
            if named.contains(&units[0]) || !named.contains(&units[1]) {
                return Err(unclear("several programs"));
            }
        }
        Ok((language, units))
    }

    fn of_sources(
        &self,
        language: Language,
        mut units: Vec<PathBuf>,
        folder: &Path,
        spec: &ProgramSpec,
        may_read: &dyn Fn(&Path) -> bool,
    ) -> Result<Recipe, Unready> {
        if let Some(merged) = self.with_additions(&language, &units, folder, spec, may_read)? {
            let spec = ProgramSpec { additions: None, language: Some(language.name), ..spec.clone() };
            let files = files_under(&merged);
            let (language, units) = self.sources_in(&files, &merged, &spec)?;
            let mut recipe = self.of_sources(language, units, &merged, &spec, &|path| {
                path.starts_with(&merged) || may_read(path)
            })?;
            recipe.files.extend(files);
            return Ok(recipe);
        }
        let (tool, tool_arguments) = match language.chosen_tool() {
            Some(command) => (self.tool(command)?, absolute_words(command).skip(1).collect()),
            None => {
                let names = language.definition.tools;
                let tool = names.split(' ').find_map(|name| Tool::find(name, self.cache));
                let missing = || {
                    format!(
                        "`{}` was not found; install {}",
                        names.split(' ').next().unwrap_or(names),
                        language.definition.install
                    )
                };
                (tool.ok_or_else(|| Unready::Missing(missing()))?, Vec::new())
            }
        };
        let search: Vec<PathBuf> = language
            .options
            .search_folders()
            .iter()
            .chain(&spec.headers)
            .filter_map(|folder| folder.canonicalize().ok())
            .collect();
        let gatherer =
            Gatherer { language: &language, search: [&[folder.to_owned()], &search[..]].concat(), may_read };
        let mut files = gatherer.gather(&units);
        if language.definition.style == Style::Gcc && units.len() > 1 {
            // A source that another includes must not be compiled twice.
            let included: BTreeSet<_> = units
                .iter()
                .take(100)
                .flat_map(|unit| {
                    gatherer.gather(std::slice::from_ref(unit)).into_iter().filter(move |file| file != unit)
                })
                .collect();
            units.sort_by_key(|unit| included.contains(unit));
            units.truncate(units.iter().filter(|unit| !included.contains(*unit)).count().max(1));
        }
        let companions = folder
            .ancestors()
            .flat_map(|above| language.definition.companions.split_whitespace().map(|name| above.join(name)));
        files.extend(companions.filter(|path| may_read(path)));
        let commands = language.options.compiler.iter().chain(&language.options.run);
        files.extend(
            commands
                .flat_map(CommandLine::paths)
                .filter_map(|path| anchored(&path))
                .filter(|path| path.is_file() && *path != tool.path && !self.suite.secrets.is_case(path)),
        );
        Ok(Recipe {
            kind: Kind::Sources(Box::new(Sources { language, tool, tool_arguments, units, search })),
            folder: folder.to_owned(),
            files,
        })
    }

    /// A copy of the sources with a package's `include` folder laid over them.
    fn with_additions(
        &self,
        language: &Language,
        units: &[PathBuf],
        folder: &Path,
        spec: &ProgramSpec,
        may_read: &dyn Fn(&Path) -> bool,
    ) -> Result<Option<PathBuf>, Unready> {
        let code = if matches!(&*language.name, "python" | "pypy") { "python3" } else { &language.name };
        let Some(additions) = spec
            .additions
            .iter()
            .flat_map(|root| [root.join(code), root.join("default")])
            .find(|folder| folder.is_dir())
        else {
            return Ok(None);
        };
        let merged = tempfile::tempdir_in(self.sandbox.folder())?.keep();
        let own = Gatherer { language, search: vec![folder.to_owned()], may_read }
            .gather(units)
            .into_iter()
            .map(|file| (file, folder));
        for (file, base) in own.chain(files_under(&additions).into_iter().map(|file| (file, &*additions))) {
            let Ok(inner) = file.strip_prefix(base) else { continue };
            if base == additions
                && self.suite.secrets.is_case(&self.suite.project.resolve(&file).map_err(Unready::Broken)?)
            {
                continue;
            }
            let target = merged.join(inner);
            std::fs::create_dir_all(target.parent().unwrap_or(&merged))?;
            Blob::open(&file)?.write_to(std::fs::File::create(target)?)?;
        }
        Ok(Some(merged))
    }

    fn executable(&self, path: PathBuf, spec: &ProgramSpec) -> Result<Recipe, Unready> {
        let is_compiled = Blob::open(&path)?.slice(0, 4)? == b"\x7fELF";
        let kind = match shebang(&path) {
            _ if spec.role == Role::Submission => {
                return Err(Unready::Unknown("it is not a source file of a known language".to_owned()));
            }
            Some(words) => {
                let (tool, words) = self.interpreter(&words)?;
                let arguments = [tool.path.clone().into()]
                    .into_iter()
                    .chain(words.iter().map(OsString::from))
                    .chain([path.clone().into()]);
                Kind::Ready { arguments: arguments.collect(), tool: Some(tool) }
            }
            None if is_compiled && is_executable(&path) => {
                Kind::Ready { tool: None, arguments: vec![path.clone().into()] }
            }
            None if is_compiled => {
                return Err(Unready::Unknown("it is not executable; run chmod +x on it".to_owned()));
            }
            None => {
                return Err(Unready::Unknown(
                    "its language is unknown; see --language, or start it with a #! line".to_owned(),
                ));
            }
        };
        let files = self.with_modules(&path, spec, &self.reader(spec, vec![path.canonicalize()?]));
        Ok(Recipe { kind, folder: path.parent().unwrap_or(&path).to_owned(), files })
    }

    /// The program of a `#!` line, and its arguments. The line may be a stranger's.
    fn interpreter<'w>(&self, words: &'w [String]) -> Result<(Tool, &'w [String]), Unready> {
        let words = match words {
            [env, flag, rest @ ..] if env.ends_with("/env") && flag == "-S" => rest,
            [env, rest @ ..] if env.ends_with("/env") => rest,
            _ => words,
        };
        let (name, rest) =
            words.split_first().ok_or_else(|| Unready::Unknown("its #! line names no program".to_owned()))?;
        let path = Path::new(name);
        let is_known = !name.contains('/')
            || self.access.is_public(path)
            || search_path().iter().any(|folder| path.parent() == Some(folder));
        if !is_known && path.exists() {
            self.suite.project.resolve(path).map_err(Unready::Broken)?;
        }
        Ok((self.tool(&CommandLine { words: vec![name.clone()], folder: PathBuf::new() })?, rest))
    }

    fn command(&self, command: &CommandLine, spec: &ProgramSpec) -> Result<Recipe, Unready> {
        let tool = self.tool(command)?;
        let paths: Vec<PathBuf> = command.paths().filter_map(|path| anchored(&path)).collect();
        let own: Vec<PathBuf> = paths
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .filter(|path| !self.suite.secrets.is_case(path))
            .collect();
        let may_read = self.reader(spec, own);
        let mut files = BTreeSet::new();
        for path in paths.iter().filter(|path| may_read(path)) {
            if path.is_dir() {
                let is_code = |file: &PathBuf| {
                    Language::name_for(file, &spec.languages).is_some()
                        || file.extension().is_some_and(|end| end == "class" || end == "jar")
                };
                files.extend(files_under(path).into_iter().filter(|file| is_code(file) && may_read(file)));
            } else {
                files.extend(self.with_modules(path, spec, &may_read));
            }
        }
        let arguments =
            [tool.path.clone().into()].into_iter().chain(absolute_words(command).skip(1)).collect();
        Ok(Recipe {
            kind: Kind::Ready { tool: Some(tool), arguments },
            folder: command.folder.clone(),
            files,
        })
    }

    /// A file that is run as it is, with the modules that it names.
    fn with_modules(
        &self,
        file: &Path,
        spec: &ProgramSpec,
        may_read: &dyn Fn(&Path) -> bool,
    ) -> BTreeSet<PathBuf> {
        let by_shebang =
            || shebang(file)?.iter().any(|word| word.contains("python")).then(|| "python".to_owned());
        let name = Language::name_for(file, &spec.languages).or_else(by_shebang);
        match name.and_then(|name| Language::named(&name, &spec.languages).ok()) {
            Some(language) => {
                Gatherer { language: &language, search: Vec::new(), may_read }.gather(&[file.to_owned()])
            }
            None => [file.to_owned()].into(),
        }
    }

    pub(super) fn tool(&self, command: &CommandLine) -> Result<Tool, Unready> {
        let name = &command.words[0];
        let tool = if name.contains('/') {
            Tool::at(&command.folder.join(name), self.cache)
        } else {
            Tool::find(name, self.cache)
        };
        tool.ok_or_else(|| match command.folder.join(name).is_file() {
            true => Unready::Broken(format!("`{name}` cannot be run as it is; make it executable and write ./ before it, or name its interpreter")),
            false => Unready::Missing(format!("`{name}` was not found; install it, or correct the command")),
        })
    }
}

/// A program runs in a folder of its own, so relative paths must be spelt out.
pub(super) fn absolute_words(command: &CommandLine) -> impl Iterator<Item = OsString> {
    command.words.iter().enumerate().map(|(index, word)| {
        match command.path_in(index).and_then(|(flag, path)| Some((flag, anchored(&path)?))) {
            Some((flag, path)) if !word[flag.len()..].starts_with('/') => {
                [flag.as_ref(), path.as_os_str()].join("".as_ref())
            }
            _ => word.into(),
        }
    })
}

fn shebang(file: &Path) -> Option<Vec<String>> {
    let start = Blob::open(file).and_then(Blob::unmarked).and_then(|blob| blob.slice(0, 512)).ok()?;
    Some(
        start
            .strip_prefix(b"#!")?
            .lines()
            .next()?
            .to_str_lossy()
            .split_whitespace()
            .map(str::to_owned)
            .collect(),
    )
}

/// Old packages hold Python 2 with no `#!` line to say so.
pub(super) fn is_python2(source: &Path, complaint: &[u8]) -> bool {
    let text = source_text(source);
    let says_python3 = shebang(source).is_some_and(|words| words.iter().any(|word| word.contains("python3")));
    !says_python3
        && (complaint.contains_str("Missing parentheses in call to")
            || text.contains_str("raw_input(")
            || text.contains_str("xrange("))
}
