//! The programs around a solution: validator, reference, generator and checker. Whatever goes
//! wrong with them is the judge's failure.

use std::ffi::OsString;
use std::io;
use std::sync::PoisonError;
use std::time::Duration;

use super::blame::Allowance;
use super::execute::Seat;
use super::session::Judge;
use super::trial::{Attempt, Trial, Worker};
use super::words;
use crate::check::{Feedback, Protocol, Reply, Ruling};
use crate::program::sandbox_hint;
use crate::results::Verdict;
use crate::sandbox::{Finished, Launcher, Limits, Status};
use crate::suite::{ProgramId, Rules};
use crate::text::{Blob, Size};

const FEEDBACK: &str = "feedback";
/// Where a testlib checker finds the output, and an interactor writes it.
pub(super) const OUTPUT: &str = "output";
const STDOUT_KEPT: usize = 1 << 20;
const NO_ARGUMENTS: &[&str] = &[];

pub(super) fn tool_limits(rules: &Rules, files: u64) -> Limits {
    let limits = Allowance::generous(rules.tool_time_limit, rules.memory_limit).limits;
    Limits { disk: Size::new(limits.disk.bytes() + files), ..limits }
}

impl Worker<'_> {
    /// Validates the input, and has the reference answer it if nothing else does. `Err` is a JE.
    pub fn vet(&mut self, trial: &Trial) -> Result<Option<Blob>, String> {
        let (judge, rules) = (self.judge, trial.rules);
        let _shared = judge.turn.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = rules.validator {
            let (program, limits) = (judge.helper(id, "validator")?, tool_limits(rules, 0));
            let run = self.launcher(Seat::Tool).map(drop).and_then(|()| {
                self.launch(Seat::Tool, program, NO_ARGUMENTS, trial.input, limits, false)
            });
            let (finished, stdout) = run.map_err(|error| format!("the validator: {error}"))?;
            if finished.stopped_by.is_some()
                || finished.status != Status::Exited(rules.protocol.valid_code())
            {
                let words = words::last_words(&finished.stderr)
                    .or_else(|| words::last_words(&stdout.slice(0, 4096).ok()?));
                let words = words.map(|words| format!(": {words}")).unwrap_or_default();
                return Err(format!(
                    "{}: refused by the validator, which {}{words}",
                    trial.file,
                    finished.ending(&limits)
                ));
            }
        }
        if trial.answer.is_some() || rules.interactor.is_some() || !trial.checks {
            return Ok(None);
        }
        // A reference often tries everything.
        let allowance = Allowance::generous(
            (10 * trial.time_limit).max(Duration::from_secs(10)),
            rules.memory_limit,
        );
        let (name, attempt) =
            match (rules.reference, rules.problem.filter(|_| trial.solution.is_some())) {
                (Some(id), _) => (&*judge.suite.program(id).name, {
                    let (program, warm) =
                        (judge.helper(id, "reference")?, &judge.programs[&id].warm);
                    let attempt = self.run_solution(
                        Seat::Reference,
                        program,
                        trial,
                        &allowance,
                        warm.next_start(program, &allowance),
                    );
                    if let Ok(Attempt { finished: Some(finished), .. }) = &attempt {
                        warm.note_run(program, finished, &allowance);
                    }
                    attempt
                }),
                (None, Some(problem)) => (problem.name(), self.run_builtin(trial, &allowance)),
                (None, None) => return Ok(None),
            };
        match attempt.map_err(|error| format!("the reference {name}: {error}"))? {
            attempt if attempt.ruling.verdict == Verdict::Ac => Ok(attempt.output),
            attempt if attempt.ruling.verdict == Verdict::Je => Err(attempt.ruling.message),
            attempt => Err(format!(
                "{}: the reference {name} got {}: {}",
                trial.file, attempt.ruling.verdict, attempt.ruling.message
            )),
        }
    }

    pub fn generate(
        &mut self,
        generator: ProgramId,
        arguments: &[String],
        rules: &Rules,
    ) -> Result<Blob, String> {
        let judge = self.judge;
        let _shared = judge.turn.read().unwrap_or_else(PoisonError::into_inner);
        let (program, limits) = (judge.helper(generator, "generator")?, tool_limits(rules, 0));
        let run = self.launcher(Seat::Tool).map(drop).and_then(|()| {
            self.launch(Seat::Tool, program, arguments, &Blob::default(), limits, false)
        });
        match run.map_err(|error| format!("the generator: {error}"))? {
            (finished, input) if finished.is_clean() => Ok(input),
            (finished, _) => Err(failure(judge, "generator", generator, &finished, &limits)),
        }
    }

    pub(super) fn run_checker(
        &mut self,
        id: ProgramId,
        trial: &Trial,
        output: &Blob,
    ) -> io::Result<Ruling> {
        let program = match self.judge.helper(id, "checker") {
            Ok(program) => program,
            Err(cause) => return Ok(Ruling::new(Verdict::Je, cause)),
        };
        let (arguments, nothing) = (self.lay_out(trial, Some(output))?, Blob::default());
        let limits = tool_limits(
            trial.rules,
            trial.input.size() + trial.answer.map_or(0, Blob::size) + output.size(),
        );
        let stdin = if trial.rules.protocol == Protocol::Kattis { output } else { &nothing };
        let (finished, stdout) =
            self.launch(Seat::Tool, program, &arguments, stdin, limits, false)?;
        let stdout = stdout.slice(0, STDOUT_KEPT)?;
        let launcher =
            self.launchers[Seat::Tool as usize].as_mut().ok_or(io::ErrorKind::NotFound)?;
        Ok(hear(
            self.judge,
            id,
            launcher,
            &finished,
            Some((&stdout, output)),
            &limits,
            trial.rules.protocol,
        ))
    }

    /// Puts the case in the tool's working folder, and returns the arguments of the protocol.
    /// An interactor is called with no `output`.
    pub(super) fn lay_out(
        &mut self,
        trial: &Trial,
        output: Option<&Blob>,
    ) -> io::Result<Vec<OsString>> {
        let folder = self.launcher(Seat::Tool)?.work_dir();
        let input = folder.write("input", trial.input)?;
        let answer = folder.write("answer", trial.answer.unwrap_or(&Blob::default()))?;
        let output =
            || output.map_or(Ok(folder.path().join(OUTPUT)), |output| folder.write(OUTPUT, output));
        let paths = match trial.rules.protocol {
            Protocol::Testlib => [input, output()?, answer],
            Protocol::Cms => [input, answer, output()?],
            Protocol::Kattis => {
                std::fs::create_dir(folder.path().join(FEEDBACK))?;
                [input, answer, folder.path().join(FEEDBACK).join("")]
            }
        };
        Ok(paths
            .into_iter()
            .map(OsString::from)
            .chain(trial.rules.checker_arguments.iter().map(OsString::from))
            .collect())
    }
}

/// What a checker or interactor that has ended has ruled. A checker comes with its stdout and
/// the output that it judged.
pub(super) fn hear(
    judge: &Judge,
    id: ProgramId,
    launcher: &mut Launcher,
    finished: &Finished,
    checked: Option<(&[u8], &Blob)>,
    limits: &Limits,
    protocol: Protocol,
) -> Ruling {
    let role = if checked.is_some() { "checker" } else { "interactor" };
    let (None, Status::Exited(code)) = (finished.stopped_by, finished.status) else {
        return Ruling::new(Verdict::Je, failure(judge, role, id, finished, limits));
    };
    let folder = launcher.work_dir();
    let has_feedback = protocol == Protocol::Kattis && !folder.path().join(FEEDBACK).is_symlink();
    let file = |name: &str| {
        has_feedback
            .then(|| folder.read(format!("{FEEDBACK}/{name}"))?.slice(0, 4096).ok())
            .flatten()
    };
    let feedback = Feedback {
        judge_message: file("judgemessage.txt"),
        team_message: file("teammessage.txt"),
        score: file("score.txt"),
        score_multiplier: file("score_multiplier.txt"),
        next_pass: file("nextpass.in").is_some(),
    };
    let (stdout, output) = checked.unzip();
    let own_files = judge.programs[&id].program.as_ref().map_or(&[][..], |program| &program.files);
    let reply = Reply {
        code,
        stdout: stdout.unwrap_or_default(),
        stderr: &finished.stderr,
        feedback,
        output,
        own_files,
    };
    match protocol.ruling(&reply) {
        Ok(ruling)
            if matches!(ruling.verdict, Verdict::Wa | Verdict::Pe) && ruling.message.is_empty() =>
        {
            Ruling { message: format!("rejected by the {role}"), ..ruling }
        }
        Ok(ruling) => ruling,
        Err(cause) => Ruling::new(
            Verdict::Je,
            format!("the {role} {} {cause}{}", judge.suite.program(id).name, hint(judge, finished)),
        ),
    }
}

fn failure(
    judge: &Judge,
    role: &str,
    id: ProgramId,
    finished: &Finished,
    limits: &Limits,
) -> String {
    let words =
        words::last_words(&finished.stderr).map(|words| format!(": {words}")).unwrap_or_default();
    format!(
        "the {role} {} {}{words}{}",
        judge.suite.program(id).name,
        finished.ending(limits),
        hint(judge, finished)
    )
}

fn hint(judge: &Judge, finished: &Finished) -> &'static str {
    if judge.is_confined() { sandbox_hint(&finished.stderr) } else { "" }
}
