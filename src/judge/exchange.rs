//! Keeps a solution and an interactor going until both have ended.
//!
//! We hold the reading end of both pipes, so neither program gets SIGPIPE. We also hold the
//! solution's writing end, so the interactor sees the end of its input only after a clean exit.
//! Whatever it does otherwise is then its own doing, and no reaction to a crash.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::sandbox::{Finished, Launcher, Stream, has_no_writer};
use crate::stop::Stop;

/// How long the interactor may take over what a failed solution had already sent it.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };

/// One of the two programs, with the pipe that it reads.
pub(super) struct Party<'a> {
    launcher: &'a mut Launcher,
    inbox: PipeReader,
    finished: Option<Finished>,
    /// Something arrived that it never read.
    has_unread: bool,
    is_drained: bool,
}

pub(super) struct Ending {
    pub solution: Finished,
    pub interactor: Finished,
    /// The interactor had ended, or closed its output, by the time that the solution ended.
    pub interactor_left_first: bool,
    /// Each waited to read, with nothing on its way.
    pub is_deadlock: bool,
}

impl<'a> Party<'a> {
    pub fn new(launcher: &'a mut Launcher, inbox: PipeReader) -> Self {
        Party { launcher, inbox, finished: None, has_unread: false, is_drained: false }
    }

    /// Readable when there is something for `advance` to do.
    fn source(&self) -> BorrowedFd<'_> {
        if self.finished.is_some() { self.inbox.as_fd() } else { self.launcher.as_fd() }
    }

    /// Returns whether the program has just ended.
    fn advance(&mut self, stop: &Stop) -> io::Result<bool> {
        if self.finished.is_none() {
            self.finished = Some(self.launcher.wait(stop)?);
            return Ok(true);
        }
        // What is sent to a program that has ended is thrown away, so the sender never blocks.
        let count = self.inbox.read(&mut [0; 1 << 16])?;
        self.is_drained = count == 0;
        self.has_unread |= count > 0;
        Ok(false)
    }
}

/// `questions` is the solution's writing end. `lets_it_finish` says whether, after the interactor
/// has ended so, the solution should still run to its own end.
pub(super) fn wait_for_both(
    mut solution: Party,
    mut interactor: Party,
    questions: PipeWriter,
    stop: &Stop,
    mut lets_it_finish: impl FnMut(&Finished, &mut Launcher) -> bool,
) -> io::Result<Ending> {
    let mut questions = Some(questions);
    let mut interactor_left_first = false;
    while solution.finished.is_none() || interactor.finished.is_none() {
        let [solution_is_ready, interactor_is_ready] = wait_for_either([&solution, &interactor])?;
        if interactor_is_ready
            && interactor.advance(stop)?
            && let (Some(finished), None) = (&interactor.finished, &solution.finished)
        {
            interactor_left_first = true;
            if !lets_it_finish(finished, interactor.launcher) {
                solution.launcher.cancel()?;
            }
        }
        if solution_is_ready
            && solution.advance(stop)?
            && let Some(finished) = &solution.finished
        {
            interactor_left_first |= has_no_writer(&solution.inbox);
            let may_have_caused_it =
                finished.stopped_by.is_none() || finished.blocked_on == Some(Stream::Stdin);
            if finished.is_clean() {
                questions.take();
            } else if may_have_caused_it || interactor_left_first {
                interactor.launcher.stop_when_idle(PATIENCE)?;
            } else {
                interactor.launcher.cancel()?;
            }
        }
        if stop.is_requested() {
            solution.launcher.cancel()?;
            interactor.launcher.cancel()?;
        }
    }
    let has_unread = solution.has_unread || rustix::io::ioctl_fionread(&solution.inbox)? > 0;
    let (Some(solution), Some(interactor)) = (solution.finished, interactor.finished) else {
        unreachable!("the loop ends when both have")
    };
    let both_wait =
        [&solution, &interactor].iter().all(|finished| finished.blocked_on == Some(Stream::Stdin));
    let is_deadlock = both_wait && solution.was_still && !has_unread;
    Ok(Ending { solution, interactor, interactor_left_first, is_deadlock })
}

fn wait_for_either(parties: [&Party; 2]) -> io::Result<[bool; 2]> {
    // A drained pipe would always be ready, and its launcher never is.
    let mut waiting = parties.map(|party| {
        PollFd::from_borrowed_fd(
            if party.is_drained { party.launcher.as_fd() } else { party.source() },
            PollFlags::IN,
        )
    });
    rustix::io::retry_on_intr(|| poll(&mut waiting, Some(&TICK)))?;
    Ok(waiting.map(|source| !source.revents().is_empty()))
}
