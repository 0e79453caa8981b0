//! Which setting wins: flags, the nearest `gavel.toml`, the package, the user's own file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::file;
use super::options::{LanguageOptions, Options, SandboxOptions};
use super::project::{Project, user_folders};
use crate::check::{Comparison, Tolerance};
use crate::text::shown_path;

const FILE_NAME: &str = "gavel.toml";

/// The settings from one place.
#[derive(Debug, Default)]
pub struct Layer {
    pub origin: String,
    /// That of the settings file.
    pub folder: Option<PathBuf>,
    pub options: Options,
    /// Switches set to `false`, which overrule a `true` from further away.
    pub switched_off: Vec<String>,
}

/// The layers in force somewhere, strongest first.
#[derive(Clone, Debug)]
pub struct Settings {
    layers: Vec<Arc<Layer>>,
}

impl Settings {
    pub fn of_flags(options: Options) -> Settings {
        Settings {
            layers: vec![Arc::new(Layer {
                origin: "flag".to_owned(),
                options,
                ..Layer::default()
            })],
        }
    }

    /// The first layer that has a value, and where that came from.
    pub fn find<'a, T>(&'a self, value: impl Fn(&'a Options) -> Option<T>) -> Option<(T, &'a str)> {
        self.layers.iter().find_map(|layer| Some((value(&layer.options)?, &*layer.origin)))
    }

    pub fn get<'a, T>(&'a self, value: impl Fn(&'a Options) -> Option<T>) -> Option<T> {
        self.find(value).map(|(value, _)| value)
    }

    /// Where a switch was turned on, if it is on.
    pub fn switch(&self, key: &str, is_on: impl Fn(&Options) -> bool) -> Option<&str> {
        let decides = |layer: &&Arc<Layer>| {
            is_on(&layer.options) || layer.switched_off.iter().any(|off| off == key)
        };
        self.layers
            .iter()
            .find(decides)
            .filter(|layer| is_on(&layer.options))
            .map(|layer| &*layer.origin)
    }

    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().map(|layer| &**layer)
    }

    /// Tells apart settings that differ in their files.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.layers[1]) as usize
    }

    /// With a package's own settings, just above the user's.
    pub fn with_package(&self, layer: Layer) -> Settings {
        let mut layers = self.layers.clone();
        layers.insert(layers.len() - 1, Arc::new(layer));
        Settings { layers }
    }

    pub fn comparison(&self) -> Comparison {
        Comparison {
            spacing: self.get(|o| o.check.comparison.compare).unwrap_or_default(),
            ignore_case: self.switch("ignore-case", |o| o.check.comparison.ignore_case).is_some(),
            tolerance: Tolerance {
                absolute: self
                    .get(|o| o.check.comparison.abs_tolerance.or(o.check.comparison.tolerance)),
                relative: self
                    .get(|o| o.check.comparison.rel_tolerance.or(o.check.comparison.tolerance)),
            },
        }
    }

    /// These add up. Only flags and the user's own file can hold them.
    pub fn sandbox(&self) -> SandboxOptions {
        let all = || self.layers.iter().rev().map(|layer| &layer.options.sandbox);
        SandboxOptions {
            allow: all().flat_map(|sandbox| sandbox.allow.clone()).collect(),
            allow_write: all().flat_map(|sandbox| sandbox.allow_write.clone()).collect(),
            env: all().flat_map(|sandbox| sandbox.env.clone()).collect(),
            no_sandbox: all().any(|sandbox| sandbox.no_sandbox),
        }
    }

    pub fn languages(&self) -> BTreeMap<String, LanguageOptions> {
        let mut merged: BTreeMap<String, LanguageOptions> = BTreeMap::new();
        let mut claimed = Vec::new();
        for (name, weaker) in self.layers.iter().flat_map(|layer| &layer.options.languages) {
            let (language, weaker) = (merged.entry(name.clone()).or_default(), weaker.clone());
            if let (None, Some(mut extensions)) = (&language.extensions, weaker.extensions) {
                // A stronger layer may have given an extension to another language.
                extensions.retain(|extension| !claimed.contains(extension));
                claimed.extend(extensions.clone());
                language.extensions = Some(extensions);
            }
            language.compiler = language.compiler.take().or(weaker.compiler);
            language.flags = language.flags.take().or(weaker.flags);
            language.include = language.include.take().or(weaker.include);
            language.run = language.run.take().or(weaker.run);
            language.time_factor = language.time_factor.or(weaker.time_factor);
        }
        merged
    }
}

/// Finds the settings of each folder, reading each file once.
pub struct Config {
    pub project: Project,
    /// Flags and the user's own file.
    pub base: Settings,
    /// Every place where a settings file was looked for.
    pub files: Vec<PathBuf>,
    folders: HashMap<PathBuf, Result<Settings, String>>,
}

impl Config {
    /// `typed` are the paths on the command line that are not in `flags`.
    pub fn new(flags: Options, typed: &[PathBuf]) -> Result<Config> {
        let own_file = user_folders()
            .map(|(settings, _)| settings.join("config.toml"))
            .filter(|path| path.exists());
        let own = match &own_file {
            Some(path) => file::read(path, shown_path(path), None).map_err(anyhow::Error::msg)?,
            None => Layer::default(),
        };
        let mut project = Project::here().context("cannot find the working folder")?;
        typed
            .iter()
            .chain(&flags.named_paths())
            .chain(&own.options.named_paths())
            .for_each(|path| project.add(path));
        let mut base = Settings::of_flags(flags);
        base.layers.push(Arc::new(own));
        Ok(Config {
            project,
            base,
            files: own_file.into_iter().collect(),
            folders: HashMap::default(),
        })
    }

    /// `folder` must be absolute, with no link in the part that the user typed.
    pub fn at(&mut self, folder: &Path) -> Result<Settings, String> {
        if let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let parent = match self.project.archive_of(folder) {
            Some((unpacked, archive)) if unpacked == folder => {
                archive.canonicalize().ok().and_then(|archive| Some(archive.parent()?.to_owned()))
            }
            _ => folder.parent().map(Path::to_owned),
        };
        let inherited = match parent.filter(|parent| self.project.contains(parent)) {
            Some(parent) => self.at(&parent),
            None => Ok(self.base.clone()),
        };
        let settings = inherited.and_then(|inherited| self.with_file_in(folder, inherited));
        self.folders.insert(folder.to_owned(), settings.clone());
        settings
    }

    fn with_file_in(&mut self, folder: &Path, mut settings: Settings) -> Result<Settings, String> {
        let path = folder.join(FILE_NAME);
        self.files.push(path.clone());
        if path.symlink_metadata().is_ok() {
            let path = self.project.relative(&path);
            // The folder of a case that was typed alone may lie outside the project.
            if path.is_symlink() {
                self.project.resolve(&path)?;
            }
            settings.layers.insert(
                1,
                Arc::new(file::read(&path, self.project.shown(&path), Some(&self.project))?),
            );
        }
        Ok(settings)
    }
}
