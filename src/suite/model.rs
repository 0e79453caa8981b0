//! Everything that one run judges.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use tempfile::TempDir;

use super::case::Case;
use super::class::Class;
use super::package::{Conventions, Timing};
use super::programs::{ProgramId, ProgramSpec, Programs};
use super::secrets::Secrets;
use crate::results::{Expectation, Group, Identity, Taken, Warning};
use crate::settings::{Project, Settings};

pub struct Suite {
    /// In report order.
    pub cases: Vec<Case>,
    pub programs: Programs,
    /// What each of a package's submissions is filed under, by its name.
    pub expectations: HashMap<Arc<str>, Expectation>,
    /// By the path that was given for each.
    pub classes: HashMap<PathBuf, Class>,
    pub groups: Vec<Group>,
    pub packages: Vec<PackageInfo>,
    pub warnings: Vec<Warning>,
    pub taken: Option<Taken>,
    /// Those of the first path, for what holds for the whole run.
    pub settings: Arc<Settings>,
    pub project: Project,
    pub secrets: Secrets,
    pub searched: Searched,
}

/// Where the suite was looked for, and so where a change may alter it.
#[derive(Default)]
pub struct Searched {
    /// The paths that were searched to any depth.
    pub roots: Vec<PathBuf>,
    /// The folders of which only the files were.
    pub shallow_roots: Vec<PathBuf>,
    /// The places where a settings file would count.
    pub settings_files: Vec<PathBuf>,
    /// Holding these keeps the contents of archives on disk.
    pub(super) unpacked: Vec<TempDir>,
}

pub struct PackageInfo {
    pub name: String,
    /// The group that holds all of its cases.
    pub group: usize,
    /// Its places among the suite's cases and groups.
    pub cases: Range<usize>,
    pub groups: Range<usize>,
    pub validators_row: Arc<str>,
    pub grader: Option<ProgramId>,
    /// The submissions whose runs may set a time limit that is not stated.
    pub timed: Vec<(ProgramId, Expectation)>,
    pub timing: Timing,
    pub conventions: Conventions,
    /// The submissions that are filed as accepted; the main one first.
    pub accepted: Vec<ProgramId>,
}

impl Suite {
    pub fn new(settings: Arc<Settings>, project: Project) -> Suite {
        Suite {
            cases: Vec::new(),
            programs: Programs::default(),
            expectations: HashMap::default(),
            classes: HashMap::default(),
            groups: Vec::new(),
            packages: Vec::new(),
            warnings: Vec::new(),
            taken: None,
            settings,
            project,
            secrets: Secrets::default(),
            searched: Searched::default(),
        }
    }

    /// Also closes its files to the other programs.
    pub fn add_program(&mut self, spec: ProgramSpec) -> ProgramId {
        self.secrets.add_program(&spec);
        self.programs.add(spec)
    }

    pub fn expectation_of(&self, id: ProgramId) -> Option<&Expectation> {
        self.expectations.get(&self.programs[id].name)
    }

    pub fn package_of(&self, case: &Case) -> Option<&PackageInfo> {
        case.rules.package.map(|index| &self.packages[index])
    }

    /// The name and ID of each student, by the name of the solution.
    pub fn students(&self) -> HashMap<Arc<str>, Identity> {
        let students = self.classes.values().flat_map(|class| &class.students);
        students.map(|student| (student.row.clone(), student.identity.clone())).collect()
    }

    pub fn has_archives(&self) -> bool {
        !self.searched.unpacked.is_empty()
    }
}
