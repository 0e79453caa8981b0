//! The validators and the grader of a Kattis package.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::manifest::Kattis;
use crate::results::Warning;
use crate::suite::file_kind::FileKind;
use crate::suite::package::error::PackageError;
use crate::suite::package::model::{PackageValidator, Subject};

const HEADERS: [&str; 3] = ["h", "hh", "hpp"];
const VALIDATOR_FOLDERS: [(&str, Subject); 4] = [
    ("input_validators", Subject::Input),
    ("input_format_validators", Subject::Input),
    ("answer_validators", Subject::Answer),
    ("answer_format_validators", Subject::Answer),
];

/// The programs in one of the package's folders. Headers, notes and templates lie among them.
fn programs_in(kattis: &Kattis, folder: &str) -> Result<Vec<PathBuf>, PackageError> {
    let mut programs = kattis.entries(&kattis.root.join(folder))?;
    programs.retain(|path| holds_a_program(path));
    let is_template = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().to_lowercase().contains("template"))
    };
    if !programs.iter().all(is_template) {
        programs.retain(|path| !is_template(path));
    }
    Ok(programs)
}

fn holds_a_program(path: &Path) -> bool {
    let is_source = |file: &Path| {
        let is_header = HEADERS.iter().any(|header| file.extension() == Some(header.as_ref()));
        let is_document = matches!(
            FileKind::of(file),
            FileKind::Document | FileKind::Structured | FileKind::Litter
        );
        // A file of an unknown kind may be in a language that gavel does not know, and gets a
        // warning.
        !is_header && !is_document && file.extension().is_none_or(|extension| extension != "txt")
    };
    WalkDir::new(path)
        .into_iter()
        .flatten()
        .any(|entry| !entry.file_type().is_dir() && is_source(entry.path()))
}

pub(super) fn validators(kattis: &Kattis) -> Result<Vec<PackageValidator>, PackageError> {
    let mut validators = Vec::new();
    for (folder, subject) in VALIDATOR_FOLDERS {
        validators.extend(
            programs_in(kattis, folder)?.into_iter().map(|path| PackageValidator { path, subject }),
        );
    }
    Ok(validators)
}

/// All of them must accept an output. None stands for the default validator.
pub(super) fn output_validators(
    kattis: &Kattis,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<PathBuf>, PackageError> {
    let single = kattis.root.join("output_validator");
    let programs = match &programs_in(kattis, "output_validator")?[..] {
        [] => programs_in(kattis, "output_validators")?,
        // Drafts of the format kept it one folder down.
        [only] if only.is_dir() => vec![only.clone()],
        _ => vec![single],
    };
    let talks = kattis.is_interactive || kattis.is_multi_pass;
    match &programs[..] {
        [] if talks || kattis.has_custom_validation => {
            Err(kattis.manifest.invalid("it needs an output validator, and the package has none"))
        }
        [_, _, ..] if talks => {
            Err(kattis.manifest.invalid("only one of output_validators can talk to a solution"))
        }
        [unused, ..] if kattis.is_legacy && !talks && !kattis.has_custom_validation => {
            warnings.push(Warning::UnusedValidator { file: kattis.project.shown(unused) });
            Ok(Vec::new())
        }
        _ => Ok(programs),
    }
}

pub(super) fn grader(kattis: &Kattis) -> Result<PathBuf, PackageError> {
    match &programs_in(kattis, "graders")?[..] {
        [only] => Ok(only.clone()),
        _ => Err(kattis.manifest.invalid("`grading: custom` needs exactly one program in graders")),
    }
}
