//! What a run found, as plain data. [`Report`] is the JSON format, and every other report is made
//! from it. Scores and exit codes are functions of it, so merged shards agree with a whole run.

mod case_result;
mod expectation;
mod gate;
mod group;
mod merge;
mod report;
mod standing;
mod verdict;

pub use case_result::{CaseResult, Details, Diff, Excerpt, Picture};
pub use expectation::Expectation;
pub use gate::Gate;
pub use group::{Aggregate, Group, Leniency};
pub use merge::merge;
pub use report::{DetailBudget, Exit, PackageLimit, Report, Shard};
pub use standing::Standing;
pub use verdict::Verdict;
