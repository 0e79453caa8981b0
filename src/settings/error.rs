//! Why settings cannot be read.

use std::io;
use std::sync::Arc;

use super::project::PathError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("cannot find the working folder: {0}")]
    NoWorkingFolder(Arc<io::Error>),
    #[error("{file}: {cause}")]
    Unreadable { file: String, cause: Arc<io::Error> },
    #[error("{file}: line {line}: {mistake}")]
    InFile { file: String, line: usize, mistake: Mistake },
    #[error(transparent)]
    Path(#[from] PathError),
    /// Values that each passed alone do not go together, or a package's is out of range.
    #[error("{0}")]
    Unresolvable(Mistake),
}

/// What is wrong with one key.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Mistake {
    /// In the words of the parser of TOML, of flags or of command lines.
    #[error("{0}")]
    Syntax(String),
    #[error("unknown key `{key}`; did you mean `{close}`?")]
    Misspelt { key: String, close: String },
    #[error("unknown key `{key}`; the keys are {known}")]
    UnknownKey { key: String, known: String },
    #[error("{0} must be true or false")]
    NotBoolean(String),
    #[error("{key} must be a number, at least {least}")]
    NotNumber { key: String, least: f64 },
    #[error("expected text or a decimal number, not this {0}")]
    NotText(&'static str),
    #[error("a language is a table, such as [language.cpp]")]
    NotTable,
    #[error(
        "a file in the project cannot set `{0}`: only flags (such as --{0}) and your own \
         config.toml can. A project may be a stranger's, so it may set only keys that are known \
         not to widen the sandbox, as --allow does, or to choose where gavel writes"
    )]
    NotForProjects(String),
    #[error("`system-paths` widens the sandbox, so only your own config.toml can set it")]
    SystemPathsInProject,
    #[error("system-paths: {0} holds keys and passwords; name only the toolchain's part of it")]
    SystemPathTooWide(String),
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("{key}: {cause}")]
    InValue { key: String, cause: Box<Mistake> },
}

impl From<clap::Error> for Mistake {
    /// Keeps the first paragraph, on one line. The rest is advice for a command line.
    fn from(error: clap::Error) -> Mistake {
        let text = error.render().to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Mistake::Syntax(Vec::from_iter(cause.split_whitespace()).join(" "))
    }
}
