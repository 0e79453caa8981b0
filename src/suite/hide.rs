//! The globs of `--hide`. Unlike a filter, they must pick the same cases from any working folder,
//! and a mistyped one must not go unnoticed.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use globset::{Glob, GlobSet};
use walkdir::{DirEntry, WalkDir};

use super::default_places::DEFAULT_FOLDERS;
use super::error::{CaseError, FindError};
use super::file_kind::{FileKind, is_litter};
use super::matcher::Matcher;
use super::model::Suite;
use super::precious::case_files_in;
use crate::os::RealPath;
use crate::settings::{Origin, Resolver};
use crate::text::shown_path;

pub struct HideGlob {
    text: String,
    origin: Origin,
    anywhere: Matcher,
    /// The glob as a path from its origin's folder.
    as_path: GlobSet,
}

/// A case's name or one of its files.
pub struct CasePath {
    shown: PathBuf,
    absolute: PathBuf,
    /// The end of `absolute`, without the folders that merely happen to hold the project.
    inner: PathBuf,
}

fn has_wildcard(part: Component) -> bool {
    part.as_os_str().as_encoded_bytes().iter().any(|byte| b"*?[{".contains(byte))
}

/// An absolute path with links resolved, as far as its folders exist.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut folders = path.ancestors().filter(|above| above.is_dir());
    let real =
        folders.find_map(|folder| Some(folder.real().ok()?.join(path.strip_prefix(folder).ok()?)));
    real.map_or(path.clone(), |real| real.components().collect())
}

impl CasePath {
    /// `top` is the project's.
    pub fn new(shown: &Path, top: &Path) -> CasePath {
        let absolute = match (shown.parent(), shown.file_name()) {
            (Some(folder), Some(name)) => resolved(&folder.join(".")).join(name),
            _ => resolved(shown),
        };
        let parts = Vec::from_iter(absolute.iter());
        let starts = [
            absolute.starts_with(top).then(|| top.iter().count()),
            parts.iter().rposition(|part| DEFAULT_FOLDERS.iter().any(|name| part == name)),
            Some(parts.len().saturating_sub(2)),
        ];
        let inner = parts[starts.into_iter().flatten().min().unwrap_or(0)..].iter().collect();
        CasePath { shown: shown.to_owned(), absolute, inner }
    }
}

impl HideGlob {
    pub fn new(text: &str, origin: &Origin) -> Result<HideGlob, globset::Error> {
        let anywhere = Matcher::new([&text.to_owned()])?;
        let parts = Path::new(text).components();
        let fixed: PathBuf = parts.clone().take_while(|part| !has_wildcard(*part)).collect();
        let start = resolved(&origin.folder().join(".").join(fixed));
        let mut pattern = PathBuf::from(globset::escape(&shown_path(&start)));
        pattern.extend(parts.skip_while(|part| !has_wildcard(*part)));
        let mut as_path = GlobSet::builder();
        for pattern in [pattern.clone(), pattern.join("**")] {
            as_path.add(Glob::new(&shown_path(&pattern))?);
        }
        Ok(HideGlob {
            text: text.to_owned(),
            origin: origin.clone(),
            anywhere,
            as_path: as_path.build()?,
        })
    }

    pub fn matches(&self, path: &CasePath) -> bool {
        // `secret` may name any folder above a case, but `t*` must not match `/tmp`.
        let starts_with_wildcard =
            Path::new(&self.text).components().next().is_some_and(has_wildcard);
        let wider = if starts_with_wildcard { &path.inner } else { &path.absolute };
        self.anywhere.matches_path(&path.shown)
            || self.anywhere.matches_path(wider)
            || self.as_path.is_match(&path.absolute)
    }

    /// For a glob that matches no case of the run. Fails unless it matches one that the run has
    /// left out: under its file's folder, or for a flag under `roots`.
    pub fn require_case_under(
        &self,
        roots: &[PathBuf],
        resolver: &mut Resolver,
    ) -> Result<(), FindError> {
        let roots = match &self.origin {
            Origin::Flag => roots.to_vec(),
            Origin::ProjectFile { folder, .. } => vec![resolved(&folder.join("."))],
            // The user's own file holds for every project, so it need match nothing in this one.
            _ => return Ok(()),
        };
        let top = resolver.project.top().to_owned();
        let is_match = |file: &Path| {
            [file, &file.with_extension("")].iter().any(|path| {
                let path = CasePath::new(path, &top);
                self.matches(&CasePath { shown: path.inner.clone(), ..path })
            })
        };
        let is_wanted = |entry: &DirEntry| {
            entry.depth() == 0 || !is_litter(entry.file_name().as_encoded_bytes())
        };
        let mut searched = HashSet::default();
        for entry in roots
            .iter()
            .flat_map(|root| WalkDir::new(root).into_iter().filter_entry(is_wanted))
            .flatten()
        {
            let Some(folder) = entry.path().parent() else { continue };
            let may_be_case = FileKind::of_name(entry.file_name().as_encoded_bytes()).may_be_case();
            if may_be_case && !searched.contains(folder) && is_match(entry.path()) {
                searched.insert(folder.to_owned());
                if case_files_in(folder, resolver).iter().any(|file| is_match(file)) {
                    return Ok(());
                }
            }
        }
        Err(FindError::HidesNothing { glob: self.text.clone(), origin: self.origin.clone() })
    }
}

/// Marks the hidden cases. A glob that matches no case at all would publish what it was meant to
/// hide.
pub(super) fn mark_hidden(suite: &mut Suite, resolver: &mut Resolver) -> Result<(), FindError> {
    let mut globs = globs_from_outside(suite, resolver);
    // Those may be meant for other cases, so they need not match.
    let from_outside = 0..globs.len();
    let mut matched = HashSet::from_iter(from_outside.clone());
    for cases in suite.cases.chunk_by_mut(|a, b| Arc::ptr_eq(&a.rules, &b.rules)) {
        let settings = cases[0].rules.settings.clone();
        let mut in_force = Vec::from_iter(from_outside.clone());
        for (assignment, origin) in settings.assignments_of("hide") {
            let text = assignment.values[0].to_string_lossy();
            let known = globs.iter().position(|glob| glob.text == text && glob.origin == *origin);
            in_force.push(known.unwrap_or(globs.len()));
            if known.is_none() {
                globs.push(HideGlob::new(&text, origin).map_err(CaseError::from)?);
            }
        }
        if in_force.is_empty() {
            continue;
        }
        for case in cases {
            let names =
                case.files().map(|file| suite.project.shown(file)).chain([case.name.to_string()]);
            let paths = Vec::from_iter(
                names.map(|name| CasePath::new(Path::new(&name), suite.project.top())),
            );
            for &index in &in_force {
                if paths.iter().any(|path| globs[index].matches(path)) {
                    case.is_hidden = true;
                    matched.insert(index);
                }
            }
        }
    }
    for index in (0..globs.len()).filter(|index| !matched.contains(index)) {
        globs[index].require_case_under(&folders_around(suite), resolver)?;
    }
    Ok(())
}

fn globs_from_outside(suite: &Suite, resolver: &Resolver) -> Vec<HideGlob> {
    let roots = suite.searched.roots.iter().chain(&suite.searched.shallow_roots);
    let folders = HashSet::from_iter(roots.map(|root| resolved(root)));
    let found =
        HashSet::from_iter(folders.iter().flat_map(|folder| resolver.hidden_from_outside(folder)));
    found.iter().filter_map(|(text, origin)| HideGlob::new(text, origin).ok()).collect()
}

/// Where the cases that a run has left out may be: in the project, or beside a path that was named.
fn folders_around(suite: &Suite) -> Vec<PathBuf> {
    let top = suite.project.top();
    let mut folders = vec![top.to_owned()];
    for root in
        suite.searched.roots.iter().chain(&suite.searched.shallow_roots).map(|root| resolved(root))
    {
        // Searching the whole file system would take too long.
        if let Some(parent) = root.parent()
            && parent.parent().is_some()
            && !root.starts_with(top)
        {
            folders.push(parent.to_owned());
        }
    }
    folders
}
