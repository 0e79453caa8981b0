//! What a reader makes of a package, whatever its format.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::error::PackageError;
use crate::results::{Expectation, Group, Warning};
use crate::settings::{Assignment, Layer, Origin, Project, normalized};
use crate::suite::case::{AnswerCheck, Attachment, CaseKind};
use crate::suite::file_kind::FileKind;
use crate::suite::programs::Terms;
use crate::text::Size;

pub struct Package {
    /// The name of the file that describes it.
    pub manifest: String,
    /// The settings that it states: a layer for each file that has some.
    pub layers: Vec<Layer>,
    pub cases: Vec<PackageCase>,
    /// The format requires secret cases, and there are none.
    pub has_only_samples: bool,
    /// The first is the root.
    pub groups: Vec<Group>,
    pub submissions: Vec<Submission>,
    pub validators: Vec<PackageValidator>,
    /// Output validators beside the one that `layers` name.
    pub more_checkers: Vec<PathBuf>,
    pub grader: Option<PathBuf>,
    pub passes: usize,
    pub scores_are_percent: bool,
    pub terms: Arc<Terms>,
    /// The C++ standard of the programs that `standards` does not list.
    pub standard: Option<String>,
    pub standards: Vec<(PathBuf, String)>,
    pub timing: Timing,
    pub conventions: Conventions,
    pub helper_limits: HelperLimits,
    /// A folder of files to add to each solution, with a subfolder for each language.
    pub additions: Option<PathBuf>,
    /// A folder of headers for the checker and the interactor.
    pub headers: Option<PathBuf>,
    pub warnings: Vec<Warning>,
}

pub struct PackageValidator {
    pub path: PathBuf,
    pub subject: Subject,
}

/// Which file of a case a validator checks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Input,
    Answer,
}

/// For a checker, an interactor or a validator.
#[derive(Clone, Copy, Debug)]
pub struct HelperLimits {
    pub time: Duration,
    pub memory: Size,
}

impl Default for HelperLimits {
    fn default() -> Self {
        HelperLimits { time: Duration::from_secs(10), memory: Size::mib(2048) }
    }
}

/// What a format's judge does differently.
#[derive(Clone, Copy)]
pub struct Conventions {
    /// If not, an output that only has the wrong whitespace is WA.
    pub has_presentation_errors: bool,
    /// Where a package states no time limit, its accepted submissions set one.
    pub derives_time_limit: bool,
    /// The time limits assume that Python submissions run on PyPy.
    pub runs_python_on_pypy: bool,
    /// Its files are made on Linux, and must have its line ends.
    pub validates_stored_bytes: bool,
    /// Replaces gavel's default.
    pub least_output_limit: Option<Size>,
}

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// A derived limit is the slowest accepted run times this, rounded up to `resolution`.
    pub multiplier: f64,
    pub resolution: Duration,
    /// How far past the limit a too-slow submission should be.
    pub margin: f64,
    /// The limit should be this many times the runs that must pass.
    pub pass_margin: f64,
}

pub struct PackageCase {
    pub kind: CaseKind,
    pub input: PathBuf,
    /// It need not exist.
    pub answer: PathBuf,
    pub group: usize,
    pub scoring: Scoring,
    pub arguments: CaseArguments,
    /// The settings that follow from `arguments`.
    pub settings: Vec<Assignment>,
    pub attachments: Vec<Attachment>,
    pub answer_check: AnswerCheck,
    pub error: Option<PackageError>,
}

impl PackageCase {
    pub fn new(input: PathBuf, answer: PathBuf, group: usize) -> PackageCase {
        PackageCase {
            kind: CaseKind::Test,
            input,
            answer,
            group,
            scoring: Scoring::Unscored,
            arguments: CaseArguments::default(),
            settings: Vec::new(),
            attachments: Vec::new(),
            answer_check: AnswerCheck::None,
            error: None,
        }
    }

    /// As reports show it.
    pub fn name(&self, project: &Project) -> Arc<str> {
        project.shown(&normalized(&self.input.with_extension(""))).into()
    }
}

/// What a package adds to the command lines of one case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseArguments {
    pub checker: Vec<String>,
    pub solution: Vec<String>,
    /// For each of the package's validators.
    pub validators: Vec<Vec<String>>,
}

/// How a case's verdict becomes a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scoring {
    Unscored,
    /// A sample of a problem with scores: whatever the checker gives it, it has passed.
    Ignored,
    /// Its share of a folder's `points`.
    Share(f64),
    /// A package's case with a highest score.
    UpTo(f64),
    /// A package's case that the checker may give any score, and must if `accepted` is `None`.
    Open {
        accepted: Option<f64>,
        rejected: f64,
    },
}

impl Scoring {
    pub fn full_score(self) -> Option<f64> {
        match self {
            Scoring::Share(full) | Scoring::UpTo(full) => Some(full),
            Scoring::Unscored | Scoring::Ignored | Scoring::Open { .. } => None,
        }
    }
}

pub struct Submission {
    pub path: PathBuf,
    pub language: Option<String>,
    pub entry: Option<String>,
    pub expected: Expectation,
}

impl Package {
    pub fn submission_at(&self, path: &Path) -> Option<&Submission> {
        self.submissions.iter().find(|submission| normalized(&submission.path) == path)
    }

    pub fn standard_of(&self, path: &Path) -> Option<String> {
        let listed = self.standards.iter().find(|(listed, _)| normalized(listed) == path);
        listed.map(|(_, standard)| standard).or(self.standard.as_ref()).cloned()
    }

    pub fn layers_for(&self, case: &PackageCase) -> Vec<Layer> {
        let own =
            Layer::new(Origin::Package { name: self.manifest.clone() }, case.settings.clone());
        [own].into_iter().chain(self.layers.iter().cloned()).collect()
    }
}

pub(super) fn time_setting(key: &str, time: Duration) -> Assignment {
    Assignment::new(key, time.as_secs_f64().to_string())
}

pub(super) fn size_setting(key: &str, size: Size) -> Assignment {
    Assignment::new(key, format!("{}B", size.bytes()))
}

/// A warning, if a file among a package's cases is neither theirs nor something that goes with
/// them.
pub(super) fn stray_warning(path: &Path, project: &Project) -> Option<Warning> {
    const COMPANIONS: [&str; 7] =
        ["ans", "out", "desc", "hint", "interaction", "statement", "download"];
    let is_companion = path
        .extension()
        .is_some_and(|extension| COMPANIONS.iter().any(|known| extension == *known));
    let is_stray = !is_companion && path.is_file() && FileKind::of(path) == FileKind::Data;
    is_stray.then(|| Warning::StrayPackageFile { file: project.shown(path) })
}
