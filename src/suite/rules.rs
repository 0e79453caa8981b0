//! Turns the settings in force into the rules by which a case is judged.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::describe::Setting;
use super::package::Package;
use super::{HideGlob, ProgramId, ProgramSpec, Role, Source, Suite, layout};
use crate::check::{Comparison, Protocol, ScoreUnit};
use crate::problems::Problem;
use crate::settings::{Options, Settings, SolutionOptions, normalized};
use crate::text::{Size, natural_key, shown_path};

const TIME_LIMIT: Duration = Duration::from_secs(2);
const TOOL_TIME_LIMIT: Duration = Duration::from_secs(10);
const MEMORY_LIMIT: Size = Size::mib(512);
const OUTPUT_LIMIT: Size = Size::mib(64);
const KATTIS_OUTPUT_LIMIT: Size = Size::mib(8);

#[derive(Clone, Debug)]
pub struct Rules {
    /// With none, a built-in solver is the solution.
    pub solutions: Vec<ProgramId>,
    pub problem: Option<Problem>,
    pub reference: Option<ProgramId>,
    pub checker: Option<ProgramId>,
    pub interactor: Option<ProgramId>,
    pub validator: Option<ProgramId>,
    pub protocol: Protocol,
    pub score_unit: ScoreUnit,
    /// For a checker, interactor or validator.
    pub tool_time_limit: Duration,
    pub checker_arguments: Vec<String>,
    pub solution_arguments: Vec<String>,
    /// `None` where it is derived from a package's accepted submissions.
    pub time_limit: Option<Duration>,
    pub memory_limit: Size,
    pub(super) output_limit: Option<Size>,
    /// Without a stated limit, the larger of this and twice the answer.
    pub(super) least_output_limit: Size,
    pub comparison: Comparison,
    /// The files that stand in for standard input and output.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub raw_input: bool,
    pub(super) hide: Vec<HideGlob>,
    pub package: Option<usize>,
    pub(super) is_class: bool,
    /// What the folder's cases are worth together, and the file that says so.
    pub(super) points: Option<(f64, String)>,
    /// Every setting in force, for `gavel list`.
    pub described: Vec<Setting>,
}

impl Rules {
    pub fn output_limit(&self, answer_size: u64) -> Size {
        self.output_limit.unwrap_or(self.least_output_limit.max(Size::new(2 * answer_size)))
    }

    pub fn origin_of(&self, key: &str) -> &str {
        self.described
            .iter()
            .find(|setting| setting.key == key)
            .map_or("default", |setting| &setting.origin)
    }

    /// The programs that take part, other than the solutions.
    pub fn helpers(&self) -> impl Iterator<Item = ProgramId> {
        [self.reference, self.checker, self.interactor, self.validator].into_iter().flatten()
    }
}

impl Suite {
    /// `package` comes with its index.
    pub(super) fn rules(
        &mut self,
        settings: &Settings,
        package: Option<(usize, &Package)>,
    ) -> Result<Rules, String> {
        let (index, package) = package.unzip();
        let is_kattis = package.is_some_and(|package| package.is_kattis);
        let mut tool = |role, path: fn(&Options) -> Option<&PathBuf>| {
            settings
                .get(path)
                .map(|path| self.add_program(self.spec(path, role, settings, package)))
        };
        let file = |index: usize| {
            settings
                .get(|o| o.check.file_io.as_ref())
                .map(|names| names[index].clone())
                .filter(|name| !name.is_empty())
        };
        let named = settings.get(|o| o.solution.names_a_solution().then_some(&o.solution));
        let mut rules = Rules {
            reference: tool(Role::Reference, |o| o.solution.reference.as_ref()),
            checker: tool(Role::Tool, |o| o.check.checker.as_ref()),
            interactor: tool(Role::Tool, |o| o.check.interactor.as_ref()),
            validator: tool(Role::Tool, |o| o.check.validator.as_ref()),
            solutions: match (named, package) {
                (Some(named), _) => self.named_solutions(named, settings, package)?,
                (None, Some(package)) if settings.get(|o| o.solution.problem).is_none() => {
                    package.submissions_to_judge(self, settings)?
                }
                (None, _) => Vec::new(),
            },
            problem: settings.get(|o| o.solution.problem),
            protocol: settings.get(|o| o.check.protocol).unwrap_or_default(),
            score_unit: settings.get(|o| o.check.score_unit).unwrap_or_default(),
            tool_time_limit: package
                .and_then(|package| package.tool_time_limit)
                .unwrap_or(TOOL_TIME_LIMIT),
            checker_arguments: Vec::new(),
            solution_arguments: Vec::new(),
            // A package that states no limit still decides it, ahead of the user's own default.
            time_limit: match is_kattis {
                true => settings
                    .layers()
                    .take(settings.layers().count() - 1)
                    .find_map(|layer| layer.options.limits.time_limit),
                false => Some(settings.get(|o| o.limits.time_limit).unwrap_or(TIME_LIMIT)),
            },
            memory_limit: settings.get(|o| o.limits.memory_limit).unwrap_or(MEMORY_LIMIT),
            output_limit: settings.get(|o| o.limits.output_limit),
            least_output_limit: if is_kattis { KATTIS_OUTPUT_LIMIT } else { OUTPUT_LIMIT },
            comparison: settings.comparison(),
            input_file: file(0),
            output_file: file(1),
            raw_input: settings.switch("raw-input", |o| o.check.raw_input).is_some(),
            hide: hide_globs(settings).map_err(|error| error.to_string())?,
            package: index,
            is_class: named.is_some_and(|named| named.solutions.is_some()),
            points: settings.find(|o| o.points).map(|(points, origin)| (points, origin.to_owned())),
            described: Vec::new(),
        };
        if rules.interactor.is_some() && (rules.solutions.is_empty() || rules.input_file.is_some())
        {
            return Err(
                "an interactor needs a solution (-s) that talks on standard input and output"
                    .to_owned(),
            );
        }
        if rules.interactor.is_some() && rules.protocol == Protocol::Cms {
            return Err(
                "--protocol cms is for checkers; an interactor must follow testlib or kattis"
                    .to_owned(),
            );
        }
        rules.described = self.describe(&rules, settings);
        Ok(rules)
    }

    /// The rules for cases that have no files, with the settings of the working folder.
    pub fn rules_here(&mut self) -> Result<Rules, String> {
        self.rules(&self.settings.clone(), None)
    }

    pub fn spec(
        &self,
        path: &Path,
        role: Role,
        settings: &Settings,
        package: Option<&Package>,
    ) -> ProgramSpec {
        let is_judged = matches!(role, Role::Solution | Role::Student | Role::Submission);
        let path = normalized(path);
        ProgramSpec {
            name: self.project.shown(&path).into(),
            prefers_pypy: package
                .is_some_and(|package| package.is_kattis && package.holds_submission(&path)),
            source: Source::Path(path),
            role,
            language: settings
                .get(|o| o.solution.language.clone())
                .filter(|_| is_judged && role != Role::Submission),
            languages: Arc::new(settings.languages()),
            debug: is_judged && settings.switch("debug", |o| o.solution.debug).is_some(),
            additions: package
                .and_then(|package| package.additions.clone())
                .filter(|_| role != Role::Tool),
            headers: package
                .and_then(|package| package.headers.clone())
                .filter(|_| role == Role::Tool),
        }
    }

    fn named_solutions(
        &mut self,
        named: &SolutionOptions,
        settings: &Settings,
        package: Option<&Package>,
    ) -> Result<Vec<ProgramId>, String> {
        let spec = |path: &Path, role| self.spec(path, role, settings, package);
        let mut specs: Vec<_> =
            named.solution.iter().map(|path| spec(path, Role::Solution)).collect();
        specs.extend(named.command.iter().map(|command| ProgramSpec {
            name: shell_words::join(&command.words).into(),
            source: Source::Command(command.clone()),
            ..spec(Path::new(""), Role::Solution)
        }));
        if let Some(class) = &named.solutions {
            let entries = std::fs::read_dir(class)
                .map_err(|error| format!("{}: {error}", self.project.shown(class)))?;
            let mut names: Vec<_> = entries.flatten().map(|entry| entry.file_name()).collect();
            names.retain(|name| {
                !super::is_litter(name.as_encoded_bytes())
                    && name != "gavel.toml"
                    && !(class.join(name).is_file() && layout::looks_like_case(Path::new(name)))
            });
            names.sort_by_cached_key(|name| natural_key(name.as_encoded_bytes()));
            if names.is_empty() {
                return Err(format!("{} holds no solutions", self.project.shown(class)));
            }
            specs.extend(names.iter().map(|name| ProgramSpec {
                name: shown_path(Path::new(name)).into(),
                ..spec(&class.join(name), Role::Student)
            }));
        }
        let mut ids = Vec::new();
        for id in specs.into_iter().map(|spec| self.add_program(spec)) {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        Ok(ids)
    }
}

fn hide_globs(settings: &Settings) -> anyhow::Result<Vec<HideGlob>> {
    let users_own = settings.layers().count() - 1;
    let mut globs = Vec::new();
    for (index, layer) in settings.layers().enumerate() {
        for text in &layer.options.reports.hide {
            globs.push(HideGlob::of_layer(text, layer, index == users_own)?);
        }
    }
    Ok(globs)
}
