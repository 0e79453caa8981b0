//! The twelve verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    Wa,
    Pe,
    Pc,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Na,
    Je,
    /// The default, so that a result nobody filled in does not pass.
    #[default]
    Skip,
}

impl Verdict {
    pub fn code(self) -> &'static str {
        self.names().0
    }

    pub fn meaning(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Verdict::Ac => ("AC", "accepted"),
            Verdict::Wa => ("WA", "wrong answer"),
            Verdict::Pe => ("PE", "presentation error"),
            Verdict::Pc => ("PC", "partly correct"),
            Verdict::Tle => ("TLE", "time limit exceeded"),
            Verdict::Mle => ("MLE", "memory limit exceeded"),
            Verdict::Ole => ("OLE", "output limit exceeded"),
            Verdict::Re => ("RE", "run-time error"),
            Verdict::Ce => ("CE", "compile error"),
            Verdict::Na => ("NA", "no answer"),
            Verdict::Je => ("JE", "judge error"),
            Verdict::Skip => ("SKIP", "not run"),
        }
    }

    /// The solution's own fault.
    pub fn is_failure(self) -> bool {
        !matches!(self, Verdict::Ac | Verdict::Skip) && !self.is_unjudged()
    }

    pub fn is_unjudged(self) -> bool {
        matches!(self, Verdict::Na | Verdict::Je)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.code())
    }
}
