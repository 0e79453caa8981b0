//! What failed in this folder before, for `--failed` and `--watch`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::program::Cache;
use crate::results::{Report, Verdict};
use crate::settings::Assignment;
use crate::suite::Case;

/// What a bare `--failed` replays. It may hold secrets, so only the user can read its file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct LastRun {
    pub paths: Vec<OsString>,
    pub flags: Vec<Assignment>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Failures {
    pub last_run: LastRun,
    /// For each case, the solutions that failed it. `None` is a built-in solver.
    cases: BTreeMap<String, BTreeSet<Option<String>>>,
}

impl LastRun {
    /// Keeps the flags that say what to judge and how, and those that hide cases.
    pub fn new(paths: Vec<OsString>, typed: &[Assignment]) -> LastRun {
        let is_kept = |flag: &&Assignment| {
            flag.bears_on_verdicts()
                || matches!(&*flag.key, "jobs" | "filter" | "fail-fast" | "hide")
        };
        LastRun {
            paths,
            flags: typed.iter().filter(is_kept).filter_map(with_current_value).collect(),
        }
    }
}

/// Gives `--env NAME` the value that it has now. `None` if that passes nothing.
fn with_current_value(flag: &Assignment) -> Option<Assignment> {
    let mut flag = flag.clone();
    if flag.key == "env" && !flag.values[0].as_encoded_bytes().contains(&b'=') {
        let value = std::env::var_os(&flag.values[0])?;
        if value.to_str().is_some() {
            flag.values[0].extend(["=".as_ref(), &*value]);
        }
    }
    Some(flag)
}

impl Failures {
    pub fn load() -> Failures {
        let bytes = || Cache::open().ok()?.last_run_in(&std::env::current_dir().ok()?);
        bytes().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default()
    }

    pub fn has(&self, solution: Option<&str>, case: &Case) -> bool {
        let mut failed_by = self.cases.get(&*case.name).into_iter().flatten();
        failed_by.any(|failed| failed.as_deref() == solution)
    }

    pub fn has_case(&self, case: &Case) -> bool {
        self.cases.contains_key(&*case.name)
    }

    /// A case that was not run keeps what is known of it.
    pub fn update(mut self, report: &Report, last_run: LastRun) {
        for (standing, results) in report.rows() {
            for result in results.iter().filter(|result| result.verdict != Verdict::Skip) {
                let solution = (!result.built_in).then_some(&*result.solution);
                if standing.is_surprised_by(result.verdict) {
                    self.cases
                        .entry(result.case.to_string())
                        .or_default()
                        .insert(solution.map(str::to_owned));
                } else if let Some(failed_by) = self.cases.get_mut(&*result.case) {
                    failed_by.retain(|failed| failed.as_deref() != solution);
                }
            }
        }
        self.cases.retain(|_, solutions| !solutions.is_empty());
        self.last_run = last_run;
        if let (Ok(cache), Ok(folder), Ok(bytes)) =
            (Cache::open(), std::env::current_dir(), postcard::to_stdvec(&self))
        {
            cache.set_last_run_in(&folder, &bytes);
        }
    }
}
