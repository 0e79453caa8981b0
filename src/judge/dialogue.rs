//! Records what a solution and an interactor say to each other.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::Scope;

use crate::results::Excerpt;
use crate::text::visible_lines;

/// Of each side.
const BYTES_KEPT: usize = 16 << 10;
const LINES_SHOWN: usize = 200;
const LINE_WIDTH: usize = 96;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Speaker {
    Solution,
    Interactor,
}

#[derive(Default)]
pub(super) struct Dialogue {
    turns: Mutex<Vec<(Speaker, Vec<u8>)>>,
    is_long: AtomicBool,
}

impl Dialogue {
    /// Returns a pipe whose contents a thread records and copies to `listener`.
    pub fn relay<'s>(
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
                self.turns
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push((speaker, buffer[..count].to_vec()));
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

    /// `>` marks the solution's lines, and `<` the interactor's.
    pub fn transcript(self) -> Excerpt {
        let turns = self.turns.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut lines = Vec::new();
        for turn in turns.chunk_by(|a, b| a.0 == b.0) {
            let mark = if turn[0].0 == Speaker::Solution { '>' } else { '<' };
            let bytes: Vec<u8> = turn.iter().flat_map(|(_, bytes)| bytes).copied().collect();
            lines.extend(
                visible_lines(&bytes, LINE_WIDTH).iter().map(|line| format!("{mark} {line}")),
            );
        }
        let more = lines.len() > LINES_SHOWN;
        lines.truncate(LINES_SHOWN);
        Excerpt { first_line: 0, lines, more }
    }
}
