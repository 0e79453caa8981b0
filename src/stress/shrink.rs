//! Makes a failing input small, keeping its verdict and never leaving the valid inputs.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::search::{Bounds, Finding, Search, Setback};
use super::simpler;
use crate::judge::{Event, Worker};
use crate::problems::Deadline;
use crate::text::Blob;

pub const SHRINKING_TIME: Duration = Duration::from_secs(20);
const FURTHER_TIME: Duration = Duration::from_secs(2);
const FURTHER_SEEDS: u64 = 500;
/// Each candidate is a copy, so a larger input would spend the time on copying.
const LARGEST_SHRUNK: u64 = 64 << 20;

/// `bounds` are the seeds that the search had left. Also returns whether shrinking ran out of time.
pub fn smallest(search: &Search, finding: Finding, bounds: Bounds) -> (Finding, bool) {
    let rules = search.rules;
    let can_tell_valid = rules.settings.solution.problem.is_some()
        || rules.validator.is_some()
        || search.format().is_some();
    if can_tell_valid && finding.input.size() <= LARGEST_SHRUNK {
        let deadline = Instant::now() + SHRINKING_TIME;
        let shrinker = Shrinker {
            search,
            worker: Worker::new(search.session),
            deadline,
            tried: HashSet::default(),
        };
        (shrinker.shrink(finding), Instant::now() >= deadline)
    } else {
        (search_further(search, finding, bounds), false)
    }
}

/// Only the generator knows what is valid, so only its inputs are tried.
fn search_further(search: &Search, finding: Finding, bounds: Bounds) -> Finding {
    (search.listener)(Event::Status("looking for a smaller one"));
    let bounds = Bounds {
        count: bounds.count.min(FURTHER_SEEDS),
        deadline: Some(Instant::now() + FURTHER_TIME),
        ..bounds
    };
    let smallest = Mutex::new(finding);
    search.each_seed(bounds, |_, setback| {
        let Setback::Failure(other) = setback else { return true };
        let mut smallest = smallest.lock().unwrap_or_else(PoisonError::into_inner);
        let is_alike =
            other.result.verdict == smallest.result.verdict && other.solution == smallest.solution;
        if is_alike && (other.input.size(), other.seed) < (smallest.input.size(), smallest.seed) {
            *smallest = *other;
        }
        true
    });
    smallest.into_inner().unwrap_or_else(PoisonError::into_inner)
}

struct Shrinker<'a> {
    search: &'a Search<'a>,
    worker: Worker<'a>,
    deadline: Instant,
    tried: HashSet<blake3::Hash>,
}

impl Shrinker<'_> {
    fn has_time(&self) -> bool {
        Instant::now() < self.deadline && !self.search.session.stop.is_requested()
    }

    fn shrink(mut self, mut best: Finding) -> Finding {
        /// On a longer input, a pass goes on from where it last succeeded: the bolder cuts have
        /// just been refused.
        const SHORT: u64 = 1000;
        let mut resume_at = 0;
        while self.has_time() {
            let size = best.input.size();
            (self.search.listener)(Event::Status(&format!("shrinking, now {size} bytes")));
            match self.next_smaller(&best, resume_at) {
                Some((index, smaller)) => {
                    resume_at = if size > SHORT { index } else { 0 };
                    best = smaller;
                }
                None if resume_at > 0 => resume_at = 0,
                None => break,
            }
        }
        best
    }

    /// The first simpler input after the `skipped` ones that fails in the same way, and its index.
    fn next_smaller(&mut self, best: &Finding, skipped: usize) -> Option<(usize, Finding)> {
        let text = String::from_utf8(best.input.bytes().ok()?.into_owned()).ok()?;
        let problem = self.search.rules.settings.solution.problem;
        let parse =
            |input: &Blob| problem.map(|problem| problem.parse(input, &mut Deadline::unlimited()));
        let instance = parse(&best.input).and_then(Result::ok);
        let search = self.search;
        let candidates: Box<dyn Iterator<Item = String>> = match (&instance, search.format()) {
            (Some(instance), _) => instance.simpler(),
            (None, Some(format)) => Box::new(format.simpler(&text)?),
            (None, None) => simpler::of_text(&text),
        };
        for (index, candidate) in candidates.enumerate().skip(skipped) {
            if !self.has_time() {
                break;
            }
            // Each step must gain something, so that shrinking ends.
            if weight(&candidate) >= weight(&text)
                || !self.tried.insert(blake3::hash(candidate.as_bytes()))
            {
                continue;
            }
            let input = Blob::from(candidate);
            if parse(&input).is_some_and(|parsed| parsed.is_err()) {
                continue;
            }
            let outcome =
                self.search.try_input(&mut self.worker, best.seed, input, &[best.solution]);
            if let Err(Setback::Failure(other)) = outcome
                && other.result.verdict == best.result.verdict
            {
                return Some((index, *other));
            }
        }
        None
    }
}

/// Shorter first, then smaller numbers.
fn weight(text: &str) -> (usize, &str) {
    (text.len(), text)
}
