//! Crashes, Ctrl-C and clocks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use windows_sys::Win32::Foundation::{self as status, FILETIME};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThread, GetThreadTimes, IDLE_PRIORITY_CLASS, SetPriorityClass,
};

/// The status code of the exception that ended a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal(pub i32);

impl Signal {
    pub const BAD_MEMORY_ACCESS: Signal = Signal(status::STATUS_ACCESS_VIOLATION);
    pub const BROKEN_PIPE: Signal = Signal(status::STATUS_PIPE_BROKEN);
    pub const FILE_TOO_LARGE: Signal = Signal(status::STATUS_FILE_TOO_LARGE);
    /// What gavel ends a program with. Its low byte is that of Unix.
    pub const KILL: Signal = Signal(0xe000_0009_u32 as i32);
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = match self.0 {
            status::STATUS_ACCESS_VIOLATION => "access violation",
            status::STATUS_STACK_OVERFLOW => "stack overflow",
            status::STATUS_INTEGER_DIVIDE_BY_ZERO => "division by zero",
            status::STATUS_INTEGER_OVERFLOW => "integer overflow",
            status::STATUS_ILLEGAL_INSTRUCTION => "illegal instruction, such as a missing return",
            status::STATUS_STACK_BUFFER_OVERRUN => "aborted",
            status::STATUS_HEAP_CORRUPTION => "the heap is corrupt",
            status::STATUS_DLL_NOT_FOUND => "a DLL that it needs was not found",
            status::STATUS_ENTRYPOINT_NOT_FOUND => {
                "a DLL in PATH is of another version than it needs"
            }
            status::STATUS_BREAKPOINT => "trap",
            _ if *self == Signal::KILL => "killed",
            _ => "an exception",
        };
        write!(f, "{words} ({:#010X})", self.0)
    }
}

pub fn catch_interrupts(
    interrupted: &Arc<AtomicBool>,
    exits_at_once: &Arc<AtomicBool>,
    code: i32,
) -> io::Result<()> {
    static CATCHERS: Mutex<Vec<([Arc<AtomicBool>; 2], i32)>> = Mutex::new(Vec::new());
    /// The system calls it on a thread of its own, so it may do anything.
    extern "system" fn on_interrupt(_event: u32) -> windows_sys::core::BOOL {
        for ([interrupted, exits_at_once], code) in
            CATCHERS.lock().unwrap_or_else(PoisonError::into_inner).iter()
        {
            if exits_at_once.load(Ordering::SeqCst) {
                std::process::exit(*code);
            }
            interrupted.store(true, Ordering::SeqCst);
        }
        true.into()
    }
    CATCHERS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(([interrupted.clone(), exits_at_once.clone()], code));
    // SAFETY: the handler has the type that the system calls, and lasts as long as the process.
    match unsafe { SetConsoleCtrlHandler(Some(on_interrupt), true.into()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

pub fn go_to_background() {
    // SAFETY: the handle stands for this process, and needs no closing.
    unsafe { SetPriorityClass(GetCurrentProcess(), IDLE_PRIORITY_CLASS) };
}

/// The first thread has a stack of only 1 MiB, and an old console must be told to show colours.
pub fn start(main: fn() -> u8) -> u8 {
    drop(anstream::AutoStream::auto(io::stdout()));
    let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(main);
    thread.map_or_else(|_| main(), |thread| thread.join().unwrap_or(101))
}

pub fn thread_cpu_time() -> Duration {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle stands for this thread, and each pointer is to a value of its own.
    unsafe {
        GetThreadTimes(
            GetCurrentThread(),
            &raw mut created,
            &raw mut ended,
            &raw mut kernel,
            &raw mut user,
        )
    };
    let units =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos(100 * (units(kernel) + units(user)))
}
