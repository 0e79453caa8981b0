//! JUnit XML: a suite for each solution, and a test for each case.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::evidence;
use crate::results::{CaseResult, Report, Standing, Verdict};
use crate::text::visible;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut xml = quick_junit::Report::new("gavel");
    xml.time = report.elapsed;
    for (standing, results) in report.rows() {
        let name = visible(&*standing.name);
        let mut suite = TestSuite::new(&*name);
        suite.set_time(results.iter().filter_map(|result| result.wall).sum());
        let tests = results.iter().map(|result| test(standing, result)).chain(filing(standing));
        suite.add_test_cases(tests.map(|mut test| {
            test.set_classname(&*name);
            test
        }));
        xml.add_test_suite(suite);
    }
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    xml.serialize(&mut out).map_err(|error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        let kind = causes.filter_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind).next();
        io::Error::new(kind.unwrap_or(io::ErrorKind::Other), error)
    })?;
    out.flush()
}

/// In a package, a failure that a submission is filed under is a pass.
fn test(standing: &Standing, result: &CaseResult) -> TestCase {
    let mut status = match result.verdict {
        Verdict::Skip => TestCaseStatus::skipped(),
        verdict if verdict.is_unjudged() => TestCaseStatus::non_success(NonSuccessKind::Error),
        verdict if standing.is_surprised_by(verdict) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ => TestCaseStatus::success(),
    };
    if result.verdict != Verdict::Ac {
        let message = format!(
            "{}: {}",
            result.verdict,
            visible(result.message.as_deref().unwrap_or(result.verdict.meaning()))
        );
        let evidence = result.details.as_deref().map(evidence::plain).unwrap_or_default();
        // GitLab shows only the body, and others only the attribute.
        status
            .set_type(result.verdict.code())
            .set_description(format!("{message}\n{evidence}"))
            .set_message(message);
    }
    let mut test = TestCase::new(&*visible(&*result.case), status);
    test.time = result.wall;
    test
}

fn filing(standing: &Standing) -> Option<TestCase> {
    let mut status = if standing.passed? {
        TestCaseStatus::success()
    } else {
        TestCaseStatus::non_success(NonSuccessKind::Failure)
    };
    status.set_message(&*visible(standing.message.as_deref().unwrap_or_default()));
    Some(TestCase::new(format!("filed under {}", visible(&standing.expected.as_ref()?.label)), status))
}
