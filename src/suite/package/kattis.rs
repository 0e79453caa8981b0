//! The Kattis problem package format, legacy and 2025-09: `problem.yaml` and the validators.

use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use super::add::Package;
use super::yaml::Yaml;
use super::{kattis_data, kattis_submissions};
use crate::check::{Protocol, Spacing, Tolerance};
use crate::settings::{CompareOptions, Options, Project};
use crate::suite::{Timing, is_litter};
use crate::text::{Size, parse_duration, quote, read_text};

pub(super) const MANIFEST: &str = "problem.yaml";
const TYPICAL_MEMORY: Size = Size::mib(2048);
const KEYS: &str = "problem_format_version type name uuid version author credits source source_url license rights_owner \
    embargo_until limits validation validator_flags grading keywords languages allow_file_writing constants";
const LIMIT_KEYS: &str = "time_multiplier time_safety_margin time_multipliers time_limit time_resolution memory output code \
    compilation_time compilation_memory validation_time validation_memory validation_output validation_passes";

/// What the parts of the reader share.
pub(super) struct Kattis<'a> {
    pub root: &'a Path,
    pub project: &'a Project,
    pub manifest: Yaml,
    pub is_legacy: bool,
    pub is_scoring: bool,
}

pub(super) fn read(root: &Path, project: &Project) -> Result<Package, String> {
    let manifest = Yaml::read(&root.join(MANIFEST), project)?;
    let is_legacy =
        match manifest.words("problem_format_version")?.unwrap_or_default().concat().as_str() {
            "" | "legacy" | "legacy-icpc" => true,
            "2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft" => false,
            other => {
                return Err(
                    manifest.unsupported(&format!("it is in format version {}", quote(other)))
                );
            }
        };
    let kinds = [manifest.words("type")?, manifest.words("validation")?]
        .into_iter()
        .flatten()
        .flatten()
        .collect::<Vec<_>>();
    let is = |kind: &str| kinds.iter().any(|word| word == kind);
    let known = ["pass-fail", "scoring", "interactive", "default", "custom", "score"];
    if let Some(kind) = kinds.iter().find(|kind| !known.contains(&kind.as_str())) {
        return Err(manifest.unsupported(&format!("it is a {} problem", quote(kind))));
    }
    manifest.expect_keys(Some("limits"), LIMIT_KEYS)?;
    let kattis = Kattis { root, project, is_legacy, is_scoring: is("scoring"), manifest };
    kattis.refuse_unsupported()?;

    let mut options = Options::default();
    let size = |key| {
        Ok::<_, String>(
            kattis.manifest.positive(key)?.map(|mib| Size::new((mib * f64::from(1 << 20)) as u64)),
        )
    };
    options.limits.memory_limit = size("limits.memory")?.or(Some(TYPICAL_MEMORY));
    options.limits.output_limit = size("limits.output")?;
    options.limits.time_limit =
        kattis.manifest.positive("limits.time_limit")?.map(Duration::from_secs_f64);
    let time_limit_origin = Some(root.join(".timelimit"))
        .filter(|file| options.limits.time_limit.is_none() && file.exists());
    if let Some(file) = &time_limit_origin {
        let limit = read_text(&project.resolve(file)?)
            .map_err(|error| error.to_string())
            .and_then(|text| parse_duration(&quote(text.trim())));
        options.limits.time_limit =
            Some(limit.map_err(|cause| format!("{}: line 1: {cause}", project.shown(file)))?);
    }
    options.check.protocol = Some(Protocol::Kattis);
    // Other judges add keys of their own, so this is no error.
    let mut warnings: Vec<String> =
        kattis.manifest.expect_keys(None, KEYS).err().into_iter().collect();
    match (kattis.validator()?, is("interactive")) {
        (Some(unused), false) if is_legacy && !is("custom") => {
            warnings.push(format!(
                "{} is not used, because {MANIFEST} does not say `validation: custom`",
                project.shown(&unused)
            ));
        }
        (Some(validator), true) => options.check.interactor = Some(validator),
        (Some(validator), false) => options.check.checker = Some(validator),
        (None, interactive) if interactive || is("custom") => {
            return Err(kattis
                .manifest
                .error("it needs an output validator, and the package has none"));
        }
        (None, _) => {}
    }
    let (groups, cases) = kattis_data::read(&kattis, &mut warnings)?;
    Ok(Package {
        origin: root.join(MANIFEST),
        time_limit_origin,
        options,
        cases,
        groups,
        submissions: kattis_submissions::read(&kattis, &mut warnings)?,
        submissions_refused: kattis_submissions::refuse_rules(&kattis).err(),
        timing: kattis.timing()?,
        warnings,
        is_kattis: true,
        tool_time_limit: kattis
            .manifest
            .positive("limits.validation_time")?
            .map(Duration::from_secs_f64),
        additions: Some(root.join("include")).filter(|folder| folder.is_dir()),
        headers: None,
    })
}

impl Kattis<'_> {
    /// What a folder holds, in the format's order, without hidden files.
    pub fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>, String> {
        if folder.symlink_metadata().is_err() {
            return Ok(Vec::new());
        }
        let names = std::fs::read_dir(self.project.resolve(folder)?)
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<std::ffi::OsString> =
            names.map_err(|error| format!("{}: {error}", self.project.shown(folder)))?;
        names.retain(|name| !is_litter(name.as_encoded_bytes()));
        names.sort_by(|a, b| {
            a.as_encoded_bytes()
                .strip_suffix(b".in")
                .unwrap_or(a.as_encoded_bytes())
                .cmp(b.as_encoded_bytes().strip_suffix(b".in").unwrap_or(b.as_encoded_bytes()))
        });
        Ok(names.into_iter().map(|name| folder.join(name)).collect())
    }

    fn validator(&self) -> Result<Option<PathBuf>, String> {
        let single = self.root.join("output_validator");
        match &self.entries(&single)?[..] {
            [] => {}
            // Drafts of the format kept it one folder down.
            [only] if only.is_dir() => return Ok(Some(only.clone())),
            _ => return Ok(Some(single)),
        }
        let mut programs = self.entries(&self.root.join("output_validators"))?;
        programs.retain(|path| {
            path.extension().is_none_or(|extension| {
                !["h", "hpp", "md", "txt"].iter().any(|other| extension == *other)
            })
        });
        match &programs[..] {
            [] => Ok(None),
            [only] => Ok(Some(only.clone())),
            _ => Err(self.manifest.unsupported("it has several programs in output_validators")),
        }
    }

    fn timing(&self) -> Result<Timing, String> {
        let limit = |key: &str| self.manifest.positive(&format!("limits.{key}"));
        let (multiplier, margin) = if self.is_legacy { (5.0, 2.0) } else { (2.0, 1.5) };
        Ok(Timing {
            multiplier: limit("time_multiplier")?
                .or(limit("time_multipliers.ac_to_time_limit")?)
                .unwrap_or(multiplier),
            resolution: Duration::from_secs_f64(limit("time_resolution")?.unwrap_or(1.0)),
            margin: limit("time_safety_margin")?
                .or(limit("time_multipliers.time_limit_to_tle")?)
                .unwrap_or(margin),
        })
    }

    fn refuse_unsupported(&self) -> Result<(), String> {
        let manifest = &self.manifest;
        if self.root.join("static_validator").exists() {
            return Err(manifest.unsupported("it has a static validator"));
        }
        if manifest.words("languages")?.is_some_and(|languages| languages != ["all"]) {
            return Err(manifest.unsupported("it restricts `languages`"));
        }
        let constants = manifest.get("constants").and_then(|constants| constants.as_object());
        let Some(constants) = constants.filter(|constants| !constants.is_empty()) else {
            return Ok(());
        };
        let walk = |folder: &str| {
            WalkDir::new(self.root.join(folder))
                .into_iter()
                .flatten()
                .filter(|entry| entry.file_type().is_file())
        };
        let group_files = walk("data").filter(|entry| entry.file_name() == "test_group.yaml");
        for file in ["output_validator", "include", "submissions"]
            .into_iter()
            .flat_map(walk)
            .chain(group_files)
        {
            let text = read_text(file.path()).unwrap_or_default();
            if let Some(name) = constants.keys().find(|name| {
                ["}}", "."].iter().any(|end| text.contains(&format!("{{{{{name}{end}")))
            }) {
                return Err(manifest.unsupported(&format!(
                    "{} uses the constant `{name}` of `constants`",
                    self.project.shown(file.path())
                )));
            }
        }
        Ok(())
    }
}

impl CompareOptions {
    /// What the flags of the default output validator ask for.
    pub(super) fn of_kattis_flags(flags: &[String]) -> Result<CompareOptions, String> {
        let mut options = CompareOptions {
            compare: Some(Spacing::Tokens),
            ignore_case: true,
            ..CompareOptions::default()
        };
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let mut error = || {
                Tolerance::parse(flags.next().ok_or(format!("{flag} needs a number"))?).map(Some)
            };
            match flag.as_str() {
                "case_sensitive" => options.ignore_case = false,
                "space_change_sensitive" => options.compare = Some(Spacing::Exact),
                "float_tolerance" => options.tolerance = error()?,
                "float_absolute_tolerance" => options.abs_tolerance = error()?,
                "float_relative_tolerance" => options.rel_tolerance = error()?,
                _ => {
                    return Err(format!(
                        "the default output validator has no flag `{}`",
                        quote(flag)
                    ));
                }
            }
        }
        Ok(options)
    }
}
