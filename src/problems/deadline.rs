//! Lets the judge stop a solver that runs inside its own process.

use std::{fmt, io};

/// Why a built-in solver did not finish.
#[derive(Debug)]
pub enum Halt {
    Invalid {
        line: u64,
        cause: String,
    },
    /// Valid, but the answer would take unreasonable memory.
    TooLarge(String),
    /// The caller's deadline passed.
    Stopped,
    Io(io::Error),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Halt {
        Halt::Io(error)
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Halt::Invalid { line, cause } => write!(f, "line {line}: {cause}"),
            Halt::TooLarge(cause) => f.write_str(cause),
            Halt::Stopped => f.write_str("stopped"),
            Halt::Io(error) => error.fmt(f),
        }
    }
}

/// Counts work, and asks whether to stop about once a millisecond.
pub struct Deadline<'a> {
    must_stop: &'a dyn Fn() -> bool,
    work: usize,
}

impl<'a> Deadline<'a> {
    const WORK_BETWEEN_CHECKS: usize = 1 << 16;

    pub fn new(must_stop: &'a dyn Fn() -> bool) -> Self {
        Deadline { must_stop, work: 0 }
    }

    pub fn unlimited() -> Deadline<'static> {
        Deadline::new(&|| false)
    }

    #[inline]
    pub(super) fn spend(&mut self, work: usize) -> Result<(), Halt> {
        self.work += work;
        if self.work >= Self::WORK_BETWEEN_CHECKS {
            self.work = 0;
            if (self.must_stop)() {
                return Err(Halt::Stopped);
            }
        }
        Ok(())
    }
}
