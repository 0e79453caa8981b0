//! Java: any class and file name, and the layouts of IDEs and build tools.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::driver::{Compilation, Draft, Driver};
use super::jvm;
use crate::program::error::PrepareError;
use crate::program::files::files_under;
use crate::program::source::Token::{self, Line, Mark, Word};
use crate::program::source::{
    Import, Lexer, Outline, at_top_level, has_word, joined, source_text, type_names,
};

pub struct Java;

impl Driver for Java {
    fn outline(&self, tokens: &[Token], _file: &Path) -> Outline {
        let code = Vec::from_iter(tokens.iter().copied().filter(|token| !matches!(token, Line(_))));
        let mut outline = type_names(&code);
        outline.can_start =
            code.windows(3).any(|start| start == [Word("void"), Word("main"), Mark("(")]);
        outline.links_by_name = has_word(tokens, "forName");
        let mut packages = vec![String::new()];
        packages.extend(package(&code).map(|package| package + "/"));
        let mut paths = Vec::new();
        for name in
            code.chunk_by(|a, b| *a == Mark(".") || *b == Mark(".")).filter(|name| name.len() > 2)
        {
            let path = joined(name).replace('.', "/");
            packages.extend(path.strip_suffix('*').map(str::to_owned));
            // Any part of `a.b.C.d` may be the class.
            paths.extend(path.match_indices('/').skip(1).map(|(end, _)| path[..end].to_owned()));
            paths.push(path);
        }
        for package in &packages {
            paths.extend(outline.used_names.iter().map(|name| format!("{package}{name}")));
        }
        // Classes are named with capitals, or else lie in the source's own folder.
        paths.retain(|path| {
            path.rsplit_once('/').is_none_or(|(_, name)| name.starts_with(char::is_uppercase))
        });
        paths.sort();
        paths.dedup();
        outline.imports = paths.into_iter().map(|path| Import::of(path + ".java")).collect();
        outline
    }

    fn search_folders(&self, draft: &Draft) -> Vec<PathBuf> {
        let text = source_text(draft.entry);
        let package =
            package(&at_top_level(&Lexer::LIKE_JAVA.tokens(&String::from_utf8_lossy(&text))));
        let folder = draft.entry.parent().unwrap_or(draft.folder);
        let depth = package
            .filter(|package| folder.ends_with(package))
            .map(|package| package.split('/').count());
        let top_of_packages = depth.and_then(|depth| folder.ancestors().nth(depth));
        let mut folders = Vec::from_iter(
            top_of_packages.filter(|top| (draft.importer.may_read)(top)).map(Path::to_owned),
        );
        folders.extend(jvm::class_path(draft));
        folders
    }

    /// Those whose types are used. A test or a draft that nothing uses cannot break the build.
    fn other_units(&self, draft: &Draft) -> Result<Vec<PathBuf>, PrepareError> {
        let used = draft.survey.used_by(draft.entry);
        // Reflection may load any class.
        if used
            .iter()
            .filter_map(|path| draft.survey.source(path))
            .any(|source| source.outline.links_by_name)
        {
            return Ok(draft.without_copies(draft.parts())?);
        }
        Ok(draft.without_copies(
            used.into_iter()
                .filter(|path| draft.importer.language.can_import(path))
                .map(Path::to_owned)
                .collect(),
        )?)
    }

    fn more_files(&self, draft: &Draft) -> Vec<PathBuf> {
        let class_path = jvm::class_path(draft);
        let files = draft.survey.files.iter();
        files
            .filter(|file| class_path.iter().any(|entry| file.starts_with(entry)))
            .cloned()
            .collect()
    }

    fn is_for_compiler(&self, flag: &str) -> bool {
        !jvm::is_only_for_jvm(flag)
    }

    fn required_name(&self, unit: &Path, text: &[u8], index: usize) -> Option<String> {
        // A source with no class declares one with the name of its file.
        let stem = unit.file_stem().unwrap_or_default().to_string_lossy();
        let is_name = matches!(Lexer::LIKE_JAVA.tokens(&stem)[..], [_, Word(word)] if word == stem && !word.starts_with(char::is_numeric));
        let by_file = || if is_name { stem.to_string() } else { format!("Source{index}") };
        Some(public_class(&String::from_utf8_lossy(text)).unwrap_or_else(by_file) + ".java")
    }

    fn complete_run(
        &self,
        compilation: &Compilation,
        build: &Path,
        argv: &mut Vec<OsString>,
    ) -> Result<(), PrepareError> {
        let entry = &compilation.sources.units[0];
        let main_class = || {
            let classes =
                Vec::from_iter(files_under(build).iter().filter_map(|file| fs::read(file).ok()));
            jvm::main_class(
                &classes,
                &self.required_name(entry, &source_text(entry), 0).unwrap_or_default(),
            )
        };
        Ok(jvm::complete_run(compilation, main_class, argv)?)
    }
}

/// The source's package, as a path. `code` has no starts of lines.
fn package(code: &[Token]) -> Option<String> {
    let statement = code.split(|token| *token == Mark(";")).next()?;
    Some(joined(statement.strip_prefix(&[Word("package")])?).replace('.', "/"))
}

/// The top-level public type, which `javac` wants the file to be named after.
fn public_class(source: &str) -> Option<String> {
    let code = at_top_level(&Lexer::LIKE_JAVA.tokens(source));
    let heads = code.split(|token| matches!(token, Mark("{" | "}" | ";")));
    let mut pairs =
        heads.filter(|head| head.contains(&Word("public"))).flat_map(|head| head.windows(2));
    pairs.find_map(|pair| match pair {
        [Word("class" | "interface" | "enum" | "record"), Word(name)] => Some((*name).to_owned()),
        _ => None,
    })
}
