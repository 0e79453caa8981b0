//! Runs a solution and an interactor that talk through two pipes, until both have ended.
//!
//! We hold the reading end of both pipes, so neither program gets SIGPIPE. We also hold the
//! solution's writing end, so the interactor sees the end of its input only after a clean exit.
//! Whatever it does otherwise is then its own doing, and no reaction to a crash.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::time::Duration;

use super::launch::{self, Launcher};
use super::system::{self, handle};
use crate::sandbox::dialogue::{Dialogue, Speaker};
use crate::sandbox::job::{Finished, Job, PairFinished, Stream};
use crate::sandbox::policy::Policy;
use crate::stop::Stop;

/// As in problemtools. It decides how far one side can write ahead before both are stuck.
const PIPE_CAPACITY: usize = 1 << 20;
/// How long the interactor may take over what a failed solution had already sent it.
const PATIENCE: Duration = Duration::from_secs(1);

/// Something to wait for.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// The end of its job.
    Job(&'a Launcher),
    Pipe(&'a PipeReader),
}

/// What a pipe holds, seen without reading it.
pub struct PipeState {
    pub has_data: bool,
    pub is_closed: bool,
}

/// One of the two programs.
pub struct Party<'a> {
    pub launcher: &'a mut Launcher,
    pub job: Job,
    pub policy: Option<&'a Policy>,
}

/// `is_accepted` says whether an interactor that has ended so lets the solution run to its own end.
pub fn run_pair(
    solution: Party,
    interactor: Party,
    dialogue: Option<&Dialogue>,
    stop: &Stop,
    is_accepted: impl FnMut(&Finished, &mut Launcher) -> bool,
) -> io::Result<PairFinished> {
    let (questions, mut ask, first_is_large) = system::large_pipe(PIPE_CAPACITY)?;
    let (replies, mut reply, second_is_large) = system::large_pipe(PIPE_CAPACITY)?;
    let had_small_pipes = !first_is_large || !second_is_large;
    // The two take turns, and waking a process on another core costs several times as much.
    let core = launch::current_core();
    std::thread::scope(|scope| {
        if let Some(dialogue) = dialogue {
            ask = dialogue.relay(scope, Speaker::Solution, ask)?;
            reply = dialogue.relay(scope, Speaker::Interactor, reply)?;
        }
        let interactor = Running::start(interactor, questions, &reply, core)?;
        drop(reply);
        let solution = Running::start(solution, replies, &ask, core)?;
        let finished = wait_for_both(solution, interactor, ask, stop, is_accepted)?;
        Ok(PairFinished { had_small_pipes, ..finished })
    })
}

struct Running<'a> {
    launcher: &'a mut Launcher,
    /// The pipe that it reads.
    inbox: PipeReader,
    finished: Option<Finished>,
    /// Something arrived that it never read.
    has_unread: bool,
    is_drained: bool,
}

impl<'a> Running<'a> {
    fn start(
        party: Party<'a>,
        inbox: PipeReader,
        outbox: &PipeWriter,
        core: Option<usize>,
    ) -> io::Result<Self> {
        let job = Job { core, is_piped: true, ..party.job };
        party.launcher.start(job, party.policy, &[handle(&inbox), handle(outbox)])?;
        Ok(Running {
            launcher: party.launcher,
            inbox,
            finished: None,
            has_unread: false,
            is_drained: false,
        })
    }

    /// Ready when there is something for `advance` to do.
    fn source(&self) -> Source<'_> {
        // A drained pipe would always be ready, and an idle launcher never is.
        if self.finished.is_some() && !self.is_drained {
            Source::Pipe(&self.inbox)
        } else {
            Source::Job(self.launcher)
        }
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

/// `questions` is the solution's writing end.
fn wait_for_both(
    mut solution: Running,
    mut interactor: Running,
    questions: PipeWriter,
    stop: &Stop,
    mut is_accepted: impl FnMut(&Finished, &mut Launcher) -> bool,
) -> io::Result<PairFinished> {
    let mut questions = Some(questions);
    let mut interactor_ended_first = false;
    while solution.finished.is_none() || interactor.finished.is_none() {
        let [solution_is_ready, interactor_is_ready] =
            launch::wait_for_either([solution.source(), interactor.source()])?;
        let interactor_ends = interactor_is_ready && interactor.advance(stop)?;
        if interactor_ends
            && solution.finished.is_none()
            && let Some(finished) = &interactor.finished
        {
            interactor_ended_first = true;
            if !is_accepted(finished, interactor.launcher) {
                solution.launcher.cancel()?;
            }
        }
        let solution_ends = solution_is_ready && solution.advance(stop)?;
        if solution_ends && let Some(finished) = &solution.finished {
            interactor_ended_first |= system::peek(&solution.inbox).is_closed;
            // A crash may be its reply to a rejection, and a wait may be the interactor's fault.
            let has_crashed = finished.stopped_by.is_none();
            let was_waiting = finished.blocked_on == Some(Stream::Stdin);
            if finished.is_clean() {
                questions.take();
            } else if has_crashed || was_waiting || interactor_ended_first {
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
    let has_unread = solution.has_unread || system::peek(&solution.inbox).has_data;
    let is_unheard = interactor.has_unread || system::peek(&interactor.inbox).has_data;
    let (Some(mut solution), Some(mut interactor)) = (solution.finished, interactor.finished)
    else {
        unreachable!("the loop ends when both have")
    };
    if !launch::SEES_WAITS {
        // A side that has something to read is not waiting for that. If both have, both are stuck writing.
        if has_unread {
            solution.blocked_on = solution.blocked_on.and(is_unheard.then_some(Stream::Stdout));
        }
        interactor.blocked_on.take_if(|_| is_unheard);
    }
    let both_wait =
        [&solution, &interactor].iter().all(|side| side.blocked_on == Some(Stream::Stdin));
    let is_deadlock = both_wait && solution.was_still && !has_unread;
    Ok(PairFinished {
        solution,
        interactor,
        interactor_ended_first,
        is_deadlock,
        had_small_pipes: false,
    })
}
