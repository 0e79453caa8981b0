//! What a solution may use, and the verdict that the way it ended earns.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

use bstr::ByteSlice;

use crate::check::Ruling;
use crate::program::sandbox_hint;
use crate::results::{Excerpt, Verdict};
use crate::sandbox::{Finished, Limit, Limits, Status};
use crate::text::{Blob, Size, clip, show_duration, visible, visible_lines};

pub(super) const INTERRUPTED: &str = "interrupted";
/// A solution may run on this far past the limit, which shows whether its TLE was close.
const OVERTIME: f64 = 1.2;
const CLOSE_CALL: f64 = 0.8;
const STDERR_LINES: usize = 12;
const WIDTH: usize = 160;

/// How runtimes say that an allocation was refused.
const OUT_OF_MEMORY: [&str; 7] = [
    "java.lang.OutOfMemoryError",
    "MemoryError",
    "JavaScript heap out of memory",
    "instance of 'std::bad_alloc'",
    "memory allocation of ",
    "runtime: out of memory",
    "Using too much memory",
];
/// How a report of a sanitizer, a checked container or a panic begins.
const FINDINGS: [&str; 7] = [
    ": runtime error: ",
    "Error: attempt to ",
    "Sanitizer: ",
    "panicked at ",
    "panic: ",
    "Exception in thread ",
    "Assertion ",
];

pub(super) struct Allowance {
    pub time: Duration,
    /// Where the solution is stopped.
    pub limits: Limits,
}

impl Allowance {
    pub fn new(time: Duration, memory: Size, output: Size, margin: f64) -> Allowance {
        let wall = 2 * time + Duration::from_secs(1);
        Allowance { time, limits: Limits::new(time.mul_f64(margin.max(OVERTIME)), wall, memory, output) }
    }

    /// For a trusted program that may be slow, such as a reference that tries everything.
    pub fn generous(time: Duration, memory: Size) -> Allowance {
        let limits = Limits::new(time, time + time / 2, memory.max(Size::mib(2048)), Size::mib(1024));
        Allowance { time, limits: Limits { stack: Size::mib(1024), ..limits } }
    }

    pub fn too_slow(&self, cpu: Duration, was_stopped: bool) -> Ruling {
        let used = if was_stopped { "stopped after" } else { "used" };
        Ruling::new(
            Verdict::Tle,
            format!("CPU time: {used} {}, and the limit is {}", show_duration(cpu), show_duration(self.time)),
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
            Some(format!("close to the {what} limit: {} of {}", show_duration(used), show_duration(limit)))
        };
        let limit = self.limits.memory;
        let of_memory = memory.filter(|used| used.bytes() as f64 > CLOSE_CALL * limit.bytes() as f64);
        let of_memory = of_memory.map(|used| format!("close to the memory limit: {used} of {limit}"));
        of_time("time", cpu, self.time)
            .or(of_memory)
            .or_else(|| of_time("wall time", wall.filter(|_| memory.is_some()), self.limits.wall))
    }

    /// AC where the run was clean. A limit beats a crash.
    pub fn ruling(&self, finished: &Finished, output_size: u64, is_confined: bool) -> Ruling {
        let (limits, stderr) = (&self.limits, &finished.stderr[..]);
        let crashed_with = |signal| finished.status == Status::Signalled(signal);
        let is_mostly_full = finished.memory.bytes() > limits.stack.bytes() / 10 * 9;
        let ending = || finished.ending(limits);
        let (verdict, message) = match finished.stopped_by {
            Some(Limit::Cancelled) => (Verdict::Skip, INTERRUPTED.to_owned()),
            Some(Limit::Tasks) => (Verdict::Re, ending()),
            _ if finished.memory > limits.memory => {
                let hint = if finished.had_deep_stack || crashed_with(libc::SIGSEGV) {
                    "; this looks like a stack overflow"
                } else {
                    ""
                };
                (Verdict::Mle, format!("used {}, and the limit is {}{hint}", finished.memory, limits.memory))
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
            None if crashed_with(libc::SIGXFSZ) => {
                (Verdict::Ole, format!("wrote a file larger than {}", limits.disk))
            }
            None => match out_of_memory(stderr) {
                Some(line) => (
                    Verdict::Mle,
                    format!("ran out of memory under the limit of {}: {}", limits.memory, shown(line)),
                ),
                None => {
                    let hint = match () {
                        () if crashed_with(libc::SIGSEGV) && is_mostly_full => {
                            "; this looks like a stack overflow from endless recursion"
                        }
                        () if crashed_with(libc::SIGSEGV) => {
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
                            last_words(stderr).map(|words| format!(": {words}")).unwrap_or_default()
                        ),
                    )
                }
            },
        };
        Ruling::new(verdict, message)
    }

    pub fn is_doubtful(&self, finished: &Finished) -> bool {
        match finished.stopped_by {
            None => self.is_barely_over(finished.cpu),
            Some(Limit::Wall) => finished.was_starved && finished.cpu <= self.time.mul_f64(OVERTIME),
            Some(_) => false,
        }
    }
}

fn shown(line: &[u8]) -> String {
    clip(&visible(line[..line.len().min(4 * WIDTH)].trim_ascii()), WIDTH)
}

fn out_of_memory(stderr: &[u8]) -> Option<&[u8]> {
    stderr
        .lines()
        .find(|line| OUT_OF_MEMORY.iter().any(|sign| line.contains_str(sign)) && !line.starts_with(b"    "))
}

fn finding_start(stderr: &[u8]) -> Option<usize> {
    let at = FINDINGS.iter().filter_map(|sign| stderr.find(sign)).min()?;
    Some(stderr[..at].rfind_byte(b'\n').map_or(0, |end| end + 1))
}

/// The line of stderr that says most about a crash.
pub(super) fn last_words(stderr: &[u8]) -> Option<String> {
    let Some(start) = finding_start(stderr) else {
        let is_filled = |line: &&[u8]| !line.trim_ascii().is_empty();
        let is_error = |line: &&[u8]| line.split_str(":").next().is_some_and(|name| name.ends_with(b"Error"));
        return stderr
            .lines()
            .rev()
            .take(30)
            .find(is_error)
            .or_else(|| stderr.lines().rfind(is_filled))
            .map(shown);
    };
    let mut lines = stderr[start..].lines();
    let first = lines.next()?;
    // Addresses and process ids differ from run to run.
    let first = first
        .split_once_str("==ERROR: ")
        .map_or(first, |(_, rest)| rest.split_str(" on ").next().unwrap_or(rest));
    let goes_on =
        first.contains_str("panicked at ") || first.starts_with(b"Error: attempt") && !first.ends_with(b".");
    Some(shown(
        &[first.trim_ascii(), if goes_on { lines.next().unwrap_or_default() } else { b"" }].join(&b' '),
    ))
}

/// A finding from its start; anything else by its end.
pub(super) fn stderr_excerpt(stderr: &[u8]) -> Option<Excerpt> {
    let stderr = stderr.trim_ascii_end();
    let end = || stderr.rfind_iter("\n").nth(STDERR_LINES - 1).map_or(0, |at| at + 1);
    let mut lines = visible_lines(&stderr[finding_start(stderr).unwrap_or_else(end)..], WIDTH);
    let more = lines.len() > STDERR_LINES;
    lines.truncate(STDERR_LINES);
    (!lines.is_empty()).then_some(Excerpt { first_line: 0, lines, more })
}

/// The line of the solution's own code that a crash names, and where it is.
pub(super) fn source_line(stderr: &[u8], files: &[PathBuf]) -> Option<(String, Excerpt)> {
    let report = &stderr[finding_start(stderr).unwrap_or(0)..];
    let mentions = files.iter().take(200).flat_map(|file| {
        let name = file.file_name().unwrap_or_default().as_bytes();
        report.find_iter(name).filter_map(move |at| {
            let is_whole_name = at == 0 || b"/ (\"".contains(&report[at - 1]);
            let rest = &report[at + name.len()..];
            let rest = rest
                .strip_prefix(b":")
                .or_else(|| rest.strip_prefix(b"\", line "))
                .filter(|_| is_whole_name)?;
            let line: u64 = rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()]
                .to_str()
                .ok()?
                .parse()
                .ok()?;
            Some((at, file, line))
        })
    });
    // Python lists the innermost call last, and everything else lists it first.
    let (_, file, line) =
        if report.contains_str("most recent call last") { mentions.max()? } else { mentions.min()? };
    let source = Blob::open(file).and_then(|blob| blob.slice(0, 4 << 20)).ok()?;
    let text =
        source.lines().nth(line.checked_sub(1)? as usize).filter(|_| !source.starts_with(b"\x7fELF"))?;
    Some((
        format!("{}:{line}", visible(file.file_name()?.as_bytes())),
        Excerpt { first_line: line, lines: vec![shown(text)], more: false },
    ))
}

pub(super) fn first_error(words: &[u8]) -> Option<String> {
    words
        .lines()
        .find(|line| line.to_ascii_lowercase().contains_str("error"))
        .or_else(|| words.lines().next_back())
        .map(shown)
}

pub(super) fn compiler_excerpt(words: &[u8]) -> Excerpt {
    const LINES: usize = 40;
    let mut lines = visible_lines(&words.trim_ascii_end().replace("\t", "    "), 2 * WIDTH);
    let more = lines.len() > LINES;
    lines.truncate(LINES);
    Excerpt { first_line: 0, lines, more }
}
