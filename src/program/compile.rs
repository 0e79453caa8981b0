//! Builds source files with their language's compiler.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::build::{Build, Site};
use super::cache::{Entry, Key};
use super::java;
use super::language::Style;
use super::prepare::{Unready, Workshop, assignments};
use super::recipe::{Recipe, Sources};
use super::runnable::{NATIVE_HOOK_MARK, PYTHON_HOOK_FILE, fill};
use super::sources::source_text;
use super::toolchain::Tool;
use super::units::is_python2;
use crate::sandbox::{NATIVE_HOOK, PYTHON_HOOK};
use crate::suite::{ProgramSpec, Role};

#[derive(Clone, Copy)]
pub(super) struct Compilation<'a> {
    pub workshop: &'a Workshop<'a>,
    pub recipe: &'a Recipe,
    pub sources: &'a Sources,
    pub spec: &'a ProgramSpec,
}

fn split(words: &'static str) -> impl Iterator<Item = OsString> {
    words.split_whitespace().map(OsString::from)
}

impl Compilation<'_> {
    /// The compiler and the flags that decide what code it makes.
    pub fn compiler_words(&self) -> Vec<OsString> {
        let Sources { language, tool, tool_arguments, search, .. } = self.sources;
        let mut words = vec![tool.path.clone().into()];
        if language.is_interpreted() {
            return words;
        }
        words.extend(tool_arguments.clone());
        let own = language.options.flags.clone().unwrap_or_default();
        // rustc refuses an option that is given twice.
        let is_replaced = |word: &OsString| {
            word.to_str().and_then(|word| word.split_once('=')).is_some_and(|(name, _)| {
                name.starts_with("--") && own.iter().any(|flag| flag.starts_with(name))
            })
        };
        words.extend(split(language.definition.flags).filter(|word| !is_replaced(word)));
        if language.definition.style == Style::Gcc {
            // Solutions hide their local `freopen` behind this.
            words.extend((self.spec.role != Role::Tool).then(|| "-DONLINE_JUDGE".into()));
            // An archive is unpacked to a new place each time, which must not change the key.
            let place = |folder: &PathBuf| {
                if *folder == self.recipe.folder {
                    ".".into()
                } else {
                    folder.clone().into_os_string()
                }
            };
            words.extend(search.iter().flat_map(|folder| ["-I".into(), place(folder)]));
        }
        words.extend(own.iter().filter(|flag| !is_library(flag)).map(OsString::from));
        words.extend(split(if self.spec.debug { language.definition.debug_flags } else { "" }));
        words
    }

    /// `None` where there is nothing to build or check.
    fn words(&self, extra: &[OsString]) -> Option<Vec<OsString>> {
        let language = &self.sources.language;
        let mut words = self.compiler_words();
        if !words.iter().any(|word| word.as_encoded_bytes().contains_str("{source}")) {
            words.extend(extra.iter().cloned().chain(split(language.definition.build)));
            // The system's loader does not know where such a compiler keeps its libraries.
            let own_prefix =
                self.sources.tool.prefix().filter(|_| language.definition.style == Style::Gcc);
            let libraries = own_prefix
                .iter()
                .flat_map(|prefix| ["lib64", "lib"].map(|name| prefix.join(name)))
                .filter(|folder| folder.is_dir());
            let is_static = extra.iter().any(|flag| flag == "-static");
            words.extend(
                libraries
                    .filter(|_| !is_static)
                    .map(|folder| fill("-Wl,-rpath,{}".as_ref(), "{}", folder)),
            );
        }
        let libraries = language
            .options
            .flags
            .iter()
            .flatten()
            .filter(|flag| is_library(flag) && !language.is_interpreted());
        words.extend(libraries.map(OsString::from));
        // With its own command, an interpreter may be anything.
        let is_unknown = language.is_interpreted()
            && (language.definition.build.is_empty() || !self.sources.tool_arguments.is_empty());
        (!is_unknown).then_some(words)
    }

    /// Static linking starts faster, and is what judges do. A sanitizer cannot be linked so.
    fn fast_flags(&self) -> Vec<OsString> {
        let definition = &self.sources.language.definition;
        let has_sanitizer = self
            .compiler_words()
            .iter()
            .any(|word| word.as_encoded_bytes().starts_with(b"-fsanitize"));
        if self.spec.debug
            || has_sanitizer
            || !crate::os::links_statically()
            || self.sources.tool.has_own_sysroot()
        {
            return Vec::new();
        }
        let mut flags: Vec<_> = split(definition.static_flags).collect();
        if definition.style == Style::Gcc {
            let linkers = [("mold", "-fuse-ld=mold -Wl,--no-fork"), ("gold", "-fuse-ld=gold")];
            let found = linkers.iter().find(|(name, _)| {
                Tool::find(&format!("ld.{name}"), self.workshop.cache)
                    .is_some_and(|linker| self.workshop.access.is_public(&linker.path))
            });
            flags.extend(found.into_iter().flat_map(|(_, words)| split(words)));
        }
        flags
    }

    pub fn shown_words(&self) -> Option<Vec<OsString>> {
        let words =
            self.words(&self.fast_flags()).filter(|_| !self.sources.language.is_interpreted())?;
        Some(self.with_units(words, &self.units()))
    }

    fn units(&self) -> Vec<PathBuf> {
        let Sources { language, units, .. } = self.sources;
        let named =
            if matches!(language.definition.style, Style::Gcc | Style::Package | Style::Java) {
                &units[..]
            } else {
                &units[..1]
            };
        let relative = |unit: &PathBuf| match unit.strip_prefix(&self.recipe.folder) {
            Ok(name) if matches!(name.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]) => {
                Path::new(".").join(name)
            }
            Ok(name) => name.to_owned(),
            Err(_) => unit.clone(),
        };
        named.iter().map(relative).collect()
    }

    fn with_units(&self, words: Vec<OsString>, units: &[PathBuf]) -> Vec<OsString> {
        let expand = |word: OsString| match word.as_encoded_bytes().contains_str("{source}") {
            true => units.iter().map(|unit| fill(&word, "{source}", unit)).collect(),
            false => vec![word],
        };
        words.into_iter().flat_map(expand).collect()
    }

    pub fn run(&self) -> Result<Entry, Unready> {
        let Sources { language, tool, .. } = self.sources;
        let (definition, fast_flags) = (&language.definition, self.fast_flags());
        let mut build = Build::new(self.workshop, self.recipe, vec![tool.clone()]);
        for word in self.with_units(self.words(&fast_flags).unwrap_or_default(), &self.units()) {
            build.key.add(word.as_encoded_bytes());
        }
        build.key.add(definition.build_environment).add(PYTHON_HOOK).add(NATIVE_HOOK);
        let lists_its_reads =
            definition.build.contains("-MD") || definition.build.contains("dep-info");
        let is_customised = language.options.compiler.is_some() || language.options.flags.is_some();
        build.cached(
            !lists_its_reads && is_customised && self.workshop.access.is_widened(),
            |build, site| {
                if definition.style == Style::Python {
                    std::fs::write(site.out().join(PYTHON_HOOK_FILE), PYTHON_HOOK)?;
                }
                let header = self.precompiled_header(build);
                let hook = (definition.style == Style::Gcc
                    && !fast_flags.is_empty()
                    && self.spec.role != Role::Tool)
                    .then(|| self.native_hook(build))
                    .flatten();
                let mut extra = fast_flags.clone();
                extra.extend(header.iter().flat_map(super::precompiled::flags_to_use));
                extra.extend(
                    hook.iter()
                        .flat_map(|hook| ["-Xlinker".into(), hook.path.join("hook.o").into()]),
                );
                let outcome = match self.attempt(build, site, &extra) {
                    Err(Unready::CompileError { words, .. })
                        if !extra.is_empty() && blames_the_toolchain(&words) =>
                    {
                        self.attempt(build, site, &[])
                    }
                    Ok(()) if hook.is_some() => {
                        Ok(std::fs::write(site.out().join(NATIVE_HOOK_MARK), "")?)
                    }
                    outcome => outcome,
                };
                outcome.map_err(|failure| self.blame(failure))
            },
        )
    }

    /// Builds with no shortcut and no cache, only to see whether that works.
    pub fn try_afresh(&self) -> Result<(), Unready> {
        let mut build = Build::new(self.workshop, self.recipe, vec![self.sources.tool.clone()]);
        self.attempt(&mut build, &mut Site::new(self.workshop)?, &[])
    }

    /// Not every failed syntax check is the solution's fault.
    fn blame(&self, failure: Unready) -> Unready {
        let Sources { language, units, .. } = self.sources;
        match &failure {
            Unready::CompileError { words, .. }
                if language.definition.style == Style::Python
                    && self.spec.role == Role::Submission
                    && is_python2(&units[0], words) =>
            {
                Unready::Missing("it is Python 2, and has no #! line that says so".to_owned())
            }
            _ => failure,
        }
    }

    /// The object file that lets a program start warm.
    fn native_hook(&self, build: &mut Build) -> Option<Entry> {
        let nothing = Recipe::without_files(&self.recipe.folder);
        let mut hook = Build::new(self.workshop, &nothing, build.tools.clone());
        hook.key.add(NATIVE_HOOK);
        let made = hook.cached(false, |hook, site| {
            std::fs::write(site.path().join("hook.c"), NATIVE_HOOK)?;
            let words: Vec<_> = [self.sources.tool.path.clone().into()]
                .into_iter()
                .chain(split("-x c -O2 -c hook.c -o out/hook.o"))
                .collect();
            hook.run(site, &words, site.path().to_owned().as_path())
        });
        made.ok().inspect(|entry| build.needs.readable.push(entry.path.clone()))
    }

    fn attempt(
        &self,
        build: &mut Build,
        site: &mut Site,
        extra: &[OsString],
    ) -> Result<(), Unready> {
        let Some(words) = self.words(extra) else { return Ok(()) };
        let definition = &self.sources.language.definition;
        let scratch = definition
            .build_environment
            .contains("{scratch}")
            .then(|| {
                self.workshop
                    .cache
                    .scratch(Key::new(definition.name).stamp(&self.sources.tool.path))
            })
            .transpose()?;
        let scratch_path = scratch.as_ref().map(|scratch| scratch.path.clone());
        build.needs.writable.extend(scratch_path.clone());
        let values = [
            ("{program}", site.out().join("program")),
            ("{out}", site.out()),
            ("{work}", site.path().to_owned()),
            ("{scratch}", scratch_path.unwrap_or_default()),
        ];
        let filled = |word: OsString| {
            values.iter().fold(word, |word, (name, value)| fill(&word, name, value))
        };
        build.variables = assignments(definition.build_environment)
            .map(|(name, value)| (name, filled(value)))
            .collect();
        let words =
            self.with_units(words.into_iter().map(filled).collect(), &self.renamed_units(site)?);
        build.run(site, &words, &self.recipe.folder)?;
        // An empty file would run as an empty script.
        let is_made = site.out().join("program").metadata().is_ok_and(|program| program.len() > 0);
        let is_needed =
            definition.run == "{program}" && self.sources.language.options.run.is_none();
        if is_needed && !is_made {
            return Err(Unready::compile_error("the compiler made no program".to_owned()));
        }
        Ok(())
    }

    /// Java and Go compilers insist on a file's name, so they get a copy under that name.
    fn renamed_units(&self, site: &Site) -> std::io::Result<Vec<PathBuf>> {
        let style = self.sources.language.definition.style;
        let rename = |(index, unit): (usize, PathBuf)| {
            let text = source_text(&self.recipe.folder.join(&unit));
            let name = unit.file_name().unwrap_or_default().to_string_lossy();
            let required = match style {
                Style::Java => {
                    java::public_class(&text).unwrap_or_else(|| {
                        unit.file_stem().unwrap_or_default().to_string_lossy().into_owned()
                    }) + ".java"
                }
                Style::Package
                    if name.starts_with(['_', '-'])
                        || name.ends_with("_test.go")
                        || !name.ends_with(".go") =>
                {
                    format!("main{index}.go")
                }
                _ => return Ok(unit),
            };
            let copy = site.path().join(required);
            if copy.exists() {
                return Ok(unit);
            }
            std::fs::write(&copy, text).map(|()| copy)
        };
        self.units().into_iter().enumerate().map(rename).collect()
    }
}

/// A library must follow the sources that use it.
fn is_library(flag: &str) -> bool {
    flag.starts_with("-l") && flag.len() > 2
}

/// Whether a build might succeed without the flags that only make it faster.
fn blames_the_toolchain(words: &[u8]) -> bool {
    [
        "collect2",
        "linker command",
        "linking with",
        "-fuse-ld",
        "internal compiler error",
        ".gch",
        "PCH",
    ]
    .iter()
    .any(|sign| words.contains_str(sign))
}
