//! Reads a `gavel.toml` or the user's `config.toml`. Each key is handed to the flag of its name,
//! so a file and a command line accept the same values.

use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::{Args, Command, FromArgMatches};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::layers::Layer;
use super::options::{CommandLine, LanguageOptions, Options};
use super::project::{Project, normalized};
use crate::sandbox::system_paths;
use crate::text::{quote, read_text};

const LANGUAGE_KEYS: [&str; 6] =
    ["extensions", "compiler", "flags", "include", "run", "time-factor"];
/// These widen the sandbox or choose where gavel writes.
const USER_ONLY: [&str; 10] = [
    "allow",
    "allow-write",
    "env",
    "no-sandbox",
    "keep",
    "json",
    "junit",
    "html",
    "markdown",
    "csv",
];

/// A place in the file, and what is wrong there.
type Mistake = (Range<usize>, String);

/// `confine_to` is the project, for a file that may come from a stranger.
pub(super) fn read(
    path: &Path,
    name: String,
    confine_to: Option<&Project>,
) -> Result<Layer, String> {
    let text = read_text(path).map_err(|error| format!("{name}: {error}"))?;
    let mut reader = Reader {
        folder: path.parent().unwrap_or(Path::new("")),
        confine_to,
        flags: Options::augment_args(
            Command::new("gavel").no_binary_name(true).disable_help_flag(true),
        ),
    };
    reader.layer(&text, name.clone()).map_err(|(span, cause)| {
        let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        format!("{name}: line {line}: {cause}")
    })
}

struct Reader<'a> {
    folder: &'a Path,
    confine_to: Option<&'a Project>,
    flags: Command,
}

impl Reader<'_> {
    fn layer(&mut self, text: &str, origin: String) -> Result<Layer, Mistake> {
        let table = DeTable::parse(text)
            .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))?;
        let (mut arguments, mut switched_off, mut extras) =
            (Vec::new(), Vec::new(), Options::default());
        for (key, value) in table.get_ref() {
            let here = |cause| (key.span(), cause);
            match (&**key.get_ref(), value.get_ref()) {
                ("language", DeValue::Table(languages)) => {
                    for (name, table) in languages {
                        extras
                            .languages
                            .insert(name.get_ref().to_lowercase(), self.language(table)?);
                    }
                }
                ("points", value) => {
                    extras.points = Some(number(value, "points", 0.0).map_err(here)?)
                }
                (key, value) => {
                    let words = self.arguments(key, value).map_err(here)?;
                    self.parse(&words).map_err(|cause| here(format!("{key}: {cause}")))?;
                    if words.is_empty() {
                        switched_off.push(key.to_owned());
                    }
                    arguments.extend(words);
                }
            }
        }
        let options = self.parse(&arguments).map_err(|cause| (0..0, cause))?;
        Ok(Layer {
            origin,
            folder: Some(self.folder.join(".")),
            options: Options { points: extras.points, languages: extras.languages, ..options },
            switched_off,
        })
    }

    /// The flags that say what this key and value say.
    fn arguments(&self, key: &str, value: &DeValue) -> Result<Vec<String>, String> {
        let Some(flag) = self.flags.get_arguments().find(|flag| flag.get_long() == Some(key))
        else {
            return Err(unknown_key(
                key,
                self.flags.get_arguments().filter_map(|flag| flag.get_long()).chain(["points"]),
            ));
        };
        let words = match (flag.get_action().takes_values(), value) {
            (false, DeValue::Boolean(on)) => on.then(|| format!("--{key}")).into_iter().collect(),
            (false, _) => return Err(format!("{key} must be true or false")),
            _ if flag.get_num_args().is_some_and(|count| count.min_values() > 1) => {
                [vec![format!("--{key}")], words(value)?].concat()
            }
            _ => texts(value)?.iter().map(|text| format!("--{key}={text}")).collect(),
        };
        if self.confine_to.is_some() && USER_ONLY.contains(&key) && !words.is_empty() {
            return Err(format!(
                "a file in the project cannot set `{key}`: only flags (such as --{key}) and your own config.toml can \
                 widen the sandbox, as --allow does, or choose where gavel writes"
            ));
        }
        Ok(words)
    }

    fn parse(&mut self, arguments: &[String]) -> Result<Options, String> {
        let parsed = self
            .flags
            .try_get_matches_from_mut(arguments)
            .and_then(|matches| Options::from_arg_matches(&matches));
        let mut options = parsed.map_err(|error| {
            let text = error.render().to_string();
            let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            cause.split_whitespace().collect::<Vec<_>>().join(" ")
        })?;
        self.place(&mut options)?;
        Ok(options)
    }

    /// Makes paths start at this file's folder, and holds a stranger's to the project.
    fn place(&self, options: &mut Options) -> Result<(), String> {
        let place = |path: &mut PathBuf| {
            *path = match (path.strip_prefix("~"), std::env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => normalized(&self.folder.join(&path)),
            }
        };
        options.read_paths().for_each(place);
        options.written_paths().filter(|path| path.as_os_str() != "-").for_each(place);
        options.command_lines().for_each(|command| command.folder = self.folder.to_owned());
        let Some(project) = self.confine_to else { return Ok(()) };
        let is_public = |path: &Path| {
            path.canonicalize()
                .is_ok_and(|real| system_paths().iter().any(|system| real.starts_with(system)))
        };
        let paths = options.named_paths();
        paths.iter().try_for_each(|path| {
            project
                .resolve(path)
                .map(drop)
                .or_else(|cause| if is_public(path) { Ok(()) } else { Err(cause) })
        })
    }

    fn language(&self, table: &Spanned<DeValue>) -> Result<LanguageOptions, Mistake> {
        let DeValue::Table(entries) = table.get_ref() else {
            return Err((table.span(), "a language is a table, such as [language.cpp]".to_owned()));
        };
        let mut language = LanguageOptions::default();
        for (key, value) in entries {
            self.language_key(&mut language, key.get_ref(), value.get_ref())
                .map_err(|cause| (key.span(), cause))?;
        }
        let mut holder =
            Options { languages: [(String::new(), language)].into(), ..Options::default() };
        self.place(&mut holder).map_err(|cause| (table.span(), cause))?;
        Ok(holder.languages.into_values().next().unwrap_or_default())
    }

    fn language_key(
        &self,
        language: &mut LanguageOptions,
        key: &str,
        value: &DeValue,
    ) -> Result<(), String> {
        let command = || CommandLine::parse(&shell_words::join(words(value)?));
        match key {
            "extensions" => {
                language.extensions = Some(
                    words(value)?
                        .iter()
                        .map(|word| word.trim_start_matches('.').to_lowercase())
                        .collect(),
                )
            }
            "compiler" => language.compiler = Some(command()?),
            "run" => language.run = Some(command()?),
            "flags" => language.flags = Some(self.with_placed_includes(words(value)?)),
            "include" => {
                language.include = Some(texts(value)?.into_iter().map(PathBuf::from).collect())
            }
            "time-factor" => language.time_factor = Some(number(value, key, 0.01)?.min(1000.0)),
            _ => return Err(unknown_key(key, LANGUAGE_KEYS.into_iter())),
        }
        Ok(())
    }

    /// A compiler does not run in this file's folder, so `-I` needs the whole path.
    fn with_placed_includes(&self, flags: Vec<String>) -> Vec<String> {
        let mut flags = flags.into_iter();
        let next = || {
            let flag = flags.next()?;
            let Some(attached) = flag.strip_prefix("-I") else { return Some(flag) };
            let folder = self.folder.join(if attached.is_empty() {
                flags.next()?
            } else {
                attached.to_owned()
            });
            Some(format!("-I{}", std::path::absolute(&folder).unwrap_or(folder).display()))
        };
        std::iter::from_fn(next).collect()
    }
}

fn unknown_key<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.collect();
    let typed = quote(key);
    match similar::get_close_matches(&*typed.to_lowercase().replace('_', "-"), &known, 1, 0.5)
        .first()
    {
        Some(close) => format!("unknown key `{typed}`; did you mean `{close}`?"),
        None => format!("unknown key `{typed}`; the keys are {}", known.join(", ")),
    }
}

/// A value, or each value of a list, as text.
fn texts(value: &DeValue) -> Result<Vec<String>, String> {
    let text = |value: &DeValue| match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) if number.radix() == 10 => Ok(number.as_str().to_owned()),
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        other => Err(format!("expected text or a decimal number, not this {}", other.type_str())),
    };
    match value {
        DeValue::Array(values) => values.iter().map(|value| text(value.get_ref())).collect(),
        single => Ok(vec![text(single)?]),
    }
}

/// A list of words, or one text that is split as a shell would.
fn words(value: &DeValue) -> Result<Vec<String>, String> {
    match value {
        DeValue::String(text) => shell_words::split(text).map_err(|error| error.to_string()),
        other => texts(other),
    }
}

fn number(value: &DeValue, key: &str, least: f64) -> Result<f64, String> {
    let parsed = texts(value)?
        .join(" ")
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|number| (least..1e15).contains(number));
    parsed.ok_or_else(|| format!("{key} must be a number, at least {least}"))
}
