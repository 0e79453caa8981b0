//! Runs one program on one input, from a warm start where that is safe and pays.

use std::ffi::OsStr;
use std::io;
use std::os::fd::AsFd;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::blame::Allowance;
use super::trial::{Attempt, Trial, Worker};
use super::words;
use crate::check::Ruling;
use crate::program::Program;
use crate::results::Verdict;
use crate::sandbox::{Finished, Launcher, Limits, Profile, memory_file, sealed_file};
use crate::suite::ProgramId;
use crate::text::{Blob, Size};

/// Starts are warm once this many cases in a row were quick and did not fail.
const QUICK_STREAK: usize = 2;
/// The limits must leave room for what a cold start would add.
const WARM_NEEDS: (Duration, Size) = (Duration::from_millis(400), Size::mib(128));

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// Warm, if the program can and it pays.
    Warm,
    Cold,
}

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
        let machine =
            self.judge.machine.as_ref().ok_or_else(|| io::Error::other("no program was prepared"))?;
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
        let (stdin, stdout) = (sealed_file(input)?, memory_file()?);
        let job = program.job(arguments, limits, launcher.path(), warm);
        let finished =
            launcher.run(job, program.policy.as_ref(), [stdin.as_fd(), stdout.as_fd()], self.judge.stop);
        Ok((
            finished.map_err(|error| io::Error::other(format!("cannot run the program: {error}")))?,
            Blob::from_file(stdout)?,
        ))
    }

    /// Runs a solution or a reference. The attempt is AC if the run was clean.
    ///
    /// A warm run counts only if it is clean and far from every limit; any other is repeated cold.
    pub(super) fn run_solution(
        &mut self,
        seat: Seat,
        id: ProgramId,
        trial: &Trial,
        allowance: &Allowance,
        start: Start,
    ) -> io::Result<Attempt> {
        let prepared = &self.judge.programs[&id];
        let program = prepared.program.as_ref().map_err(|failure| io::Error::other(failure.message()))?;
        let has_room = allowance.time >= WARM_NEEDS.0 && allowance.limits.memory >= WARM_NEEDS.1;
        let Some(warm) = program.warm.as_ref().filter(|_| start == Start::Warm && has_room) else {
            return self.run_once(seat, program, trial, allowance, None);
        };
        let longest = warm.longest_case.min(allowance.time / 4);
        let is_clear = |attempt: &Attempt, cpu: Duration| {
            let is_small = |finished: &Finished| {
                finished.cpu <= cpu && 2 * finished.memory.bytes() <= allowance.limits.memory.bytes()
            };
            attempt.ruling.verdict == Verdict::Ac && attempt.finished.as_ref().is_some_and(is_small)
        };
        if prepared.quick_streak.load(Ordering::Relaxed) >= QUICK_STREAK {
            let attempt = self.run_once(seat, program, trial, allowance, Some(longest))?;
            if is_clear(&attempt, longest) {
                return Ok(Attempt { was_warm: true, ..attempt });
            }
            prepared.quick_streak.store(0, Ordering::Relaxed);
            return self.run_once(seat, program, trial, allowance, None);
        }
        let attempt = self.run_once(seat, program, trial, allowance, None)?;
        let streak = if is_clear(&attempt, longest / 2) {
            prepared.quick_streak.load(Ordering::Relaxed) + 1
        } else {
            0
        };
        prepared.quick_streak.store(streak, Ordering::Relaxed);
        Ok(attempt)
    }

    /// `warm` is the CPU time that a warm run gets.
    fn run_once(
        &mut self,
        seat: Seat,
        program: &Program,
        trial: &Trial,
        allowance: &Allowance,
        warm: Option<Duration>,
    ) -> io::Result<Attempt> {
        let mut limits =
            warm.map_or(allowance.limits, |cpu| Limits { cpu, wall: 4 * cpu, ..allowance.limits });
        let (rules, nothing) = (trial.rules, Blob::default());
        let launcher = self.launcher(seat)?;
        let mut stdin = trial.input;
        if let Some(name) = &rules.input_file {
            launcher.work_dir().write(name, trial.input)?;
            limits.disk = Size::new(limits.disk.bytes() + trial.input.size());
            stdin = &nothing;
        }
        let (finished, stdout) =
            self.launch(seat, program, &rules.solution_arguments, stdin, limits, warm.is_some())?;
        let output = match (&rules.output_file, &mut self.launchers[seat as usize]) {
            (Some(name), Some(launcher)) => launcher.work_dir().read(name),
            _ => Some(stdout),
        };
        let mut attempt = self.attempt_of(program, finished, output, allowance);
        if let (Verdict::Ac, None, Some(name)) = (attempt.ruling.verdict, &attempt.output, &rules.output_file)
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
        let ruling =
            allowance.ruling(&finished, output.as_ref().map_or(0, Blob::size), self.judge.is_confined());
        let mut attempt = Attempt::new(ruling.verdict, ruling.message);
        if ruling.verdict == Verdict::Re
            && let Some((place, line)) = words::source_line(&finished.stderr, &program.files)
        {
            if !attempt.ruling.message.contains(&place) {
                attempt.ruling.message += &format!(" (at {place})");
            }
            attempt.details.source = Some(line);
        }
        let is_doubtful = ruling.verdict == Verdict::Tle && allowance.is_doubtful(&finished);
        Attempt {
            cpu: Some(finished.cpu),
            wall: Some(finished.wall),
            finished: Some(finished),
            output,
            is_doubtful,
            ..attempt
        }
    }
}
