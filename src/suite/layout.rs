//! What a file's name says about it.
//!
//! An input and its answer differ only in an input word against an answer word, such as `in` and
//! `out`. The word may be the extension, a folder, or any part of the name. Each [`Rule`] looks in
//! one of those places, and gives the two files the same key.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::file_kind::{FileKind, split_extension};
use crate::os;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Answer,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Word {
    text: &'static str,
    pub side: Side,
    /// For an input word, the answer word that `record` puts in its place.
    counterpart: &'static str,
    /// It often means something else, so it counts only where the other file exists.
    is_weak: bool,
}

const fn input(text: &'static str, counterpart: &'static str) -> Word {
    Word { text, side: Side::Input, counterpart, is_weak: false }
}

const fn answer(text: &'static str) -> Word {
    Word { text, side: Side::Answer, counterpart: "", is_weak: false }
}

const fn weak(word: Word) -> Word {
    Word { is_weak: true, ..word }
}

/// A word comes before those that it starts with.
const WORDS: [Word; 21] = [
    input("inputs", "outputs"),
    input("input", "output"),
    input("inp", "out"),
    input("in", "out"),
    weak(input("i", "o")),
    answer("outputs"),
    answer("output"),
    answer("out"),
    answer("answers"),
    answer("answer"),
    answer("ans"),
    answer("expected_output"),
    answer("expected-output"),
    answer("expectedoutput"),
    answer("expected_out"),
    answer("expected-out"),
    answer("expected"),
    weak(answer("exp")),
    weak(answer("ok")),
    weak(answer("sol")),
    weak(answer("o")),
];
/// Polygon's extension for the answer of a test such as `01`.
const POLYGON_ANSWER: Word = weak(answer("a"));
/// Stands in a key for any of the words. No file name can hold it.
pub(super) const EITHER: &[u8] = b"\0";

impl Word {
    fn spelt(text: &[u8]) -> Option<&'static Word> {
        WORDS.iter().find(|word| text.eq_ignore_ascii_case(word.text.as_bytes()))
    }

    /// Programs write files of this name too, so any other answer is preferred to it.
    pub fn may_name_an_output(&self) -> bool {
        self.text.starts_with("out")
    }

    /// The counterpart, in the letter case of `typed`.
    fn counterpart_of(&self, typed: &[u8]) -> Vec<u8> {
        let mut other = self.counterpart.as_bytes().to_vec();
        if typed.iter().all(u8::is_ascii_uppercase) {
            other.make_ascii_uppercase();
        } else if typed[0].is_ascii_uppercase() {
            other[0].make_ascii_uppercase();
        }
        other
    }
}

/// The word that a folder such as `in` or `expected` is named by.
pub(super) fn folder_word(name: &[u8]) -> Option<&'static Word> {
    Word::spelt(name).filter(|word| !word.is_weak)
}

/// The ways to pair files, in the order in which they are tried on those still unpaired.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// `x.in` and `x.out`; `in/x.txt` and `out/x.txt`.
    ExtensionOrFolder,
    /// `x_in.txt` and `x_out.txt`; `t.in2a` and `t.out2a`; `I.1` and `O.1`.
    WholeWord,
    /// `samplein.txt` and `sampleout.txt`.
    PartOfWord,
    /// `001.dat` and `001.ans`; `01` and `01.a`; `X.IN` and `x.out`.
    SameStem,
}

impl Rule {
    pub const ALL: [Rule; 4] =
        [Rule::ExtensionOrFolder, Rule::WholeWord, Rule::PartOfWord, Rule::SameStem];
}

/// A file's name, taken apart.
pub(super) struct Name<'a> {
    whole: &'a [u8],
    /// Without `.txt` or `.dat`, which say nothing, and without `extension`.
    stem: &'a [u8],
    extension: Option<&'static Word>,
    /// The word of the nearest folder above that is named by one.
    folder: Option<&'static Word>,
}

impl<'a> Name<'a> {
    pub fn new(whole: &'a [u8], folder: Option<&'static Word>) -> Name<'a> {
        let plain = match split_extension(whole) {
            (stem, extension) if is_neutral(extension) => stem,
            _ => whole,
        };
        let (stem, extension) = split_extension(plain);
        let extension = match extension {
            b"a" | b"A" if is_number(stem) => Some(&POLYGON_ANSWER),
            // `.i` and `.o` are a compiler's.
            [_] => None,
            _ => Word::spelt(extension),
        };
        Name { whole, stem: if extension.is_some() { stem } else { plain }, extension, folder }
    }

    pub fn kind(&self) -> FileKind {
        let is_plain = is_neutral(split_extension(self.whole).1) || !self.whole.contains(&b'.');
        if self.extension.is_some() || self.folder.is_some() && is_plain {
            FileKind::Data
        } else {
            FileKind::of_name(self.whole)
        }
    }

    /// Calls `found` with each word by which `rule` could pair this file, and the parts of its key.
    pub fn readings(&self, rule: Rule, mut found: impl FnMut(&'static Word, [&[u8]; 3])) {
        match rule {
            Rule::ExtensionOrFolder => {
                if let Some(word) = self.extension.or(self.folder) {
                    found(word, [self.stem, b"", b""]);
                }
            }
            Rule::WholeWord | Rule::PartOfWord => {
                let words =
                    if rule == Rule::WholeWord { self.whole_words() } else { self.word_parts() };
                for (word, at) in words.into_iter().filter(|(word, at)| self.allows(word, at)) {
                    found(word, [&self.stem[..at.start], EITHER, &self.stem[at.end..]]);
                }
            }
            Rule::SameStem => match self.extension {
                Some(word) => found(word, [self.stem, b"", b""]),
                None if self.may_be_unmarked_input() => found(&WORDS[0], [self.stem, b"", b""]),
                None => {}
            },
        }
    }

    fn may_be_unmarked_input(&self) -> bool {
        is_number(self.stem) || self.is_dat() || self.side() == Some(Side::Input)
    }

    fn is_dat(&self) -> bool {
        split_extension(self.whole).1.eq_ignore_ascii_case(b"dat")
    }

    /// `zoom_out.in` and `in/zoom_out.txt` are inputs, whatever else their names hold.
    fn allows(&self, word: &Word, at: &Range<usize>) -> bool {
        match self.extension.or(self.folder) {
            Some(outer) if outer.side != word.side => {
                self.extension.is_none() && self.starts_extension(at)
            }
            _ => true,
        }
    }

    fn starts_extension(&self, at: &Range<usize>) -> bool {
        memchr::memrchr(b'.', self.stem).is_some_and(|dot| dot + 1 == at.start)
    }

    fn words_at(&self, start: usize) -> impl Iterator<Item = (&'static Word, Range<usize>)> {
        WORDS.iter().map(move |word| (word, start..start + word.text.len())).filter(|(word, at)| {
            self.stem
                .get(at.clone())
                .is_some_and(|text| text.eq_ignore_ascii_case(word.text.as_bytes()))
        })
    }

    /// A word ends where the letters do, or where a capital follows a small letter.
    fn whole_words(&self) -> Vec<(&'static Word, Range<usize>)> {
        let is_boundary = |at: usize| match (
            at.checked_sub(1).map(|before| self.stem[before]),
            self.stem.get(at),
        ) {
            (Some(before), Some(after))
                if before.is_ascii_alphabetic() && after.is_ascii_alphabetic() =>
            {
                before.is_ascii_lowercase() && after.is_ascii_uppercase()
            }
            _ => true,
        };
        let starts = (0..self.stem.len())
            .filter(|&start| self.stem[start].is_ascii_alphabetic() && is_boundary(start));
        let mut words: Vec<_> = starts
            .filter_map(|start| self.words_at(start).find(|(_, at)| is_boundary(at.end)))
            .collect();
        // `output` is no word of its own in `expected_output`.
        words.dedup_by(|later, earlier| later.1.start < earlier.1.end);
        words
    }

    fn word_parts(&self) -> Vec<(&'static Word, Range<usize>)> {
        (0..self.stem.len())
            .flat_map(|start| self.words_at(start))
            .filter(|(word, _)| !word.is_weak)
            .collect()
    }

    /// The word in the stem that says what the file is, even with no other file beside it.
    fn deciding_word(&self) -> Option<(&'static Word, Range<usize>)> {
        let mut words = self.whole_words();
        words.retain(|(word, at)| !word.is_weak && self.allows(word, at));
        let first = words.first()?;
        let last = words.last()?;
        let is_numbered = |at: &Range<usize>| {
            self.stem[at.end..]
                .iter()
                .find(|byte| !b"_-. ".contains(byte))
                .is_none_or(u8::is_ascii_digit)
        };
        let is_prefix = first.1.start == 0;
        let has_neutral_extension = self.stem.len() < self.whole.len();
        let follows_dot = last.1.start > 0 && self.stem[last.1.start - 1] == b'.';
        if follows_dot && is_numbered(&last.1) {
            Some(last.clone())
        } else if is_prefix
            && is_numbered(&first.1)
            && (has_neutral_extension || !self.whole.contains(&b'.'))
        {
            Some(first.clone())
        } else if has_neutral_extension && self.folder.is_none() {
            Some(if is_prefix { first } else { last }.clone())
        } else {
            None
        }
    }

    /// What the file is by its name alone, if that is sure.
    pub fn side(&self) -> Option<Side> {
        match self.extension {
            Some(word) if word.is_weak => self.folder.map(|_| word.side),
            Some(word) => Some(word.side),
            None if self.kind() != FileKind::Data => None,
            None => {
                self.deciding_word().map(|(word, _)| word).or(self.folder).map(|word| word.side)
            }
        }
    }

    /// How many bytes at the end are not part of the case's name. `x.in2` keeps its extension.
    pub fn suffix_len(&self) -> usize {
        match split_extension(self.whole).1 {
            extension @ [_, ..] if extension.iter().all(u8::is_ascii_alphabetic) => {
                1 + extension.len()
            }
            _ => 0,
        }
    }

    /// What the answer of this input is called, leaving its folder aside.
    fn answer_name(&self) -> Vec<u8> {
        let in_extension = self
            .extension
            .map(|word| (word, self.stem.len() + 1..self.stem.len() + 1 + word.text.len()));
        let any_word =
            || self.whole_words().into_iter().rfind(|(word, _)| word.side == Side::Input);
        let marked = in_extension.or_else(|| self.deciding_word());
        match if self.folder.is_some() { marked } else { marked.or_else(any_word) } {
            Some((word, at)) if word.side == Side::Input => [
                &self.whole[..at.start],
                &word.counterpart_of(&self.whole[at.clone()]),
                &self.whole[at.end..],
            ]
            .concat(),
            _ if self.folder.is_some() => self.whole.to_vec(),
            _ if is_number(self.whole) => [self.whole, b".a"].concat(),
            _ => [self.stem, b".ans"].concat(),
        }
    }
}

fn is_neutral(extension: &[u8]) -> bool {
    extension.eq_ignore_ascii_case(b"txt") || extension.eq_ignore_ascii_case(b"dat")
}

fn is_number(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

fn word_of(folder: &Path) -> Option<&'static Word> {
    folder_word(folder.file_name()?.as_encoded_bytes())
}

pub(super) fn is_named_by_word(folder: &Path) -> bool {
    word_of(folder).is_some()
}

/// Whether its name alone makes this file an input or an answer.
pub fn looks_like_case(path: &Path) -> bool {
    side_of(path).is_some()
}

pub fn side_of(path: &Path) -> Option<Side> {
    Name::new(path.file_name()?.as_encoded_bytes(), path.parent().and_then(word_of)).side()
}

/// The nearest folder above `path` that is named like `in`, and its word.
pub(super) fn input_folder(path: &Path) -> Option<(&Path, &'static Word)> {
    path.ancestors()
        .find_map(|folder| Some((folder, word_of(folder).filter(|word| word.side == Side::Input)?)))
}

/// The folders beside `inputs` that are named like `out`, and their words.
pub(super) fn answer_folders(inputs: &Path) -> Vec<(PathBuf, &'static Word)> {
    let parent = inputs.parent().unwrap_or(Path::new(""));
    let entries = std::fs::read_dir(parent.join(".")).into_iter().flatten().flatten();
    let named =
        entries.filter_map(|entry| Some((parent.join(entry.file_name()), word_of(&entry.path())?)));
    named.filter(|(path, word)| word.side == Side::Answer && path.is_dir()).collect()
}

/// Where the layout of `input` would keep its answer.
pub fn answer_path(input: &Path) -> PathBuf {
    let folder = input.parent().unwrap_or(Path::new(""));
    let own_name = input.file_name().unwrap_or_default().as_encoded_bytes();
    let inputs = input_folder(folder);
    let name = Name::new(own_name, inputs.map(|(_, word)| word)).answer_name();
    let mirrored = inputs.and_then(|(inputs, word)| {
        let answers = match answer_folders(inputs).into_iter().map(|(path, _)| path).min() {
            Some(existing) => existing,
            None if inputs == folder || name == own_name => inputs.with_file_name(os::os_str(
                &word.counterpart_of(inputs.file_name()?.as_encoded_bytes()),
            )),
            None => return None,
        };
        Some(answers.join(folder.strip_prefix(inputs).ok()?))
    });
    mirrored.as_deref().unwrap_or(folder).join(os::os_str(&name))
}
