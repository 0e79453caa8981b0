//! Runs a solution once, and checks and scores what it wrote.

use std::io;

use super::limits::SolutionLimits;
use super::runner::{LauncherSlot, Runner};
use super::trial::{Attempt, Trial};
use super::warm::Start;
use super::{builtin, checker, execute, interaction, passes, score};
use crate::check::{Ruling, prompt_in};
use crate::results::{Note, Reason, Verdict};
use crate::text::Blob;

pub(super) fn attempt(
    runner: &mut Runner,
    trial: &Trial,
    limits: &SolutionLimits,
    start: Start,
) -> Attempt {
    let stop = &runner.stop.clone();
    let interrupted = || Ruling::new(Verdict::Skip, Reason::Interrupted).into();
    if stop.is_requested() {
        return interrupted();
    }
    let ran = if trial.rules.passes > 1 {
        passes::run(runner, trial, limits, start)
    } else {
        run(runner, trial, limits, start)
    };
    let checked = ran.and_then(|mut attempt| {
        attempt.unchecked = Some(attempt.ruling.clone());
        if trial.checks {
            check_and_score(runner, trial, &mut attempt)?;
        }
        if attempt.ruling.verdict.is_failure() {
            let hint = super::file_io::hint(runner, trial, &attempt);
            attempt.ruling.explanation.notes.extend(hint);
        }
        Ok(attempt)
    });
    let attempt = checked.unwrap_or_else(|error| Ruling::judge_error(trial.failed(error)).into());
    // Stopping may have caused any failure.
    if attempt.ruling.verdict != Verdict::Ac && stop.is_requested() {
        interrupted()
    } else {
        attempt
    }
}

pub(super) fn run(
    runner: &mut Runner,
    trial: &Trial,
    limits: &SolutionLimits,
    start: Start,
) -> io::Result<Attempt> {
    let session = runner.session;
    let Some(id) = trial.solution else { return Ok(builtin::run(trial, limits, &runner.stop)) };
    match (session.solution(id), trial.rules.interactor) {
        (Err(ruling), _) => Ok((*ruling).into()),
        (Ok(program), Some(interactor)) => {
            interaction::run(runner, program, interactor, trial, limits)
        }
        (Ok(program), None) => {
            execute::run_program(runner, LauncherSlot::Solution, program, trial, limits, start)
        }
    }
}

pub(super) fn check_and_score(
    runner: &mut Runner,
    trial: &Trial,
    attempt: &mut Attempt,
) -> io::Result<()> {
    let unit = score::unit(trial.scoring, trial.rules);
    // An interactor's full score is a pass, which a checker must still confirm.
    if attempt.ruling.score.is_some() || attempt.ruling.verdict != Verdict::Ac {
        attempt.score = score::settle(&mut attempt.ruling, trial.scoring, unit);
    }
    if attempt.ruling.verdict == Verdict::Ac {
        // Each of several passes has been checked already.
        if trial.rules.passes == 1 {
            check(runner, trial, attempt)?;
        }
        attempt.score = score::settle(&mut attempt.ruling, trial.scoring, unit);
    }
    // A runtime that is refused its settings may go on, and complain in the output.
    if let (Verdict::Wa, Some(finished)) = (attempt.ruling.verdict, &attempt.finished) {
        attempt.ruling.explanation.notes.extend(runner.session.refusal_note(finished));
    }
    Ok(())
}

/// Judges the output of a clean run.
pub(super) fn check(runner: &mut Runner, trial: &Trial, attempt: &mut Attempt) -> io::Result<()> {
    let rules = trial.rules;
    let nothing = Blob::default();
    let output = attempt.output.as_ref().unwrap_or(&nothing);
    let is_interactive = rules.interactor.is_some();
    // A package's checker is written for an answer, and would blame the solution for its lack.
    let checker_can_run = trial.answer.is_some() || trial.package.is_none() || is_interactive;
    match (rules.checker, trial.answer) {
        (Some(id), _) if checker_can_run => {
            attempt.ruling = checker::check(runner, id, trial, output)?.after(&attempt.ruling);
            for &id in &rules.more_checkers {
                if attempt.ruling.verdict == Verdict::Ac {
                    let next = checker::check(runner, id, trial, output)?.after(&attempt.ruling);
                    attempt.ruling = Ruling { score: next.score.or(attempt.ruling.score), ..next };
                }
            }
        }
        (None, _) if is_interactive => {}
        (_, None) => {
            let unexplained = Reason::NoAnswer { nearest_files: Vec::new() };
            attempt.ruling =
                Ruling::new(Verdict::Na, trial.why_no_answer.cloned().unwrap_or(unexplained));
        }
        (_, Some(answer)) => {
            let Some(mismatch) = rules.settings.comparison().compare(
                answer,
                output,
                runner.session.evidence.extent(),
            )?
            else {
                return Ok(());
            };
            let has_pe =
                trial.package.is_none_or(|package| package.conventions.has_presentation_errors);
            let verdict = if has_pe { mismatch.verdict } else { Verdict::Wa };
            let expected = runner.session.expected_messages(trial.solution).into_iter();
            let found_messages =
                expected.filter(|text| mismatch.message.contains(*text)).cloned().collect();
            attempt.ruling = Ruling {
                found_messages,
                ..Ruling::new(verdict, Reason::Mismatch(mismatch.message))
            };
            attempt.details.diff = Some(mismatch.diff);
            let prompt = prompt_in(&rules.settings.comparison(), answer, output);
            let is_students = trial
                .solution
                .is_some_and(|id| runner.session.suite.programs[id].student.is_some());
            if is_students && prompt.is_none() {
                attempt.output_digest = digest_of_tokens(output);
            }
            attempt.ruling.explanation.notes.extend(prompt.map(Note::Prompt));
        }
    }
    Ok(())
}

/// `None` for an output that is empty, or too large to be worth it.
fn digest_of_tokens(output: &Blob) -> Option<u32> {
    const LARGEST: u64 = 1 << 20;
    let bytes = (output.size() <= LARGEST).then(|| output.bytes().ok())??;
    let tokens =
        Vec::from_iter(bytes.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()));
    let digest = *blake3::hash(&tokens.join(&b' ')).as_bytes().first_chunk()?;
    (!tokens.is_empty()).then_some(u32::from_le_bytes(digest))
}
