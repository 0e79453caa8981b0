//! Runs a built-in solver inside this process, under the same time and output limits.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use clap::ValueEnum;

use super::limits::SolutionLimits;
use super::trial::{Attempt, Repeat, Trial};
use crate::check::Ruling;
use crate::os::thread_cpu_time;
use crate::problems::{Deadline, Halt, Instance, Problem};
use crate::results::{Reason, Verdict};
use crate::stop::Stop;
use crate::text::Blob;

/// Refuses what would pass the output limit.
struct CappedOutput {
    bytes: Vec<u8>,
    room: usize,
}

impl Write for CappedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.checked_sub(bytes.len()).ok_or(io::ErrorKind::FileTooLarge)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Why no solver gave an answer.
enum Unsolved {
    Halted(Halt),
    /// Why the input is invalid for each problem.
    FitsNone(Vec<String>),
    FitsSeveral,
}

impl From<Halt> for Unsolved {
    fn from(halt: Halt) -> Unsolved {
        Unsolved::Halted(halt)
    }
}

/// The attempt is AC if the run was clean.
pub(super) fn run(trial: &Trial, limits: &SolutionLimits, stop: &Stop) -> Attempt {
    let started = Instant::now();
    let cpu_before = thread_cpu_time();
    let must_stop = || stop.is_requested() || thread_cpu_time() - cpu_before > limits.hard.cpu;
    let mut output = CappedOutput { bytes: Vec::new(), room: limits.hard.output.bytes() as usize };
    let mut solver = trial.problem;
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let deadline = &mut Deadline::new(&must_stop);
        let instance = match trial.problem {
            Some(problem) => problem.parse(trial.input, deadline)?,
            None => parse_by_format(trial.input, deadline)?,
        };
        solver = Some(instance.problem());
        Ok(instance.solve(&mut output, deadline)?)
    }));
    let cpu = thread_cpu_time() - cpu_before;
    let wall = started.elapsed();
    let file = || trial.file.to_owned();
    let ruling = match outcome {
        Err(_) => Ruling::judge_error(Reason::BuiltInPanicked { file: file() }),
        Ok(Ok(())) if cpu > limits.time => limits.too_slow(cpu, false),
        Ok(Ok(())) => Ruling::accepted(),
        Ok(Err(Unsolved::Halted(halt))) => match halt {
            Halt::Stopped => limits.too_slow(cpu, true),
            Halt::Io(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                limits.too_much_output()
            }
            other => Ruling::judge_error(trial.failed(other)),
        },
        Ok(Err(Unsolved::FitsNone(complaints))) => {
            Ruling::judge_error(Reason::NoBuiltInFits { file: file(), complaints })
        }
        Ok(Err(Unsolved::FitsSeveral)) => {
            Ruling::judge_error(Reason::SeveralBuiltInsFit { file: file() })
        }
    };
    let is_doubtful = ruling.verdict == Verdict::Tle && limits.is_barely_over(cpu);
    Attempt {
        cpu: Some(cpu),
        wall: Some(wall),
        output: Some(Blob::Memory(output.bytes)),
        solver,
        repeat: is_doubtful.then_some(Repeat::Alone),
        ..ruling.into()
    }
}

/// The solver that a case which is not run would have had.
pub(super) fn solver_by_format(input: &Path) -> Option<Problem> {
    let input = Blob::open(input).and_then(Blob::served).ok()?;
    Some(parse_by_format(&input, &mut Deadline::unlimited()).ok()?.problem())
}

/// The one built-in problem that the input is valid for.
fn parse_by_format(input: &Blob, deadline: &mut Deadline) -> Result<Instance, Unsolved> {
    let mut fits = Vec::new();
    let mut complaints = Vec::new();
    for problem in Problem::value_variants() {
        match problem.parse(input, deadline) {
            Ok(instance) => fits.push(instance),
            Err(invalid @ Halt::Invalid { .. }) => {
                complaints.push(format!("as {}, {invalid}", problem.name()))
            }
            Err(other) => return Err(other.into()),
        }
    }
    if fits.len() > 1 {
        return Err(Unsolved::FitsSeveral);
    }
    fits.pop().ok_or(Unsolved::FitsNone(complaints))
}
