//! A source file's text, however it was saved.

use std::path::Path;

use bstr::ByteSlice;

use super::lexer::{Lexer, Token};
use crate::text::Blob;

const LARGEST_SOURCE: usize = 16 << 20;

/// What a toolchain accepts of the ways in which people save a source. None accepts UTF-16.
#[derive(Clone, Copy)]
pub struct Strictness {
    pub refuses_mark: bool,
    /// It refuses bytes that are not UTF-8, even in a comment.
    pub refuses_other_encodings: bool,
}

pub fn source_text(path: &Path) -> Vec<u8> {
    Blob::open(path)
        .and_then(Blob::unmarked)
        .and_then(|blob| blob.slice(0, LARGEST_SOURCE))
        .unwrap_or_default()
}

/// The text that the toolchain must be given in place of the file's own, if it differs.
pub fn mended(path: &Path, strictness: Strictness, lexer: &Lexer) -> Option<Vec<u8>> {
    let blob = Blob::open(path).ok().filter(|blob| blob.size() <= LARGEST_SOURCE as u64)?;
    let has_harmless_mark =
        blob.slice(0, 3).ok()? == "\u{feff}".as_bytes() && !strictness.refuses_mark;
    let has_harmful_mark = blob.is_marked().ok()? && !has_harmless_mark;
    let text = blob.unmarked().and_then(Blob::into_bytes).ok()?;
    // Python reads a source in the encoding that one of its first two lines names.
    let names_its_encoding =
        || text.lines().take(2).any(|line| line.starts_with(b"#") && line.contains_str("coding"));
    if strictness.refuses_other_encodings && !text.is_utf8() && !names_its_encoding() {
        let lossy = String::from_utf8_lossy(&text);
        // In a literal, a lost letter would change the output. The toolchain says what is wrong.
        if !lexer.tokens(&lossy).iter().any(has_lost_letter) {
            return Some(lossy.into_owned().into_bytes());
        }
    }
    has_harmful_mark.then_some(text)
}

fn has_lost_letter(token: &Token) -> bool {
    token.text().contains(char::REPLACEMENT_CHARACTER)
}

/// The program and arguments of a `#!` line.
pub fn shebang(file: &Path) -> Option<Vec<String>> {
    let start =
        Blob::open(file).and_then(Blob::unmarked).and_then(|blob| blob.slice(0, 512)).ok()?;
    let line = start.strip_prefix(b"#!")?.lines().next()?;
    Some(line.to_str_lossy().split_whitespace().map(str::to_owned).collect())
}

pub fn shebang_mentions(file: &Path, name: &str) -> bool {
    shebang(file).is_some_and(|argv| argv.iter().any(|argument| argument.contains(name)))
}
