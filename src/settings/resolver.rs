//! Finds the settings of each folder, reading each file once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::error::SettingsError;
use super::file;
use super::layer::{Layer, Origin};
use super::project::{Project, user_settings_file};
use super::resolved::Settings;
use crate::os::RealPath;
use crate::text::shown_path;

const FILE_NAME: &str = "gavel.toml";

pub struct Resolver {
    pub project: Project,
    /// Flags and the user's own file.
    pub base: Arc<Settings>,
    /// Every place where a settings file was looked for.
    pub files: Vec<PathBuf>,
    weakest: Option<Result<Arc<Settings>, SettingsError>>,
    /// Folders with the same files above them share one `Arc`.
    folders: HashMap<PathBuf, Result<Arc<Settings>, SettingsError>>,
}

impl Resolver {
    /// `typed` are the paths on the command line that are not in `flags`.
    pub fn new(flags: Layer, typed: &[PathBuf]) -> Result<Resolver, SettingsError> {
        let user_file = user_settings_file().filter(|path| path.exists());
        let mut layers = vec![flags];
        if let Some(path) = &user_file {
            layers.push(file::read_user_file(path)?);
        }
        let mut project =
            Project::here().map_err(|error| SettingsError::NoWorkingFolder(error.into()))?;
        for path in layers.iter().flat_map(Layer::named_paths).chain(typed.iter().cloned()) {
            project.add(&path);
        }
        let base = Arc::new(Settings::resolve(layers.into_iter().map(Arc::new).collect())?);
        Ok(Resolver {
            project,
            base,
            files: Vec::from_iter(user_file),
            weakest: None,
            folders: HashMap::default(),
        })
    }

    /// The settings of the working folder.
    pub fn here(&mut self) -> Result<Arc<Settings>, SettingsError> {
        let folder = self.project.current().to_owned();
        self.at(&folder)
    }

    /// For a look around, where a broken file is reported by someone else.
    pub fn at_or_base(&mut self, folder: &Path) -> Arc<Settings> {
        self.at(folder).unwrap_or_else(|_| self.base.clone())
    }

    /// `folder` must be absolute, with no link in the part that the user typed.
    pub fn at(&mut self, folder: &Path) -> Result<Arc<Settings>, SettingsError> {
        if let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let inherited = match self.parent_of(folder) {
            Some(parent) if self.project.contains(&parent) => self.at(&parent),
            _ => self.weakest(),
        };
        let settings = inherited.and_then(|inherited| self.with_file_in(folder, inherited));
        self.folders.insert(folder.to_owned(), settings.clone());
        settings
    }

    /// The `hide` globs of the files above `folder` that lie outside the project. Without git, the
    /// project ends at the working folder, but what is hidden must not depend on that.
    pub fn hidden_from_outside(&self, folder: &Path) -> Vec<(String, Origin)> {
        let mut globs = Vec::new();
        for above in folder.ancestors().filter(|above| !self.project.contains(above)) {
            let path = above.join(FILE_NAME);
            let origin = Origin::ProjectFile { name: shown_path(&path), folder: above.to_owned() };
            globs.extend(file::read_hide(&path).into_iter().map(|glob| (glob, origin.clone())));
        }
        globs
    }

    /// An unpacked archive counts as lying where the archive does.
    fn parent_of(&self, folder: &Path) -> Option<PathBuf> {
        match self.project.archive_of(folder) {
            Some(archive) if archive.unpacked == folder => {
                Some(archive.file.real().ok()?.parent()?.to_owned())
            }
            _ => folder.parent().map(Path::to_owned),
        }
    }

    /// What holds for cases anywhere: `base`, and the files of the working folder.
    fn weakest(&mut self) -> Result<Arc<Settings>, SettingsError> {
        if let Some(known) = &self.weakest {
            return known.clone();
        }
        let current = self.project.current().to_owned();
        let folders = current.ancestors().take_while(|above| above.starts_with(self.project.top()));
        let folders = Vec::from_iter(folders);
        let layers: Result<Vec<_>, _> =
            folders.iter().filter_map(|folder| self.read_in(folder).transpose()).collect();
        let settings = layers.and_then(|layers| match layers.is_empty() {
            true => Ok(self.base.clone()),
            false => {
                self.base.with(layers.into_iter().map(Layer::for_cases_elsewhere)).map(Arc::new)
            }
        });
        self.weakest.insert(settings).clone()
    }

    fn with_file_in(
        &mut self,
        folder: &Path,
        inherited: Arc<Settings>,
    ) -> Result<Arc<Settings>, SettingsError> {
        match self.read_in(folder)? {
            Some(layer) => inherited.with([layer]).map(Arc::new),
            None => Ok(inherited),
        }
    }

    fn read_in(&mut self, folder: &Path) -> Result<Option<Layer>, SettingsError> {
        let path = folder.join(FILE_NAME);
        self.files.push(path.clone());
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let path = self.project.relative(&path);
        // Only a link is checked: the folder of a case that was typed alone may lie outside the
        // project.
        if path.is_symlink() {
            self.project.resolve(&path)?;
        }
        file::read_project_file(&path, &self.project).map(Some)
    }
}
