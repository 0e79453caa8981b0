//! Reads a `gavel.toml` or the user's `config.toml`. Each key is checked by the flag of its name,
//! so a file and a command line accept the same values.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Arg;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::{Mistake, SettingsError};
use super::language::LanguageOptions;
use super::layer::{Assignment, Layer, Origin, PARSER, definition, takes};
use super::options::PROJECT_KEYS;
use super::project::{Project, normalized};
use super::values::{CommandLine, OutputPath};
use crate::os::RealPath;
use crate::sandbox::system_paths;
use crate::text::{quote, read_text, shown_path};

const LANGUAGE_KEYS: [&str; 7] =
    ["extensions", "compiler", "flags", "include", "run", "time-factor", "system-paths"];
const TIME_FACTORS: Range<f64> = 0.01..1000.0;

/// The bytes of the file where something is wrong, and what.
type Located = (Range<usize>, Mistake);

fn folder_of(file: &Path) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).to_owned()
}

pub(super) fn read_user_file(path: &Path) -> Result<Layer, SettingsError> {
    let origin = Origin::UserFile { name: shown_path(path), folder: folder_of(path) };
    FileReader { origin, confine_to: None }.read(path)
}

pub(super) fn read_project_file(path: &Path, project: &Project) -> Result<Layer, SettingsError> {
    let origin = Origin::ProjectFile { name: project.shown(path), folder: folder_of(path) };
    FileReader { origin, confine_to: Some(project) }.read(path)
}

/// The `hide` globs of a file that is not otherwise read, and whose other keys may be anything.
pub(super) fn read_hide(path: &Path) -> Vec<String> {
    let text = read_text(path).unwrap_or_default();
    let Ok(table) = DeTable::parse(&text) else { return Vec::new() };
    let globs = table.get_ref().get("hide").and_then(|value| texts(value.get_ref()).ok());
    globs.unwrap_or_default()
}

struct FileReader<'a> {
    origin: Origin,
    /// The project, for a file that may come from a stranger.
    confine_to: Option<&'a Project>,
}

impl FileReader<'_> {
    fn read(&self, path: &Path) -> Result<Layer, SettingsError> {
        let file = self.origin.to_string();
        let text = read_text(path).map_err(|error| SettingsError::Unreadable {
            file: file.clone(),
            cause: error.into(),
        })?;
        self.layer(&text).map_err(|(span, mistake)| {
            let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
            SettingsError::InFile { file, line, mistake }
        })
    }

    fn layer(&self, text: &str) -> Result<Layer, Located> {
        let table = DeTable::parse(text).map_err(|error| {
            (error.span().unwrap_or_default(), Mistake::Syntax(error.message().to_owned()))
        })?;
        let mut layer = Layer::new(self.origin.clone(), Vec::new());
        for (key, value) in table.get_ref() {
            let here = |mistake| (key.span(), mistake);
            match (&**key.get_ref(), value.get_ref()) {
                ("language", DeValue::Table(languages)) => {
                    for (name, table) in languages {
                        layer
                            .languages
                            .insert(name.get_ref().to_lowercase(), self.language(table)?);
                    }
                }
                ("points", value) => {
                    layer.points = Some(number(value, "points", 0.0).map_err(here)?)
                }
                (key, value) => {
                    layer.assignments.extend(self.assignments(key, value).map_err(here)?);
                    // Keys that are fine alone may conflict.
                    parse(&layer.assignments).map_err(here)?;
                }
            }
        }
        Ok(layer)
    }

    fn assignments(&self, key: &str, value: &DeValue) -> Result<Vec<Assignment>, Mistake> {
        let Some(flag) = definition(key) else {
            return Err(unknown_key(
                key,
                PARSER.get_arguments().filter_map(Arg::get_long).chain(["points"]),
            ));
        };
        let takes_several = flag.get_num_args().is_some_and(|count| count.min_values() > 1);
        let assignments = match value {
            DeValue::Boolean(is_on) if !flag.get_action().takes_values() => {
                vec![Assignment::switch(key, *is_on)]
            }
            _ if !flag.get_action().takes_values() => {
                return Err(Mistake::NotBoolean(key.to_owned()));
            }
            _ if takes_several => {
                vec![Assignment {
                    key: key.to_owned(),
                    values: split(value)?.into_iter().map(OsString::from).collect(),
                }]
            }
            _ => texts(value)?
                .iter()
                .map(|text| Assignment::new(key, self.placed_value(flag, text)))
                .collect(),
        };
        let has_effect = assignments.iter().any(|assignment| !assignment.to_argv().is_empty());
        if self.confine_to.is_some() && has_effect && !PROJECT_KEYS.contains(&key) {
            return Err(Mistake::NotForProjects(key.to_owned()));
        }
        let paths =
            assignments.iter().flat_map(|assignment| assignment.named_paths(self.origin.folder()));
        let checked = parse(&assignments).and_then(|()| self.confine(paths));
        checked.map_err(|cause| Mistake::InValue { key: key.to_owned(), cause: cause.into() })?;
        Ok(assignments)
    }

    fn placed_value(&self, flag: &Arg, text: &str) -> OsString {
        let is_path = takes::<PathBuf>(flag) || takes::<OutputPath>(flag) && text != "-";
        if is_path && !text.is_empty() { self.placed(text).into() } else { text.into() }
    }

    /// A path in this file starts at its folder, or at the home folder.
    fn placed(&self, path: &str) -> PathBuf {
        match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => normalized(&self.origin.folder().join(path)),
        }
    }

    /// A stranger's paths must lie in the project, or be readable by every program anyway.
    fn confine(&self, paths: impl Iterator<Item = PathBuf>) -> Result<(), Mistake> {
        let Some(project) = self.confine_to else { return Ok(()) };
        for path in paths {
            let is_public =
                |real: PathBuf| system_paths().iter().any(|system| real.starts_with(system));
            if let Err(error) = project.resolve(&path)
                && !path.real().is_ok_and(is_public)
            {
                return Err(error.into());
            }
        }
        Ok(())
    }

    fn language(&self, table: &Spanned<DeValue>) -> Result<LanguageOptions, Located> {
        let DeValue::Table(entries) = table.get_ref() else {
            return Err((table.span(), Mistake::NotTable));
        };
        let mut language = LanguageOptions::default();
        for (key, value) in entries {
            self.language_key(&mut language, key.get_ref(), value.get_ref())
                .map_err(|mistake| (key.span(), mistake))?;
        }
        self.confine(language.named_paths()).map_err(|mistake| (table.span(), mistake))?;
        Ok(language)
    }

    fn language_key(
        &self,
        language: &mut LanguageOptions,
        key: &str,
        value: &DeValue,
    ) -> Result<(), Mistake> {
        let extension = |word: &String| word.trim_start_matches('.').to_lowercase();
        match key {
            "extensions" => {
                language.extensions = Some(split(value)?.iter().map(extension).collect())
            }
            "compiler" => language.compiler = Some(self.command(value)?),
            "run" => language.run = Some(self.command(value)?),
            "flags" => language.flags = Some(self.with_placed_includes(split(value)?)),
            "include" => {
                language.include =
                    Some(texts(value)?.iter().map(|text| self.placed(text)).collect())
            }
            "system-paths" => language.system_paths = Some(self.system_paths(value)?),
            "time-factor" => {
                language.time_factor =
                    Some(number(value, key, TIME_FACTORS.start)?.min(TIME_FACTORS.end))
            }
            _ => return Err(unknown_key(key, LANGUAGE_KEYS.into_iter())),
        }
        Ok(())
    }

    fn system_paths(&self, value: &DeValue) -> Result<Vec<PathBuf>, Mistake> {
        if self.confine_to.is_some() {
            return Err(Mistake::SystemPathsInProject);
        }
        let paths = Vec::from_iter(texts(value)?.iter().map(|text| self.placed(text)));
        let private = [Some(PathBuf::from("/etc")), std::env::home_dir()];
        let private = Vec::from_iter(private.iter().flatten().filter_map(|path| path.real().ok()));
        let is_too_wide = |path: &&PathBuf| {
            path.real().is_ok_and(|real| private.iter().any(|folder| folder.starts_with(&real)))
        };
        match paths.iter().find(is_too_wide) {
            Some(path) => Err(Mistake::SystemPathTooWide(shown_path(path))),
            None => Ok(paths),
        }
    }

    fn command(&self, value: &DeValue) -> Result<CommandLine, Mistake> {
        let command = CommandLine::parse(&shell_words::join(split(value)?))
            .map_err(|error| Mistake::Syntax(error.to_string()))?;
        Ok(CommandLine { folder: self.origin.folder().to_owned(), ..command })
    }

    /// A compiler does not run in this file's folder, so `-I` needs the whole path.
    fn with_placed_includes(&self, flags: Vec<String>) -> Vec<String> {
        let mut placed = Vec::new();
        let mut flags = flags.into_iter();
        while let Some(flag) = flags.next() {
            let folder = match flag.strip_prefix("-I") {
                Some("") => flags.next(),
                attached => attached.map(str::to_owned),
            };
            placed.push(folder.map_or(flag, |folder| {
                let folder = self.placed(&folder);
                format!("-I{}", std::path::absolute(&folder).unwrap_or(folder).display())
            }));
        }
        placed
    }
}

fn parse(assignments: &[Assignment]) -> Result<(), Mistake> {
    PARSER.clone().try_get_matches_from(assignments.iter().flat_map(Assignment::to_argv))?;
    Ok(())
}

fn unknown_key<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> Mistake {
    let known: Vec<&str> = known.collect();
    let key = quote(key);
    let spelt = key.to_lowercase().replace('_', "-");
    match similar::get_close_matches(&*spelt, &known, 1, 0.5).first() {
        Some(close) => Mistake::Misspelt { key, close: close.to_string() },
        None => Mistake::UnknownKey { key, known: known.join(", ") },
    }
}

/// A value, or each value of a list, as text.
fn texts(value: &DeValue) -> Result<Vec<String>, Mistake> {
    let text = |value: &DeValue| match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) if number.radix() == 10 => Ok(number.as_str().to_owned()),
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        other => Err(Mistake::NotText(other.type_str())),
    };
    match value {
        DeValue::Array(values) => values.iter().map(|value| text(value.get_ref())).collect(),
        single => Ok(vec![text(single)?]),
    }
}

/// A list, or one text that is split as a shell would.
fn split(value: &DeValue) -> Result<Vec<String>, Mistake> {
    match value {
        DeValue::String(text) => {
            crate::os::split_command(text).map_err(|error| Mistake::Syntax(error.to_string()))
        }
        other => texts(other),
    }
}

fn number(value: &DeValue, key: &str, least: f64) -> Result<f64, Mistake> {
    match texts(value)?.join(" ").trim().parse::<f64>() {
        Ok(number) if (least..1e15).contains(&number) => Ok(number),
        _ => Err(Mistake::NotNumber { key: key.to_owned(), least }),
    }
}
