//! What a solution may use, and the verdict that the way it ended earns.

use std::time::Duration;

use super::stderr;
use super::trial::Repeat;
use crate::check::Ruling;
use crate::os::Signal;
use crate::program::looks_refused;
use crate::results::{Explanation, Note, Reason, Verdict};
use crate::sandbox::{Finished, Limit, Limits, Status};
use crate::text::Size;

/// A solution may run on this far past the limit, which shows whether its TLE was close.
const OVERTIME: f64 = 1.2;
/// A pass that used more than this share of a limit gets a note.
const CLOSE_CALL: f64 = 0.8;

#[derive(Clone, Copy)]
pub(super) struct SolutionLimits {
    /// More CPU time than this is a TLE.
    pub time: Duration,
    /// Where the launcher stops the solution.
    pub hard: Limits,
}

impl SolutionLimits {
    /// The solution is stopped at `margin` times its time limit, or a little past that limit.
    pub fn new(time: Duration, memory: Size, output: Size, margin: f64) -> SolutionLimits {
        let wall = 2 * time + Duration::from_secs(1);
        SolutionLimits {
            time,
            hard: Limits::new(time.mul_f64(margin.max(OVERTIME)), wall, memory, output),
        }
    }

    /// For a trusted program that may be slow, such as a reference that tries everything.
    pub fn generous(time: Duration, memory: Size) -> SolutionLimits {
        let hard = Limits::new(time, time + time / 2, memory.max(Size::mib(2048)), Size::mib(1024));
        SolutionLimits { time, hard: Limits { stack: Size::mib(1024), ..hard } }
    }

    /// AC where the run was clean. A limit beats a crash: memory first, then output, then time.
    pub fn ruling(&self, finished: &Finished, output_size: u64, is_confined: bool) -> Ruling {
        let ending = || Box::new(finished.ending(&self.hard));
        match finished.stopped_by {
            Some(Limit::Cancelled) => Ruling::new(Verdict::Skip, Reason::Interrupted),
            Some(Limit::Tasks) => {
                Ruling::new(Verdict::Re, Reason::Crash { ending: ending(), last_line: None })
            }
            _ if finished.memory > self.hard.memory => self.too_much_memory(finished),
            _ if output_size > self.hard.output.bytes() => self.too_much_output(),
            Some(Limit::Output | Limit::Disk) => {
                Ruling::new(Verdict::Ole, Reason::WroteTooMuch(ending()))
            }
            _ if finished.cpu > self.time => {
                self.too_slow(finished.cpu, finished.stopped_by.is_some())
            }
            Some(_) => Ruling::new(
                Verdict::Tle,
                Reason::WallTime { limit: self.hard.wall, cpu: finished.cpu },
            ),
            None if finished.is_clean() => Ruling::accepted(),
            None => self.crash(finished, is_confined),
        }
    }

    pub fn too_slow(&self, used: Duration, was_stopped: bool) -> Ruling {
        Ruling::new(Verdict::Tle, Reason::CpuTime { used, limit: self.time, was_stopped })
    }

    pub fn too_much_output(&self) -> Ruling {
        Ruling::new(Verdict::Ole, Reason::TooMuchOutput { limit: self.hard.output })
    }

    fn too_much_memory(&self, finished: &Finished) -> Ruling {
        let is_stack = finished.had_deep_stack
            || finished.status == Status::Signalled(Signal::BAD_MEMORY_ACCESS);
        let reason = Reason::Memory { used: finished.memory, limit: self.hard.memory };
        Ruling::new(
            Verdict::Mle,
            Explanation::from(reason).with(is_stack.then_some(Note::StackOverflow)),
        )
    }

    /// For a run that kept to its limits, and ended badly by itself.
    fn crash(&self, finished: &Finished, is_confined: bool) -> Ruling {
        if finished.status == Status::Signalled(Signal::FILE_TOO_LARGE) {
            return Ruling::new(Verdict::Ole, Reason::FileTooLarge { limit: self.hard.disk });
        }
        if let Some(line) = stderr::out_of_memory(&finished.stderr) {
            return Ruling::new(
                Verdict::Mle,
                Reason::OutOfMemory { limit: self.hard.memory, line },
            );
        }
        let note = if finished.status == Status::Signalled(Signal::BAD_MEMORY_ACCESS) {
            let has_filled_stack = finished.memory.bytes() > self.hard.stack.bytes() / 10 * 9;
            Some(if has_filled_stack { Note::EndlessRecursion } else { Note::BadMemoryAccess })
        } else {
            (is_confined && looks_refused(&finished.stderr)).then_some(Note::LooksRefused)
        };
        let ending = finished.ending(&self.hard).into();
        let reason = Reason::Crash { ending, last_line: stderr::last_line(&finished.stderr) };
        Ruling::new(Verdict::Re, Explanation::from(reason).with(note))
    }

    pub fn is_barely_over(&self, cpu: Duration) -> bool {
        cpu > self.time && cpu <= self.time.mul_f64(OVERTIME)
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

    /// A note for a pass that nearly was none. A built-in solver has no `finished`.
    pub fn close_call(&self, cpu: Duration, finished: Option<&Finished>) -> Option<Note> {
        if cpu > self.time.mul_f64(CLOSE_CALL) {
            return Some(Note::CloseToTimeLimit { used: cpu, limit: self.time });
        }
        let Finished { memory, wall, .. } = *finished?;
        if memory.bytes() as f64 > CLOSE_CALL * self.hard.memory.bytes() as f64 {
            return Some(Note::CloseToMemoryLimit { used: memory, limit: self.hard.memory });
        }
        // A longer run was given back the time that it waited for a core.
        let is_close = wall > self.hard.wall.mul_f64(CLOSE_CALL) && wall <= self.hard.wall;
        is_close.then_some(Note::CloseToWallLimit { used: wall, limit: self.hard.wall })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(milliseconds: u64) -> Duration {
        Duration::from_millis(milliseconds)
    }

    /// 1 s of CPU, and so 3 s of wall time; 100 MiB of memory; 10 bytes of output.
    fn limits() -> SolutionLimits {
        SolutionLimits::new(ms(1000), Size::mib(100), Size::new(10), 1.0)
    }

    fn run(change: impl FnOnce(&mut Finished)) -> Finished {
        let mut finished = Finished::new(Status::Exited(0));
        change(&mut finished);
        finished
    }

    fn verdict(output_size: u64, change: impl FnOnce(&mut Finished)) -> Verdict {
        limits().ruling(&run(change), output_size, true).verdict
    }

    #[test]
    fn a_limit_may_be_reached_but_not_passed() {
        assert_eq!(verdict(10, |run| run.cpu = ms(1000)), Verdict::Ac);
        assert_eq!(verdict(0, |run| run.memory = Size::mib(100)), Verdict::Ac);
        assert_eq!(verdict(0, |run| run.cpu = ms(1001)), Verdict::Tle);
        assert_eq!(verdict(0, |run| run.memory = Size::new((100 << 20) + 1)), Verdict::Mle);
        assert_eq!(verdict(11, |_| ()), Verdict::Ole);
    }

    #[test]
    fn memory_beats_output_beats_time_beats_a_crash() {
        let mut finished = run(|run| run.status = Status::Exited(1));
        assert_eq!(limits().ruling(&finished, 0, true).verdict, Verdict::Re);
        finished.cpu = ms(1100);
        assert_eq!(limits().ruling(&finished, 0, true).verdict, Verdict::Tle);
        assert_eq!(limits().ruling(&finished, 11, true).verdict, Verdict::Ole);
        finished.memory = Size::mib(101);
        assert_eq!(limits().ruling(&finished, 11, true).verdict, Verdict::Mle);
    }

    #[test]
    fn a_run_that_was_stopped_never_passes() {
        for (limit, expected) in [
            (Limit::Cpu, Verdict::Tle),
            (Limit::Wall, Verdict::Tle),
            (Limit::Output, Verdict::Ole),
            (Limit::Disk, Verdict::Ole),
            (Limit::Tasks, Verdict::Re),
            (Limit::Cancelled, Verdict::Skip),
        ] {
            assert_eq!(verdict(0, |run| run.stopped_by = Some(limit)), expected, "{limit:?}");
        }
    }

    #[test]
    fn what_a_program_prints_matters_only_after_a_crash() {
        let says = |status| {
            verdict(0, |run| {
                *run = Finished { stderr: b"MemoryError".to_vec(), ..Finished::new(status) }
            })
        };
        assert_eq!(says(Status::Exited(0)), Verdict::Ac);
        assert_eq!(says(Status::Exited(1)), Verdict::Mle);
        assert_eq!(says(Status::Signalled(Signal::FILE_TOO_LARGE)), Verdict::Ole);
    }

    #[test]
    fn only_a_tle_that_the_machine_may_have_caused_is_repeated() {
        let repeat = |cpu, stopped_by, was_starved| {
            limits().repeat_for(&Finished { cpu: ms(cpu), stopped_by, was_starved, ..run(|_| ()) })
        };
        assert_eq!(repeat(1000, None, false), None);
        assert_eq!(repeat(1200, None, false), Some(Repeat::Alone));
        assert_eq!(repeat(1201, None, false), None);
        assert_eq!(repeat(1100, Some(Limit::Cpu), false), None);
        assert_eq!(repeat(500, Some(Limit::Wall), true), Some(Repeat::Alone));
        assert_eq!(repeat(5, Some(Limit::Wall), false), Some(Repeat::AtOnce));
    }

    #[test]
    fn a_close_call_starts_above_four_fifths_of_a_limit() {
        let is_close = |cpu, wall, memory| {
            let finished = Finished { wall: ms(wall), memory: Size::mib(memory), ..run(|_| ()) };
            limits().close_call(ms(cpu), Some(&finished)).is_some()
        };
        assert!(!is_close(800, 2400, 80));
        assert!(is_close(801, 0, 0) && is_close(0, 2401, 0) && is_close(0, 0, 81));
        assert!(!is_close(0, 3001, 0));
    }
}
