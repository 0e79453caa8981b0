//! Decides whether the solution or the interactor is at fault, when an interaction goes wrong.

use std::sync::Arc;
use std::time::Duration;

use super::trial::{Attempt, Repeat};
use crate::check::Ruling;
use crate::results::{Note, Reason, Verdict};
use crate::sandbox::{Limit, PairFinished, Stream};

/// `attempt` has the verdict that the solution's own ending earns. This replaces it where the
/// interactor's `ruling`, or its fault, comes first. `wall_limit` is the solution's.
pub(super) fn blame(
    attempt: &mut Attempt,
    ruling: Ruling,
    pair: &PairFinished,
    wall_limit: Duration,
    interactor_name: &Arc<str>,
) {
    let PairFinished { solution, interactor, .. } = pair;
    let solution_waited = solution.blocked_on == Some(Stream::Stdin);
    let solution_was_stuck_writing = solution.blocked_on == Some(Stream::Stdout);
    if solution_was_stuck_writing && pair.had_small_pipes {
        attempt.ruling = Ruling::judge_error(Reason::SmallPipes);
    }
    // Gavel cancels the interactor once the solution has failed. That is no fault of its own.
    let was_cancelled = interactor.stopped_by == Some(Limit::Cancelled);
    let has_broken_down = ruling.verdict == Verdict::Je && !was_cancelled;
    let broke_down_first = has_broken_down && (pair.interactor_ended_first || solution_waited);
    let never_replied = was_cancelled && interactor.blocked_on.is_none();
    let replied_too_late = solution.was_still && !pair.is_deadlock;
    let is_rejection = matches!(ruling.verdict, Verdict::Wa | Verdict::Pe);
    if attempt.ruling.verdict == Verdict::Ac || is_rejection || broke_down_first {
        attempt.ruling = ruling;
        attempt.repeat = None;
    } else if solution_waited && interactor.cpu > wall_limit / 2 {
        attempt.ruling = Ruling::judge_error(Reason::InteractorTooSlow { cpu: interactor.cpu });
    } else if solution_waited && (never_replied || replied_too_late) {
        attempt.ruling =
            Ruling::judge_error(Reason::InteractorHung { name: interactor_name.clone() });
    } else if pair.is_deadlock {
        attempt.ruling.explanation.notes.push(Note::Deadlock);
        attempt.repeat = None;
    } else if solution_was_stuck_writing {
        // It wrote without reading, which no load on the machine explains.
        attempt.repeat.take_if(|repeat| *repeat == Repeat::AtOnce);
    }
}
