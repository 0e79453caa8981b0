//! Workflow commands that make GitHub Actions mark a failing case's file.

use std::path::Path;

use super::wording;
use crate::os::RealPath;
use crate::results::Report;
use crate::text::visible;

/// GitHub keeps ten errors a step and fifty a job.
const MOST: usize = 50;

pub(super) fn lines(report: &Report) -> Vec<String> {
    if std::env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return Vec::new();
    }
    let of_cases = report.surprises().into_iter().map(|result| {
        let message = format!("{}: {}", result.solution, wording::message_or_meaning(result));
        command(
            result.file.as_deref().unwrap_or(&result.case),
            &format!("{} on {}", result.verdict, result.case),
            &message,
        )
    });
    let of_submissions = report.solutions.iter().filter_map(|standing| {
        Some(command(&standing.name, "Not as filed", &wording::shortfall(standing)?))
    });
    of_submissions.chain(of_cases).take(MOST).collect()
}

fn command(file: &str, title: &str, message: &str) -> String {
    let data = |text: &str| visible(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::error file={},title={}::{}",
        property(&from_workspace(file)),
        property(title),
        data(message)
    )
}

/// GitHub finds a file from the top of the checkout, wherever the step ran.
fn from_workspace(file: &str) -> String {
    let inside = || {
        let workspace = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).real().ok()?;
        Some(Path::new(file).real().ok()?.strip_prefix(workspace).ok()?.to_str()?.to_owned())
    };
    inside().unwrap_or_else(|| file.to_owned())
}
