//! Runs a solution or a reference on one input.

use std::io;

use super::limits::SolutionLimits;
use super::runner::{Call, LauncherSlot, Runner};
use super::session::Session;
use super::stderr;
use super::trial::{Attempt, Trial};
use super::warm::Start;
use crate::check::Ruling;
use crate::program::Program;
use crate::results::{Note, Reason, Verdict};
use crate::sandbox::Finished;
use crate::text::{Blob, Size};

/// The attempt is AC if the run was clean.
pub(super) fn run_program(
    runner: &mut Runner,
    slot: LauncherSlot,
    program: &Program,
    trial: &Trial,
    limits: &SolutionLimits,
    start: Start,
) -> io::Result<Attempt> {
    let rules = trial.rules;
    let nothing = Blob::default();
    let mut call = Call {
        program,
        arguments: &rules.arguments.solution,
        stdin: trial.input,
        limits: limits.hard,
        start,
    };
    call.limits.disk = Size::new(
        call.limits.disk.bytes() + trial.attachments.iter().map(|file| file.size).sum::<u64>(),
    );
    // A reference is written in haste, so it may use the files or the standard streams.
    let is_reference = matches!(slot, LauncherSlot::Reference)
        || trial.solution.is_some_and(|id| rules.reference == Some(id));
    let launcher = runner.fresh_for(slot, program, trial)?;
    if let Some(name) = rules.input_file() {
        launcher.work_dir().write(name, trial.input)?;
        call.limits.disk = Size::new(call.limits.disk.bytes() + trial.input.size());
        call.stdin = if is_reference { trial.input } else { &nothing };
    }
    let (finished, stdout) = runner.run(slot, call)?;
    let Some(name) = rules.output_file() else {
        return Ok(attempt_of(runner.session, program, finished, Some(stdout), limits));
    };
    let printed = Some(stdout).filter(|stdout| is_reference && stdout.size() > 0);
    let output = runner.current(slot)?.work_dir().read(name).or(printed);
    let mut attempt = attempt_of(runner.session, program, finished, output, limits);
    if attempt.ruling.verdict == Verdict::Ac && attempt.output.is_none() {
        attempt.ruling = Ruling::new(Verdict::Wa, Reason::NoOutputFile { name: name.to_owned() });
    }
    Ok(attempt)
}

/// Judges the way that a program ended, and not its output.
pub(super) fn attempt_of(
    session: &Session,
    program: &Program,
    mut finished: Finished,
    output: Option<Blob>,
    limits: &SolutionLimits,
) -> Attempt {
    program.restore_paths(&mut finished.stderr);
    let output_size = output.as_ref().map_or(0, Blob::size);
    let mut attempt = Attempt::from(limits.ruling(&finished, output_size, session.is_confined()));
    match attempt.ruling.verdict {
        Verdict::Re => point_to_source(&mut attempt, &finished, program),
        Verdict::Tle => attempt.repeat = limits.repeat_for(&finished),
        _ => {}
    }
    Attempt {
        cpu: Some(finished.cpu),
        wall: Some(finished.wall),
        finished: Some(finished),
        output,
        ..attempt
    }
}

fn point_to_source(attempt: &mut Attempt, finished: &Finished, program: &Program) {
    let Some((place, line)) = stderr::source_line(&finished.stderr, &program.files) else { return };
    attempt.details.source = Some(line);
    let explanation = &mut attempt.ruling.explanation;
    match &explanation.reason {
        Some(Reason::Crash { last_line: Some(said), .. }) if said.contains(&place) => {}
        _ => explanation.notes.push(Note::At(place)),
    }
}
