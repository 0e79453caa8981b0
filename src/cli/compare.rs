//! `gavel compare`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::report::Console;
use crate::results::{Details, Exit, Verdict};
use crate::settings::{CompareOptions, Layer, Settings};
use crate::text::{Blob, Extent, shown_path};

#[derive(Args)]
pub(super) struct Arguments {
    /// The answer; - is standard input
    expected: PathBuf,
    /// The output; - is standard input
    actual: PathBuf,
    #[command(flatten)]
    _settings: CompareOptions,
}

pub(super) fn main(arguments: Arguments, flags: Layer) -> Result<Exit> {
    ensure!(
        arguments.expected != Path::new("-") || arguments.actual != Path::new("-"),
        "only one of the two can be standard input"
    );
    let open = |path: &Path| Blob::open_stream(path).with_context(|| shown_path(path));
    let mut expected = open(&arguments.expected)?;
    let mut actual = open(&arguments.actual)?;
    // A judge does not overlook a mark in an output, unless the answer was saved the same way.
    if expected.is_marked()? {
        expected = expected.unmarked()?;
        actual = actual.unmarked()?;
    }

    let mut console = Console::stdout();
    let Some(mismatch) =
        Settings::of_flags(flags)?.comparison().compare(&expected, &actual, Extent::Brief)?
    else {
        console.line(format!("{} the output matches", console.verdict(Verdict::Ac)));
        return Ok(Exit::Passed);
    };
    console.line(format!(
        "{} {}",
        console.verdict(mismatch.verdict),
        crate::text::visible(&mismatch.message)
    ));
    console.details(&Details { diff: Some(mismatch.diff), ..Details::default() });
    Ok(Exit::Failed)
}
