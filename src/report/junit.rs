//! JUnit XML: a suite for each solution, and a test for each case.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use quick_xml::escape::escape;

use super::{evidence, wording};
use crate::results::{CaseResult, Report, Standing, Verdict};
use crate::text::visible;

struct TestCase<'a> {
    name: Cow<'a, str>,
    time: Duration,
    /// `None` for a pass.
    remark: Option<Remark>,
}

struct Remark {
    element: &'static str,
    kind: &'static str,
    message: String,
    evidence: String,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let suites: Vec<(&Standing, Vec<TestCase>)> = report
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
        for test in tests {
            write_test(out, &suite, test)?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")?;
    out.flush()
}

fn write_test(out: &mut impl Write, suite: &str, test: &TestCase) -> io::Result<()> {
    let time = format_args!("{}.{:06}", test.time.as_secs(), test.time.subsec_micros());
    write!(out, r#"    <testcase classname="{suite}" name="{}" time="{time}""#, text(&test.name))?;
    let Some(Remark { element, kind, message, evidence }) = &test.remark else {
        return writeln!(out, "/>");
    };
    let message = text(message);
    write!(out, ">\n      <{element} message=\"{message}\"")?;
    if *element != "skipped" {
        write!(out, r#" type="{kind}""#)?;
    }
    // GitLab shows only the body, and others only the attribute.
    writeln!(out, ">{message}\n{}</{element}>\n    </testcase>", escape(evidence))
}

/// `visible` leaves none of the characters that XML cannot hold.
fn text(text: &str) -> Cow<'_, str> {
    escape(visible(text))
}

fn totals<'a>(tests: impl Iterator<Item = &'a TestCase<'a>> + Clone, time: Duration) -> String {
    let count = |element| {
        tests
            .clone()
            .filter(|test| test.remark.as_ref().is_some_and(|remark| remark.element == element))
            .count()
    };
    let [failures, errors, skipped] = ["failure", "error", "skipped"].map(count);
    format!(
        r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{:.3}""#,
        tests.count(),
        time.as_secs_f64()
    )
}

/// In a package, a failure that a submission is filed under is a pass.
fn of_case<'a>(standing: &Standing, result: &'a CaseResult) -> TestCase<'a> {
    let element = match result.verdict {
        Verdict::Skip => Some("skipped"),
        verdict if verdict.is_unjudged() => Some("error"),
        _ => standing.is_surprised_by(result).then_some("failure"),
    };
    let remark = element.map(|element| Remark {
        element,
        kind: result.verdict.code(),
        message: format!("{}: {}", result.verdict, wording::message_or_meaning(result)),
        evidence: result.details.as_deref().map(evidence::plain).unwrap_or_default(),
    });
    TestCase { name: Cow::Borrowed(&result.case), time: result.wall.unwrap_or_default(), remark }
}

fn of_filing(standing: &Standing) -> Option<TestCase<'static>> {
    // A submission that was skipped, or is left to `merge`, has no such test.
    standing.passed?;
    let label = &standing.expected.as_ref()?.label;
    let remark = wording::shortfall(standing).map(|message| Remark {
        element: "failure",
        kind: "not as filed",
        message,
        evidence: String::new(),
    });
    Some(TestCase { name: format!("filed under {label}").into(), time: Duration::ZERO, remark })
}
