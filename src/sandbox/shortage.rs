//! What this machine cannot give a program of what its limits promise. A failure is then not
//! surely the program's own.

use std::fmt;
use std::path::{Path, PathBuf};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::job::Limits;
use crate::text::{Size, show_duration, shown_path};

/// A working folder is promised at least this much. More is asked for only by a large output limit.
const PROMISED_SPACE: Size = Size::mib(64);
const PROMISED_FILES: u64 = 100;

#[derive(Debug, PartialEq)]
pub enum Shortage {
    /// An inherited hard limit. `flag` is its letter for `ulimit`.
    Limit {
        what: &'static str,
        flag: char,
        allowed: String,
        promised: String,
    },
    Space {
        folder: PathBuf,
        free: Size,
    },
}

/// Undoes a soft `ulimit` that gavel inherited, for the launcher and all that it starts.
pub(super) fn lift_soft_limits() -> std::io::Result<()> {
    for resource in [Resource::As, Resource::Data, Resource::Cpu, Resource::Nproc] {
        let hard = getrlimit(resource).maximum;
        setrlimit(resource, Rlimit { current: hard, maximum: hard })?;
    }
    Ok(())
}

impl Shortage {
    fn of_size(
        what: &'static str,
        flag: char,
        resource: Resource,
        promised: Size,
    ) -> Option<Shortage> {
        let allowed = Size::new(getrlimit(resource).maximum?);
        (allowed < promised).then(|| Shortage::Limit {
            what,
            flag,
            allowed: allowed.to_string(),
            promised: promised.to_string(),
        })
    }

    pub fn of_stack(limits: &Limits) -> Option<Shortage> {
        Shortage::of_size("stack", 's', Resource::Stack, limits.stack)
    }

    pub fn of_memory(limits: &Limits) -> Option<Shortage> {
        Shortage::of_size("address space", 'v', Resource::As, limits.memory)
            .or_else(|| Shortage::of_size("data size", 'd', Resource::Data, limits.memory))
    }

    pub fn of_file_size(limits: &Limits) -> Option<Shortage> {
        Shortage::of_size("file size", 'f', Resource::Fsize, limits.disk)
    }

    pub fn of_cpu_time(limits: &Limits) -> Option<Shortage> {
        let allowed = std::time::Duration::from_secs(getrlimit(Resource::Cpu).maximum?);
        (allowed < limits.cpu).then(|| Shortage::Limit {
            what: "CPU time",
            flag: 't',
            allowed: show_duration(allowed),
            promised: show_duration(limits.cpu),
        })
    }

    /// Whether even a small temporary file would not fit.
    pub fn leaves_no_room(&self) -> bool {
        matches!(self, Shortage::Space { free, .. } if *free < Size::mib(1))
    }

    pub fn of_space(folder: &Path) -> Option<Shortage> {
        let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
        let is_out_of_files = disk.f_files > 0 && disk.f_favail < PROMISED_FILES;
        let free = Size::new(if is_out_of_files {
            0
        } else {
            disk.f_bavail.saturating_mul(disk.f_frsize)
        });
        (free < PROMISED_SPACE).then(|| Shortage::Space { folder: folder.to_owned(), free })
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Shortage::Limit { what, flag, allowed, promised } => {
                write!(
                    f,
                    "the {what} cannot be raised to {promised}, because `ulimit -{flag}` holds it to {allowed}"
                )
            }
            Shortage::Space { folder, free } => write!(
                f,
                "the disk of {} has only {free} free, and programs need {PROMISED_SPACE}; make room, or set TMPDIR",
                shown_path(folder)
            ),
        }
    }
}
