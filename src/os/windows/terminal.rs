//! What the user types.

use std::io::{self, IsTerminal};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

pub const LONGEST_TYPED_LINE: usize = 4094;
pub const END_OF_INPUT: &str = "Ctrl-Z and Enter";
pub const PRINTS_CRLF: bool = true;

pub fn has_keyboard() -> bool {
    io::stdin().is_terminal()
}

pub fn take_typed_line() -> bool {
    static IS_TYPED: AtomicBool = AtomicBool::new(false);
    static READER: Once = Once::new();
    if has_keyboard() {
        let read = || {
            io::stdin()
                .lines()
                .map_while(Result::ok)
                .for_each(|_| IS_TYPED.store(true, Ordering::Relaxed))
        };
        READER.call_once(|| drop(std::thread::spawn(read)));
    }
    IS_TYPED.swap(false, Ordering::Relaxed)
}
