//! A failure that the machine may have caused is a JE, never the solution's.

use bstr::ByteSlice;

use crate::check::Ruling;
use crate::results::{Reason, Verdict};
use crate::sandbox::Resource::*;
use crate::sandbox::{Finished, Limits, Shortage, Status};
use crate::text::Size;

/// Runtimes and threads reserve address space that they never touch: up to about this much.
const RESERVED: Size = Size::mib(64 << 10);

/// `uses_files` says that the solution is meant to write its output to a file.
pub(super) fn excuse(ruling: &mut Ruling, finished: &Finished, limits: &Limits, uses_files: bool) {
    if !ruling.verdict.is_failure() {
        return;
    }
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
    let of = |resources: &[_]| Shortage::of_any(resources, limits);
    let of_reserve = || Shortage::of_any(&[AddressSpace], &Limits { memory: RESERVED, ..*limits });
    let shortage = match ruling.verdict {
        Verdict::Re => {
            let mut suspects = vec![AddressSpace, Data];
            if was_killed || mentions(&["stack", "recursion", "limit", "too large"]) {
                suspects = vec![Stack, AddressSpace, Data, CpuTime, FileSize];
            }
            if mentions(&["open files"]) {
                suspects.push(OpenFiles);
            }
            let was_refused_memory =
                mentions(&["memory", "reserve", "allocate", "new thread", "native thread"]);
            of(&suspects).or_else(|| was_refused_memory.then(of_reserve)?).or_else(of_space)
        }
        Verdict::Mle => of(&[AddressSpace, Data]).or_else(of_reserve),
        Verdict::Ole => of(&[FileSize]),
        // Few programs check that a write or an allocation succeeded.
        Verdict::Wa | Verdict::Pe | Verdict::Pc => {
            of(&[AddressSpace, Data, FileSize]).or_else(of_space)
        }
        _ => None,
    };
    if let Some(shortage) = shortage {
        make_judge_error(ruling, shortage);
    }
}

/// For the ruling of a checker that writes its score to a file. On a full disk, it may have failed
/// to write a low one.
pub(super) fn doubt_a_pass(ruling: &mut Ruling) {
    if ruling.verdict == Verdict::Ac
        && let Some(shortage) = Shortage::of_space().filter(Shortage::leaves_no_room)
    {
        make_judge_error(ruling, shortage);
    }
}

fn make_judge_error(ruling: &mut Ruling, shortage: Shortage) {
    let why = Box::new(std::mem::take(&mut ruling.explanation));
    *ruling = Ruling::judge_error(Reason::Shortage { shortage, verdict: ruling.verdict, why });
}
