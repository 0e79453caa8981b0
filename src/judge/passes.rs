//! A multi-pass problem: the solution is run again for as long as the checker gives it a new input.

use std::io;
use std::path::Path;

use super::attempt;
use super::checker::FEEDBACK;
use super::limits::SolutionLimits;
use super::runner::{LauncherSlot, Runner};
use super::trial::{Attempt, Trial};
use super::warm::Start;
use crate::check::Ruling;
use crate::results::{Reason, Verdict};

/// Returns the last pass, checked but not scored. The limits hold for each pass, so its figures are
/// the highest of all.
pub(super) fn run(
    runner: &mut Runner,
    trial: &Trial,
    limits: &SolutionLimits,
    start: Start,
) -> io::Result<Attempt> {
    let mut input = None;
    let mut feedback = Vec::new();
    let mut earlier: Option<Attempt> = None;
    for _ in 0..trial.rules.passes {
        let pass =
            Trial { input: input.as_ref().unwrap_or(trial.input), feedback: &feedback, ..*trial };
        let mut attempt = attempt::run(runner, &pass, limits, start)?;
        if let Some(earlier) = &earlier {
            take_highest_figures(&mut attempt, earlier);
            attempt.ruling = attempt.ruling.after(&earlier.ruling);
        }
        if attempt.ruling.verdict == Verdict::Ac {
            attempt::check(runner, &pass, &mut attempt)?;
        }
        if !matches!(attempt.ruling.verdict, Verdict::Ac | Verdict::Wa) {
            return Ok(attempt);
        }
        feedback = runner.current(LauncherSlot::Helper)?.work_dir().read_all(FEEDBACK);
        let next =
            feedback.iter().position(|(name, _)| *name == Path::new(FEEDBACK).join("nextpass.in"));
        match (next, attempt.ruling.verdict) {
            (None, _) => return Ok(attempt),
            (Some(at), Verdict::Ac) => input = Some(feedback.remove(at).1),
            (Some(_), _) => return Ok(Ruling::judge_error(Reason::RejectedWithNextPass).into()),
        }
        earlier = Some(attempt);
    }
    Ok(Ruling::judge_error(Reason::TooManyPasses { most: trial.rules.passes }).into())
}

fn take_highest_figures(attempt: &mut Attempt, earlier: &Attempt) {
    attempt.cpu = attempt.cpu.max(earlier.cpu);
    attempt.wall = attempt.wall.max(earlier.wall);
    if let (Some(own), Some(earlier)) = (&mut attempt.finished, &earlier.finished) {
        own.cpu = own.cpu.max(earlier.cpu);
        own.memory = own.memory.max(earlier.memory);
    }
}
