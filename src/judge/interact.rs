//! Runs a solution against an interactor, and decides who failed.
//!
//! We hold every end of both pipes. So neither program gets SIGPIPE, and neither sees the end of
//! its input until we know that the other has ended, which makes "who ended first" reliable.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::sync::Mutex;
use std::thread::Scope;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::blame::Allowance;
use super::execute::Seat;
use super::tools::{OUTPUT, tool_limits};
use super::trial::{Attempt, Trial, Worker};
use crate::check::Ruling;
use crate::program::Program;
use crate::results::{Excerpt, Verdict};
use crate::sandbox::{Finished, Job, Launcher, Limit, Limits};
use crate::stop::Stop;
use crate::text::{Blob, show_duration, visible_lines};

/// After a crash, the interactor gets this long to reject what it has already read. It may have
/// told the solution so, and the crash may be the solution's reply.
const GRACE: Duration = Duration::from_millis(100);
/// An interactor that was waiting to read ends within this, once its input does.
const PROMPTLY: Duration = Duration::from_secs(2);
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
const DIALOGUE_BYTES: usize = 16 << 10;
const DIALOGUE_LINES: usize = 200;

/// One of the two programs, with the pipe that it reads.
struct Party<'a> {
    launcher: &'a mut Launcher,
    inbox: PipeReader,
    /// Dropping it ends the other's input.
    outbox: Option<PipeWriter>,
    ended: Option<(Finished, Instant)>,
    is_drained: bool,
}

struct Ending {
    solution: Finished,
    interactor: Finished,
    /// The interactor ended without having seen the solution end.
    is_its_own_word: bool,
}

impl Worker<'_> {
    pub(super) fn interact(
        &mut self,
        solution: &Program,
        trial: &Trial,
        allowance: &Allowance,
    ) -> io::Result<Attempt> {
        let (judge, rules) = (self.judge, trial.rules);
        let Some(id) = rules.interactor else { return Err(io::Error::other("there is no interactor")) };
        let interactor = match judge.helper(id, "interactor") {
            Ok(program) => program,
            Err(cause) => return Ok(Attempt::new(Verdict::Je, cause)),
        };
        let arguments = self.lay_out(trial, None)?;
        self.launcher(Seat::Solution)?;
        let limits = tool_limits(rules, trial.input.size() + trial.answer.map_or(0, Blob::size));
        // It must outlast the solution, so that a deadlock is the solution's TLE.
        let limits = Limits {
            cpu: limits.cpu + allowance.time,
            wall: limits.wall + allowance.limits.longest_wall(),
            ..limits
        };
        let [Some(ours), Some(theirs), _] = &mut self.launchers else {
            return Err(io::Error::other("no launcher was started"));
        };
        // The two take turns, and waking a process on another core costs several times as much.
        let core =
            Some(rustix::thread::sched_getcpu()).filter(|&core| core < rustix::thread::CpuSet::MAX_CPU);
        let dialogue = judge.evidence.everything.then(Mutex::default);
        let ending = std::thread::scope(|scope| {
            let (questions, ask) = channel(scope, dialogue.as_ref(), b'>')?;
            let (replies, reply) = channel(scope, dialogue.as_ref(), b'<')?;
            theirs.start(
                Job { core, ..interactor.job(&arguments, limits, theirs.path(), false) },
                interactor.policy.as_ref(),
                [questions.as_fd(), reply.as_fd()],
            )?;
            ours.start(
                Job { core, ..solution.job(&rules.solution_arguments, allowance.limits, ours.path(), false) },
                solution.policy.as_ref(),
                [replies.as_fd(), ask.as_fd()],
            )?;
            let party = |launcher, inbox, outbox| Party {
                launcher,
                inbox,
                outbox: Some(outbox),
                ended: None,
                is_drained: false,
            };
            let accepts = |finished: &Finished| {
                finished.status == crate::sandbox::Status::Exited(rules.protocol.valid_code())
            };
            converse([party(ours, replies, ask), party(theirs, questions, reply)], judge.stop, |finished| {
                accepts(finished)
                    || finished.stderr.starts_with(b"points")
                    || finished.stderr.starts_with(b"partially")
            })
        })?;
        let was_waiting = ending.solution.stopped_by == Some(Limit::Wall) && ending.solution.was_reading;
        let word = match ending.interactor.stopped_by {
            Some(Limit::Cancelled) => Ruling::new(
                Verdict::Je,
                format!(
                    "the interactor {} hung while the solution waited for it",
                    judge.suite.program(id).name
                ),
            ),
            _ if was_waiting && ending.interactor.cpu > allowance.limits.wall / 2 => Ruling::new(
                Verdict::Je,
                format!(
                    "the interactor took {} of the solution's wall time; raise the time limit",
                    show_duration(ending.interactor.cpu)
                ),
            ),
            _ => self.hear(id, &ending.interactor, None, &limits, rules.protocol),
        };
        let output = self.launchers[Seat::Tool as usize]
            .as_mut()
            .and_then(|launcher| launcher.work_dir().read(OUTPUT));
        let mut attempt = Attempt { output, ..self.attempt_of(solution, ending.solution, None, allowance) };
        let is_rejection = matches!(word.verdict, Verdict::Wa | Verdict::Pe);
        if word.verdict == Verdict::Je
            || is_rejection && ending.is_its_own_word
            || attempt.ruling.verdict == Verdict::Ac
        {
            attempt.ruling = word;
            attempt.is_doubtful &= attempt.ruling.verdict == Verdict::Je;
        } else if was_waiting && attempt.ruling.verdict == Verdict::Tle {
            attempt.ruling.message +=
                "; both sides were waiting to read, so flush the output after each line";
        }
        attempt.details.dialogue =
            dialogue.and_then(|dialogue| dialogue.into_inner().ok()).map(|said| transcript(&said));
        Ok(attempt)
    }
}

/// Waits for both. `is_content` says whether an interactor's ending lets the solution go on.
fn converse(
    mut parties: [Party; 2],
    stop: &Stop,
    is_content: impl Fn(&Finished) -> bool,
) -> io::Result<Ending> {
    let mut is_its_own_word = false;
    while parties.iter().any(|party| party.ended.is_none()) {
        // What is sent to a program that has ended is thrown away, so the sender never blocks.
        let open: Vec<usize> = (0..2).filter(|&side| !parties[side].is_drained).collect();
        let source = |side: &usize| {
            if parties[*side].ended.is_some() {
                parties[*side].inbox.as_fd()
            } else {
                parties[*side].launcher.as_fd()
            }
        };
        let mut waiting: Vec<_> =
            open.iter().map(|side| PollFd::from_borrowed_fd(source(side), PollFlags::IN)).collect();
        rustix::io::retry_on_intr(|| poll(&mut waiting, Some(&TICK)))?;
        let ready: Vec<usize> = open
            .iter()
            .zip(&waiting)
            .filter(|(_, fd)| !fd.revents().is_empty())
            .map(|(side, _)| *side)
            .collect();
        for side in ready {
            let party = &mut parties[side];
            match party.ended {
                Some(_) => {
                    party.is_drained = party.inbox.read(&mut [0; 1 << 16]).is_ok_and(|count| count == 0)
                }
                None => party.ended = Some((party.launcher.wait(stop)?, Instant::now())),
            }
        }
        let [solution, interactor] = &mut parties;
        if let Some((finished, _)) = &interactor.ended
            && interactor.outbox.take().is_some()
        {
            is_its_own_word = solution.outbox.is_some();
            if !is_content(finished) {
                solution.launcher.cancel()?;
            }
        }
        if let Some((finished, when)) = &solution.ended {
            if finished.is_clean() || finished.stopped_by.is_some() || when.elapsed() > GRACE {
                solution.outbox = None;
            }
            if finished.was_reading && when.elapsed() > PROMPTLY {
                interactor.launcher.cancel()?;
            }
        }
        if stop.is_requested() {
            parties.iter().try_for_each(|party| party.launcher.cancel())?;
        }
    }
    let [Some((solution, _)), Some((interactor, _))] = parties.map(|party| party.ended) else {
        unreachable!("the loop ends when both have")
    };
    Ok(Ending { solution, interactor, is_its_own_word })
}

/// Who spoke, and what they said.
type Dialogue = Mutex<Vec<(u8, Vec<u8>)>>;

/// A pipe. To record the dialogue, it is two, with a thread that copies between them.
fn channel<'s>(
    scope: &'s Scope<'s, '_>,
    dialogue: Option<&'s Dialogue>,
    speaker: u8,
) -> io::Result<(PipeReader, PipeWriter)> {
    let Some(dialogue) = dialogue else { return io::pipe() };
    let ((mut from, writer), (reader, mut to)) = (io::pipe()?, io::pipe()?);
    scope.spawn(move || {
        let (mut buffer, mut room) = ([0; 1 << 14], DIALOGUE_BYTES);
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            if let (1.., Ok(mut said)) = (room, dialogue.lock()) {
                said.push((speaker, buffer[..count].to_vec()));
                room = room.saturating_sub(count);
            }
            if to.write_all(&buffer[..count]).is_err() {
                break;
            }
        }
    });
    Ok((reader, writer))
}

/// `>` marks the solution's lines, and `<` the interactor's.
fn transcript(said: &[(u8, Vec<u8>)]) -> Excerpt {
    let turns = said.chunk_by(|a, b| a.0 == b.0).flat_map(|turn| {
        let bytes: Vec<u8> = turn.iter().flat_map(|(_, bytes)| bytes).copied().collect();
        visible_lines(&bytes, 96).into_iter().map(|line| format!("{} {line}", char::from(turn[0].0)))
    });
    let mut lines: Vec<String> = turns.take(DIALOGUE_LINES + 1).collect();
    let more = lines.len() > DIALOGUE_LINES;
    lines.truncate(DIALOGUE_LINES);
    Excerpt { first_line: 0, lines, more }
}
