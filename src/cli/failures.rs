//! What failed in this folder before, for `--failed` and `--watch`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use super::typed::Flag;
use crate::program::Cache;
use crate::results::{Report, Verdict};
use crate::suite::Case;

/// What a bare `--failed` replays. It may hold secrets, so only the user can read its file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct LastRun {
    pub paths: Vec<OsString>,
    pub flags: Vec<Flag>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Failures {
    pub last_run: LastRun,
    /// For each case, the solutions that failed it.
    cases: BTreeMap<String, BTreeSet<String>>,
}

impl Failures {
    pub fn load() -> Failures {
        let bytes = || Cache::open().ok()?.memory_of(&std::env::current_dir().ok()?);
        bytes().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default()
    }

    /// A built-in solver that is chosen by format has no name before it runs.
    pub fn has(&self, solution: &str, case: &Case) -> bool {
        self.cases
            .get(&*case.name)
            .is_some_and(|solutions| solution == "built-in" || solutions.contains(solution))
    }

    pub fn has_case(&self, case: &Case) -> bool {
        self.cases.contains_key(&*case.name)
    }

    /// A case that was not run keeps what is known of it.
    pub fn update(mut self, report: &Report, last_run: LastRun) {
        for (standing, results) in report.rows() {
            for result in results.iter().filter(|result| result.verdict != Verdict::Skip) {
                if let Some(solutions) = self.cases.get_mut(&*result.case) {
                    solutions.retain(|solution| {
                        **solution != *result.solution && solution != "built-in"
                    });
                }
                if standing.is_surprised_by(result.verdict) {
                    self.cases
                        .entry(result.case.to_string())
                        .or_default()
                        .insert(result.solution.to_string());
                }
            }
        }
        self.cases.retain(|_, solutions| !solutions.is_empty());
        self.last_run = last_run;
        if let (Ok(cache), Ok(folder), Ok(bytes)) =
            (Cache::open(), std::env::current_dir(), postcard::to_stdvec(&self))
        {
            cache.remember(&folder, &bytes);
        }
    }
}
