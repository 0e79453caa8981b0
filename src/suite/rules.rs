//! The rules by which a case is judged: its settings, the programs that they name, and what its
//! package adds.

use std::sync::Arc;
use std::time::Duration;

use super::package::{CaseArguments, HelperLimits, Subject};
use super::programs::{ProgramId, Programs};
use crate::format::Format;
use crate::settings::{Described, Origin, Project, Settings};
use crate::text::Size;

#[derive(Debug)]
pub struct Rules {
    pub settings: Arc<Settings>,
    /// With none, a built-in solver is the solution.
    pub solutions: Vec<ProgramId>,
    /// In a class with several exercises, the name of this one.
    pub exercise: Option<Arc<str>>,
    pub reference: Option<ProgramId>,
    pub checker: Option<ProgramId>,
    pub interactor: Option<ProgramId>,
    pub validator: Option<ProgramId>,
    pub format: Option<Format>,
    /// These must accept an output too, once the checker has.
    pub more_checkers: Vec<ProgramId>,
    /// The package's data is checked, by its `validators` and its checker.
    pub validates: bool,
    pub validators: Vec<Validator>,
    /// A validator sees a file with its byte-order mark and its own line ends.
    pub validates_stored_bytes: bool,
    /// The most times that the checker may have the solution run on one case.
    pub passes: usize,
    pub scores_are_percent: bool,
    /// An index into the suite's packages.
    pub package: Option<usize>,
    pub arguments: CaseArguments,
    /// `None` where it is derived from a package's accepted submissions.
    pub time_limit: Option<Duration>,
    /// For a checker, interactor or validator.
    pub helper_limits: HelperLimits,
    /// Without a stated limit, the larger of this and twice the answer.
    pub(super) least_output_limit: Size,
}

#[derive(Debug)]
pub struct Validator {
    pub program: ProgramId,
    pub subject: Subject,
    pub arguments: Vec<String>,
}

impl Rules {
    pub fn output_limit(&self, answer_size: u64) -> Size {
        let by_default = self.least_output_limit.max(Size::new(2 * answer_size));
        self.settings.limits.output_limit.unwrap_or(by_default)
    }

    /// The file that stands in for standard input.
    pub fn input_file(&self) -> Option<&str> {
        self.file_io(0)
    }

    /// The file that stands in for standard output.
    pub fn output_file(&self) -> Option<&str> {
        self.file_io(1)
    }

    fn file_io(&self, index: usize) -> Option<&str> {
        let names = self.settings.check.file_io.as_ref()?;
        Some(&*names[index]).filter(|name| !matches!(*name, "" | "-"))
    }

    /// The programs that take part, other than the solutions.
    pub fn helpers(&self) -> impl Iterator<Item = ProgramId> {
        let named = [self.reference, self.checker, self.interactor, self.validator];
        named.into_iter().flatten().chain(self.more_checkers.iter().copied())
    }

    /// The settings that have an effect under these rules, for `gavel list`.
    pub fn describe(&self, programs: &Programs, project: &Project) -> Vec<Described> {
        let row = |key: &str, value: String, origin: Origin| Described {
            key: key.to_owned(),
            value,
            origin,
        };
        let from_package = Origin::Package { name: "package".to_owned() };
        let all = self.settings.describe(project);
        let (solutions, mut rows): (Vec<_>, Vec<_>) =
            all.into_iter().partition(Described::names_a_solution);
        rows.retain(|row| self.has_effect(row));
        if let Some(at) = rows.iter().position(|row| row.key == "time-limit")
            && self.time_limit.is_none()
        {
            rows[at] = row(
                "time-limit",
                "derived from the slowest accepted submission".to_owned(),
                from_package.clone(),
            );
        }
        if let Some(at) = rows.iter().position(|row| row.key == "memory-limit")
            && self.settings.limits.output_limit.is_none()
        {
            let value = format!("{}, or twice the answer", self.least_output_limit);
            rows.insert(at + 1, row("output-limit", value, Origin::Default));
        }
        let origin = solutions.first().map_or(from_package, |named| named.origin.clone());
        let solutions = self
            .solutions
            .iter()
            .map(|&id| row("solution", programs[id].name.to_string(), origin.clone()));
        solutions.chain(rows).collect()
    }

    fn has_effect(&self, row: &Described) -> bool {
        let is_compared = self.checker.is_none() && self.interactor.is_none();
        match &*row.key {
            "compare" | "abs-tolerance" | "rel-tolerance" => is_compared,
            "protocol" => !is_compared || self.validator.is_some(),
            "score-unit" => row.origin != Origin::Default,
            _ => true,
        }
    }
}
