//! Puts the parts of a Kattis package together.

use std::path::Path;
use std::time::Duration;

use super::manifest::Kattis;
use super::{data, submissions};
use crate::check::Tolerance;
use crate::settings::{Assignment, Layer, Origin, Project};
use crate::suite::package::error::PackageError;
use crate::suite::package::model::{Conventions, Package};
use crate::text::{Size, quote};

const CONVENTIONS: Conventions = Conventions {
    has_presentation_errors: false,
    derives_time_limit: true,
    runs_python_on_pypy: true,
    least_output_limit: Some(Size::mib(8)),
};

pub fn read(root: &Path, project: &Project) -> Result<Package, PackageError> {
    let kattis = Kattis::open(root, project)?;
    let manifest = &kattis.manifest;
    let mut warnings = Vec::from_iter(kattis.unknown_key());
    let mut settings = kattis.limits()?;
    let time_limit_file = kattis.time_limit_file()?;
    let validator = kattis.validator_setting(&mut warnings)?;
    let (groups, mut cases) = data::read(&kattis, &mut warnings)?;
    if validator.is_none() {
        for case in &mut cases {
            case.settings = default_validator(&case.arguments.checker, &kattis)?;
        }
    }
    settings.extend(validator);
    settings.push(Assignment::new("protocol", "kattis"));
    let stated = Layer::new(Origin::Package { name: manifest.name.clone() }, settings);
    Ok(Package {
        manifest: manifest.name.clone(),
        layers: time_limit_file.into_iter().chain([stated]).collect(),
        cases,
        groups,
        submissions: submissions::read(&kattis, &mut warnings)?,
        submissions_refused: submissions::refuse_rules(&kattis).err(),
        timing: kattis.timing()?,
        conventions: CONVENTIONS,
        helper_time_limit: manifest
            .positive("limits.validation_time")?
            .map(Duration::from_secs_f64),
        additions: Some(root.join("include")).filter(|folder| folder.is_dir()),
        headers: None,
        warnings,
    })
}

/// The settings that do what the default output validator does with these flags.
fn default_validator(flags: &[String], kattis: &Kattis) -> Result<Vec<Assignment>, PackageError> {
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    let mut settings = vec![
        Assignment::new("compare", if has("space_change_sensitive") { "exact" } else { "tokens" }),
        Assignment::switch("ignore-case", !has("case_sensitive")),
    ];
    let invalid = |rule: String| kattis.manifest.invalid(rule);
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let key = match flag.as_str() {
            "case_sensitive" | "space_change_sensitive" => continue,
            "float_tolerance" => "tolerance",
            "float_absolute_tolerance" => "abs-tolerance",
            "float_relative_tolerance" => "rel-tolerance",
            _ => {
                return Err(invalid(format!(
                    "the default output validator has no flag `{}`",
                    quote(flag)
                )));
            }
        };
        let value = flags.next().ok_or_else(|| invalid(format!("{flag} needs a number")))?;
        Tolerance::parse(value).map_err(|error| invalid(error.to_string()))?;
        // A group's flags follow those of the package, and replace them.
        settings.retain(|earlier| earlier.key != key);
        settings.push(Assignment::new(key, value));
    }
    Ok(settings)
}
