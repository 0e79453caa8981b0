//! Notices a failing solution that uses files in place of standard input and output.

use std::path::Path;

use bstr::ByteSlice;

use super::runner::{LauncherSlot, Runner};
use super::trial::{Attempt, Trial};
use crate::results::Note;
use crate::suite::{Side, side_of};

/// Many sources open files only on their author's machine, so a name alone proves nothing. The run
/// must also have left the standard stream unused.
pub(super) fn hint(runner: &mut Runner, trial: &Trial, attempt: &Attempt) -> Option<Note> {
    let rules = trial.rules;
    if rules.settings.check.file_io.is_some() || rules.interactor.is_some() {
        return None;
    }
    let finished = attempt.finished.as_ref()?;
    let prepared = runner.session.prepared(trial.solution?);
    let furnished = &prepared.program.as_ref().ok()?.data_files;
    let mut written = Vec::new();
    if finished.left_files {
        written = runner.current(LauncherSlot::Solution).ok()?.work_dir().some_names();
        written.retain(|name| !furnished.iter().any(|file| file.name == Path::new(name)));
    }
    let complaints = finished.stderr.lines().filter(|line| line.contains_str("o such file"));
    let missed = complaints.flat_map(|line| line.fields_with(|c| " '\"`:/".contains(c)));
    let missed = Vec::from_iter(missed.map(|name| name.to_str_lossy().into_owned()));
    let named = prepared.named_files.names();

    let has_printed = attempt.output.as_ref().is_some_and(|output| output.size() > 0);
    let output = first_of(&written, Side::Answer).filter(|_| !has_printed);
    let beside_output = || prepared.named_files.input_beside(output.as_ref()?);
    let input = first_of(&missed, Side::Input).or_else(beside_output);
    let input = input.or_else(|| first_of(&named, Side::Input));
    let input = input.filter(|_| !finished.has_read_input && trial.input.size() > 0);
    // It may have crashed before it came to open its output.
    let unreached = || first_of(&named, Side::Answer).filter(|_| input.is_some() && !has_printed);
    let output = output.or_else(unreached);
    (input.is_some() || output.is_some()).then_some(Note::UsesFiles { input, output })
}

fn first_of(names: &[String], side: Side) -> Option<String> {
    let is_plain = |name: &str| {
        let is_allowed = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
        name.find('.').is_some_and(|dot| dot > 0) && name.chars().all(is_allowed)
    };
    names
        .iter()
        .filter(|name| is_plain(name) && side_of(Path::new(name)) == Some(side))
        .min()
        .cloned()
}
