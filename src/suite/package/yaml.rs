//! A YAML file of a Kattis package, with errors that name the file and the key.

use std::path::Path;

use serde_json::Value;

use crate::settings::Project;
use crate::text::read_text;

#[derive(Clone, Default)]
pub(super) struct Yaml {
    pub name: String,
    pub value: Value,
}

impl Yaml {
    /// A file that does not exist is empty.
    pub fn read(path: &Path, project: &Project) -> Result<Yaml, String> {
        let name = project.shown(path);
        if path.symlink_metadata().is_err() {
            return Ok(Yaml { name, value: Value::Null });
        }
        let text =
            read_text(&project.resolve(path)?).map_err(|error| format!("{name}: {error}"))?;
        match serde_saphyr::from_str(&text) {
            Ok(value @ (Value::Null | Value::Object(_))) => Ok(Yaml { name, value }),
            Ok(_) => Err(format!("{name}: expected lines of the form `key: value`")),
            Err(error) => Err(format!("{name}: {}", error.without_snippet())),
        }
    }

    /// `key` may be dotted, as `limits.memory`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        key.split('.')
            .try_fold(&self.value, |value, part| value.get(part))
            .filter(|value| !value.is_null())
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> String {
        format!("{}: {cause}", self.name)
    }

    pub fn unsupported(&self, feature: &str) -> String {
        self.error(format!("{feature}, which gavel does not support"))
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>, String> {
        let parse = |value: &Value| {
            value
                .as_f64()
                .or_else(|| value.as_str()?.trim().parse().ok())
                .filter(|number: &f64| number.is_finite())
        };
        self.get(key)
            .map(|value| {
                parse(value)
                    .ok_or_else(|| self.error(format!("{key} must be a number, not {value}")))
            })
            .transpose()
    }

    pub fn positive(&self, key: &str) -> Result<Option<f64>, String> {
        match self.number(key)? {
            Some(number) if !(0.001..=1e6).contains(&number) => {
                Err(self.error(format!("{key} is out of range: {number}")))
            }
            number => Ok(number),
        }
    }

    /// A list, or one text split at spaces.
    pub fn words(&self, key: &str) -> Result<Option<Vec<String>>, String> {
        let text = |value: &Value| match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            _ => Err(self.unsupported(&format!("{key} is a map or a nested list"))),
        };
        let words = |value: &Value| match value {
            Value::Array(items) => items.iter().map(text).collect(),
            single => Ok(text(single)?.split_whitespace().map(str::to_owned).collect()),
        };
        self.get(key).map(words).transpose()
    }

    /// Refuses a key that is not among `known`: a misspelt one could change a verdict unseen.
    pub fn expect_keys(&self, under: Option<&str>, known: &str) -> Result<(), String> {
        let table = match under.map_or(Some(&self.value), |key| self.get(key)) {
            None | Some(Value::Null) => None,
            Some(value) => Some(value.as_object().ok_or_else(|| {
                self.error(format!("{} must hold indented keys", under.unwrap_or("it")))
            })?),
        };
        match table
            .into_iter()
            .flat_map(|table| table.keys())
            .find(|key| !known.split_whitespace().any(|word| word == *key))
        {
            Some(key) => Err(self.error(format!("unknown key `{}`", crate::text::quote(key)))),
            None => Ok(()),
        }
    }
}
