//! Makes a result of the attempt that stands, with the excerpts that reports show.

use std::sync::Arc;

use super::limits::SolutionLimits;
use super::session::Evidence;
use super::stderr;
use super::trial::{Attempt, Trial};
use crate::check::{head, head_of_input};
use crate::problems::Deadline;
use crate::results::{CaseResult, Diff, Excerpt, Note, Picture, Verdict};
use crate::text::{Blob, Extent};

const LARGEST_PICTURED_INPUT: u64 = 16 << 10;

pub struct Judged {
    /// Without the names of the case and the solution, unless a built-in solver was chosen.
    pub result: CaseResult,
    pub output: Option<Blob>,
    /// Only if the session asked for all of it.
    pub stderr: Option<Arc<Blob>>,
}

pub(super) fn conclude(
    mut attempt: Attempt,
    trial: &Trial,
    limits: &SolutionLimits,
    wanted: Evidence,
) -> Judged {
    let verdict = attempt.ruling.verdict;
    if verdict == Verdict::Ac {
        let notes = &mut attempt.ruling.explanation.notes;
        notes.extend(limits.close_call(attempt.cpu.unwrap_or_default(), attempt.finished.as_ref()));
        notes.extend(attempt.follows_a_stall.then_some(Note::FirstRunStalled));
    }
    let has_run = attempt.cpu.is_some();
    if has_run && (wanted.everything || verdict != Verdict::Ac) {
        add_excerpts(&mut attempt, trial, wanted.extent());
    }
    if wanted.pictures && (trial.wants_picture || verdict.is_failure()) {
        attempt.details.picture = picture(&attempt, trial);
    }
    let has_details = attempt.details.picture.is_some() || attempt.details.input.is_some();
    let stderr = attempt.finished.as_mut().and_then(|finished| finished.stderr_log.take());
    let result = CaseResult {
        solution: attempt.solver.map(|problem| problem.name().into()).unwrap_or_default(),
        cpu: attempt.cpu,
        wall: attempt.wall,
        // Without the sandbox, a program may end before its memory is seen.
        memory_kib: attempt
            .finished
            .map(|finished| finished.memory.as_kib())
            .filter(|kib| *kib > 0),
        score: attempt.score,
        output_digest: attempt.output_digest,
        found_messages: attempt.ruling.found_messages.into(),
        time_limit: Some(limits.time),
        memory_limit_kib: trial.solution.map(|_| limits.hard.memory.as_kib()),
        details: has_details.then(|| Box::new(attempt.details)),
        ..CaseResult::of(verdict, attempt.ruling.explanation)
    };
    Judged { result, output: attempt.output, stderr }
}

fn add_excerpts(attempt: &mut Attempt, trial: &Trial, extent: Extent) {
    let verdict = attempt.ruling.verdict;
    let details = &mut attempt.details;
    details.input = head_of_input(trial.input, extent).ok();
    details.stderr =
        attempt.finished.as_ref().and_then(|finished| stderr::stderr_excerpt(finished, extent));
    if details.diff.is_some() {
        return;
    }
    if let Some(output) = &attempt.output
        && (output.size() > 0 || verdict == Verdict::Na)
    {
        details.output = head(output, extent).ok();
    }
    let is_rejected = matches!(verdict, Verdict::Wa | Verdict::Pe | Verdict::Pc);
    if let Some(answer) = trial.answer
        && is_rejected
        && answer.size() > 0
    {
        details.answer = head(answer, extent).ok();
    }
}

fn picture(attempt: &Attempt, trial: &Trial) -> Option<Picture> {
    if trial.input.size() > LARGEST_PICTURED_INPUT {
        return None;
    }
    let problem = attempt.solver.or(trial.problem)?;
    problem.parse(trial.input, &mut Deadline::unlimited()).ok()?.picture(first_wrong_line(attempt))
}

/// Of the answer, from 1.
fn first_wrong_line(attempt: &Attempt) -> Option<u64> {
    let Diff { expected, actual } = attempt.details.diff.as_ref()?;
    let first = |side: &Excerpt| Some(side.first_line + side.marks.as_ref()?.first()?.line as u64);
    first(expected).into_iter().chain(first(actual)).min()
}
