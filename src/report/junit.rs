//! JUnit XML: a suite for each solution, and a test for each case.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use quick_xml::escape::escape;

use super::evidence;
use crate::results::{CaseResult, Report, Standing, Verdict};
use crate::text::visible;

struct Test<'a> {
    name: Cow<'a, str>,
    time: Duration,
    /// `None` for a pass.
    problem: Option<Problem>,
}

struct Problem {
    element: &'static str,
    kind: &'static str,
    message: String,
    evidence: String,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let suites: Vec<(&Standing, Vec<Test>)> = report
        .rows()
        .map(|(standing, results)| {
            (
                standing,
                results
                    .iter()
                    .map(|result| of_case(standing, result))
                    .chain(of_filing(standing))
                    .collect(),
            )
        })
        .collect();
    let out = &mut BufWriter::with_capacity(1 << 16, out);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let all = suites.iter().flat_map(|suite| &suite.1);
    writeln!(
        out,
        r#"<testsuites name="gavel" {}>"#,
        totals(all, report.elapsed.unwrap_or_default())
    )?;
    for (standing, tests) in &suites {
        let suite = text(&standing.name);
        writeln!(
            out,
            r#"  <testsuite name="{suite}" {}>"#,
            totals(tests.iter(), tests.iter().map(|test| test.time).sum())
        )?;
        for Test { name, time, problem } in tests {
            write!(
                out,
                r#"    <testcase classname="{suite}" name="{}" time="{}.{:06}""#,
                text(name),
                time.as_secs(),
                time.subsec_micros()
            )?;
            match problem {
                None => writeln!(out, "/>")?,
                Some(Problem { element, kind, message, evidence }) => {
                    // GitLab shows only the body, and others only the attribute.
                    let (message, evidence) = (text(message), escape(evidence));
                    let kind = if *element == "skipped" {
                        String::new()
                    } else {
                        format!(r#" type="{kind}""#)
                    };
                    writeln!(
                        out,
                        ">\n      <{element} message=\"{message}\"{kind}>{message}\n{evidence}</{element}>\n    </testcase>"
                    )?;
                }
            }
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")?;
    out.flush()
}

/// `visible` leaves none of the characters that XML cannot hold.
fn text(text: &str) -> Cow<'_, str> {
    escape(visible(text))
}

fn totals<'a>(tests: impl Iterator<Item = &'a Test<'a>> + Clone, time: Duration) -> String {
    let count = |element| {
        tests
            .clone()
            .filter(|test| test.problem.as_ref().is_some_and(|problem| problem.element == element))
            .count()
    };
    let (failures, errors, skipped) = (count("failure"), count("error"), count("skipped"));
    format!(
        r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{:.3}""#,
        tests.count(),
        time.as_secs_f64()
    )
}

/// In a package, a failure that a submission is filed under is a pass.
fn of_case<'a>(standing: &Standing, result: &'a CaseResult) -> Test<'a> {
    let element = match result.verdict {
        Verdict::Skip => Some("skipped"),
        verdict if verdict.is_unjudged() => Some("error"),
        verdict => standing.is_surprised_by(verdict).then_some("failure"),
    };
    let problem = element.map(|element| Problem {
        element,
        kind: result.verdict.code(),
        message: format!(
            "{}: {}",
            result.verdict,
            result.message.as_deref().unwrap_or(result.verdict.meaning())
        ),
        evidence: result.details.as_deref().map(evidence::plain).unwrap_or_default(),
    });
    Test { name: Cow::Borrowed(&result.case), time: result.wall.unwrap_or_default(), problem }
}

fn of_filing(standing: &Standing) -> Option<Test<'static>> {
    let label = &standing.expected.as_ref().filter(|_| standing.passed.is_some())?.label;
    let problem = standing.message.clone().map(|message| Problem {
        element: "failure",
        kind: "not as filed",
        message,
        evidence: String::new(),
    });
    Some(Test { name: format!("filed under {label}").into(), time: Duration::ZERO, problem })
}
