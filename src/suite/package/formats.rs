//! The table of package formats.

use std::path::Path;

use super::error::PackageError;
use super::model::Package;
use super::{kattis, polygon};
use crate::settings::Project;

pub struct PackageFormat {
    /// A folder that holds all of these is a package of this format.
    marks: &'static [&'static str],
    /// A path in this folder of a package names some of its cases.
    pub case_folder: &'static str,
    read: fn(&Path, &Project) -> Result<Package, PackageError>,
}

const FORMATS: &[PackageFormat] = &[
    PackageFormat { marks: &[kattis::MANIFEST, "data"], case_folder: "data", read: kattis::read },
    PackageFormat { marks: &[polygon::MANIFEST], case_folder: "tests", read: polygon::read },
];

pub fn format_at(folder: &Path) -> Option<&'static PackageFormat> {
    FORMATS.iter().find(|format| format.marks.iter().all(|mark| folder.join(mark).exists()))
}

pub fn read(root: &Path, project: &Project) -> Result<Package, PackageError> {
    let format = format_at(root).ok_or_else(|| PackageError::NoCases(project.shown(root)))?;
    (format.read)(root, project)
}
