//! A copy of a program's files, in a folder that holds nothing else and whose path says nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bstr::ByteSlice;
use foldhash::HashMap;
use walkdir::{DirEntry, WalkDir};

use super::listing::{is_build_folder, is_generated};
use crate::os::{self, RealPath};
use crate::program::context::Context;
use crate::program::error::{NotRunnable, PrepareError, SetupError};
use crate::program::languages::{Language, table};
use crate::suite::{
    Part, ProgramSpec, Role, Terms, is_archive, is_litter, looks_like_case, unpack,
};
use crate::text::{Blob, Size};

/// The folder of a submission within its copy. Python can import it as a package.
const SUBMISSION: &str = "submission";
const MOST_FILES: usize = 10_000;
const LARGEST: Size = Size::mib(256);

pub struct PrivateCopy {
    /// It lasts as long as the sandbox.
    pub root: PathBuf,
    /// Each copy, and the file that the user knows it as.
    pub originals: BTreeMap<PathBuf, PathBuf>,
    bytes: u64,
}

/// A file that a program finds in its working folder.
#[derive(Clone)]
pub struct DataFile {
    pub name: PathBuf,
    pub source: PathBuf,
    pub size: Size,
}

impl DataFile {
    pub fn new(name: &Path, source: &Path) -> DataFile {
        let size = Size::new(source.metadata().map_or(0, |file| file.len()));
        DataFile { name: name.to_owned(), source: source.to_owned(), size }
    }
}

impl PrivateCopy {
    pub fn empty(context: &Context) -> io::Result<PrivateCopy> {
        let folder =
            tempfile::Builder::new().prefix("copy-").tempdir_in(context.sandbox.folder())?;
        Ok(PrivateCopy { root: folder.keep(), originals: BTreeMap::new(), bytes: 0 })
    }

    /// The copy of a file, a folder or a zip that someone has handed in.
    pub fn of_submission(
        named: &Path,
        spec: &ProgramSpec,
        context: &Context,
    ) -> Result<PrivateCopy, PrepareError> {
        let mut copy = PrivateCopy::empty(context)?;
        let mut files = Vec::new();
        for Part { path, name } in spec.student.iter().flat_map(|student| &student.parts) {
            let own = handed_in(path, spec.role, context)?.into_iter();
            let placed = |inner: &Path| if path.is_dir() { name.join(inner) } else { name.clone() };
            files.extend(own.map(|file| HandedIn { name: placed(&file.name), ..file }));
        }
        if spec.student.is_none() {
            files = handed_in(named, spec.role, context)?;
        }
        let mut unpacked = Vec::new();
        // Beside sources, a zip is a data file or a backup, unless those are for other exercises.
        let is_for_it = |file: &HandedIn| {
            spec.exercise.as_ref().is_some_and(|exercise| {
                exercise.name.is_some() && exercise.is_mentioned_by(&file.name)
            })
        };
        let mut sources = files
            .iter()
            .filter(|file| table::is_source_file(&file.path, &spec.languages))
            .peekable();
        let has_sources = sources.peek().is_some();
        let has_own_sources = sources.any(is_for_it);
        let is_work = |file: &HandedIn| !has_sources || !has_own_sources && is_for_it(file);
        for zip in
            Vec::from_iter(files.extract_if(.., |file| is_archive(&file.path) && is_work(file)))
        {
            let folder = unpack(&zip.path)
                .map_err(|cause| SetupError::Archive { name: zip.name.clone(), cause })?;
            let inner = handed_in(folder.path(), Role::Student, context)?;
            files.extend(inner.into_iter().map(|file| HandedIn {
                original: zip.original.join(&file.name),
                name: zip.name.with_extension("").join(&file.name),
                path: file.path,
            }));
            unpacked.push(folder);
        }
        for HandedIn { path, name, original } in &files {
            let target = copy.root.join(SUBMISSION).join(name);
            copy.add(path, &target)?;
            copy.originals.insert(target, original.clone());
        }
        Ok(copy)
    }

    /// Copies `files` with the folders between them. Returns the copy of `folder`.
    pub fn add_tree(&mut self, files: &[PathBuf], folder: &Path) -> Result<PathBuf, PrepareError> {
        let top = common_folder(files.iter().map(PathBuf::as_path));
        let top = folder.ancestors().find(|above| top.starts_with(above)).unwrap_or(folder);
        let root = self.root.clone();
        let place = |path: &Path| root.join(path.strip_prefix(top).unwrap_or(path));
        for file in files {
            self.add(file, &place(file))?;
        }
        Ok(place(folder).components().collect())
    }

    /// Replaces whatever is at `target`.
    pub fn add(&mut self, file: &Path, target: &Path) -> Result<(), PrepareError> {
        let contents = Blob::open(file)?;
        self.bytes += contents.size();
        if self.bytes > LARGEST.bytes() || self.originals.len() >= MOST_FILES {
            return Err(SetupError::TooLarge { files: MOST_FILES, size: LARGEST }.into());
        }
        fs::create_dir_all(target.parent().unwrap_or(target))?;
        if self.originals.insert(target.to_owned(), file.to_owned()).is_some() {
            fs::remove_file(target)?;
        }
        // Zips and downloads lose the permission to run a file.
        Ok(contents.write_to(os::create_executable(target)?)?)
    }

    /// Returns `to`.
    pub fn rename(&mut self, from: &Path, to: PathBuf) -> io::Result<PathBuf> {
        fs::rename(from, &to)?;
        let original = self.originals.remove(from).unwrap_or_default();
        self.originals.insert(to.clone(), original);
        Ok(to)
    }

    /// The deepest folder that holds all of its files. People often hand in a folder within a
    /// folder.
    pub fn top_folder(&self) -> PathBuf {
        self.root.join(common_folder(self.originals.keys().map(PathBuf::as_path)))
    }

    /// The folder of a submission's files.
    pub fn submission(&self) -> PathBuf {
        self.root.join(SUBMISSION)
    }

    /// The deepest folder that holds all of the files under `folder`.
    pub fn top_folder_in(&self, folder: &Path) -> PathBuf {
        common_folder(
            self.originals.keys().map(PathBuf::as_path).filter(|file| file.starts_with(folder)),
        )
    }

    /// Takes the copy's own folder, which differs from run to run, out of the paths in `text`.
    pub fn strip_root(root: &Path, text: &[u8]) -> Vec<u8> {
        let folders = [root.join(SUBMISSION).join(""), root.join("")];
        folders.iter().fold(text.to_vec(), |text, folder| {
            text.replace(folder.as_os_str().as_encoded_bytes(), "")
        })
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.originals.keys().cloned().collect()
    }

    /// Rewrites the sources that the toolchain would refuse for the way in which they were saved.
    pub fn mend(&self, language: &Language) -> io::Result<()> {
        for file in self.originals.keys() {
            language.mended(file).map_or(Ok(()), |text| fs::write(file, text))?;
        }
        Ok(())
    }

    /// Windows finds `Add.h` as `add.h`, and `lib/a.h` as `lib\a.h`. A link makes each such
    /// spelling lead to its file here too.
    pub fn link_other_spellings(&self, language: &Language) {
        let folded = |path: &Path| path.to_string_lossy().replace('\\', "/").to_lowercase();
        let code = Vec::from_iter(self.originals.keys().filter(|file| language.can_import(file)));
        let by_name = HashMap::from_iter(code.iter().map(|file| (folded(file), file)));
        for file in &code {
            for import in
                language.outline(file).imports.iter().filter(|import| !import.is_from_library)
            {
                let place = file.with_file_name(&import.path);
                // It fails where the spelling is right already.
                _ = by_name.get(&folded(&place)).map(|header| os::symlink(header, &place));
            }
        }
    }

    /// The files under `folder` but for the compiled `units`. A program that lies in a
    /// subfolder may be run from either place, so the files beside its entry are also put at the
    /// top.
    pub fn data_files(&self, folder: &Path, entry: &Path, units: &[PathBuf]) -> Vec<DataFile> {
        if self.originals.len() == 1 {
            return Vec::new();
        }
        let mut sources = BTreeMap::new();
        for base in [Some(folder), entry.parent()].into_iter().flatten() {
            for file in self.originals.keys().filter(|file| !units.contains(file)) {
                let Ok(name) = file.strip_prefix(base) else { continue };
                if !name.parent().into_iter().flatten().any(is_build_folder) {
                    sources.insert(name.to_owned(), file.clone());
                }
            }
        }
        // A file at the top may have the name of a folder that was moved there.
        let names = Vec::from_iter(sources.keys().cloned());
        for pair in names.windows(2).filter(|pair| pair[1].starts_with(&pair[0])) {
            sources.remove(&pair[0]);
        }
        sources.iter().map(|(name, source)| DataFile::new(name, source)).collect()
    }
}

/// `file` is a copy.
pub fn put_in_constants(file: &Path, terms: &Terms) -> io::Result<()> {
    if terms.constants.is_empty() {
        return Ok(());
    }
    fs::write(file, terms.with_constants(&fs::read(file)?))
}

struct HandedIn {
    path: PathBuf,
    /// Within the submission.
    name: PathBuf,
    original: PathBuf,
}

/// The files of a submission. A student's links must stay inside it, and a package's may lead to
/// any of the project's code.
fn handed_in(named: &Path, role: Role, context: &Context) -> Result<Vec<HandedIn>, PrepareError> {
    let suite = context.suite;
    let real = named.real()?;
    let may_link_to = |target: &Path| {
        let is_inside = !named.is_symlink() && target.starts_with(&real);
        let is_shared = || {
            let inner = target.strip_prefix(suite.project.top()).unwrap_or(Path::new(""));
            let is_hidden = inner.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
            suite.project.contains(target) && !is_hidden && !looks_like_case(target)
        };
        is_inside || role != Role::Student && is_shared()
    };
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name();
        let is_litter = is_litter(name.as_encoded_bytes()) && name != "node_modules";
        entry.depth() == 0 || !is_litter && !is_generated(entry)
    };
    let mut files = Vec::new();
    let entries = WalkDir::new(named).follow_links(true).sort_by_file_name();
    for (count, entry) in entries.into_iter().filter_entry(is_wanted).enumerate() {
        if count > 2 * MOST_FILES {
            return Err(SetupError::TooLarge { files: MOST_FILES, size: LARGEST }.into());
        }
        let entry = match entry {
            Ok(entry) => entry,
            // A link that leads nowhere, or in a circle, has no contents to lose.
            Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
            Err(error) => return Err(io::Error::from(error).into()),
        };
        let path = entry.path();
        let name = match path.strip_prefix(named) {
            Ok(name) if entry.depth() > 0 => name,
            _ => Path::new(entry.file_name()),
        };
        let target = path.real()?;
        let is_borrowed = named.is_symlink() || !target.starts_with(&real);
        if is_borrowed && (!may_link_to(&target) || suite.secrets.is_case(&target)) {
            return Err(NotRunnable::BorrowedLink(name.to_owned()).into());
        }
        if entry.file_type().is_file() && !suite.secrets.is_case(&target) {
            files.push(HandedIn { path: path.into(), name: name.into(), original: path.into() });
        }
    }
    Ok(files)
}

/// The deepest folder that holds all of `files`.
fn common_folder<'a>(files: impl Iterator<Item = &'a Path>) -> PathBuf {
    let shared =
        |a: &'a Path, b: &'a Path| a.ancestors().find(|above| b.starts_with(above)).unwrap_or(a);
    files.filter_map(Path::parent).reduce(shared).unwrap_or(Path::new("")).to_owned()
}
