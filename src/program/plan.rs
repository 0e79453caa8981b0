//! What a program is, and which files it is made of.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

use super::files::OwnFiles;
use super::languages::Sources;
use super::languages::cargo::CargoProject;
use super::toolchain::Toolchain;

pub struct BuildPlan {
    pub(super) form: Form,
    pub(super) own: OwnFiles,
}

pub enum Form {
    /// An executable, a script or a command line.
    Prebuilt {
        runtime: Option<Toolchain>,
        argv: Vec<OsString>,
    },
    Sources(Box<Sources>),
    Cargo(CargoProject),
    /// A folder with `build` and `run` scripts.
    Scripts,
}

impl BuildPlan {
    pub fn files(&self) -> &BTreeSet<PathBuf> {
        &self.own.paths
    }

    /// The same on any machine where the program's files are the same.
    pub fn digest(&self) -> [u8; 32] {
        self.own.digest()
    }
}
