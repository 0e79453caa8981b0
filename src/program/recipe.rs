//! Works out what a named program is and which files it is made of. Nothing is built here.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::cargo::CargoProject;
use super::language::Language;
use super::prepare::{Unready, Workshop};
use super::sources::{anchored, files_under};
use super::toolchain::Tool;
use crate::suite::{ProgramSpec, Role, Source, looks_like_case};
use crate::text::Blob;

pub struct Recipe {
    pub(super) kind: Kind,
    /// Builds run here.
    pub(super) folder: PathBuf,
    pub files: BTreeSet<PathBuf>,
}

pub(super) enum Kind {
    /// An executable, a script or a command line.
    Ready {
        tool: Option<Tool>,
        arguments: Vec<OsString>,
    },
    Sources(Box<Sources>),
    Cargo(CargoProject),
    /// A folder with `build` and `run` scripts.
    Scripts,
}

pub(super) struct Sources {
    pub language: Language,
    pub tool: Tool,
    /// What the user's own command has after the tool.
    pub tool_arguments: Vec<OsString>,
    /// The main one first.
    pub units: Vec<PathBuf>,
    pub search: Vec<PathBuf>,
}

impl Recipe {
    /// Covers the name and the contents of each file, but not where on this machine they are.
    pub fn digest(&self) -> [u8; 32] {
        let files = self
            .files
            .iter()
            .flat_map(|path| if path.is_dir() { files_under(path) } else { vec![path.clone()] });
        let of_file = |file: PathBuf| {
            let mut digest = blake3::Hasher::new();
            digest.update(file.file_name().unwrap_or_default().as_encoded_bytes()).update(b"\0");
            if let Ok(inner) = file.strip_prefix(&self.folder)
                && self.folder.is_absolute()
            {
                digest.update(inner.as_os_str().as_encoded_bytes()).update(b"\0");
            }
            _ = Blob::open(&file).and_then(|blob| blob.write_to(&mut digest));
            *digest.finalize().as_bytes()
        };
        let mut digests: Vec<_> = files.map(of_file).collect();
        digests.sort_unstable();
        *blake3::hash(digests.as_flattened()).as_bytes()
    }

    /// For a part that solutions share, and that is therefore built with none of their files in reach.
    pub(super) fn without_files(folder: &Path) -> Recipe {
        Recipe { kind: Kind::Scripts, folder: folder.to_owned(), files: BTreeSet::new() }
    }
}

impl Workshop<'_> {
    pub fn recipe(&self, spec: &ProgramSpec) -> Result<Recipe, Unready> {
        let named = match &spec.source {
            Source::Command(command) => return self.command(command, spec),
            Source::Path(path) => path,
        };
        let real = self.suite.project.resolve(named).or_else(|cause| {
            if self.access.is_public(named) {
                Ok(named.canonicalize()?)
            } else {
                Err(Unready::Broken(cause))
            }
        })?;
        let path =
            if real.is_dir() { real.clone() } else { anchored(named).unwrap_or(real.clone()) };
        if named.is_symlink() && self.is_borrowed(spec, &real) {
            return Err(Unready::Unknown(
                "it is a link to something that is not its own".to_owned(),
            ));
        }
        if let Some(project) = CargoProject::around(&path, spec, self)? {
            let (folder, files) =
                project.files(&self.reader(spec, vec![real, project.package().to_owned()]));
            return Ok(Recipe { kind: Kind::Cargo(project), folder, files });
        }
        let may_read = self.reader(spec, vec![real]);
        if path.is_dir() {
            let files: Vec<_> = files_under(&path)
                .into_iter()
                .filter(|file| file.is_file() && may_read(file))
                .collect();
            if spec.role == Role::Tool
                && ["build", "run"].iter().any(|script| files.contains(&path.join(script)))
            {
                return Ok(Recipe {
                    kind: Kind::Scripts,
                    folder: path,
                    files: files.into_iter().collect(),
                });
            }
            let (language, units) = self.sources_in(&files, &path, spec)?;
            return self.of_sources(language, units, &path, spec, &may_read);
        }
        match self.language_of(&path, spec)? {
            Some(language) => self.of_sources(
                language,
                vec![path.clone()],
                path.parent().unwrap_or(&path),
                spec,
                &may_read,
            ),
            None => self.executable(path, spec),
        }
    }

    /// Whether a link that was named as a program leads to a case, or a student's to another program.
    fn is_borrowed(&self, spec: &ProgramSpec, target: &Path) -> bool {
        let others = self
            .suite
            .programs
            .iter()
            .filter(|other| other.source != spec.source)
            .flat_map(ProgramSpec::paths);
        let mut others = others.filter_map(|path| anchored(&path));
        self.suite.secrets.is_case(target)
            || spec.role == Role::Student
                && others.any(|other| target.starts_with(&other) || other.starts_with(target))
    }

    /// Says whether a program made of `own` may have a file among its own.
    pub(super) fn reader<'s>(
        &'s self,
        spec: &'s ProgramSpec,
        own: Vec<PathBuf>,
    ) -> impl Fn(&Path) -> bool + 's {
        let shared: Vec<PathBuf> = spec
            .languages
            .values()
            .flat_map(|language| language.search_folders())
            .filter_map(|folder| folder.canonicalize().ok())
            .collect();
        move |path| {
            let Ok(real) = path.canonicalize() else { return false };
            let Self { suite, .. } = self;
            let is_under =
                |folders: &[PathBuf]| folders.iter().any(|folder| real.starts_with(folder));
            let is_beside = own.iter().any(|own| {
                own.parent().is_some_and(|folder| real.starts_with(folder) && own.is_file())
            });
            let is_near = is_under(&own)
                || is_under(&shared)
                || spec.role != Role::Student && (is_beside || suite.project.contains(&real));
            let is_hidden =
                |path: &Path| path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
            let inner = own
                .iter()
                .chain(&shared)
                .flat_map(|own| own.ancestors())
                .filter_map(|above| real.strip_prefix(above).ok())
                .min_by_key(|rest| rest.iter().count());
            let is_case = suite.secrets.is_case(&real) || looks_like_case(&real);
            own.contains(&real)
                || is_near
                    && !is_case
                    && !inner.is_some_and(is_hidden)
                    && !suite.secrets.is_foreign(&real, &own)
        }
    }
}
