//! Runs a solution or an interactor with the user at the other end.

use std::io::{self, IsTerminal};
use std::time::Duration;

use super::attempt::check_and_score;
use super::checker::{Checker, OUTPUT};
use super::runner::LauncherSlot;
use super::trial::{Attempt, Trial};
use super::worker::Worker;
use crate::results::{CaseResult, HelperRole, Verdict};
use crate::sandbox::{Ending, Job, Limit, Limits, Party, Stderr, run_attached};
use crate::suite::ProgramId;
use crate::text::{Defused, Size};

/// People take their time.
const NO_WALL_LIMIT: Duration = Duration::from_secs(1 << 30);

impl Worker<'_> {
    /// Runs the solution `id`, which has been prepared. Unless it `is_fed` the trial's input, it
    /// reads the user's. Nothing is checked.
    pub fn exec(
        &mut self,
        id: ProgramId,
        trial: &Trial,
        is_fed: bool,
        arguments: &[String],
    ) -> io::Result<Ending> {
        let session = self.runner.session;
        let program = session.solution(id).map_err(|_| io::ErrorKind::NotFound)?;
        let judged = self.limits(trial, Some(session.prepared(id)));
        let mut limits = Limits { cpu: judged.time, wall: NO_WALL_LIMIT, ..judged.hard };
        let launcher = self.runner.fresh_for(LauncherSlot::Solution, program, trial)?;
        if let Some(name) = trial.rules.input_file() {
            launcher.work_dir().write(name, trial.input)?;
            limits.disk = Size::new(limits.disk.bytes() + trial.input.size());
        }
        let job = Job { stderr: Stderr::Given, ..program.job(arguments, limits, launcher.path()) };
        let party = Party { launcher, job, policy: program.policy.as_ref() };
        let finished = run_attached(party, is_fed.then_some(trial.input), session.stop)?;
        if let Some(output) =
            trial.rules.output_file().and_then(|name| launcher.work_dir().read(name))
        {
            match io::stdout().is_terminal() {
                true => output.write_to(Defused::new(io::stdout()))?,
                false => output.write_to(io::stdout())?,
            }
        }
        // A quick run may pass the limit between two looks.
        let is_over = finished.stopped_by.is_none() && finished.memory > limits.memory;
        Ok(if is_over { Ending::Stopped(Limit::Memory, limits) } else { finished.ending(&limits) })
    }

    /// Lets the user take the solution's part against the interactor `id`.
    pub fn play(&mut self, id: ProgramId, trial: &Trial) -> io::Result<CaseResult> {
        let session = self.runner.session;
        let interactor = match Checker::new(session, id, HelperRole::Interactor, trial, 0) {
            Ok(interactor) => interactor,
            Err(reason) => return Ok(CaseResult::of(Verdict::Je, reason.into())),
        };
        let launcher = self.runner.fresh(LauncherSlot::Helper)?;
        let arguments = interactor.lay_out(launcher.work_dir(), trial, None)?;
        let limits = Limits { wall: NO_WALL_LIMIT, ..interactor.limits };
        let job = interactor.program.job(&arguments, limits, launcher.path());
        let party = Party { launcher, job, policy: interactor.program.policy.as_ref() };
        let finished = run_attached(party, None, session.stop)?;
        let ruling = interactor.read_verdict(&finished, launcher.work_dir(), b"", None);
        let mut attempt = Attempt { output: launcher.work_dir().read(OUTPUT), ..ruling.into() };
        check_and_score(&mut self.runner, trial, &mut attempt)?;
        Ok(CaseResult::of(attempt.ruling.verdict, attempt.ruling.explanation))
    }
}
