//! What the name of a source says about it.

use std::path::Path;

use crate::program::files::is_build_folder;

/// The likeliest first.
const MAIN_STEMS: [&str; 5] = ["__main__", "main", "solution", "sol", "index"];
const OLD_WORDS: [&str; 5] = ["old", "backup", "backups", "bak", "archive"];
const TEST_WORDS: [&str; 6] = ["test", "tests", "testing", "unittest", "spec", "conftest"];
const TOOL_STEMS: [&str; 3] = ["setup", "module-info", "tempCodeRunnerFile"];

/// The likeliest to be the program comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Program,
    /// A test, or a tool's settings.
    Test,
    Old,
    /// A build or an IDE put it there.
    Generated,
}

impl Purpose {
    /// `name` is the path within the program's folder.
    pub fn of(name: &Path) -> Purpose {
        let folders = || name.parent().into_iter().flatten();
        let stem = name.file_stem().unwrap_or_default();
        let has_word = |listed: &[&str]| {
            let parts = folders().chain([stem]).map(|part| part.to_string_lossy());
            parts.flat_map(|part| words(&part)).any(|word| listed.contains(&&*word))
        };
        let stem = stem.to_string_lossy();
        if folders().any(is_build_folder) {
            Purpose::Generated
        } else if has_word(&OLD_WORDS) {
            Purpose::Old
        } else if has_word(&TEST_WORDS) || TOOL_STEMS.contains(&&*stem) || stem.ends_with(".config")
        {
            Purpose::Test
        } else {
            Purpose::Program
        }
    }
}

/// In lower case. `SumTest`, `sum_test` and `sum.test2` each have two.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn main_rank(file: &Path) -> Option<usize> {
    MAIN_STEMS.iter().position(|main| *main == stem(file))
}

pub fn is_named_main(file: &Path) -> bool {
    main_rank(file).is_some()
}

/// Whether `file` is named as browsers and file managers name a second `original`.
pub fn is_copy_of(file: &Path, original: &Path) -> bool {
    let name = stem(file);
    let Some((before, after)) = name.split_once(&stem(original)) else { return false };
    let added = words(&format!("{before} {after}"));
    let says_copy = added.iter().any(|word| word == "copy");
    let is_numbered = before.is_empty() && added.is_empty() && after.ends_with(')');
    file.extension() == original.extension() && (says_copy || is_numbered)
}

/// Whether `file` is named like `main_v2.py` beside `main.py`.
pub(super) fn is_version_of(file: &Path, original: &Path) -> bool {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    words(&name).contains(&stem(original))
}

#[cfg(test)]
mod tests {
    use super::Purpose::{Generated, Old, Program, Test};
    use super::*;

    #[test]
    fn only_a_whole_word_sets_a_source_aside() {
        for (purpose, names) in [
            (Program, "contest.py gold.c src/Latest.java build.py bin.c specials.rb"),
            (Test, "test_a.py a_test.go SumTest.java a.test.js src/test/A.java eslint.config.js"),
            (Old, "old/main.py main_old.c Backup/tests/a.py"),
            (Generated, "cmake-build-debug/a.cpp obj/Debug/a.cs out/old/A.java"),
        ] {
            for name in names.split(' ') {
                assert_eq!(Purpose::of(Path::new(name)), purpose, "{name}");
            }
        }
    }

    #[test]
    fn copies_are_known_by_their_names() {
        let is_copy = |name: &str| is_copy_of(Path::new(name), Path::new("util.c"));
        assert!(
            ["util (1).c", "util(2).c", "util - Copy.c", "Copy of util.c"].map(is_copy)
                == [true; 4]
        );
        assert!(["util.c", "util2.c", "string_util.c", "util (1).h"].map(is_copy) == [false; 4]);
    }
}
