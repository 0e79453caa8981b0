//! The programs that come before a solution: generator, validator and reference. Whatever goes
//! wrong with them is the judge's failure.

use std::sync::Arc;
use std::time::Duration;

use super::limits::SolutionLimits;
use super::runner::{Call, LauncherSlot, Runner};
use super::session::Session;
use super::trial::{Attempt, JudgeError, Trial};
use super::warm::Start;
use super::{builtin, execute, stderr};
use crate::results::{Explanation, Helper, HelperRole, Reason, Verdict};
use crate::sandbox::{Finished, Limits, Status};
use crate::suite::{ProgramId, Rules};
use crate::text::{Blob, Size};

/// `files` is the size of what is put in the helper's working folder.
pub(super) fn helper_limits(rules: &Rules, files: u64) -> Limits {
    let limits =
        SolutionLimits::generous(rules.helper_time_limit, rules.settings.limits.memory_limit).hard;
    Limits { disk: Size::new(limits.disk.bytes() + files), ..limits }
}

/// For a helper that crashed, or passed its `limits`.
pub(super) fn crash_of(
    helper: Helper,
    finished: &Finished,
    limits: &Limits,
    session: &Session,
) -> Explanation {
    let ending = finished.ending(limits).into();
    let reason =
        Reason::HelperCrashed { helper, ending, last_line: stderr::last_line(&finished.stderr) };
    Explanation::from(reason).with(session.refusal_note(finished))
}

fn run_helper(
    runner: &mut Runner,
    id: ProgramId,
    role: HelperRole,
    arguments: &[String],
    stdin: &Blob,
    limits: Limits,
) -> Result<(Finished, Blob), Reason> {
    let session = runner.session;
    let call =
        Call { program: session.helper(id, role)?, arguments, stdin, limits, start: Start::Cold };
    let run = runner
        .fresh(LauncherSlot::Helper)
        .map(drop)
        .and_then(|()| runner.run(LauncherSlot::Helper, call));
    run.map_err(|error| Reason::HelperNotStarted {
        helper: session.name_helper(id, role),
        cause: error.to_string(),
    })
}

pub(super) fn generate(
    runner: &mut Runner,
    generator: ProgramId,
    arguments: &[String],
    rules: &Rules,
) -> Result<Blob, JudgeError> {
    let role = HelperRole::Generator;
    let limits = helper_limits(rules, 0);
    let (finished, input) =
        run_helper(runner, generator, role, arguments, &Blob::default(), limits)?;
    if finished.is_clean() {
        return Ok(input);
    }
    let session = runner.session;
    Err(crash_of(session.name_helper(generator, role), &finished, &limits, session).into())
}

pub(super) fn validate(runner: &mut Runner, trial: &Trial) -> Result<(), JudgeError> {
    let Some(validator) = trial.rules.validator else { return Ok(()) };
    let limits = helper_limits(trial.rules, 0);
    let (finished, stdout) =
        run_helper(runner, validator, HelperRole::Validator, &[], trial.input, limits)?;
    let valid = Status::Exited(trial.rules.settings.check.protocol.valid_code());
    if finished.stopped_by.is_none() && finished.status == valid {
        return Ok(());
    }
    let on_stdout = || stderr::last_line(&stdout.slice(0, 4096).ok()?);
    let last_line = stderr::last_line(&finished.stderr).or_else(on_stdout);
    let ending = finished.ending(&limits).into();
    Err(Reason::InvalidInput { file: trial.file.to_owned(), ending, last_line }.into())
}

/// `None` if the case needs no answer, or nothing can give one.
pub(super) fn reference_answer(
    runner: &mut Runner,
    trial: &Trial,
) -> Result<Option<Blob>, JudgeError> {
    let rules = trial.rules;
    if trial.answer.is_some() || rules.interactor.is_some() || !trial.checks {
        return Ok(None);
    }
    let session = runner.session;
    // A reference often tries everything.
    let time = (10 * trial.time_limit).max(Duration::from_secs(10));
    let limits = SolutionLimits::generous(time, rules.settings.limits.memory_limit);
    let (name, attempt): (Arc<str>, _) = match (rules.reference, rules.settings.solution.problem) {
        (Some(id), _) => {
            (session.suite.programs[id].name.clone(), run_reference(runner, id, trial, &limits)?)
        }
        (None, Some(problem)) if trial.solution.is_some() => {
            (problem.name().into(), builtin::run(trial, &limits, session.stop))
        }
        (None, _) => return Ok(None),
    };
    let why = Box::new(attempt.ruling.explanation);
    match attempt.ruling.verdict {
        Verdict::Ac => Ok(attempt.output),
        Verdict::Je => Err(why),
        verdict => {
            Err(Reason::ReferenceFailed { file: trial.file.to_owned(), name, verdict, why }.into())
        }
    }
}

fn run_reference(
    runner: &mut Runner,
    id: ProgramId,
    trial: &Trial,
    limits: &SolutionLimits,
) -> Result<Attempt, Reason> {
    let session = runner.session;
    let program = session.helper(id, HelperRole::Reference)?;
    let warm = &session.programs[&id].warm;
    let start = warm.next_start(program, limits);
    let run = execute::run_program(runner, LauncherSlot::Reference, program, trial, limits, start);
    let attempt = run.map_err(|error| Reason::HelperNotStarted {
        helper: session.name_helper(id, HelperRole::Reference),
        cause: error.to_string(),
    })?;
    if let Some(finished) = &attempt.finished {
        warm.note_run(program, finished, limits);
    }
    Ok(attempt)
}
