//! `problem.yaml`, and the files beside it that say how a Kattis package is judged.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::yaml::Yaml;
use crate::results::Warning;
use crate::settings::{Assignment, Layer, Origin, Project};
use crate::suite::file_kind::is_litter;
use crate::suite::package::error::PackageError;
use crate::suite::package::model::{HelperLimits, Timing, size_setting, time_setting};
use crate::suite::programs::Terms;
use crate::text::{Size, parse_duration, quote, read_text};

pub const MANIFEST: &str = "problem.yaml";
const TYPICAL_MEMORY: Size = Size::mib(2048);
/// What the specification gives as typical.
const VALIDATION_TIME: Duration = Duration::from_secs(60);
const KINDS: [&str; 7] =
    ["pass-fail", "scoring", "interactive", "multi-pass", "default", "custom", "score"];
const KEYS: &str = "problem_format_version type name uuid version author credits source source_url \
    license rights_owner embargo_until limits validation validator_flags grading scoring keywords \
    languages allow_file_writing constants ans_is_output verified comment";
const DECISIVE_LIMITS: &str = "time_multiplier time_safety_margin time_multipliers time_limit \
    time_resolution memory output compilation_time compilation_memory validation_time \
    validation_memory validation_passes";
const HARMLESS_LIMITS: &str = "code validation_output generator_time visualizer_time";

/// What the parts of the reader share.
pub(super) struct Kattis<'a> {
    pub root: &'a Path,
    pub project: &'a Project,
    pub manifest: Yaml,
    pub is_legacy: bool,
    pub is_scoring: bool,
    pub is_interactive: bool,
    pub is_multi_pass: bool,
    pub terms: Terms,
    /// A legacy package's `validation: custom`.
    pub has_custom_validation: bool,
}

impl<'a> Kattis<'a> {
    /// Refuses what gavel would judge wrongly.
    pub fn open(root: &'a Path, project: &'a Project) -> Result<Self, PackageError> {
        let manifest = Yaml::read(&root.join(MANIFEST), project)?;
        let is_legacy = match manifest.list("problem_format_version")?.concat().as_str() {
            "" | "legacy" | "legacy-icpc" => true,
            "2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft" => false,
            other => {
                return Err(
                    manifest.unsupported(format!("it is in format version {}", quote(other)))
                );
            }
        };
        let kinds = [manifest.list("type")?, manifest.list("validation")?].concat();
        if let Some(kind) = kinds.iter().find(|kind| !KINDS.contains(&kind.as_str())) {
            return Err(manifest.unsupported(format!("it is a {} problem", quote(kind))));
        }
        if root.join("static_validator").exists() {
            return Err(manifest.unsupported("it has a static validator"));
        }
        let is = |wanted: &str| kinds.iter().any(|kind| kind == wanted);
        Ok(Kattis {
            root,
            project,
            terms: terms(&manifest)?,
            manifest,
            is_legacy,
            is_scoring: is("scoring"),
            is_interactive: is("interactive"),
            is_multi_pass: is("multi-pass"),
            has_custom_validation: is("custom"),
        })
    }

    /// Other judges add keys of their own, so one at the top is no error.
    pub fn unknown_keys(&self) -> Result<Vec<Warning>, PackageError> {
        let manifest = &self.manifest;
        let mut warnings = manifest.check_keys(Some("limits"), DECISIVE_LIMITS, HARMLESS_LIMITS)?;
        warnings.extend(
            manifest.unknown_keys(None, KEYS)?.into_iter().map(|key| manifest.warning_of(key)),
        );
        Ok(warnings)
    }

    pub fn helper_limits(&self) -> Result<HelperLimits, PackageError> {
        let time = self.manifest.positive("limits.validation_time")?;
        let memory = self.manifest.positive("limits.validation_memory")?;
        Ok(HelperLimits {
            time: time.map_or(VALIDATION_TIME, Duration::from_secs_f64),
            memory: memory.map_or(TYPICAL_MEMORY, size),
        })
    }

    pub fn passes(&self) -> Result<usize, PackageError> {
        let stated = self.manifest.positive("limits.validation_passes")?;
        Ok(if self.is_multi_pass { stated.map_or(2, |passes| passes as usize).max(2) } else { 1 })
    }

    pub fn limits(&self) -> Result<Vec<Assignment>, PackageError> {
        let memory = self.manifest.positive("limits.memory")?.map_or(TYPICAL_MEMORY, size);
        let mut settings = vec![size_setting("memory-limit", memory)];
        if let Some(mib) = self.manifest.positive("limits.output")? {
            settings.push(size_setting("output-limit", size(mib)));
        }
        if let Some(seconds) = self.manifest.positive("limits.time_limit")? {
            settings.push(time_setting("time-limit", Duration::from_secs_f64(seconds)));
        }
        Ok(settings)
    }

    /// `.timelimit` counts where the manifest states no limit.
    pub fn time_limit_file(&self) -> Result<Option<Layer>, PackageError> {
        let file = self.root.join(".timelimit");
        if self.manifest.get("limits.time_limit").is_some() || !file.exists() {
            return Ok(None);
        }
        let name = self.project.shown(&file);
        let text = read_text(&self.project.resolve(&file)?)
            .map_err(|error| self.project.unreadable(&file, error))?;
        let limit = parse_duration(&quote(text.trim())).map_err(|error| PackageError::Invalid {
            place: format!("{name}: line 1"),
            rule: error.to_string(),
        })?;
        Ok(Some(Layer::new(Origin::Package { name }, vec![time_setting("time-limit", limit)])))
    }

    /// What a folder holds, in the format's order, without hidden files.
    pub fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>, PackageError> {
        if folder.symlink_metadata().is_err() {
            return Ok(Vec::new());
        }
        let entries = std::fs::read_dir(self.project.resolve(folder)?);
        let names: io::Result<Vec<OsString>> =
            entries.and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names = names.map_err(|error| self.project.unreadable(folder, error))?;
        names.retain(|name| !is_litter(name.as_encoded_bytes()));
        names.sort_by_cached_key(|name| {
            let name = name.as_encoded_bytes();
            name.strip_suffix(b".in").unwrap_or(name).to_vec()
        });
        Ok(names.into_iter().map(|name| folder.join(name)).collect())
    }

    pub fn timing(&self) -> Result<Timing, PackageError> {
        let limit = |key: &str| self.manifest.positive(&format!("limits.{key}"));
        let multiplier = limit("time_multiplier")?.or(limit("time_multipliers.ac_to_time_limit")?);
        let margin = limit("time_safety_margin")?.or(limit("time_multipliers.time_limit_to_tle")?);
        let multiplier = multiplier.unwrap_or(if self.is_legacy { 5.0 } else { 2.0 });
        let margin = margin.unwrap_or(if self.is_legacy { 2.0 } else { 1.5 });
        Ok(Timing {
            multiplier,
            resolution: Duration::from_secs_f64(limit("time_resolution")?.unwrap_or(1.0)),
            margin,
            // The legacy format has one safety margin, for both sides of the limit.
            pass_margin: if self.is_legacy { margin.min(multiplier) } else { multiplier },
        })
    }
}

fn size(mib: f64) -> Size {
    Size::new((mib * Size::mib(1).bytes() as f64) as u64)
}

fn terms(manifest: &Yaml) -> Result<Terms, PackageError> {
    let languages = manifest.list("languages")?;
    let is_restricted = !languages.is_empty() && languages != ["all"];
    Ok(Terms {
        constants: constants(manifest),
        languages: is_restricted.then(|| languages.iter().map(|code| language_of(code)).collect()),
        build_time: Duration::from_secs_f64(
            manifest.positive("limits.compilation_time")?.unwrap_or(0.0),
        ),
        build_memory: size(manifest.positive("limits.compilation_memory")?.unwrap_or(0.0)),
    })
}

/// Gavel's name for one of the format's codes of languages.
pub(super) fn language_of(code: &str) -> String {
    let plain = ["gmp", "algs4", "numpy", "3"]
        .iter()
        .fold(code, |code, end| code.strip_suffix(end).unwrap_or(code));
    plain.to_owned()
}

/// Each `{{name}}` and `{{name.variant}}`, with its text.
fn constants(manifest: &Yaml) -> Vec<(String, String)> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut constants = Vec::new();
    for (name, constant) in
        manifest.get("constants").and_then(Value::as_object).into_iter().flatten()
    {
        let mut add = |variant: &str, value| {
            constants.push((["{{", name, variant, "}}"].concat(), text(value)))
        };
        let value = constant.get("value").unwrap_or(constant);
        add("", value);
        add(".value", value);
        for (variant, value) in constant.as_object().into_iter().flatten() {
            add(&format!(".{variant}"), value);
        }
    }
    constants
}
