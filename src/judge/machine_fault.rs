//! A failure that the machine may have caused is a JE, never the solution's.

use bstr::ByteSlice;

use crate::check::Ruling;
use crate::results::{Reason, Verdict};
use crate::sandbox::Resource::*;
use crate::sandbox::{Finished, Limits, Shortage, Status};

/// `uses_files` says that the solution is meant to write its output to a file.
pub(super) fn excuse(ruling: &mut Ruling, finished: &Finished, limits: &Limits, uses_files: bool) {
    // Whatever the machine allows, such a run has passed its own limits.
    if finished.stopped_by.is_some() || finished.memory > limits.memory {
        return;
    }
    let stderr = finished.stderr.to_ascii_lowercase();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| stderr.contains_str(sign));
    let needed_space = |shortage: &Shortage| {
        uses_files || finished.left_files || shortage.leaves_no_room() || mentions(&["space"])
    };
    let of_space = || Shortage::of_space().filter(needed_space);
    // A shell passes on its child's signal as an exit code above 128.
    let was_killed = !matches!(finished.status, Status::Exited(..128));
    let shortage = match ruling.verdict {
        Verdict::Re if was_killed || mentions(&["stack", "recursion", "limit", "too large"]) => {
            Shortage::of_any(&[Stack, AddressSpace, Data, CpuTime, FileSize], limits)
                .or_else(of_space)
        }
        Verdict::Re => Shortage::of_any(&[AddressSpace, Data], limits).or_else(of_space),
        Verdict::Mle => Shortage::of_any(&[AddressSpace, Data], limits),
        Verdict::Ole => Shortage::of_any(&[FileSize], limits),
        // Few programs check that a write succeeded.
        Verdict::Wa | Verdict::Pe | Verdict::Pc => of_space(),
        _ => None,
    };
    if let Some(shortage) = shortage {
        let why = Box::new(std::mem::take(&mut ruling.explanation));
        *ruling = Ruling::judge_error(Reason::Shortage { shortage, verdict: ruling.verdict, why });
    }
}
