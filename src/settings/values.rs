//! The kinds of value that only settings have.

use std::ffi::OsString;
use std::fmt;
use std::path::{Component, Path, PathBuf};

use crate::os;

#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error("the command is empty")]
    EmptyCommand,
    #[error(transparent)]
    BadQuotes(#[from] shell_words::ParseError),
    #[error("expected a file name")]
    NoFileName,
    #[error("expected a file name without a folder")]
    HasFolder,
    #[error("expected a name with one {{}} for the shared part and no `..`, such as 'q{{}}.txt'")]
    BadPattern,
}

/// A path that gavel writes to. Unlike other paths in settings, it need not exist, and naming it
/// does not make it part of the project.
#[derive(Clone, Debug)]
pub struct OutputPath(pub PathBuf);

impl From<OsString> for OutputPath {
    fn from(path: OsString) -> OutputPath {
        OutputPath(path.into())
    }
}

pub(super) fn parse_file_name(text: &str) -> Result<String, ValueError> {
    match text {
        "" | "." | ".." => Err(ValueError::NoFileName),
        _ if text.contains(std::path::is_separator) => Err(ValueError::HasFolder),
        _ => Ok(text.to_owned()),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    /// At least one.
    pub argv: Vec<String>,
    /// What its relative paths start from.
    pub folder: PathBuf,
}

impl CommandLine {
    pub fn parse(text: &str) -> Result<CommandLine, ValueError> {
        let argv = os::split_command(text)?;
        if argv.is_empty() {
            return Err(ValueError::EmptyCommand);
        }
        Ok(CommandLine { argv, folder: PathBuf::new() })
    }

    /// The existing path that an argument names, and the text before it: `--flag=` or nothing.
    pub fn path_in(&self, index: usize) -> Option<(&str, PathBuf)> {
        let argument = &self.argv[index];
        let value_start = if argument.starts_with('-') { argument.find('=')? + 1 } else { 0 };
        let (flag, value) = argument.split_at(value_start);
        // A shell would look such a program up in `PATH`.
        let is_bare_program = index == 0 && !value.contains(std::path::is_separator);
        let path = self.folder.join(value);
        (!value.is_empty() && !is_bare_program && path.exists()).then_some((flag, path))
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        (0..self.argv.len()).filter_map(|index| Some(self.path_in(index)?.1))
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&shell_words::join(&self.argv))
    }
}

/// A file name, or the last parts of a path, with `{}` for what an input and its answer share.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    before: String,
    after: String,
}

/// Where a pattern matched.
pub struct PatternMatch {
    /// The path up to where the pattern starts, with its last slash.
    base: Vec<u8>,
    shared: Vec<u8>,
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Pattern, ValueError> {
        let text = &crate::text::shown_path(text.as_ref());
        let text = text.trim_start_matches("./");
        let stays_inside =
            Path::new(text).components().all(|part| matches!(part, Component::Normal(_)));
        match text.split_once("{}") {
            Some((before, after)) if stays_inside && !after.contains("{}") => {
                Ok(Pattern { before: before.to_owned(), after: after.to_owned() })
            }
            _ => Err(ValueError::BadPattern),
        }
    }

    /// How many of its bytes must be matched exactly.
    pub fn fixed_len(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// `path` must be absolute. The shared part is never empty, and holds no slash.
    pub fn find_in(&self, path: &Path) -> Option<PatternMatch> {
        let path = os::slashed(path);
        let rest = path.strip_suffix(self.after.as_bytes())?;
        let slash = memchr::memrchr_iter(b'/', rest).nth(self.before.matches('/').count())?;
        let (base, named) = rest.split_at(slash + 1);
        let shared = named.strip_prefix(self.before.as_bytes())?;
        (!shared.is_empty()).then(|| PatternMatch { base: base.to_vec(), shared: shared.to_vec() })
    }

    pub fn fill(&self, found: &PatternMatch) -> PathBuf {
        os::path(
            &[&found.base, self.before.as_bytes(), &found.shared, self.after.as_bytes()].concat(),
        )
        .into()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{{}}{}", self.before, self.after)
    }
}

/// The value of `--solutions`, which may be a pattern such as `class/*/ex1`.
pub struct ClassPath {
    /// The folder or zip before the first wildcard.
    pub root: PathBuf,
    /// A glob for each level from there down to the students.
    pub students: Vec<String>,
    /// A glob for the files within a student's work.
    pub within: Option<String>,
}

impl ClassPath {
    /// The students are the last folders that a wildcard stands for.
    pub fn of(path: &Path) -> ClassPath {
        let is_wild = |part: &str| part.contains(['*', '?', '[', '{']);
        let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy().into_owned()));
        let exists = |count: usize| PathBuf::from_iter(path.iter().take(count)).exists();
        let Some(first) = (0..parts.len()).find(|&at| is_wild(&parts[at]) && !exists(at + 1))
        else {
            return ClassPath { root: path.to_owned(), students: Vec::new(), within: None };
        };
        let end = parts.iter().position(|part| part == "**").unwrap_or(parts.len() - 1);
        let last = (first..end).rfind(|&at| is_wild(&parts[at])).unwrap_or(first);
        ClassPath {
            root: super::normalized(&PathBuf::from_iter(path.iter().take(first))),
            students: parts[first..=last].to_vec(),
            within: Some(parts[last + 1..].join("/")).filter(|within| !within.is_empty()),
        }
    }
}
