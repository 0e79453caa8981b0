//! Why there is no program to run.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use bstr::ByteSlice;

use crate::sandbox::{Ending, Shortage};
use crate::settings::PathError;
use crate::suite::ArchiveError;
use crate::text::{Size, clip, shown_path, visible};

pub const SANDBOX_ADVICE: &str =
    "; the sandbox probably refused it something (see --allow and --no-sandbox)";

/// Whether a confined program's output suggests that it was refused something. Only for advice.
pub fn looks_refused(output: &[u8]) -> bool {
    const SIGNS: [&str; 7] = [
        "ermission denied",
        "peration not permitted",
        "PermissionError",
        "PermissionDenied",
        "AccessDenied",
        "EACCES",
        "EPERM",
    ];
    SIGNS.iter().any(|sign| output.contains_str(sign))
}

#[derive(Debug, thiserror::Error)]
pub enum PrepareError {
    /// The source's fault. `diagnostics` are the compiler's.
    #[error("{cause}")]
    Compile { cause: CompileError, diagnostics: Vec<u8> },
    /// It is not something that gavel knows how to run.
    #[error(transparent)]
    NotRunnable(#[from] NotRunnable),
    /// Its toolchain is not installed.
    #[error(transparent)]
    Missing(#[from] MissingToolchain),
    /// The fault of the machine or of the settings.
    #[error(transparent)]
    Setup(#[from] SetupError),
}

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("did not compile{}", if *looks_refused { SANDBOX_ADVICE } else { "" })]
    Rejected { looks_refused: bool },
    #[error("the compiler {0}")]
    OverLimit(Box<Ending>),
    #[error("the compiler made no program")]
    NoProgram,
    #[error("nothing was handed in for these cases")]
    NotHandedIn,
    #[error("the file is empty")]
    Empty,
    #[error("no class has `public static void main(String[] args)`")]
    NoMainClass,
    #[error("both {0} and {1} have a main method; make one public or name it Main")]
    SeveralMainClasses(String, String),
    #[error("the package allows only these languages: {}", .0.join(", "))]
    LanguageNotAllowed(Vec<String>),
    #[error("its build script made no `run`")]
    NoRunScript,
    #[error("its Cargo.toml is not valid, or has no binary")]
    NoCargoBinary,
    #[error("its build left a link in place of the binary")]
    LinkForBinary,
    #[error(
        "a dependency is not downloaded, and builds have no network; run `cargo fetch` in \
         the project"
    )]
    NotDownloaded,
}

#[derive(Debug, thiserror::Error)]
pub enum NotRunnable {
    #[error("{} is a link to something that is not its own", .0.display())]
    BorrowedLink(PathBuf),
    #[error(
        "it holds no source file of a known language, which a [language.NAME] table can \
         add; it holds {0}"
    )]
    NoSources(FileList),
    #[error("it is not a source file of a known language; a [language.NAME] table can add one")]
    NotSource,
    #[error(
        "its language is unknown; add one with a [language.NAME] table, see --language, or \
         start it with a #! line"
    )]
    UnknownLanguage,
    #[error("it is not executable; run chmod +x on it")]
    NotExecutable,
    #[error("its #! line names no program")]
    EmptyShebang,
    #[error("it has several binaries; name one of its src/bin files")]
    SeveralBinaries,
}

#[derive(Debug, thiserror::Error)]
#[error("`{name}` was not found; install {package}")]
pub struct MissingToolchain {
    pub name: String,
    pub package: &'static str,
}

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("it does not compile as Python 3; if it is Python 2, give it a #! line that says so")]
    MaybePython2,
    #[error(
        "it includes bits/stdc++.h, which this Clang lacks; install GCC (macOS: brew install gcc)"
    )]
    NeedsGcc,
    #[error("the compiler cannot open a file with such letters in its name; rename it")]
    ForeignName,
    #[error("it holds several programs, and nothing says which to run: {0}")]
    SeveralPrograms(FileList),
    #[error("it holds two versions of one source, and nothing says which to build: {0}")]
    SeveralVersions(FileList),
    #[error("{}: {cause}", name.display())]
    Archive { name: PathBuf, cause: ArchiveError },
    #[error("it holds more than {files} files, or more than {size}")]
    TooLarge { files: usize, size: Size },
    #[error("--grader names no grader in its language, {language}")]
    NoGrader { language: String },
    #[error("the grader {} imports neither the solution nor exactly one module that is missing", .0.display())]
    GraderIgnoresSolution(PathBuf),
    #[error("it has no source for the entrypoint `{0}`")]
    NoSuchEntry(String),
    #[error("no program is named after {name}; it holds {files}")]
    NoSuchExercise { name: String, files: FileList },
    #[error("the build was stopped")]
    Stopped,
    #[error("unknown language `{name}`; the languages are {}", known.join(", "))]
    UnknownLanguage { name: String, known: Vec<String> },
    #[error("[language.{0}] is a new language, so it needs `compiler` or `run`")]
    IncompleteLanguage(String),
    #[error(
        "`{0}` cannot be run as it is; make it executable and write ./ before it, or name \
         its interpreter"
    )]
    CommandNotExecutable(String),
    #[error("cannot run {}: {cause}", program.display())]
    CannotStart { program: PathBuf, cause: io::Error },
    #[error("{0}; so it may not be the source's fault that it did not compile")]
    Shortage(Shortage),
    #[error("the compiler {ending}: {complaint}")]
    CompilerCrashed { ending: Box<Ending>, complaint: String },
    #[error("{} fails even on a trivial program: {complaint}", program.display())]
    BrokenToolchain { program: PathBuf, complaint: String },
    #[error(
        "below Linux 5.19, Cargo cannot build a library in the sandbox; pass --no-sandbox \
         if you trust the project"
    )]
    KernelTooOldForCargo,
}

/// Files by their names within a program, for a message.
#[derive(Debug)]
pub struct FileList(Vec<String>);

impl FileList {
    pub fn within(folder: &Path, files: &[PathBuf]) -> FileList {
        FileList(
            files
                .iter()
                .map(|file| shown_path(file.strip_prefix(folder).unwrap_or(file)))
                .collect(),
        )
    }
}

impl fmt::Display for FileList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 12;
        match self.0.len() {
            0 => f.write_str("no files"),
            1..=SHOWN => f.write_str(&self.0.join(", ")),
            count => write!(f, "{} and {} more", self.0[..SHOWN].join(", "), count - SHOWN),
        }
    }
}

impl PrepareError {
    /// Whether this machine has no way to run a program of that kind.
    pub fn is_unavailable(&self) -> bool {
        match self {
            PrepareError::NotRunnable(cause) => !matches!(cause, NotRunnable::BorrowedLink(_)),
            other => matches!(other, PrepareError::Missing(_)),
        }
    }

    /// What the compiler printed, if it rejected the source.
    pub fn diagnostics(&self) -> Option<&[u8]> {
        match self {
            PrepareError::Compile { diagnostics, .. } if !diagnostics.is_empty() => {
                Some(diagnostics)
            }
            _ => None,
        }
    }
}

/// The start of a toolchain's output, on one line.
pub(super) fn complaint(diagnostics: &[u8]) -> String {
    clip(&visible(diagnostics.trim_ascii()), 300)
}

impl From<CompileError> for PrepareError {
    fn from(cause: CompileError) -> PrepareError {
        PrepareError::Compile { cause, diagnostics: Vec::new() }
    }
}

impl From<io::Error> for PrepareError {
    fn from(error: io::Error) -> PrepareError {
        SetupError::from(error).into()
    }
}

impl From<PathError> for PrepareError {
    fn from(error: PathError) -> PrepareError {
        SetupError::from(error).into()
    }
}
