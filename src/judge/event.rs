//! What a run tells whoever shows its progress.

use crate::results::{CaseResult, Report};

pub enum Event<'a> {
    /// What is going on before there are results.
    Status(&'a str),
    /// One more task is done, in any order.
    Progress,
    /// The next result in report order.
    Result(&'a CaseResult),
    /// One of several packages has ended. The report holds only its results.
    Package(&'a Report),
}

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);
