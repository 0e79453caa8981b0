//! Signals and clocks.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use std::{fmt, io};

use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

/// The signal that ended a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal(pub i32);

impl Signal {
    pub const BAD_MEMORY_ACCESS: Signal = Signal(libc::SIGSEGV);
    pub const BROKEN_PIPE: Signal = Signal(libc::SIGPIPE);
    pub const FILE_TOO_LARGE: Signal = Signal(libc::SIGXFSZ);
    pub const KILL: Signal = Signal(libc::SIGKILL);
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.0 {
            libc::SIGSEGV => "segmentation fault (SIGSEGV)",
            libc::SIGABRT => "aborted (SIGABRT)",
            libc::SIGFPE => "arithmetic error (SIGFPE), such as a division by zero",
            libc::SIGILL => "illegal instruction (SIGILL), such as a missing return",
            libc::SIGTRAP => "trap (SIGTRAP)",
            libc::SIGBUS => "bus error (SIGBUS)",
            libc::SIGKILL => "killed (SIGKILL)",
            libc::SIGTERM => "terminated (SIGTERM)",
            libc::SIGINT => "interrupted (SIGINT)",
            libc::SIGALRM => "alarm clock (SIGALRM)",
            libc::SIGPIPE => "broken pipe (SIGPIPE)",
            libc::SIGXFSZ => "file too large (SIGXFSZ)",
            libc::SIGSYS => {
                "a system call of another architecture (SIGSYS), which the sandbox refuses"
            }
            number => return write!(f, "killed by signal {number}"),
        })
    }
}

/// Sets `interrupted` on Ctrl-C and the like, or exits with `code` while `exits_at_once` is set.
pub fn catch_interrupts(
    interrupted: &Arc<AtomicBool>,
    exits_at_once: &Arc<AtomicBool>,
    code: i32,
) -> io::Result<()> {
    let mut signals = vec![libc::SIGINT, libc::SIGTERM];
    if !ignores_hangups() {
        signals.push(libc::SIGHUP);
    }
    for signal in signals {
        signal_hook::flag::register_conditional_shutdown(signal, code, exits_at_once.clone())?;
        signal_hook::flag::register(signal, interrupted.clone())?;
    }
    // Under `ulimit -f`, a write must fail with an error, and not kill us.
    signal_hook::flag::register(libc::SIGXFSZ, Arc::default())?;
    Ok(())
}

/// Whether gavel was started with `nohup`, to go on after its terminal closes.
#[allow(unsafe_code)]
fn ignores_hangups() -> bool {
    // SAFETY: zero is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Leaves the terminal and its Ctrl-C, and gives way to all other work.
pub fn go_to_background() {
    _ = rustix::process::setsid();
    _ = rustix::process::nice(19);
}

/// Runs all of gavel.
pub fn start(main: fn() -> u8) -> u8 {
    main()
}

pub fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
