//! Runs a solution against an interactor.

use std::io;

use super::blame::blame;
use super::checker::{Checker, OUTPUT};
use super::execute::attempt_of;
use super::limits::SolutionLimits;
use super::runner::{LauncherSlot, Runner};
use super::trial::{Attempt, Trial};
use crate::check::Ruling;
use crate::program::Program;
use crate::results::{Excerpt, HelperRole, Verdict};
use crate::sandbox::{Dialogue, Finished, Launcher, Party, Speaker, run_pair};
use crate::suite::ProgramId;
use crate::text::visible_lines;

const TRANSCRIPT_LINES: usize = 200;
const TRANSCRIPT_WIDTH: usize = 96;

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
    let mut interactor =
        match Checker::new(runner.session, interactor, HelperRole::Interactor, trial, 0) {
            Ok(interactor) => interactor,
            Err(reason) => return Ok(Ruling::judge_error(reason).into()),
        };
    // It must outlast the solution, so that a deadlock is the solution's TLE.
    interactor.limits.cpu += limits.hard.wall;
    interactor.limits.wall += limits.hard.longest_wall();
    let interaction = Interaction { solution, interactor, trial, limits };
    if runner.session.evidence.everything {
        interaction.run_recorded(runner)
    } else {
        interaction.run(runner, None)
    }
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
        attempt.details.dialogue = Some(transcript(dialogue));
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
        let solution_job = solution.job(&trial.rules.arguments.solution, limits.hard, ours.path());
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

fn transcript(dialogue: Dialogue) -> Excerpt {
    let mut lines = Vec::new();
    for (speaker, said) in dialogue.into_turns() {
        let mark = if speaker == Speaker::Solution { '>' } else { '<' };
        lines.extend(
            visible_lines(&said, TRANSCRIPT_WIDTH).iter().map(|line| format!("{mark} {line}")),
        );
    }
    Excerpt::start_of(lines, TRANSCRIPT_LINES)
}
