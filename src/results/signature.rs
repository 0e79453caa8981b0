//! How a report is recognised as gavel's own, under any name.

use std::path::Path;

use bstr::ByteSlice;

use crate::text::Blob;

/// How every report of one format starts, and a text within its first KiB.
#[derive(Clone, Copy)]
pub struct Signature(&'static str, &'static str);

impl Signature {
    pub const JSON: Signature = Signature("{\"version\":", ",\"interrupted\":");
    pub const JUNIT: Signature = Signature("<?xml ", "<testsuites name=\"gavel\"");
    pub const HTML: Signature = Signature("<!doctype html>", "<title>gavel report</title>");
    pub const MARKDOWN: Signature = Signature("## gavel: ", "\n\n");
    pub const CSV: Signature = Signature("solution,verdict,", ",max_cpu_ms,");

    /// A source that merely quotes the text does not count.
    pub fn is_of(self, path: &Path) -> bool {
        let start =
            Blob::open(path).and_then(|blob| blob.unmarked()?.slice(0, 1024)).unwrap_or_default();
        start.starts_with_str(self.0) && start.contains_str(self.1)
    }
}

pub fn is_report(path: &Path) -> bool {
    use Signature as Of;
    let formats = [Of::JSON, Of::JUNIT, Of::HTML, Of::MARKDOWN, Of::CSV];
    formats.iter().any(|format| format.is_of(path))
}
