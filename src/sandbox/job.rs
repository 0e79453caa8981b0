//! What a launcher is asked, and what it answers.

use std::ffi::OsString;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::os::Signal;
use crate::text::{Blob, Size, show_duration};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The first is the program's absolute path.
    pub argv: Vec<OsString>,
    /// Names and values.
    pub environment: Vec<(OsString, OsString)>,
    /// The launcher's own working folder by default.
    pub current_dir: Option<OsString>,
    pub limits: Limits,
    /// The one core to run on, if not all.
    pub core: Option<usize>,
    /// Standard output is a pipe, whose reader must see its end when the program closes it.
    pub is_piped: bool,
    pub stderr: Stderr,
    /// Asks for a fork of a warm parent, which is started with this variable added.
    pub warm: Option<(OsString, OsString)>,
}

/// What becomes of a program's standard error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stderr {
    /// Its end is kept.
    End,
    /// It is also logged from its start, up to the output limit.
    Logged,
    /// It goes where standard output does.
    Joined,
    /// It goes to a descriptor that comes with the job.
    Given,
}

impl Job {
    pub fn new(argv: Vec<OsString>, environment: Vec<(OsString, OsString)>, limits: Limits) -> Job {
        Job {
            argv,
            environment,
            current_dir: None,
            limits,
            core: None,
            is_piped: false,
            stderr: Stderr::End,
            warm: None,
        }
    }
}

/// Where the launcher stops a program. The caller judges what it used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: Size,
    pub output: Size,
    /// What the working folder may hold.
    pub disk: Size,
    pub stack: Size,
}

impl Limits {
    pub const TASKS: u64 = 512;
    pub const FILES: usize = 20_000;
    pub const OPEN_FILES: u64 = 1024;

    pub fn new(cpu: Duration, wall: Duration, memory: Size, output: Size) -> Limits {
        // The stack gets all of the memory but a little for the program's code, so that endless
        // recursion is a stack overflow and not an MLE.
        let for_code = Size::mib(4).bytes().min(memory.bytes() / 2);
        let stack = Size::new(memory.bytes() - for_code).max(Size::mib(1));
        Limits { cpu, wall, memory, output, disk: output.max(Size::mib(64)), stack }
    }

    /// However busy the machine is, a run ends after this long.
    pub fn longest_wall(&self) -> Duration {
        3 * self.wall
    }
}

/// What `ulimit` can hold below a job's [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resource {
    Stack,
    AddressSpace,
    Data,
    FileSize,
    CpuTime,
    OpenFiles,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Cpu,
    Wall,
    Memory,
    Output,
    Disk,
    Tasks,
    /// Not a limit: the caller asked.
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Exited(i32),
    Signalled(Signal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    Stdin,
    Stdout,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finished {
    pub status: Status,
    pub stopped_by: Option<Limit>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: Size,
    /// The end of it.
    pub stderr: Vec<u8>,
    /// How many bytes came before that end.
    pub stderr_lost: u64,
    /// With [`Stderr::Logged`].
    #[serde(skip)]
    pub stderr_log: Option<Arc<Blob>>,
    /// At the wall limit: it had lost time waiting for a core.
    pub was_starved: bool,
    /// What it was waiting for, at the wall limit or when it was stopped as idle.
    pub blocked_on: Option<Stream>,
    /// At the wall limit: it had not woken for a while.
    pub was_still: bool,
    /// Most of its memory was stack.
    pub had_deep_stack: bool,
    /// It ran in a fork of a warm parent.
    pub was_warm: bool,
    /// The working folder is not empty.
    pub left_files: bool,
    /// It has read from a standard input that is a file.
    pub has_read_input: bool,
}

impl Finished {
    /// A run that ended so, and used nothing.
    pub fn new(status: Status) -> Finished {
        Finished {
            status,
            stopped_by: None,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory: Size::default(),
            stderr: Vec::new(),
            stderr_lost: 0,
            stderr_log: None,
            was_starved: false,
            blocked_on: None,
            was_still: false,
            had_deep_stack: false,
            was_warm: false,
            left_files: false,
            has_read_input: false,
        }
    }

    /// Keeps only the end of `stderr`.
    pub(super) fn trim_stderr(&mut self) {
        const KEPT: usize = 32 << 10;
        let lost = self.stderr.len().saturating_sub(KEPT);
        self.stderr.drain(..lost);
        self.stderr_lost += lost as u64;
    }

    pub fn is_clean(&self) -> bool {
        self.status == Status::Exited(0) && self.stopped_by.is_none()
    }

    pub fn ending(&self, limits: &Limits) -> Ending {
        match self.stopped_by {
            Some(limit) => Ending::Stopped(limit, *limits),
            None => Ending::Ended(self.status),
        }
    }
}

/// How a program ended. It is displayed as the rest of a sentence about the program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Stopped(Limit, Limits),
    Ended(Status),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ending::Stopped(limit, limits) => match limit {
                Limit::Cpu => write!(f, "used more than {} of CPU time", show_duration(limits.cpu)),
                Limit::Wall => write!(f, "did not end within {}", show_duration(limits.wall)),
                Limit::Memory => write!(f, "used more than {} of memory", limits.memory),
                Limit::Output => write!(f, "wrote more than {}", limits.output),
                Limit::Disk => write!(
                    f,
                    "filled its working folder past {} or {} files",
                    limits.disk,
                    Limits::FILES
                ),
                Limit::Tasks => {
                    write!(f, "started more than {} processes and threads", Limits::TASKS)
                }
                Limit::Cancelled => write!(f, "was stopped"),
            },
            Ending::Ended(Status::Exited(code)) => write!(f, "exited with code {code}"),
            Ending::Ended(Status::Signalled(signal)) => write!(f, "crashed: {signal}"),
        }
    }
}

/// How a solution and an interactor that talked to each other ended.
pub struct PairFinished {
    pub solution: Finished,
    pub interactor: Finished,
    /// The interactor had ended, or closed its output, by the time that the solution ended.
    pub interactor_ended_first: bool,
    /// Each waited to read, with nothing on its way.
    pub is_deadlock: bool,
    /// The kernel did not grant the pipes their full size.
    pub had_small_pipes: bool,
}
