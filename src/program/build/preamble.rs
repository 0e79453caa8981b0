//! The lines above `#include <bits/stdc++.h>`, and the files that let a build skip that header.
//!
//! The compiler is made to read a prefix first: those lines, then the header. The source then
//! repeats them, which would undo what the headers did to its macros. So the prefix saves the macros
//! as the headers left them, and takes back its pragmas. Each `#include` of the source finds a
//! stand-in, and that of the last one puts the macros back.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

pub(super) const HEADER: &str = "bits/stdc++.h";
/// `#pragma GCC optimize` changes these, and `pop_options` does not change them back.
const SET_BY_PRAGMAS: &str = "__OPTIMIZE__ __OPTIMIZE_SIZE__ __NO_INLINE__ __FAST_MATH__ \
    __FINITE_MATH_ONLY__ __NO_MATH_ERRNO__ __NO_SIGNED_ZEROS__ __NO_TRAPPING_MATH__ \
    __RECIPROCAL_MATH__ __ASSOCIATIVE_MATH__ __ROUNDING_MATH__ __SUPPORT_SNAN__";
/// The first two change the code. GCC ignores the others, which are for other compilers.
const PRAGMAS: [&str; 5] = ["GCC optimize", "GCC target", "comment", "warning", "optimize"];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Preamble {
    lines: String,
    /// The macros that it defines or removes.
    names: BTreeSet<String>,
    /// The macro that each `#ifdef` or `#ifndef` asks about.
    tested: Vec<String>,
    /// How many of those are still open at the header.
    open: usize,
    changes_options: bool,
    /// The other system headers that it includes.
    pub headers: BTreeSet<String>,
}

impl Preamble {
    /// `None` if something comes before the include that a prefix cannot stand for.
    pub fn of(source: &[u8]) -> Option<Preamble> {
        let joined = source.replace("\r\n", "\n").replace("\\\n", "");
        let mut rest = &joined[..];
        let mut preamble = Preamble::default();
        loop {
            rest = rest.trim_ascii_start();
            if let Some(comment) = rest.strip_prefix(b"/*") {
                rest = comment.split_once_str("*/")?.1;
                continue;
            }
            let line;
            (line, rest) = rest.split_once_str("\n")?;
            let line = line.trim_ascii_end();
            if line.ends_with(b"\\") || line.contains(&b'\r') {
                return None;
            }
            if line.starts_with(b"//") {
                continue;
            }
            if line.contains_str("/*") {
                return None;
            }
            let (directive, argument) = first_word(line.strip_prefix(b"#")?.to_str().ok()?);
            if directive == "include"
                && argument.get(1..).is_some_and(|name| name.starts_with(HEADER))
            {
                return argument[1 + HEADER.len()..].starts_with(['>', '"']).then_some(preamble);
            }
            preamble.add(directive, argument)?;
        }
    }

    fn add(&mut self, directive: &str, argument: &str) -> Option<()> {
        let name = first_word(argument).0.to_owned();
        match directive {
            "define" | "undef" => _ = self.names.insert(name),
            "pragma" => {
                let words = Vec::from_iter(argument.split_whitespace()).join(" ");
                PRAGMAS.iter().find(|known| words.starts_with(*known))?;
                self.changes_options |= words.starts_with("GCC");
            }
            // The user's own header may be in a branch that is not taken.
            "include" if argument.starts_with('"') && self.open > 0 => {
                self.lines += "#error\n";
                return Some(());
            }
            "include" => {
                let header = argument.strip_prefix('<')?.split_once('>')?.0;
                let is_plain = |part: &str| {
                    let is_allowed =
                        |letter: char| letter.is_ascii_alphanumeric() || "_+.-".contains(letter);
                    part.starts_with(char::is_alphabetic) && part.chars().all(is_allowed)
                };
                header.split('/').all(is_plain).then(|| self.headers.insert(header.to_owned()))?;
            }
            "ifdef" | "ifndef" => {
                self.lines +=
                    &format!("#ifdef {name}\n#define GAVEL_HAD_{}\n#endif\n", self.tested.len());
                self.lines += &format!("#define GAVEL_ASKED_{}\n", self.tested.len());
                self.tested.push(name);
                self.open += 1;
            }
            "else" => {}
            "endif" => self.open = self.open.checked_sub(1)?,
            _ => return None,
        }
        self.lines += &format!("#{directive} {argument}\n");
        Some(())
    }

    /// It does not compile unless the source will take the same branches.
    pub fn prefix(&self) -> String {
        let pushed = each(SET_BY_PRAGMAS.split(' '), "#pragma push_macro(\"@\")\n");
        let saved = each(&self.names, "#pragma push_macro(\"@\")\n#undef @\n");
        let checks = self.tested.iter().enumerate().map(|(at, name)| {
            format!("#if defined(GAVEL_ASKED_{at}) && defined({name}) != defined(GAVEL_HAD_{at})\n#error\n#endif\n")
        });
        let (push, pop) = match self.changes_options {
            true => (pushed + "#pragma GCC push_options\n", "#pragma GCC pop_options\n"),
            false => Default::default(),
        };
        format!(
            "{push}{}#include <{HEADER}>\n{saved}#define GAVEL_MACROS_SAVED\n{}\
             #ifndef GAVEL_MACROS_SAVED\n#error\n#endif\n{pop}{}",
            self.lines,
            "#endif\n".repeat(self.open),
            String::from_iter(checks)
        )
    }

    /// What the compiler reads after the prefix. GCC obeys a pragma only once it has read the whole
    /// prefix, so the prefix itself cannot undo what that does to the macros.
    pub fn sequel(&self) -> String {
        let changed = SET_BY_PRAGMAS.split(' ').filter(|_| self.changes_options);
        each(changed, "#pragma pop_macro(\"@\")\n")
    }

    /// Only up to the first use of the last header does it stand for what the prefix has read.
    pub fn stand_in(&self, header: &str) -> String {
        let mut restored = String::new();
        if header == HEADER {
            restored += "#undef GAVEL_MACROS_SAVED\n";
            restored += &each(&self.names, "#pragma pop_macro(\"@\")\n");
        }
        format!(
            "#pragma GCC system_header\n#ifdef GAVEL_MACROS_SAVED\n\
             {restored}#else\n#include_next <{header}>\n#endif\n"
        )
    }
}

/// The name that `text` starts with, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter));
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// `line` once for each name, which takes the place of its `@`.
fn each(names: impl IntoIterator<Item = impl AsRef<str>>, line: &str) -> String {
    names.into_iter().map(|name| line.replace('@', name.as_ref())).collect()
}
