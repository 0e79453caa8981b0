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
    attempt.ruling.found_messages.clone_from(&ruling.found_messages);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Explanation;
    use crate::results::Verdict::{Ac, Je, Re, Tle, Wa};
    use crate::sandbox::{Finished, Status};

    const WALL_LIMIT: Duration = Duration::from_secs(4);

    /// `own` is the solution's verdict by its ending, and `ruled` the interactor's.
    fn blamed(own: Verdict, ruled: Verdict, change: impl FnOnce(&mut PairFinished)) -> Attempt {
        let mut pair = PairFinished {
            solution: Finished::new(Status::Exited(0)),
            interactor: Finished::new(Status::Exited(0)),
            interactor_ended_first: false,
            is_deadlock: false,
            had_small_pipes: false,
        };
        change(&mut pair);
        let ruling = |verdict| Ruling::new(verdict, Explanation::default());
        let mut attempt = Attempt { repeat: Some(Repeat::AtOnce), ..ruling(own).into() };
        blame(&mut attempt, ruling(ruled), &pair, WALL_LIMIT, &"talk".into());
        attempt
    }

    fn verdict(own: Verdict, ruled: Verdict, change: impl FnOnce(&mut PairFinished)) -> Verdict {
        blamed(own, ruled, change).ruling.verdict
    }

    /// The solution waits at its wall limit, and the interactor is then cancelled while it waits
    /// too.
    fn both_wait(pair: &mut PairFinished) {
        pair.solution.blocked_on = Some(Stream::Stdin);
        pair.interactor.blocked_on = Some(Stream::Stdin);
        pair.interactor.stopped_by = Some(Limit::Cancelled);
    }

    #[test]
    fn a_pass_needs_both_sides() {
        assert_eq!(verdict(Ac, Ac, |_| ()), Ac);
        assert_eq!(verdict(Ac, Wa, |_| ()), Wa);
        assert_eq!(verdict(Ac, Je, |_| ()), Je);
        assert_eq!(verdict(Re, Ac, |pair| pair.interactor_ended_first = true), Re);
    }

    #[test]
    fn a_rejection_beats_whatever_the_solution_did_next() {
        assert_eq!(verdict(Re, Wa, |_| ()), Wa);
        assert_eq!(blamed(Tle, Wa, |_| ()).repeat, None);
    }

    #[test]
    fn an_interactor_is_blamed_only_if_it_broke_down_first() {
        assert_eq!(verdict(Re, Je, |_| ()), Re);
        assert_eq!(verdict(Re, Je, |pair| pair.interactor_ended_first = true), Je);
        assert_eq!(verdict(Tle, Je, |pair| pair.solution.blocked_on = Some(Stream::Stdin)), Je);
        assert_eq!(verdict(Re, Je, |pair| pair.interactor.stopped_by = Some(Limit::Cancelled)), Re);
    }

    #[test]
    fn an_interactor_that_kept_the_solution_waiting_is_blamed() {
        let waiting = |change: fn(&mut PairFinished)| {
            verdict(Tle, Je, |pair| {
                both_wait(pair);
                change(pair);
            })
        };
        assert_eq!(waiting(|pair| pair.interactor.cpu = WALL_LIMIT / 2), Tle);
        assert_eq!(waiting(|pair| pair.interactor.cpu = WALL_LIMIT * 3 / 5), Je);
        assert_eq!(waiting(|pair| pair.interactor.blocked_on = None), Je);
        assert_eq!(waiting(|pair| pair.solution.was_still = true), Je);
        assert_eq!(verdict(Tle, Ac, |pair| pair.interactor.cpu = WALL_LIMIT), Tle);
    }

    #[test]
    fn a_deadlock_is_a_tle_that_is_not_repeated() {
        let attempt = blamed(Tle, Je, |pair| {
            both_wait(pair);
            pair.solution.was_still = true;
            pair.is_deadlock = true;
        });
        assert_eq!((attempt.ruling.verdict, attempt.repeat), (Tle, None));
        assert_eq!(attempt.ruling.explanation.notes, [Note::Deadlock]);
    }

    #[test]
    fn a_solution_that_is_stuck_writing_is_excused_only_by_small_pipes() {
        let stuck = |had_small_pipes| {
            blamed(Tle, Ac, |pair| {
                pair.solution.blocked_on = Some(Stream::Stdout);
                pair.had_small_pipes = had_small_pipes;
            })
        };
        assert_eq!((stuck(false).ruling.verdict, stuck(false).repeat), (Tle, None));
        assert_eq!(stuck(true).ruling.verdict, Je);
        assert_eq!(verdict(Ac, Ac, |pair| pair.had_small_pipes = true), Ac);
    }
}
