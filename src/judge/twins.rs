//! Cases on which a submission need run only once. Olympiads repeat their cases across groups.
//!
//! Only the run is shared. Each twin has its output checked and scored by its own rules.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use foldhash::HashMap;
use rayon::prelude::*;
use tempfile::{NamedTempFile, TempPath};

use super::trial::Attempt;
use crate::check::Ruling;
use crate::results::{Details, Verdict};
use crate::sandbox::Finished;
use crate::suite::{Case, CaseKind, ProgramId, Suite};
use crate::text::Blob;

/// The run on the first twin, once there is one. Its lock is held while that run lasts.
pub(super) type SharedRun = Arc<Mutex<Option<SavedRun>>>;

pub(super) struct SavedRun {
    ruling: Ruling,
    finished: Finished,
    output: Option<SavedOutput>,
    details: Details,
}

enum SavedOutput {
    Small(Vec<u8>),
    Large(TempPath),
}

#[derive(Default)]
pub(super) struct Twins {
    /// For each case that has twins, the first of them.
    first: HashMap<usize, usize>,
    runs: Mutex<HashMap<(ProgramId, usize, Duration), SharedRun>>,
}

impl Twins {
    /// Only cases whose inputs have the same size are read.
    pub fn among(suite: &Suite) -> Twins {
        let mut by_size: HashMap<(Option<usize>, u64), Vec<usize>> = HashMap::default();
        for (index, case) in suite.cases.iter().enumerate() {
            let has_submissions =
                case.rules.solutions.first().is_some_and(|&id| suite.expectation_of(id).is_some());
            if has_submissions
                && matches!(case.kind, CaseKind::Test)
                && case.error.is_none()
                && case.attachments.is_empty()
            {
                by_size.entry((case.rules.package, size(&case.input))).or_default().push(index);
            }
        }
        let alike = Vec::from_iter(by_size.into_values().filter(|cases| cases.len() > 1).flatten());
        let identities: Vec<_> =
            alike.par_iter().map(|&index| identity(&suite.cases[index]).ok()).collect();
        let mut classes: HashMap<blake3::Hash, Vec<usize>> = HashMap::default();
        for (index, identity) in alike.into_iter().zip(identities) {
            identity
                .into_iter()
                .for_each(|identity| classes.entry(identity).or_default().push(index));
        }
        let twins = classes.values().filter(|class| class.len() > 1);
        let first = twins.flat_map(|class| class.iter().map(|&index| (index, class[0])));
        Twins { first: first.collect(), runs: Mutex::default() }
    }

    /// `None` if the case has no twin.
    pub fn run_of(
        &self,
        solution: ProgramId,
        case: usize,
        time_limit: Duration,
    ) -> Option<SharedRun> {
        let first = *self.first.get(&case)?;
        let mut runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        Some(runs.entry((solution, first, time_limit)).or_default().clone())
    }

    /// Frees the outputs of a solution that has no cases left.
    pub fn forget(&self, solution: ProgramId) {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner).retain(|key, _| key.0 != solution);
    }
}

fn size(file: &Path) -> u64 {
    file.metadata().map_or(0, |file| file.len())
}

/// Covers all that bears on a run. A checker that gives the solution its input is a part of it.
fn identity(case: &Case) -> io::Result<blake3::Hash> {
    let rules = &case.rules;
    let mut digest = blake3::Hasher::new();
    let output_limit = rules.output_limit(case.answer.as_deref().map_or(0, size));
    digest.update(
        format!(
            "{:?}",
            (rules.package, &rules.arguments.solution, output_limit, size(&case.input))
        )
        .as_bytes(),
    );
    Blob::open(&case.input)?.write_to(&mut digest)?;
    if rules.interactor.is_some() || rules.passes > 1 {
        digest.update(format!("{:?}", rules.arguments.checker).as_bytes());
        Blob::open(case.answer.as_ref().ok_or(io::ErrorKind::NotFound)?)?.write_to(&mut digest)?;
    }
    Ok(digest.finalize())
}

impl SavedRun {
    /// `None` for a run that says nothing of the solution, or that cannot be kept in `folder`.
    pub fn of(attempt: &Attempt, folder: &Path) -> Option<SavedRun> {
        let ruling = attempt
            .unchecked
            .clone()
            .filter(|ruling| !matches!(ruling.verdict, Verdict::Skip | Verdict::Je))?;
        let output = match &attempt.output {
            None => None,
            Some(Blob::Memory(bytes)) => Some(SavedOutput::Small(bytes.clone())),
            Some(large) => {
                let file = NamedTempFile::new_in(folder).ok()?;
                large.write_to(&file).ok()?;
                Some(SavedOutput::Large(file.into_temp_path()))
            }
        };
        let details = Details { diff: None, ..attempt.details.clone() };
        Some(SavedRun { ruling, finished: attempt.finished.clone()?, output, details })
    }

    /// As if the run had just ended.
    pub fn replay(&self) -> io::Result<Attempt> {
        let output = match &self.output {
            None => None,
            Some(SavedOutput::Small(bytes)) => Some(Blob::Memory(bytes.clone())),
            Some(SavedOutput::Large(path)) => Some(Blob::open(path)?),
        };
        Ok(Attempt {
            cpu: Some(self.finished.cpu),
            wall: Some(self.finished.wall),
            finished: Some(self.finished.clone()),
            output,
            details: self.details.clone(),
            ..self.ruling.clone().into()
        })
    }
}
