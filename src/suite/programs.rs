//! The programs of a run, as the user or a package named them. Nothing here is built yet.

use std::ops::Index;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::class::{Exercise, Student};
use crate::settings::{CommandLine, Languages};
use crate::text::Size;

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
    pub student: Option<Arc<Student>>,
    /// It is only the part of a student's work that is for this.
    pub exercise: Option<Arc<Exercise>>,
    /// `None` leaves it to the file's extension.
    pub language: Option<String>,
    pub languages: Arc<Languages>,
    pub debug: bool,
    /// `LOCAL` is defined.
    pub local: bool,
    /// Python runs on PyPy if that is installed.
    pub prefers_pypy: bool,
    /// A package's folder of files to add to a solution, with a subfolder for each language.
    pub additions: Option<PathBuf>,
    /// What `--grader` adds to it.
    pub graders: Vec<PathBuf>,
    /// A package's folder of headers, such as `testlib.h`.
    pub headers: Option<PathBuf>,
    /// The file or class that its package names as its entry.
    pub entry: Option<String>,
    /// The C++ standard that its package asks for, such as `17`.
    pub standard: Option<String>,
    pub terms: Arc<Terms>,
}

/// What a package says of all its programs.
#[derive(Debug, Default, PartialEq)]
pub struct Terms {
    /// Each `{{name}}` in its own files, and what stands in its place.
    pub constants: Vec<(String, String)>,
    /// The only languages that solutions may be in.
    pub languages: Option<Vec<String>>,
    /// The least that a build is granted.
    pub build_time: Duration,
    pub build_memory: Size,
}

impl Terms {
    pub fn with_constants(&self, text: &[u8]) -> Vec<u8> {
        self.constants.iter().fold(text.to_vec(), |text, (name, value)| text.replace(name, value))
    }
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
        if let Some(student) = &self.student {
            return student.parts.iter().map(|part| part.path.clone()).collect();
        }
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
pub struct Programs {
    specs: Vec<ProgramSpec>,
    by_name: HashMap<Arc<str>, Vec<ProgramId>>,
}

impl Programs {
    /// A program that is here already keeps its id.
    pub(super) fn add(&mut self, spec: ProgramSpec) -> ProgramId {
        let namesakes = self.by_name.entry(spec.name.clone()).or_default();
        namesakes.iter().copied().find(|id| self.specs[id.0] == spec).unwrap_or_else(|| {
            let id = ProgramId(self.specs.len());
            namesakes.push(id);
            self.specs.push(spec);
            id
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &ProgramSpec> {
        self.specs.iter()
    }
}

impl Index<ProgramId> for Programs {
    type Output = ProgramSpec;

    fn index(&self, id: ProgramId) -> &ProgramSpec {
        &self.specs[id.0]
    }
}
