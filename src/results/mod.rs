//! What a run found, as plain data. Every report is made from a [`Report`]. Scores and exit codes
//! are functions of it, so merged shards agree with a whole run.
//!
//! Nothing here is a sentence of gavel's: a [`Reason`], a [`Warning`] or a [`Shortfall`] becomes
//! one only in `report`.

mod budget;
mod case_result;
mod class;
mod excerpt;
mod expectation;
mod group;
mod margins;
mod merge;
mod reason;
mod report;
mod signature;
mod skip_rules;
mod standing;
mod verdict;
mod warning;

pub use budget::DetailBudget;
pub use case_result::{CaseResult, Details, Picture};
pub use class::{DoubtedKey, Identity, leaves_mark_open};
pub use excerpt::{Diff, Excerpt, Gap, Mark};
pub use expectation::{Expectation, Rule, Scope, Stops};
pub use group::{Aggregate, CustomGrade, Grade, Group, Leniency, grade};
pub use margins::Margins;
pub use merge::{merge, read_json};
pub use reason::{Explanation, Helper, HelperRole, Note, Reason, ReasonCode};
pub use report::{Exit, PackageLimit, Report, Shard, Taken, TimeLimitSource};
pub use signature::{Signature, is_report};
pub use skip_rules::{SkipRules, Thoroughness};
pub use standing::{Shortfall, Standing};
pub use verdict::Verdict;
pub use warning::{ForeignTask, Warning};
