//! Pipes.

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, PipeWriter};
pub use std::os::windows::io::{AsHandle, BorrowedHandle as Handle};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use windows_sys::Win32::System::Pipes::{CreatePipe, PeekNamedPipe};

use super::succeeded;
use crate::sandbox::pair::PipeState;

pub fn handle(stream: &impl AsHandle) -> Handle<'_> {
    stream.as_handle()
}

pub fn pipe_of_files() -> io::Result<(File, File)> {
    io::pipe().map(|(reader, writer)| {
        (OwnedHandle::from(reader).into(), OwnedHandle::from(writer).into())
    })
}

pub fn large_pipe(capacity: usize) -> io::Result<(PipeReader, PipeWriter, bool)> {
    let [mut reader, mut writer] = [null_mut(); 2];
    // SAFETY: both pointers are valid, and with no attributes the handles are not inherited.
    succeeded(unsafe { CreatePipe(&raw mut reader, &raw mut writer, null(), capacity as u32) })?;
    // SAFETY: the system has just made these handles for us.
    Ok(unsafe { (PipeReader::from_raw_handle(reader), PipeWriter::from_raw_handle(writer), true) })
}

/// It would wait while another process reads from the pipe, so that one must have ended.
pub fn peek(pipe: &PipeReader) -> PipeState {
    let mut waiting = 0;
    // SAFETY: the handle is open, and all but the total is optional.
    let result = unsafe {
        PeekNamedPipe(pipe.as_raw_handle(), null_mut(), 0, null_mut(), &raw mut waiting, null_mut())
    };
    PipeState { has_data: waiting > 0, is_closed: result == 0 }
}

pub fn terminal_like(_stream: &impl AsHandle) -> io::Result<Option<(File, File, PathBuf)>> {
    Ok(None)
}

pub fn outputs_share_a_file() -> io::Result<bool> {
    Ok(io::stdout().is_terminal() && io::stderr().is_terminal())
}
