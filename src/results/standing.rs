//! How one solution did over all its cases.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::case_result::{CaseResult, milliseconds};
use super::class::{ExerciseScore, Identity};
use super::expectation::{Expectation, Rule};
use super::group::{Grade, Group};
use super::reason::ReasonCode;
use super::verdict::Verdict;
use super::warning::Warning;
use crate::text::show_number;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Standing {
    pub name: Arc<str>,
    /// The file that was run. A command and a built-in solver have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<Identity>,
    /// `None` for a submission that was not run, or whose expectation is left to `merge`.
    pub passed: Option<bool>,
    /// The first that is not AC.
    pub verdict: Verdict,
    pub counts: BTreeMap<Verdict, usize>,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupScore>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exercises: Vec<ExerciseScore>,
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
    Forbidden {
        verdict: Verdict,
        case: Arc<str>,
    },
    NoneRequired {
        verdicts: Vec<Verdict>,
        scope: Option<String>,
    },
    Score {
        score: f64,
        range: (f64, f64),
        group: Option<String>,
    },
    NoMessage(String),
    /// It was stopped there, as its judge would stop it.
    FirstFailure {
        verdict: Verdict,
        case: Arc<str>,
    },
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
        grades: &BTreeMap<usize, Grade>,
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
        let graded = standing.add_scores(results, groups, grades);
        // A solution that could not be judged at all has no mark, which is not a mark of zero.
        if ran().next().is_some() && ran().all(|verdict| verdict == Verdict::Je) {
            standing.score = None;
            standing.groups.clear();
        }
        if let Some(expected) = expected {
            standing.passed = None;
            if coverage != Coverage::Shard && ran().next().is_some() {
                // The case that it should fail on may be among those that were not judged.
                let is_partly_judged = ran().any(Verdict::is_unjudged);
                let coverage = if is_partly_judged { Coverage::Filtered } else { coverage };
                let scores = Vec::from_iter(
                    grades.iter().map(|(&index, grade)| (&*groups[index].name, grade.score)),
                );
                standing.shortfall =
                    standing.find_shortfall(results, &expected, coverage, graded).or_else(|| {
                        standing
                            .broken_score(&expected, &scores)
                            .or_else(|| out_of_range(groups, grades))
                            .filter(|_| coverage == Coverage::Whole)
                    });
                standing.passed = if standing.shortfall.is_some() {
                    Some(false)
                } else {
                    (!is_partly_judged).then_some(true)
                };
            }
            standing.expected = Some(expected);
        }
        standing
    }

    /// Returns the verdict that the groups give the solution.
    fn add_scores(
        &mut self,
        results: &[&CaseResult],
        groups: &[Group],
        grades: &BTreeMap<usize, Grade>,
    ) -> Verdict {
        let mut parts: Vec<(f64, Option<f64>)> = results
            .iter()
            .filter(|result| {
                result.group.is_none() && (result.score.is_some() || result.max_score.is_some())
            })
            .map(|result| (result.score.unwrap_or(0.0), result.max_score))
            .collect();
        let mut verdict = Verdict::Ac;
        for (&index, grade) in
            grades.iter().filter(|(index, _)| groups[**index].aggregate.is_some())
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
        if let Some(result) =
            results.iter().find(|result| !expected.permits(result.verdict, &result.case))
        {
            return Some(Shortfall::Forbidden {
                verdict: result.verdict,
                case: result.case.clone(),
            });
        }
        // The case that it should fail on may be among those left out.
        if coverage != Coverage::Whole {
            return None;
        }
        // A package's own grader may reject what every case accepts.
        let is_rejected_by_grader = expected.is_accepted() && !expected.own.permits(graded);
        if let Some(unmet) = expected.all_rules().find_map(|rule| unmet(rule, results)) {
            let first = results.iter().find(|result| result.verdict.is_failure());
            let has_stopped =
                results.iter().any(|result| result.reason == Some(ReasonCode::FilingDecided));
            let stopped_at = first.filter(|_| has_stopped);
            Some(stopped_at.map_or(unmet, |first| Shortfall::FirstFailure {
                verdict: first.verdict,
                case: first.case.clone(),
            }))
        } else if expected.by_groups && !expected.own.required.contains(&graded)
            || is_rejected_by_grader
        {
            Some(Shortfall::GradedAs(graded))
        } else if expected.partial
            && graded != Verdict::Ac
            && !(expected.by_score && self.score > Some(0.0))
        {
            Some(Shortfall::RejectedByGroups)
        } else if expected.partial && self.score == self.max_score {
            Some(Shortfall::FullScore)
        } else {
            None
        }
    }

    /// `groups` are the name and the score of each group.
    fn broken_score(&self, expected: &Expectation, groups: &[(&str, f64)]) -> Option<Shortfall> {
        for rule in expected.all_rules() {
            let Some(range) = rule.score else { continue };
            let scores = match &rule.scope {
                None => vec![(None, self.score.unwrap_or(0.0))],
                Some(scope) => {
                    let named = groups
                        .iter()
                        .filter(|(name, _)| scope.groups.iter().any(|own| own == name));
                    named.map(|&(name, score)| (Some(name.to_owned()), tidy(score))).collect()
                }
            };
            if let Some((group, score)) =
                scores.into_iter().find(|(_, score)| !(range.0..=range.1).contains(score))
            {
                return Some(Shortfall::Score { score, range, group });
            }
        }
        None
    }

    /// For an accepted submission that falls short of the full score, unless a rule allows that.
    pub(super) fn low_score_warning(&self) -> Option<Warning> {
        let expected = self.expected.as_ref().filter(|_| self.passed == Some(true))?;
        let should_be_full =
            expected.is_accepted() && expected.all_rules().all(|rule| rule.score.is_none());
        let score = self.shown_score()?;
        (should_be_full && self.score? != self.max_score?)
            .then(|| Warning::AcceptedBelowFullScore { name: self.name.to_string(), score })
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

    /// Such as `ex1 3/4, ex2 ?`.
    pub fn shown_exercises(&self) -> String {
        let shown = |own: &ExerciseScore| {
            format!(
                "{} {}",
                own.name,
                own.score.map_or("?".to_owned(), |score| out_of(score, own.max_score))
            )
        };
        Vec::from_iter(self.exercises.iter().map(shown)).join(", ")
    }

    /// Whether a result needs the user's attention: in a package, many are meant to fail.
    pub fn is_surprised_by(&self, result: &CaseResult) -> bool {
        match &self.expected {
            Some(expected) => {
                result.verdict.is_unjudged() || !expected.permits(result.verdict, &result.case)
            }
            None => !matches!(result.verdict, Verdict::Ac | Verdict::Skip),
        }
    }

    /// Whether it is one of a package's own submissions.
    pub fn is_submission(&self) -> bool {
        self.expected.as_ref().is_some_and(|expected| expected.label != Expectation::OF_VALIDATORS)
    }
}

/// The first group that accepts with a score which the package says it cannot give.
fn out_of_range(groups: &[Group], grades: &BTreeMap<usize, Grade>) -> Option<Shortfall> {
    grades.iter().filter(|(_, grade)| grade.verdict == Verdict::Ac).find_map(|(&index, grade)| {
        let Group { name, range: (least, most), .. } = &groups[index];
        let range = (least.unwrap_or(f64::NEG_INFINITY), most.unwrap_or(f64::INFINITY));
        let score = tidy(grade.score);
        let is_within = (tidy(range.0)..=tidy(range.1)).contains(&score);
        (!is_within).then(|| Shortfall::Score { score, range, group: Some(name.clone()) })
    })
}

/// What `rule` requires of some case, if no case has it.
fn unmet(rule: &Rule, results: &[&CaseResult]) -> Option<Shortfall> {
    let covered = || results.iter().filter(|result| rule.covers(&result.case));
    if !rule.required.is_empty() && !covered().any(|result| rule.required.contains(&result.verdict))
    {
        let scope = rule.scope.as_ref().map(|scope| scope.name.clone());
        return Some(Shortfall::NoneRequired { verdicts: rule.required.clone(), scope });
    }
    let wanted = rule.message.as_ref()?;
    let is_said = covered().any(|result| result.found_messages.contains(wanted));
    (!is_said).then(|| Shortfall::NoMessage(wanted.clone()))
}

fn out_of(score: f64, max_score: Option<f64>) -> String {
    show_number(score) + &max_score.map_or(String::new(), |max| format!("/{}", show_number(max)))
}

/// Thirds of 100 must add up to 100.
pub(super) fn tidy(score: f64) -> f64 {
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
            let standing =
                Standing::of(&results.each_ref(), None, &[], &BTreeMap::new(), Coverage::Whole);
            assert_eq!((standing.verdict, standing.passed), (expected, Some(expected == Ac)));
        }
    }
}
