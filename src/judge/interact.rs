//! Runs a solution against an interactor, and decides who failed.

use std::io;

use super::blame::{Allowance, Repeat};

use super::execute::Seat;
use super::tools::{OUTPUT, hear, tool_limits};
use super::trial::{Attempt, Trial, Worker};
use crate::check::Ruling;
use crate::program::Program;
use crate::results::Verdict;
use crate::sandbox::{Dialogue, Limit, Limits, PairFinished, Party, Speaker, Stream, run_pair};
use crate::text::{Blob, show_duration};

const FLUSH_ADVICE: &str = "; both sides were waiting to read, so flush the output after each line";
const SMALL_PIPES: &str = "the pipes could not be made to hold 1 MiB, and the solution got stuck writing; \
    lower -j, or raise fs.pipe-max-size and fs.pipe-user-pages-soft";

impl Worker<'_> {
    pub(super) fn interact(
        &mut self,
        solution: &Program,
        trial: &Trial,
        allowance: &Allowance,
    ) -> io::Result<Attempt> {
        if !self.judge.evidence.everything {
            return self.interact_once(solution, trial, allowance, None);
        }
        let dialogue = Dialogue::default();
        let mut attempt = self.interact_once(solution, trial, allowance, Some(&dialogue))?;
        // Recording must change no verdict, so a run that it may have affected is repeated without.
        if dialogue.is_long() {
            let plain = self.interact_once(solution, trial, allowance, None)?;
            let has_failed =
                matches!(attempt.ruling.verdict, Verdict::Wa | Verdict::Pe | Verdict::Re);
            if !has_failed || plain.ruling.verdict != Verdict::Ac {
                attempt = plain;
            }
        }
        attempt.details.dialogue = Some(transcript(dialogue));
        Ok(attempt)
    }

    fn interact_once(
        &mut self,
        solution: &Program,
        trial: &Trial,
        allowance: &Allowance,
        dialogue: Option<&Dialogue>,
    ) -> io::Result<Attempt> {
        let (judge, rules) = (self.judge, trial.rules);
        let Some(id) = rules.interactor else {
            return Err(io::Error::other("there is no interactor"));
        };
        let interactor = match judge.helper(id, "interactor") {
            Ok(program) => program,
            Err(cause) => return Ok(Attempt::new(Verdict::Je, cause)),
        };
        let arguments = self.lay_out(trial, None)?;
        self.launcher(Seat::Solution)?;
        let limits = tool_limits(rules, trial.input.size() + trial.answer.map_or(0, Blob::size));
        // It must outlast the solution, so that a deadlock is the solution's TLE.
        let limits = Limits {
            cpu: limits.cpu + allowance.limits.wall,
            wall: limits.wall + allowance.limits.longest_wall(),
            ..limits
        };
        let [Some(ours), Some(theirs), _] = &mut self.launchers else {
            return Err(io::Error::other("no launcher was started"));
        };
        let solution_job =
            solution.job(&rules.solution_arguments, allowance.limits, ours.path(), false);
        let interactor_job = interactor.job(&arguments, limits, theirs.path(), false);
        let ending = run_pair(
            Party { launcher: ours, job: solution_job, policy: solution.policy.as_ref() },
            Party { launcher: theirs, job: interactor_job, policy: interactor.policy.as_ref() },
            dialogue,
            judge.stop,
            |finished, launcher| {
                let ruling = hear(judge, id, launcher, finished, None, &limits, rules.protocol);
                matches!(ruling.verdict, Verdict::Ac | Verdict::Pc)
            },
        )?;
        let ruling = hear(judge, id, theirs, &ending.interactor, None, &limits, rules.protocol);
        let output = theirs.work_dir().read(OUTPUT);
        let mut attempt = Attempt {
            output,
            ..self.attempt_of(solution, ending.solution.clone(), None, allowance)
        };
        if ending.solution.blocked_on == Some(Stream::Stdout) && ending.had_small_pipes {
            attempt.ruling = Ruling::new(Verdict::Je, SMALL_PIPES);
        }
        blame(&mut attempt, ruling, &ending, allowance, &judge.suite.program(id).name);
        Ok(attempt)
    }
}

/// Replaces the solution's own verdict in `attempt` where the interactor's `ruling` comes first.
fn blame(
    attempt: &mut Attempt,
    ruling: Ruling,
    ending: &PairFinished,
    allowance: &Allowance,
    interactor: &str,
) {
    let was_cancelled = ending.interactor.stopped_by == Some(Limit::Cancelled);
    let is_rejection = matches!(ruling.verdict, Verdict::Wa | Verdict::Pe);
    let solution_waited = ending.solution.blocked_on == Some(Stream::Stdin);
    let failed_first = ruling.verdict == Verdict::Je
        && !was_cancelled
        && (ending.interactor_ended_first || solution_waited);
    if attempt.ruling.verdict == Verdict::Ac || is_rejection || failed_first {
        attempt.ruling = ruling;
        attempt.repeat = None;
    } else if solution_waited && ending.interactor.cpu > allowance.limits.wall / 2 {
        let time = show_duration(ending.interactor.cpu);
        let cause =
            format!("the interactor took {time} of the solution's wall time; raise the time limit");
        attempt.ruling = Ruling::new(Verdict::Je, cause);
    } else if solution_waited && was_cancelled && ending.interactor.blocked_on.is_none() {
        let cause = format!("the interactor {interactor} hung while the solution waited for it");
        attempt.ruling = Ruling::new(Verdict::Je, cause);
    } else if ending.is_deadlock {
        attempt.ruling.message += FLUSH_ADVICE;
        attempt.repeat = None;
    } else if ending.solution.blocked_on == Some(Stream::Stdout) {
        // It wrote without reading, which no load on the machine explains.
        attempt.repeat.take_if(|repeat| *repeat == Repeat::AtOnce);
    }
}

fn transcript(dialogue: Dialogue) -> crate::results::Excerpt {
    let mut lines = Vec::new();
    for (speaker, said) in dialogue.into_turns() {
        let mark = if speaker == Speaker::Solution { '>' } else { '<' };
        lines.extend(
            crate::text::visible_lines(&said, 96).iter().map(|line| format!("{mark} {line}")),
        );
    }
    let more = lines.len() > 200;
    lines.truncate(200);
    crate::results::Excerpt { first_line: 0, lines, more }
}
