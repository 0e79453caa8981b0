//! The table of package formats.

use std::path::Path;

use super::error::PackageError;
use super::model::Package;
use super::{kattis, polygon};
use crate::settings::Project;

pub struct PackageFormat {
    /// A folder that holds all of these is a package of this format. The manifest comes first.
    marks: &'static [&'static str],
    /// A path in this folder of a package names some of its cases.
    pub case_folder: &'static str,
    read: fn(&Path, &Project) -> Result<Package, PackageError>,
}

const FORMATS: &[PackageFormat] = &[
    PackageFormat { marks: &[kattis::MANIFEST, "data"], case_folder: "data", read: kattis::read },
    PackageFormat {
        marks: &[kattis::DOMJUDGE_FILE, "data"],
        case_folder: "data",
        read: kattis::read,
    },
    PackageFormat { marks: &[polygon::MANIFEST], case_folder: "tests", read: polygon::read },
];

pub fn format_at(folder: &Path) -> Option<&'static PackageFormat> {
    FORMATS.iter().find(|format| format.marks.iter().all(|mark| folder.join(mark).exists()))
}

/// Whether a change to `file` may alter a package: it is a format's manifest, or any of the YAML
/// files that describe groups and cases.
pub fn is_package_setting(file: &Path) -> bool {
    let is_yaml = file.extension().is_some_and(|extension| extension == "yaml");
    is_yaml || FORMATS.iter().any(|format| file.ends_with(format.marks[0]))
}

pub fn read(root: &Path, project: &Project) -> Result<Package, PackageError> {
    let format = format_at(root).ok_or_else(|| PackageError::NoCases(project.shown(root)))?;
    (format.read)(root, project)
}
