//! Works out what each typed path is: a folder, one case, a package or an archive.

use std::path::Path;

use super::default_places::{DefaultPlaces, Share};
use super::error::{CaseError, FindError, NearestFiles};
use super::model::Searched;
use super::owners::Owner;
use super::package;
use super::pairing::Partner;
use super::walk::{Found, FoundKind, Reach, Walk};
use super::{archive, foreign};
use crate::os::RealPath;
use crate::results::{Taken, Warning};
use crate::settings::{Resolver, normalized};
use crate::text::{natural_key, shown_path};

#[derive(Default)]
pub(super) struct PathSearch {
    pub walk: Walk,
    pub searched: Searched,
    pub taken: Option<Taken>,
}

impl PathSearch {
    /// Fails if `path` has no cases.
    pub fn add_path(&mut self, path: &Path, resolver: &mut Resolver) -> Result<(), FindError> {
        let before = self.walk.found.len();
        self.look_in(&normalized(path), resolver)?;
        if self.walk.found.len() == before {
            if let Some(task) = foreign::tasks_around(&self.walk.folders, &resolver.project).pop() {
                return Err(FindError::UngeneratedTask(task.into()));
            }
            return Err(FindError::NoCases {
                path: shown_path(path),
                nearest: self.nearest_files(),
            });
        }
        Ok(())
    }

    /// Takes the first of the usual places that has cases, and says if a later one has some too.
    pub fn add_default_place(&mut self, resolver: &mut Resolver) -> Result<(), FindError> {
        if package::format_at(Path::new(".")).is_some() {
            return self.look_in(Path::new("."), resolver);
        }
        let defaults = DefaultPlaces::new(&*resolver.here().map_err(CaseError::from)?);
        for (index, place) in defaults.places.iter().enumerate() {
            if place.reach == Reach::Beside {
                self.walk_folder(&place.folder, Reach::Beside, resolver);
            } else {
                if place.folder.is_symlink() {
                    resolver.project.resolve(&place.folder).map_err(CaseError::from)?;
                }
                resolver.project.add(&place.folder);
                self.look_in(&place.folder, resolver)?;
            }
            let share = defaults.sort_out(place, &mut self.walk.found);
            match &share {
                Share::Others(_) if defaults.has_own_cases(index + 1, resolver) => {
                    self.walk.found.clear();
                    continue;
                }
                Share::Others(others) if !defaults.may_borrow(others) => {
                    return Err(defaults.lack_of_cases());
                }
                Share::Own { .. }
                    if self.walk.found.is_empty()
                        && !defaults.has_own_cases(index + 1, resolver) =>
                {
                    return Err(defaults.lack_of_cases());
                }
                _ if self.walk.found.is_empty() => continue,
                _ => {}
            }
            // The stray files of other problems are no concern of this one.
            if let Share::Own { .. } = share {
                let is_of_another = |file: &str| {
                    matches!(
                        defaults.owners.owner_of(Path::new(file), &place.folder),
                        Owner::Other(_)
                    )
                };
                self.walk
                    .warnings
                    .retain(|warning| place.is_own || !warning.file().is_some_and(is_of_another));
            }
            let (taken, doubt) = defaults.describe(place, share);
            self.taken = taken;
            self.walk
                .warnings
                .extend(doubt.into_iter().chain(defaults.unused_after(index, resolver)));
            return Ok(());
        }
        Err(FindError::NoDefaultCases {
            has_solution: defaults.has_solution(),
            nearest: self.nearest_files(),
        })
    }

    fn look_in(&mut self, path: &Path, resolver: &mut Resolver) -> Result<(), FindError> {
        if archive::is_archive(path) {
            return self.look_in_archive(path, resolver);
        }
        let file_name = if path.is_dir() { None } else { path.file_name() };
        let folder =
            if path.is_dir() { path.to_owned() } else { normalized(path.parent().unwrap_or(path)) };
        let real_folder = folder.real().map_err(|_| FindError::NoSuchPath(shown_path(path)))?;
        let named = file_name.map_or(real_folder.clone(), |name| real_folder.join(name));
        let mut above = real_folder
            .ancestors()
            .take_while(|above| *above == real_folder || resolver.project.contains(above));
        let package = above.find_map(|root| Some((root, package::format_at(root)?)));
        match package {
            Some((root, format))
                if named == root || named.starts_with(root.join(format.case_folder)) =>
            {
                let typed =
                    if root == real_folder { folder } else { resolver.project.relative(root) };
                self.walk.add(&typed, root.to_owned(), FoundKind::Package { parts: vec![named] });
                self.searched.roots.push(typed);
            }
            _ if file_name.is_none() => self.walk_folder(path, Reach::Everything, resolver),
            _ => self.add_one_case(path, &folder, resolver)?,
        }
        Ok(())
    }

    fn look_in_archive(&mut self, path: &Path, resolver: &mut Resolver) -> Result<(), FindError> {
        let failed = |cause| FindError::Archive { path: shown_path(path), cause };
        let folder = archive::unpack(path).map_err(failed)?;
        resolver.project.add_archive(folder.path(), path);
        self.walk.secrets.add_file(path.real().map_err(|error| failed(error.into()))?);
        self.look_in(folder.path(), resolver)?;
        // What can change is the archive, not its unpacked copy.
        self.searched.roots.pop();
        self.searched.roots.push(path.to_owned());
        self.searched.unpacked.push(folder);
        Ok(())
    }

    /// `path` is the case's input, its answer or its name.
    fn add_one_case(
        &mut self,
        path: &Path,
        folder: &Path,
        resolver: &mut Resolver,
    ) -> Result<(), FindError> {
        let found_before = self.walk.found.len();
        let warnings_before = self.walk.warnings.len();
        self.walk_folder(folder, Reach::Beside, resolver);
        let is_named = |found: &Found| {
            let is_answer =
                matches!(&found.kind, FoundKind::Case(Partner::Answer(answer)) if answer == path);
            is_answer || found.path == path || found.name() == path.as_os_str().as_encoded_bytes()
        };
        let mut found = self.walk.found.split_off(found_before);
        found.retain(is_named);
        if found.is_empty() {
            let error = if path.exists() { FindError::NotACase } else { FindError::NoSuchPath };
            return Err(error(shown_path(path)));
        }
        self.walk.found.append(&mut found);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy() + ".";
        let mut warnings = self.walk.warnings.split_off(warnings_before);
        warnings.retain(|warning| warning.file().is_some_and(|file| file.contains(&*stem)));
        self.walk.warnings.append(&mut warnings);
        Ok(())
    }

    fn walk_folder(&mut self, root: &Path, reach: Reach, resolver: &mut Resolver) {
        let known = self.walk.folders.len();
        self.walk.search(root, reach, resolver);
        let walked = &self.walk.folders[known..];
        match reach {
            Reach::Beside => self.searched.shallow_roots.extend_from_slice(walked),
            Reach::Everything => {
                self.searched.roots.push(root.to_owned());
                // Answers may lie in a folder beside the root.
                let outside = walked.iter().filter(|folder| !folder.starts_with(&walked[0]));
                self.searched.shallow_roots.extend(outside.cloned());
            }
        }
    }

    fn nearest_files(&self) -> NearestFiles {
        let mut files = self.walk.unpaired.clone();
        files.sort_by_cached_key(|name| natural_key(name.as_bytes()));
        let lone_answers = self.walk.warnings.iter().filter_map(|warning| match warning {
            Warning::AnswerWithoutInput { file } => Some(file),
            _ => None,
        });
        NearestFiles { strays: files, answer_without_input: lone_answers.min().cloned() }
    }
}
