//! Notices a generator that does not go by its seed.

use std::time::{Duration, Instant};

use super::search::{Generator, Search};
use crate::judge::Worker;

/// A generator of two possible inputs gives this many equal ones less than once in a million.
const SEEDS_TRIED: u64 = 20;
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub enum SeedFault {
    AlwaysTheSame,
    NotRepeatable,
}

/// What a seed gave before the search. A generator that goes by the clock gives another after it.
pub struct SeedProbe {
    seed: u64,
    before: blake3::Hash,
}

impl SeedProbe {
    pub fn take(search: &Search, seed: u64) -> Option<SeedProbe> {
        let Generator::Program { .. } = search.generator else { return None };
        let before = digest(search, &mut Worker::new(search.session), seed)?;
        Some(SeedProbe { seed, before })
    }

    pub fn fault(&self, search: &Search) -> Option<SeedFault> {
        let worker = &mut Worker::new(search.session);
        if digest(search, worker, self.seed)? != self.before {
            return Some(SeedFault::NotRepeatable);
        }
        let started = Instant::now();
        for step in (1..=SEEDS_TRIED).take_while(|&step| step <= 2 || started.elapsed() < PATIENCE)
        {
            if digest(search, worker, self.seed.wrapping_add(step))? != self.before {
                return None;
            }
        }
        Some(SeedFault::AlwaysTheSame)
    }
}

fn digest(search: &Search, worker: &mut Worker, seed: u64) -> Option<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    search.generate(worker, seed).ok()?.write_to(&mut hasher).ok()?;
    Some(hasher.finalize())
}
