//! When a program starts warm, and when the result of a warm run stands.
//!
//! A warm run has the real limits, and its failure stands like any other. It only saves the
//! program's start-up, so only a pass that start-up could have cost is confirmed cold.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::limits::SolutionLimits;
use crate::program::Program;
use crate::sandbox::Finished;
use crate::text::Size;

/// Each cold start has a hash seed and an address layout of its own. A program that depends on
/// them gets this many chances to show it, however small the suite.
const FIRST_COLD_RUNS: usize = 16;
/// Starts are warm once this many runs in a row were quick and did not fail.
const QUICK_STREAK: usize = 2;
/// Half of each limit must leave room for what a cold start adds.
const LEAST_TIME_LIMIT: Duration = Duration::from_millis(400);
const LEAST_MEMORY_LIMIT: Size = Size::mib(128);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Warm,
    Cold,
}

/// What one program's runs so far say about how to start the next.
#[derive(Default)]
pub(super) struct WarmPolicy {
    runs: AtomicUsize,
    quick_streak: AtomicUsize,
}

impl WarmPolicy {
    pub fn next_start(&self, program: &Program, limits: &SolutionLimits) -> Start {
        let is_past_first_runs = self.runs.fetch_add(1, Ordering::Relaxed) >= FIRST_COLD_RUNS;
        let is_quick = self.quick_streak.load(Ordering::Relaxed) >= QUICK_STREAK;
        let has_room = limits.time >= LEAST_TIME_LIMIT && limits.hard.memory >= LEAST_MEMORY_LIMIT;
        if program.warm_start.is_some() && is_past_first_runs && is_quick && has_room {
            Start::Warm
        } else {
            Start::Cold
        }
    }

    pub fn note_run(&self, program: &Program, finished: &Finished, limits: &SolutionLimits) {
        let is_quick =
            program.warm_start.as_ref().is_some_and(|warm| finished.cpu <= warm.longest_case);
        if is_quick && is_far_from_limits(finished, limits) {
            self.quick_streak.fetch_add(1, Ordering::Relaxed);
        } else {
            self.break_streak();
        }
    }

    pub fn break_streak(&self) {
        self.quick_streak.store(0, Ordering::Relaxed);
    }
}

/// Whether the run would have kept to its limits after a cold start too.
pub(super) fn is_far_from_limits(finished: &Finished, limits: &SolutionLimits) -> bool {
    let has_time = finished.cpu <= limits.time / 4 && finished.wall <= limits.hard.wall / 2;
    has_time && finished.memory.bytes() <= limits.hard.memory.bytes() / 2
}
