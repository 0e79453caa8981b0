//! A precompiled `bits/stdc++.h`, which is most of the time that a contest's C++ takes to build.
//!
//! The compiler is made to read a prefix first: the source's `#define` lines, then the header. The
//! source then repeats those lines, which would undo what the header did to its macros. So the
//! prefix saves them as the header left them, and the source's own `#include` finds a stand-in
//! that puts them back.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::build::Build;
use super::cache::Entry;
use super::compile::Compilation;
use super::recipe::Recipe;
use super::sources::source_text;

const PREFIX: &str = "prefix.h";
const HEADER: &str = "bits/stdc++.h";

/// The flags that make a build use the header in `entry`.
pub(super) fn flags_to_use(entry: &Entry) -> [OsString; 4] {
    ["-include".into(), entry.path.join(PREFIX).into(), "-I".into(), entry.path.clone().into()]
}

impl Compilation<'_> {
    /// The header for this source and these flags, if it has one or it is worth making. `build`
    /// then depends on whatever the header does.
    pub fn precompiled_header(&self, build: &mut Build) -> Option<Entry> {
        let [unit] = &self.sources.units[..] else { return None };
        let has_its_own = self.recipe.files.iter().any(|file| file.ends_with("stdc++.h"));
        if self.sources.language.name != "cpp" || has_its_own {
            return None;
        }
        let preamble = Preamble::of(&source_text(unit))?;
        let prefix = preamble.prefix();
        let nothing = Recipe::without_files(&self.recipe.folder);
        let mut header = Build::new(self.workshop, &nothing, build.tools.clone());
        let words = self.compiler_words();
        words.iter().fold(header.key.add(&prefix), |key, word| key.add(word.as_encoded_bytes()));
        let cache = self.workshop.cache;
        let entry = header.find().or_else(|| {
            // Making it takes longer than one build without it.
            let seen = header.key.clone().add("seen").clone();
            let process = std::process::id().to_le_bytes();
            if !self.workshop.precompiles_eagerly
                && cache.note(&seen).is_none_or(|by| by == process)
            {
                cache.set_note(&seen, &process);
                return None;
            }
            let _one_at_a_time = cache.scratch(&header.key).ok()?;
            let made = header.cached(false, |header, site| {
                let source = site.out().join(PREFIX);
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
                header.run(site, &[&words[..], &rest].concat(), &self.recipe.folder)?;
                std::fs::create_dir(site.out().join("bits"))?;
                Ok(std::fs::write(site.out().join(HEADER), preamble.stand_in())?)
            });
            made.ok()
        })?;
        if self.hides_any(&entry.dependencies) {
            return None;
        }
        build.needs.readable.push(entry.path.clone());
        build.dependencies.extend(entry.dependencies.clone());
        Some(entry)
    }

    /// Whether one of the user's folders has a file named like one of the system's `headers`.
    fn hides_any(&self, headers: &[PathBuf]) -> bool {
        let is_hidden_by = |folder: &PathBuf, header: &PathBuf| {
            // The header is included by its name, or by that and its folder's.
            let mut bases = header.ancestors().skip(1).take(2);
            bases
                .any(|base| header.strip_prefix(base).is_ok_and(|name| folder.join(name).is_file()))
        };
        self.sources
            .search
            .iter()
            .any(|folder| headers.iter().any(|header| is_hidden_by(folder, header)))
    }
}

/// The `#define` lines above `#include <bits/stdc++.h>`.
#[derive(Default)]
struct Preamble {
    definitions: String,
    names: BTreeSet<String>,
}

impl Preamble {
    /// `None` if anything but those lines and comments comes before the include.
    fn of(source: &[u8]) -> Option<Preamble> {
        let mut rest = source;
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
            let directive =
                line.strip_prefix(b"#").filter(|_| !line.contains_str("/*"))?.trim_ascii_start();
            let argument =
                |name: &str| directive.strip_prefix(name.as_bytes()).map(<[u8]>::trim_ascii_start);
            if argument("include").is_some_and(|name| {
                name.starts_with(b"<bits/stdc++.h>") || name.starts_with(b"\"bits/stdc++.h\"")
            }) {
                return Some(preamble);
            }
            let definition = argument("define")?.to_str().ok()?;
            let name = definition
                .split(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter))
                .next()?;
            preamble.names.insert(name.to_owned());
            preamble.definitions += &format!("#define {definition}\n");
        }
    }

    fn prefix(&self) -> String {
        let save = |name| format!("#pragma push_macro(\"{name}\")\n#undef {name}\n");
        let saved: String = self.names.iter().map(save).collect();
        format!("{}#include <{HEADER}>\n{saved}#define GAVEL_MACROS_SAVED\n", self.definitions)
    }

    /// Only its first use stands for the header that the prefix has read.
    fn stand_in(&self) -> String {
        let restore = |name| format!("#pragma pop_macro(\"{name}\")\n");
        let restored: String = self.names.iter().map(restore).collect();
        format!(
            "#pragma GCC system_header\n#ifdef GAVEL_MACROS_SAVED\n#undef GAVEL_MACROS_SAVED\n{restored}\
             #else\n#include_next <{HEADER}>\n#endif\n"
        )
    }
}
