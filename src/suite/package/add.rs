//! What the package formats have in common, and how it joins a suite.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{kattis, polygon};
use crate::results::{Expectation, Group};
use crate::settings::{CompareOptions, Layer, Options, Project, Settings, normalized};
use crate::suite::{
    Case, FileKind, MissingAnswer, PackageInfo, ProgramId, ProgramSpec, Role, Rules, Suite, Timing,
    Worth,
};

pub struct Package {
    /// The file that most of `options` come from.
    pub(super) origin: PathBuf,
    /// The file that the time limit comes from, if that is another.
    pub(super) time_limit_origin: Option<PathBuf>,
    pub(super) options: Options,
    pub(super) cases: Vec<PackageCase>,
    /// The first is the root.
    pub(super) groups: Vec<Group>,
    pub(super) submissions: Vec<Submission>,
    /// Why the submissions cannot be held to their verdicts. It does not matter under `-s`.
    pub(super) submissions_refused: Option<String>,
    pub(super) timing: Timing,
    pub(super) warnings: Vec<String>,
    pub is_kattis: bool,
    pub tool_time_limit: Option<Duration>,
    pub additions: Option<PathBuf>,
    pub headers: Option<PathBuf>,
}

pub(super) struct PackageCase {
    pub input: PathBuf,
    pub answer: PathBuf,
    pub group: usize,
    pub worth: Worth,
    pub arguments: Arguments,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Arguments {
    pub checker: Vec<String>,
    pub solution: Vec<String>,
}

pub(super) struct Submission {
    pub path: PathBuf,
    pub language: Option<String>,
    pub expected: Expectation,
}

pub fn is_package(folder: &Path) -> bool {
    folder.join(kattis::MANIFEST).exists() && folder.join("data").exists()
        || folder.join(polygon::MANIFEST).exists()
}

/// Whether `path` is the package or a part of its test data, and not a folder of other cases.
pub fn keeps_cases_at(root: &Path, path: &Path) -> bool {
    root == path || ["data", "tests"].iter().any(|name| path.starts_with(root.join(name)))
}

/// A warning, if a file among a package's cases is neither theirs nor something that goes with them.
pub(super) fn stray_warning(path: &Path, project: &Project) -> Option<String> {
    const COMPANIONS: [&str; 7] =
        ["ans", "out", "desc", "hint", "interaction", "statement", "download"];
    let is_companion = path
        .extension()
        .is_some_and(|extension| COMPANIONS.iter().any(|known| extension == *known));
    let is_stray = !is_companion && path.is_file() && FileKind::of(path) == FileKind::Data;
    is_stray.then(|| {
        format!("{} is not a test case of the package, so it was not judged", project.shown(path))
    })
}

impl Package {
    pub fn holds_submission(&self, path: &Path) -> bool {
        self.submissions.iter().any(|submission| normalized(&submission.path) == path)
    }

    fn submission(
        &self,
        submission: &Submission,
        suite: &mut Suite,
        settings: &Settings,
    ) -> ProgramId {
        let spec = suite.spec(&submission.path, Role::Submission, settings, Some(self));
        suite.expectations.insert(spec.name.clone(), submission.expected.clone());
        suite.add_program(ProgramSpec { language: submission.language.clone(), ..spec })
    }

    pub fn submissions_to_judge(
        &self,
        suite: &mut Suite,
        settings: &Settings,
    ) -> Result<Vec<ProgramId>, String> {
        match &self.submissions_refused {
            Some(cause) => Err(cause.clone()),
            None if self.submissions.is_empty() => Err(format!(
                "{}: the package has no submissions; name a solution with -s",
                suite.project.shown(&self.origin)
            )),
            None => Ok(self
                .submissions
                .iter()
                .map(|submission| self.submission(submission, suite, settings))
                .collect()),
        }
    }
}

impl Suite {
    /// `parts` are the canonical parts of the package that were named; an empty path is all of it.
    pub(in crate::suite) fn add_package(
        &mut self,
        root: &Path,
        parts: &[PathBuf],
        settings: &Settings,
    ) -> Result<(), String> {
        let read = if root.join(kattis::MANIFEST).exists() { kattis::read } else { polygon::read };
        let base = if root == Path::new(".") { Path::new("") } else { root };
        let mut package = read(base, &self.project)?;
        let name = self.project.shown(root);
        if package.cases.is_empty() {
            return Err(format!("{name}: the package has no test cases"));
        }
        let (index, first_group) = (self.packages.len(), self.groups.len());
        let mut known: Vec<(&Arguments, Arc<Rules>)> = Vec::new();
        let mut cases = Vec::new();
        let real_root = root.canonicalize().map_err(|error| format!("{name}: {error}"))?;
        for case in &package.cases {
            let rules = match known.iter().find(|(arguments, _)| **arguments == case.arguments) {
                Some((_, rules)) => rules.clone(),
                None => Arc::new(self.package_rules(&package, index, &case.arguments, settings)?),
            };
            if Arc::strong_count(&rules) == 1 {
                known.push((&case.arguments, rules.clone()));
            }
            let answer =
                Some(case.answer.clone()).filter(|answer| answer.symlink_metadata().is_ok());
            let fault = std::iter::once(&case.input).chain(&answer).find_map(|path| {
                self.project.resolve(path).map(|real| self.secrets.add_file(real)).err()
            });
            let real = real_root.join(case.input.strip_prefix(base).unwrap_or(&case.input));
            cases.push(Case {
                name: self.project.shown(&normalized(&case.input.with_extension(""))).into(),
                is_named: parts
                    .iter()
                    .any(|part| real.starts_with(part) || real.with_extension("") == *part),
                input: case.input.clone(),
                missing_answer: answer.is_none().then(|| {
                    Box::new(MissingAnswer { path: Some(case.answer.clone()), nearest: Vec::new() })
                }),
                answer,
                fault,
                rules,
                group: Some(first_group + case.group),
                worth: case.worth,
                is_hidden: false,
            });
        }
        if !cases.iter().any(|case| case.is_named) {
            return Err(format!(
                "{name}: no test case of the package lies under the path that was named"
            ));
        }
        self.cases.append(&mut cases);
        let judged = self.expectations.clone();
        let accepted =
            package.submissions.iter().filter(|submission| submission.expected.is_accepted());
        let accepted =
            accepted.map(|submission| package.submission(submission, self, settings)).collect();
        // A submission named with -s is judged like any other solution.
        self.expectations = judged;
        self.packages.push(PackageInfo {
            name,
            group: first_group,
            timing: package.timing,
            accepted,
            is_kattis: package.is_kattis,
        });
        self.warnings.append(&mut package.warnings);
        self.groups.extend(package.groups.into_iter().map(|group| Group {
            parent: group.parent.map(|parent| first_group + parent),
            requires: group.requires.iter().map(|required| first_group + required).collect(),
            ..group
        }));
        Ok(())
    }

    fn package_rules(
        &mut self,
        package: &Package,
        index: usize,
        arguments: &Arguments,
        settings: &Settings,
    ) -> Result<Rules, String> {
        let origin = self.project.shown(&package.origin);
        let mut options = package.options.clone();
        if package.is_kattis
            && options.check.checker.is_none()
            && options.check.interactor.is_none()
        {
            options.check.comparison = CompareOptions::of_kattis_flags(&arguments.checker)
                .map_err(|cause| format!("{origin}: {cause}"))?;
        }
        let mut settings = settings.clone();
        if let Some(file) = &package.time_limit_origin {
            let only_time = crate::settings::LimitOptions {
                time_limit: options.limits.time_limit,
                ..Default::default()
            };
            settings = settings.with_package(Layer {
                origin: self.project.shown(file),
                options: Options { limits: only_time, ..Options::default() },
                ..Layer::default()
            });
        }
        let switched_off =
            if package.is_kattis { vec!["ignore-case".to_owned()] } else { Vec::new() };
        let mut rules = self.rules(
            &settings.with_package(Layer { origin, folder: None, options, switched_off }),
            Some((index, package)),
        )?;
        (rules.checker_arguments, rules.solution_arguments) =
            (arguments.checker.clone(), arguments.solution.clone());
        Ok(rules)
    }
}
