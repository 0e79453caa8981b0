//! Lets a Java solution have any class and file name.

use std::path::Path;

use bstr::ByteSlice;

use super::prepare::Unready;
use super::sources::{files_under, source_text};

/// The top-level public type, which `javac` wants the file to be named after.
pub(super) fn public_class(source: &[u8]) -> Option<String> {
    let text = top_level(source);
    let text = text.to_str_lossy();
    let mut words = text
        .split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '$'))
        .filter(|word| !word.is_empty());
    words.find(|&word| word == "public")?;
    words.find(|word| matches!(*word, "class" | "interface" | "enum" | "record"))?;
    words.next().map(str::to_owned)
}

/// The source without comments, literals and whatever is inside braces.
fn top_level(mut rest: &[u8]) -> Vec<u8> {
    const ENCLOSED: [(&str, &str); 5] =
        [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let (mut kept, mut depth) = (Vec::new(), 0usize);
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
pub(super) fn main_class(classes: &Path, source: &Path) -> Result<String, Unready> {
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
        [] => Err(Unready::compile_error(
            "no class has `public static void main(String[] args)`".to_owned(),
        )),
        [first, second, ..] if rank(first) == rank(second) && !second.contains('$') => {
            Err(Unready::compile_error(format!(
                "both {first} and {second} have a main method; make one public or name it Main"
            )))
        }
        [first, ..] => Ok(first.clone()),
    }
}
