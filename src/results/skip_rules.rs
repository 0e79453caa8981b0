//! Decides which cases are skipped. It sees results in report order only, so the answer does not
//! depend on how many ran at once, or on which machine.

use std::sync::Arc;

use foldhash::HashMap;

use super::case_result::CaseResult;
use super::expectation::{Expectation, Stops};
use super::group::{Aggregate, Group, Leniency, lineage};
use super::reason::Reason;
use super::verdict::Verdict;

/// How many of its cases a solution that has failed is still run on.
#[derive(Clone, Copy, PartialEq)]
pub enum Thoroughness {
    FailFast,
    /// Those that its package needs.
    Usual,
    AllCases,
}

impl Thoroughness {
    pub fn new(fail_fast: bool, all_cases: bool) -> Thoroughness {
        match (fail_fast, all_cases) {
            (true, _) => Thoroughness::FailFast,
            (false, true) => Thoroughness::AllCases,
            (false, false) => Thoroughness::Usual,
        }
    }
}

pub struct SkipRules<'a> {
    groups: &'a [Group],
    expectations: &'a HashMap<Arc<str>, Expectation>,
    thoroughness: Thoroughness,
    /// Only the solutions that have failed something. `None` is the built-in solvers, which count
    /// as one.
    losses: HashMap<Option<Arc<str>>, Losses>,
}

#[derive(Default)]
struct Losses {
    /// The groups in which some case did not pass.
    failed: Vec<usize>,
    stopped: Vec<StoppedGroup>,
    filing: Filing,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Filing {
    #[default]
    Open,
    /// It is decided, but the submission runs on to show that it is too slow by a safe margin.
    Measuring,
    Decided,
}

struct StoppedGroup {
    group: usize,
    /// The subgroup that was rejected may still finish.
    open_subgroup: Option<usize>,
}

impl<'a> SkipRules<'a> {
    pub fn new(
        groups: &'a [Group],
        expectations: &'a HashMap<Arc<str>, Expectation>,
        thoroughness: Thoroughness,
    ) -> Self {
        SkipRules { groups, expectations, thoroughness, losses: HashMap::default() }
    }

    pub fn reason_to_skip(
        &self,
        solution: Option<&Arc<str>>,
        group: Option<usize>,
    ) -> Option<Reason> {
        let losses = self.losses.get(&solution.cloned())?;
        match self.thoroughness {
            Thoroughness::FailFast => return Some(Reason::FailFast),
            Thoroughness::AllCases => return None,
            Thoroughness::Usual if losses.filing == Filing::Decided => {
                return Some(Reason::FilingDecided);
            }
            Thoroughness::Usual => {}
        }
        let mut subgroup = None;
        for index in lineage(self.groups, group) {
            let is_closed = |stopped: &StoppedGroup| {
                stopped.open_subgroup.is_none() || stopped.open_subgroup != subgroup
            };
            if losses.stopped.iter().any(|stopped| stopped.group == index && is_closed(stopped)) {
                return Some(Reason::GroupLost { group: self.groups[index].name.clone() });
            }
            let mut required = self.groups[index].requires.iter();
            if let Some(&lost) = required.find(|required| losses.failed.contains(required)) {
                return Some(Reason::RequiredGroupLost { group: self.groups[lost].name.clone() });
            }
            subgroup = Some(index);
        }
        None
    }

    /// Takes the next result, and skips it if it should not have run.
    pub fn admit(&mut self, result: &mut CaseResult) {
        let solution = (!result.built_in).then(|| result.solution.clone());
        match self.reason_to_skip(solution.as_ref(), result.group) {
            // What is wrong with a case is worth knowing, whoever was to run on it.
            Some(_) if result.is_of_bad_data() && self.thoroughness != Thoroughness::FailFast => {
                return;
            }
            Some(reason) if result.verdict != Verdict::Ce => result.skip(reason),
            _ if result.verdict.is_failure() => {}
            _ => return,
        }
        let expected = self
            .expectations
            .get(&result.solution)
            .filter(|_| self.thoroughness == Thoroughness::Usual);
        let losses = self.losses.entry(solution).or_default();
        if let Some(expected) = expected {
            losses.follow_filing(expected, result, self.groups);
        }
        let mut subgroup = None;
        let mut is_rejected = result.verdict.is_failure();
        for index in lineage(self.groups, result.group) {
            let group = &self.groups[index];
            if !losses.failed.contains(&index) {
                losses.failed.push(index);
            }
            if is_rejected && group.stops_on_reject {
                losses.stopped.push(StoppedGroup { group: index, open_subgroup: subgroup });
            }
            is_rejected &= group.leniency == Leniency::AllAccepted
                && group.grader_flags.is_none()
                && !group.ignored;
            subgroup = Some(index);
        }
    }
}

impl Losses {
    /// `result` is a failure, or was skipped.
    fn follow_filing(&mut self, expected: &Expectation, result: &mut CaseResult, groups: &[Group]) {
        let is_tle = result.verdict == Verdict::Tle;
        let is_within_margin = expected.is_within_margin(result);
        match expected.stops {
            Stops::AtFailure if is_within_margin => self.filing = Filing::Measuring,
            Stops::AtFailure if result.verdict.is_failure() => {
                // Only the first failure counts.
                if self.filing == Filing::Measuring && !is_tle {
                    result.skip(Reason::FilingDecided);
                }
                self.filing = Filing::Decided;
            }
            _ if !is_tle || is_within_margin => {}
            Stops::AtTle => self.filing = Filing::Decided,
            Stops::InLostGroups => {
                let is_lost = |&group: &usize| {
                    matches!(
                        groups[group].aggregate,
                        Some(Aggregate::AllOrNothing | Aggregate::Min)
                    )
                };
                self.stopped.extend(
                    result
                        .group
                        .filter(is_lost)
                        .map(|group| StoppedGroup { group, open_subgroup: None }),
                );
            }
            Stops::Never | Stops::AtFailure => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Ac, Ce, Je, Skip, Wa};
    use super::*;

    /// The verdicts that one solution's cases end with. Each case is its group and its verdict.
    fn admitted(groups: &[Group], fail_fast: bool, cases: &[(usize, Verdict)]) -> Vec<Verdict> {
        let expectations = HashMap::default();
        let mut rules = SkipRules::new(groups, &expectations, Thoroughness::new(fail_fast, false));
        let admit = |&(group, verdict)| {
            let mut result = CaseResult { verdict, group: Some(group), ..CaseResult::default() };
            rules.admit(&mut result);
            result.verdict
        };
        cases.iter().map(admit).collect()
    }

    fn child(stops_on_reject: bool) -> Group {
        Group { parent: Some(0), stops_on_reject, ..Group::default() }
    }

    #[test]
    fn fail_fast_stops_at_a_failure_of_the_solution_only() {
        let root = [Group::default()];
        assert_eq!(admitted(&root, true, &[(0, Je), (0, Wa), (0, Ac)]), [Je, Wa, Skip]);
        assert_eq!(admitted(&root, true, &[(0, Ce), (0, Ce)]), [Ce, Ce]);
        assert_eq!(admitted(&root, false, &[(0, Wa), (0, Ac)]), [Wa, Ac]);
    }

    #[test]
    fn a_group_that_stops_leaves_its_neighbours_alone_unless_they_require_it() {
        let cases = [(1, Wa), (1, Ac), (2, Ac), (3, Ac), (4, Ac)];
        let requiring = |group| Group { requires: vec![group], ..child(false) };
        let groups = [Group::default(), child(true), child(true), requiring(1), requiring(3)];
        assert_eq!(admitted(&groups, false, &cases), [Wa, Skip, Ac, Skip, Skip]);
    }

    #[test]
    fn a_parent_that_stops_lets_the_rejected_subgroup_finish() {
        let cases = [(1, Wa), (1, Ac), (2, Ac)];
        let with = |first| {
            let root = Group { stops_on_reject: true, ..Group::default() };
            admitted(&[root, first, child(false)], false, &cases)
        };
        assert_eq!(with(child(false)), [Wa, Ac, Skip]);
        assert_eq!(with(Group { ignored: true, ..child(false) }), [Wa, Ac, Ac]);
        assert_eq!(with(Group { leniency: Leniency::Always, ..child(false) }), [Wa, Ac, Ac]);
    }
}
