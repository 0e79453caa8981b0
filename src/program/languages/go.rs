//! Go: any file name, and the packages of a module.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::driver::{Compilation, Draft, Driver};
use crate::os;
use crate::program::build::BuildDir;
use crate::program::error::PrepareError;
use crate::program::files::files_under;
use crate::program::source::Token::{self, Literal, Mark, Word};
use crate::program::source::{Import, Outline, at_top_level};
use crate::text::read_text;

const MANIFEST: &str = "go.mod";

pub struct Go;

impl Driver for Go {
    fn outline(&self, tokens: &[Token], _file: &Path) -> Outline {
        let code = at_top_level(tokens);
        // Imports come before everything else.
        let head = code
            .iter()
            .take_while(|token| !matches!(token, Word("func" | "var" | "const" | "type")));
        let packages = head.filter(|token| matches!(token, Literal(_)));
        Outline {
            can_start: code
                .windows(3)
                .any(|start| start == [Word("func"), Word("main"), Mark("(")]),
            links_by_name: true,
            imports: packages.map(|package| Import::of(package.text())).collect(),
            ..Outline::default()
        }
    }

    /// A package is one folder.
    fn other_units(&self, draft: &Draft) -> Result<Vec<PathBuf>, PrepareError> {
        let mut units = draft.parts();
        units.retain(|unit| unit.parent() == draft.entry.parent());
        // Go leaves out a file whose name ends in that of another system, unless it is given the
        // file.
        let is_for =
            |unit: &Path, system: &str| unit.to_string_lossy().ends_with(&format!("_{system}.go"));
        let this_system = std::env::consts::OS.replace("macos", "darwin");
        units.retain(|unit| {
            !["linux", "darwin", "windows"]
                .iter()
                .any(|system| *system != this_system && is_for(unit, system))
        });
        Ok(draft.without_copies(units)?)
    }

    /// All of the module, if the program imports a package of it.
    fn more_files(&self, draft: &Draft) -> Vec<PathBuf> {
        let may_read = draft.importer.may_read;
        let mut manifests = draft.entry.ancestors().skip(1).map(|above| above.join(MANIFEST));
        let Some(manifest) = manifests.find(|manifest| may_read(manifest)) else {
            return Vec::new();
        };
        let Some(module) = module_name(&manifest) else { return Vec::new() };
        let outlines =
            draft.survey.sources.iter().map(|source| &source.outline).chain([draft.outline]);
        if !outlines
            .flat_map(|outline| &outline.imports)
            .any(|import| Path::new(&import.path).starts_with(&module))
        {
            return Vec::new();
        }
        let mut files = files_under(&manifest.with_file_name(""));
        files.retain(|file| draft.importer.language.can_import(file) && may_read(file));
        files.push(manifest);
        files
    }

    /// The module is found through `GOPATH`, so the version of Go that `go.mod` asks for does not
    /// matter.
    fn set_up(&self, compilation: &Compilation, dir: &BuildDir) -> io::Result<()> {
        let is_above_entry = |manifest: &&PathBuf| {
            compilation.sources.units[0].starts_with(manifest.with_file_name(""))
        };
        let manifests = compilation.own.paths.iter().filter(|file| file.ends_with(MANIFEST));
        let Some(manifest) =
            manifests.filter(is_above_entry).max_by_key(|file| file.iter().count())
        else {
            return Ok(());
        };
        let Some(module) = module_name(manifest) else { return Ok(()) };
        let link = dir.path().join("go/src").join(module);
        fs::create_dir_all(link.with_file_name(""))?;
        os::symlink(&manifest.with_file_name(""), &link)
    }

    fn required_name(&self, unit: &Path, _text: &[u8], index: usize) -> Option<String> {
        let name = unit.file_name()?.to_string_lossy();
        let is_ignored = name.starts_with(['_', '-']) || name.ends_with("_test.go");
        (is_ignored || !name.ends_with(".go")).then(|| format!("main{index}.go"))
    }
}

/// `None` unless it is a path that stays inside the folder that it is joined to.
fn module_name(manifest: &Path) -> Option<PathBuf> {
    let text = read_text(manifest).ok()?;
    let line = text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
    let name = line.split_whitespace().next()?.trim_matches('"');
    name.split('/').all(|part| !matches!(part, "" | "." | "..")).then(|| name.into())
}
