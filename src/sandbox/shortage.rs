//! What this machine cannot give a program of what its limits promise. A failure is then not
//! surely the program's own.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use super::job::{Limits, Resource};
use super::system::{free_space, inherited_limit};
use crate::text::{Size, show_duration, shown_path};

/// A working folder is promised at least this much.
const PROMISED_SPACE: Size = Size::mib(64);

#[derive(Clone, Debug, PartialEq)]
pub enum Shortage {
    /// An inherited hard limit. Amounts are in bytes, milliseconds or files.
    Limit {
        resource: Resource,
        allowed: u64,
        promised: u64,
    },
    Space {
        folder: PathBuf,
        free: Size,
    },
}

impl Shortage {
    /// The first of `resources` that gavel's own limits hold below `limits`.
    pub fn of_any(resources: &[Resource], limits: &Limits) -> Option<Shortage> {
        resources.iter().find_map(|&resource| {
            let allowed = inherited_limit(resource)?;
            let promised = match resource {
                Resource::Stack => limits.stack.bytes(),
                Resource::AddressSpace | Resource::Data => limits.memory.bytes(),
                Resource::FileSize => limits.disk.bytes(),
                Resource::OpenFiles => Limits::OPEN_FILES,
                Resource::CpuTime => limits.cpu.as_millis() as u64,
            };
            (allowed < promised).then_some(Shortage::Limit { resource, allowed, promised })
        })
    }

    /// In the temporary folder, where programs work.
    pub fn of_space() -> Option<Shortage> {
        let folder = std::env::temp_dir();
        let free = free_space(&folder)?;
        (free < PROMISED_SPACE).then_some(Shortage::Space { folder, free })
    }

    /// Whether even a small temporary file would not fit.
    pub fn leaves_no_room(&self) -> bool {
        matches!(self, Shortage::Space { free, .. } if *free < Size::mib(1))
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Shortage::Limit { resource, allowed, promised } => {
                let (what, flag) = match resource {
                    Resource::Stack => ("stack", 's'),
                    Resource::AddressSpace => ("address space", 'v'),
                    Resource::Data => ("data size", 'd'),
                    Resource::FileSize => ("file size", 'f'),
                    Resource::OpenFiles => ("number of open files", 'n'),
                    Resource::CpuTime => ("CPU time", 't'),
                };
                let shown = |amount: u64| match resource {
                    Resource::CpuTime => show_duration(Duration::from_millis(amount)),
                    Resource::OpenFiles => amount.to_string(),
                    _ => Size::new(amount).to_string(),
                };
                write!(
                    f,
                    "the {what} cannot be raised to {}, because `ulimit -{flag}` holds it to {}",
                    shown(*promised),
                    shown(*allowed)
                )
            }
            Shortage::Space { folder, free } if free.bytes() == 0 => write!(
                f,
                "the disk of {} can hold no more files; make room, or set TMPDIR",
                shown_path(folder)
            ),
            Shortage::Space { folder, free } => write!(
                f,
                "the disk of {} has only {free} free, and programs need {PROMISED_SPACE}; \
                 make room, or set TMPDIR",
                shown_path(folder)
            ),
        }
    }
}
