//! The table of package formats.

use std::path::Path;

use super::error::PackageError;
use super::model::Package;
use super::{kattis, polygon};
use crate::settings::Project;

pub struct PackageFormat {
    manifest: &'static str,
    /// A folder with the manifest is a package only if it has one of these too, if any are listed.
    companions: &'static [&'static str],
    /// A path in this folder of a package names some of its cases.
    pub case_folder: &'static str,
    read: fn(&Path, &Project) -> Result<Package, PackageError>,
}

/// A fresh clone may lack `data`, and must not be passed over for that.
const KATTIS_FOLDERS: &[&str] =
    &["data", "submissions", "generators", "statement", "problem_statement"];

const FORMATS: &[PackageFormat] = &[
    PackageFormat {
        manifest: kattis::MANIFEST,
        companions: KATTIS_FOLDERS,
        case_folder: "data",
        read: kattis::read,
    },
    PackageFormat {
        manifest: kattis::DOMJUDGE_FILE,
        companions: KATTIS_FOLDERS,
        case_folder: "data",
        read: kattis::read,
    },
    PackageFormat {
        manifest: polygon::MANIFEST,
        companions: &[],
        case_folder: "tests",
        read: polygon::read,
    },
];

pub fn format_at(folder: &Path) -> Option<&'static PackageFormat> {
    let has = |name: &&str| folder.join(name).exists();
    FORMATS.iter().find(|format| {
        has(&format.manifest) && (format.companions.is_empty() || format.companions.iter().any(has))
    })
}

/// Whether a change to `file` may alter a package: it is a format's manifest, or any of the YAML
/// files that describe groups and cases.
pub fn is_package_setting(file: &Path) -> bool {
    let is_yaml = file.extension().is_some_and(|extension| extension == "yaml");
    is_yaml || FORMATS.iter().any(|format| file.ends_with(format.manifest))
}

pub fn read(root: &Path, project: &Project) -> Result<Package, PackageError> {
    let format = format_at(root).ok_or_else(|| PackageError::NoCases(project.shown(root)))?;
    (format.read)(root, project)
}
