//! Which of a student's files are judged for an exercise, and when a teacher must look instead.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::entry::{Survey, doubt};
use super::error::{CompileError, FileList, PrepareError, SetupError};
use super::files::PrivateCopy;
use super::site::Site;
use crate::suite::Claim;

/// Moves `path` to the student's folder for the exercise, or returns the files that are for it.
pub fn narrow_to_exercise(
    path: &mut PathBuf,
    site: &mut Site,
) -> Result<Vec<PathBuf>, PrepareError> {
    let (Some(exercise), Some(copy)) = (&site.spec.exercise, &site.copy) else {
        return Ok(Vec::new());
    };
    let top = copy.submission();
    let files = copy.files();
    let names = Vec::from_iter(
        files.iter().filter_map(|file| Some(file.strip_prefix(&top).ok()?.to_owned())),
    );
    let unclear = |name: &str| -> PrepareError {
        SetupError::NoSuchExercise { name: name.to_owned(), files: FileList::within(&top, &files) }
            .into()
    };
    match exercise.claim(&names) {
        Claim::Everything => {}
        Claim::Folder(folder) => {
            site.folder = copy.top_folder_in(&top.join(folder));
            *path = site.folder.clone();
        }
        Claim::Files(own) => return Ok(own.iter().map(|name| top.join(name)).collect()),
        Claim::Nothing => {
            let survey = Survey::of(files.clone(), &top, &site.spec.languages)?;
            let may_hold_it = !unclaimed(doubt::possible_programs(&survey), site).is_empty()
                || doubt::documents(&survey)
                    .any(|file| exercise.other_owner(within(file, &top)).is_none());
            // Its other work may be the next row.
            let is_loose_file =
                site.spec.student.as_ref().is_some_and(|student| student.is_one_loose_file());
            return Err(if may_hold_it || is_loose_file {
                unclear(exercise.name.as_deref().unwrap_or_default())
            } else {
                CompileError::NotHandedIn.into()
            });
        }
        Claim::Unclear(_) if files.is_empty() => return Err(CompileError::NotHandedIn.into()),
        Claim::Unclear(name) => return Err(unclear(&name)),
    }
    Ok(Vec::new())
}

fn within<'a>(file: &'a Path, folder: &Path) -> &'a Path {
    file.strip_prefix(folder).unwrap_or(file)
}

/// Those of a student's `programs` that the other exercises do not account for, at one each.
fn unclaimed<'a>(programs: impl Iterator<Item = &'a PathBuf>, site: &Site) -> Vec<PathBuf> {
    let top = site.copy.as_ref().map(PrivateCopy::submission).unwrap_or_default();
    let mut served = HashSet::default();
    let is_spare = |file: &&PathBuf| {
        let owner = site
            .spec
            .exercise
            .as_ref()
            .and_then(|exercise| exercise.other_owner(within(file, &top)));
        owner.is_none_or(|owner| !served.insert(owner))
    };
    programs.filter(is_spare).cloned().collect()
}

/// Fails if a student's `entry` seems to be a stub, and the real work may be in another file.
pub fn doubt_stub(entry: &Path, survey: &Survey, site: &Site) -> Result<(), SetupError> {
    let is_by_pattern =
        site.spec.exercise.as_ref().is_some_and(|exercise| exercise.is_by_pattern());
    let Some(copy) =
        site.copy.as_ref().filter(|_| !is_by_pattern && doubt::seems_a_stub(entry, survey))
    else {
        return Ok(());
    };
    let top = copy.submission();
    let everything = Survey::of(copy.files(), &top, &site.spec.languages)?;
    let mut rivals = unclaimed(doubt::possible_programs(&everything), site);
    if rivals.is_empty() {
        return Ok(());
    }
    rivals.insert(0, entry.to_owned());
    Err(SetupError::SeveralPrograms(FileList::within(&top, &rivals)))
}
