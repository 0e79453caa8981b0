//! Splits a [`Blob`] at whitespace while holding only a window of it.

use std::borrow::Cow;
use std::io;

use super::blob::{Blob, CHUNK};

/// C's `isspace`, which contest judges use. Rust's own leaves out the vertical tab.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// A token and the whitespace before it. The last piece has an empty token.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub gap: &'a [u8],
    pub token: &'a [u8],
    /// Where the token starts.
    pub offset: u64,
}

pub struct Tokens<'a> {
    /// `None` if the window is all that there is.
    blob: Option<&'a Blob>,
    window: Cow<'a, [u8]>,
    window_start: u64,
    position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(blob: &'a Blob, offset: u64) -> Self {
        let window = match blob {
            Blob::Memory(bytes) => Cow::Borrowed(&bytes[offset as usize..]),
            Blob::File { .. } => Cow::Owned(Vec::new()),
        };
        Tokens { blob: Some(blob), window, window_start: offset, position: 0 }
    }

    pub fn of(text: &'a [u8]) -> Self {
        Tokens { blob: None, window: Cow::Borrowed(text), window_start: 0, position: 0 }
    }

    #[inline(always)]
    pub fn piece(&mut self) -> io::Result<Piece<'_>> {
        let (start, end) = loop {
            let window = &*self.window;
            let mut start = self.position;
            while start < window.len() && is_space(window[start]) {
                start += 1;
            }
            let end = token_end(window, start);
            if end < window.len() || !self.slide()? {
                break (start, end);
            }
        };
        let gap = &self.window[self.position..start];
        self.position = end;
        Ok(Piece { gap, token: &self.window[start..end], offset: self.window_start + start as u64 })
    }

    /// Moves the window up to the unfinished piece. Doubling keeps a huge token linear.
    #[cold]
    fn slide(&mut self) -> io::Result<bool> {
        let end = self.window_start + self.window.len() as u64;
        let Some(blob) = self.blob.filter(|blob| end < blob.size()) else { return Ok(false) };
        let wanted = CHUNK.max(2 * (self.window.len() - self.position));
        self.window_start += self.position as u64;
        self.position = 0;
        blob.window(self.window_start, wanted, self.window.to_mut())?;
        Ok(true)
    }
}

/// The first whitespace at or after `at`, looking at eight bytes a step.
#[inline(always)]
fn token_end(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while let Some(&word) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(word);
        let space_or_control = word.wrapping_sub(ONES * 0x21) & !word & (ONES * 0x80);
        if space_or_control == 0 {
            at += 8;
            continue;
        }
        at += space_or_control.trailing_zeros() as usize / 8;
        if is_space(bytes[at]) {
            return at;
        }
        at += 1;
    }
    at + bytes[at..].iter().take_while(|&&byte| !is_space(byte)).count()
}
