use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use tempfile::TempDir;

use super::{MissingAnswer, Rules, Secrets};
use crate::results::{Expectation, Group};
use crate::settings::{CommandLine, LanguageOptions, Project, Settings};

pub struct Suite {
    /// In report order.
    pub cases: Vec<Case>,
    pub programs: Vec<ProgramSpec>,
    pub expectations: HashMap<Arc<str>, Expectation>,
    pub groups: Vec<Group>,
    pub packages: Vec<PackageInfo>,
    pub warnings: Vec<String>,
    /// Those of the first path, for what holds for the whole run.
    pub settings: Settings,
    pub project: Project,
    pub secrets: Secrets,
    /// The paths that were searched to any depth, and the folders whose own files were.
    pub roots: Vec<PathBuf>,
    pub shallow_roots: Vec<PathBuf>,
    /// The places where a settings file would count.
    pub settings_files: Vec<PathBuf>,
    pub(super) unpacked: Vec<TempDir>,
}

pub struct Case {
    pub name: Arc<str>,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    pub missing_answer: Option<Box<MissingAnswer>>,
    /// Why it cannot be judged.
    pub fault: Option<String>,
    pub rules: Arc<Rules>,
    pub group: Option<usize>,
    pub worth: Worth,
    /// False for the rest of a package of which only a part was named.
    pub is_named: bool,
    pub is_hidden: bool,
}

/// How a case's verdict becomes a score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Worth {
    #[default]
    Unscored,
    /// Its share of a folder's `points`.
    Share(f64),
    /// A package's case with a highest score.
    UpTo(f64),
    /// A package's case that the checker may give any score, and must if `accepted` is `None`.
    Open { accepted: Option<f64>, rejected: f64 },
}

pub struct PackageInfo {
    pub name: String,
    pub group: usize,
    pub timing: Timing,
    /// The submissions that are filed as accepted; the main one first.
    pub accepted: Vec<ProgramId>,
    /// Its default comparison has no PE, and its time limit is derived when it states none.
    pub is_kattis: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// A derived limit is the slowest accepted run times this, rounded up to `resolution`.
    pub multiplier: f64,
    pub resolution: Duration,
    /// How far past the limit a too-slow submission should be.
    pub margin: f64,
}

/// An index into [`Suite::programs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProgramId(pub usize);

/// A program as the user or package named it.
#[derive(Clone, Debug, PartialEq)]
pub struct ProgramSpec {
    pub name: Arc<str>,
    pub source: Source,
    pub role: Role,
    pub language: Option<String>,
    pub languages: Arc<BTreeMap<String, LanguageOptions>>,
    pub debug: bool,
    /// Kattis runs Python with PyPy, and its packages' time limits assume so.
    pub prefers_pypy: bool,
    /// A package's folder of files to add to a solution, with a subfolder for each language.
    pub additions: Option<PathBuf>,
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
    /// One of a class: whatever is wrong with it is its own fault, and it may read only itself.
    Student,
    /// A package's own: it is skipped if its language is not installed.
    Submission,
    Reference,
    /// A checker, interactor, validator or generator.
    Tool,
}

impl ProgramSpec {
    pub fn paths(&self) -> Vec<PathBuf> {
        match &self.source {
            Source::Path(path) => vec![path.clone()],
            Source::Command(command) => command.paths().collect(),
        }
    }
}

impl Suite {
    pub fn program(&self, id: ProgramId) -> &ProgramSpec {
        &self.programs[id.0]
    }

    /// False if some of it was unpacked from an archive.
    pub fn is_on_disk(&self) -> bool {
        self.unpacked.is_empty()
    }

    pub fn package_of(&self, case: &Case) -> Option<&PackageInfo> {
        case.rules.package.map(|index| &self.packages[index])
    }

    pub fn add_program(&mut self, spec: ProgramSpec) -> ProgramId {
        ProgramId(self.programs.iter().position(|known| *known == spec).unwrap_or_else(|| {
            self.secrets.add_program(&spec);
            self.programs.push(spec);
            self.programs.len() - 1
        }))
    }
}
