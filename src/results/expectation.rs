//! The verdicts that a package files a submission under.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::case_result::CaseResult;
use super::verdict::Verdict;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expectation {
    /// The folder or tag, such as `wrong_answer`.
    pub label: String,
    /// What the folder or tag says of all cases.
    #[serde(flatten)]
    pub own: Rule,
    /// What the package says besides. All rules must hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// The groups must accept the submission, with less than the best score.
    pub partial: bool,
    /// Where groups have no verdicts, any score above zero counts as accepted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_score: bool,
    /// The verdict that the groups give the submission must be a required one too.
    pub by_groups: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stops: Stops,
    /// A too-slow submission should take this many times the time limit. 0 if that is not checked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub margin: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rule {
    /// Every case that ran must have one of these.
    pub permitted: Vec<Verdict>,
    /// Some case must have one of these, if there are any.
    pub required: Vec<Verdict>,
    /// `None` stands for all cases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// The least and the most that the submission, or each group of the scope, may score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<(f64, f64)>,
    /// The checker must say this on some case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The time limit is set from the submission's runs, and must keep its distance from them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sets_time_limit: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    /// As the package writes it.
    pub name: String,
    pub cases: BTreeSet<Arc<str>>,
    /// The names of the groups that it matches.
    pub groups: Vec<String>,
}

/// When the rest of a submission's cases cannot change whether it is as filed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stops {
    #[default]
    Never,
    AtFailure,
    AtTle,
    /// In a problem with scores, a TLE ends only a group that it leaves with no points.
    InLostGroups,
}

/// A report that was stored without a field is written again without it.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Rule {
    pub fn covers(&self, case: &str) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.cases.contains(case))
    }

    /// A case that was not judged is nothing to hold against a submission.
    pub fn permits(&self, verdict: Verdict) -> bool {
        verdict == Verdict::Skip || verdict.is_unjudged() || self.permitted.contains(&verdict)
    }

    pub fn needs_tle(&self) -> bool {
        self.required == [Verdict::Tle]
    }
}

impl Expectation {
    /// The label of the row in which a package's validators are tried on its invalid and valid
    /// data.
    pub const OF_VALIDATORS: &str = "validators";

    pub fn new(label: &str, permitted: &[&[Verdict]], required: &[&[Verdict]]) -> Expectation {
        let required = required.concat();
        let permitted = [&[Verdict::Ac], &permitted.concat()[..], &required].concat();
        let mut expected = Expectation {
            label: label.to_owned(),
            own: Rule { permitted, required, ..Rule::default() },
            rules: Vec::new(),
            partial: false,
            by_score: false,
            by_groups: false,
            stops: Stops::Never,
            margin: 0.0,
        };
        expected.own.sets_time_limit = expected.is_accepted() || expected.own.needs_tle();
        expected
    }

    /// Has it stop at its first TLE, if no rule could then be left unmet or unchecked.
    pub fn stop_at_tle(&mut self, has_scores: bool) {
        let is_settled = |rule: &Rule| {
            let is_met_or_broken = rule.required.is_empty()
                || rule.required.contains(&Verdict::Tle)
                || !rule.permits(Verdict::Tle);
            rule.scope.is_none() && rule.message.is_none() && is_met_or_broken
        };
        if self.all_rules().all(is_settled) && !self.by_groups {
            self.stops = if has_scores { Stops::InLostGroups } else { Stops::AtTle };
        }
    }

    pub fn all_rules(&self) -> impl Iterator<Item = &Rule> {
        [&self.own].into_iter().chain(&self.rules)
    }

    pub fn is_accepted(&self) -> bool {
        let only_passes = |rule: &Rule| {
            rule.permitted.iter().all(|verdict| matches!(verdict, Verdict::Ac | Verdict::Pc))
        };
        self.all_rules().any(|rule| rule.scope.is_none() && only_passes(rule))
    }

    pub fn is_too_slow(&self) -> bool {
        self.all_rules().any(|rule| rule.needs_tle() && rule.sets_time_limit)
    }

    pub fn permits(&self, verdict: Verdict, case: &str) -> bool {
        self.all_rules().all(|rule| rule.permits(verdict) || !rule.covers(case))
    }

    /// Whether the time limit must be well above its run on `case`.
    pub fn must_be_fast_on(&self, case: &str) -> bool {
        self.all_rules()
            .any(|rule| rule.sets_time_limit && !rule.permits(Verdict::Tle) && rule.covers(case))
    }

    /// Whether it is a TLE that leaves open if the submission is as slow as it should be.
    pub(super) fn is_within_margin(&self, result: &CaseResult) -> bool {
        let (Some(cpu), Some(limit)) = (result.cpu, result.time_limit) else { return false };
        self.is_too_slow()
            && result.verdict == Verdict::Tle
            && cpu > limit
            && cpu.as_secs_f64() < limit.as_secs_f64() * self.margin
    }
}
