//! Every setting, defined once as a flag. A settings file is read through the same definitions.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::pattern::Pattern;
use crate::check::{Protocol, ScoreUnit, Spacing, Tolerance};
use crate::problems::Problem;
use crate::text::{Size, parse_duration};

#[derive(Args, Clone, Debug, Default)]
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
    pub keep: Option<PathBuf>,
    #[command(flatten)]
    pub sandbox: SandboxOptions,
    #[arg(skip)]
    pub points: Option<f64>,
    #[arg(skip)]
    pub languages: BTreeMap<String, LanguageOptions>,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Solutions")]
pub struct SolutionOptions {
    /// A source file, executable or Cargo project; repeatable
    #[arg(short, long, value_name = "PATH")]
    pub solution: Vec<PathBuf>,
    /// Each file or subfolder of DIR is one solution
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
    /// c, cpp, rust, go, java, python, pypy, javascript, or your own [default: by extension]
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// Build with sanitizers and -DLOCAL, and relax the limits
    #[arg(long)]
    pub debug: bool,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// CPU time, such as 2, 1.5 or 500ms [default: 2]
    #[arg(short, long, value_name = "TIME", value_parser = parse_duration)]
    pub time_limit: Option<Duration>,
    /// Peak resident memory, such as 256, 256M or 1G [default: 512M]
    #[arg(short, long, value_name = "SIZE")]
    pub memory_limit: Option<Size>,
    /// Output size [default: the larger of 64M and twice the answer]
    #[arg(long, value_name = "SIZE")]
    pub output_limit: Option<Size>,
    /// Cases at a time [default: the usable cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Checking")]
pub struct CompareOptions {
    /// How whitespace counts [default: lines]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    pub compare: Option<Spacing>,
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

#[derive(Args, Clone, Debug, Default)]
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
    /// How those three are called [default: testlib]
    #[arg(long, ignore_case = true)]
    pub protocol: Option<Protocol>,
    /// What a checker's number means, outside a package [default: share]
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    pub score_unit: Option<ScoreUnit>,
    /// The solution reads and writes these files in its working folder
    #[arg(long, num_args = 2, value_names = ["IN", "OUT"], value_parser = file_name, action = clap::ArgAction::Set)]
    pub file_io: Option<Vec<String>>,
    /// Serve input bytes untouched
    #[arg(long)]
    pub raw_input: bool,
    /// Also pair files named like these, with {} for the shared part: 'q{}.txt' 'r{}.txt'
    #[arg(long, num_args = 2, value_names = ["IN", "OUT"], value_parser = Pattern::parse, action = clap::ArgAction::Set)]
    #[arg(help_heading = "Choosing cases")]
    pub layout: Option<Vec<Pattern>>,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Choosing cases")]
pub struct ChoiceOptions {
    /// Only the cases whose name, or a part of its path, matches; repeatable
    #[arg(long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Stop each solution at its first failure
    #[arg(long)]
    pub fail_fast: bool,
}

#[derive(Args, Clone, Debug, Default)]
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
    pub json: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write a self-contained web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write Markdown for a job summary
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write one row a solution
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Report only verdict, time and memory for these cases; repeatable
    #[arg(long, value_name = "GLOB")]
    pub hide: Vec<String>,
    /// Exit 0 in place of 1, never of 2
    #[arg(long)]
    pub exit_zero: bool,
}

#[derive(Args, Clone, Debug, Default)]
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

/// A `[language.NAME]` table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LanguageOptions {
    pub extensions: Option<Vec<String>>,
    pub compiler: Option<CommandLine>,
    pub flags: Option<Vec<String>>,
    pub include: Option<Vec<PathBuf>>,
    pub run: Option<CommandLine>,
    pub time_factor: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    /// At least one.
    pub words: Vec<String>,
    /// What its relative paths start from.
    pub folder: PathBuf,
}

impl CommandLine {
    pub fn parse(text: &str) -> Result<CommandLine, String> {
        match shell_words::split(text) {
            Ok(words) if words.is_empty() => Err("the command is empty".to_owned()),
            Ok(words) => Ok(CommandLine { words, folder: PathBuf::new() }),
            Err(error) => Err(error.to_string()),
        }
    }

    /// The path that a word names, or the value in its `--flag=value`, with the text before it.
    /// A first word without a slash is looked up in `PATH`, as a shell would.
    pub fn path_in(&self, index: usize) -> Option<(&str, PathBuf)> {
        let word = &self.words[index];
        let value_start = if word.starts_with('-') { word.find('=')? + 1 } else { 0 };
        let (flag, value) = word.split_at(value_start);
        let path = self.folder.join(value);
        (!value.is_empty() && (index > 0 || value.contains('/')) && path.exists())
            .then_some((flag, path))
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        (0..self.words.len()).filter_map(|index| Some(self.path_in(index)?.1))
    }
}

fn file_name(text: &str) -> Result<String, String> {
    match text {
        "" | "." | ".." => Err("expected a file name".to_owned()),
        _ if text.contains('/') => Err("expected a file name without a folder".to_owned()),
        _ => Ok(text.to_owned()),
    }
}

impl Options {
    /// The files and folders that these settings read.
    pub(super) fn read_paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let SolutionOptions { solution, solutions, reference, .. } = &mut self.solution;
        let CheckOptions { checker, interactor, validator, .. } = &mut self.check;
        let included =
            self.languages.values_mut().flat_map(|language| language.include.iter_mut().flatten());
        let allowed = self.sandbox.allow.iter_mut().chain(&mut self.sandbox.allow_write);
        [solutions, reference, checker, interactor, validator]
            .into_iter()
            .flatten()
            .chain(solution)
            .chain(included)
            .chain(allowed)
    }

    pub fn written_paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let ReportOptions { json, junit, html, markdown, csv, .. } = &mut self.reports;
        [json, junit, html, markdown, csv, &mut self.keep].into_iter().flatten()
    }

    pub(super) fn command_lines(&mut self) -> impl Iterator<Item = &mut CommandLine> {
        let of_languages = self
            .languages
            .values_mut()
            .flat_map(|language| language.compiler.iter_mut().chain(&mut language.run));
        self.solution.command.iter_mut().chain(of_languages)
    }

    /// Every path that these settings name for reading.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        let mut copy = self.clone();
        let mut paths: Vec<_> = copy.read_paths().map(|path| path.clone()).collect();
        paths.extend(copy.command_lines().flat_map(|command| command.paths().collect::<Vec<_>>()));
        paths.extend(self.languages.values().flat_map(LanguageOptions::folders_in_flags));
        paths
    }
}

impl LanguageOptions {
    /// Where to look for headers and modules: `include`, and any `-I` among the flags.
    pub fn search_folders(&self) -> Vec<PathBuf> {
        self.include.iter().flatten().cloned().chain(self.folders_in_flags()).collect()
    }

    /// The keys that are set, with their values.
    pub fn described(&self) -> impl Iterator<Item = (&'static str, String)> {
        let command = |command: &Option<CommandLine>| {
            command.as_ref().map(|command| shell_words::join(&command.words))
        };
        let include = self.include.as_ref().map(|folders| {
            shell_words::join(folders.iter().map(|folder| folder.to_string_lossy()))
        });
        [
            ("extensions", self.extensions.as_ref().map(shell_words::join)),
            ("compiler", command(&self.compiler)),
            ("flags", self.flags.as_ref().map(shell_words::join)),
            ("include", include),
            ("run", command(&self.run)),
            ("time-factor", self.time_factor.map(|factor| factor.to_string())),
        ]
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
    }

    fn folders_in_flags(&self) -> impl Iterator<Item = PathBuf> {
        self.flags.iter().flatten().filter_map(|flag| flag.strip_prefix("-I")).map(PathBuf::from)
    }
}

impl SolutionOptions {
    pub fn names_a_solution(&self) -> bool {
        !self.solution.is_empty() || self.solutions.is_some() || !self.command.is_empty()
    }
}
