//! A legacy Kattis package's own grader, which turns a group's results into one.

use super::helpers::{crash_of, helper_limits, run_helper};
use super::runner::{LauncherSlot, Runner};
use super::session::Session;
use super::trial::JudgeError;
use crate::results::{CustomGrade, Grade, HelperRole, Reason, Report, Verdict, grade};
use crate::suite::{ProgramId, Rules};
use crate::text::quote;

const CODES: [(&str, Verdict); 4] =
    [("AC", Verdict::Ac), ("WA", Verdict::Wa), ("RTE", Verdict::Re), ("TLE", Verdict::Tle)];

/// If the grader fails, the solution's first result in the package becomes a JE.
pub(super) fn add_custom_grades(session: &Session, report: &mut Report) {
    let suite = session.suite;
    for package in &suite.packages {
        let Some(grader) = package.grader.filter(|&id| session.has(id) && !report.interrupted)
        else {
            continue;
        };
        let mut runner = Runner::new(session);
        let rules = &suite.cases[package.cases.start].rules;
        let mut grades = Vec::new();
        let mut failures = Vec::new();
        for mut results in report.by_solution() {
            results
                .retain(|result| result.group.is_some_and(|group| package.groups.contains(&group)));
            grade(&suite.groups, &results, |group, children| {
                let flags = suite.groups[group].grader_flags.as_deref().unwrap_or_default();
                let asked = ask(&mut runner, grader, flags, children, rules);
                let (verdict, score) =
                    asked.map_err(|why| failures.push((results[0].order, why))).ok()?;
                grades.push(CustomGrade {
                    solution: results[0].solution.clone(),
                    group,
                    verdict,
                    score,
                });
                Some((verdict, score))
            });
        }
        report.custom_grades.append(&mut grades);
        for (order, why) in failures {
            for result in report
                .results
                .iter_mut()
                .filter(|result| result.order == order && result.verdict != Verdict::Je)
            {
                result.verdict = Verdict::Je;
                result.explain((*why).clone());
            }
        }
    }
}

fn ask(
    runner: &mut Runner,
    grader: ProgramId,
    flags: &[String],
    children: &[Grade],
    rules: &Rules,
) -> Result<(Verdict, f64), JudgeError> {
    let line = |child: &Grade| Some(format!("{} {}\n", code(child.verdict)?, child.score));
    let input: String = children.iter().filter_map(line).collect();
    if input.is_empty() {
        return Ok((Verdict::Skip, 0.0));
    }
    let session = runner.session;
    let helper = session.name_helper(grader, HelperRole::Grader);
    let limits = helper_limits(rules, 0);
    runner.fresh(LauncherSlot::Helper).map_err(|error| Reason::HelperNotStarted {
        helper: helper.clone(),
        cause: error.to_string(),
    })?;
    let (finished, output) =
        run_helper(runner, grader, HelperRole::Grader, flags, &input.into(), limits)?;
    if !finished.is_clean() {
        return Err(crash_of(helper, &finished, &limits, session).into());
    }
    let output = output.slice(0, 4096).unwrap_or_default();
    let cause = format!("printed `{}`, and not a verdict and a score", quote(output.trim_ascii()));
    Ok(read_grade(&String::from_utf8_lossy(&output)).ok_or(Reason::BadReply { helper, cause })?)
}

/// `None` for a case that has no verdict of the solution's.
fn code(verdict: Verdict) -> Option<&'static str> {
    let plain = match verdict {
        Verdict::Pc => Verdict::Ac,
        Verdict::Pe => Verdict::Wa,
        Verdict::Mle | Verdict::Ole => Verdict::Re,
        other => other,
    };
    CODES.iter().find(|(_, listed)| *listed == plain).map(|(code, _)| *code)
}

fn read_grade(output: &str) -> Option<(Verdict, f64)> {
    let [code, score] = Vec::from_iter(output.split_whitespace())[..] else { return None };
    let (_, verdict) = CODES.iter().find(|(listed, _)| *listed == code)?;
    let score = score.parse().ok().filter(|score: &f64| score.is_finite())?;
    Some((*verdict, if *verdict == Verdict::Ac { score } else { 0.0 }))
}
