//! Reads a puzzle in one pass, naming the line of whatever is wrong.

use std::borrow::Cow;

use foldhash::HashMap;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_segmentation::UnicodeSegmentation;

use super::puzzle::{MOVES, Puzzle, Query, Symbol, WALL};
use crate::problems::{Deadline, Halt};
use crate::text::{Blob, plural, quote};

const LONGEST_SIDE: usize = 5000;
const LONGEST_PHRASE: usize = 1_000_000;
/// More digits than the number of routes can have: 4^(10^6) has 602,060.
const LONGEST_RANK: usize = 1_000_000;

impl Puzzle {
    pub fn parse(input: &Blob, deadline: &mut Deadline) -> Result<Puzzle, Halt> {
        let mut lines =
            Lines { input, buffer: Vec::new(), taken: 0, read: 0, number: 0, last_filled: 1 };
        let (rows, cols) = lines.required("`rows cols`", size)?;
        let mut alphabet = Alphabet::default();
        let mut cells = vec![WALL; cols + 1];
        for row in 1..=rows {
            lines.required(&format!("row {row} of {rows}"), |line| {
                read_row(line, cols, &mut alphabet, &mut cells)
            })?;
            deadline.spend(cols)?;
        }
        cells.resize(cells.len() + cols + 1, WALL);
        let phrase = lines.required("the phrase", |line| read_phrase(line, &mut alphabet))?;
        let mut queries = Vec::new();
        while let Some(query) = lines.next(read_query)? {
            queries.push(query);
            deadline.spend(16)?;
        }
        if queries.is_empty() {
            queries.push(Query::Count);
        }
        Ok(Puzzle { rows, cols, cells, symbols: alphabet.into_symbols(), phrase, queries })
    }
}

fn size(line: &str) -> Result<(usize, usize), String> {
    let side = |word: &str| word.parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    match line.split_whitespace().take(3).map(side).collect::<Vec<_>>()[..] {
        [Some(rows), Some(cols)] => Ok((rows, cols)),
        _ => Err(format!("expected `rows cols`, each in 1..{LONGEST_SIDE}, not `{}`", quote(line))),
    }
}

fn read_row(
    line: &str,
    cols: usize,
    alphabet: &mut Alphabet,
    cells: &mut Vec<Symbol>,
) -> Result<(), String> {
    let is_spaced = cols == 1 || line.contains(char::is_whitespace);
    let start = cells.len();
    alphabet.split(line, is_spaced, cols + 1, cells);
    let found = match cells.len() - start {
        found if found == cols => {
            cells.push(WALL);
            return Ok(());
        }
        found if found > cols => "more".to_owned(),
        found => found.to_string(),
    };
    Err(format!("a row must have {}, but `{}` has {found}", plural(cols, "symbol"), quote(line)))
}

fn read_phrase(line: &str, alphabet: &mut Alphabet) -> Result<Vec<Symbol>, String> {
    let is_spaced = line.contains(char::is_whitespace) || alphabet.has_words();
    let mut phrase = Vec::new();
    alphabet.split(line, is_spaced, LONGEST_PHRASE + 1, &mut phrase);
    if phrase.len() > LONGEST_PHRASE {
        return Err(format!("the phrase has more than {LONGEST_PHRASE} symbols"));
    }
    Ok(phrase)
}

fn read_query(line: &str) -> Result<Query, String> {
    let upper = line.to_ascii_uppercase();
    match upper.split_whitespace().take(3).collect::<Vec<_>>()[..] {
        ["COUNT"] => Ok(Query::Count),
        ["LIST"] => Ok(Query::List),
        ["DRAW", "ALL"] => Ok(Query::DrawAll),
        ["DRAW", "-"] => Ok(Query::Draw(Vec::new())),
        ["DRAW", moves] if moves.bytes().all(|letter| MOVES.contains(&letter)) => {
            Ok(Query::Draw(moves.into()))
        }
        ["DRAW", ..] => Err(format!(
            "`draw` takes `all`, `-` or moves made of R, D, L and U: `{}`",
            quote(line)
        )),
        ["ROUTE", rank]
            if rank.len() <= LONGEST_RANK && rank.bytes().all(|digit| digit.is_ascii_digit()) =>
        {
            rank.parse().map(Query::Route).map_err(|error| error.to_string())
        }
        ["ROUTE", ..] => Err(format!(
            "`route` takes one whole number of up to {LONGEST_RANK} digits: `{}`",
            quote(line)
        )),
        _ => Err(format!(
            "`{}` is not a query: use count, list, route K, draw MOVES or draw all",
            quote(line)
        )),
    }
}

/// Numbers each distinct symbol.
#[derive(Default)]
struct Alphabet {
    /// Symbols of up to seven bytes, which is nearly all, are keyed by their bytes and length.
    short: HashMap<u64, Symbol>,
    long: HashMap<Box<str>, Symbol>,
    symbols: Vec<Box<str>>,
}

impl Alphabet {
    fn split(&mut self, line: &str, is_spaced: bool, most: usize, into: &mut Vec<Symbol>) {
        let mut add = |symbol| self.number(symbol);
        match (is_spaced, line.bytes().all(|byte| matches!(byte, b' '..=b'~'))) {
            (true, true) => into.extend(line.split_ascii_whitespace().take(most).map(&mut add)),
            (true, false) => into.extend(line.split_whitespace().take(most).map(&mut add)),
            (false, true) => into.extend((0..line.len().min(most)).map(|at| add(&line[at..=at]))),
            (false, false) => into.extend(line.graphemes(true).take(most).map(&mut add)),
        }
    }

    #[inline]
    fn number(&mut self, symbol: &str) -> Symbol {
        let add = || {
            self.symbols.push(symbol.into());
            self.symbols.len() as Symbol - 1
        };
        if symbol.len() < 8 {
            let key = symbol.bytes().fold(1, |key, byte| key << 8 | u64::from(byte));
            *self.short.entry(key).or_insert_with(add)
        } else {
            *self.long.entry(symbol.into()).or_insert_with(add)
        }
    }

    fn has_words(&self) -> bool {
        self.symbols.iter().any(|symbol| symbol.graphemes(true).nth(1).is_some())
    }

    fn into_symbols(self) -> Vec<Box<str>> {
        self.symbols
    }
}

/// The lines that are not blank, trimmed and in NFC.
struct Lines<'a> {
    input: &'a Blob,
    buffer: Vec<u8>,
    /// How much of `buffer` has been handed out.
    taken: usize,
    /// How much of `input` has been buffered.
    read: u64,
    number: u64,
    last_filled: u64,
}

impl Lines<'_> {
    fn required<T>(
        &mut self,
        what: &str,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, Halt> {
        let found = self.next(read)?;
        found.ok_or_else(|| Halt::Invalid {
            line: self.last_filled,
            cause: format!("the input ends before {what}"),
        })
    }

    fn next<T>(&mut self, read: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>, Halt> {
        while let Some(end) = self.line_end()? {
            let bytes = &self.buffer[std::mem::replace(&mut self.taken, end)..end];
            self.number += 1;
            let invalid = |cause| Halt::Invalid { line: self.number, cause };
            let line = str::from_utf8(bytes)
                .map_err(|_| invalid("this is not UTF-8 text; save it as UTF-8".to_owned()))?
                .trim();
            if !line.is_empty() {
                self.last_filled = self.number;
                let line = if line.is_ascii() || is_nfc(line) {
                    Cow::Borrowed(line)
                } else {
                    line.nfc().collect()
                };
                return read(&line).map(Some).map_err(invalid);
            }
        }
        Ok(None)
    }

    fn line_end(&mut self) -> Result<Option<usize>, Halt> {
        loop {
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[self.taken..]) {
                return Ok(Some(self.taken + at + 1));
            }
            if self.read == self.input.size() {
                return Ok((self.taken < self.buffer.len()).then_some(self.buffer.len()));
            }
            self.buffer.drain(..std::mem::take(&mut self.taken));
            let more = self.input.slice(self.read, self.buffer.len().max(1 << 16))?;
            self.read += more.len() as u64;
            self.buffer.extend(more);
        }
    }
}
