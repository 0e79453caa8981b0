//! The patterns of `--layout`, such as `q{}.txt`.

use std::fmt;
use std::path::{Component, Path, PathBuf};

/// A file name, or the last parts of a path, with `{}` for what an input and its answer share.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    before: String,
    after: String,
}

/// Where a pattern matched.
pub struct Match<'a> {
    /// The path up to where the pattern starts, with its last slash.
    base: &'a [u8],
    shared: &'a [u8],
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Pattern, String> {
        let text = text.trim_start_matches("./");
        let stays_inside =
            Path::new(text).components().all(|part| matches!(part, Component::Normal(_)));
        match text.split_once("{}") {
            Some((before, after)) if stays_inside && !after.contains("{}") => {
                Ok(Pattern { before: before.to_owned(), after: after.to_owned() })
            }
            _ => Err(
                "expected a name with one {} for the shared part and no `..`, such as 'q{}.txt'"
                    .to_owned(),
            ),
        }
    }

    /// How many of its bytes must be matched exactly.
    pub fn fixed_len(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// `path` must be absolute. The shared part is never empty, and holds no slash.
    pub fn find_in<'a>(&self, path: &'a Path) -> Option<Match<'a>> {
        let rest = path.as_os_str().as_encoded_bytes().strip_suffix(self.after.as_bytes())?;
        let slash = memchr::memrchr_iter(b'/', rest).nth(self.before.matches('/').count())?;
        let (base, named) = rest.split_at(slash + 1);
        let shared = named.strip_prefix(self.before.as_bytes())?;
        (!shared.is_empty()).then_some(Match { base, shared })
    }

    pub fn fill(&self, found: &Match) -> PathBuf {
        crate::os::path(
            &[found.base, self.before.as_bytes(), found.shared, self.after.as_bytes()].concat(),
        )
        .into()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{{}}{}", self.before, self.after)
    }
}
