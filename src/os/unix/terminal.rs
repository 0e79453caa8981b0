//! What the user types.

use std::io::{self, Read};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// A terminal drops whatever is typed or pasted past this many bytes of a line.
pub const LONGEST_TYPED_LINE: usize = if cfg!(target_os = "macos") { 1023 } else { 4095 };

/// Whether standard input is a terminal that can be read. A job in the background would be stopped.
pub fn has_keyboard() -> bool {
    rustix::termios::tcgetpgrp(io::stdin()) == Ok(rustix::process::getpgrp())
}

/// Whether Enter was pressed since the last call. It does not wait.
pub fn take_typed_line() -> bool {
    let stdin = io::stdin();
    let mut waiting = [PollFd::new(&stdin, PollFlags::IN)];
    has_keyboard()
        && poll(&mut waiting, Some(&Timespec::default())) == Ok(1)
        && stdin.lock().read(&mut [0; 1 << 14]).is_ok_and(|count| count > 0)
}
