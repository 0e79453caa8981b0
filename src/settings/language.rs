//! The `[language.NAME]` tables of settings files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::values::CommandLine;

pub type Languages = BTreeMap<String, LanguageOptions>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LanguageOptions {
    pub extensions: Option<Vec<String>>,
    pub compiler: Option<CommandLine>,
    pub flags: Option<Vec<String>>,
    pub include: Option<Vec<PathBuf>>,
    pub run: Option<CommandLine>,
    pub time_factor: Option<f64>,
    /// What the toolchain reads outside the usual places. A project's file cannot set it.
    pub system_paths: Option<Vec<PathBuf>>,
}

impl LanguageOptions {
    /// Where to look for headers and modules: `include`, and any `-I` among the flags.
    pub fn search_folders(&self) -> Vec<PathBuf> {
        let in_flags = self.flags.iter().flatten().filter_map(|flag| flag.strip_prefix("-I"));
        self.include.iter().flatten().cloned().chain(in_flags.map(PathBuf::from)).collect()
    }

    /// The existing paths that `compiler` and `run` name.
    pub fn command_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.compiler.iter().chain(&self.run).flat_map(CommandLine::paths)
    }

    pub(super) fn named_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.search_folders().into_iter().chain(self.command_paths())
    }

    /// The keys that are set, with their values.
    pub(super) fn described(&self) -> impl Iterator<Item = (&'static str, String)> {
        let joined = |folders: &Vec<PathBuf>| {
            shell_words::join(folders.iter().map(|folder| folder.to_string_lossy()))
        };
        [
            ("extensions", self.extensions.as_ref().map(shell_words::join)),
            ("compiler", self.compiler.as_ref().map(ToString::to_string)),
            ("flags", self.flags.as_ref().map(shell_words::join)),
            ("include", self.include.as_ref().map(joined)),
            ("run", self.run.as_ref().map(ToString::to_string)),
            ("system-paths", self.system_paths.as_ref().map(joined)),
            ("time-factor", self.time_factor.map(|factor| factor.to_string())),
        ]
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
    }
}

/// Key by key, the first of `layers` that has a value wins. Only `include` adds up.
pub(super) fn merge<'a>(layers: impl Iterator<Item = &'a Languages>) -> Languages {
    let mut merged = Languages::new();
    let mut claimed_extensions = Vec::new();
    for (name, weaker) in layers.flatten() {
        let language = merged.entry(name.clone()).or_default();
        let weaker = weaker.clone();
        if language.extensions.is_none()
            && let Some(mut extensions) = weaker.extensions
        {
            // A stronger layer may have given an extension to another language.
            extensions.retain(|extension| !claimed_extensions.contains(extension));
            claimed_extensions.extend(extensions.clone());
            language.extensions = Some(extensions);
        }
        language.compiler = language.compiler.take().or(weaker.compiler);
        language.flags = language.flags.take().or(weaker.flags);
        if let Some(folders) = weaker.include {
            language.include.get_or_insert_default().extend(folders);
        }
        language.run = language.run.take().or(weaker.run);
        language.system_paths = language.system_paths.take().or(weaker.system_paths);
        language.time_factor = language.time_factor.or(weaker.time_factor);
    }
    merged
}
