//! Whether a student's work may lie in a file that no exercise has claimed.
//!
//! These are guesses, so they only ever turn a zero into a JE.

use std::path::{Path, PathBuf};

use super::names::Purpose;
use super::survey::Survey;

/// Archives, notebooks, and sources in languages that gavel has no table entry for.
const UNREAD_CODE: &str =
    "zip rar 7z tar gz tgz ipynb scala ts fs ml pl lua nim zig swift r m jl dart";
const DOCUMENTS: &str = "pdf doc docx odt rtf";

fn with_extension<'a>(survey: &'a Survey, list: &'a str) -> impl Iterator<Item = &'a PathBuf> {
    let is_listed = move |file: &Path| {
        let extension = file.extension().unwrap_or_default();
        list.split(' ').any(|listed| extension.eq_ignore_ascii_case(listed))
    };
    let is_source = |file: &Path| survey.sources.iter().any(|source| source.path == file);
    survey.files.iter().filter(move |file| is_listed(file) && !is_source(file))
}

/// The programs that read input, and the files that may hold one.
pub fn possible_programs(survey: &Survey) -> impl Iterator<Item = &PathBuf> {
    let programs = survey.sources.iter().filter(|source| {
        source.purpose == Purpose::Program && source.outline.can_start && source.outline.reads_input
    });
    programs.map(|source| &source.path).chain(with_extension(survey, UNREAD_CODE))
}

/// People paste their code into these.
pub fn documents(survey: &Survey) -> impl Iterator<Item = &PathBuf> {
    with_extension(survey, DOCUMENTS)
}

/// It reads no input, like an IDE's sample or a template that was left as it came.
pub fn seems_a_stub(entry: &Path, survey: &Survey) -> bool {
    let source = survey.sources.iter().find(|source| source.path == entry);
    source.is_some_and(|source| {
        !source.outline.reads_input && !super::choice::reads_input(source, survey)
    })
}
