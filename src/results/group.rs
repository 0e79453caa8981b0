//! A package's tree of test groups, and the verdict and score that it gives a solution.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::case_result::CaseResult;
use super::expectation::is_default;
use super::verdict::Verdict;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    /// Always an earlier group.
    pub parent: Option<usize>,
    /// `None` in a problem without scores.
    pub aggregate: Option<Aggregate>,
    pub leniency: Leniency,
    /// A rejected group takes its first failure as its verdict, and not its worst.
    pub takes_first_failure: bool,
    /// The best score, which is the lowest where a problem minimizes.
    pub max_score: Option<f64>,
    /// The least and the most that the package says this group can give when it accepts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub range: (Option<f64>, Option<f64>),
    /// The parent ignores this group, as it usually does the samples.
    pub ignored: bool,
    /// Nothing after the first rejected case or subgroup is run.
    pub stops_on_reject: bool,
    /// This group is run only if these pass.
    pub requires: Vec<usize>,
    /// The package's own grader grades this group, and is given these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grader_flags: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aggregate {
    Sum,
    Average,
    Min,
    Max,
    /// `max_score` if everything passes, else nothing.
    AllOrNothing,
}

/// When a group counts as accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Leniency {
    #[default]
    AllAccepted,
    AnyAccepted,
    Always,
}

#[derive(Clone, Copy)]
pub struct Grade {
    pub verdict: Verdict,
    pub score: f64,
    first: usize,
}

/// What a package's own grader made of one solution's results in one group.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CustomGrade {
    pub solution: Arc<str>,
    pub group: usize,
    pub verdict: Verdict,
    pub score: f64,
}

/// A group and those above it, nearest first.
pub(super) fn lineage(groups: &[Group], group: Option<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(group, |&index| groups[index].parent)
}

/// The grade of each group in which one solution has a result. `custom` grades a group that has
/// `grader_flags`, from its index and its children.
pub fn grade(
    groups: &[Group],
    results: &[&CaseResult],
    mut custom: impl FnMut(usize, &[Grade]) -> Option<(Verdict, f64)>,
) -> BTreeMap<usize, Grade> {
    let mut parts: BTreeMap<usize, Vec<Grade>> = BTreeMap::new();
    let mut failed = vec![false; groups.len()];
    for result in results {
        let accepted = result.verdict == Verdict::Ac;
        if let Some(group) = result.group {
            let grade = Grade {
                verdict: result.verdict,
                score: result.score.unwrap_or(0.0),
                first: result.order,
            };
            parts.entry(group).or_default().push(grade);
        }
        lineage(groups, result.group).for_each(|group| failed[group] |= !accepted);
    }
    let mut grades = BTreeMap::new();
    // Children come after their parents, so the last group is always ready.
    while let Some((index, mut children)) = parts.pop_last() {
        let group = &groups[index];
        children.sort_by_key(|child| child.first);
        let first_rejected = children.iter().position(|child| child.verdict != Verdict::Ac);
        if group.stops_on_reject
            && let Some(at) = first_rejected
        {
            children.truncate(at + 1);
        }
        let mut grade = group.combine(&children);
        if group.grader_flags.is_some() {
            (grade.verdict, grade.score) = custom(index, &children).unwrap_or((Verdict::Je, 0.0));
        }
        if group.requires.iter().any(|&required| failed[required]) {
            grade.verdict = Verdict::Skip;
            grade.score = 0.0;
        }
        if !group.ignored
            && let Some(parent) = group.parent
        {
            parts.entry(parent).or_default().push(grade);
        }
        grades.insert(index, grade);
    }
    grades
}

impl Group {
    fn combine(&self, children: &[Grade]) -> Grade {
        const WORST_FIRST: [Verdict; 5] =
            [Verdict::Re, Verdict::Mle, Verdict::Tle, Verdict::Ole, Verdict::Wa];
        let mut failures =
            children.iter().map(|child| child.verdict).filter(|&verdict| verdict != Verdict::Ac);
        let rank = |verdict: &Verdict| {
            WORST_FIRST.iter().position(|worse| worse == verdict).unwrap_or(usize::MAX)
        };
        let failure =
            if self.takes_first_failure { failures.next() } else { failures.min_by_key(rank) };
        let scores = || children.iter().map(|child| child.score);
        let score = match self.aggregate.unwrap_or(Aggregate::Sum) {
            Aggregate::Sum => scores().sum(),
            Aggregate::Average => scores().sum::<f64>() / children.len() as f64,
            Aggregate::Min => scores().fold(f64::INFINITY, f64::min),
            Aggregate::Max => scores().fold(f64::NEG_INFINITY, f64::max),
            Aggregate::AllOrNothing if failure.is_some() => 0.0,
            Aggregate::AllOrNothing => self.max_score.unwrap_or(0.0),
        };
        let is_forgiven = match self.leniency {
            Leniency::AllAccepted => false,
            Leniency::AnyAccepted => children.iter().any(|child| child.verdict == Verdict::Ac),
            Leniency::Always => true,
        };
        let verdict = if is_forgiven { Verdict::Ac } else { failure.unwrap_or(Verdict::Ac) };
        Grade { verdict, score, first: children[0].first }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Ac, Re, Skip, Tle, Wa};
    use super::*;

    /// The root's verdict and score. Each case is its group, its verdict and its score.
    fn graded(groups: &[Group], cases: &[(usize, Verdict, f64)]) -> (Verdict, f64) {
        let result = |(order, &(group, verdict, score))| CaseResult {
            order,
            verdict,
            group: Some(group),
            score: Some(score),
            ..CaseResult::default()
        };
        let results = Vec::from_iter(cases.iter().enumerate().map(result));
        let root = grade(groups, &Vec::from_iter(&results), |_, _| None)[&0];
        (root.verdict, root.score)
    }

    const MIXED: [(usize, Verdict, f64); 4] =
        [(0, Ac, 6.0), (0, Wa, 1.0), (0, Re, 2.0), (0, Tle, 3.0)];

    #[test]
    fn each_aggregate_follows_its_formula() {
        let score = |aggregate, cases: &[_]| {
            graded(
                &[Group { aggregate: Some(aggregate), max_score: Some(50.0), ..Group::default() }],
                cases,
            )
            .1
        };
        assert_eq!(score(Aggregate::Sum, &MIXED), 12.0);
        assert_eq!(score(Aggregate::Average, &MIXED), 3.0);
        assert_eq!(score(Aggregate::Min, &MIXED), 1.0);
        assert_eq!(score(Aggregate::Max, &MIXED), 6.0);
        assert_eq!(score(Aggregate::AllOrNothing, &MIXED), 0.0);
        assert_eq!(score(Aggregate::AllOrNothing, &MIXED[..1]), 50.0);
    }

    #[test]
    fn a_group_takes_its_worst_or_first_failure_unless_it_is_lenient() {
        let of = |group, cases: &[_]| graded(&[group], cases);
        assert_eq!(of(Group::default(), &MIXED).0, Re);
        assert_eq!(of(Group { takes_first_failure: true, ..Group::default() }, &MIXED).0, Wa);
        assert_eq!(of(Group { stops_on_reject: true, ..Group::default() }, &MIXED), (Wa, 7.0));
        let lenient = |leniency| Group { leniency, ..Group::default() };
        assert_eq!(of(lenient(Leniency::AnyAccepted), &MIXED).0, Ac);
        assert_eq!(of(lenient(Leniency::AnyAccepted), &MIXED[1..]).0, Re);
        assert_eq!(of(lenient(Leniency::Always), &MIXED[1..]).0, Ac);
    }

    #[test]
    fn an_ignored_group_counts_only_for_those_that_require_it() {
        let child = || Group { parent: Some(0), ..Group::default() };
        let groups = |requires| {
            [Group::default(), Group { ignored: true, ..child() }, Group { requires, ..child() }]
        };
        let cases = [(1, Wa, 1.0), (2, Ac, 5.0)];
        assert_eq!(graded(&groups(vec![]), &cases), (Ac, 5.0));
        assert_eq!(graded(&groups(vec![1]), &cases), (Skip, 0.0));
        assert_eq!(graded(&groups(vec![1]), &[(1, Ac, 1.0), (2, Ac, 5.0)]), (Ac, 5.0));
    }
}
