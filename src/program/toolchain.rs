//! Finds a compiler or interpreter as the user's shell would, and what it needs to read.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::cache::{Cache, Key};
use crate::text::read_text;

#[derive(Clone, Debug)]
pub(super) struct Tool {
    /// Absolute, but with its links: a venv's `python` must be called by its own name.
    pub path: PathBuf,
}

/// A version manager. Its shims are slow and read much of the home folder, so it is asked once,
/// outside the sandbox, for the real program.
struct Manager {
    name: &'static str,
    /// In the working folder or above it, these choose the version.
    markers: &'static [&'static str],
    /// Its own folder: the variable that names it, and its default under the home folder.
    home: (&'static str, &'static str),
    /// In its own folder, these choose the version.
    state: &'static [&'static str],
    variable: &'static str,
}

const RUSTUP: Manager = Manager {
    name: "rustup",
    markers: &["rust-toolchain", "rust-toolchain.toml"],
    home: ("RUSTUP_HOME", ".rustup"),
    state: &["settings.toml", "toolchains"],
    variable: "RUSTUP_TOOLCHAIN",
};
const PYENV: Manager = Manager {
    name: "pyenv",
    markers: &[".python-version"],
    home: ("PYENV_ROOT", ".pyenv"),
    state: &["version", "versions"],
    variable: "PYENV_VERSION",
};

pub(super) fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .collect()
}

pub(super) use crate::os::is_executable;
impl Tool {
    /// Looks for `name` in `PATH`.
    pub fn find(name: &str, cache: &Cache) -> Option<Tool> {
        let mut found = search_path()
            .into_iter()
            .map(|folder| folder.join(name))
            .filter(|path| is_executable(path));
        found.find_map(|path| Some(Tool { path: unshimmed(&path, cache)? }))
    }

    /// The program at `path`. Only a shim in `PATH` is the user's own, and safe to ask.
    pub fn at(path: &Path, cache: &Cache) -> Option<Tool> {
        let path = std::path::absolute(path).ok().filter(|path| is_executable(path))?;
        let is_in_path = search_path().iter().any(|folder| path.parent() == Some(folder));
        Some(Tool { path: if is_in_path { unshimmed(&path, cache)? } else { path } })
    }

    /// Another program of the same installation, such as `java` for `javac`.
    pub fn sibling(&self, name: &str) -> Option<Tool> {
        Some(Tool { path: self.path.canonicalize().ok()?.with_file_name(name) })
            .filter(|tool| is_executable(&tool.path))
    }

    /// Where it is installed, unless that is the system's own folders.
    pub fn prefix(&self) -> Option<PathBuf> {
        prefix_of(self.path.canonicalize().ok()?.parent()?)
    }

    /// Whether it links against a C library of its own, as conda's compilers do with an old one.
    pub fn has_own_sysroot(&self) -> bool {
        self.prefix()
            .and_then(|prefix| prefix.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.path().join("sysroot").is_dir())
    }

    /// The parts of its installation that hold programs and libraries. The rest of a folder such
    /// as `~/.local` or `~/.cargo` holds the user's keys.
    pub fn readable(&self) -> Vec<PathBuf> {
        let Ok(real) = self.path.canonicalize() else { return Vec::new() };
        let mut readable = vec![real.clone()];
        let mut prefixes: Vec<PathBuf> =
            [&self.path, &real].into_iter().filter_map(|path| prefix_of(path.parent()?)).collect();
        // A venv made with copies names its base only here. A stranger may have written the file,
        // so the base must hold the same interpreter.
        let venv = prefixes
            .first()
            .and_then(|prefix| read_text(&prefix.join("pyvenv.cfg")).ok())
            .unwrap_or_default();
        let base = venv
            .lines()
            .filter_map(|line| line.split_once('='))
            .find(|(key, _)| key.trim() == "home")
            .map(|(_, home)| Path::new(home.trim()));
        let size = |path: &Path| path.metadata().map(|file| file.len()).ok();
        prefixes.extend(
            base.filter(|bin| size(&bin.join("python3")) == size(&real)).and_then(prefix_of),
        );
        for prefix in prefixes {
            let is_go = prefix.join("pkg/tool").is_dir();
            let is_wanted = |name: &str| {
                matches!(name, "bin" | "include" | "conf" | "release" | "pyvenv.cfg" | "pypy3")
                    || name.starts_with("lib")
                    || name.contains("-linux-")
                    || is_go && matches!(name, "pkg" | "src" | "go.env" | "VERSION")
            };
            let entries = std::fs::read_dir(&prefix).into_iter().flatten().flatten();
            let wanted = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_wanted));
            readable.extend(
                wanted
                    .filter_map(|entry| entry.path().canonicalize().ok())
                    .filter(|path| path.starts_with(&prefix)),
            );
        }
        readable.extend(
            self.user_packages()
                .into_iter()
                .flat_map(|base| {
                    std::fs::read_dir(base.join("lib")).into_iter().flatten().flatten()
                })
                .filter_map(|entry| entry.path().join("site-packages").canonicalize().ok()),
        );
        readable
    }

    /// Where `pip install --user` puts packages, if this is a Python.
    pub fn user_packages(&self) -> Option<PathBuf> {
        let name = self.path.file_name()?.as_encoded_bytes();
        let base = std::env::var_os("PYTHONUSERBASE")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".local")));
        base.filter(|base| {
            (name.starts_with(b"python") || name.starts_with(b"pypy")) && base.join("lib").is_dir()
        })
    }
}

fn prefix_of(bin: &Path) -> Option<PathBuf> {
    let prefix = bin.parent().filter(|_| bin.ends_with("bin"))?.canonicalize().ok()?;
    let is_covered = prefix == Path::new("/") || prefix == Path::new("/usr");
    (!is_covered
        && std::env::home_dir().and_then(|home| home.canonicalize().ok()).as_ref() != Some(&prefix))
    .then_some(prefix)
}

/// `None` for a shim with nothing behind it.
fn unshimmed(path: &Path, cache: &Cache) -> Option<PathBuf> {
    let folder = path.parent()?;
    let size = |path: &Path| path.metadata().map(|file| file.len()).ok();
    let (manager, program) = if size(&folder.join("rustup")) == size(path) {
        (RUSTUP, folder.join("rustup"))
    } else if folder.ends_with("shims")
        && read_text(path).is_ok_and(|script| script.contains("pyenv"))
    {
        let mut places = search_path()
            .into_iter()
            .chain([folder.with_file_name("bin")])
            .map(|folder| folder.join("pyenv"));
        (PYENV, places.find(|program| is_executable(program))?)
    } else {
        return Some(path.to_owned());
    };
    let here = std::env::current_dir().ok()?;
    let own_folder = match manager.name {
        "pyenv" => folder.parent()?.to_owned(),
        _ => std::env::var_os(manager.home.0)
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(manager.home.1)))?,
    };
    let mut key = Key::new(manager.name);
    key.add(path.as_os_str().as_encoded_bytes()).add(here.as_os_str().as_encoded_bytes());
    for variable in ["PATH", manager.variable] {
        key.add(std::env::var_os(variable).unwrap_or_default().as_encoded_bytes());
    }
    let markers = here
        .ancestors()
        .flat_map(|folder| manager.markers.iter().map(|marker| folder.join(marker)));
    for file in markers.chain(manager.state.iter().map(|name| own_folder.join(name))) {
        key.stamp(&file);
    }
    let as_program = |bytes: Vec<u8>| {
        Some(PathBuf::from(crate::os::os_str(&bytes)))
            .filter(|real| real.is_absolute() && is_executable(real))
    };
    cache.note(&key).and_then(as_program).or_else(|| {
        let mut which = Command::new(program);
        which
            .arg("which")
            .arg(path.file_name()?)
            .env(manager.home.0, own_folder)
            .env("RUSTUP_AUTO_INSTALL", "0");
        let answer = which.stdin(Stdio::null()).output().ok()?.stdout.trim_ascii().to_vec();
        cache.set_note(&key, &answer);
        as_program(answer)
    })
}
