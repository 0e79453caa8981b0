//! From the paths that the user typed to a [`Suite`].

use std::path::PathBuf;

use rayon::slice::ParallelSliceMut;

use super::error::{CaseError, FindError};
use super::hide::mark_hidden;
use super::home::Home;
use super::model::Suite;
use super::rules::Rules;
use super::search::PathSearch;
use super::walk::{Found, FoundKind};
use super::{assemble, foreign};
use crate::os::RealPath;
use crate::results::Warning;
use crate::settings::Resolver;
use crate::text::natural_key;

/// With no paths, it looks in the usual places.
pub fn find(paths: &[PathBuf], mut resolver: Resolver) -> Result<Suite, FindError> {
    let mut search = PathSearch::default();
    for path in paths {
        search.add_path(path, &mut resolver)?;
    }
    if paths.is_empty() {
        search.add_default_place(&mut resolver)?;
    }
    let PathSearch { mut walk, searched, taken } = search;
    let mut suite = Suite::new(resolver.at_or_base(&walk.folders[0]), resolver.project.clone());
    walk.warnings
        .sort_by_cached_key(|warning| warning.file().map(|file| natural_key(file.as_bytes())));
    walk.warnings.dedup();
    suite.warnings = walk.warnings;
    suite.warnings.extend(
        foreign::tasks_around(&walk.folders, &resolver.project)
            .into_iter()
            .map(Warning::ForeignTask),
    );
    suite.secrets = walk.secrets;
    suite.searched = searched;
    suite.taken = taken;
    put_in_order(&mut walk.found);
    assemble::add_cases(&mut suite, walk.found, &walk.folders, &mut resolver)?;
    mark_hidden(&mut suite, &mut resolver)?;
    suite.searched.settings_files = resolver.files;
    Ok(suite)
}

/// For inputs that are not files: the solution's programs and rules, and where its cases are.
pub fn without_cases(resolver: &mut Resolver) -> Result<(Suite, Rules, Home), CaseError> {
    let home = Home::of(&*resolver.here()?, resolver);
    let nearest = home.folder.ancestors().find_map(|folder| folder.join(".").real().ok());
    let settings = match nearest.filter(|folder| resolver.project.contains(folder)) {
        Some(folder) => resolver.at(&folder)?,
        None => resolver.here()?,
    };
    let mut suite = Suite::new(settings.clone(), resolver.project.clone());
    let rules = assemble::rules(&mut suite, &settings, None, None)?;
    Ok((suite, rules, home))
}

/// Sorts naturally by name, leaves each path once, and makes the names differ.
fn put_in_order(found: &mut Vec<Found>) {
    found.par_sort_by_cached_key(|found| {
        let mut key = natural_key(found.name());
        key.push(0);
        key.extend(found.suffix());
        key
    });
    // Paths that overlap name a case twice. Named parts of one package add up.
    found.dedup_by(|later, earlier| {
        let is_same = later.path.as_os_str() == earlier.path.as_os_str();
        if is_same
            && let (FoundKind::Package { parts: more }, FoundKind::Package { parts }) =
                (&mut later.kind, &mut earlier.kind)
        {
            parts.append(more);
        }
        is_same
    });
    // Where two inputs differ only in their extensions, they keep them.
    for twins in found.chunk_by_mut(|a, b| a.name() == b.name()).filter(|twins| twins.len() > 1) {
        twins.iter_mut().for_each(|found| found.suffix_len = 0);
    }
}
