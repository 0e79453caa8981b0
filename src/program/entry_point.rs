//! The language of a file or a folder, and which of a folder's sources is the main one.

use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::error::{CompileError, NotRunnable, PrepareError, SetupError};
use super::files::shebang_mentions;
use super::languages::{Language, table};
use super::toolchain::Toolchain;
use crate::suite::ProgramSpec;

/// The names of a main source, the likeliest first.
const MAIN_STEMS: [&str; 4] = ["__main__", "main", "solution", "sol"];

pub fn language_of(
    file: &Path,
    spec: &ProgramSpec,
    cache: &Cache,
) -> Result<Option<Language>, SetupError> {
    let may_use_pypy = spec.prefers_pypy && !spec.languages.contains_key("python");
    let by_file = || {
        let name = table::name_for(file, &spec.languages)?;
        Some(match &*name {
            "python" | "pypy" if shebang_mentions(file, "python2") => "python2".to_owned(),
            "python" if may_use_pypy && Toolchain::find("pypy3", cache).is_some() => {
                "pypy".to_owned()
            }
            _ => name,
        })
    };
    let name = spec.language.clone().or_else(by_file);
    name.map(|name| table::language(&name, &spec.languages)).transpose()
}

/// The language of the `files` of a folder, and their sources with the main one first.
pub fn sources_among(
    files: &[PathBuf],
    folder: &Path,
    spec: &ProgramSpec,
    cache: &Cache,
) -> Result<(Language, Vec<PathBuf>), PrepareError> {
    let name_of = |file: &Path| table::name_for(file, &spec.languages);
    let mut sources: Vec<&PathBuf> = files.iter().filter(|file| name_of(file).is_some()).collect();
    sources.sort_by_key(|file| (main_rank(file).is_none(), file.iter().count(), main_rank(file)));
    let first = *sources.first().ok_or(NotRunnable::NoSources)?;
    let language = language_of(first, spec, cache)?.ok_or(NotRunnable::UnknownLanguage)?;
    let in_language = sources.iter().filter(|file| name_of(file) == name_of(first));
    let mut units: Vec<PathBuf> = in_language.map(|&file| file.clone()).collect();
    if main_rank(first).is_some() {
        return Ok((language, units));
    }
    if units.len() < sources.len() {
        return Err(CompileError::SeveralLanguages.into());
    }
    if units.len() > 1 && !language.definition.compiles_every_source {
        // The main source is the one that no other source imports. There must be exactly one.
        let is_in_folder = |path: &Path| files.iter().any(|file| file == path);
        let imported =
            language.gatherer(vec![folder.to_owned()], &is_in_folder).named_by_others(&units);
        units.sort_by_key(|unit| imported.contains(unit));
        if imported.contains(&units[0]) || !imported.contains(&units[1]) {
            return Err(CompileError::SeveralPrograms.into());
        }
    }
    Ok((language, units))
}

fn main_rank(file: &Path) -> Option<usize> {
    let stem = file.file_stem()?;
    MAIN_STEMS.iter().position(|main| stem.eq_ignore_ascii_case(main))
}
