//! Writes a problem's cases, settings and source. No file is ever replaced.

use std::io;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::label::candidates;
use super::problem::{Problem, Sample};
use crate::program::is_source_file;
use crate::save::{Existing, save};
use crate::settings::{PathError, Project, Settings};
use crate::suite::{Side, answer_path, side_of, usual_folder};
use crate::text::{Blob, read_text, shown_path};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("{0}: {1}")]
    File(String, io::Error),
}

pub struct Stored {
    pub folder: PathBuf,
    pub new_cases: usize,
    pub new_source: Option<PathBuf>,
    pub remarks: Vec<String>,
}

pub fn store(
    problem: &Problem,
    settings: &Settings,
    project: &Project,
) -> Result<Stored, StoreError> {
    let root = usual_folder();
    let mut names = candidates(&problem.name).map(|name| spelt_as_in(&root, name));
    let name = names.find(|name| may_hold(&root.join(name), problem)).unwrap_or_default();
    let folder = root.join(&name);
    let write = |path: &Path, text: &[u8]| {
        project.make_folder_for(path)?;
        save(path, Existing::Keep, |out| out.write_all(text))
            .map_err(|error| StoreError::File(shown_path(path), error))
    };

    let (text, mut remarks) = problem.settings();
    let settings_file = folder.join("gavel.toml");
    let is_new = !is_taken(&settings_file);
    if is_new {
        write(&settings_file, text.as_bytes())?;
    } else {
        let kept = read_text(&settings_file).unwrap_or_default();
        let lacking = text.lines().filter(|line| !line.starts_with('#') && !kept.contains(line));
        remarks.extend(lacking.map(|line| {
            format!("{} was kept, and does not say {line}", shown_path(&settings_file))
        }));
    }

    let known = answers_in(&folder);
    if heading_in(&folder).is_none() || is_new {
        remarks.extend(
            (!known.is_empty()).then(|| "the cases that were in that folder count too".to_owned()),
        );
    }
    for sample in problem.tests.iter().filter(|sample| !sample.output.trim().is_empty()) {
        if let Some((case, answer)) = known.get(sample.input.trim())
            && !is_same(answer, &sample.output)
        {
            remarks.push(format!(
                "{} was kept, and the page gives another answer to it",
                shown_path(case)
            ));
        }
    }
    let mut seen = HashSet::default();
    let samples = problem.tests.iter().filter(|_| !problem.interactive);
    let new = samples.filter(|sample| {
        !known.contains_key(sample.input.trim()) && seen.insert((&sample.input, &sample.output))
    });
    let free = (1..).map(|number: u64| folder.join(number.to_string())).filter(|case| {
        !["in", "out", "ans"].iter().any(|extension| is_taken(&case.with_extension(extension)))
    });
    let mut new_cases = 0;
    for (sample, case) in new.zip(free) {
        write(&case.with_extension("in"), sample.input.as_bytes())?;
        // A page that shows no answer must not let a silent solution pass.
        if sample.output.trim().is_empty() {
            remarks.push(format!("{} has no answer", shown_path(&case)));
        } else {
            write(&case.with_extension("out"), sample.output.as_bytes())?;
        }
        new_cases += 1;
    }

    let mut new_source = None;
    if let Some(template) = settings.template().filter(|_| !has_source(&name, settings)) {
        let text = Blob::open(template).and_then(Blob::into_bytes);
        let text = text.map_err(|error| StoreError::File(shown_path(template), error))?;
        let source =
            Path::new(&name).with_added_extension(template.extension().unwrap_or_default());
        if !is_taken(&source) {
            write(&source, &text)?;
            new_source = Some(source);
        }
    }
    Ok(Stored { folder, new_cases, new_source, remarks })
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The name of a folder in `root` that differs from `name` only in letter case, or else `name`.
fn spelt_as_in(root: &Path, name: String) -> String {
    let existing = entries(root).filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
    existing.filter(|existing| existing.to_lowercase() == name).max().unwrap_or(name)
}

fn heading_in(folder: &Path) -> Option<[String; 2]> {
    let text = read_text(&folder.join("gavel.toml")).ok()?;
    let line = |start| text.lines().find(|line| line.starts_with(start)).map(str::to_owned);
    Some([line("# Problem:")?, line("# From:").unwrap_or_default()])
}

/// Whether `folder` is not another problem's. One problem may have several addresses, and two
/// contests may each have an `A. Sum`.
fn may_hold(folder: &Path, problem: &Problem) -> bool {
    let Some([own_name, own_url]) = heading_in(folder) else {
        return folder.is_dir() || !is_taken(folder);
    };
    let known = answers_in(folder);
    let is_known = |sample: &Sample| {
        known.get(sample.input.trim()).is_some_and(|(_, answer)| is_same(answer, &sample.output))
    };
    let [name, url] = problem.heading();
    let is_same_site = own_url.split('/').nth(2) == url.split('/').nth(2);
    let has_same_samples = !problem.tests.is_empty() && problem.tests.iter().all(is_known);
    own_name.trim() == name.trim()
        && (own_url.trim() == url.trim() || is_same_site && has_same_samples)
}

fn is_same(answer: &str, other: &str) -> bool {
    answer.split_whitespace().eq(other.split_whitespace())
}

/// Each input, without the whitespace around it, with its file and its answer.
fn answers_in(folder: &Path) -> HashMap<String, (PathBuf, String)> {
    let text = |path: &Path| {
        let bytes = Blob::open(path).and_then(Blob::with_unix_lines).and_then(Blob::into_bytes);
        String::from_utf8_lossy(&bytes.unwrap_or_default()).trim().to_owned()
    };
    let inputs = entries(folder).filter(|path| side_of(path) == Some(Side::Input));
    inputs.map(|path| (text(&path), (path.clone(), text(&answer_path(&path))))).collect()
}

fn has_source(name: &str, settings: &Settings) -> bool {
    entries(Path::new(".")).any(|path| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        stem.to_lowercase() == name.to_lowercase() && is_source_file(&path, &settings.languages)
    })
}
