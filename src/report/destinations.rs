//! Where the reports go. Each is checked before anything runs.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{csv, html, json, junit, markdown};
use crate::results::Report;
use crate::save::{Existing, draft_for, save};
use crate::settings::{ReportOptions, Settings};
use crate::text::shown_path;

struct Format {
    flag: &'static str,
    path: fn(&ReportOptions) -> &Option<PathBuf>,
    write: fn(&Report, &mut dyn Write) -> io::Result<()>,
    has_pictures: bool,
}

const FORMATS: [Format; 5] = [
    Format { flag: "--json", path: |o| &o.json, write: json::write, has_pictures: true },
    Format { flag: "--junit", path: |o| &o.junit, write: junit::write, has_pictures: false },
    Format { flag: "--html", path: |o| &o.html, write: html::write, has_pictures: true },
    Format { flag: "--markdown", path: |o| &o.markdown, write: markdown::write, has_pictures: false },
    Format { flag: "--csv", path: |o| &o.csv, write: csv::write, has_pictures: false },
];

enum Sink {
    Stdout,
    /// A device or a pipe, which a rename would destroy.
    Stream(File),
    File(PathBuf),
}

pub struct Destinations(Vec<(&'static Format, Sink)>);

impl Destinations {
    /// `is_precious` says whether a canonical path is a case or a program.
    pub fn open(settings: &Settings, is_precious: impl Fn(&Path) -> bool) -> Result<Destinations> {
        let mut destinations: Vec<(&Format, Sink)> = Vec::new();
        for format in &FORMATS {
            let Some(path) = settings.get(|o| (format.path)(&o.reports).as_ref()) else { continue };
            let named = || format!("{} {}", format.flag, shown_path(path));
            let sink = Sink::open(path).with_context(|| format!("{} cannot be written", named()))?;
            ensure!(
                !matches!(&sink, Sink::File(real) if real.exists() && is_precious(real)),
                "{} would replace a case or a program",
                named()
            );
            if let Some((other, _)) = destinations.iter().find(|(_, taken)| taken.is_same(&sink)) {
                anyhow::bail!("{} and {} go to the same place", other.flag, named());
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
                written.or_else(
                    |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
                )
            };
            let written = match sink {
                Sink::Stdout => stream(&mut io::stdout().lock()),
                Sink::Stream(file) => stream(&mut &*file),
                Sink::File(path) => save(path, Existing::Replace, |out| (format.write)(report, out)),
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
        let is_descriptor = ["/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start));
        if is_descriptor || path.symlink_metadata().is_ok_and(|file| !file.is_file() && !file.is_symlink()) {
            return File::options().append(true).open(path).map(Sink::Stream);
        }
        if path.exists() {
            rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?;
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
