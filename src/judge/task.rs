//! One solution on one case, before it is judged.

use crate::problems::Problem;
use crate::suite::{Case, CaseKind, ProgramId, Suite};

#[derive(Clone, Copy, Debug)]
pub struct Task {
    /// An index into the suite's cases.
    pub case: usize,
    /// `None` is a built-in solver.
    pub solution: Option<ProgramId>,
    /// The place in the whole run.
    pub order: usize,
}

impl Task {
    pub fn case<'a>(&self, suite: &'a Suite) -> &'a Case {
        &suite.cases[self.case]
    }

    /// `None` for a built-in solver.
    pub fn program_name<'a>(&self, suite: &'a Suite) -> Option<&'a str> {
        self.solution.map(|id| &*suite.programs[id].name)
    }

    /// As reports show it. A built-in solver that the input's format chooses has no name until
    /// then.
    pub fn solution_name<'a>(&self, suite: &'a Suite) -> &'a str {
        let case = self.case(suite);
        let built_in = || match (&case.kind, suite.package_of(case)) {
            (CaseKind::ForValidators(_), Some(package)) => &*package.validators_row,
            (CaseKind::UnreadPackage, _) => &*case.name,
            _ => case.problem().map_or("built-in", Problem::name),
        };
        self.program_name(suite).unwrap_or_else(built_in)
    }
}
