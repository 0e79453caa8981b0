//! Kotlin, which is built into one jar with its standard library.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use super::driver::{Compilation, Draft, Driver};
use super::jvm;
use crate::program::error::{CompileError, PrepareError};
use crate::program::source::Token::{self, Mark, Word};
use crate::program::source::{Outline, type_names};

/// Where the standard library's classes are in the jar.
const LIBRARY_FOLDERS: [&str; 4] = ["kotlin/", "org/jetbrains/", "org/intellij/", "META-INF/"];

pub struct Kotlin;

impl Driver for Kotlin {
    fn outline(&self, tokens: &[Token], _file: &Path) -> Outline {
        let can_start =
            tokens.windows(3).any(|start| start == [Word("fun"), Word("main"), Mark("(")]);
        Outline { can_start, links_by_name: true, ..type_names(tokens) }
    }

    fn search_folders(&self, draft: &Draft) -> Vec<PathBuf> {
        jvm::class_path(draft)
    }

    fn other_units(&self, draft: &Draft) -> Result<Vec<PathBuf>, PrepareError> {
        Ok(draft.without_copies(draft.parts())?)
    }

    fn is_for_compiler(&self, flag: &str) -> bool {
        !jvm::is_only_for_jvm(flag)
    }

    fn required_name(&self, unit: &Path, _text: &[u8], index: usize) -> Option<String> {
        unit.extension()
            .is_none_or(|extension| extension != "kt")
            .then(|| format!("Source{index}.kt"))
    }

    fn complete_run(
        &self,
        compilation: &Compilation,
        build: &Path,
        argv: &mut Vec<OsString>,
    ) -> Result<(), PrepareError> {
        let source = compilation.sources.units[0].file_name().unwrap_or_default().to_string_lossy();
        let main_class = || {
            let classes =
                own_classes(&build.join("program.jar")).or(Err(CompileError::NoProgram))?;
            jvm::main_class(&classes, &source)
        };
        Ok(jvm::complete_run(compilation, main_class, argv)?)
    }
}

fn own_classes(jar: &Path) -> io::Result<Vec<Vec<u8>>> {
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(jar)?))?;
    let mut classes = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = entry.name()?;
        if !LIBRARY_FOLDERS.iter().any(|folder| name.starts_with(folder)) {
            let mut class = Vec::new();
            entry.read_to_end(&mut class)?;
            classes.push(class);
        }
    }
    Ok(classes)
}
