//! How one solution did over all its cases.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::case_result::{CaseResult, milliseconds};
use super::expectation::Expectation;
use super::group::{Group, grade};
use super::verdict::Verdict;
use crate::text::show_number;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Standing {
    pub name: Arc<str>,
    /// The file that was run. A command and a built-in solver have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// `None` for a submission that was not run, or whose expectation is left to `merge`.
    pub passed: Option<bool>,
    /// The first that is not AC.
    pub verdict: Verdict,
    pub counts: BTreeMap<Verdict, usize>,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupScore>,
    #[serde(rename = "max_cpu_ms", with = "milliseconds")]
    pub max_cpu: Option<Duration>,
    pub max_memory_kib: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expectation>,
    /// `report` writes it, as text. On reading, it is worked out again from the results.
    #[serde(skip)]
    pub shortfall: Option<Shortfall>,
}

/// How a submission is not what it was filed as.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    Forbidden { verdict: Verdict, case: Arc<str> },
    NoneRequired(Vec<Verdict>),
    GradedAs(Verdict),
    RejectedByGroups,
    FullScore,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupScore {
    pub name: String,
    pub score: f64,
    pub max_score: Option<f64>,
}

/// How much of a package the results cover, and so how much of an expectation can be checked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    Whole,
    Filtered,
    Shard,
}

impl Standing {
    pub(super) fn of(
        results: &[&CaseResult],
        expected: Option<Expectation>,
        groups: &[Group],
        coverage: Coverage,
    ) -> Standing {
        let mut counts = BTreeMap::new();
        results.iter().for_each(|result| *counts.entry(result.verdict).or_default() += 1);
        let ran = || {
            results.iter().map(|result| result.verdict).filter(|&verdict| verdict != Verdict::Skip)
        };
        let unfinished = counts.contains_key(&Verdict::Skip);
        let verdict = ran().find(|&verdict| verdict != Verdict::Ac);
        let mut standing = Standing {
            name: results[0].solution.clone(),
            passed: Some(verdict.is_none() && !unfinished),
            verdict: verdict.unwrap_or(if unfinished { Verdict::Skip } else { Verdict::Ac }),
            counts,
            max_cpu: results.iter().filter_map(|result| result.cpu).max(),
            max_memory_kib: results.iter().filter_map(|result| result.memory_kib).max(),
            ..Standing::default()
        };
        let graded = standing.add_scores(results, groups);
        // A solution that could not be judged at all has no mark, which is not a mark of zero.
        if ran().next().is_some() && ran().all(|verdict| verdict == Verdict::Je) {
            standing.score = None;
            standing.groups.clear();
        }
        if let Some(expected) = expected {
            standing.passed = None;
            if coverage != Coverage::Shard && ran().next().is_some() {
                standing.shortfall = standing.find_shortfall(results, &expected, coverage, graded);
                standing.passed = Some(standing.shortfall.is_none());
            }
            standing.expected = Some(expected);
        }
        standing
    }

    /// Returns the verdict that the groups give the solution.
    fn add_scores(&mut self, results: &[&CaseResult], groups: &[Group]) -> Verdict {
        let mut parts: Vec<(f64, Option<f64>)> = results
            .iter()
            .filter(|result| {
                result.group.is_none() && (result.score.is_some() || result.max_score.is_some())
            })
            .map(|result| (result.score.unwrap_or(0.0), result.max_score))
            .collect();
        let mut verdict = Verdict::Ac;
        for (index, grade) in grade(groups, results)
            .into_iter()
            .filter(|(index, _)| groups[*index].aggregate.is_some())
        {
            let Group { name, parent, max_score, ignored, .. } = &groups[index];
            if parent.is_none() {
                parts.push((grade.score, *max_score));
                verdict = verdict.max(grade.verdict);
            } else if !ignored && !groups.iter().any(|other| other.parent == Some(index)) {
                self.groups.push(GroupScore {
                    name: name.clone(),
                    score: tidy(grade.score),
                    max_score: *max_score,
                });
            }
        }
        if !parts.is_empty() {
            self.score = Some(tidy(parts.iter().map(|part| part.0).sum()));
            self.max_score = parts.iter().map(|part| part.1).sum::<Option<f64>>().map(tidy);
        }
        verdict
    }

    fn find_shortfall(
        &self,
        results: &[&CaseResult],
        expected: &Expectation,
        coverage: Coverage,
        graded: Verdict,
    ) -> Option<Shortfall> {
        if let Some(result) = results.iter().find(|result| !expected.permits(result.verdict)) {
            return Some(Shortfall::Forbidden {
                verdict: result.verdict,
                case: result.case.clone(),
            });
        }
        // The case that it should fail on may be among those left out.
        if coverage != Coverage::Whole {
            return None;
        }
        let required = &expected.required;
        if !required.is_empty() && !required.iter().any(|verdict| self.counts.contains_key(verdict))
        {
            Some(Shortfall::NoneRequired(required.clone()))
        } else if expected.by_groups && !required.contains(&graded) {
            Some(Shortfall::GradedAs(graded))
        } else if expected.partial && graded != Verdict::Ac {
            Some(Shortfall::RejectedByGroups)
        } else if expected.partial && self.score == self.max_score {
            Some(Shortfall::FullScore)
        } else {
            None
        }
    }

    pub fn total(&self) -> usize {
        self.counts.values().sum()
    }

    pub fn accepted(&self) -> usize {
        self.counts.get(&Verdict::Ac).copied().unwrap_or(0)
    }

    /// Such as `70/100`.
    pub fn shown_score(&self) -> Option<String> {
        Some(out_of(self.score?, self.max_score))
    }

    /// Such as `small 30/30, large 0/70`.
    pub fn shown_groups(&self) -> String {
        let parts = self
            .groups
            .iter()
            .map(|group| format!("{} {}", group.name, out_of(group.score, group.max_score)));
        parts.collect::<Vec<_>>().join(", ")
    }

    /// Whether a result needs the user's attention: in a package, many are meant to fail.
    pub fn is_surprised_by(&self, verdict: Verdict) -> bool {
        match &self.expected {
            Some(expected) => !expected.permits(verdict),
            None => !matches!(verdict, Verdict::Ac | Verdict::Skip),
        }
    }
}

fn out_of(score: f64, max_score: Option<f64>) -> String {
    show_number(score) + &max_score.map_or(String::new(), |max| format!("/{}", show_number(max)))
}

/// Thirds of 100 must add up to 100.
fn tidy(score: f64) -> f64 {
    if score.abs() < 1e6 { (score * 1e9).round() / 1e9 + 0.0 } else { score }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Ac, Skip, Wa};
    use super::*;

    #[test]
    fn a_solution_passes_only_if_every_case_ran_and_passed() {
        for (verdicts, expected) in [([Ac, Ac], Ac), ([Ac, Skip], Skip), ([Skip, Wa], Wa)] {
            let results = verdicts.map(|verdict| CaseResult { verdict, ..CaseResult::default() });
            let standing = Standing::of(&results.each_ref(), None, &[], Coverage::Whole);
            assert_eq!((standing.verdict, standing.passed), (expected, Some(expected == Ac)));
        }
    }
}
