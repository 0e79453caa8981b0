//! A YAML file of a Kattis package, with errors that name the file and the key.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

use crate::results::Warning;
use crate::settings::Project;
use crate::suite::package::error::PackageError;
use crate::suite::programs::Terms;
use crate::text::{quote, read_text};

#[derive(Clone)]
pub(super) struct Yaml {
    pub name: String,
    pub value: Value,
}

pub(super) fn parse<T: DeserializeOwned>(
    path: &Path,
    project: &Project,
    terms: &Terms,
) -> Result<T, PackageError> {
    let text =
        read_text(&project.resolve(path)?).map_err(|error| project.unreadable(path, error))?;
    // As in the Python libraries that the packages were made with.
    let options = serde_saphyr::options! { duplicate_keys: DuplicateKeyPolicy::LastWins };
    serde_saphyr::from_slice_with_options(&terms.with_constants(text.as_bytes()), options).map_err(
        |error| PackageError::Invalid {
            place: project.shown(path),
            rule: error.without_snippet().to_string(),
        },
    )
}

impl Yaml {
    /// A file that does not exist is empty.
    pub fn read(path: &Path, project: &Project) -> Result<Yaml, PackageError> {
        Yaml::read_with(path, project, &Terms::default())
    }

    /// Puts in the package's constants first.
    pub fn read_with(path: &Path, project: &Project, terms: &Terms) -> Result<Yaml, PackageError> {
        let empty = Yaml { name: project.shown(path), value: Value::Null };
        if path.symlink_metadata().is_err() {
            return Ok(empty);
        }
        match parse(path, project, terms)? {
            value @ (Value::Null | Value::Object(_)) => Ok(Yaml { value, ..empty }),
            _ => Err(empty.invalid("expected lines of the form `key: value`")),
        }
    }

    /// A table within this file.
    pub fn part(&self, value: &Value) -> Yaml {
        Yaml { name: self.name.clone(), value: value.clone() }
    }

    /// Moves a value to the key that has taken the place of its own, unless that is set too.
    pub fn rename(&mut self, old: &str, new: &str) {
        if let (Some(value), None) = (self.get(old).cloned(), self.get(new)) {
            self.value[new] = value;
        }
    }

    /// `key` may be dotted, as `limits.memory`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let value = key.split('.').try_fold(&self.value, |value, part| value.get(part));
        value.filter(|value| !value.is_null())
    }

    pub fn invalid(&self, rule: impl Into<String>) -> PackageError {
        PackageError::Invalid { place: self.name.clone(), rule: rule.into() }
    }

    pub fn unsupported(&self, feature: impl Into<String>) -> PackageError {
        PackageError::Unsupported { place: self.name.clone(), feature: feature.into() }
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>, PackageError> {
        let Some(value) = self.get(key) else { return Ok(None) };
        match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
            Some(number) if f64::is_finite(number) => Ok(Some(number)),
            _ => Err(self.invalid(format!("{key} must be a number, not {value}"))),
        }
    }

    pub fn positive(&self, key: &str) -> Result<Option<f64>, PackageError> {
        match self.number(key)? {
            Some(number) if !(0.001..=1e6).contains(&number) => {
                Err(self.invalid(format!("{key} is out of range: {number}")))
            }
            number => Ok(number),
        }
    }

    /// A list, or one text split at spaces. A missing key gives an empty list.
    pub fn list(&self, key: &str) -> Result<Vec<String>, PackageError> {
        let text = |value: &Value| match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            _ => Err(self.unsupported(format!("{key} is a map or a nested list"))),
        };
        match self.get(key) {
            None => Ok(Vec::new()),
            Some(Value::Array(items)) => items.iter().map(text).collect(),
            Some(single) => Ok(text(single)?.split_whitespace().map(str::to_owned).collect()),
        }
    }

    /// The keys at the top, or `under` another, that are not among the space-separated `known`
    /// ones.
    pub fn unknown_keys(
        &self,
        under: Option<&str>,
        known: &str,
    ) -> Result<Vec<String>, PackageError> {
        match under.map_or(Some(&self.value), |key| self.get(key)) {
            None | Some(Value::Null) => Ok(Vec::new()),
            Some(Value::Object(table)) => Ok(table
                .keys()
                .filter(|key| !known.split_whitespace().any(|known| known == *key))
                .map(quote)
                .collect()),
            Some(_) => {
                Err(self.invalid(format!("{} must hold indented keys", under.unwrap_or("it"))))
            }
        }
    }

    pub fn warning_of(&self, key: String) -> Warning {
        Warning::UnknownPackageKey { file: self.name.clone(), key }
    }

    /// Warns of unknown keys. One that looks like a `decisive` key is refused: misspelt, that would
    /// change a verdict unseen.
    pub fn check_keys(
        &self,
        under: Option<&str>,
        decisive: &str,
        harmless: &str,
    ) -> Result<Vec<Warning>, PackageError> {
        let unknown = self.unknown_keys(under, &format!("{decisive} {harmless}"))?;
        let decisive = Vec::from_iter(decisive.split_whitespace());
        for key in &unknown {
            let spelt = key.to_lowercase().replace('-', "_");
            let close = similar::get_close_matches(&*spelt, &decisive, 1, 0.8).first().copied();
            let contained = || {
                decisive
                    .iter()
                    .copied()
                    .find(|known| spelt.starts_with(known) || known.starts_with(&spelt))
            };
            if let Some(meant) = close.or_else(contained) {
                return Err(self.invalid(format!("unknown key `{key}`; did you mean `{meant}`?")));
            }
        }
        Ok(unknown.into_iter().map(|key| self.warning_of(key)).collect())
    }
}
