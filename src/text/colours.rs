//! The one kind of escape that a program may send to the terminal: a change of colour or weight.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;

use super::visible::{cut_line, visible};

const ESCAPE: u8 = 0x1b;
const LONGEST_CODE: usize = 48;
pub const PLAIN: &str = "\x1b[0m";

/// The length of the colour code that `text` starts with. One that hides text is none.
fn code_len(text: &[u8]) -> Option<usize> {
    let rest = text[..text.len().min(LONGEST_CODE)].strip_prefix(b"\x1b[")?;
    let list = rest.split_once_str("m")?.0;
    let number = |digits: &[u8]| match digits {
        [] => Some(0),
        _ => digits.iter().all(u8::is_ascii_digit).then(|| digits.to_str().ok()?.parse().ok())?,
    };
    let numbers: Vec<u8> = list.split_str(";").map(number).collect::<Option<_>>()?;
    let mut numbers = &numbers[..];
    loop {
        numbers = match numbers {
            [] => return Some(list.len() + 3),
            [38 | 48, 5, _, rest @ ..] | [38 | 48, 2, _, _, _, rest @ ..] => rest,
            [0..=4 | 7 | 9 | 22..=29 | 30..=37 | 39..=47 | 49 | 90..=107, rest @ ..] => rest,
            _ => return None,
        };
    }
}

/// Each stretch of text, and the colour code that ends it.
fn pieces(mut text: &[u8]) -> impl Iterator<Item = (&[u8], &str)> {
    std::iter::from_fn(move || {
        let code =
            memchr::memchr_iter(ESCAPE, text).find_map(|at| Some((at, code_len(&text[at..])?)));
        let (at, len) = code.unwrap_or((text.len(), 0));
        let piece = (&text[..at], text[at..at + len].to_str().unwrap_or_default());
        text = &text[at + len..];
        (at + len > 0).then_some(piece)
    })
}

pub fn without_colours(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&ESCAPE) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(pieces(text).flat_map(|(plain, _)| plain).copied().collect())
}

/// Each line made visible but for its colours, and cut to `width`. A line sets its own colours, and
/// takes them back at its end.
pub fn coloured_lines(text: &[u8], width: usize) -> Vec<String> {
    let mut in_force = String::new();
    let coloured = |line: &[u8]| {
        let mut shown = in_force.clone();
        let mut room = width;
        let mut left = without_colours(line).len();
        for (plain, code) in pieces(line) {
            let count = plain.chars().count();
            if left > 0 && count > room {
                let all = without_colours(line);
                shown += &cut_line(&all[all.len() - left..], room);
                left = 0;
            } else if left > 0 {
                shown += &visible(plain);
                room -= count;
                left -= plain.len();
            }
            shown += code;
            if matches!(code, PLAIN | "\x1b[m") || in_force.len() > 4 * LONGEST_CODE {
                in_force.clear();
            }
            in_force += code;
        }
        shown + PLAIN
    };
    text.lines_with_terminator()
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
        .map(coloured)
        .collect()
}

/// Passes a program's output on to a terminal. All that the terminal would obey is made visible,
/// but for colours, tabs and the ends of lines.
pub struct Defused<W: Write> {
    terminal: W,
    /// The start of a character or a colour code, whose rest may follow.
    held: Vec<u8>,
    has_colour: bool,
}

impl<W: Write> Defused<W> {
    pub fn new(terminal: W) -> Self {
        Defused { terminal, held: Vec::new(), has_colour: false }
    }

    fn pass_on(&mut self, count: usize) -> io::Result<()> {
        let is_layout = |byte: &u8| b"\n\r\t".contains(byte);
        let mut shown = Vec::new();
        for (plain, code) in pieces(&self.held[..count]) {
            for part in plain.split_inclusive(is_layout) {
                let (text, end) =
                    part.split_at(part.len() - usize::from(part.last().is_some_and(is_layout)));
                shown.extend([visible(text).as_bytes(), end].concat());
            }
            shown.extend(code.as_bytes());
            self.has_colour |= !code.is_empty();
        }
        self.held.drain(..count);
        self.terminal.write_all(&shown)
    }
}

impl<W: Write> Write for Defused<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend(bytes);
        let end = self.held.len();
        let may_go_on = |&at: &usize| match &self.held[at..] {
            [ESCAPE] => true,
            [ESCAPE, b'[', list @ ..] => list.iter().all(|byte| matches!(byte, b'0'..=b'9' | b';')),
            rest => str::from_utf8(rest)
                .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none()),
        };
        let whole = (end.saturating_sub(LONGEST_CODE)..end).find(may_go_on).unwrap_or(end);
        self.pass_on(whole).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.terminal.flush()
    }
}

impl<W: Write> Drop for Defused<W> {
    fn drop(&mut self) {
        _ = self.pass_on(self.held.len());
        if self.has_colour {
            _ = self.terminal.write_all(PLAIN.as_bytes());
        }
        _ = self.terminal.flush();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_colours_get_through() {
        let mut rng = fastrand::Rng::with_seed(3);
        let parts =
            ["\x1b", "\x1b[", "31", "8", ";", "m", "6n", "]0;", "\x07", "\u{9b}", "é", "\n"];
        for _ in 0..20_000 {
            let text: String = (0..8).map(|_| rng.choice(parts).unwrap()).collect();
            for line in coloured_lines(text.as_bytes(), rng.usize(1..12)) {
                let mut codes =
                    line.split('\x1b').skip(1).map(|rest| rest.split_once('m').unwrap().0);
                assert!(
                    codes.all(|code| code
                        .replace("31", "")
                        .trim_matches(['[', ';', '0'])
                        .is_empty()),
                    "{line:?}"
                );
                assert!(!line.replace('\x1b', "").contains(char::is_control), "{line:?}");
            }
        }
    }

    #[test]
    fn a_colour_lasts_over_lines() {
        let lines = coloured_lines(b"\x1b[1;31ma\nb\x1b[0m c", 80);
        assert_eq!(lines, ["\x1b[1;31ma\x1b[0m", "\x1b[1;31mb\x1b[0m c\x1b[0m"]);
    }

    #[test]
    fn a_stream_is_defused_alike_wherever_it_is_cut() {
        let text = "é\x1b[1;31m😀\x1b[6n\t\x1b]52;c\x07\u{9b}c\r\n\x1b[".as_bytes();
        let expected = "é\x1b[1;31m😀\\x1b[6n\t\\x1b]52;c\\x07\\u{9b}c\r\n\\x1b[\x1b[0m";
        for size in 1..=text.len() {
            let mut shown = Vec::new();
            let mut defused = super::Defused::new(&mut shown);
            text.chunks(size)
                .for_each(|piece| std::io::Write::write_all(&mut defused, piece).unwrap());
            drop(defused);
            assert_eq!(String::from_utf8(shown).unwrap(), expected);
        }
    }
}
