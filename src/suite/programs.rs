//! The programs of a run, as the user or a package named them. Nothing here is built yet.

use std::ops::Index;
use std::path::PathBuf;
use std::sync::Arc;

use crate::settings::{CommandLine, Languages};

/// An index into [`Programs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProgramId(usize);

#[derive(Clone, Debug, PartialEq)]
pub struct ProgramSpec {
    pub name: Arc<str>,
    pub source: Source,
    pub role: Role,
    /// It is a student's or a package's submission, and has nothing but its own files.
    pub is_isolated: bool,
    /// `None` leaves it to the file's extension.
    pub language: Option<String>,
    pub languages: Arc<Languages>,
    pub debug: bool,
    /// Python runs on PyPy if that is installed.
    pub prefers_pypy: bool,
    /// A package's folder of files to add to a solution, with a subfolder for each language.
    pub additions: Option<PathBuf>,
    /// What `--grader` adds to it.
    pub graders: Vec<PathBuf>,
    /// A package's folder of headers, such as `testlib.h`.
    pub headers: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Path(PathBuf),
    Command(CommandLine),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Solution,
    /// One of a class: whatever is wrong with it is its own fault.
    Student,
    /// A package's own: it is skipped if its language is not installed.
    Submission,
    Reference,
    /// A checker, interactor, validator or generator.
    Helper,
}

impl ProgramSpec {
    pub fn paths(&self) -> Vec<PathBuf> {
        match &self.source {
            Source::Path(path) => vec![path.clone()],
            Source::Command(command) => command.paths().collect(),
        }
    }

    /// The same program, but run by `command`.
    pub fn with_command(self, command: CommandLine) -> ProgramSpec {
        ProgramSpec { name: command.to_string().into(), source: Source::Command(command), ..self }
    }
}

#[derive(Default)]
pub struct Programs(Vec<ProgramSpec>);

impl Programs {
    /// A program that is here already keeps its id.
    pub(super) fn add(&mut self, spec: ProgramSpec) -> ProgramId {
        let known = self.0.iter().position(|known| *known == spec);
        ProgramId(known.unwrap_or_else(|| {
            self.0.push(spec);
            self.0.len() - 1
        }))
    }

    pub fn iter(&self) -> impl Iterator<Item = &ProgramSpec> {
        self.0.iter()
    }
}

impl Index<ProgramId> for Programs {
    type Output = ProgramSpec;

    fn index(&self, id: ProgramId) -> &ProgramSpec {
        &self.0[id.0]
    }
}
