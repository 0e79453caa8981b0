//! What a source says about its place in a program.

use std::collections::BTreeSet;

use super::lexer::Token::{self, Line, Mark, Word};

#[derive(Default)]
pub struct Outline {
    /// It has a `main`, or it is a script that does something.
    pub can_start: bool,
    /// It is a script that checks whether it is the one that was started.
    pub has_main_guard: bool,
    /// It holds a word with which programs read their input. That is a guess.
    pub reads_input: bool,
    /// It may call code in a source that it does not import, as in C.
    pub links_by_name: bool,
    pub imports: Vec<Import>,
    /// The folders that it adds to its own search path, relative to where it is run.
    pub added_folders: Vec<String>,
    /// What other sources can use with no import: the types of Java, or the functions of C.
    pub declared_names: BTreeSet<String>,
    pub used_names: BTreeSet<String>,
}

/// One file that a source asks for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// Relative to the source's folder, or to a folder of the search path.
    pub path: String,
    /// It is written as a library's would be, as in `#include <queue>`.
    pub is_from_library: bool,
}

impl Import {
    pub fn of(path: impl Into<String>) -> Import {
        Import { path: path.into(), is_from_library: false }
    }
}

/// Each line's tokens, and whether it is indented.
pub fn lines<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (bool, &'t [Token<'a>])> {
    let chunks = tokens.chunk_by(|_, next| !matches!(next, Line(_)));
    chunks.map(|line| (line[0] == Line(true), &line[1..]))
}

/// The tokens outside all braces, without the starts of lines.
pub fn at_top_level<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut depth = 0usize;
    let mut kept = Vec::new();
    for &token in tokens {
        depth = depth.saturating_sub(usize::from(token == Mark("}")));
        if depth == 0 && !matches!(token, Line(_)) {
            kept.push(token);
        }
        depth += usize::from(token == Mark("{"));
    }
    kept
}

/// `words` are separated by spaces.
pub fn has_word(tokens: &[Token], words: &str) -> bool {
    let words = Vec::from_iter(words.split_whitespace().map(Word));
    tokens.iter().any(|token| words.contains(token))
}

pub fn joined(tokens: &[Token]) -> String {
    tokens.iter().map(Token::text).collect()
}

/// An outline with the types that a source declares, and the other names that it uses as types.
pub fn type_names(tokens: &[Token]) -> Outline {
    let code = Vec::from_iter(tokens.iter().copied().filter(|token| !matches!(token, Line(_))));

    let mut outline = Outline::default();
    for pair in code.windows(2) {
        match pair {
            [Word("class" | "interface" | "enum" | "record" | "struct" | "object"), Word(name)] => {
                outline.declared_names.insert((*name).to_owned())
            }
            [Word("new" | "extends" | "implements" | "throws" | "instanceof"), Word(name)]
            | [Mark("@" | "<" | "," | "(" | "&" | "|"), Word(name)]
            | [Word(name), Word(_) | Mark("." | "<" | "[" | ":" | "(")] => {
                outline.used_names.insert((*name).to_owned())
            }
            _ => false,
        };
    }
    outline.used_names = &outline.used_names - &outline.declared_names;
    outline
}
