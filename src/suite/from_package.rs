//! Adds a package's cases, groups and programs to the suite.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assemble::{exercise_at, program_spec, rules};
use super::case::{AnswerCheck, Case, CaseKind, DataCheck};
use super::error::CaseError;
use super::model::{PackageInfo, Suite};
use super::package::{self, Package, PackageCase, PackageError, Subject, Submission};
use super::pairing::{MissingAnswer, Partner};
use super::programs::{ProgramId, ProgramSpec, Role, Source};
use super::rules::{Rules, Validator};
use crate::os::RealPath;
use crate::results::{Expectation, Group, PackageLimit, Verdict, Warning};
use crate::settings::{Origin, Settings};

/// `parts` are the canonical parts of the package that were named.
pub(super) fn add_package(
    suite: &mut Suite,
    root: &Path,
    parts: &[PathBuf],
    settings: &Settings,
) -> Result<(), CaseError> {
    let name = suite.project.shown(root);
    let real_root = root.real().map_err(|error| suite.project.unreadable(root, error))?;
    // Names start with `data`, and not with `./data`.
    let base = if root == Path::new(".") { Path::new("") } else { root };
    let mut package = package::read(base, &suite.project)?;
    let is_named = |listed: &PackageCase| {
        let real = real_root.join(listed.input.strip_prefix(base).unwrap_or(&listed.input));
        parts.iter().any(|part| real.starts_with(part) || real.with_extension("") == *part)
    };
    let mut cases = cases_of(suite, &package, settings, is_named)?;
    if !cases.iter().any(|case| matches!(case.kind, CaseKind::Test)) {
        return Err(PackageError::NoCases(name).into());
    }
    if !cases.iter().any(|case| case.is_named) {
        return Err(PackageError::NoCasesNamed(name).into());
    }
    if validates(settings) && package.has_only_samples {
        return Err(PackageError::NoSecretCases(name).into());
    }
    if validates(settings) && !package.submissions.iter().any(|own| own.expected.is_accepted()) {
        package.warnings.push(Warning::NoAcceptedSubmission { package: name.clone() });
    }
    if validates(settings)
        && !package.validators.iter().any(|validator| validator.subject == Subject::Input)
        && settings.check.validator.is_none()
    {
        package.warnings.push(Warning::NoInputValidator { package: name.clone() });
    }
    let info = describe(suite, name, &package, cases.len(), settings);
    if cases.iter().any(|case| matches!(case.kind, CaseKind::ForValidators(_))) {
        let expected = Expectation::new(Expectation::OF_VALIDATORS, &[], &[]);
        suite.expectations.insert(info.validators_row.clone(), expected);
    }
    let first_group = info.group;
    suite.packages.push(info);
    suite.cases.append(&mut cases);
    suite.warnings.append(&mut package.warnings);
    suite.groups.extend(package.groups.into_iter().map(|group| Group {
        parent: group.parent.map(|parent| first_group + parent),
        requires: group.requires.iter().map(|required| first_group + required).collect(),
        ..group
    }));
    Ok(())
}

fn validates(settings: &Settings) -> bool {
    settings.solution.is_left_to_package() && !settings.choice.no_validate
}

/// The package is the next one to be added to the suite.
fn describe(
    suite: &mut Suite,
    name: String,
    package: &Package,
    cases: usize,
    settings: &Settings,
) -> PackageInfo {
    let mut accepted = Vec::new();
    let mut timed = Vec::new();
    for submission in &package.submissions {
        let expected = &submission.expected;
        let is_timed =
            expected.all_rules().any(|rule| rule.sets_time_limit && !rule.permits(Verdict::Tle));
        if is_timed || expected.is_accepted() {
            let id = add_submission(suite, submission, settings, package);
            accepted.extend(expected.is_accepted().then_some(id));
            timed.extend(is_timed.then(|| (id, expected.clone())));
        }
    }
    PackageInfo {
        group: suite.groups.len(),
        cases: suite.cases.len()..suite.cases.len() + cases,
        groups: suite.groups.len()..suite.groups.len() + package.groups.len(),
        validators_row: PackageLimit::validators_row(&name).into(),
        grader: package.grader.as_ref().map(|path| add_helper(suite, path, settings, package)),
        timing: package.timing,
        conventions: package.conventions,
        name,
        accepted,
        timed,
    }
}

fn cases_of(
    suite: &mut Suite,
    package: &Package,
    settings: &Settings,
    is_named: impl Fn(&PackageCase) -> bool,
) -> Result<Vec<Case>, CaseError> {
    let mut known: Vec<(bool, Arc<Rules>)> = Vec::new();
    let mut cases = Vec::new();
    for listed in &package.cases {
        let is_test = matches!(listed.kind, CaseKind::Test);
        if !is_test && !validates(settings) {
            continue;
        }
        let fits = |(for_tests, rules): &(bool, Arc<Rules>)| {
            *for_tests == is_test && rules.arguments == listed.arguments
        };
        let at = known.iter().position(fits).unwrap_or(known.len());
        if at == known.len() {
            known.push((is_test, Arc::new(rules_of(suite, listed, package, settings)?)));
        }
        cases.push(Case {
            is_named: is_named(listed),
            group: is_test.then_some(suite.groups.len() + listed.group),
            ..case_of(suite, listed, known[at].1.clone())
        });
    }
    Ok(cases)
}

fn rules_of(
    suite: &mut Suite,
    listed: &PackageCase,
    package: &Package,
    settings: &Settings,
) -> Result<Rules, CaseError> {
    let settings = Arc::new(settings.with(package.layers_for(listed))?);
    let data =
        listed.input.ancestors().find(|above| above.ends_with("data") || above.ends_with("tests"));
    let root = data.and_then(|data| data.with_file_name(".").real().ok()).unwrap_or_default();
    let exercise = exercise_at(suite, &settings, &root)?;
    let mut rules = Rules {
        arguments: listed.arguments.clone(),
        ..rules(suite, &settings, Some(package), exercise)?
    };
    rules.validates = validates(&settings);
    for (index, validator) in package.validators.iter().enumerate().filter(|_| rules.validates) {
        rules.validators.push(Validator {
            program: add_helper(suite, &validator.path, &settings, package),
            subject: validator.subject,
            arguments: listed.arguments.validators.get(index).cloned().unwrap_or_default(),
        });
    }
    if !matches!(listed.kind, CaseKind::Test) {
        rules.solutions.clear();
    }
    Ok(rules)
}

/// Adds what a package says beside its settings.
pub(super) fn complete_rules(rules: &mut Rules, suite: &mut Suite, package: &Package) {
    let settings = rules.settings.clone();
    rules.package = Some(suite.packages.len());
    rules.helper_limits = package.helper_limits;
    rules.least_output_limit =
        package.conventions.least_output_limit.unwrap_or(rules.least_output_limit);
    rules.validates_stored_bytes = package.conventions.validates_stored_bytes;
    rules.passes = package.passes;
    rules.scores_are_percent = package.scores_are_percent;
    if matches!(settings.origin_of("checker"), Origin::Package { .. }) {
        rules.more_checkers = package
            .more_checkers
            .iter()
            .map(|path| add_helper(suite, path, &settings, package))
            .collect();
    }
    // A package that states no limit still decides it, ahead of the user's own default.
    let is_stated = !matches!(
        settings.origin_of("time-limit"),
        Origin::WorkingFile { .. } | Origin::UserFile { .. } | Origin::Default
    );
    if package.conventions.derives_time_limit && !is_stated {
        rules.time_limit = None;
    }
}

pub(super) fn in_package(mut spec: ProgramSpec, package: Option<&Package>) -> ProgramSpec {
    let Some(package) = package else { return spec };
    if spec.role == Role::Helper {
        spec.headers = package.headers.clone();
    } else {
        spec.additions = package.additions.clone();
    }
    spec.terms = package.terms.clone();
    let Source::Path(path) = &spec.source else { return spec };
    spec.standard = package.standard_of(path);
    if let Some(submission) = package.submission_at(path) {
        spec.is_isolated = true;
        spec.prefers_pypy = package.conventions.runs_python_on_pypy;
        spec.language = spec.language.or(submission.language.clone());
        spec.entry = submission.entry.clone();
    }
    spec
}

fn add_helper(suite: &mut Suite, path: &Path, settings: &Settings, package: &Package) -> ProgramId {
    let spec = program_spec(path, Role::Helper, settings, &suite.project);
    suite.add_program(in_package(spec, Some(package)))
}

fn add_submission(
    suite: &mut Suite,
    submission: &Submission,
    settings: &Settings,
    package: &Package,
) -> ProgramId {
    let spec = program_spec(&submission.path, Role::Submission, settings, &suite.project);
    suite.add_program(in_package(spec, Some(package)))
}

/// Adds all of a package's submissions, each held to what it is filed under.
pub(super) fn add_submissions(
    suite: &mut Suite,
    settings: &Settings,
    package: &Package,
) -> Result<Vec<ProgramId>, CaseError> {
    if package.submissions.is_empty() {
        return Err(PackageError::NoSubmissions(package.manifest.clone()).into());
    }
    // No filing depends on how far past the limit a run would go, and measuring it is slow.
    let checks_margin = validates(settings) || settings.reports.strict;
    let margin = if checks_margin { package.timing.margin } else { 0.0 };
    let mut ids = Vec::new();
    for submission in &package.submissions {
        let id = add_submission(suite, submission, settings, package);
        let expected = Expectation { margin, ..submission.expected.clone() };
        suite.expectations.insert(suite.programs[id].name.clone(), expected);
        ids.push(id);
    }
    Ok(ids)
}

fn case_of(suite: &mut Suite, listed: &PackageCase, rules: Arc<Rules>) -> Case {
    let partner = match &listed.error {
        Some(error) => Partner::Error(Box::new(error.clone().into())),
        None if listed.answer.symlink_metadata().is_ok() => Partner::Answer(listed.answer.clone()),
        None => Partner::Missing(Box::new(MissingAnswer {
            path: Some(listed.answer.clone()),
            nearest: Vec::new(),
        })),
    };
    let mut case = Case {
        kind: listed.kind.clone(),
        scoring: listed.scoring,
        attachments: listed.attachments.clone().into(),
        answer_check: listed.answer_check.clone(),
        ..Case::new(listed.name(&suite.project), listed.input.clone(), partner, rules)
    };
    let output = match (&listed.kind, &listed.answer_check) {
        (
            CaseKind::ForValidators(
                DataCheck::InvalidOutput(output) | DataCheck::ValidOutput(output),
            ),
            _,
        ) => Some(output),
        (_, AnswerCheck::Must(output)) if *output != listed.answer => Some(output),
        _ => None,
    };
    let files = case.files().chain(listed.attachments.iter().map(|file| &file.path)).chain(output);
    let real_files: Vec<_> = files.map(|file| suite.project.resolve(file)).collect();
    for real in real_files {
        match real {
            Ok(real) => suite.secrets.add_file(real),
            Err(error) => _ = case.error.get_or_insert(Box::new(error.into())),
        }
    }
    case
}
