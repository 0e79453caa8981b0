//! `problem.yaml`, and the files beside it that say how a Kattis package is judged.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use super::yaml::Yaml;
use crate::results::Warning;
use crate::settings::{Assignment, Layer, Origin, Project};
use crate::suite::file_kind::is_litter;
use crate::suite::package::error::PackageError;
use crate::suite::package::model::{Timing, size_setting, time_setting};
use crate::text::{Size, parse_duration, quote, read_text};

pub const MANIFEST: &str = "problem.yaml";
const TYPICAL_MEMORY: Size = Size::mib(2048);
const KINDS: [&str; 6] = ["pass-fail", "scoring", "interactive", "default", "custom", "score"];
const KEYS: &str = "problem_format_version type name uuid version author credits source source_url \
    license rights_owner embargo_until limits validation validator_flags grading keywords \
    languages allow_file_writing constants";
const LIMIT_KEYS: &str = "time_multiplier time_safety_margin time_multipliers time_limit \
    time_resolution memory output code compilation_time compilation_memory validation_time \
    validation_memory validation_output validation_passes";

/// What the parts of the reader share.
pub(super) struct Kattis<'a> {
    pub root: &'a Path,
    pub project: &'a Project,
    pub manifest: Yaml,
    pub is_legacy: bool,
    pub is_scoring: bool,
    is_interactive: bool,
    /// A legacy package's `validation: custom`.
    has_custom_validation: bool,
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
        manifest.expect_keys(Some("limits"), LIMIT_KEYS)?;
        let is = |wanted: &str| kinds.iter().any(|kind| kind == wanted);
        let kattis = Kattis {
            root,
            project,
            manifest,
            is_legacy,
            is_scoring: is("scoring"),
            is_interactive: is("interactive"),
            has_custom_validation: is("custom"),
        };
        kattis.refuse_unsupported()?;
        Ok(kattis)
    }

    /// Other judges add keys of their own, so one at the top is no error.
    pub fn unknown_key(&self) -> Option<Warning> {
        let key = self.manifest.unknown_key(None, KEYS).ok()??;
        Some(Warning::UnknownPackageKey { file: self.manifest.name.clone(), key })
    }

    pub fn limits(&self) -> Result<Vec<Assignment>, PackageError> {
        let size = |mib: f64| Size::new((mib * Size::mib(1).bytes() as f64) as u64);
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

    /// The output validator as a checker or an interactor. `None` stands for the default validator.
    pub fn validator_setting(
        &self,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<Assignment>, PackageError> {
        match self.validator()? {
            Some(validator) if self.is_interactive => {
                Ok(Some(Assignment::new("interactor", validator)))
            }
            Some(unused) if self.is_legacy && !self.has_custom_validation => {
                warnings.push(Warning::UnusedValidator { file: self.project.shown(&unused) });
                Ok(None)
            }
            Some(validator) => Ok(Some(Assignment::new("checker", validator))),
            None if self.is_interactive || self.has_custom_validation => {
                Err(self.manifest.invalid("it needs an output validator, and the package has none"))
            }
            None => Ok(None),
        }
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

    fn validator(&self) -> Result<Option<PathBuf>, PackageError> {
        const NOT_PROGRAMS: [&str; 4] = ["h", "hpp", "md", "txt"];
        let single = self.root.join("output_validator");
        match &self.entries(&single)?[..] {
            [] => {}
            // Drafts of the format kept it one folder down.
            [only] if only.is_dir() => return Ok(Some(only.clone())),
            _ => return Ok(Some(single)),
        }
        let mut programs = self.entries(&self.root.join("output_validators"))?;
        programs.retain(|path| {
            !NOT_PROGRAMS.iter().any(|other| path.extension() == Some(other.as_ref()))
        });
        match &programs[..] {
            [] => Ok(None),
            [only] => Ok(Some(only.clone())),
            _ => Err(self.manifest.unsupported("it has several programs in output_validators")),
        }
    }

    pub fn timing(&self) -> Result<Timing, PackageError> {
        let limit = |key: &str| self.manifest.positive(&format!("limits.{key}"));
        let multiplier = limit("time_multiplier")?.or(limit("time_multipliers.ac_to_time_limit")?);
        let margin = limit("time_safety_margin")?.or(limit("time_multipliers.time_limit_to_tle")?);
        Ok(Timing {
            multiplier: multiplier.unwrap_or(if self.is_legacy { 5.0 } else { 2.0 }),
            resolution: Duration::from_secs_f64(limit("time_resolution")?.unwrap_or(1.0)),
            margin: margin.unwrap_or(if self.is_legacy { 2.0 } else { 1.5 }),
        })
    }

    fn refuse_unsupported(&self) -> Result<(), PackageError> {
        let manifest = &self.manifest;
        if self.root.join("static_validator").exists() {
            return Err(manifest.unsupported("it has a static validator"));
        }
        if manifest.get("languages").is_some() && manifest.list("languages")? != ["all"] {
            return Err(manifest.unsupported("it restricts `languages`"));
        }
        match self.use_of_a_constant() {
            Some((file, name)) => {
                let file = self.project.shown(&file);
                Err(manifest
                    .unsupported(format!("{file} uses the constant `{name}` of `constants`")))
            }
            None => Ok(()),
        }
    }

    /// A file that bears on verdicts and holds `{{name}}` or `{{name.value}}`, and that name.
    fn use_of_a_constant(&self) -> Option<(PathBuf, &String)> {
        let constants = self
            .manifest
            .get("constants")?
            .as_object()
            .filter(|constants| !constants.is_empty())?;
        let files_in = |folder: &str| {
            let entries = WalkDir::new(self.root.join(folder)).into_iter().flatten();
            entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
        };
        let code = ["output_validator", "include", "submissions"].into_iter().flat_map(files_in);
        let group_files = files_in("data").filter(|file| file.ends_with("test_group.yaml"));
        code.chain(group_files).find_map(|file| {
            let text = read_text(&file).unwrap_or_default();
            let is_used = |name: &&String| {
                ["}}", "."].iter().any(|end| text.contains(&["{{", name, end].concat()))
            };
            Some((file, constants.keys().find(is_used)?))
        })
    }
}
