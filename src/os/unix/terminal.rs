//! What the user types.

use std::io::{self, Read};

/// A terminal drops whatever is typed or pasted past this many bytes of a line.
pub const LONGEST_TYPED_LINE: usize = if cfg!(target_os = "macos") { 1023 } else { 4095 };

/// Whether standard input is a terminal that can be read. A job in the background would be stopped.
#[allow(unsafe_code)]
pub fn has_keyboard() -> bool {
    // SAFETY: both take and return integers. In a container the group may be 0, which rustix refuses.
    unsafe { libc::tcgetpgrp(libc::STDIN_FILENO) == libc::getpgrp() }
}

/// Whether Enter was pressed since the last call. It does not wait.
pub fn take_typed_line() -> bool {
    let stdin = io::stdin();

    has_keyboard()
        && rustix::io::ioctl_fionread(&stdin).is_ok_and(|waiting| waiting > 0)
        && stdin.lock().read(&mut [0; 1 << 14]).is_ok_and(|count| count > 0)
}

/// The keys that end typed input.
pub const END_OF_INPUT: &str = "Ctrl-D";

/// Whether a program ends each line that it prints with CR and LF.
pub const PRINTS_CRLF: bool = false;
