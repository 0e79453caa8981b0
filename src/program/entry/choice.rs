//! Narrows a folder's sources down to those that may be its entry.

use std::ffi::OsString;
use std::path::PathBuf;

use super::names::{Purpose, is_version_of, main_rank};
use super::survey::{SourceFile, Survey};
use crate::suite::Role;

/// With more programs than this in a folder, none stands out.
const MOST_COMPARED: usize = 500;

/// Exactly one, if the evidence is clear. None, if there are no sources.
pub fn candidates(survey: &Survey, role: Role, among: &[PathBuf]) -> Vec<PathBuf> {
    let mut pool = pool_of(survey, among);
    prefer(&mut pool, |source| source.purpose < Purpose::Generated);
    prefer(&mut pool, |source| source.outline.can_start || source.purpose == Purpose::Program);
    let mut programs = pool.clone();
    programs.retain(|source| source.outline.can_start);
    prefer(&mut pool, |source| source.purpose < Purpose::Old);
    prefer(&mut pool, |source| source.outline.can_start);
    prefer(&mut pool, |source| source.purpose == Purpose::Program);
    prefer(&mut pool, |source| survey.manifests.name(&source.path));
    prefer(&mut pool, |source| source.path.ends_with("__main__.py"));
    leave_out_the_used(&mut pool, survey);
    if pool.len() <= MOST_COMPARED {
        choose_by_name(&mut pool, survey, role);
    }
    if let ([chosen], Role::Student) = (&pool[..], role) {
        pool.extend(rival_of(chosen, &programs, survey));
    }
    pool.into_iter().map(|source| source.path.clone()).collect()
}

/// The sources that a grader may be meant to call. `graders` are the file names of those that start
/// a program; a solution's own copies of them do not count.
pub fn candidates_for_grader(
    survey: &Survey,
    graders: &[OsString],
    among: &[PathBuf],
) -> Vec<PathBuf> {
    let mut pool = pool_of(survey, among);
    prefer(&mut pool, |source| !graders.iter().any(|name| source.path.ends_with(name)));
    prefer(&mut pool, |source| source.purpose == Purpose::Program);
    prefer(&mut pool, |source| !source.outline.can_start || source.outline.has_main_guard);
    leave_out_the_used(&mut pool, survey);
    pool.into_iter().map(|source| source.path.clone()).collect()
}

/// The sources that a package means by `name`, which is a file or a class.
pub fn named(survey: &Survey, name: &str) -> Option<Vec<PathBuf>> {
    let class = name.rsplit('.').next().unwrap_or(name);
    let mut pool = Vec::from_iter(&survey.sources);
    let has_class = |source: &SourceFile| {
        let stem = source.path.file_stem().unwrap_or_default();
        stem.eq_ignore_ascii_case(class.trim_end_matches("Kt"))
            || source.outline.declared_names.contains(class)
    };
    pool.retain(|source| source.path.ends_with(name) || has_class(source));
    prefer(&mut pool, |source| source.path.ends_with(name));
    (!pool.is_empty()).then(|| pool.into_iter().map(|source| source.path.clone()).collect())
}

/// All sources, unless `among` names some. `test_ex1.py` does not stand in for a missing `ex1.py`.
fn pool_of<'a>(survey: &'a Survey, among: &[PathBuf]) -> Vec<&'a SourceFile> {
    let has_programs = survey.sources.iter().any(|source| source.purpose == Purpose::Program);
    let is_named = |source: &SourceFile| {
        among.contains(&source.path) && (source.purpose == Purpose::Program || !has_programs)
    };
    survey.sources.iter().filter(|source| among.is_empty() || is_named(source)).collect()
}

/// Keeps those that are `wanted`, if there are any.
fn prefer(pool: &mut Vec<&SourceFile>, wanted: impl Fn(&SourceFile) -> bool) {
    if pool.iter().any(|source| wanted(source)) {
        pool.retain(|source| wanted(source));
    }
}

/// A source that another candidate uses is a part of that one, unless they use each other.
fn leave_out_the_used(pool: &mut Vec<&SourceFile>, survey: &Survey) {
    if pool.len() > MOST_COMPARED {
        return;
    }
    let used =
        Vec::from_iter(pool.iter().map(|source| (&*source.path, survey.used_by(&source.path))));
    let mut own_uses = used.iter();
    pool.retain(|_| {
        let Some((path, own)) = own_uses.next() else { return true };
        !used.iter().any(|(other, theirs)| theirs.contains(path) && !own.contains(other))
    });
}

/// The name `main` decides, unless another file looks like a version of it. A student knows no such
/// rule, so there it also cannot outweigh a program that reads input.
fn choose_by_name(pool: &mut Vec<&SourceFile>, survey: &Survey, role: Role) {
    let ranked = pool.iter().filter_map(|source| Some((main_rank(&source.path)?, *source)));
    let Some((_, main)) = ranked.min_by_key(|(rank, _)| *rank) else { return };
    pool.retain(|source| {
        source.path == main.path
            || is_version_of(&source.path, &main.path)
            || role == Role::Student && reads_input(source, survey)
    });
}

/// A choice is doubted if it seems to read no input, and another of the `programs` does: an IDE's
/// sample may lie beside the real work. The doubt only ever leads to a JE.
fn rival_of<'a>(
    chosen: &SourceFile,
    programs: &[&'a SourceFile],
    survey: &Survey,
) -> Option<&'a SourceFile> {
    if chosen.outline.reads_input {
        return None;
    }
    let used = survey.used_by(&chosen.path);
    let has_reading_part = reads_input(chosen, survey);
    let is_rival = |source: &&SourceFile| {
        if used.contains(&*source.path) {
            // It may be a script that only tries out the real program.
            source.outline.has_main_guard && main_rank(&chosen.path).is_none()
        } else {
            !has_reading_part
        }
    };
    programs.iter().copied().filter(|source| source.outline.reads_input).find(is_rival)
}

/// By itself or through a source that it uses. In C, any source with no `main` may be used.
pub(super) fn reads_input(source: &SourceFile, survey: &Survey) -> bool {
    let used = survey.used_by(&source.path);
    let may_be_used = |other: &&SourceFile| {
        let is_linked = source.outline.links_by_name
            && !other.outline.can_start
            && other.purpose == Purpose::Program;
        is_linked || used.contains(&*other.path)
    };
    survey.sources.iter().filter(may_be_used).any(|part| part.outline.reads_input)
}
