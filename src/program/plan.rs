//! What a program is, and which files it is made of.

use std::ffi::OsString;
use std::path::PathBuf;

use super::files::{DataFile, OwnFiles};
use super::languages::Sources;
use super::languages::cargo::CargoProject;
use super::toolchain::Toolchain;
use crate::settings::{Project, anchored, normalized};
use crate::suite::ProgramSpec;

pub struct BuildPlan {
    pub(super) form: Form,
    pub(super) own: OwnFiles,
    /// The file that is run, where the user has it. A command has none.
    pub(super) entry: Option<PathBuf>,
    /// Its own files, where the user has them.
    pub(super) originals: Vec<PathBuf>,
    pub(super) data_files: Vec<DataFile>,
}

pub enum Form {
    /// An executable, a script or a command line.
    Prebuilt {
        runtime: Option<Toolchain>,
        argv: Vec<OsString>,
        environment: Vec<(OsString, OsString)>,
    },
    Sources(Box<Sources>),
    Cargo(CargoProject),
    /// A folder with `build` and `run` scripts.
    Scripts,
}

impl BuildPlan {
    pub(super) fn in_place(form: Form, own: OwnFiles, entry: Option<PathBuf>) -> BuildPlan {
        let originals = own.paths.iter().cloned().collect();
        BuildPlan { form, own, entry, originals, data_files: Vec::new() }
    }

    /// The file that is run, as reports name it.
    pub fn shown_entry(&self, spec: &ProgramSpec, project: &Project) -> Option<String> {
        let entry = self.entry.as_ref()?;
        let is_what_was_named = spec.paths().iter().any(|named| anchored(named) == anchored(entry));
        Some(if is_what_was_named {
            project.shown(&spec.paths()[0])
        } else {
            project.shown(&normalized(&project.relative(entry)))
        })
    }

    /// The same on any machine where the program's files are the same.
    pub fn digest(&self) -> [u8; 32] {
        self.own.digest()
    }
}
