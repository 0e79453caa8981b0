//! What failed in this folder before, for `--failed` and `--watch`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::program::Cache;
use crate::results::{ReasonCode, Report, Verdict};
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
    /// Those of `cases` that were hidden when they were last judged.
    hidden: BTreeSet<String>,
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

    pub fn was_hidden(&self, case: &Case) -> bool {
        self.hidden.contains(&*case.name)
    }

    /// A case that is not in `report` keeps what is known of it.
    pub fn update(mut self, report: &Report, last_run: LastRun) {
        for (standing, results) in report.rows() {
            for result in results {
                let solution = (!result.built_in).then_some(&*result.solution);
                // A package's submissions are meant to lose groups, and may lack their language.
                let may_be_skipped =
                    standing.expected.is_some() && result.reason != Some(ReasonCode::FailFast);
                let has_not_passed = match result.verdict {
                    Verdict::Skip if may_be_skipped => continue,
                    Verdict::Skip => true,
                    _ => standing.is_surprised_by(result),
                };
                if result.hidden {
                    self.hidden.insert(result.case.to_string());
                } else {
                    self.hidden.remove(&*result.case);
                }
                if has_not_passed {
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
        self.hidden.retain(|case| self.cases.contains_key(case));
        self.last_run = last_run;
        if let (Ok(cache), Ok(folder), Ok(bytes)) =
            (Cache::open(), std::env::current_dir(), postcard::to_stdvec(&self))
        {
            cache.set_last_run_in(&folder, &bytes);
        }
    }
}
