//! Why a package cannot be judged.

use crate::settings::PathError;

/// A `place` is a file, and perhaps a line in it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum PackageError {
    #[error(transparent)]
    Path(#[from] PathError),
    /// It breaks a rule of its format.
    #[error("{place}: {rule}")]
    Invalid { place: String, rule: String },
    #[error("{place}: {feature}, which gavel does not support")]
    Unsupported { place: String, feature: String },
    #[error("{place} lists this case, but it has not been generated; run `bt generate`")]
    Ungenerated { place: String },
    #[error(
        "{0} is missing: a \"standard\" Polygon package lacks its generated tests, so \
         download the full package"
    )]
    NotGenerated(String),
    #[error("{0}: the package has no test cases")]
    NoCases(String),
    #[error("{0}: the package has samples, but no case in data/secret")]
    NoSecretCases(String),
    #[error("{0}: no test case of the package lies under the path that was named")]
    NoCasesNamed(String),
    #[error("{0}: the package has no submissions; name a solution with -s")]
    NoSubmissions(String),
}
