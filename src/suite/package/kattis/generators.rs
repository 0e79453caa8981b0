//! BAPCtools' `generators.yaml`. A repository often holds it in place of the secret cases.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Deserialize;

use serde_json::Value;

use super::manifest::Kattis;
use super::yaml::parse;
use crate::results::Warning;
use crate::suite::package::error::PackageError;
use crate::suite::package::model::PackageCase;

pub(super) const GENERATORS: &str = "generators/generators.yaml";
/// An entry with one of these is a folder of cases.
const FOLDER_KEYS: [&str; 4] = ["data", "include", "test_group.yaml", "testdata.yaml"];

/// A key here may be a number, or `~` for a case that has only its number as its name.
#[derive(Deserialize)]
#[serde(untagged)]
enum Node {
    Table(HashMap<Value, Node>),
    List(Vec<Node>),
    Other(Value),
}

impl Node {
    fn get(&self, key: &str) -> Option<&Node> {
        if let Node::Table(table) = self { table.get(&key.into()) } else { None }
    }

    /// How many cases an entry makes. Its `count` is a number, a list, or a range such as `2..=5`.
    fn count(&self) -> usize {
        /// BAPCtools refuses more.
        const MOST: i64 = 100;
        let length = |range: &str| {
            let (first, last) = range.split_once("..=")?;
            last.parse::<i64>().ok()?.checked_sub(first.parse().ok()?)?.checked_add(1)
        };
        let count = match self.get("count") {
            Some(Node::List(values)) => i64::try_from(values.len()).ok(),
            Some(Node::Other(Value::String(range))) => length(range),
            Some(Node::Other(number)) => number.as_i64(),
            _ => None,
        };
        count.unwrap_or(1).clamp(1, MOST) as usize
    }

    /// Those of a table, or of each table in a list.
    fn entries(&self) -> Vec<(String, &Node)> {
        let name = |key: &Value| match key {
            Value::Null => String::new(),
            Value::String(name) => name.clone(),
            other => other.to_string(),
        };
        match self {
            Node::Table(table) => table.iter().map(|(key, entry)| (name(key), entry)).collect(),
            Node::List(tables) => tables.iter().flat_map(Node::entries).collect(),
            Node::Other(_) => Vec::new(),
        }
    }
}

/// A case, which is a JE, for each secret one that is listed and is not there.
pub(super) fn ungenerated(kattis: &Kattis, warnings: &mut Vec<Warning>) -> Vec<PackageCase> {
    let path = kattis.root.join(GENERATORS);
    let mut missing = Vec::new();
    match path.exists().then(|| parse::<Node>(&path, kattis.project, &kattis.terms)) {
        None => {}
        Some(Err(error)) => {
            warnings.push(Warning::UnreadableGenerators { cause: error.to_string() })
        }
        Some(Ok(file)) => {
            let secret = file.get("data").and_then(|data| data.get("secret"));
            secret.into_iter().for_each(|secret| {
                find_missing(kattis, &kattis.root.join("data/secret"), secret, &mut missing)
            });
        }
    }
    missing.sort();
    let case = |input: PathBuf| PackageCase {
        error: Some(PackageError::Ungenerated { place: kattis.project.shown(&path) }),
        ..PackageCase::new(input.clone(), input.with_extension("ans"), 0)
    };
    missing.into_iter().map(case).collect()
}

fn find_missing(kattis: &Kattis, folder: &Path, listed: &Node, missing: &mut Vec<PathBuf>) {
    let mut present = kattis.entries(folder).unwrap_or_default();
    present.retain(|path| {
        path.is_dir() || path.extension().is_some_and(|extension| extension == "in")
    });
    let mut listed = listed.get("data").map(Node::entries).unwrap_or_default();
    // One name may be the start of another, and an empty one fits any file.
    listed.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    for (index, (name, entry)) in listed.into_iter().enumerate() {
        let is_folder = FOLDER_KEYS.iter().any(|key| entry.get(key).is_some())
            && ["generate", "in", "copy"].iter().all(|key| entry.get(key).is_none());
        let fits = |path: &PathBuf| path.is_dir() == is_folder && is_made_from(path, &name);
        let label =
            if name.is_empty() { (index + 1).to_string() } else { name.replace(['/', '\\'], "-") };
        let count = entry.count();
        for repeat in 1..=count {
            // Each file stands for one case, so that two cases of one name need two files.
            let found = present.iter().position(fits).map(|at| present.remove(at));
            let place =
                folder.join(if count == 1 { label.clone() } else { format!("{label}-{repeat}") });
            match (is_folder, found) {
                (true, found) => find_missing(kattis, &found.unwrap_or(place), entry, missing),
                (false, None) => missing.push(place.with_added_extension("in")),
                (false, Some(_)) => {}
            }
        }
    }
}

/// A number may stand before the entry's name, and that of a repeat after it.
fn is_made_from(path: &Path, entry: &str) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".in").unwrap_or(&name);
    let is_numbers = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    name.match_indices(entry)
        .any(|(at, _)| is_numbers(&name[..at]) && is_numbers(&name[at + entry.len()..]))
}
