//! Turns what a search has found into cases, each with its rules and its programs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::case::{Case, CaseKind};
use super::class::{Class, Exercise};
use super::error::CaseError;
use crate::format::Format;

use super::from_package::{add_package, add_submissions, complete_rules, in_package};

use super::model::Suite;
use super::package::{CaseArguments, HelperLimits, Package, Scoring};
use super::pairing::Partner;
use super::programs::{ProgramId, ProgramSpec, Role, Source};
use super::rules::Rules;
use super::walk::{Found, FoundKind};
use crate::check::Protocol;
use crate::os;
use crate::results::Warning;
use crate::settings::{Origin, Project, Resolver, Settings, normalized};
use crate::text::{Size, read_text};

const LEAST_OUTPUT_LIMIT: Size = Size::mib(64);

/// Fills `suite` with `found`, which is in report order. `folders` are those that it refers to.
pub(super) fn add_cases(
    suite: &mut Suite,
    found: Vec<Found>,
    folders: &[PathBuf],
    resolver: &mut Resolver,
) -> Result<(), CaseError> {
    let mut known = KnownRules::default();
    suite.cases.reserve(found.len());
    let has_packages = found.iter().any(|found| matches!(found.kind, FoundKind::Package { .. }));
    let mut loose = Vec::new();
    for found in found {
        let name: Arc<str> = suite.project.shown(os::path(found.name())).into();
        let folder = &folders[found.folder];
        let is_package = matches!(found.kind, FoundKind::Package { .. });
        let planned = match found.kind {
            FoundKind::Case(partner) => {
                known.in_folder(suite, found.folder, folder, resolver).map(|rules| (rules, partner))
            }
            FoundKind::Package { parts } => {
                let settings = resolver.at(folder).map_err(CaseError::from);
                match settings
                    .and_then(|settings| add_package(suite, &found.path, &parts, &settings))
                {
                    Ok(()) => continue,
                    Err(error) => Err(error),
                }
            }
        };
        let (rules, partner) = match planned {
            Ok(planned) => planned,
            // A case whose own settings are broken still needs rules, to be reported as a JE.
            Err(error) => match known.under(suite, &resolver.base, None) {
                Ok(rules) => (rules, Partner::Error(error.into())),
                Err(_) => return Err(error),
            },
        };
        let mut case = Case::new(name, found.path, partner, rules);
        if is_package {
            case.kind = CaseKind::UnreadPackage;
        }
        // Among packages, these are rather what a generator has left than inputs of a built-in
        // solver.
        let is_unclaimed = || case.rules.solutions.is_empty() && case.problem().is_none();
        if has_packages && !is_package && is_unclaimed() {
            loose.push(case.name);
        } else {
            suite.cases.push(case);
        }
    }
    suite.warnings.extend(
        loose.first().map(|example| Warning::LooseCases {
            count: loose.len(),
            example: example.to_string(),
        }),
    );
    for case in suite.cases.iter_mut().filter(|case| case.awaits_a_player()) {
        case.error.get_or_insert(CaseError::NobodyToTalkTo.into());
    }
    share_points(suite);
    Ok(())
}

/// Lets all cases under the same settings share one `Rules`.
#[derive(Default)]
struct KnownRules {
    by_folder: HashMap<usize, Result<Arc<Rules>, CaseError>>,
    by_settings: HashMap<RulesKey, Result<Arc<Rules>, CaseError>>,
}

/// The addresses of the settings and of the exercise.
type RulesKey = (*const Settings, Option<*const Exercise>);

impl KnownRules {
    fn in_folder(
        &mut self,
        suite: &mut Suite,
        index: usize,
        folder: &Path,
        resolver: &mut Resolver,
    ) -> Result<Arc<Rules>, CaseError> {
        if let Some(known) = self.by_folder.get(&index) {
            return known.clone();
        }
        let rules = resolver.at(folder).map_err(CaseError::from).and_then(|settings| {
            let exercise = exercise_at(suite, &settings, folder)?;
            self.under(suite, &settings, exercise)
        });
        self.by_folder.insert(index, rules.clone());
        rules
    }

    fn under(
        &mut self,
        suite: &mut Suite,
        settings: &Arc<Settings>,
        exercise: Option<Arc<Exercise>>,
    ) -> Result<Arc<Rules>, CaseError> {
        let entry =
            self.by_settings.entry((Arc::as_ptr(settings), exercise.as_ref().map(Arc::as_ptr)));
        entry.or_insert_with(|| rules(suite, settings, None, exercise).map(Arc::new)).clone()
    }
}

/// The class that `settings` name, if any. It is read once.
fn class_of<'a>(
    suite: &'a mut Suite,
    settings: &Settings,
) -> Result<Option<&'a mut Class>, CaseError> {
    let Some(path) = &settings.solution.solutions else { return Ok(None) };
    if !suite.classes.contains_key(path) {
        let class = Class::read(path, settings, suite)?;
        suite.classes.insert(path.clone(), class);
    }
    Ok(suite.classes.get_mut(path))
}

/// `folder` holds cases, and is absolute.
pub(super) fn exercise_at(
    suite: &mut Suite,
    settings: &Settings,
    folder: &Path,
) -> Result<Option<Arc<Exercise>>, CaseError> {
    let top = suite.project.top().to_owned();
    Ok(class_of(suite, settings)?.and_then(|class| class.exercise_at(folder, settings, &top)))
}

/// Adds the programs that `settings` name to the suite. `package` is the next one to be added to
/// it.
pub(super) fn rules(
    suite: &mut Suite,
    settings: &Arc<Settings>,
    package: Option<&Package>,
    exercise: Option<Arc<Exercise>>,
) -> Result<Rules, CaseError> {
    let mut add = |path: &Option<PathBuf>, role| {
        let spec = program_spec(path.as_ref()?, role, settings, &suite.project);
        Some(suite.add_program(in_package(spec, package)))
    };
    let mut rules = Rules {
        reference: add(&settings.solution.reference, Role::Reference),
        checker: add(&settings.check.checker, Role::Helper),
        interactor: add(&settings.check.interactor, Role::Helper),
        validator: add(&settings.check.validator, Role::Helper),
        format: settings
            .check
            .format
            .as_deref()
            .map(|file| read_format(file, &suite.project))
            .transpose()?,
        exercise: exercise.as_ref().and_then(|exercise| exercise.name.clone()),
        solutions: add_solutions(suite, settings, package, exercise)?,
        package: None,
        arguments: CaseArguments::default(),
        time_limit: Some(settings.limits.time_limit),
        helper_limits: HelperLimits::default(),
        more_checkers: Vec::new(),
        validates: false,
        validators: Vec::new(),
        validates_stored_bytes: false,
        passes: 1,
        scores_are_percent: false,
        least_output_limit: LEAST_OUTPUT_LIMIT,
        settings: settings.clone(),
    };
    if let Some(package) = package {
        complete_rules(&mut rules, suite, package);
    }
    if rules.interactor.is_some() {
        if rules.input_file().is_some() {
            return Err(CaseError::NobodyToTalkTo);
        }
        if settings.check.protocol == Protocol::Cms {
            return Err(CaseError::CmsInteractor);
        }
    }
    Ok(rules)
}

pub fn program_spec(
    path: &Path,
    role: Role,
    settings: &Settings,
    project: &Project,
) -> ProgramSpec {
    let path = normalized(path);
    let is_the_users = matches!(role, Role::Solution | Role::Student);
    let is_judged = is_the_users || role == Role::Submission;
    ProgramSpec {
        name: project.shown(&path).into(),
        source: Source::Path(path),
        role,
        is_isolated: matches!(role, Role::Student | Role::Submission),
        student: None,
        exercise: None,
        language: if is_the_users { settings.solution.language.clone() } else { None },
        languages: settings.languages.clone(),
        debug: is_judged && settings.solution.debug,
        local: is_judged && (settings.solution.local || settings.solution.debug),
        prefers_pypy: false,
        additions: None,
        graders: if role == Role::Helper { Vec::new() } else { settings.solution.grader.clone() },
        headers: None,
        entry: None,
        standard: None,
        terms: Arc::default(),
    }
}

fn add_solutions(
    suite: &mut Suite,
    settings: &Settings,
    package: Option<&Package>,
    exercise: Option<Arc<Exercise>>,
) -> Result<Vec<ProgramId>, CaseError> {
    let named = &settings.solution;
    if let Some(package) = package
        && named.is_left_to_package()
    {
        return add_submissions(suite, settings, package);
    }
    let students = class_of(suite, settings)?.map(|class| class.students.clone());
    let spec = |path: &Path, role| program_spec(path, role, settings, &suite.project);
    let mut specs = Vec::from_iter(named.solution.iter().map(|path| spec(path, Role::Solution)));
    for command in &named.command {
        specs.push(spec(Path::new(""), Role::Solution).with_command(command.clone()));
    }
    for student in students.into_iter().flatten() {
        let own = spec(&student.parts[0].path, Role::Student);
        specs.push(ProgramSpec {
            name: student.row.clone(),
            student: Some(student),
            exercise: exercise.clone(),
            ..own
        });
    }
    let mut seen = HashSet::default();
    let ids = specs.into_iter().map(|spec| suite.add_program(in_package(spec, package)));
    Ok(ids.filter(|id| seen.insert(*id)).collect())
}

/// Splits each `points` evenly among its cases. In a class with none, each case is worth one.
fn share_points(suite: &mut Suite) {
    let mut counts: HashMap<Origin, f64> = HashMap::default();
    for (_, origin) in suite.cases.iter().filter_map(|case| case.rules.settings.points.as_ref()) {
        *counts.entry(origin.clone()).or_default() += 1.0;
    }
    for case in
        suite.cases.iter_mut().filter(|case| !matches!(case.kind, CaseKind::ForValidators(_)))
    {
        let has_own_scores =
            case.group.is_some_and(|group| suite.groups[group].aggregate.is_some());
        let settings = &case.rules.settings;
        let share = match &settings.points {
            _ if has_own_scores => continue,
            Some((points, origin)) => points / counts[origin],
            None if !counts.is_empty() => 0.0,
            None if settings.solution.solutions.is_some() => 1.0,
            None => continue,
        };
        case.scoring = Scoring::Share(share);
        case.group = None;
    }
}

fn read_format(file: &Path, project: &Project) -> Result<Format, CaseError> {
    let real = project.resolve(file)?;
    let text = read_text(&real).map_err(|error| project.unreadable(file, error))?;
    Format::parse(&text).map_err(|cause| CaseError::Format { file: project.shown(file), cause })
}
