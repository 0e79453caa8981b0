//! Records what a solution and an interactor say to each other.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::Scope;

/// Of each side.
const BYTES_KEPT: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    Solution,
    Interactor,
}

#[derive(Default)]
pub struct Dialogue {
    turns: Mutex<Vec<(Speaker, Vec<u8>)>>,
    is_long: AtomicBool,
}

impl Dialogue {
    /// Returns a pipe whose contents a thread records and copies to `listener`.
    pub(super) fn relay<'s>(
        &'s self,
        scope: &'s Scope<'s, '_>,
        speaker: Speaker,
        listener: PipeWriter,
    ) -> io::Result<PipeWriter> {
        let (reader, writer) = io::pipe()?;
        scope.spawn(move || self.copy(speaker, reader, listener));
        Ok(writer)
    }

    fn copy(&self, speaker: Speaker, mut from: PipeReader, mut to: PipeWriter) -> io::Result<()> {
        let mut buffer = [0; BYTES_KEPT];
        let mut total = 0;
        while let count @ 1.. = from.read(&mut buffer)? {
            if total < BYTES_KEPT {
                self.record(speaker, &buffer[..count]);
            }
            total += count;
            self.is_long.fetch_or(total > BYTES_KEPT, Ordering::Relaxed);
            to.write_all(&buffer[..count])?;
        }
        Ok(())
    }

    /// Whether so much was said that the relay's buffers and delays could have mattered.
    pub fn is_long(&self) -> bool {
        self.is_long.load(Ordering::Relaxed)
    }

    fn record(&self, speaker: Speaker, bytes: &[u8]) {
        let mut turns = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        match turns.last_mut() {
            Some((last_speaker, said)) if *last_speaker == speaker => said.extend(bytes),
            _ => turns.push((speaker, bytes.to_vec())),
        }
    }

    pub fn into_turns(self) -> Vec<(Speaker, Vec<u8>)> {
        self.turns.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
