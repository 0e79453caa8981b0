//! Lets a Java solution have any class and file name.

use std::ffi::OsString;
use std::path::Path;

use bstr::ByteSlice;

use super::definition::{Compilation, Driver};
use crate::program::error::{CompileError, MissingToolchain, PrepareError};
use crate::program::files::{files_under, source_text};
use crate::program::template::fill;
use crate::program::toolchain::Toolchain;

pub struct Java;

impl Driver for Java {
    fn required_name(&self, unit: &Path, text: &[u8], _index: usize) -> Option<String> {
        let stem = || unit.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Some(public_class(text).unwrap_or_else(stem) + ".java")
    }

    fn runtime(&self, compilation: &Compilation) -> Result<Option<Toolchain>, MissingToolchain> {
        compilation
            .sources
            .toolchain
            .companion("java", "a JDK", compilation.context.cache)
            .map(Some)
    }

    fn complete_run(
        &self,
        compilation: &Compilation,
        build: &Path,
        argv: &mut Vec<OsString>,
    ) -> Result<(), PrepareError> {
        let class = main_class(build, &compilation.sources.units[0])?;
        for argument in argv.iter_mut() {
            *argument = fill(argument, &[("{class}", &class)]);
        }
        if compilation.spec.debug {
            argv.insert(1, "-ea".into());
        }
        Ok(())
    }
}

/// The top-level public type, which `javac` wants the file to be named after.
fn public_class(source: &[u8]) -> Option<String> {
    let text = top_level(source);
    let text = text.to_str_lossy();
    let mut tokens = text
        .split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '$'))
        .filter(|token| !token.is_empty());
    tokens.find(|&token| token == "public")?;
    tokens.find(|token| matches!(*token, "class" | "interface" | "enum" | "record"))?;
    tokens.next().map(str::to_owned)
}

/// The source without comments, literals and whatever is inside braces.
fn top_level(mut rest: &[u8]) -> Vec<u8> {
    const ENCLOSED: [(&str, &str); 5] =
        [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let mut kept = Vec::new();
    let mut depth = 0usize;
    while let Some((&byte, after)) = rest.split_first() {
        if let Some((open, close)) = ENCLOSED.iter().find(|(open, _)| rest.starts_with_str(open)) {
            rest = &rest[open.len()..];
            while !rest.is_empty() && !rest.starts_with_str(close) {
                let is_escape = rest[0] == b'\\' && !open.starts_with('/');
                rest = &rest[rest.len().min(1 + usize::from(is_escape))..];
            }
            rest = &rest[close.len().min(rest.len())..];
            kept.push(b' ');
            continue;
        }
        match byte {
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        kept.push(if depth == 0 { byte } else { b' ' });
        rest = after;
    }
    kept
}

/// The class to run, among those that have a `main`.
fn main_class(classes: &Path, source: &Path) -> Result<String, CompileError> {
    // A class file keeps each name and signature as a tag, a length and the text.
    let has_main = |class: &[u8]| {
        class.contains_str(b"\x01\x00\x04main")
            && class.contains_str(b"\x01\x00\x16([Ljava/lang/String;)V")
    };
    let files = files_under(classes)
        .into_iter()
        .filter(|file| std::fs::read(file).is_ok_and(|class| has_main(&class)));
    let mut names: Vec<String> = files
        .filter_map(|file| {
            Some(file.strip_prefix(classes).ok()?.with_extension("").to_str()?.replace('/', "."))
        })
        .collect();
    let preferred = [
        public_class(&source_text(source)),
        source.file_stem().map(|stem| stem.to_string_lossy().into_owned()),
        Some("Main".to_owned()),
    ];
    let rank = |name: &String| {
        preferred
            .iter()
            .position(|wanted| wanted.as_deref() == name.rsplit('.').next())
            .unwrap_or(preferred.len())
    };
    names.sort_by_key(|name| (rank(name), name.contains('$')));
    match &names[..] {
        [] => Err(CompileError::NoMainClass),
        [first, second, ..] if rank(first) == rank(second) && !second.contains('$') => {
            Err(CompileError::SeveralMainClasses(first.clone(), second.clone()))
        }
        [first, ..] => Ok(first.clone()),
    }
}
