//! What a file's name says about it. An input and its answer get the same key, however the
//! layout tells them apart: by extension, by folder or by prefix.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Input,
    Answer,
}

/// A word that names a folder or starts a file's name, its side, and its counterpart.
type Word = (&'static str, Side, &'static str);

const WORDS: [Word; 10] = [
    ("inputs", Side::Input, "outputs"),
    ("input", Side::Input, "output"),
    ("in", Side::Input, "out"),
    ("outputs", Side::Answer, "inputs"),
    ("output", Side::Answer, "input"),
    ("out", Side::Answer, "in"),
    ("answers", Side::Answer, "inputs"),
    ("answer", Side::Answer, "input"),
    ("ans", Side::Answer, "in"),
    ("expected", Side::Answer, "input"),
];
/// Stands in a key for any of the words. No file name can hold it.
pub(super) const EITHER: &[u8] = b"\0";

pub(super) struct Sighting<'a> {
    pub side: Side,
    /// Joined, these are the file's part of its key.
    pub key: [&'a [u8]; 3],
    /// How much of the file's name is the case's name.
    pub name_len: usize,
    /// A name such as `01`, which is an input only if `01.a` exists.
    pub needs_partner: bool,
}

pub(super) fn folder_side(name: &[u8]) -> Option<Side> {
    WORDS.iter().find(|(word, ..)| name.eq_ignore_ascii_case(word.as_bytes())).map(|entry| entry.1)
}

/// What editors, archivers and build tools leave behind.
pub fn is_litter(name: &[u8]) -> bool {
    matches!(name, [b'.' | b'#', ..] | [.., b'~'] | b"__MACOSX" | b"__pycache__" | b"node_modules")
}

/// `folder` is the side that the nearest folder such as `in` or `output` gives its files.
pub(super) fn classify(name: &[u8], folder: Option<Side>) -> Option<Sighting<'_>> {
    let (stem, extension) =
        memchr::memrchr(b'.', name).map_or((name, &name[..0]), |dot| (&name[..dot], &name[dot + 1..]));
    let (letters, number) =
        extension.split_at(extension.iter().position(u8::is_ascii_digit).unwrap_or(extension.len()));
    let is =
        |word: &str| letters.eq_ignore_ascii_case(word.as_bytes()) && number.iter().all(u8::is_ascii_digit);
    let is_plain = extension.is_empty() || number.is_empty() && is("txt");
    let by_extension = match () {
        () if is("in") => Some(Side::Input),
        () if is("out") || is("ans") => Some(Side::Answer),
        () if is("a") && number.is_empty() && stem.iter().all(u8::is_ascii_digit) => Some(Side::Answer),
        () if is_plain => None,
        () => return None,
    };
    let prefix = prefix_of(stem);
    let side = by_extension.or(folder).or(prefix.map(|(entry, _)| entry.1));
    // `input1.in` pairs with `input1.out` as well as with `output1.out`.
    let [marker, rest] = prefix.map_or([&b""[..], stem], |(_, rest)| [EITHER, rest]);
    let key = if number.is_empty() { [marker, rest, b""] } else { [stem, EITHER, number] };
    let name_len = if number.is_empty() { stem.len() } else { name.len() };
    let needs_partner = side.is_none();
    (!needs_partner || name.iter().all(u8::is_ascii_digit)).then(|| Sighting {
        side: side.unwrap_or(Side::Input),
        key,
        name_len,
        needs_partner,
    })
}

/// The word that a stem such as `input00` or `out_1` starts with, and the rest.
fn prefix_of(stem: &[u8]) -> Option<(Word, &[u8])> {
    let (word, rest) =
        stem.split_at(stem.iter().position(|byte| !byte.is_ascii_alphabetic()).unwrap_or(stem.len()));
    let is_numbered = rest.iter().find(|byte| !b"_-. ".contains(byte)).is_none_or(u8::is_ascii_digit);
    WORDS
        .iter()
        .find(|entry| is_numbered && word.eq_ignore_ascii_case(entry.0.as_bytes()))
        .map(|&entry| (entry, rest))
}

fn side_of_parent(path: &Path) -> Option<Side> {
    folder_side(path.parent()?.file_name()?.as_bytes())
}

/// Whether some layout would take this file for an input or an answer.
pub fn looks_like_case(path: &Path) -> bool {
    path.file_name().is_some_and(|name| classify(name.as_bytes(), side_of_parent(path)).is_some())
}

/// The nearest folder above `path` that is named like `in`.
pub(super) fn input_folder(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| {
        folder.file_name().is_some_and(|name| folder_side(name.as_bytes()) == Some(Side::Input))
    })
}

/// The folders beside `inputs` that are named like `out`.
pub(super) fn answer_folders(inputs: &Path) -> Vec<PathBuf> {
    let parent = inputs.parent().unwrap_or(Path::new(""));
    let names =
        std::fs::read_dir(parent.join(".")).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names
        .filter(|name| folder_side(name.as_bytes()) == Some(Side::Answer))
        .map(|name| parent.join(name))
        .filter(|path| path.is_dir())
        .collect()
}

/// Where the layout of `input` would keep its answer.
pub fn answer_path(input: &Path) -> PathBuf {
    let counterpart = |word: &[u8]| {
        let other = WORDS
            .iter()
            .find(|entry| entry.1 == Side::Input && word.eq_ignore_ascii_case(entry.0.as_bytes()))?
            .2;
        Some(if word.iter().all(u8::is_ascii_uppercase) { other.to_uppercase() } else { other.to_owned() })
    };
    let renamed = |part: &[u8]| {
        let (word, rest) =
            part.split_at(part.iter().position(|byte| !byte.is_ascii_alphabetic()).unwrap_or(part.len()));
        counterpart(word).map(|other| [other.as_bytes(), rest].concat())
    };
    let stem = input.file_stem().unwrap_or_default().as_bytes();
    let extension = input.extension().map(|extension| extension.as_bytes());
    let name = match (extension.and_then(renamed), prefix_of(stem).and_then(|_| renamed(stem))) {
        (Some(extension), _) => [stem, b".", &extension].concat(),
        (None, Some(stem)) => {
            extension.map_or(stem.clone(), |extension| [&stem[..], b".", extension].concat())
        }
        (None, None) => input.file_name().unwrap_or_default().as_bytes().to_vec(),
    };
    let folder = input.parent().unwrap_or(Path::new(""));
    let mirrored = input_folder(folder).and_then(|inputs| {
        let answers = match answer_folders(inputs).into_iter().min() {
            Some(existing) => existing,
            None if inputs == folder || name == input.file_name()?.as_bytes() => {
                inputs.with_file_name(counterpart(inputs.file_name()?.as_bytes())?)
            }
            None => return None,
        };
        Some(answers.join(folder.strip_prefix(inputs).ok()?))
    });
    mirrored.as_deref().unwrap_or(folder).join(OsStr::from_bytes(&name))
}
