//! Decides which cases are skipped. It sees results in report order only, so the answer does not
//! depend on how many ran at once, or on which machine.

use std::sync::Arc;

use foldhash::HashMap;

use super::group::lineage;
use super::{CaseResult, Group, Leniency, Verdict};

pub struct Gate<'a> {
    groups: &'a [Group],
    fail_fast: bool,
    solutions: HashMap<Option<Arc<str>>, Losses>,
}

#[derive(Default)]
struct Losses {
    has_failed: bool,
    /// The groups in which some case did not pass.
    blemished: Vec<usize>,
    /// The groups that have stopped, each with the subgroup that may still finish.
    stopped: Vec<(usize, Option<usize>)>,
}

impl<'a> Gate<'a> {
    pub fn new(groups: &'a [Group], fail_fast: bool) -> Self {
        Gate { groups, fail_fast, solutions: HashMap::default() }
    }

    /// `solution` is `None` for the built-in solvers, which count as one.
    pub fn reason_to_skip(
        &self,
        solution: Option<&Arc<str>>,
        group: Option<usize>,
    ) -> Option<String> {
        let losses = self.solutions.get(&solution.cloned())?;
        if self.fail_fast && losses.has_failed {
            return Some("an earlier case failed (--fail-fast)".to_owned());
        }
        let mut child = None;
        lineage(self.groups, group).find_map(|index| {
            let from = child.replace(index);
            if losses
                .stopped
                .iter()
                .any(|&(stopped, open)| stopped == index && (open.is_none() || open != from))
            {
                return Some(format!("group {} is already lost", self.groups[index].name));
            }
            let lost = self.groups[index]
                .requires
                .iter()
                .find(|required| losses.blemished.contains(required))?;
            Some(format!("needs group {}, which is lost", self.groups[*lost].name))
        })
    }

    /// Takes the next result, and skips it if it should not have run.
    pub fn admit(&mut self, result: &mut CaseResult) {
        let solution = (!result.built_in).then(|| result.solution.clone());
        let skipped = self
            .reason_to_skip(solution.as_ref(), result.group)
            .filter(|_| result.verdict != Verdict::Ce);
        if let Some(why) = &skipped {
            result.skip(why);
        } else if !result.verdict.is_failure() {
            return;
        }
        let losses = self.solutions.entry(solution).or_default();
        losses.has_failed = true;
        let (mut child, mut is_rejected) = (None, skipped.is_none());
        for index in lineage(self.groups, result.group) {
            let group = &self.groups[index];
            if !losses.blemished.contains(&index) {
                losses.blemished.push(index);
            }
            if is_rejected && group.stops_on_reject {
                losses.stopped.push((index, child));
            }
            is_rejected &= group.leniency == Leniency::AllAccepted && !group.ignored;
            child = Some(index);
        }
    }
}
