//! Writes a file so that no reader ever sees half of it.

use std::io::{self, BufWriter, Write};

use std::path::Path;

use tempfile::NamedTempFile;

use crate::os;

#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Replace,
    /// Fails with `AlreadyExists`.
    Keep,
}

/// A hidden file beside `path`. Making one proves that `path` can be written.
pub fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path).join(".");
    let mut builder = tempfile::Builder::new();
    os::copy_permissions(builder.prefix(".gavel-"), path);
    // The error names the draft, which means nothing to the user.
    let draft = builder.tempfile_in(folder);
    draft.map_err(|error| io::Error::from(error.kind()))
}

/// The rename replaces a link at `path`, and never writes through it.
pub fn save(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let draft = draft_for(path)?;
    let mut writer = BufWriter::with_capacity(1 << 16, draft.as_file());
    fill(&mut writer)?;
    writer.into_inner()?;
    match existing {
        Existing::Replace => draft.persist(path)?,
        Existing::Keep => draft.persist_noclobber(path)?,
    };
    Ok(())
}
