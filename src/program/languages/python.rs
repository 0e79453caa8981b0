//! Python 3, on CPython or PyPy.

use std::path::Path;
use std::{fs, io};

use bstr::ByteSlice;

use super::definition::{Compilation, Driver, PendingBuild, Shortcuts};
use crate::program::error::{PrepareError, SetupError};
use crate::program::files::{shebang_mentions, source_text};
use crate::program::runnable::PYTHON_HOOK_FILE;
use crate::sandbox::PYTHON_HOOK;
use crate::suite::Role;

pub struct Python;

impl Driver for Python {
    fn shortcuts(&self, pending: PendingBuild) -> io::Result<Shortcuts> {
        fs::write(pending.dir.out().join(PYTHON_HOOK_FILE), PYTHON_HOOK)?;
        Ok(Shortcuts::default())
    }

    /// Old packages hold Python 2 with no `#!` line to say so. A guess must not excuse a
    /// submission, so it is a JE and not skipped.
    fn explain(&self, compilation: &Compilation, failure: PrepareError) -> PrepareError {
        let PrepareError::Compile { diagnostics, .. } = &failure else { return failure };
        let is_submission = compilation.spec.role == Role::Submission;
        if is_submission && looks_like_python2(&compilation.sources.units[0], diagnostics) {
            return SetupError::MaybePython2.into();
        }
        failure
    }
}

fn looks_like_python2(source: &Path, diagnostics: &[u8]) -> bool {
    let text = source_text(source);
    let has_old_names = text.contains_str("raw_input(") || text.contains_str("xrange(");
    let has_old_print = diagnostics.contains_str("Missing parentheses in call to");
    (has_old_names || has_old_print) && !shebang_mentions(source, "python3")
}
