//! Turns what a search has found into cases, each with its rules and its programs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use super::case::Case;
use super::error::CaseError;
use super::file_kind::is_litter;
use super::layout::looks_like_case;
use super::model::{PackageInfo, Suite};
use super::package::{
    self, CaseArguments, Package, PackageCase, PackageError, Scoring, Submission,
};
use super::pairing::{MissingAnswer, Partner};
use super::programs::{ProgramId, ProgramSpec, Role, Source};
use super::rules::Rules;
use super::walk::{Found, FoundKind};
use crate::check::Protocol;
use crate::os;
use crate::results::Group;
use crate::settings::{Origin, Project, Resolver, Settings, normalized};
use crate::text::{Size, natural_key, shown_path};

const HELPER_TIME_LIMIT: Duration = Duration::from_secs(10);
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
    for found in found {
        let name: Arc<str> = suite.project.shown(os::path(found.name())).into();
        let folder = &folders[found.folder];
        let planned = match found.kind {
            FoundKind::Case(partner) => known
                .in_folder(suite, found.folder, || Ok(resolver.at(folder)?))
                .map(|rules| (rules, partner)),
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
            Err(error) => match known.under(suite, &resolver.base) {
                Ok(rules) => (rules, Partner::Error(error.into())),
                Err(_) => return Err(error),
            },
        };
        suite.cases.push(Case::new(name, found.path, partner, rules));
    }
    share_points(suite);
    Ok(())
}

/// Lets all cases under the same settings share one `Rules`.
#[derive(Default)]
struct KnownRules {
    by_folder: HashMap<usize, Result<Arc<Rules>, CaseError>>,
    by_settings: HashMap<*const Settings, Result<Arc<Rules>, CaseError>>,
}

impl KnownRules {
    fn in_folder(
        &mut self,
        suite: &mut Suite,
        folder: usize,
        settings: impl FnOnce() -> Result<Arc<Settings>, CaseError>,
    ) -> Result<Arc<Rules>, CaseError> {
        if let Some(known) = self.by_folder.get(&folder) {
            return known.clone();
        }
        let rules = settings().and_then(|settings| self.under(suite, &settings));
        self.by_folder.insert(folder, rules.clone());
        rules
    }

    fn under(
        &mut self,
        suite: &mut Suite,
        settings: &Arc<Settings>,
    ) -> Result<Arc<Rules>, CaseError> {
        let entry = self.by_settings.entry(Arc::as_ptr(settings));
        entry.or_insert_with(|| rules(suite, settings, None).map(Arc::new)).clone()
    }
}

/// Adds the programs that `settings` name to the suite. `package` is the next one to be added to
/// it.
pub(super) fn rules(
    suite: &mut Suite,
    settings: &Arc<Settings>,
    package: Option<&Package>,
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
        solutions: add_solutions(suite, settings, package)?,
        package: None,
        arguments: CaseArguments::default(),
        time_limit: Some(settings.limits.time_limit),
        helper_time_limit: HELPER_TIME_LIMIT,
        least_output_limit: LEAST_OUTPUT_LIMIT,
        settings: settings.clone(),
    };
    if let Some(package) = package {
        rules.package = Some(suite.packages.len());
        rules.helper_time_limit = package.helper_time_limit.unwrap_or(HELPER_TIME_LIMIT);
        rules.least_output_limit =
            package.conventions.least_output_limit.unwrap_or(LEAST_OUTPUT_LIMIT);
        // A package that states no limit still decides it, ahead of the user's own default.
        let is_stated =
            !matches!(settings.origin_of("time-limit"), Origin::UserFile { .. } | Origin::Default);
        if package.conventions.derives_time_limit && !is_stated {
            rules.time_limit = None;
        }
    }
    if rules.interactor.is_some() {
        if rules.solutions.is_empty() || rules.input_file().is_some() {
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
    ProgramSpec {
        name: project.shown(&path).into(),
        source: Source::Path(path),
        role,
        is_isolated: matches!(role, Role::Student | Role::Submission),
        language: if is_the_users { settings.solution.language.clone() } else { None },
        languages: settings.languages.clone(),
        debug: settings.solution.debug && (is_the_users || role == Role::Submission),
        prefers_pypy: false,
        additions: None,
        graders: if role == Role::Helper { Vec::new() } else { settings.solution.grader.clone() },
        headers: None,
    }
}

fn in_package(mut spec: ProgramSpec, package: Option<&Package>) -> ProgramSpec {
    let Some(package) = package else { return spec };
    if spec.role == Role::Helper {
        spec.headers = package.headers.clone();
    } else {
        spec.additions = package.additions.clone();
    }
    let is_submission =
        matches!(&spec.source, Source::Path(path) if package.holds_submission(path));
    spec.is_isolated |= is_submission;
    spec.prefers_pypy = is_submission && package.conventions.runs_python_on_pypy;
    spec
}

fn add_solutions(
    suite: &mut Suite,
    settings: &Settings,
    package: Option<&Package>,
) -> Result<Vec<ProgramId>, CaseError> {
    let named = &settings.solution;
    if let Some(package) = package
        && !named.names_a_solution()
        && named.problem.is_none()
    {
        return add_submissions(suite, settings, package);
    }
    let spec = |path: &Path, role| program_spec(path, role, settings, &suite.project);
    let mut specs = Vec::from_iter(named.solution.iter().map(|path| spec(path, Role::Solution)));
    for command in &named.command {
        specs.push(spec(Path::new(""), Role::Solution).with_command(command.clone()));
    }
    if let Some(class) = &named.solutions {
        for name in students(class, &suite.project)? {
            specs.push(ProgramSpec {
                name: shown_path(&name).into(),
                ..spec(&class.join(name), Role::Student)
            });
        }
    }
    let mut ids = Vec::new();
    for spec in specs {
        let id = suite.add_program(in_package(spec, package));
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

/// The names of the files and folders in a class that are solutions.
fn students(class: &Path, project: &Project) -> Result<Vec<PathBuf>, CaseError> {
    let entries = std::fs::read_dir(class).map_err(|error| project.unreadable(class, error))?;
    let mut names = Vec::from_iter(entries.flatten().map(|entry| PathBuf::from(entry.file_name())));
    names.retain(|name| {
        let is_case = class.join(name).is_file() && looks_like_case(name);
        !is_case && !is_litter(name.as_os_str().as_encoded_bytes()) && name != "gavel.toml"
    });
    names.sort_by_cached_key(|name| natural_key(name.as_os_str().as_encoded_bytes()));
    if names.is_empty() { Err(CaseError::EmptyClass(project.shown(class))) } else { Ok(names) }
}

/// Adds all of a package's submissions, each held to what it is filed under.
fn add_submissions(
    suite: &mut Suite,
    settings: &Settings,
    package: &Package,
) -> Result<Vec<ProgramId>, CaseError> {
    if let Some(error) = &package.submissions_refused {
        return Err(error.clone().into());
    }
    if package.submissions.is_empty() {
        return Err(PackageError::NoSubmissions(package.manifest.clone()).into());
    }
    let mut ids = Vec::new();
    for submission in &package.submissions {
        let id = add_submission(suite, submission, settings, package);
        suite.expectations.insert(suite.programs[id].name.clone(), submission.expected.clone());
        ids.push(id);
    }
    Ok(ids)
}

fn add_submission(
    suite: &mut Suite,
    submission: &Submission,
    settings: &Settings,
    package: &Package,
) -> ProgramId {
    let spec = program_spec(&submission.path, Role::Submission, settings, &suite.project);
    suite.add_program(in_package(
        ProgramSpec { language: submission.language.clone(), ..spec },
        Some(package),
    ))
}

/// `parts` are the canonical parts of the package that were named.
fn add_package(
    suite: &mut Suite,
    root: &Path,
    parts: &[PathBuf],
    settings: &Settings,
) -> Result<(), CaseError> {
    let name = suite.project.shown(root);
    let real_root = root.canonicalize().map_err(|error| suite.project.unreadable(root, error))?;
    // Names start with `data`, and not with `./data`.
    let base = if root == Path::new(".") { Path::new("") } else { root };
    let mut package = package::read(base, &suite.project)?;
    let first_group = suite.groups.len();
    let mut known: Vec<Arc<Rules>> = Vec::new();
    let mut cases = Vec::new();
    for listed in &package.cases {
        let at = known
            .iter()
            .position(|rules| rules.arguments == listed.arguments)
            .unwrap_or(known.len());
        if at == known.len() {
            let settings = Arc::new(settings.with(package.layers_for(listed))?);
            known.push(Arc::new(Rules {
                arguments: listed.arguments.clone(),
                ..rules(suite, &settings, Some(&package))?
            }));
        }
        let real = real_root.join(listed.input.strip_prefix(base).unwrap_or(&listed.input));
        cases.push(Case {
            is_named: parts
                .iter()
                .any(|part| real.starts_with(part) || real.with_extension("") == *part),
            group: Some(first_group + listed.group),
            scoring: listed.scoring,
            ..package_case(suite, listed, known[at].clone())
        });
    }
    if cases.is_empty() {
        return Err(PackageError::NoCases(name).into());
    }
    if !cases.iter().any(|case| case.is_named) {
        return Err(PackageError::NoCasesNamed(name).into());
    }
    suite.cases.append(&mut cases);
    let accepted =
        package.submissions.iter().filter(|submission| submission.expected.is_accepted());
    let accepted =
        accepted.map(|submission| add_submission(suite, submission, settings, &package)).collect();
    suite.packages.push(PackageInfo {
        name,
        group: first_group,
        timing: package.timing,
        conventions: package.conventions,
        accepted,
    });
    suite.warnings.append(&mut package.warnings);
    suite.groups.extend(package.groups.into_iter().map(|group| Group {
        parent: group.parent.map(|parent| first_group + parent),
        requires: group.requires.iter().map(|required| first_group + required).collect(),
        ..group
    }));
    Ok(())
}

fn package_case(suite: &mut Suite, listed: &PackageCase, rules: Arc<Rules>) -> Case {
    let partner = if listed.answer.symlink_metadata().is_ok() {
        Partner::Answer(listed.answer.clone())
    } else {
        Partner::Missing(Box::new(MissingAnswer {
            path: Some(listed.answer.clone()),
            nearest: Vec::new(),
        }))
    };
    let name = suite.project.shown(&normalized(&listed.input.with_extension("")));
    let mut case = Case::new(name.into(), listed.input.clone(), partner, rules);
    let real_files: Vec<_> = case.files().map(|file| suite.project.resolve(file)).collect();
    for real in real_files {
        match real {
            Ok(real) => suite.secrets.add_file(real),
            Err(error) => _ = case.error.get_or_insert(Box::new(error.into())),
        }
    }
    case
}

/// Splits each `points` evenly among its cases. In a class with none, each case is worth one.
fn share_points(suite: &mut Suite) {
    let mut counts: HashMap<Origin, f64> = HashMap::default();
    for (_, origin) in suite.cases.iter().filter_map(|case| case.rules.settings.points.as_ref()) {
        *counts.entry(origin.clone()).or_default() += 1.0;
    }
    for case in &mut suite.cases {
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
