//! A precompiled `bits/stdc++.h`, which is most of the time that a contest's C++ takes to build.
//!
//! Making one takes as long as three builds. So it is made after the run, by a process of its own,
//! unless this run has enough builds to repay it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::dir::BuildDir;
use super::preamble::{HEADER, Preamble};
use super::step::BuildStep;
use crate::program::cache::CacheEntry;
use crate::program::context::Context;
use crate::program::error::PrepareError;
use crate::program::files::OwnFiles;
use crate::program::source::source_text;
use crate::program::template::split;
use crate::program::toolchain::Toolchain;

const PREFIX: &str = "prefix.h";
const SEQUEL: &str = "sequel.h";
/// In a run of many solutions, a header that this many have lacked is likely to be common.
const USES_THAT_REPAY: usize = 3;

pub struct PrecompiledHeader {
    pub entry: CacheEntry,
}

/// All that a header is made from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct HeaderRecipe {
    preamble: Preamble,
    compiler: Vec<OsString>,
}

/// The headers that this run's builds have lacked, once for each build.
#[derive(Default)]
pub struct WantedHeaders {
    pub has_many_solutions: bool,
    recipes: Mutex<Vec<HeaderRecipe>>,
}

impl WantedHeaders {
    /// Returns whether the header is worth making at once.
    fn add(&self, recipe: &HeaderRecipe) -> bool {
        let mut recipes = self.recipes.lock().unwrap_or_else(PoisonError::into_inner);
        recipes.push(recipe.clone());
        let uses = recipes.iter().filter(|known| *known == recipe).count();
        self.has_many_solutions && uses >= USES_THAT_REPAY
    }

    /// The one to make for the next run. Of many solutions, none is about to be edited.
    pub fn for_later(&self) -> Option<HeaderRecipe> {
        let recipes = self.recipes.lock().unwrap_or_else(PoisonError::into_inner);
        recipes.first().filter(|_| !self.has_many_solutions).cloned()
    }
}

impl PrecompiledHeader {
    /// The header for this source and this compiler command, if there is one or it is worth making.
    pub fn for_source(
        source: &Path,
        compiler: &[OsString],
        context: &Context,
    ) -> Option<PrecompiledHeader> {
        let recipe = HeaderRecipe {
            preamble: Preamble::of(&source_text(source))?,
            compiler: compiler.to_vec(),
        };
        let no_files = no_files(context);
        let step = recipe.step(&no_files, context);
        let has_failed = || context.cache.note(step.key.clone().add("failed")).is_some();
        let make = || {
            (!has_failed() && context.wanted_headers.add(&recipe)).then(|| recipe.make(context))?
        };
        step.find().or_else(make).map(|entry| PrecompiledHeader { entry })
    }

    /// The flags that make a build use it.
    pub fn flags(&self) -> Vec<OsString> {
        let folder = &self.entry.path;
        let named = [
            ("-include", folder.join(PREFIX)),
            ("-include", folder.join(SEQUEL)),
            ("-I", folder.clone()),
        ];
        named.into_iter().flat_map(|(flag, path)| [flag.into(), path.into()]).collect()
    }

    /// Whether one of the user's `folders` has a file named like a system header that it holds.
    pub fn is_shadowed_in(&self, folders: &[PathBuf]) -> bool {
        let names = self.entry.dependencies.iter().flat_map(|header| {
            // A header is included by its name, or by that and those of a few folders.
            header.ancestors().skip(1).take(3).filter_map(|base| header.strip_prefix(base).ok())
        });
        names.into_iter().any(|name| folders.iter().any(|folder| folder.join(name).is_file()))
    }
}

/// Solutions share the header, so it is built with none of their files in reach.
fn no_files(context: &Context) -> OwnFiles {
    OwnFiles::new(context.sandbox.folder(), [])
}

impl HeaderRecipe {
    fn step<'a>(&self, no_files: &'a OwnFiles, context: &'a Context) -> BuildStep<'a> {
        let toolchain = Toolchain { path: (&self.compiler[0]).into() };
        let mut step = BuildStep::new(context, no_files, vec![toolchain]);
        step.key.add(self.preamble.prefix());
        for argument in &self.compiler {
            step.key.add(argument.as_encoded_bytes());
        }
        step
    }

    pub fn make(&self, context: &Context) -> Option<CacheEntry> {
        let no_files = no_files(context);
        let mut step = self.step(&no_files, context);
        let _one_at_a_time = context.cache.scratch(&step.key).ok()?;
        let made = step.cached(|step, dir| self.compile(step, dir));
        if let Err(PrepareError::Compile { .. }) = made {
            context.cache.set_note(step.key.add("failed"), b"");
        }
        made.ok()
    }

    fn compile(&self, step: &BuildStep, dir: &mut BuildDir) -> Result<(), PrepareError> {
        let source = dir.out().join(PREFIX);
        fs::write(&source, self.preamble.prefix())?;
        let mut argv = self.compiler.clone();
        argv.extend(split("-c -MD -x c++-header"));
        argv.extend([
            source.clone().into(),
            "-o".into(),
            source.with_added_extension("gch").into(),
        ]);
        let folder = dir.path().to_owned();
        step.run(dir, &argv, &folder)?;
        fs::write(dir.out().join(SEQUEL), self.preamble.sequel())?;
        let read = Vec::from_iter(dir.listed_reads());
        let headers = self.preamble.headers.iter().map(String::as_str).chain([HEADER]);
        // One in a branch that is not taken may not exist, and a stand-in would say that it does.
        for header in headers.filter(|header| read.iter().any(|file| file.ends_with(header))) {
            let path = dir.out().join(header);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(path, self.preamble.stand_in(header))?;
        }
        Ok(())
    }
}
