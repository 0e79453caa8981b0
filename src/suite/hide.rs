//! The globs of `--hide`. Unlike a filter, they must pick the same cases from any working folder,
//! and a mistyped one must not go unnoticed.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use foldhash::HashSet;
use globset::{GlobBuilder, GlobSet};
use walkdir::WalkDir;

use super::file_kind::{FileKind, is_litter};
use super::find::DEFAULT_FOLDERS;
use super::precious::case_files_in;
use super::{Matcher, Suite};
use crate::settings::{Config, Layer};
use crate::text::shown_path;

#[derive(Clone, Debug)]
pub struct HideGlob {
    text: String,
    /// The settings file that it is in, and that file's folder. `None` for a flag.
    file: Option<(String, PathBuf)>,
    /// The user's own file holds for every project, so its globs need match nothing in this one.
    must_match: bool,
    anywhere: Matcher,
    /// The glob as a path from its folder.
    as_path: GlobSet,
}

/// A case's name or one of its files.
pub struct Place {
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
    let real = folders
        .find_map(|folder| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)));
    real.map_or(path.clone(), |real| real.components().collect())
}

impl Place {
    /// `top` is the project's.
    pub fn new(shown: &Path, top: &Path) -> Place {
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
        Place { shown: shown.to_owned(), absolute, inner }
    }
}

impl HideGlob {
    pub fn of_flag(text: &str) -> Result<HideGlob> {
        HideGlob::new(text, None, true)
    }

    pub(super) fn of_layer(text: &str, layer: &Layer, is_users_own: bool) -> Result<HideGlob> {
        HideGlob::new(
            text,
            layer.folder.clone().map(|folder| (layer.origin.clone(), folder)),
            !is_users_own,
        )
    }

    fn new(text: &str, file: Option<(String, PathBuf)>, must_match: bool) -> Result<HideGlob> {
        let anywhere = Matcher::new([&text.to_owned()])?;
        let parts = Path::new(text).components();
        let fixed: PathBuf = parts.clone().take_while(|part| !has_wildcard(*part)).collect();
        let base = file.as_ref().map_or(Path::new("."), |(_, folder)| folder);
        let mut pattern = PathBuf::from(globset::escape(&shown_path(&resolved(&base.join(fixed)))));
        pattern.extend(parts.skip_while(|part| !has_wildcard(*part)));
        let mut as_path = GlobSet::builder();
        for pattern in [pattern.clone(), pattern.join("**")] {
            as_path.add(GlobBuilder::new(&shown_path(&pattern)).build()?);
        }
        Ok(HideGlob {
            text: text.to_owned(),
            file,
            must_match,
            anywhere,
            as_path: as_path.build()?,
        })
    }

    pub fn matches(&self, place: &Place) -> bool {
        // `secret` may name any folder above a case, but `t*` must not match `/tmp`.
        let starts_with_wildcard =
            Path::new(&self.text).components().next().is_some_and(has_wildcard);
        let wider = if starts_with_wildcard { &place.inner } else { &place.absolute };
        self.anywhere.matches_path(&place.shown)
            || self.anywhere.matches_path(wider)
            || self.as_path.is_match(&place.absolute)
    }

    /// Fails unless the glob matches some case under `roots`, which the run has then left out.
    pub fn require_case_under(&self, roots: &[PathBuf], config: &mut Config) -> Result<()> {
        let roots = self.file.as_ref().map_or(roots.to_vec(), |(_, folder)| vec![resolved(folder)]);
        let mut searched = HashSet::default();
        let entries = roots.iter().flat_map(|root| {
            let is_wanted = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !is_litter(entry.file_name().as_encoded_bytes())
            };
            WalkDir::new(root).into_iter().filter_entry(is_wanted).flatten()
        });
        for entry in entries
            .filter(|entry| FileKind::of_name(entry.file_name().as_encoded_bytes()).may_be_case())
        {
            let top = config.project.top().to_owned();
            let is_match = |file: &Path| {
                [file, &file.with_extension("")].iter().any(|path| {
                    let place = Place::new(path, &top);
                    self.matches(&Place { shown: place.inner.clone(), ..place })
                })
            };
            let Some(folder) = entry.path().parent() else { continue };
            if !searched.contains(folder) && is_match(entry.path()) {
                searched.insert(folder.to_owned());
                if case_files_in(folder, config).iter().any(|file| is_match(file)) {
                    return Ok(());
                }
            }
        }
        match &self.file {
            Some((name, _)) => {
                bail!("{name}: hide = {} matches no case, so nothing was shown", self.text)
            }
            None => bail!("--hide {} matches no case, so nothing was shown", self.text),
        }
    }
}

/// Marks the hidden cases. A glob that matches no case at all would publish what it was meant to hide.
pub(super) fn mark_hidden(suite: &mut Suite, config: &mut Config) -> Result<()> {
    let mut globs: Vec<(HideGlob, bool)> = Vec::new();
    for case in suite.cases.iter_mut().filter(|case| !case.rules.hide.is_empty()) {
        let files = case.answer.iter().chain([&case.input]).map(|file| suite.project.shown(file));
        let shown = files.chain([case.name.to_string()]);
        let places =
            Vec::from_iter(shown.map(|shown| Place::new(Path::new(&shown), suite.project.top())));
        for glob in &case.rules.hide {
            let is_match = places.iter().any(|place| glob.matches(place));
            case.is_hidden |= is_match;
            match globs
                .iter_mut()
                .find(|(known, _)| (&known.text, &known.file) == (&glob.text, &glob.file))
            {
                Some((_, has_matched)) => *has_matched |= is_match,
                None => globs.push((glob.clone(), is_match)),
            }
        }
    }
    let beside_roots = suite.roots.iter().chain(&suite.shallow_roots).map(|root| resolved(root));
    let outside = beside_roots.filter(|root| !root.starts_with(suite.project.top()));
    let mut roots = vec![suite.project.top().to_owned()];
    // The rest of a folder of cases lies beside the part that was named.
    roots.extend(outside.filter_map(|root| {
        root.parent().filter(|parent| parent.parent().is_some()).map(Path::to_owned)
    }));
    for (glob, _) in globs.iter().filter(|(glob, has_matched)| glob.must_match && !has_matched) {
        glob.require_case_under(&roots, config)?;
    }
    Ok(())
}
