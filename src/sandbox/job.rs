//! What a launcher is asked, and what it answers.

use std::ffi::CString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::policy::{Policy, Profile};
use super::system::signal_words;
use crate::text::{Size, show_duration};

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Comes first. `abi` is `None` without the sandbox.
    Hello {
        profile: Profile,
        abi: Option<i32>,
        cores: Vec<usize>,
    },
    Learn(Policy),
    /// Comes with standard input and output.
    Run {
        job: Job,
        policy: Option<u64>,
    },
    Cancel,
    /// Cancels the job once it waits to read its input, or after this long.
    StopWhenIdle(Duration),
    Quit,
}

pub(super) type Reply = Result<Finished, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The first is the program's absolute path.
    pub arguments: Vec<CString>,
    /// Each is `NAME=VALUE`.
    pub environment: Vec<CString>,
    /// The launcher's own working folder by default.
    pub current_dir: Option<CString>,
    pub limits: Limits,
    /// The one core to run on, if not all.
    pub core: Option<usize>,
    /// Standard output is a pipe, whose reader must see its end when the program closes it.
    pub is_piped: bool,
    /// Standard error goes where standard output does.
    pub joins_stderr: bool,
    /// Asks for a fork of a warm parent, which is started with this `NAME=VALUE` added.
    pub warm: Option<CString>,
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

    /// However busy the machine is, a run ends after this long.
    pub fn longest_wall(&self) -> Duration {
        3 * self.wall
    }

    pub fn new(cpu: Duration, wall: Duration, memory: Size, output: Size) -> Limits {
        // All of the memory but a little for the program's code, so that endless recursion is a
        // stack overflow and not an MLE.
        let stack = Size::new(memory.bytes() - Size::mib(4).bytes().min(memory.bytes() / 2))
            .max(Size::mib(1));
        Limits { cpu, wall, memory, output, disk: output.max(Size::mib(64)), stack }
    }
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
    Signalled(i32),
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
}

impl Finished {
    pub fn is_clean(&self) -> bool {
        self.status == Status::Exited(0) && self.stopped_by.is_none()
    }

    /// How a program that was not clean ended, as the rest of a sentence about it.
    pub fn ending(&self, limits: &Limits) -> String {
        match (self.stopped_by, self.status) {
            (Some(Limit::Cpu), _) => {
                format!("used more than {} of CPU time", show_duration(limits.cpu))
            }
            (Some(Limit::Wall), _) => format!("did not end within {}", show_duration(limits.wall)),
            (Some(Limit::Memory), _) => format!("used more than {} of memory", limits.memory),
            (Some(Limit::Output), _) => format!("wrote more than {}", limits.output),
            (Some(Limit::Disk), _) => {
                format!("filled its working folder past {} or {} files", limits.disk, Limits::FILES)
            }
            (Some(Limit::Tasks), _) => {
                format!("started more than {} processes and threads", Limits::TASKS)
            }
            (Some(Limit::Cancelled), _) => "was stopped".to_owned(),
            (None, Status::Exited(code)) => format!("exited with code {code}"),
            (None, Status::Signalled(signal)) => format!("crashed: {}", signal_words(signal)),
        }
    }
}
