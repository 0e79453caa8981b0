//! Runs a solution against an interactor.

use std::io;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::attempt::check_and_score;
use super::blame::blame;
use super::checker::{Checker, OUTPUT};
use super::execute::attempt_of;
use super::limits::SolutionLimits;
use super::runner::{LauncherSlot, Runner};
use super::session::Session;
use super::trial::{Attempt, Trial};
use crate::check::Ruling;
use crate::program::Program;
use crate::results::{Excerpt, Gap, HelperRole, Note, Reason, Verdict};
use crate::sandbox::{Dialogue, Finished, Launcher, Party, Speaker, run_pair};
use crate::suite::ProgramId;
use crate::text::{Extent, visible_lines};

const TRANSCRIPT_LINES: usize = 12;
const TRANSCRIPT_WIDTH: usize = 96;
/// A TLE takes long to repeat, so only so many of a solution's get a dialogue.
const MOST_SLOW_REPLAYS: usize = 4;
const PATIENCE: Duration = Duration::from_millis(500);

struct Interaction<'a> {
    solution: &'a Program,
    interactor: Checker<'a>,
    trial: &'a Trial<'a>,
    limits: &'a SolutionLimits,
}

pub(super) fn run(
    runner: &mut Runner,
    solution: &Program,
    interactor: ProgramId,
    trial: &Trial,
    limits: &SolutionLimits,
) -> io::Result<Attempt> {
    let interactor = match prepare(runner.session, interactor, trial, limits) {
        Ok(interactor) => interactor,
        Err(reason) => return Ok(Ruling::judge_error(reason).into()),
    };
    let interaction = Interaction { solution, interactor, trial, limits };
    if runner.session.evidence.everything {
        interaction.run_recorded(runner)
    } else {
        interaction.run(runner, None)
    }
}

/// Gives a failed attempt its dialogue. Recording slows both sides, so the run that decides is not
/// recorded, and a second one is. That one never changes the verdict.
pub(super) fn add_dialogue(
    runner: &mut Runner,
    trial: &Trial,
    limits: &SolutionLimits,
    attempt: &mut Attempt,
) {
    let session = runner.session;
    let verdict = attempt.ruling.verdict;
    let (Some(id), Some(interactor), Some(finished)) =
        (trial.solution, trial.rules.interactor, &attempt.finished)
    else {
        return;
    };
    let is_foreseen =
        session.suite.expectation_of(id).is_some_and(|filed| filed.own.permits(verdict));
    if !verdict.is_failure()
        || is_foreseen
        || trial.rules.passes > 1
        || attempt.details.dialogue.is_some()
    {
        return;
    }
    let mut limits = *limits;
    if verdict == Verdict::Tle {
        if session.prepared(id).slow_replays.fetch_add(1, Ordering::Relaxed) >= MOST_SLOW_REPLAYS {
            return;
        }
        // Two sides that wait for each other have said all that they will.
        limits.hard.wall = limits.hard.wall.min(4 * finished.cpu + PATIENCE);
    }
    let (Ok(solution), Ok(interactor)) =
        (session.solution(id), prepare(session, interactor, trial, &limits))
    else {
        return;
    };
    let _turn = session.run_beside_others();
    let dialogue = Dialogue::default();
    let interaction = Interaction { solution, interactor, trial, limits: &limits };
    let Ok(mut second) = interaction.run(runner, Some(&dialogue)) else { return };
    let has_passed = |attempt: &Attempt| attempt.ruling.verdict == Verdict::Ac;
    if has_passed(&second)
        && verdict != Verdict::Tle
        && check_and_score(runner, trial, &mut second).is_ok()
        && has_passed(&second)
    {
        attempt.ruling.explanation.notes.push(Note::NotDeterministic);
    }
    if second.ruling.verdict != verdict {
        return;
    }
    if matches!(verdict, Verdict::Wa | Verdict::Pe | Verdict::Re) {
        // A solution that draws random numbers may have failed in another way.
        attempt.ruling.explanation = second.ruling.explanation;
        attempt.finished = second.finished;
        attempt.details = second.details;
    }
    attempt.details.dialogue = Some(transcript(dialogue, Extent::Brief));
}

fn prepare<'a>(
    session: &'a Session,
    id: ProgramId,
    trial: &Trial,
    limits: &SolutionLimits,
) -> Result<Checker<'a>, Reason> {
    let mut interactor = Checker::new(session, id, HelperRole::Interactor, trial, 0)?;
    // It must outlast the solution, so that a deadlock is the solution's TLE.
    interactor.limits.cpu += limits.hard.wall;
    interactor.limits.wall += limits.hard.longest_wall();
    Ok(interactor)
}

impl Interaction<'_> {
    fn run_recorded(&self, runner: &mut Runner) -> io::Result<Attempt> {
        let dialogue = Dialogue::default();
        let mut attempt = self.run(runner, Some(&dialogue))?;
        // Recording must change no verdict, so a run that it may have affected is repeated without.
        if dialogue.is_long() {
            let plain = self.run(runner, None)?;
            let has_failed =
                matches!(attempt.ruling.verdict, Verdict::Wa | Verdict::Pe | Verdict::Re);
            if !has_failed || plain.ruling.verdict != Verdict::Ac {
                attempt = plain;
            }
        }
        attempt.details.dialogue = Some(transcript(dialogue, Extent::Whole));
        Ok(attempt)
    }

    fn run(&self, runner: &mut Runner, dialogue: Option<&Dialogue>) -> io::Result<Attempt> {
        let Interaction { solution, interactor, trial, limits } = self;
        let session = runner.session;
        let arguments =
            interactor.lay_out(runner.fresh(LauncherSlot::Helper)?.work_dir(), trial, None)?;
        runner.fresh_for(LauncherSlot::Solution, solution, trial)?;
        let stop = &runner.stop.clone();
        let [ours, theirs] = runner.pair()?;
        let mut solution_job =
            solution.job(&trial.rules.arguments.solution, limits.hard, ours.path());
        solution_job.stderr = session.evidence.of_stderr();
        let interactor_job = interactor.program.job(&arguments, interactor.limits, theirs.path());
        let read_verdict = |finished: &Finished, launcher: &mut Launcher| {
            interactor.read_verdict(finished, launcher.work_dir(), b"", None)
        };
        let pair = run_pair(
            Party { launcher: ours, job: solution_job, policy: solution.policy.as_ref() },
            Party {
                launcher: theirs,
                job: interactor_job,
                policy: interactor.program.policy.as_ref(),
            },
            dialogue,
            stop,
            |finished, launcher| {
                matches!(read_verdict(finished, launcher).verdict, Verdict::Ac | Verdict::Pc)
            },
        )?;
        let ruling = read_verdict(&pair.interactor, theirs);
        let mut attempt = attempt_of(session, solution, pair.solution.clone(), None, limits);
        attempt.output = theirs.work_dir().read(OUTPUT);
        blame(&mut attempt, ruling, &pair, limits.hard.wall, &interactor.helper.name);
        Ok(attempt)
    }
}

fn transcript(dialogue: Dialogue, extent: Extent) -> Excerpt {
    let mut transcript = dialogue.into_transcript();
    let mut lines = Vec::new();
    for turns in transcript.turns.make_contiguous().chunk_by(|a, b| a.0 == b.0) {
        let label = if turns[0].0 == Speaker::Solution { "solution:  " } else { "interactor:" };
        let said = Vec::from_iter(turns.iter().flat_map(|turn| &turn.1).copied());
        let shown = visible_lines(&said, extent.limit(TRANSCRIPT_WIDTH));
        lines.extend(shown.iter().map(|line| format!("{label} {line}")));
    }
    let before = Some(transcript.lost).filter(|lost| *lost > 0).map(Gap::Bytes);
    let mut excerpt = Excerpt { before, ..Excerpt::of(lines) };
    excerpt.keep_end(extent.limit(TRANSCRIPT_LINES));
    excerpt
}
