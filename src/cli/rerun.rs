//! Spells out the command that judges one case again.

use std::path::Path;

use super::targets::Targets;
use crate::judge::Task;
use crate::os::{self, RealPath};
use crate::settings::Assignment;
use crate::suite::{ProgramId, Role, Source, Suite};
use crate::text::shown_path;

pub(super) struct Rerun {
    /// The flags that name solutions, and the sources that were given as paths.
    solutions: Vec<String>,
    /// The other flags that bear on a verdict.
    flags: Vec<String>,
    places: Vec<String>,
}

impl Rerun {
    pub fn new(targets: &Targets) -> Rerun {
        let mut rerun = Rerun {
            solutions: targets.sources.iter().map(|path| as_argument(path)).collect(),
            flags: Vec::new(),
            places: targets.places.iter().map(|path| as_argument(path)).collect(),
        };
        for flag in &targets.flags {
            if flag.names_a_solution() {
                rerun.solutions.extend(flag.shown_argv());
            } else if flag.bears_on_verdicts() {
                rerun.flags.extend(flag.shown_argv());
            }
        }
        rerun
    }

    pub fn of_task(&self, suite: &Suite, task: &Task) -> String {
        let case = &suite.cases[task.case];
        // Settings and packages are looked for above a case only inside the project.
        let is_inside = suite.project.archive_of(&case.input).is_none()
            && case.input.real().is_ok_and(|real| real.starts_with(suite.project.top()));
        let place = match is_inside || self.places.is_empty() {
            true => vec![as_argument(&case.input)],
            false => {
                [&self.places[..], &["--filter".to_owned(), globset::escape(&case.name)]].concat()
            }
        };
        let only = if case.rules.solutions.len() > 1 { task.solution } else { None };
        self.command(suite, only, &place)
    }

    /// With `only`, that solution stands in for all that were named.
    pub fn command(&self, suite: &Suite, only: Option<ProgramId>, rest: &[String]) -> String {
        format!("gavel {}", self.arguments(suite, only, rest))
    }

    pub fn arguments(&self, suite: &Suite, only: Option<ProgramId>, rest: &[String]) -> String {
        let solutions = match only.map(|id| &suite.programs[id]) {
            // Named with `-s`, it would be the user's own solution, and could read more.
            Some(spec) if spec.role == Role::Student => {
                [self.solutions.clone(), Assignment::new("only", &*spec.name).shown_argv()].concat()
            }
            Some(spec) => match &spec.source {
                Source::Path(path) if suite.project.archive_of(path).is_none() => {
                    vec!["-s".to_owned(), as_argument(path)]
                }
                Source::Command(command) if command.folder.as_os_str().is_empty() => {
                    vec!["-c".to_owned(), spec.name.to_string()]
                }
                _ => self.solutions.clone(),
            },
            None => self.solutions.clone(),
        };
        os::join_command(&[&solutions[..], rest, &self.flags].concat())
    }
}

/// A path that cannot be taken for a flag or a subcommand.
pub(super) fn as_argument(path: &Path) -> String {
    let text = shown_path(path);
    if text.starts_with('-') { format!("./{text}") } else { text }
}
