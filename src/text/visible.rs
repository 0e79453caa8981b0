//! Makes any bytes safe to show: nothing invisible, and nothing that a terminal or a log obeys.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use bstr::ByteSlice;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};
use unicode_width::UnicodeWidthStr;

use super::units::Size;

/// One line of text, with invisible characters and invalid bytes as escapes. Applying it twice
/// changes nothing, so every report applies it to whatever it prints.
pub fn visible(bytes: &(impl AsRef<[u8]> + ?Sized)) -> Cow<'_, str> {
    let bytes = bytes.as_ref();
    // CI runners obey `##[` anywhere in a line, and `::` at its start.
    let is_command = |text: &str| text.trim_start().starts_with("::");
    if let Ok(text) = str::from_utf8(bytes)
        && bytes.iter().all(|byte| matches!(byte, b' '..=b'~') && *byte != b'[')
        && !is_command(text)
    {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '[' if shown.ends_with("##") => shown.push_str("\\x5b"),
                ' '..='~' => shown.push(character),
                '\0' | '\t' | '\n' | '\r' => shown.extend(character.escape_debug()),
                '\0'..='\x7f' => _ = write!(shown, "\\x{:02x}", character as u32),
                _ if is_invisible(character) => shown.extend(character.escape_unicode()),
                _ => shown.push(character),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(shown, "\\x{byte:02x}");
        }
    }
    Cow::Owned(if is_command(&shown) { shown.replacen(':', "\\x3a", 1) } else { shown })
}

/// The same for people's names, which keep the joiners and spaces that their scripts need.
pub fn readable(name: &str) -> String {
    let is_needed =
        |letter: char| matches!(letter, '\u{200c}' | '\u{200d}' | '\u{a0}' | '\u{3000}');
    let parts = name.split_inclusive(is_needed).map(|part| {
        let text = part.trim_end_matches(is_needed);
        visible(text).into_owned() + &part[text.len()..]
    });
    parts.collect()
}

fn is_invisible(character: char) -> bool {
    matches!(
        character.general_category_group(),
        GeneralCategoryGroup::Other | GeneralCategoryGroup::Separator
    )
}

/// At most `most` characters, ending in `…` if some were cut.
pub fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A short piece of a user's file for a message.
pub fn quote(bytes: &(impl AsRef<[u8]> + ?Sized)) -> String {
    const MOST: usize = 40;
    let bytes = bytes.as_ref();
    clip(&visible(&bytes[..bytes.len().min(4 * MOST + 4)]), MOST)
}

/// How much of a case's texts is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Extent {
    #[default]
    Brief,
    Whole,
}

impl Extent {
    /// Even a text that is shown whole is cut here, so that it fits in memory as lines.
    pub const MOST_BYTES: usize = 4 << 20;

    /// A limit on lines or characters, which only a brief excerpt has.
    pub fn limit(self, brief: usize) -> usize {
        if self == Extent::Brief { brief } else { Extent::MOST_BYTES }
    }
}

/// The first `width` characters of a line made visible, and how much is missing.
pub fn cut_line(line: &[u8], width: usize) -> String {
    let end = line.char_indices().nth(width).map_or(line.len(), |(start, ..)| start);
    visible(&line[..end]).into_owned() + &missing((line.len() - end) as u64)
}

/// Stands for a part of a line that is left out.
pub fn missing(bytes: u64) -> String {
    if bytes == 0 { String::new() } else { format!("…({} more)", Size::new(bytes)) }
}

/// Each line made visible and cut to `width` characters.
pub fn visible_lines(bytes: &[u8], width: usize) -> Vec<String> {
    let lines = bytes.lines_with_terminator();
    lines.map(|line| cut_line(line.strip_suffix(b"\n").unwrap_or(line), width)).collect()
}

/// A path as a name in reports: with `/` between its parts, and escapes where it is not UTF-8.
pub fn shown_path(path: &Path) -> String {
    let bytes = crate::os::slashed(path);
    str::from_utf8(&bytes).map_or_else(|_| visible(&bytes).into_owned(), str::to_owned)
}

/// Fills to `columns` terminal columns, counting a wide character as two.
pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(text.width())))
}

#[cfg(test)]
mod tests {
    use super::visible;

    #[test]
    fn what_cannot_be_seen_becomes_an_escape() {
        assert_eq!(visible(b"a\tb\r\0\x1b[2J\xff"), r"a\tb\r\0\x1b[2J\xff");
        assert_eq!(
            visible("从\u{a0}é\u{202e}\u{feff}\u{fffe}"),
            r"从\u{a0}é\u{202e}\u{feff}\u{fffe}"
        );
        assert_eq!(visible(" ::error::x ##[y]"), r" \x3a:error::x ##\x5by]");
    }

    #[test]
    fn escaping_twice_changes_nothing() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let bytes: Vec<u8> =
                (0..6).map(|_| *rng.choice(b": #[\\\n\x1b\xc2\x9b\xa0a").unwrap()).collect();
            let once = visible(&bytes).into_owned();
            assert_eq!(visible(&once), once);
            assert!(!once.contains(char::is_control) && !once.contains("##["), "{once}");
        }
    }
}
