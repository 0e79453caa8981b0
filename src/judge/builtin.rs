//! Runs a built-in solver inside this process, under the same time and output limits.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use clap::ValueEnum;

use super::blame::{Allowance, Repeat};
use super::trial::{Attempt, Trial, Worker};
use crate::check::Ruling;
use crate::problems::{Halt, Instance, Pace, Problem};
use crate::results::Verdict;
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

impl Worker<'_> {
    /// The attempt is AC if the run was clean.
    pub(super) fn run_builtin(&self, trial: &Trial, allowance: &Allowance) -> io::Result<Attempt> {
        let (started, cpu_before) = (Instant::now(), crate::os::thread_cpu_time());
        let must_stop = || {
            self.judge.stop.is_requested()
                || crate::os::thread_cpu_time() - cpu_before > allowance.limits.cpu
        };
        let mut output =
            CappedOutput { bytes: Vec::new(), room: allowance.limits.output.bytes() as usize };
        let mut solver = trial.problem;
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let pace = &mut Pace::new(&must_stop);
            let instance = match trial.problem {
                Some(problem) => problem.parse(trial.input, pace)?,
                None => parse_by_format(trial.input, pace)?,
            };
            solver = Some(instance.problem());
            instance.solve(&mut output, pace)
        }));
        let (cpu, wall) = (crate::os::thread_cpu_time() - cpu_before, started.elapsed());
        let ruling = match outcome {
            Err(_) => Ruling::new(
                Verdict::Je,
                format!("{}: the built-in solver panicked; please report this", trial.file),
            ),
            Ok(Ok(())) if cpu > allowance.time => allowance.too_slow(cpu, false),
            Ok(Ok(())) => Ruling::new(Verdict::Ac, ""),
            Ok(Err(Halt::Stopped)) => allowance.too_slow(cpu, true),
            Ok(Err(Halt::Io(error))) if error.kind() == io::ErrorKind::FileTooLarge => {
                allowance.too_much_output()
            }
            Ok(Err(halt)) => Ruling::new(Verdict::Je, format!("{}: {halt}", trial.file)),
        };
        let repeat = (ruling.verdict == Verdict::Tle && allowance.is_barely_over(cpu))
            .then_some(Repeat::Alone);
        let attempt = Attempt::new(ruling.verdict, ruling.message);
        Ok(Attempt {
            cpu: Some(cpu),
            wall: Some(wall),
            output: Some(Blob::Memory(output.bytes)),
            solver,
            repeat,
            ..attempt
        })
    }
}

/// The solver that a case which is not run would have had.
pub(super) fn solver_by_format(input: &Path) -> Option<Problem> {
    Some(
        parse_by_format(&Blob::open(input).and_then(Blob::served).ok()?, &mut Pace::unlimited())
            .ok()?
            .problem(),
    )
}

/// The one built-in problem that the input is valid for.
fn parse_by_format(input: &Blob, pace: &mut Pace) -> Result<Instance, Halt> {
    const ADVICE: &str = "name a solution with -s, or a problem with --problem";
    let (mut fits, mut reasons) = (Vec::new(), Vec::new());
    for problem in Problem::value_variants() {
        match problem.parse(input, pace) {
            Ok(instance) => fits.push(instance),
            Err(invalid @ Halt::Invalid { .. }) => {
                reasons.push(format!("as {}, {invalid}", problem.name()))
            }
            Err(other) => return Err(other),
        }
    }
    match (fits.pop(), fits.is_empty()) {
        (Some(only), true) => Ok(only),
        (Some(_), false) => {
            Err(io::Error::other(format!("it fits more than one built-in problem; {ADVICE}"))
                .into())
        }
        (None, _) => Err(io::Error::other(format!(
            "it fits no built-in problem; {ADVICE} ({})",
            reasons.join("; ")
        ))
        .into()),
    }
}
