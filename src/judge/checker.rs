//! Calls a checker, and reads the verdict of a checker or an interactor.

use std::ffi::OsString;
use std::io;

use super::helpers::{crash_of, helper_limits};
use super::machine_fault;
use super::runner::{Call, LauncherSlot, Runner};
use super::session::Session;
use super::trial::Trial;
use super::warm::Start;
use crate::check::{Feedback, Protocol, Reply, Ruling};
use crate::program::Program;
use crate::results::{Explanation, Helper, HelperRole, Reason, Verdict};
use crate::sandbox::{Finished, Limits, Status, WorkDir};
use crate::suite::ProgramId;
use crate::text::Blob;

pub(super) const FEEDBACK: &str = "feedback";
/// Where a testlib checker finds the output, and an interactor writes it.
pub(super) const OUTPUT: &str = "output";
const JUDGE_MESSAGE: &str = "judgemessage.txt";
const STDOUT_KEPT: usize = 1 << 20;

/// A checker or an interactor, ready for one case.
pub(super) struct Checker<'a> {
    session: &'a Session<'a>,
    pub helper: Helper,
    pub program: &'a Program,
    pub limits: Limits,
    protocol: Protocol,
    /// It may ask for another pass.
    has_passes: bool,
    expected_messages: Vec<&'a String>,
}

pub(super) fn check(
    runner: &mut Runner,
    id: ProgramId,
    trial: &Trial,
    output: &Blob,
) -> io::Result<Ruling> {
    let checker = match Checker::new(runner.session, id, HelperRole::Checker, trial, output.size())
    {
        Ok(checker) => checker,
        Err(reason) => return Ok(Ruling::judge_error(reason)),
    };
    let arguments =
        &checker.lay_out(runner.fresh(LauncherSlot::Helper)?.work_dir(), trial, Some(output))?;
    let nothing = Blob::default();
    let stdin = if checker.protocol == Protocol::Kattis { output } else { &nothing };
    let call = Call {
        program: checker.program,
        arguments,
        stdin,
        limits: checker.limits,
        start: Start::Cold,
    };
    let (finished, stdout) = runner.run(LauncherSlot::Helper, call)?;
    let folder = runner.current(LauncherSlot::Helper)?.work_dir();
    Ok(checker.read_verdict(&finished, folder, &stdout.slice(0, STDOUT_KEPT)?, Some(output)))
}

impl<'a> Checker<'a> {
    pub fn new(
        session: &'a Session,
        id: ProgramId,
        role: HelperRole,
        trial: &Trial,
        output_size: u64,
    ) -> Result<Checker<'a>, Reason> {
        Ok(Checker {
            session,
            helper: session.name_helper(id, role),
            program: session.helper(id, role)?,
            limits: helper_limits(
                trial.rules,
                trial.input.size() + trial.answer_size() + output_size,
            ),
            protocol: trial.rules.settings.check.protocol,
            has_passes: trial.rules.passes > 1,
            expected_messages: session.expected_messages(trial.solution),
        })
    }

    /// Puts the case in its working folder, and returns the arguments of the protocol. An
    /// interactor is given no `output`.
    pub fn lay_out(
        &self,
        folder: &WorkDir,
        trial: &Trial,
        output: Option<&Blob>,
    ) -> io::Result<Vec<OsString>> {
        let input = folder.write("input", trial.input)?;
        let answer = folder.write("answer", trial.answer.unwrap_or(&Blob::default()))?;
        let output = || match output {
            Some(output) => folder.write(OUTPUT, output),
            None => Ok(folder.path().join(OUTPUT)),
        };
        let paths = match self.protocol {
            Protocol::Testlib => [input, output()?, answer],
            Protocol::Cms => [input, answer, output()?],
            Protocol::Kattis => {
                std::fs::create_dir(folder.path().join(FEEDBACK))?;
                for (name, contents) in trial.feedback {
                    folder.write(name, contents)?;
                }
                [input, answer, folder.path().join(FEEDBACK).join("")]
            }
        };
        // Beside a testlib interactor, the arguments are those of the checker.
        let takes_arguments =
            self.protocol == Protocol::Kattis || self.helper.role == HelperRole::Checker;
        let own =
            trial.rules.arguments.checker.iter().filter(|_| takes_arguments).map(OsString::from);
        Ok(paths.into_iter().map(OsString::from).chain(own).collect())
    }

    /// What it ruled. An interactor has no `stdout` of its own, and judged no `output`.
    pub fn read_verdict(
        &self,
        finished: &Finished,
        folder: &WorkDir,
        stdout: &[u8],
        output: Option<&Blob>,
    ) -> Ruling {
        let (None, Status::Exited(code)) = (finished.stopped_by, finished.status) else {
            return Ruling::judge_error(crash_of(
                self.helper.clone(),
                finished,
                &self.limits,
                self.session,
            ));
        };
        let feedback = if self.protocol == Protocol::Kattis {
            let feedback = read_feedback(folder);
            Feedback { next_pass: feedback.next_pass && !self.has_passes, ..feedback }
        } else {
            Feedback::default()
        };
        let reply = Reply {
            code,
            stdout,
            stderr: &finished.stderr,
            feedback,
            output,
            own_files: &self.program.files,
        };
        match self.protocol.ruling(&reply) {
            Ok(mut ruling) => {
                if self.protocol == Protocol::Kattis {
                    machine_fault::doubt_a_pass(&mut ruling);
                    ruling.found_messages = self.found_messages(folder);
                }
                if matches!(ruling.verdict, Verdict::Wa | Verdict::Pe) {
                    ruling.explanation.reason.get_or_insert(Reason::RejectedBy(self.helper.role));
                }
                ruling
            }
            Err(error) => {
                let reason =
                    Reason::BadReply { helper: self.helper.clone(), cause: error.to_string() };
                Ruling::judge_error(
                    Explanation::from(reason).with(self.session.refusal_note(finished)),
                )
            }
        }
    }

    /// Only `judgemessage.txt` counts, and all of it, however little of it a report shows.
    fn found_messages(&self, folder: &WorkDir) -> Vec<String> {
        let is_found = |text: &&&String| {
            let message = feedback_file(folder, JUDGE_MESSAGE);
            message.is_some_and(|message| message.contains(text.as_bytes()).unwrap_or(false))
        };
        self.expected_messages.iter().filter(is_found).map(|text| text.to_string()).collect()
    }
}

fn feedback_file(folder: &WorkDir, name: &str) -> Option<Blob> {
    if folder.path().join(FEEDBACK).is_symlink() {
        return None;
    }
    folder.read(format!("{FEEDBACK}/{name}"))
}

fn read_feedback(folder: &WorkDir) -> Feedback {
    let file = |name: &str| feedback_file(folder, name)?.slice(0, 4096).ok();
    Feedback {
        judge_message: file(JUDGE_MESSAGE),
        team_message: file("teammessage.txt"),
        score: file("score.txt"),
        score_multiplier: file("score_multiplier.txt"),
        next_pass: file("nextpass.in").is_some(),
    }
}
