//! Where the reports go. Each is checked before anything runs.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use rayon::prelude::*;

use super::{csv, html, json, junit, markdown};
use crate::results::Report;
use crate::save::{Existing, draft_for, save};
use crate::settings::{ReportOptions, Settings};
use crate::text::{Blob, shown_path};

struct Format {
    flag: &'static str,
    path: fn(&ReportOptions) -> &Option<PathBuf>,
    write: fn(&Report, &mut dyn Write) -> io::Result<()>,
    has_pictures: bool,
    extensions: &'static [&'static str],
    /// How every report of this format starts, and a text that follows soon.
    start: &'static str,
    mark: &'static str,
}

const FORMATS: [Format; 5] = [
    Format {
        flag: "--json",
        path: |o| &o.json,
        write: json::write,
        extensions: &["json"],
        start: "{\"version\":",
        mark: ",\"interrupted\":",
        has_pictures: true,
    },
    Format {
        flag: "--junit",
        path: |o| &o.junit,
        write: junit::write,
        extensions: &["xml"],
        start: "<?xml ",
        mark: "<testsuites name=\"gavel\"",
        has_pictures: false,
    },
    Format {
        flag: "--html",
        path: |o| &o.html,
        write: html::write,
        extensions: &["html", "htm"],
        start: "<!doctype html>",
        mark: "<title>gavel report</title>",
        has_pictures: true,
    },
    Format {
        flag: "--markdown",
        path: |o| &o.markdown,
        write: markdown::write,
        extensions: &["md", "markdown"],
        start: "## gavel: ",
        mark: "\n\n",
        has_pictures: false,
    },
    Format {
        flag: "--csv",
        path: |o| &o.csv,
        write: csv::write,
        extensions: &["csv"],
        start: "solution,verdict,",
        mark: ",max_cpu_ms,",
        has_pictures: false,
    },
];

impl Format {
    fn names(&self, path: &Path) -> bool {
        path.extension().is_some_and(|own| {
            self.extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
        })
    }

    /// Whether `path` is a report of this format. A source that merely quotes the mark is not.
    fn wrote(&self, path: &Path) -> bool {
        let start = Blob::open(path).and_then(|blob| blob.slice(0, 1024)).unwrap_or_default();
        start.starts_with_str(self.start) && start.contains_str(self.mark)
    }
}

enum Sink {
    Stdout,
    /// A device or a pipe, which a rename would destroy.
    Stream(File),
    File(PathBuf),
}

pub struct Destinations(Vec<(&'static Format, Sink)>);

impl Destinations {
    /// `precious_role` says what an existing file is, if no report may replace it. It is also told
    /// whether that file is an earlier report.
    pub fn open(
        settings: &Settings,
        mut precious_role: impl FnMut(&Path, bool) -> Option<&'static str>,
    ) -> Result<Destinations> {
        let mut destinations: Vec<(&Format, Sink)> = Vec::new();
        for format in &FORMATS {
            let Some(path) = settings.get(|o| (format.path)(&o.reports).as_ref()) else { continue };
            let named = || format!("{} {}", format.flag, shown_path(path));
            let sink =
                Sink::open(path).with_context(|| format!("{} cannot be written", named()))?;
            if let Sink::File(real) = &sink
                && real.symlink_metadata().is_ok()
            {
                let is_report = format.wrote(real);
                if let Some(role) = precious_role(real, is_report) {
                    bail!("{} would replace {role}", named());
                }
                ensure!(
                    is_report
                        || format.names(real)
                        || real.metadata().is_ok_and(|file| file.len() == 0),
                    "{} would replace a file that is no such report; remove it first, or choose a name that ends in .{}",
                    named(),
                    format.extensions[0]
                );
            }
            if let Some((other, _)) = destinations.iter().find(|(_, taken)| taken.is_same(&sink)) {
                bail!("{} and {} go to the same place", other.flag, named());
            }
            destinations.push((format, sink));
        }
        Ok(Destinations(destinations))
    }

    pub fn uses_stdout(&self) -> bool {
        self.0.iter().any(|(_, sink)| matches!(sink, Sink::Stdout))
    }

    pub fn want_pictures(&self) -> bool {
        self.0.iter().any(|(format, _)| format.has_pictures)
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        let write = |(format, sink): &(&Format, Sink)| {
            let stream = |out: &mut dyn Write| {
                let mut out = BufWriter::with_capacity(1 << 16, out);
                let written = (format.write)(report, &mut out).and_then(|()| out.flush());
                // A reader that has seen enough is no failure.
                written.or_else(|error| {
                    if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
                })
            };
            let written = match sink {
                Sink::Stdout => stream(&mut io::stdout().lock()),
                Sink::Stream(file) => stream(&mut &*file),
                Sink::File(path) => {
                    save(path, Existing::Replace, |out| (format.write)(report, out))
                }
            };
            written.with_context(|| format!("cannot write the {} report", format.flag))
        };
        // One that fails must not cost the others.
        self.0.par_iter().with_max_len(1).map(write).collect::<Vec<_>>().into_iter().collect()
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Sink> {
        if path.as_os_str() == "-" || path == Path::new("/dev/stdout") {
            return Ok(Sink::Stdout);
        }
        let is_descriptor = crate::os::is_descriptor_path(path);
        if is_descriptor
            || path.symlink_metadata().is_ok_and(|file| !file.is_file() && !file.is_symlink())
        {
            return File::options().append(true).open(path).map(Sink::Stream);
        }
        if path.exists() {
            crate::os::check_writable(path)?;
        }
        let name = path
            .file_name()
            .filter(|_| !path.as_os_str().as_encoded_bytes().ends_with(b"/"))
            .ok_or(io::ErrorKind::IsADirectory)?;
        Ok(Sink::File(draft_for(path)?.path().canonicalize()?.with_file_name(name)))
    }

    fn is_same(&self, other: &Sink) -> bool {
        matches!((self, other), (Sink::Stdout, Sink::Stdout))
            || matches!((self, other), (Sink::File(a), Sink::File(b)) if a == b)
    }
}
