//! Finds the answers that a solution may have written itself.
//!
//! Many contestants redirect their output to `output.txt` when they run a program by hand. That
//! file is then the program's own output, and checking the program against it proves nothing.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use crate::os::{self, RealPath};
use crate::program::source_text;
use crate::suite::ProgramSpec;

const LONGEST_PATH: usize = 4096;

/// The file names in one solution's code. All keys are in lower case.
#[derive(Default)]
pub(super) struct NamedFiles {
    /// The texts that may be paths, each by its last part.
    paths: HashMap<String, Vec<String>>,
    /// The extensions that the code adds to some name, as in `TASK ".out"` or `f"{task}.out"`.
    added_extensions: HashSet<String>,
    /// What that name may be: any token of the code, or the name of a source.
    stems: HashSet<String>,
    /// Where the solution is likely to be run by hand.
    folders: Vec<PathBuf>,
}

impl NamedFiles {
    pub fn of(spec: &ProgramSpec, files: &[PathBuf]) -> NamedFiles {
        let folder_of = |path: PathBuf| if path.is_dir() { path } else { path.with_file_name(".") };
        let folders = spec.paths().into_iter().map(folder_of).chain([".".into()]).collect();
        let mut named = NamedFiles { folders, ..NamedFiles::default() };
        for file in files {
            let code = source_text(file);
            if os::is_compiled(file) {
                file_names_in_binary(&code).for_each(|text| named.add_path(text));
            } else {
                named.add_source(file, &code);
            }
        }
        named
    }

    fn add_source(&mut self, file: &Path, code: &[u8]) {
        for text in code.lines().flat_map(quoted_texts) {
            self.add_path(text);
        }
        let code = code.to_str_lossy().to_lowercase();
        let tokens = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        self.stems.extend(HashSet::from_iter(tokens).into_iter().map(str::to_owned));
        self.stems.extend(file.file_stem().map(|stem| stem.to_string_lossy().to_lowercase()));
    }

    fn add_path(&mut self, text: &[u8]) {
        let path = text.to_str_lossy().replace('\\', "/");
        let name = path.rsplit('/').next().unwrap_or_default().to_lowercase();
        if let Some((stem, extension)) = name.rsplit_once('.')
            && (stem.is_empty() || stem.contains(['{', '%', '$']))
        {
            self.added_extensions.insert(extension.to_owned());
        }
        self.paths.entry(name).or_default().push(path);
    }

    /// The texts that may name a file in the working folder, as they are written.
    pub fn names(&self) -> Vec<String> {
        self.paths.values().flatten().map(|path| path.trim_start_matches("./").to_owned()).collect()
    }

    /// The input that goes with `output`, if the code names one, or adds its extension to a name.
    pub fn input_beside(&self, output: &str) -> Option<String> {
        let (stem, own) = output.rsplit_once('.')?;
        let is_named = |extension: &&str| {
            self.added_extensions.contains(*extension)
                || self.paths.contains_key(&format!("{stem}.{extension}").to_lowercase())
        };
        let extension = ["in", "inp"].into_iter().find(is_named)?;
        let is_upper = own.bytes().all(|byte| byte.is_ascii_uppercase());
        Some(format!(
            "{stem}.{}",
            if is_upper { extension.to_uppercase() } else { extension.to_owned() }
        ))
    }

    pub fn include(&self, answer: &Path) -> bool {
        let name = answer.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let whole = self.paths.get(&name);
        if whole.is_none() && !self.spells_in_parts(&name) {
            return false;
        }
        let Ok(folder) = answer.with_file_name(".").real() else { return false };
        let subfolders = whole.into_iter().flatten().filter_map(|text| Path::new(text).parent());
        let subfolders = subfolders.chain([Path::new("")]);
        let mut places =
            subfolders.flat_map(|sub| self.folders.iter().map(move |base| base.join(sub)));
        places.any(|place| place.real().is_ok_and(|place| place == folder))
    }

    fn spells_in_parts(&self, name: &str) -> bool {
        let Some((stem, extension)) = name.rsplit_once('.') else { return false };
        // Every program holds a `1`, and none means `1.out` by it.
        let is_number = stem.bytes().all(|byte| byte.is_ascii_digit());
        let is_known = self.stems.contains(stem) || self.paths.contains_key(stem);
        self.added_extensions.contains(extension) && is_known && !is_number
    }
}

/// Whatever lies between two quotation marks of a line. Too much does no harm.
fn quoted_texts(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let last_mark = line.rfind_byteset(b"\"'`").unwrap_or(0);
    let texts = line[..last_mark].split(|byte| b"\"'`".contains(byte)).skip(1);
    texts.filter(|text| text.len() < LONGEST_PATH)
}

/// The C strings that end in a dot and three letters.
fn file_names_in_binary(code: &[u8]) -> impl Iterator<Item = &[u8]> {
    memchr::memchr_iter(b'.', code).filter_map(|dot| {
        let [extension @ .., 0] = code.get(dot + 1..dot + 5)? else { return None };
        if !extension.iter().all(u8::is_ascii_alphabetic) {
            return None;
        }
        let before = code[..dot].iter().rev().take(LONGEST_PATH);
        let stem_length = before.take_while(|byte| byte.is_ascii_graphic()).count();
        (stem_length > 0).then(|| &code[dot - stem_length..dot + 4])
    })
}
