//! Runs one program on one input.

use std::ffi::OsStr;
use std::io;

use super::blame::Allowance;
use super::trial::{Attempt, Trial, Worker};
use super::warm::Start;
use super::words;
use crate::check::Ruling;
use crate::program::Program;
use crate::results::Verdict;
use crate::sandbox::{Finished, Launcher, Limits, Profile};

use crate::text::{Blob, Size};

/// Each has a launcher and a working folder of its own.
#[derive(Clone, Copy)]
pub(super) enum Seat {
    Solution,
    Tool,
    Reference,
}

impl Worker<'_> {
    /// A launcher whose working folder is empty.
    pub(super) fn launcher(&mut self, seat: Seat) -> io::Result<&mut Launcher> {
        let slot = &mut self.launchers[seat as usize];
        let usable = slot
            .take()
            .filter(Launcher::is_ready)
            .and_then(|mut launcher| launcher.reset().is_ok().then_some(launcher));
        let machine = self
            .judge
            .machine
            .as_ref()
            .ok_or_else(|| io::Error::other("no program was prepared"))?;
        Ok(slot.insert(usable.map_or_else(|| machine.sandbox.launcher(Profile::Run), Ok)?))
    }

    /// Runs in the working folder as it is, and returns standard output too.
    pub(super) fn launch(
        &mut self,
        seat: Seat,
        program: &Program,
        arguments: &[impl AsRef<OsStr>],
        input: &Blob,
        limits: Limits,
        warm: bool,
    ) -> io::Result<(Finished, Blob)> {
        let launcher = self.launchers[seat as usize]
            .as_mut()
            .ok_or_else(|| io::Error::other("no launcher was started"))?;
        let job = program.job(arguments, limits, launcher.path(), warm);
        launcher
            .run(job, program.policy.as_ref(), input, self.judge.stop)
            .map_err(|error| io::Error::other(format!("cannot run the program: {error}")))
    }

    /// Runs a solution or a reference. The attempt is AC if the run was clean.
    pub(super) fn run_solution(
        &mut self,
        seat: Seat,
        program: &Program,
        trial: &Trial,
        allowance: &Allowance,
        start: Start,
    ) -> io::Result<Attempt> {
        let mut limits = allowance.limits;
        let (rules, nothing) = (trial.rules, Blob::default());
        let launcher = self.launcher(seat)?;
        let mut stdin = trial.input;
        if let Some(name) = &rules.input_file {
            launcher.work_dir().write(name, trial.input)?;
            limits.disk = Size::new(limits.disk.bytes() + trial.input.size());
            stdin = &nothing;
        }
        let (finished, stdout) = self.launch(
            seat,
            program,
            &rules.solution_arguments,
            stdin,
            limits,
            start == Start::Warm,
        )?;
        let output = match (&rules.output_file, &mut self.launchers[seat as usize]) {
            (Some(name), Some(launcher)) => launcher.work_dir().read(name),
            _ => Some(stdout),
        };
        let mut attempt = self.attempt_of(program, finished, output, allowance);
        if let (Verdict::Ac, None, Some(name)) =
            (attempt.ruling.verdict, &attempt.output, &rules.output_file)
        {
            attempt.ruling = Ruling::new(Verdict::Wa, format!("it did not write the file {name}"));
        }
        Ok(attempt)
    }

    pub(super) fn attempt_of(
        &self,
        program: &Program,
        finished: Finished,
        output: Option<Blob>,
        allowance: &Allowance,
    ) -> Attempt {
        let ruling = allowance.ruling(
            &finished,
            output.as_ref().map_or(0, Blob::size),
            self.judge.is_confined(),
        );
        let mut attempt = Attempt::new(ruling.verdict, ruling.message);
        if ruling.verdict == Verdict::Re
            && let Some((place, line)) = words::source_line(&finished.stderr, &program.files)
        {
            if !attempt.ruling.message.contains(&place) {
                attempt.ruling.message += &format!(" (at {place})");
            }
            attempt.details.source = Some(line);
        }
        let repeat =
            if ruling.verdict == Verdict::Tle { allowance.repeat_for(&finished) } else { None };
        Attempt {
            cpu: Some(finished.cpu),
            wall: Some(finished.wall),
            finished: Some(finished),
            output,
            repeat,
            ..attempt
        }
    }
}
