//! A precompiled `bits/stdc++.h`, which is most of the time that a contest's C++ takes to build.
//!
//! The compiler is made to read a prefix first: the source's `#define` lines, then the header. The
//! source then repeats those lines, which would undo what the header did to its macros. So the
//! prefix saves them as the header left them, and the source's own `#include` finds a stand-in
//! that puts them back.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::dir::BuildDir;
use super::step::BuildStep;
use crate::program::cache::{CacheEntry, Key};
use crate::program::context::Context;
use crate::program::error::PrepareError;
use crate::program::files::OwnFiles;
use crate::program::source::source_text;
use crate::program::template::split;
use crate::program::toolchain::Toolchain;

const PREFIX: &str = "prefix.h";
const HEADER: &str = "bits/stdc++.h";

pub struct PrecompiledHeader {
    pub entry: CacheEntry,
}

impl PrecompiledHeader {
    /// The header for this source and this compiler command, if there is one or it is worth making.
    pub fn for_source(
        source: &Path,
        compiler: &[OsString],
        folder: &Path,
        context: &Context,
    ) -> Option<PrecompiledHeader> {
        let preamble = Preamble::of(&source_text(source))?;
        // Solutions share the header, so it is built with none of their files in reach.
        let no_files = OwnFiles::new(folder, []);
        let mut step =
            BuildStep::new(context, &no_files, vec![Toolchain { path: (&compiler[0]).into() }]);
        step.key.add(preamble.prefix());
        for argument in compiler {
            step.key.add(argument.as_encoded_bytes());
        }
        if let Some(entry) = step.find() {
            return Some(PrecompiledHeader { entry });
        }
        if !context.precompiles_eagerly && is_first_use(&step.key, context) {
            return None;
        }
        let _one_at_a_time = context.cache.scratch(&step.key).ok()?;
        let entry = step.cached(|step, dir| make(&preamble, compiler, folder, step, dir)).ok()?;
        Some(PrecompiledHeader { entry })
    }

    /// The flags that make a build use it.
    pub fn flags(&self) -> [OsString; 4] {
        let folder = &self.entry.path;
        ["-include".into(), folder.join(PREFIX).into(), "-I".into(), folder.into()]
    }

    /// Whether one of the user's `folders` has a file named like a system header that it holds.
    pub fn is_shadowed_in(&self, folders: &[PathBuf]) -> bool {
        let names = self.entry.dependencies.iter().flat_map(|header| {
            // A header is included by its name, or by that and its folder's.
            header.ancestors().skip(1).take(2).filter_map(|base| header.strip_prefix(base).ok())
        });
        names.into_iter().any(|name| folders.iter().any(|folder| folder.join(name).is_file()))
    }
}

/// Making the header takes longer than one build without it, so it waits for a second run.
fn is_first_use(key: &Key, context: &Context) -> bool {
    let mut seen = key.clone();
    seen.add("seen");
    let this_process = std::process::id().to_le_bytes();
    let is_first = context.cache.note(&seen).is_none_or(|seen_by| seen_by == this_process);
    if is_first {
        context.cache.set_note(&seen, &this_process);
    }
    is_first
}

fn make(
    preamble: &Preamble,
    compiler: &[OsString],
    folder: &Path,
    step: &BuildStep,
    dir: &mut BuildDir,
) -> Result<(), PrepareError> {
    let source = dir.out().join(PREFIX);
    fs::write(&source, preamble.prefix())?;
    let mut argv = compiler.to_vec();
    argv.extend(split("-c -MD -x c++-header"));
    argv.extend([source.clone().into(), "-o".into(), source.with_added_extension("gch").into()]);
    step.run(dir, &argv, folder)?;
    fs::create_dir(dir.out().join("bits"))?;
    Ok(fs::write(dir.out().join(HEADER), preamble.stand_in())?)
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
            if line.contains_str("/*") {
                return None;
            }
            let directive = line.strip_prefix(b"#")?.trim_ascii_start();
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
            "#pragma GCC system_header\n#ifdef GAVEL_MACROS_SAVED\n\
             #undef GAVEL_MACROS_SAVED\n{restored}#else\n#include_next <{HEADER}>\n#endif\n"
        )
    }
}
