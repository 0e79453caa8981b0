//! Records what a solution and an interactor say to each other.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::Scope;

use crate::text::Extent;

/// Beyond this much from one side, a dialogue is long.
const SHORT: usize = 16 << 10;
/// What a turn costs in memory beside its text.
const TURN_SIZE: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    Solution,
    Interactor,
}

#[derive(Default)]
pub struct Dialogue {
    transcript: Mutex<Transcript>,
    is_long: AtomicBool,
}

/// The end of a dialogue.
#[derive(Default)]
pub struct Transcript {
    pub turns: VecDeque<(Speaker, Vec<u8>)>,
    /// How many bytes were said before those turns.
    pub lost: u64,
    size: usize,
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
        let mut buffer = [0; SHORT];
        let mut total = 0;
        while let count @ 1.. = from.read(&mut buffer)? {
            self.record(speaker, &buffer[..count]);
            total += count;
            self.is_long.fetch_or(total > SHORT, Ordering::Relaxed);
            to.write_all(&buffer[..count])?;
        }
        Ok(())
    }

    /// Whether so much was said that the relay's buffers and delays could have mattered.
    pub fn is_long(&self) -> bool {
        self.is_long.load(Ordering::Relaxed)
    }

    fn record(&self, speaker: Speaker, bytes: &[u8]) {
        let mut transcript = self.transcript.lock().unwrap_or_else(PoisonError::into_inner);
        transcript.turns.push_back((speaker, bytes.to_vec()));
        transcript.size += bytes.len() + TURN_SIZE;
        while transcript.size > Extent::MOST_BYTES
            && let Some((_, said)) = transcript.turns.pop_front()
        {
            transcript.size -= said.len() + TURN_SIZE;
            transcript.lost += said.len() as u64;
        }
    }

    /// One side may have several turns in a row, and a line may span them.
    pub fn into_transcript(self) -> Transcript {
        self.transcript.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
