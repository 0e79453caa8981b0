//! The contents of an input, answer or output. Large ones stay on disk and are read in chunks.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Write};

use std::path::Path;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};
use tempfile::SpooledData;

use super::units::Size;
use crate::os;

/// Small enough to stay in the processor's cache.
pub(super) const CHUNK: usize = 128 << 10;
const LARGEST_FILE: Size = Size::mib(4096);
const LARGEST_COPY_IN_MEMORY: usize = 16 << 20;
const LARGEST_SETTINGS: Size = Size::mib(4);

#[derive(Debug)]
pub enum Blob {
    Memory(Vec<u8>),
    /// `len` counts a last newline that the file lacks, if it is `padded`.
    File {
        file: File,
        start: u64,
        len: u64,
        padded: bool,
    },
}

impl Default for Blob {
    fn default() -> Self {
        Blob::Memory(Vec::new())
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Blob {
        Blob::Memory(bytes)
    }
}

impl From<String> for Blob {
    fn from(text: String) -> Self {
        Blob::Memory(text.into_bytes())
    }
}

impl Blob {
    /// Opens a regular file. A pipe or device among the cases is refused, not waited for.
    pub fn open(path: &Path) -> io::Result<Blob> {
        Blob::from_file(os::open_without_blocking(path)?)
    }

    /// Opens what the user named, which may be a pipe; `-` is standard input.
    pub fn open_stream(path: &Path) -> io::Result<Blob> {
        let stream: Box<dyn Read> = match path.to_str() {
            Some("-") => Box::new(io::stdin()),
            _ if path.is_file() => return Blob::open(path),
            _ => Box::new(File::open(path)?),
        };
        let mut bytes = Vec::new();
        stream.take(LARGEST_FILE.bytes() + 1).read_to_end(&mut bytes)?;
        within(bytes.len() as u64, LARGEST_FILE)?;
        Ok(Blob::Memory(bytes))
    }

    pub fn from_file(file: File) -> io::Result<Blob> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        within(metadata.len(), LARGEST_FILE)?;
        let blob = Blob::File { file, start: 0, len: metadata.len(), padded: false };
        if blob.size() > CHUNK as u64 { Ok(blob) } else { Ok(Blob::Memory(blob.into_bytes()?)) }
    }

    pub fn size(&self) -> u64 {
        match self {
            Blob::Memory(bytes) => bytes.len() as u64,
            Blob::File { len, .. } => *len,
        }
    }

    /// Up to `most` bytes from `offset`, read into `buffer` if they are not in memory.
    pub fn window<'a>(
        &'a self,
        offset: u64,
        most: usize,
        buffer: &'a mut Vec<u8>,
    ) -> io::Result<&'a [u8]> {
        let offset = offset.min(self.size());
        let count = (self.size() - offset).min(most as u64) as usize;
        match self {
            Blob::Memory(bytes) => Ok(&bytes[offset as usize..][..count]),
            Blob::File { file, start, len, padded } => {
                buffer.resize(count, 0);
                let has_padding = *padded && count > 0 && offset + count as u64 == *len;
                let (stored, padding) = buffer.split_at_mut(count - usize::from(has_padding));
                os::read_exact_at(file, stored, start + offset)?;
                padding.fill(b'\n');
                Ok(buffer)
            }
        }
    }

    pub fn slice(&self, offset: u64, most: usize) -> io::Result<Vec<u8>> {
        Ok(self.window(offset, most, &mut Vec::new())?.to_vec())
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        if let Blob::Memory(bytes) = self {
            return Ok(Cow::Borrowed(bytes));
        }
        let mut buffer = Vec::new();
        self.window(0, usize::MAX, &mut buffer)?;
        Ok(Cow::Owned(buffer))
    }

    pub fn into_bytes(self) -> io::Result<Vec<u8>> {
        match self {
            Blob::Memory(bytes) => Ok(bytes),
            on_disk => on_disk.bytes().map(Cow::into_owned),
        }
    }

    /// Visits the first `end` bytes, a chunk at a time.
    pub fn scan(&self, end: u64, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let mut buffer = Vec::new();
        (0..end).step_by(CHUNK).try_for_each(|offset| {
            visit(self.window(offset, (end - offset).min(CHUNK as u64) as usize, &mut buffer)?)
        })
    }

    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        self.scan(self.size(), |chunk| out.write_all(chunk))
    }

    /// The line that holds `offset`, counted from 1, and the offset at which it starts.
    pub fn line_at(&self, offset: u64) -> io::Result<(u64, u64)> {
        let mut line = 1;
        let mut line_start = 0;
        let mut seen = 0;
        self.scan(offset, |chunk| {
            line += memchr::memchr_iter(b'\n', chunk).count() as u64;
            line_start =
                memchr::memrchr(b'\n', chunk).map_or(line_start, |at| seen + at as u64 + 1);
            seen += chunk.len() as u64;
            Ok(())
        })?;
        Ok((line, line_start))
    }

    pub fn is_marked(&self) -> io::Result<bool> {
        Ok(self.mark()?.is_some())
    }

    fn mark(&self) -> io::Result<Option<(&'static Encoding, usize)>> {
        Ok(Encoding::for_bom(self.window(0, 3, &mut Vec::new())?))
    }

    /// Without a byte-order mark, and in UTF-8 if the mark said UTF-16.
    pub fn unmarked(self) -> io::Result<Blob> {
        let Some((encoding, skip)) = self.mark()? else { return Ok(self) };
        Ok(match self {
            Blob::File { file, start, len, padded } if encoding == UTF_8 => {
                Blob::File { file, start: start + skip as u64, len: len - skip as u64, padded }
            }
            _ if encoding == UTF_8 => Blob::Memory(self.slice(skip as u64, usize::MAX)?),
            _ => {
                let bytes = self.bytes()?;
                match encoding.decode_without_bom_handling_and_without_replacement(&bytes[skip..]) {
                    Some(text) => text.into_owned().into(),
                    None => Blob::Memory(bytes.into_owned()),
                }
            }
        })
    }

    /// Like `unmarked`, for a reader that takes CRLF in its stride, which saves a pass over the
    /// file. Only lines that end in CR alone are rewritten.
    pub fn readable(self) -> io::Result<Blob> {
        let blob = self.unmarked()?;
        if has_only_cr(blob.window(0, CHUNK, &mut Vec::new())?) {
            blob.with_unix_lines()
        } else {
            Ok(blob)
        }
    }

    /// Text with no mark and LF line ends. Anything that is not text stays as it is.
    pub fn with_unix_lines(self) -> io::Result<Blob> {
        self.tidied(false)
    }

    /// A program's output as it would be on Linux. On Windows, `\n` is printed as CR and LF.
    pub fn into_printed(self) -> io::Result<Blob> {
        if os::PRINTS_CRLF && self.contains(b"\r\n")? { self.with_cr_replaced() } else { Ok(self) }
    }

    /// As a Linux judge serves an input: Unix lines, the last one ended too.
    pub fn served(self) -> io::Result<Blob> {
        self.tidied(true)
    }

    fn tidied(self, end_last_line: bool) -> io::Result<Blob> {
        let mark = self.mark()?;
        let has_cr = self.contains(b"\r")?;
        if mark.is_none() && !has_cr && !(end_last_line && self.lacks_last_newline()?) {
            return Ok(self);
        }
        let is_utf16 = mark.is_some_and(|(encoding, _)| encoding != UTF_8);
        let mut blob = if is_utf16 { self.unmarked()? } else { self };
        if !blob.is_text()? {
            return Ok(blob);
        }
        blob = blob.unmarked()?;
        if has_cr {
            blob = blob.with_cr_replaced()?;
        }
        if end_last_line && blob.lacks_last_newline()? {
            match &mut blob {
                Blob::Memory(bytes) => bytes.push(b'\n'),
                Blob::File { len, padded, .. } => (*len, *padded) = (*len + 1, true),
            }
        }
        Ok(blob)
    }

    fn lacks_last_newline(&self) -> io::Result<bool> {
        Ok(self.slice(self.size().saturating_sub(1), 1)?.last().is_some_and(|&byte| byte != b'\n'))
    }

    /// UTF-8 with no NUL.
    fn is_text(&self) -> io::Result<bool> {
        let mut buffer = Vec::new();
        let mut offset = 0;
        while offset < self.size() {
            let chunk = self.window(offset, CHUNK, &mut buffer)?;
            // A character that the chunk's end cuts in two starts the next chunk.
            let valid = Encoding::utf8_valid_up_to(chunk);
            if valid == 0 || memchr::memchr(0, chunk).is_some() {
                return Ok(false);
            }
            offset += valid as u64;
        }
        Ok(true)
    }

    /// With LF for each CRLF, or for each CR if there is no LF at all.
    fn with_cr_replaced(&self) -> io::Result<Blob> {
        let line_end = if self.contains(b"\n")? { "\r\n" } else { "\r" };
        let mut tidy = tempfile::spooled_tempfile(LARGEST_COPY_IN_MEMORY);
        let mut buffer = Vec::new();
        let mut offset = 0;
        while offset < self.size() {
            let mut chunk = self.window(offset, CHUNK, &mut buffer)?;
            if chunk.len() == CHUNK {
                chunk = chunk.strip_suffix(b"\r").unwrap_or(chunk);
            }
            tidy.write_all(&chunk.replace(line_end, "\n"))?;
            offset += chunk.len() as u64;
        }
        match tidy.into_inner() {
            SpooledData::InMemory(bytes) => Ok(Blob::Memory(bytes.into_inner())),
            SpooledData::OnDisk(file) => Blob::from_file(file),
        }
    }

    pub fn contains(&self, needle: &[u8]) -> io::Result<bool> {
        let mut buffer = Vec::new();
        for offset in (0..self.size()).step_by(CHUNK) {
            if memchr::memmem::find(self.window(offset, CHUNK + needle.len(), &mut buffer)?, needle)
                .is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How many leading bytes the two have in common.
    pub fn common_prefix(&self, other: &Blob) -> io::Result<u64> {
        let mut ours = Vec::new();
        let mut theirs = Vec::new();
        let mut offset = 0;
        loop {
            let a = self.window(offset, CHUNK, &mut ours)?;
            let b = other.window(offset, CHUNK, &mut theirs)?;
            if a != b {
                return Ok(offset + a.iter().zip(b).take_while(|(a, b)| a == b).count() as u64);
            }
            offset += a.len() as u64;
            if a.len() < CHUNK {
                return Ok(offset);
            }
        }
    }
}

fn has_only_cr(text: &[u8]) -> bool {
    memchr::memchr(b'\n', text).is_none() && text.contains(&b'\r')
}

fn within(size: u64, limit: Size) -> io::Result<()> {
    if size > limit.bytes() {
        Err(io::Error::other(format!("larger than the limit of {limit}")))
    } else {
        Ok(())
    }
}

/// A settings file or a package's description, however it was saved.
pub fn read_text(path: &Path) -> io::Result<String> {
    let blob = Blob::open(path)?;
    within(blob.size(), LARGEST_SETTINGS)?;
    Ok(String::from_utf8_lossy(&blob.readable()?.bytes()?).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn served_naively(bytes: &[u8]) -> Vec<u8> {
        let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')) else {
            return bytes.to_vec();
        };
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut text = text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n");
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text.into_bytes()
    }

    #[test]
    fn a_file_is_served_alike_wherever_its_chunks_end() {
        let pieces: [&[u8]; 9] =
            [b"a", b"a", b"\r", b"\r\n", b"\n", "é".as_bytes(), "从".as_bytes(), b"\0", b"\xe4"];
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..600 {
            let mut bytes = if rng.bool() { "\u{feff}".into() } else { Vec::new() };
            bytes.resize(CHUNK - rng.usize(..6), b'x');
            (0..rng.usize(..7)).for_each(|_| bytes.extend(pieces[rng.usize(..pieces.len())]));
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(&bytes).unwrap();
            let mut served = Vec::new();
            Blob::from_file(file).unwrap().served().unwrap().write_to(&mut served).unwrap();
            assert!(served == served_naively(&bytes), "{:?}", &bytes[CHUNK - 6..]);
        }
    }
}
