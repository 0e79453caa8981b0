//! A whole run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use serde::{Deserialize, Deserializer, Serialize};

use super::case_result::{CaseResult, milliseconds};
use super::class::{self, DoubtedKey, Identity};
use super::expectation::{Expectation, is_default};
use super::group::{CustomGrade, Group, grade, lineage};
use super::margins::Margins;
use super::standing::{Coverage, Standing};
use super::verdict::Verdict;
use super::warning::Warning;

/// `report` adds the fields that are skipped here to the JSON, with their text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub version: u32,
    pub passed: bool,
    pub interrupted: bool,
    #[serde(rename = "elapsed_ms", with = "milliseconds")]
    pub elapsed: Option<Duration>,
    pub shard: Option<Shard>,
    /// Some cases were left out, by `--filter` or `--failed`.
    pub filtered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taken: Option<Taken>,
    pub fail_fast: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all_cases: bool,
    /// A warning is a failure.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
    pub exit_zero: bool,
    pub groups: Vec<Group>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub custom_grades: Vec<CustomGrade>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubted_keys: Vec<DoubtedKey>,
    #[serde(skip_serializing)]
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing)]
    pub packages: Vec<PackageLimit>,
    #[serde(skip_serializing)]
    pub solutions: Vec<Standing>,
    #[serde(skip_serializing)]
    pub results: Vec<CaseResult>,
    /// The file that each program runs, by the program's name. `conclude` copies it to `solutions`.
    #[serde(skip)]
    pub entries: HashMap<Arc<str>, String>,
    /// By the name of each one's solution. `conclude` copies these too.
    #[serde(skip)]
    pub students: HashMap<Arc<str>, Identity>,
    #[serde(skip)]
    pub is_concluded: bool,
}

/// The cases that a solution was given, in a folder of several problems.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Taken {
    pub folder: String,
    /// The solution, if the folder holds other problems' cases too.
    pub named_after: Option<String>,
    pub left_out: usize,
    /// One of those.
    pub example: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
    /// A digest of the whole run's cases, solutions and settings.
    pub run: String,
    /// How many results the whole run has.
    pub total: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackageLimit {
    pub name: String,
    /// The group that holds all of the package's cases.
    pub group: usize,
    #[serde(rename = "time_limit_ms", with = "milliseconds")]
    pub time_limit: Option<Duration>,
    #[serde(skip_serializing)]
    pub time_limit_source: TimeLimitSource,
    /// The limit should be at least this many times the runs that must pass.
    #[serde(default, skip_serializing_if = "is_default")]
    pub margin: f64,
}

impl PackageLimit {
    /// The name of the row in which a package's validators are tried.
    pub fn validators_row(package: &str) -> String {
        format!("{package}/{}", Expectation::OF_VALIDATORS).trim_start_matches("./").to_owned()
    }
}

#[derive(Clone, Debug)]
pub enum TimeLimitSource {
    /// A flag or a file, by name; or the text from a JSON report.
    Named(String),
    Derived {
        multiplier: f64,
        slowest: Duration,
    },
    /// It was to be derived, but no accepted submission was timed.
    Undetermined,
}

impl<'de> Deserialize<'de> for TimeLimitSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(TimeLimitSource::Named)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    Unjudged = 2,
    Interrupted = 130,
}

impl Report {
    pub const VERSION: u32 = 1;

    /// Works out `solutions` and `passed` from the results.
    pub fn conclude(&mut self, expectations: &HashMap<Arc<str>, Expectation>) {
        let coverage = match self {
            Report { shard: Some(_), .. } => Coverage::Shard,
            Report { filtered: false, interrupted: false, .. } => Coverage::Whole,
            _ => Coverage::Filtered,
        };
        let standing = |results: &Vec<&CaseResult>| {
            let name = &results[0].solution;
            let custom = |group, _: &[_]| {
                let mut grades = self.custom_grades.iter();
                grades
                    .find(|grade| grade.solution == *name && grade.group == group)
                    .map(|grade| (grade.verdict, grade.score))
            };
            let grades = grade(&self.groups, results, custom);
            let mut standing = Standing::of(
                results,
                expectations.get(name).cloned(),
                &self.groups,
                &grades,
                coverage,
            );
            standing.student = self.students.get(name).cloned();
            if standing.student.is_some() {
                standing.score = standing
                    .score
                    .filter(|_| !results.iter().any(|result| class::leaves_mark_open(result)));
                standing.exercises = class::exercise_scores(results, |own| {
                    let part = Standing::of(
                        own,
                        None,
                        &self.groups,
                        &grade(&self.groups, own, custom),
                        coverage,
                    );
                    (part.score, part.max_score)
                });
            }
            Standing { entry: self.entries.get(name).cloned(), ..standing }
        };
        self.solutions = self.by_solution().iter().map(standing).collect();
        // A whole report that is read again has these warnings already.
        if coverage == Coverage::Whole && !self.is_concluded {
            let margins = self
                .packages
                .iter()
                .flat_map(|package| Margins::of(self, package).warnings(package));
            let broken = Vec::from_iter(margins);
            self.warnings.extend(broken);
            self.warnings.extend(self.solutions.iter().filter_map(Standing::low_score_warning));
        }
        if coverage != Coverage::Shard && !self.is_concluded && !self.students.is_empty() {
            self.doubted_keys = class::doubted_keys(&self.results);
        }
        self.version = Report::VERSION;
        self.is_concluded = true;
        self.passed = self.outcome() == Exit::Passed;
    }

    /// Each solution's results, in the order of `solutions`.
    pub fn by_solution(&self) -> Vec<Vec<&CaseResult>> {
        let mut rows: Vec<Vec<_>> = Vec::new();
        let mut row_of = HashMap::default();
        for result in &self.results {
            let row = *row_of.entry(&*result.solution).or_insert(rows.len());
            rows.resize_with(rows.len().max(row + 1), Vec::new);
            rows[row].push(result);
        }
        rows
    }

    pub fn rows(&self) -> impl Iterator<Item = (&Standing, Vec<&CaseResult>)> {
        self.solutions.iter().zip(self.by_solution())
    }

    pub fn expectations(&self) -> HashMap<Arc<str>, Expectation> {
        self.solutions
            .iter()
            .filter_map(|standing| Some((standing.name.clone(), standing.expected.clone()?)))
            .collect()
    }

    /// The results that need attention. A compile error counts once.
    pub fn surprises(&self) -> Vec<&CaseResult> {
        let of_solution = |(standing, mut results): (&Standing, Vec<_>)| {
            results.retain(|result: &&CaseResult| standing.is_surprised_by(result));
            results.dedup_by(|a, b| {
                a.verdict == Verdict::Ce && b.verdict == Verdict::Ce && a.exercise == b.exercise
            });
            results
        };
        self.rows().flat_map(of_solution).collect()
    }

    pub fn counts(&self) -> BTreeMap<Verdict, usize> {
        let mut counts = BTreeMap::new();
        for (verdict, count) in self.solutions.iter().flat_map(|standing| &standing.counts) {
            *counts.entry(*verdict).or_default() += count;
        }
        counts
    }

    /// The rows of the solutions that ran in a package.
    pub fn rows_of(
        &self,
        package: &PackageLimit,
    ) -> impl Iterator<Item = (&Standing, Vec<&CaseResult>)> {
        self.rows().filter(move |(standing, results)| {
            let root = lineage(&self.groups, results[0].group).last();
            root == Some(package.group)
                || *standing.name == PackageLimit::validators_row(&package.name)
        })
    }

    /// What one student may see: nothing of the others, or of how the run was made.
    pub fn for_student(&self, standing: &Standing, results: &[&CaseResult]) -> Report {
        let own = |result: &&CaseResult| {
            let mut own = CaseResult {
                order: 0,
                reused: false,
                file: None,
                output_digest: None,
                ..(*result).clone()
            };
            own.details.iter_mut().for_each(|details| details.rerun = None);
            own.dropped.iter_mut().for_each(|command| *command = Box::default());
            own
        };
        Report {
            version: self.version,
            passed: standing.passed == Some(true),
            interrupted: self.interrupted,
            solutions: vec![standing.clone()],
            results: results.iter().map(own).collect(),
            ..Report::default()
        }
    }

    pub fn reused(&self) -> usize {
        self.results.iter().filter(|result| result.reused).count()
    }

    /// How many submissions are not what they are filed as.
    pub fn misfiled(&self) -> usize {
        self.solutions.iter().filter(|standing| standing.shortfall.is_some()).count()
    }

    pub fn outcome(&self) -> Exit {
        let counts = self.counts();
        let nothing_ran =
            self.shard.is_none() && counts.keys().all(|&verdict| verdict == Verdict::Skip);
        if self.interrupted {
            Exit::Interrupted
        } else if nothing_ran || counts.keys().any(|verdict| verdict.is_unjudged()) {
            Exit::Unjudged
        } else if self.solutions.iter().any(|standing| standing.passed == Some(false))
            || self.strict && !self.warnings.is_empty()
        {
            Exit::Failed
        } else {
            Exit::Passed
        }
    }

    pub fn exit(&self) -> Exit {
        match self.outcome() {
            Exit::Failed if self.exit_zero => Exit::Passed,
            outcome => outcome,
        }
    }
}
