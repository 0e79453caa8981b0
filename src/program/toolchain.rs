//! Finds a compiler or interpreter as the user's shell would, and what it needs to read.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::error::{MissingToolchain, PrepareError, SetupError};
use super::search_path::is_in_search_path;
use super::search_path::programs_named;
use super::source::shebang;
use super::version_managers::{Behind, real_program};
use crate::os::{RealPath, is_executable};
use crate::settings::{CommandLine, anchored};
use crate::text::read_text;

/// What to install when a version manager refuses.
const CHOSEN_VERSION: &str =
    "the version that your version manager is set to, or run it yourself to see what is wrong";

/// A compiler or an interpreter.
#[derive(Clone, Debug)]
pub struct Toolchain {
    /// Absolute, but with its links: a venv's `python` must be called by its own name.
    pub path: PathBuf,
}

/// Programs run in a folder of their own, so the paths in a command are spelt out.
pub fn absolute_argv(command: &CommandLine) -> Vec<OsString> {
    let absolute = |index: usize| {
        let (flag, path) = command.path_in(index)?;
        let is_relative = Path::new(&command.argv[index][flag.len()..]).is_relative();
        let mut argument = OsString::from(flag);
        argument.push(anchored(&path)?);
        is_relative.then_some(argument)
    };
    let arguments = command.argv.iter().enumerate();
    arguments.map(|(index, typed)| absolute(index).unwrap_or_else(|| typed.into())).collect()
}

impl Toolchain {
    /// Looks for `name` in `PATH`.
    pub fn find(name: &str, cache: &Cache) -> Option<Toolchain> {
        Toolchain::first_of(programs_named(name), name, cache).ok().flatten()
    }

    /// The first of `names` that is installed. `package` says what to install if none is.
    pub fn require(
        names: &str,
        package: &'static str,
        cache: &Cache,
    ) -> Result<Toolchain, MissingToolchain> {
        let usual = names.split(' ').map(str::to_owned);
        for name in &Vec::from_iter(
            crate::os::preferred_names(names.split(' ').next().unwrap_or(names))
                .into_iter()
                .chain(usual),
        ) {
            if let Some(toolchain) = Toolchain::first_of(programs_named(name), name, cache)? {
                return Ok(toolchain);
            }
        }
        let name = names.split(' ').next().unwrap_or(names).to_owned();
        Err(MissingToolchain { name, package })
    }

    /// The program that a command starts with.
    pub fn of_command(command: &CommandLine, cache: &Cache) -> Result<Toolchain, PrepareError> {
        let name = command.argv[0].clone();
        let path = command.folder.join(&name);
        let found = if name.contains(std::path::is_separator) {
            let spellings = [path.clone(), path.with_added_extension(env::consts::EXE_EXTENSION)];
            let found = spellings.into_iter().find(|path| is_executable(path));
            let absolute = found.and_then(|path| std::path::absolute(path).ok());
            Toolchain::first_of(absolute, &name, cache)?
        } else {
            Toolchain::first_of(programs_named(&name), &name, cache)?
        };
        match found {
            Some(toolchain) => Ok(toolchain),
            None if path.is_file() => Err(SetupError::CommandNotExecutable(name).into()),
            None => Err(MissingToolchain { name, package: "it, or correct the command" }.into()),
        }
    }

    /// The first of `paths` that is a program, or a shim with a program behind it.
    fn first_of(
        paths: impl IntoIterator<Item = PathBuf>,
        name: &str,
        cache: &Cache,
    ) -> Result<Option<Toolchain>, MissingToolchain> {
        for path in paths {
            match real_program(&path, cache) {
                Behind::Program(path) => return Ok(Some(Toolchain { path })),
                Behind::Nothing => {}
                Behind::Refusal => {
                    return Err(MissingToolchain { name: name.into(), package: CHOSEN_VERSION });
                }
            }
        }
        Ok(None)
    }

    /// Another program, from the same installation if that has it: `java` for `javac`.
    pub fn companion(
        &self,
        name: &str,
        package: &'static str,
        cache: &Cache,
    ) -> Result<Toolchain, MissingToolchain> {
        match self
            .path
            .real()
            .map(|real| real.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX)))
        {
            Ok(path) if is_executable(&path) => Ok(Toolchain { path }),
            _ => Toolchain::require(name, package, cache),
        }
    }

    /// What runs it, if it is a script that the user has installed, such as one from pip.
    pub fn interpreter(&self) -> Option<Toolchain> {
        let line = is_in_search_path(&self.path).then(|| shebang(&self.path))??;
        Some(Toolchain { path: line.first()?.into() }).filter(|found| found.path.is_absolute())
    }

    /// Where it is installed, unless that is the system's own folders.
    pub fn prefix(&self) -> Option<PathBuf> {
        prefix_of(self.path.real().ok()?.parent()?)
    }

    /// Whether it links against a C library of its own, as conda's compilers do with an old one.
    pub fn has_own_sysroot(&self) -> bool {
        self.prefix()
            .is_some_and(|prefix| entries(&prefix).any(|entry| entry.join("sysroot").is_dir()))
    }

    /// The parts of its installation that hold programs and libraries. The rest of a folder such
    /// as `~/.local` or `~/.cargo` holds the user's keys.
    pub fn readable(&self) -> Vec<PathBuf> {
        let Ok(real) = self.path.real() else { return Vec::new() };
        let mut prefixes: Vec<PathBuf> =
            [&self.path, &real].into_iter().filter_map(|path| prefix_of(path.parent()?)).collect();
        prefixes.extend(prefixes.first().and_then(|venv| base_of_venv(venv, &real)));
        prefixes.extend(prefixes.iter().find_map(|prefix| homebrew_around(prefix)));
        let mut readable = vec![real];
        for prefix in prefixes {
            let parts = entries(&prefix).filter(|entry| holds_code(entry, &prefix));
            let real_parts = parts.filter_map(|part| part.real().ok());
            readable.extend(real_parts.filter(|part| part.starts_with(&prefix)));
        }
        if let Some(base) = self.user_packages() {
            let versions = entries(&base.join("lib"));
            readable
                .extend(versions.filter_map(|version| version.join("site-packages").real().ok()));
        }
        readable
    }

    /// Where `pip install --user` puts packages, if this is a Python.
    pub fn user_packages(&self) -> Option<PathBuf> {
        let name = self.path.file_name()?.as_encoded_bytes();
        if !name.starts_with(b"python") && !name.starts_with(b"pypy") {
            return None;
        }
        let by_default = || Some(env::home_dir()?.join(".local"));
        let base = env::var_os("PYTHONUSERBASE").map(PathBuf::from).or_else(by_default)?;
        base.join("lib").is_dir().then_some(base)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn holds_code(entry: &Path, prefix: &Path) -> bool {
    let has = |part: &str| prefix.join(part).exists();
    match entry.file_name().and_then(|name| name.to_str()).unwrap_or_default() {
        "bin" | "include" | "pyvenv.cfg" | "pypy3" => true,
        "lib" | "lib32" | "lib64" | "libexec" | "lib-python" | "lib_pypy" => true,
        // A JDK. The `conf` of other tools holds passwords, as Maven's does.
        "conf" | "release" | "jre" => has("bin/java"),
        "pkg" | "src" | "go.env" | "VERSION" => has("pkg/tool"),
        "build.txt" => has("bin/kotlinc"),
        "Cellar" => is_homebrew(prefix),
        // A compiler's files for one target, as in `x86_64-conda-linux-gnu`.
        name if name.contains("-linux-") => {
            ["bin", "lib", "sysroot"].iter().any(|part| entry.join(part).is_dir())
        }
        name => name.starts_with("lib") && name.contains(".so"),
    }
}

fn is_homebrew(prefix: &Path) -> bool {
    prefix.join("Cellar").is_dir() && prefix.join("opt").is_dir()
}

/// Homebrew gives each package a folder in its `Cellar`. A program there loads libraries from the
/// others, through the links in Homebrew's `lib` and `opt`.
fn homebrew_around(package: &Path) -> Option<PathBuf> {
    let top = package.ancestors().find(|above| above.ends_with("Cellar"))?.parent()?;
    prefix_of(&top.join("bin")).filter(|top| is_homebrew(top))
}

/// A venv made with copies names its base only in `pyvenv.cfg`. A stranger may have written that
/// file, so the base must hold the same interpreter.
fn base_of_venv(venv: &Path, interpreter: &Path) -> Option<PathBuf> {
    let settings = read_text(&venv.join("pyvenv.cfg")).ok()?;
    let (_, home) = settings
        .lines()
        .filter_map(|line| line.split_once('='))
        .find(|(key, _)| key.trim() == "home")?;
    let bin = Path::new(home.trim());
    let size = |path: &Path| path.metadata().map(|file| file.len()).ok();
    if size(&bin.join("python3")) == size(interpreter) { prefix_of(bin) } else { None }
}

/// The folder above a `bin`, unless it is the system's or the whole home folder.
fn prefix_of(bin: &Path) -> Option<PathBuf> {
    if !bin.ends_with("bin") {
        return None;
    }
    let prefix = bin.parent()?.real().ok()?;
    let is_system = prefix == Path::new("/") || prefix == Path::new("/usr");
    let is_home = env::home_dir().is_some_and(|home| home.real().is_ok_and(|home| home == prefix));
    (!is_system && !is_home).then_some(prefix)
}
