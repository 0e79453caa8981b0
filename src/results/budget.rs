//! Keeps a report's size bounded however many cases fail.

use std::sync::Arc;

use foldhash::HashMap;

use super::case_result::CaseResult;
use super::verdict::Verdict;

/// A solution, an exercise, and whether the results passed.
type Share = (Arc<str>, Option<Arc<str>>, bool);

/// Only the first results keep their evidence, and every solution's first failure does.
#[derive(Default)]
pub struct DetailBudget {
    /// Each student then has the same share, whatever the others have used.
    is_for_class: bool,
    counts: HashMap<Share, usize>,
    all_failures: usize,
    passes: usize,
}

impl DetailBudget {
    const FAILURES_OF_A_SOLUTION: usize = 100;
    const FAILURES: usize = 500;
    pub const PASSES: usize = 100;
    /// Of one exercise.
    const OF_A_STUDENT: usize = 20;
    /// Of each text. Only `-v` gathers more, for the terminal.
    const LINES: usize = 200;
    const WIDTH: usize = 4096;

    pub fn new(is_for_class: bool) -> DetailBudget {
        DetailBudget { is_for_class, ..DetailBudget::default() }
    }

    pub fn trim(&mut self, result: &mut CaseResult) {
        let Some(details) = &mut result.details else { return };
        details.shorten(Self::LINES, Self::WIDTH);
        let has_passed = result.verdict == Verdict::Ac;
        let own = self
            .counts
            .entry((result.solution.clone(), result.exercise.clone(), has_passed))
            .or_default();
        *own += 1;
        let keeps = if self.is_for_class {
            *own <= Self::OF_A_STUDENT
        } else if has_passed {
            self.passes += 1;
            self.passes <= Self::PASSES
        } else {
            let has_room =
                *own <= Self::FAILURES_OF_A_SOLUTION && self.all_failures < Self::FAILURES;
            let keeps = *own == 1 || has_room;
            self.all_failures += usize::from(keeps);
            keeps
        };
        if !keeps {
            result.dropped =
                result.details.take().and_then(|details| details.rerun).map(String::into_boxed_str);
        }
    }
}
