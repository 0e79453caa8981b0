//! Makes a failing input small, keeping its verdict and never leaving the valid inputs.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::search::{Bounds, Finding, Found, Search};
use super::simpler;
use crate::judge::{Event, Worker};
use crate::problems::Pace;
use crate::text::Blob;

const SHRINKING_TIME: Duration = Duration::from_secs(20);
const FURTHER_TIME: Duration = Duration::from_secs(2);
const FURTHER_SEEDS: u64 = 500;
/// Each candidate is a copy, so a larger input would spend the time on copying.
const LARGEST_SHRUNK: u64 = 64 << 20;

impl Search<'_> {
    /// `bounds` are the seeds that the search had left.
    pub fn smallest(&self, finding: Finding, bounds: Bounds) -> Finding {
        let can_tell_valid = self.rules.problem.is_some() || self.rules.validator.is_some();
        if can_tell_valid && finding.input.size() <= LARGEST_SHRUNK {
            self.shrink(finding)
        } else {
            self.search_further(finding, bounds)
        }
    }

    /// Only the generator knows what is valid, so only its inputs are tried.
    fn search_further(&self, finding: Finding, bounds: Bounds) -> Finding {
        (self.listener)(Event::Status("looking for a smaller one"));
        let (verdict, solution) = (finding.result.verdict, finding.solution);
        let smallest = Mutex::new(finding);
        self.each_seed(
            Bounds {
                count: bounds.count.min(FURTHER_SEEDS),
                deadline: Some(Instant::now() + FURTHER_TIME),
                ..bounds
            },
            |_, found| {
                let mut smallest = smallest.lock().unwrap_or_else(PoisonError::into_inner);
                if let Found::Failure(other) = found
                    && (other.result.verdict, other.solution) == (verdict, solution)
                    && (other.input.size(), other.seed) < (smallest.input.size(), smallest.seed)
                {
                    *smallest = *other;
                }
                true
            },
        );
        smallest.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn shrink(&self, mut best: Finding) -> Finding {
        let deadline = Instant::now() + SHRINKING_TIME;
        let has_time = || Instant::now() < deadline && !self.stop.is_requested();
        let (mut worker, mut tried) = (Worker::new(self.judge), HashSet::default());
        // A pass goes on from where it last succeeded: the bolder cuts have just been refused.
        let mut resume_at = 0;
        while has_time() {
            (self.listener)(Event::Status(&format!("shrinking, now {} bytes", best.input.size())));
            let Some(text) = best
                .input
                .bytes()
                .ok()
                .and_then(|bytes| String::from_utf8(bytes.into_owned()).ok())
            else {
                break;
            };
            let parse = |input: &Blob| {
                self.rules.problem.map(|problem| problem.parse(input, &mut Pace::unlimited()))
            };
            let instance = parse(&best.input).and_then(Result::ok);
            let candidates = instance
                .as_ref()
                .map_or_else(|| simpler::of_text(&text), |instance| instance.simpler());
            let smaller = candidates
                .enumerate()
                .skip(resume_at)
                .take_while(|_| has_time())
                .find_map(|(index, candidate)| {
                    // Each step must gain something, so that shrinking ends.
                    let is_new = weight(&candidate) < weight(&text)
                        && tried.insert(blake3::hash(candidate.as_bytes()));
                    let input = Some(Blob::from(candidate)).filter(|input| {
                        is_new && parse(input).is_none_or(|parsed| parsed.is_ok())
                    })?;
                    match self.try_input(&mut worker, best.seed, input, &[best.solution]) {
                        Found::Failure(other) if other.result.verdict == best.result.verdict => {
                            Some((index, *other))
                        }
                        _ => None,
                    }
                });
            match smaller {
                Some((index, other)) => {
                    (resume_at, best) = (if text.len() > 1000 { index } else { 0 }, other)
                }
                None if resume_at > 0 => resume_at = 0,
                None => break,
            }
        }
        best
    }
}

/// Shorter first, then smaller numbers.
fn weight(text: &str) -> (usize, &str) {
    (text.len(), text)
}
