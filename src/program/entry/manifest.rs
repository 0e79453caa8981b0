//! The sources that a project's build files name. gavel reads those files, and never runs them.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::names::Purpose;
use crate::text::read_text;

const NAMES: [&str; 8] = [
    "cmakelists.txt",
    "makefile",
    "gnumakefile",
    "package.json",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "manifest.mf",
];
const EXTENSIONS: [&str; 5] = ["vcxproj", "cbp", "csproj", "cabal", "lpi"];
/// The next word names the class to start.
const MAIN_CLASS_KEYS: [&str; 5] =
    ["mainClass", "mainClassName", "mainClass.set", "Main-Class", "StartupObject"];

#[derive(Default)]
pub struct Manifests {
    words: HashSet<String>,
    main_classes: HashSet<String>,
    /// Some sources may be named by a pattern or a variable.
    has_patterns: bool,
}

impl Manifests {
    pub fn among(files: &[PathBuf], folder: &Path) -> Manifests {
        let mut manifests = Manifests::default();
        for file in files.iter().filter(|file| is_manifest(file)) {
            if Purpose::of(file.strip_prefix(folder).unwrap_or(file)) == Purpose::Program {
                manifests.add(&read_text(file).unwrap_or_default());
            }
        }
        manifests
    }

    fn add(&mut self, text: &str) {
        let mut awaits_class = false;
        for line in text.lines().filter_map(|line| line.split('#').next()) {
            let patterns =
                ["wildcard", "GLOB", "aux_source_directory", "*.c", "$(shell", "Microsoft.NET.Sdk"];
            self.has_patterns |= patterns.iter().any(|pattern| line.contains(pattern));
            let words =
                line.split(|letter: char| !letter.is_alphanumeric() && !"_.-+".contains(letter));
            for word in words {
                let last_part = word.rsplit('.').next().unwrap_or(word);
                if MAIN_CLASS_KEYS.iter().any(|key| word.ends_with(key)) {
                    awaits_class = true;
                } else if awaits_class && !word.is_empty() {
                    awaits_class = false;
                    self.main_classes.insert(last_part.trim_end_matches("Kt").to_owned());
                }
                self.words.insert(word.to_owned());
            }
        }
    }

    /// Whether they list the sources of the program that starts at `entry` one by one.
    pub fn list_all(&self, entry: &Path) -> bool {
        !self.has_patterns && self.name(entry)
    }

    pub fn name(&self, source: &Path) -> bool {
        let file_name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.words.contains(&file_name(source))
            || self.words.contains(&file_name(&source.with_extension("o")))
            || self.main_classes.contains(&file_name(&source.with_extension("")))
    }
}

fn is_manifest(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    NAMES.contains(&&*name) || EXTENSIONS.contains(&extension)
}
