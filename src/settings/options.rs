//! Every setting, defined once. A field here is a flag, a key in settings files, and a typed value.
//!
//! A field's type matters. A `PathBuf` or a `CommandLine` names something that gavel reads: it must
//! exist, and a user who types it makes it part of the project. An `OutputPath` is only written.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args};

use super::values::{CommandLine, OutputPath, Pattern, parse_file_name};
use crate::check::{Protocol, ScoreUnit, Spacing, Tolerance};
use crate::problems::Problem;
use crate::text::{Size, parse_duration};

/// What a `gavel.toml` may set. It may come from a stranger, so a key belongs here only if it can
/// neither widen the sandbox nor choose where gavel writes.
#[rustfmt::skip]
pub(super) const PROJECT_KEYS: &[&str] = &[
    "solution", "solutions", "command", "problem", "reference", "grader", "language", "debug",
    "local",
    "time-limit", "memory-limit", "output-limit", "jobs",
    "compare", "ignore-case", "tolerance", "abs-tolerance", "rel-tolerance",
    "checker", "interactor", "validator", "format", "protocol", "score-unit", "file-io", "raw-input",
    "layout", "filter", "fail-fast", "all-cases",
    "verbose", "quiet", "hide", "exit-zero", "strict",
    "template",
];
/// The values of these come from every layer. Any other key takes those of the strongest.
pub(super) const KEYS_THAT_ADD_UP: &[&str] = &["hide", "allow", "allow-write", "env"];
pub(super) const SOLUTION_KEYS: &[&str] = &["solution", "solutions", "command"];
/// A layer that sets one key of such a group overrules the whole group in weaker layers.
pub(super) const KEYS_THAT_COUNT_AS_ONE: &[&[&str]] = &[SOLUTION_KEYS, &["verbose", "quiet"]];

#[derive(Args, Clone, Debug)]
pub struct Options {
    #[command(flatten)]
    pub solution: SolutionOptions,
    #[command(flatten)]
    pub limits: LimitOptions,
    #[command(flatten)]
    pub check: CheckOptions,
    #[command(flatten)]
    pub choice: ChoiceOptions,
    #[command(flatten)]
    pub reports: ReportOptions,
    /// Save each output as DIR/SOLUTION/CASE.output
    #[arg(long, value_name = "DIR")]
    pub keep: Option<OutputPath>,
    #[command(flatten)]
    pub sandbox: SandboxOptions,
}

/// The groups that bear on a case's verdict. `record` and `stress` take these flags too.
/// It only lists flags, for clap and for `bears_on_verdicts`. Their values are read from
/// `Settings`.
#[derive(Args)]
pub struct JudgingOptions {
    #[command(flatten)]
    _solution: SolutionOptions,
    #[command(flatten)]
    _limits: LimitOptions,
    #[command(flatten)]
    _check: CheckOptions,
    #[command(flatten)]
    _sandbox: SandboxOptions,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Solutions")]
pub struct SolutionOptions {
    /// A source file, executable or Cargo project; repeatable
    #[arg(short, long, value_name = "PATH")]
    pub solution: Vec<PathBuf>,
    /// A class: a folder or zip of students' work, or a pattern such as 'class/*/ex1'
    #[arg(long, value_name = "DIR")]
    pub solutions: Option<PathBuf>,
    /// A command line, split into words but not run by a shell
    #[arg(short, long, value_name = "CMD", value_parser = CommandLine::parse)]
    pub command: Vec<CommandLine>,
    /// Use this built-in solver; beside a solution, it is the reference
    #[arg(long, ignore_case = true)]
    pub problem: Option<Problem>,
    /// A trusted solution that answers the cases without an answer file
    #[arg(long, value_name = "PATH")]
    pub reference: Option<PathBuf>,
    /// Add this grader, header or folder of them to every solution; repeatable
    #[arg(long, value_name = "PATH")]
    pub grader: Vec<PathBuf>,
    /// c, cpp, rust, go, java, kotlin, csharp, haskell, pascal, python, pypy, python2, javascript,
    /// ruby, php, or your own [default: by extension]
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// Build with sanitizers and -DLOCAL, and relax the limits
    #[arg(long)]
    pub debug: bool,
    /// Build with -DLOCAL, and no sanitizers
    #[arg(long)]
    pub local: bool,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// CPU time, such as 2, 1.5 or 500ms
    #[arg(short, long, value_name = "TIME", value_parser = parse_duration, default_value = "2")]
    pub time_limit: Duration,
    /// Peak resident memory, such as 256, 256M or 1G
    #[arg(short, long, value_name = "SIZE", default_value = "512M")]
    pub memory_limit: Size,
    /// Output size [default: the larger of 64M and twice the answer]
    #[arg(long, value_name = "SIZE")]
    pub output_limit: Option<Size>,
    /// Cases at a time [default: the usable cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Checking")]
pub struct CompareOptions {
    /// How whitespace counts
    #[arg(long, value_name = "MODE", ignore_case = true, default_value = "lines")]
    pub compare: Spacing,
    /// Ignore ASCII case
    #[arg(long)]
    pub ignore_case: bool,
    /// Numbers match within this absolute or relative error
    #[arg(short = 'e', long, value_name = "ERROR", value_parser = Tolerance::parse_relative)]
    pub tolerance: Option<f64>,
    /// Numbers match within this absolute error
    #[arg(long, value_name = "ERROR", value_parser = Tolerance::parse)]
    pub abs_tolerance: Option<f64>,
    /// Numbers match within this error, relative to the answer
    #[arg(long, value_name = "ERROR", value_parser = Tolerance::parse_relative)]
    pub rel_tolerance: Option<f64>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Checking")]
pub struct CheckOptions {
    #[command(flatten)]
    pub comparison: CompareOptions,
    /// A program that judges each output
    #[arg(long, value_name = "PATH")]
    pub checker: Option<PathBuf>,
    /// A program that talks to the solution
    #[arg(long, value_name = "PATH")]
    pub interactor: Option<PathBuf>,
    /// A program that must accept each input
    #[arg(long, value_name = "PATH")]
    pub validator: Option<PathBuf>,
    /// How those three are called
    #[arg(long, ignore_case = true, default_value = "testlib")]
    pub protocol: Protocol,
    /// What a checker's number means, outside a package
    #[arg(long, value_name = "UNIT", ignore_case = true, default_value = "share")]
    pub score_unit: ScoreUnit,
    /// The solution reads and writes these files in its working folder; - is the standard stream
    #[arg(long, num_args = 2, value_names = ["IN", "OUT"], action = ArgAction::Set)]
    #[arg(value_parser = parse_file_name)]
    pub file_io: Option<Vec<String>>,
    /// A description of the input that each one must fit; `stress` also generates from it
    #[arg(long, value_name = "FILE")]
    pub format: Option<PathBuf>,
    /// Serve input bytes untouched
    #[arg(long)]
    pub raw_input: bool,
    /// Also pair files named like these, with {} for the shared part: 'q{}.txt' 'r{}.txt'
    #[arg(long, num_args = 2, value_names = ["IN", "OUT"], action = ArgAction::Set)]
    #[arg(value_parser = Pattern::parse, help_heading = "Choosing cases")]
    pub layout: Option<Vec<Pattern>>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Choosing cases")]
pub struct ChoiceOptions {
    /// Only the cases whose name, or a part of its path, matches; repeatable
    #[arg(long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Only the solution with this name, of a class or a package; repeatable
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Stop each solution at its first failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Run every case, even after a group is lost or a submission's filing is decided
    #[arg(long)]
    pub all_cases: bool,
    /// Do not run a package's validators, or run its too-slow submissions on to the safety margin
    #[arg(long)]
    pub no_validate: bool,
    /// Keep each earlier result whose program, case and settings are unchanged
    #[arg(long)]
    pub reuse: bool,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Reports (a FILE of - is standard output)")]
pub struct ReportOptions {
    /// Show every case in full
    #[arg(short, long, conflicts_with = "quiet")]
    pub verbose: bool,
    /// Show the summary only
    #[arg(short, long)]
    pub quiet: bool,
    /// Write everything as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<OutputPath>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<OutputPath>,
    /// Write a self-contained web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<OutputPath>,
    /// Write Markdown for a job summary
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<OutputPath>,
    /// Write one row a solution
    #[arg(long, value_name = "FILE")]
    pub csv: Option<OutputPath>,
    /// Write a web page for each student into DIR, with only their own results
    #[arg(long, value_name = "DIR")]
    pub feedback: Option<OutputPath>,
    /// Report only verdict, time and memory for these cases; repeatable
    #[arg(long, value_name = "GLOB")]
    pub hide: Vec<String>,
    /// Exit 0 in place of 1, never of 2
    #[arg(long)]
    pub exit_zero: bool,
    /// Fail on any warning or skipped submission
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxOptions {
    /// Let programs read PATH, and project files refer to it; repeatable
    #[arg(long, value_name = "PATH")]
    pub allow: Vec<PathBuf>,
    /// Let programs read and write PATH; repeatable
    #[arg(long, value_name = "PATH")]
    pub allow_write: Vec<PathBuf>,
    /// Pass or set an environment variable; repeatable
    #[arg(long, value_name = "NAME[=VALUE]")]
    pub env: Vec<String>,
    /// Run programs unconfined; limits still hold
    #[arg(long)]
    pub no_sandbox: bool,
}

/// The settings that only `gavel listen` takes as flags.
#[derive(Args)]
pub struct ListenOptions {
    /// Copy this file as the source of each new problem
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
}

impl SolutionOptions {
    /// Whether a package's own submissions are what is judged.
    pub fn is_left_to_package(&self) -> bool {
        !self.names_a_solution() && self.problem.is_none()
    }

    pub fn names_a_solution(&self) -> bool {
        !self.solution.is_empty() || self.solutions.is_some() || !self.command.is_empty()
    }
}
