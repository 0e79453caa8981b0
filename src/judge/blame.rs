//! What a solution may use, and the verdict that the way it ended earns.

use std::time::Duration;

use super::words::{last_words, out_of_memory, shown};
use crate::check::Ruling;
use crate::program::sandbox_hint;
use crate::results::Verdict;
use crate::sandbox::{Finished, Limit, Limits, Status};
use crate::text::{Size, show_duration};

pub(super) const INTERRUPTED: &str = "interrupted";
/// A solution may run on this far past the limit, which shows whether its TLE was close.
const OVERTIME: f64 = 1.2;
const CLOSE_CALL: f64 = 0.8;

/// How a TLE that the machine may have caused is run again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repeat {
    /// Other cases may have slowed it, so it waits until none is running.
    Alone,
    /// It used next to no CPU, so something outside may have held it up.
    AtOnce,
}

pub(super) struct Allowance {
    pub time: Duration,
    /// Where the solution is stopped.
    pub limits: Limits,
}

impl Allowance {
    pub fn new(time: Duration, memory: Size, output: Size, margin: f64) -> Allowance {
        let wall = 2 * time + Duration::from_secs(1);
        Allowance {
            time,
            limits: Limits::new(time.mul_f64(margin.max(OVERTIME)), wall, memory, output),
        }
    }

    /// For a trusted program that may be slow, such as a reference that tries everything.
    pub fn generous(time: Duration, memory: Size) -> Allowance {
        let limits =
            Limits::new(time, time + time / 2, memory.max(Size::mib(2048)), Size::mib(1024));
        Allowance { time, limits: Limits { stack: Size::mib(1024), ..limits } }
    }

    pub fn too_slow(&self, cpu: Duration, was_stopped: bool) -> Ruling {
        let used = if was_stopped { "stopped after" } else { "used" };
        Ruling::new(
            Verdict::Tle,
            format!(
                "CPU time: {used} {}, and the limit is {}",
                show_duration(cpu),
                show_duration(self.time)
            ),
        )
    }

    pub fn too_much_output(&self) -> Ruling {
        Ruling::new(Verdict::Ole, format!("wrote more than {}", self.limits.output))
    }

    pub fn is_barely_over(&self, cpu: Duration) -> bool {
        cpu > self.time && cpu <= self.time.mul_f64(OVERTIME)
    }

    pub fn close_call(
        &self,
        cpu: Option<Duration>,
        wall: Option<Duration>,
        memory: Option<Size>,
    ) -> Option<String> {
        let of_time = |what, used: Option<Duration>, limit: Duration| {
            let used = used.filter(|&used| used > limit.mul_f64(CLOSE_CALL))?;
            Some(format!(
                "close to the {what} limit: {} of {}",
                show_duration(used),
                show_duration(limit)
            ))
        };
        let limit = self.limits.memory;
        let of_memory =
            memory.filter(|used| used.bytes() as f64 > CLOSE_CALL * limit.bytes() as f64);
        let of_memory =
            of_memory.map(|used| format!("close to the memory limit: {used} of {limit}"));
        of_time("time", cpu, self.time).or(of_memory).or_else(|| {
            of_time(
                "wall time",
                wall.filter(|&wall| memory.is_some() && wall <= self.limits.wall),
                self.limits.wall,
            )
        })
    }

    /// AC where the run was clean. A limit beats a crash.
    pub fn ruling(&self, finished: &Finished, output_size: u64, is_confined: bool) -> Ruling {
        let (limits, stderr) = (&self.limits, &finished.stderr[..]);
        let crashed_with = |signal| finished.status == Status::Signalled(signal);
        let is_mostly_full = finished.memory.bytes() > limits.stack.bytes() / 10 * 9;
        let ending = || finished.ending(limits).to_string();
        let (verdict, message) = match finished.stopped_by {
            Some(Limit::Cancelled) => (Verdict::Skip, INTERRUPTED.to_owned()),
            Some(Limit::Tasks) => (Verdict::Re, ending()),
            _ if finished.memory > limits.memory => {
                let hint = if finished.had_deep_stack
                    || crashed_with(crate::os::Signal::BAD_MEMORY_ACCESS)
                {
                    "; this looks like a stack overflow"
                } else {
                    ""
                };
                (
                    Verdict::Mle,
                    format!("used {}, and the limit is {}{hint}", finished.memory, limits.memory),
                )
            }
            _ if output_size > limits.output.bytes() => return self.too_much_output(),
            Some(Limit::Output | Limit::Disk) => (Verdict::Ole, ending()),
            _ if finished.cpu > self.time => {
                return self.too_slow(finished.cpu, finished.stopped_by.is_some());
            }
            Some(_) => (
                Verdict::Tle,
                format!(
                    "wall time: still running after {}, having used {} of CPU",
                    show_duration(limits.wall),
                    show_duration(finished.cpu)
                ),
            ),
            None if finished.is_clean() => (Verdict::Ac, String::new()),
            None if crashed_with(crate::os::Signal::FILE_TOO_LARGE) => {
                (Verdict::Ole, format!("wrote a file larger than {}", limits.disk))
            }
            None => match out_of_memory(stderr) {
                Some(line) => (
                    Verdict::Mle,
                    format!(
                        "ran out of memory under the limit of {}: {}",
                        limits.memory,
                        shown(line)
                    ),
                ),
                None => {
                    let hint = match () {
                        () if crashed_with(crate::os::Signal::BAD_MEMORY_ACCESS)
                            && is_mostly_full =>
                        {
                            "; this looks like a stack overflow from endless recursion"
                        }
                        () if crashed_with(crate::os::Signal::BAD_MEMORY_ACCESS) => {
                            "; look for a bad index or pointer, or a stack overflow (--debug finds the line)"
                        }
                        () if is_confined => sandbox_hint(stderr),
                        () => "",
                    };
                    (
                        Verdict::Re,
                        format!(
                            "{}{}{hint}",
                            ending(),
                            last_words(stderr)
                                .map(|words| format!(": {words}"))
                                .unwrap_or_default()
                        ),
                    )
                }
            },
        };
        Ruling::new(verdict, message)
    }

    /// For a run that got TLE.
    pub fn repeat_for(&self, finished: &Finished) -> Option<Repeat> {
        match finished.stopped_by {
            None => self.is_barely_over(finished.cpu).then_some(Repeat::Alone),
            Some(Limit::Wall) if finished.was_starved => Some(Repeat::Alone),
            Some(Limit::Wall) => Some(Repeat::AtOnce),
            Some(_) => None,
        }
    }
}
