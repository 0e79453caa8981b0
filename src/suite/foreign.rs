//! Tasks of CMS, sinol and Library Checker. Gavel judges their cases as plain ones, and says so.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::os::RealPath;
use crate::results::ForeignTask;
use crate::settings::Project;
use crate::text::read_text;

struct Format {
    name: &'static str,
    files: &'static [&'static str],
    /// The keys of its limits, with their units.
    time: (&'static [&'static str], &'static str),
    memory: (&'static [&'static str], &'static str),
    /// Its checker is a source in one of these folders, and has one of these in its name.
    checker: (&'static [&'static str], &'static [&'static str]),
    /// `None` if gavel cannot call its checker.
    protocol: Option<&'static str>,
}

const FORMATS: [Format; 3] = [
    Format {
        name: "CMS",
        files: &["task.yaml", "task.yaml.orig"],
        time: (&["time_limit", "timeout"], ""),
        memory: (&["memory_limit", "memlimit"], "M"),
        checker: (&["check", "cor"], &["checker", "correttore"]),
        protocol: Some("cms"),
    },
    Format {
        name: "sinol",
        files: &["config.yml"],
        time: (&["time_limit"], "ms"),
        memory: (&["memory_limit"], "K"),
        checker: (&["prog"], &["chk"]),
        protocol: None,
    },
    Format {
        name: "Library Checker",
        files: &["info.toml"],
        time: (&["timelimit"], ""),
        memory: (&[], "M"),
        checker: (&["."], &["checker"]),
        protocol: Some("testlib"),
    },
];

/// The tasks that are one of `folders`, or hold one of them.
pub(super) fn tasks_around(folders: &[PathBuf], project: &Project) -> Vec<ForeignTask> {
    let places = BTreeSet::from_iter(folders.iter().flat_map(|folder| folder.ancestors().take(2)));
    let tasks = places
        .into_iter()
        .flat_map(|place| FORMATS.iter().filter_map(move |format| format.task_in(place, project)));
    tasks.collect()
}

impl Format {
    fn task_in(&self, folder: &Path, project: &Project) -> Option<ForeignTask> {
        let file = self.files.iter().map(|name| folder.join(name)).find(|file| file.is_file())?;
        let text = read_text(&file).ok()?;
        let limit = |(keys, unit): (&[&str], &str)| Some(number(&text, keys)? + unit);
        // Other tools use these names too, but state no time limit.
        let has_limits = limit(self.time).is_some() || text.contains("time_limits:");
        let shown = |path: &Path| project.shown(&project.relative(path));
        let mut flags = Vec::new();
        for (flag, value) in [("-t", limit(self.time)), ("-m", limit(self.memory))] {
            flags.extend(value.into_iter().flat_map(|value| [flag.to_owned(), value]));
        }
        let checker = self.checker_in(folder);
        if let (Some(checker), Some(protocol)) = (&checker, self.protocol) {
            flags.extend([
                "--checker".to_owned(),
                shown(checker),
                "--protocol".to_owned(),
                protocol.to_owned(),
            ]);
        }
        let unusable_checker =
            checker.filter(|_| self.protocol.is_none()).map(|checker| shown(&checker));
        has_limits.then(|| ForeignTask {
            format: self.name,
            file: shown(&file),
            flags,
            unusable_checker,
        })
    }

    fn checker_in(&self, folder: &Path) -> Option<PathBuf> {
        let (folders, words) = self.checker;
        let entries = folders
            .iter()
            .filter_map(|name| folder.join(name).real().ok()?.read_dir().ok())
            .flatten()
            .flatten();
        let named = entries.filter(|entry| {
            words.iter().any(|word| entry.file_name().to_string_lossy().contains(word))
        });
        // A source has an extension, and so comes after what was built from it.
        named.map(|entry| entry.path()).max()
    }
}

/// The number after one of `keys` at the start of a line, in YAML or in TOML.
fn number(text: &str, keys: &[&str]) -> Option<String> {
    let pairs = text.lines().filter_map(|line| line.split_once([':', '=']));
    let mut values = pairs
        .filter(|(key, _)| keys.contains(&key.trim_end()))
        .filter_map(|(_, value)| value.split_whitespace().next());
    values.find(|value| value.parse::<f64>().is_ok()).map(str::to_owned)
}
