//! A YAML file of a Kattis package, with errors that name the file and the key.

use std::path::Path;

use serde_json::Value;

use crate::settings::Project;
use crate::suite::package::error::PackageError;
use crate::text::{quote, read_text};

#[derive(Clone)]
pub(super) struct Yaml {
    pub name: String,
    pub value: Value,
}

impl Yaml {
    /// A file that does not exist is empty.
    pub fn read(path: &Path, project: &Project) -> Result<Yaml, PackageError> {
        let empty = Yaml { name: project.shown(path), value: Value::Null };
        if path.symlink_metadata().is_err() {
            return Ok(empty);
        }
        let text =
            read_text(&project.resolve(path)?).map_err(|error| project.unreadable(path, error))?;
        match serde_saphyr::from_str(&text) {
            Ok(value @ (Value::Null | Value::Object(_))) => Ok(Yaml { value, ..empty }),
            Ok(_) => Err(empty.invalid("expected lines of the form `key: value`")),
            Err(error) => Err(empty.invalid(error.without_snippet().to_string())),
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

    /// A key at the top, or `under` another, that is not among the space-separated `known` ones.
    pub fn unknown_key(
        &self,
        under: Option<&str>,
        known: &str,
    ) -> Result<Option<String>, PackageError> {
        match under.map_or(Some(&self.value), |key| self.get(key)) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::Object(table)) => Ok(table
                .keys()
                .find(|key| !known.split_whitespace().any(|known| known == *key))
                .map(quote)),
            Some(_) => {
                Err(self.invalid(format!("{} must hold indented keys", under.unwrap_or("it"))))
            }
        }
    }

    /// Refuses an unknown key: a misspelt one could change a verdict unseen.
    pub fn expect_keys(&self, under: Option<&str>, known: &str) -> Result<(), PackageError> {
        match self.unknown_key(under, known)? {
            Some(key) => Err(self.invalid(format!("unknown key `{key}`"))),
            None => Ok(()),
        }
    }
}
