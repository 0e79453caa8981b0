//! A precompiled `bits/stdc++.h`, which is most of the time that a contest's C++ takes to build.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;

use super::build::Build;
use super::cache::Entry;
use super::compile::Compilation;
use super::recipe::Recipe;
use super::sources::source_text;

pub(super) const HEADER: &str = "prefix.h";

impl Compilation<'_> {
    /// The header for this source and these flags, if it has one or it is worth making. `build`
    /// then depends on whatever the header does.
    pub fn precompiled_header(&self, build: &mut Build) -> Option<Entry> {
        let [unit] = &self.sources.units[..] else { return None };
        let has_its_own = self.recipe.files.iter().any(|file| file.ends_with("stdc++.h"));
        let prefix =
            prefix(&source_text(unit)).filter(|_| self.sources.language.name == "cpp" && !has_its_own)?;
        let nothing = Recipe::without_files(&self.recipe.folder);
        let mut header = Build::new(self.workshop, &nothing, build.tools.clone());
        let words = self.compiler_words();
        words.iter().fold(header.key.add(&prefix), |key, word| key.add(word.as_bytes()));
        let cache = self.workshop.cache;
        let entry = header.find().or_else(|| {
            // Making it takes longer than one build without it.
            let seen = header.key.clone().add("seen").clone();
            let process = std::process::id().to_le_bytes();
            if !self.workshop.precompiles_eagerly && cache.note(&seen).is_none_or(|by| by == process) {
                cache.set_note(&seen, &process);
                return None;
            }
            let _one_at_a_time = cache.scratch(&header.key).ok()?;
            let made = header.cached(false, |header, site| {
                let source = site.out().join(HEADER);
                std::fs::write(&source, &prefix)?;
                let rest: [OsString; 7] = [
                    "-c".into(),
                    "-MD".into(),
                    "-x".into(),
                    "c++-header".into(),
                    source.clone().into(),
                    "-o".into(),
                    source.with_added_extension("gch").into(),
                ];
                header.run(site, &[&words[..], &rest].concat(), &self.recipe.folder)
            });
            made.ok()
        })?;
        build.needs.readable.push(entry.path.clone());
        build.dependencies.extend(entry.dependencies.clone());
        Some(entry)
    }
}

/// The directives up to `#include <bits/stdc++.h>`, if nothing else comes first.
///
/// They go into the header, so they take effect on it. The source then repeats them, so only
/// those that can safely be repeated are allowed.
fn prefix(source: &[u8]) -> Option<Vec<u8>> {
    let (mut rest, mut prefix) = (source, Vec::new());
    let mut defined = Vec::new();
    loop {
        rest = rest.trim_ascii_start();
        if let Some(comment) = rest.strip_prefix(b"/*") {
            rest = comment.split_once_str("*/")?.1;
            continue;
        }
        let line;
        (line, rest) = rest.split_once_str("\n")?;
        let line = line.trim_ascii_end();
        if line.ends_with(b"\\") {
            return None;
        }
        if line.starts_with(b"//") {
            continue;
        }
        let directive = line.strip_prefix(b"#").filter(|_| !line.contains_str("/*"))?.trim_ascii_start();
        let argument = |name: &str| directive.strip_prefix(name.as_bytes()).map(<[u8]>::trim_ascii_start);
        if argument("include").is_some_and(|name| {
            name.starts_with(b"<bits/stdc++.h>") || name.starts_with(b"\"bits/stdc++.h\"")
        }) {
            return Some([&prefix[..], b"#include <bits/stdc++.h>\n"].concat());
        }
        let name = argument("define")?.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next()?;
        if defined.contains(&name) {
            return None;
        }
        defined.push(name);
        prefix.extend([line, b"\n"].concat());
    }
}
