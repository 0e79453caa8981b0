//! Pairs inputs with their answers, and says where that is unclear.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::layout::{self, Side};
use super::walk::{Found, Kind, Walk};
use crate::settings::Config;
use crate::text::is_compiled;

pub(super) struct File {
    pub path: PathBuf,
    pub side: Side,
    pub suffix_len: usize,
    pub folder: usize,
    pub needs_partner: bool,
    pub fault: Option<String>,
    /// The file with the same key that was seen before this one.
    pub previous: Option<usize>,
}

/// The files of one root, chained by key.
#[derive(Default)]
pub(super) struct Pairing {
    pub files: Vec<File>,
    pub last_of_key: HashMap<Box<[u8]>, usize>,
}

impl Walk {
    pub(super) fn pair(&mut self, Pairing { mut files, last_of_key }: Pairing, config: &Config) {
        let shown = |path: &Path| config.project.shown(path);
        let mut lasts: Vec<usize> = last_of_key.into_values().collect();
        lasts.sort_unstable();
        let (mut inputs, mut answers) = (Vec::new(), Vec::new());
        for last in lasts {
            inputs.clear();
            answers.clear();
            for index in std::iter::successors(Some(last), |&index| files[index].previous) {
                let File { path, side, .. } = &files[index];
                match side {
                    Side::Input => inputs.push(index),
                    Side::Answer if path.as_os_str().as_bytes().ends_with(b"a.out") && is_compiled(path) => {}
                    Side::Answer => answers.push(index),
                }
            }
            let is_polygon = answers.iter().any(|&index| has_extension(&files[index].path, "a"));
            inputs.retain(|&index| is_polygon || !files[index].needs_partner);
            if inputs.is_empty() {
                let orphans =
                    answers.iter().map(|&index| &files[index].path).filter(|path| !is_compiled(path));
                self.warnings.extend(
                    orphans.map(|path| format!("{} has no input, so it was not judged", shown(path))),
                );
            }
            for &input in &inputs {
                let chosen = self.choose(&files, input, &inputs, &answers, &shown);
                let fault = |index: usize| files[index].fault.clone();
                let kind = match chosen
                    .and_then(|answer| fault(input).or(answer.and_then(fault)).map_or(Ok(answer), Err))
                {
                    Ok(answer) if inputs.len() == 1 => {
                        Kind::Case { answer: answer.map(|index| std::mem::take(&mut files[index].path)) }
                    }
                    Ok(answer) => Kind::Case { answer: answer.map(|index| files[index].path.clone()) },
                    Err(cause) => Kind::Fault(cause),
                };
                let File { path, suffix_len, folder, .. } = &mut files[input];
                let path = if inputs.len() == 1 { std::mem::take(path) } else { path.clone() };
                self.found.push(Found { path, suffix_len: *suffix_len, folder: *folder, kind });
            }
        }
    }

    /// The answer of `input`, among files with one key. Anything unclear is said.
    fn choose(
        &mut self,
        files: &[File],
        input: usize,
        inputs: &[usize],
        answers: &[usize],
        shown: &dyn Fn(&Path) -> String,
    ) -> Result<Option<usize>, String> {
        if answers.is_empty() || inputs.len() + answers.len() == 2 {
            return Ok(answers.first().copied());
        }
        let path = |index: usize| &files[index].path;
        let names = |indexes: &[usize]| {
            let mut names: Vec<_> = indexes.iter().map(|&index| shown(path(index))).collect();
            names.sort();
            names.join(" and ")
        };
        let mut answers = answers.to_vec();
        if inputs.len() > 1 {
            // Each input may still have an answer that is plainly its own.
            let is_own = |input: usize, answer: usize| *path(answer) == layout::answer_path(path(input));
            let is_clear = answers
                .iter()
                .all(|&answer| inputs.iter().filter(|&&input| is_own(input, answer)).count() == 1);
            if !is_clear || answers.len() < inputs.len() {
                return Err(format!(
                    "ambiguous: {} could each be the input of {}; rename or remove one",
                    names(inputs),
                    names(&answers)
                ));
            }
            answers.retain(|&answer| is_own(input, answer));
        }
        answers.sort_by_key(|&index| !has_extension(path(index), "ans"));
        match answers[..] {
            [] | [_] => Ok(answers.first().copied()),
            [ans, out] if has_extension(path(ans), "ans") && has_extension(path(out), "out") => {
                self.warnings.push(format!(
                    "{} is the answer, so {} beside it is ignored",
                    shown(path(ans)),
                    shown(path(out))
                ));
                Ok(Some(ans))
            }
            _ => {
                Err(format!("ambiguous: {} could each be its answer; rename or remove one", names(&answers)))
            }
        }
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
