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
    let limits = SolutionLimits::generous(
        rules.helper_limits.time,
        rules.settings.limits.memory_limit.max(rules.helper_limits.memory),
    )
    .hard;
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

/// Runs in the helper's working folder as it is.
pub(super) fn run_helper(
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
    let run = runner.run(LauncherSlot::Helper, call);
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
    runner
        .fresh(LauncherSlot::Helper)
        .map_err(|error| Reason::NotSaved { cause: error.to_string() })?;
    let (finished, input) =
        run_helper(runner, generator, role, arguments, &Blob::default(), limits)?;
    if finished.is_clean() {
        return Ok(input);
    }
    let session = runner.session;
    Err(crash_of(session.name_helper(generator, role), &finished, &limits, session).into())
}

/// Holds the trial's input against the `--format`, and runs the `--validator` on it.
pub(super) fn validate(runner: &mut Runner, trial: &Trial) -> Result<(), JudgeError> {
    if let Some(format) = &trial.rules.format {
        let input = trial.input.bytes().map_err(|error| trial.failed(error))?;
        format.check(&input).map_err(|misfit| Reason::OutsideFormat {
            file: trial.file.to_owned(),
            cause: misfit.to_string(),
        })?;
    }
    let Some(id) = trial.rules.validator else { return Ok(()) };
    let call = ValidatorCall {
        id,
        arguments: &[],
        stdin: trial.stored_input.unwrap_or(trial.input),
        file: trial.file,
    };
    runner.fresh(LauncherSlot::Helper).map_err(|error| trial.failed(error))?;
    run_validator(runner, call, trial.rules)
}

pub(super) struct ValidatorCall<'a> {
    pub id: ProgramId,
    pub arguments: &'a [String],
    pub stdin: &'a Blob,
    /// How messages name what it is given.
    pub file: &'a str,
}

pub(super) fn run_validator(
    runner: &mut Runner,
    call: ValidatorCall,
    rules: &Rules,
) -> Result<(), JudgeError> {
    let ValidatorCall { id, arguments, stdin, file } = call;
    let limits = helper_limits(rules, Size::mib(1024).bytes());
    let (finished, stdout) =
        run_helper(runner, id, HelperRole::Validator, arguments, stdin, limits)?;
    let validator = runner.session.suite.programs[id].name.clone();
    // The interpreters of checktestdata do not agree on the code.
    let is_valid = |code| {
        code == rules.settings.check.protocol.valid_code()
            || code == 0 && validator.ends_with(".ctd")
    };
    if finished.stopped_by.is_none()
        && matches!(finished.status, Status::Exited(code) if is_valid(code))
    {
        return Ok(());
    }
    let on_stdout = || stderr::last_line(&stdout.slice(0, 4096).ok()?);
    let last_line = stderr::last_line(&finished.stderr).or_else(on_stdout);
    let ending = finished.ending(&limits).into();
    Err(Reason::InvalidInput { file: file.to_owned(), validator, ending, last_line }.into())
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
    let warm = &session.prepared(id).warm;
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
