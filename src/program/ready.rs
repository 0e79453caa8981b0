//! The recipes of what needs no build: executables, scripts and command lines.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::language::Language;
use super::prepare::{Unready, Workshop};
use super::recipe::{Kind, Recipe};
use super::sources::{Gatherer, anchored, files_under};
use super::toolchain::{Tool, is_executable, search_path};
use crate::settings::CommandLine;
use crate::suite::{ProgramSpec, Role};
use crate::text::Blob;

impl Workshop<'_> {
    pub(super) fn executable(&self, path: PathBuf, spec: &ProgramSpec) -> Result<Recipe, Unready> {
        let is_compiled = crate::os::is_compiled(&path);
        let kind = match shebang(&path) {
            _ if spec.role == Role::Submission => {
                return Err(Unready::Unknown(
                    "it is not a source file of a known language".to_owned(),
                ));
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
                return Err(Unready::Unknown(
                    "it is not executable; run chmod +x on it".to_owned(),
                ));
            }
            None => {
                return Err(Unready::Unknown(
                    "its language is unknown; see --language, or start it with a #! line"
                        .to_owned(),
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
        let (name, rest) = words
            .split_first()
            .ok_or_else(|| Unready::Unknown("its #! line names no program".to_owned()))?;
        let path = Path::new(name);
        let is_known = !name.contains('/')
            || self.access.is_public(path)
            || search_path().iter().any(|folder| path.parent() == Some(folder));
        if !is_known && path.exists() {
            self.suite.project.resolve(path).map_err(Unready::Broken)?;
        }
        Ok((self.tool(&CommandLine { words: vec![name.clone()], folder: PathBuf::new() })?, rest))
    }

    pub(super) fn command(
        &self,
        command: &CommandLine,
        spec: &ProgramSpec,
    ) -> Result<Recipe, Unready> {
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
                files.extend(
                    files_under(path).into_iter().filter(|file| is_code(file) && may_read(file)),
                );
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
        let by_shebang = || {
            shebang(file)?.iter().any(|word| word.contains("python")).then(|| "python".to_owned())
        };
        let name = Language::name_for(file, &spec.languages).or_else(by_shebang);
        match name.and_then(|name| Language::named(&name, &spec.languages).ok()) {
            Some(language) => Gatherer { language: &language, search: Vec::new(), may_read }
                .gather(&[file.to_owned()]),
            None if crate::os::is_compiled(file) => [file.to_owned()].into(),
            None => {
                let is_code = |path: &Path| {
                    (path.extension().is_some() || is_executable(path)) && may_read(path)
                };
                Gatherer {
                    language: &Language::of_scripts(),
                    search: Vec::new(),
                    may_read: &is_code,
                }
                .gather(&[file.to_owned()])
            }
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

pub(super) fn shebang(file: &Path) -> Option<Vec<String>> {
    let start =
        Blob::open(file).and_then(Blob::unmarked).and_then(|blob| blob.slice(0, 512)).ok()?;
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
