//! Puts the parts of a Kattis package together.

use std::path::Path;

use super::manifest::Kattis;
use super::{data, domjudge, generators, programs, submissions};
use crate::check::Tolerance;
use crate::settings::{Assignment, Layer, Origin, Project};
use crate::suite::case::{AnswerCheck, CaseKind};
use crate::suite::package::error::PackageError;
use crate::suite::package::model::{Conventions, Package, PackageCase};
use crate::text::{Size, quote};

const CONVENTIONS: Conventions = Conventions {
    has_presentation_errors: false,
    derives_time_limit: true,
    runs_python_on_pypy: true,
    validates_stored_bytes: true,
    least_output_limit: Some(Size::mib(8)),
};

pub fn read(root: &Path, project: &Project) -> Result<Package, PackageError> {
    let kattis = Kattis::open(root, project)?;
    let manifest = &kattis.manifest;
    let mut warnings = kattis.unknown_keys()?;
    let mut settings = kattis.limits()?;
    let mut checkers = programs::output_validators(&kattis, &mut warnings)?.into_iter();
    let checker = checkers.next();
    let validators = programs::validators(&kattis)?;
    let (groups, mut cases) = data::read(&kattis, &validators, &mut warnings)?;
    let common_flags = manifest.list("validator_flags")?;
    for case in &mut cases {
        if checker.is_none() {
            let place = if case.arguments.checker == common_flags {
                manifest.name.clone()
            } else {
                format!("the output validator's flags for {}", project.shown(&case.input))
            };
            case.settings = default_validator(&case.arguments.checker, &place)?;
        } else if matches!(case.kind, CaseKind::Test) {
            case.answer_check = answer_check(case, &kattis);
        }
    }
    let after_tests = cases.partition_point(|case| matches!(case.kind, CaseKind::Test));
    // Cases with the same arguments share their settings.
    let mut ungenerated = generators::ungenerated(&kattis, &mut warnings);
    for case in ungenerated.iter_mut().filter(|_| checker.is_none()) {
        case.settings = default_validator(&[], &manifest.name)?;
    }
    cases.splice(after_tests..after_tests, ungenerated);
    let domjudge = domjudge::settings(&kattis, checker.is_some(), &mut warnings)?;
    settings.extend(checker.map(|path| {
        Assignment::new(if kattis.is_interactive { "interactor" } else { "checker" }, path)
    }));
    settings.push(Assignment::new("protocol", "kattis"));
    let stated = Layer::new(Origin::Package { name: manifest.name.clone() }, settings);
    let has_grader = groups.iter().any(|group| group.grader_flags.is_some());
    let secret = root.join("data/secret");
    Ok(Package {
        manifest: manifest.name.clone(),
        layers: kattis.time_limit_file()?.into_iter().chain([stated]).chain(domjudge).collect(),
        submissions: submissions::read(&kattis, &groups, &cases, &mut warnings)?,
        has_only_samples: !cases.iter().any(|case| case.input.starts_with(&secret)),
        cases,
        groups,
        validators,
        more_checkers: checkers.collect(),
        grader: has_grader.then(|| programs::grader(&kattis)).transpose()?,
        passes: kattis.passes()?,
        scores_are_percent: false,
        standard: Some("23".to_owned()),
        standards: Vec::new(),
        timing: kattis.timing()?,
        conventions: CONVENTIONS,
        helper_limits: kattis.helper_limits()?,
        additions: Some(root.join("include")).filter(|folder| folder.is_dir()),
        headers: None,
        warnings,
        terms: kattis.terms.into(),
    })
}

/// What is shown as a sample's output must be accepted. A secret answer may be a mere hint to the
/// validator, unless the package says otherwise, which one of BAPCtools does by default.
fn answer_check(case: &PackageCase, kattis: &Kattis) -> AnswerCheck {
    let stated = kattis.manifest.get("ans_is_output").and_then(|value| value.as_bool());
    let output = case.input.with_extension("out");
    let is_sample = case.input.starts_with(kattis.root.join("data/sample"));
    let is_shown = is_sample && !case.input.with_extension("ans.statement").exists();
    match stated {
        _ if kattis.is_interactive || kattis.is_multi_pass => AnswerCheck::None,
        _ if !kattis.is_legacy && output.exists() => AnswerCheck::Must(output),
        Some(false) => AnswerCheck::None,
        None if !is_shown && !kattis.root.join(generators::GENERATORS).exists() => {
            AnswerCheck::Should(case.answer.clone())
        }
        _ => AnswerCheck::Must(case.answer.clone()),
    }
}

/// The settings that do what the default output validator does with these flags.
fn default_validator(flags: &[String], place: &str) -> Result<Vec<Assignment>, PackageError> {
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    let mut settings = vec![
        Assignment::new("compare", if has("space_change_sensitive") { "exact" } else { "tokens" }),
        Assignment::switch("ignore-case", !has("case_sensitive")),
    ];
    let invalid = |rule: String| PackageError::Invalid { place: place.to_owned(), rule };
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
