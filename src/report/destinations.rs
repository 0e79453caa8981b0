//! Where the reports go. Each is checked before anything runs.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::terminal::Console;
use super::{csv, feedback, html, json, junit, markdown};
use crate::os::RealPath;
use crate::results::{Report, Signature, Warning};
use crate::save::{Existing, draft_for, save};
use crate::settings::{OutputPath, ReportOptions};
use crate::suite::Precious;
use crate::text::shown_path;

#[derive(Debug, thiserror::Error)]
pub enum DestinationError {
    /// `typed` is the flag with its path.
    #[error("{typed} cannot be written: {cause}")]
    Unwritable { typed: String, cause: io::Error },
    #[error("{typed} would replace {}", match file {
        Precious::Case => "a case",
        Precious::ProgramFile => "a file of a program",
        Precious::SettingsFile => "a settings file",
        Precious::PackageFile => "a file of a package",
        Precious::MergeInput => "one of the reports to merge",
    })]
    Precious { typed: String, file: Precious },
    #[error(
        "{typed} would replace a file that is no such report; remove it first, or choose a \
             name that ends in .{extension}"
    )]
    NotAReport { typed: String, extension: &'static str },
    #[error("{other_flag} and {typed} go to the same place")]
    SamePlace { typed: String, other_flag: &'static str },
    #[error("cannot write the {flag} report: {cause}")]
    NotWritten { flag: &'static str, cause: io::Error },
}

struct ReportFormat {
    flag: &'static str,
    path: fn(&ReportOptions) -> &Option<OutputPath>,
    write: fn(&Report, &mut dyn Write) -> io::Result<()>,
    /// Drawing a built-in problem takes time, so it is done only if some report shows it.
    has_pictures: bool,
    /// A file with one of these may be replaced.
    extensions: &'static [&'static str],
    /// By this, an earlier report is recognised under any name.
    signature: Signature,
}

const FORMATS: &[ReportFormat] = &[
    ReportFormat {
        flag: "--json",
        path: |options| &options.json,
        write: json::write,
        extensions: &["json"],
        signature: Signature::JSON,
        has_pictures: true,
    },
    ReportFormat {
        flag: "--junit",
        path: |options| &options.junit,
        write: junit::write,
        extensions: &["xml"],
        signature: Signature::JUNIT,
        has_pictures: false,
    },
    ReportFormat {
        flag: "--html",
        path: |options| &options.html,
        write: html::write,
        extensions: &["html", "htm"],
        signature: Signature::HTML,
        has_pictures: true,
    },
    ReportFormat {
        flag: "--markdown",
        path: |options| &options.markdown,
        write: markdown::write,
        extensions: &["md", "markdown"],
        signature: Signature::MARKDOWN,
        has_pictures: false,
    },
    ReportFormat {
        flag: "--csv",
        path: |options| &options.csv,
        write: csv::write,
        extensions: &["csv"],
        signature: Signature::CSV,
        has_pictures: false,
    },
];

impl ReportFormat {
    fn names(&self, path: &Path) -> bool {
        path.extension().is_some_and(|own| {
            self.extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
        })
    }
}

enum Sink {
    Stdout,
    /// A device or a pipe, which a rename would destroy.
    Stream(File),
    File(PathBuf),
}

pub struct Destinations {
    reports: Vec<(&'static ReportFormat, Sink)>,
    feedback: Option<PathBuf>,
}

impl Destinations {
    /// `why_precious` says what an existing file is, if no report may replace it. It is also told
    /// whether that file is an earlier report.
    pub fn open(
        options: &ReportOptions,
        mut why_precious: impl FnMut(&Path, bool) -> Option<Precious>,
    ) -> Result<Destinations, DestinationError> {
        let mut destinations: Vec<(&ReportFormat, Sink)> = Vec::new();
        for format in FORMATS {
            let Some(OutputPath(path)) = (format.path)(options) else { continue };
            let typed = format!("{} {}", format.flag, shown_path(path));
            let sink = Sink::open(path)
                .map_err(|cause| DestinationError::Unwritable { typed: typed.clone(), cause })?;
            if let Sink::File(real) = &sink
                && real.symlink_metadata().is_ok()
            {
                let is_report = format.signature.is_of(real);
                if let Some(file) = why_precious(real, is_report) {
                    return Err(DestinationError::Precious { typed, file });
                }
                let is_empty = real.metadata().is_ok_and(|file| file.len() == 0);
                if !is_report && !is_empty && !format.names(real) {
                    return Err(DestinationError::NotAReport {
                        typed,
                        extension: format.extensions[0],
                    });
                }
            }
            if let Some((other, _)) = destinations.iter().find(|(_, taken)| taken.is_same(&sink)) {
                return Err(DestinationError::SamePlace { typed, other_flag: other.flag });
            }
            destinations.push((format, sink));
        }
        let feedback = options.feedback.as_ref().map(|folder| folder.0.clone());
        if let Some(folder) = &feedback {
            let draft =
                std::fs::create_dir_all(folder).and_then(|()| draft_for(&folder.join("page")));
            draft.map_err(|cause| DestinationError::Unwritable {
                typed: format!("--feedback {}", shown_path(folder)),
                cause,
            })?;
        }
        Ok(Destinations { reports: destinations, feedback })
    }

    /// Where the report for people goes: out of the way of one on standard output.
    pub fn console(&self) -> Console {
        if self.uses_stdout() { Console::stderr() } else { Console::stdout() }
    }

    fn uses_stdout(&self) -> bool {
        self.reports.iter().any(|(_, sink)| matches!(sink, Sink::Stdout))
    }

    pub fn want_pictures(&self) -> bool {
        self.feedback.is_some() || self.reports.iter().any(|(format, _)| format.has_pictures)
    }

    pub fn old_pages(&self, report: &Report) -> Vec<Warning> {
        self.feedback.iter().flat_map(|folder| feedback::old_pages(report, folder)).collect()
    }

    pub fn write(&self, report: &Report) -> Result<(), DestinationError> {
        let write = |(format, sink): &(&ReportFormat, Sink)| {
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
            written.map_err(|cause| DestinationError::NotWritten { flag: format.flag, cause })
        };
        // One that fails must not cost the others.
        let written: Vec<_> = self.reports.par_iter().with_max_len(1).map(write).collect();
        let pages = self.feedback.iter().map(|folder| {
            feedback::write(report, folder)
                .map_err(|cause| DestinationError::NotWritten { flag: "--feedback", cause })
        });
        Vec::from_iter(pages).into_iter().chain(written).collect()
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
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let name = path.file_name().ok_or(io::ErrorKind::IsADirectory)?;
        Ok(Sink::File(draft_for(path)?.path().real()?.with_file_name(name)))
    }

    fn is_same(&self, other: &Sink) -> bool {
        matches!((self, other), (Sink::Stdout, Sink::Stdout))
            || matches!((self, other), (Sink::File(a), Sink::File(b)) if a == b)
    }
}
