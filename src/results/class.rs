//! What only the results of a class have.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::case_result::CaseResult;
use super::reason::ReasonCode;
use super::standing::tidy;
use super::verdict::Verdict;

/// Two students may well make the same mistake.
const FEWEST_AGREEING: usize = 3;

/// Who a student is, as far as the names of the files tell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    pub id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExerciseScore {
    pub name: Arc<str>,
    /// `None` if it needs a look.
    pub score: Option<f64>,
    pub max_score: Option<f64>,
}

/// A case on which most of the class gives one answer, and not the expected one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DoubtedKey {
    pub case: Arc<str>,
    pub agreeing: usize,
    /// How many students' programs ran on it.
    pub students: usize,
}

/// Whether a result leaves its student's mark open. That is not a mark of zero.
pub fn leaves_mark_open(result: &CaseResult) -> bool {
    result.verdict.is_unjudged() || result.reason == Some(ReasonCode::Interrupted)
}

/// `score_of` gives the score and the highest score of some of a student's results.
pub(super) fn exercise_scores(
    results: &[&CaseResult],
    score_of: impl Fn(&[&CaseResult]) -> (Option<f64>, Option<f64>),
) -> Vec<ExerciseScore> {
    let mut names = Vec::new();
    for name in results.iter().filter_map(|result| result.exercise.as_ref()) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let scored = |name: &Arc<str>| {
        let own = Vec::from_iter(
            results.iter().copied().filter(|result| result.exercise.as_ref() == Some(name)),
        );
        let (score, max_score) = score_of(&own);
        let is_open = own.iter().any(|result| leaves_mark_open(result));
        ExerciseScore { name: name.clone(), score: score.filter(|_| !is_open).map(tidy), max_score }
    };
    names.into_iter().map(scored).collect()
}

pub(super) fn doubted_keys(results: &[CaseResult]) -> Vec<DoubtedKey> {
    let mut ran: HashMap<&str, usize> = HashMap::default();
    let mut outputs: HashMap<(&Arc<str>, u32), usize> = HashMap::default();
    for result in
        results.iter().filter(|result| result.cpu.is_some() && result.verdict != Verdict::Je)
    {
        *ran.entry(&result.case).or_default() += 1;
        result
            .output_digest
            .into_iter()
            .for_each(|digest| *outputs.entry((&result.case, digest)).or_default() += 1);
    }
    let all = outputs.into_iter().map(|((case, _), agreeing)| DoubtedKey {
        case: case.clone(),
        agreeing,
        students: ran[&**case],
    });
    let mut doubted = Vec::from_iter(
        all.filter(|key| key.agreeing >= FEWEST_AGREEING && 2 * key.agreeing > key.students),
    );
    doubted.sort_by_cached_key(|key| crate::text::natural_key(key.case.as_bytes()));
    doubted
}
