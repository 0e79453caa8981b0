//! Finds the real program behind a shim of rustup or pyenv.
//!
//! Shims are slow and read much of the home folder. So the manager is asked once, outside the
//! sandbox, and its answer is cached until something that chooses the version changes.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::cache::{Cache, Key};
use super::search_path::programs_named;
use crate::os;
use crate::text::read_text;

struct Manager {
    name: &'static str,
    /// In the working folder or above it, these files choose the version.
    markers: &'static [&'static str],
    /// In its own folder, these files choose the version.
    state: &'static [&'static str],
    home_variable: &'static str,
    version_variable: &'static str,
}

const RUSTUP: Manager = Manager {
    name: "rustup",
    markers: &["rust-toolchain", "rust-toolchain.toml"],
    state: &["settings.toml", "toolchains"],
    home_variable: "RUSTUP_HOME",
    version_variable: "RUSTUP_TOOLCHAIN",
};
const PYENV: Manager = Manager {
    name: "pyenv",
    markers: &[".python-version"],
    state: &["version", "versions"],
    home_variable: "PYENV_ROOT",
    version_variable: "PYENV_VERSION",
};

/// `path` itself if it is no shim, and `None` for a shim with nothing behind it.
pub fn real_program(path: &Path, cache: &Cache) -> Option<PathBuf> {
    let folder = path.parent()?;
    let size = |path: &Path| path.metadata().map(|file| file.len()).ok();
    // Rustup's shims are copies of rustup.
    let rustup = folder.join("rustup");
    if size(&rustup) == size(path) {
        let by_default = || Some(env::home_dir()?.join(".rustup"));
        let home = env::var_os(RUSTUP.home_variable).map(PathBuf::from).or_else(by_default)?;
        return RUSTUP.ask(&rustup, &home, path, cache);
    }
    if folder.ends_with("shims") && read_text(path).is_ok_and(|script| script.contains("pyenv")) {
        let pyenv = programs_named("pyenv")
            .next()
            .unwrap_or_else(|| folder.with_file_name("bin").join("pyenv"));
        return PYENV.ask(&pyenv, folder.parent()?, path, cache);
    }
    Some(path.to_owned())
}

impl Manager {
    fn ask(&self, program: &Path, home: &Path, shim: &Path, cache: &Cache) -> Option<PathBuf> {
        let key = self.key(home, shim)?;
        let as_program = |bytes: Vec<u8>| {
            let real = os::path(&bytes);
            (real.is_absolute() && os::is_executable(real)).then(|| real.to_owned())
        };
        if let Some(known) = cache.note(&key).and_then(as_program) {
            return Some(known);
        }
        let mut which = Command::new(program);
        which.arg("which").arg(shim.file_name()?).stdin(Stdio::null());
        which.env(self.home_variable, home).env("RUSTUP_AUTO_INSTALL", "0");
        let answer = which.output().ok()?.stdout.trim_ascii().to_vec();
        cache.set_note(&key, &answer);
        as_program(answer)
    }

    /// Covers everything that chooses the version.
    fn key(&self, home: &Path, shim: &Path) -> Option<Key> {
        let here = env::current_dir().ok()?;
        let mut key = Key::new(self.name);
        key.add(shim.as_os_str().as_encoded_bytes()).add(here.as_os_str().as_encoded_bytes());
        for variable in ["PATH", self.version_variable] {
            key.add(env::var_os(variable).unwrap_or_default().as_encoded_bytes());
        }
        for folder in here.ancestors() {
            for marker in self.markers {
                key.stamp(&folder.join(marker));
            }
        }
        for name in self.state {
            key.stamp(&home.join(name));
        }
        Some(key)
    }
}
