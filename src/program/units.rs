//! The recipes of source files: their language, and which of them the compiler is given.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::language::{Language, Style};
use super::prepare::{Unready, Workshop};
use super::ready::{absolute_words, shebang};
use super::recipe::{Kind, Recipe, Sources};
use super::sources::{Gatherer, anchored, files_under, source_text};
use super::toolchain::Tool;
use crate::settings::CommandLine;
use crate::suite::ProgramSpec;
use crate::text::Blob;

impl Workshop<'_> {
    pub(super) fn language_of(
        &self,
        file: &Path,
        spec: &ProgramSpec,
    ) -> Result<Option<Language>, Unready> {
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
        name.map(|name| Language::named(&name, &spec.languages).map_err(Unready::Broken))
            .transpose()
    }

    /// The language of a folder, and its sources with the main one first.
    pub(super) fn sources_in(
        &self,
        files: &[PathBuf],
        folder: &Path,
        spec: &ProgramSpec,
    ) -> Result<(Language, Vec<PathBuf>), Unready> {
        let name_of = |file: &Path| Language::name_for(file, &spec.languages);
        let mut sources: Vec<&PathBuf> =
            files.iter().filter(|file| name_of(file).is_some()).collect();
        let rank = |file: &Path| {
            ["__main__", "main", "solution", "sol"]
                .iter()
                .position(|stem| file.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem)))
        };
        sources.sort_by_key(|file| (rank(file).is_none(), file.iter().count(), rank(file)));
        let first = *sources.first().ok_or_else(|| {
            Unready::Unknown("it holds no source file of a known language".to_owned())
        })?;
        let language = self
            .language_of(first, spec)?
            .ok_or_else(|| Unready::Unknown("its language is unknown".to_owned()))?;
        let unclear =
            |what: &str| Unready::compile_error(format!("it holds {what}, and none is named main"));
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
            let named = gatherer.named_by_others(&units);
            units.sort_by_key(|unit| named.contains(unit));
            if named.contains(&units[0]) || !named.contains(&units[1]) {
                return Err(unclear("several programs"));
            }
        }
        Ok((language, units))
    }

    pub(super) fn of_sources(
        &self,
        language: Language,
        mut units: Vec<PathBuf>,
        folder: &Path,
        spec: &ProgramSpec,
        may_read: &dyn Fn(&Path) -> bool,
    ) -> Result<Recipe, Unready> {
        if let Some(merged) = self.with_additions(&language, &units, folder, spec, may_read)? {
            let spec =
                ProgramSpec { additions: None, language: Some(language.name), ..spec.clone() };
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
        let gatherer = Gatherer {
            language: &language,
            search: [&[folder.to_owned()], &search[..]].concat(),
            may_read,
        };
        let mut files = gatherer.gather(&units);
        if language.definition.style == Style::Gcc && units.len() > 1 {
            // A source that another includes must not be compiled twice.
            let included = gatherer.named_by_others(&units);
            units.sort_by_key(|unit| included.contains(unit));
            units.truncate(units.iter().filter(|unit| !included.contains(*unit)).count().max(1));
        }
        let companions = folder.ancestors().flat_map(|above| {
            language.definition.companions.split_whitespace().map(|name| above.join(name))
        });
        files.extend(companions.filter(|path| may_read(path)));
        files.extend(self.command_files(&language, &tool));
        Ok(Recipe {
            kind: Kind::Sources(Box::new(Sources {
                language,
                tool,
                tool_arguments,
                units,
                search,
            })),
            folder: folder.to_owned(),
            files,
        })
    }

    /// The files that the user's own `compiler` and `run` commands name.
    pub(super) fn command_files(&self, language: &Language, tool: &Tool) -> BTreeSet<PathBuf> {
        let commands = language.options.compiler.iter().chain(&language.options.run);
        let paths = commands.flat_map(CommandLine::paths).filter_map(|path| anchored(&path));
        paths
            .filter(|path| {
                path.is_file() && *path != tool.path && !self.suite.secrets.is_case(path)
            })
            .collect()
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
        let code =
            if matches!(&*language.name, "python" | "pypy") { "python3" } else { &language.name };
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
        for (file, base) in
            own.chain(files_under(&additions).into_iter().map(|file| (file, &*additions)))
        {
            let Ok(inner) = file.strip_prefix(base) else { continue };
            if base == additions
                && self
                    .suite
                    .secrets
                    .is_case(&self.suite.project.resolve(&file).map_err(Unready::Broken)?)
            {
                continue;
            }
            let target = merged.join(inner);
            std::fs::create_dir_all(target.parent().unwrap_or(&merged))?;
            Blob::open(&file)?.write_to(std::fs::File::create(target)?)?;
        }
        Ok(Some(merged))
    }
}

/// Old packages hold Python 2 with no `#!` line to say so.
pub(super) fn is_python2(source: &Path, complaint: &[u8]) -> bool {
    let text = source_text(source);
    let says_python3 =
        shebang(source).is_some_and(|words| words.iter().any(|word| word.contains("python3")));
    !says_python3
        && (complaint.contains_str("Missing parentheses in call to")
            || text.contains_str("raw_input(")
            || text.contains_str("xrange("))
}
