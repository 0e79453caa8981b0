//! The verdict that a package files a submission under.

use serde::{Deserialize, Serialize};

use super::verdict::Verdict;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expectation {
    /// The folder or tag, such as `wrong_answer`.
    pub label: String,
    /// Every case that ran must have one of these.
    pub permitted: Vec<Verdict>,
    /// Some case must have one of these, if there are any.
    pub required: Vec<Verdict>,
    /// The groups must accept the submission, with less than the best score.
    pub partial: bool,
    /// The verdict that the groups give the submission must be a required one too.
    pub by_groups: bool,
}

impl Expectation {
    pub fn new(label: &str, permitted: &[&[Verdict]], required: &[&[Verdict]]) -> Expectation {
        let required = required.concat();
        let permitted = [&[Verdict::Ac], &permitted.concat()[..], &required].concat();
        Expectation {
            label: label.to_owned(),
            permitted,
            required,
            partial: false,
            by_groups: false,
        }
    }

    pub fn is_accepted(&self) -> bool {
        self.permitted.iter().all(|verdict| matches!(verdict, Verdict::Ac | Verdict::Pc))
    }

    pub fn is_too_slow(&self) -> bool {
        self.required == [Verdict::Tle]
    }

    pub fn permits(&self, verdict: Verdict) -> bool {
        verdict == Verdict::Skip || self.permitted.contains(&verdict)
    }
}
