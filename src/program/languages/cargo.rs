//! Builds one binary of a Cargo project, offline, from a copy: Cargo writes beside its manifest.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use bstr::ByteSlice;
use cargo_toml::Manifest;

use crate::os::{self, RealPath};
use crate::program::build::{BuildDir, BuildStep, PROGRAM};
use crate::program::cache::{Cache, CacheEntry, Key};
use crate::program::context::Context;
use crate::program::error::{
    CompileError, MissingToolchain, NotRunnable, PrepareError, SetupError,
};
use crate::program::files::{MayRead, OwnFiles, files_under};
use crate::program::toolchain::Toolchain;
use crate::settings::{PathError, Project};
use crate::suite::{ProgramSpec, Role};
use crate::text::{Size, read_text};

const MANIFEST: &str = "Cargo.toml";
const INSTALL: &str = "Rust (with rustup)";

pub struct CargoProject {
    pub package: PathBuf,
    /// The package, its workspace and its path dependencies.
    roots: Vec<PathBuf>,
    pub binary: Binary,
    /// It is a solution, and not a checker or the like.
    is_judged: bool,
    cargo: Toolchain,
    debug: bool,
    local: bool,
}

pub struct Binary {
    name: String,
    pub source: PathBuf,
}

impl CargoProject {
    /// The project that `path` is, or is the main source of a binary of.
    pub fn around(
        path: &Path,
        spec: &ProgramSpec,
        context: &Context,
    ) -> Result<Option<CargoProject>, PrepareError> {
        let levels = if path.is_dir() {
            1
        } else if path.ends_with(MANIFEST) {
            2
        } else if is_rust(path) && !spec.is_isolated {
            // As deep as src/bin/NAME/main.rs.
            5
        } else {
            0
        };
        let package = path.ancestors().take(levels).find(|folder| folder.join(MANIFEST).is_file());
        let Some(package) = package else { return Ok(None) };
        let binary = if is_rust(path) {
            binaries(package).into_iter().find(|binary| binary.source == path)
        } else {
            Some(default_binary(package)?)
        };
        let Some(binary) = binary else { return Ok(None) };
        Ok(Some(CargoProject {
            package: package.to_owned(),
            roots: roots(package, spec.is_isolated, &context.suite.project)?,
            binary,
            is_judged: spec.role != Role::Helper,
            cargo: Toolchain::require("cargo", INSTALL, context.cache)?,
            debug: spec.debug,
            local: spec.local,
        }))
    }

    /// The files that a build needs, in the folder that holds them all.
    pub fn files(&self, may_read: MayRead) -> OwnFiles {
        let holds_all = |above: &&Path| self.roots.iter().all(|root| root.starts_with(above));
        let top = self.package.ancestors().find(holds_all).unwrap_or(&self.package);
        let is_needed = |file: &PathBuf| {
            let is_known =
                [MANIFEST, "Cargo.lock", "README.md"].iter().any(|name| file.ends_with(name));
            let is_in_src = self.roots.iter().any(|root| file.starts_with(root.join("src")));
            is_rust(file) || is_known || is_in_src
        };
        let all = self.roots.iter().flat_map(|root| files_under(root));
        OwnFiles::new(top, all.filter(|file| is_needed(file) && may_read(file)))
    }

    pub fn rustc(&self, cache: &Cache) -> Result<Toolchain, MissingToolchain> {
        self.cargo.companion("rustc", INSTALL, cache)
    }

    pub fn argv(&self) -> Vec<OsString> {
        let arguments = ["build", "--release", "--offline", "--quiet", "--bin", &self.binary.name];
        [self.cargo.path.clone().into()].into_iter().chain(arguments.map(OsString::from)).collect()
    }

    pub fn build(&self, own: &OwnFiles, context: &Context) -> Result<CacheEntry, PrepareError> {
        let mut step =
            BuildStep::new(context, own, vec![self.cargo.clone(), self.rustc(context.cache)?]);
        let package = self.package.strip_prefix(&own.folder).unwrap_or(Path::new(""));
        step.key
            .add(&self.binary.name)
            .add([self.debug, self.local, self.is_judged].map(u8::from))
            .add(package.as_os_str().as_encoded_bytes());
        step.needs.readable.extend(downloads().into_iter().map(|(_, folder)| folder));
        step.time_limit = Duration::from_secs(900);
        step.memory_limit = Size::mib(8192);
        step.reads_unlisted_files = context.access.is_widened();
        step.cached(|step, dir| {
            let scratch = context.cache.scratch(&self.scratch_key(own)?)?;
            let target = self.use_scratch(&scratch.path, step)?;
            // Cargo reads settings from every folder above the copy, so it lies outside the home
            // folder.
            let tree = dir.path().join("tree");
            BuildDir::copy(&own.paths, &own.folder, &tree)?;
            self.stub_other_programs(own, &tree)?;
            step.run(dir, &self.argv(), &tree.join(package)).map_err(advise)?;
            let built = target
                .join("release")
                .join(format!("{}{}", self.binary.name, std::env::consts::EXE_SUFFIX))
                .real()?;
            if !built.starts_with(&target) {
                return Err(CompileError::LinkForBinary.into());
            }
            Ok(dir.keep(&built, PROGRAM)?)
        })
    }

    /// Built dependencies are kept, but only for the project whose build script could touch them.
    fn scratch_key(&self, own: &OwnFiles) -> io::Result<Key> {
        let mut key = Key::new("cargo");
        key.add(self.package.as_os_str().as_encoded_bytes()).add([u8::from(self.debug)]);
        for file in
            own.paths.iter().filter(|file| file.ends_with(MANIFEST) || file.ends_with("build.rs"))
        {
            key.add(fs::read(file)?);
        }
        Ok(key)
    }

    /// Gives Cargo a fresh home and a lasting target folder in `scratch`, and returns the latter.
    fn use_scratch(&self, scratch: &Path, step: &mut BuildStep) -> io::Result<PathBuf> {
        let home = scratch.join("home");
        let target = scratch.join("target");
        if home.exists() {
            fs::remove_dir_all(&home)?;
        }
        for (variable, folder) in [("CARGO_HOME", &home), ("CARGO_TARGET_DIR", &target)] {
            fs::create_dir_all(folder)?;
            step.needs.writable.push(folder.clone());
            step.variables.push((variable.into(), folder.into()));
        }
        lend_downloads(&home)?;
        if self.is_judged {
            let local = if self.local { " --cfg=LOCAL" } else { "" };
            step.variables.push(("RUSTFLAGS".into(), format!("--cfg=ONLINE_JUDGE{local}").into()));
        }
        if self.debug {
            for check in ["OVERFLOW_CHECKS", "DEBUG_ASSERTIONS", "DEBUG"] {
                step.variables
                    .push((format!("CARGO_PROFILE_RELEASE_{check}").into(), "true".into()));
            }
        }
        Ok(target)
    }

    /// The run's other programs are left out of the copy in `tree`. But a manifest may insist that
    /// a binary or a member of the workspace exists, so an empty one stands in for each.
    fn stub_other_programs(&self, own: &OwnFiles, tree: &Path) -> io::Result<()> {
        let files = self.roots.iter().flat_map(|root| files_under(root));
        for (index, manifest) in files.filter(|file| file.ends_with(MANIFEST)).enumerate() {
            let Some(package) = manifest.parent() else { continue };
            let stub = |path: &Path, text: &str| match path.strip_prefix(&own.folder) {
                Ok(inner) => write_if_absent(&tree.join(inner), text),
                Err(_) => Ok(()),
            };
            if !own.paths.contains(&manifest) {
                stub(&manifest, &format!("[package]\nname = 'stub{index}'\nversion = '0.0.0'"))?;
                stub(&package.join("src/lib.rs"), "")?;
                continue;
            }
            for Binary { source, .. } in binaries(package) {
                // With a link or `..` in its path, the stub could land outside the copy.
                if source.real().is_ok_and(|real| real == source) {
                    stub(&source, "fn main() {}")?;
                }
            }
        }
        Ok(())
    }
}

fn write_if_absent(path: &Path, text: &str) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text)
}

fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

/// As it is written, with nothing inherited or discovered.
fn manifest(folder: &Path) -> Option<Manifest> {
    Manifest::from_str(&read_text(&folder.join(MANIFEST)).ok()?).ok()
}

/// Those that are declared, and those that Cargo finds by their places.
fn binaries(package: &Path) -> Vec<Binary> {
    let Some(mut manifest) = manifest(package) else { return Vec::new() };
    if manifest.complete_from_path(&package.join(MANIFEST)).is_err() {
        return Vec::new();
    }
    let products = manifest.bin.into_iter();
    products
        .filter_map(|bin| Some(Binary { name: bin.name?, source: package.join(bin.path?) }))
        .collect()
}

fn default_binary(package: &Path) -> Result<Binary, PrepareError> {
    let mut binaries = binaries(package);
    if binaries.len() <= 1 {
        return Ok(binaries.pop().ok_or(CompileError::NoCargoBinary)?);
    }
    let default_run = manifest(package).and_then(|manifest| manifest.package?.default_run);
    let is_default = |binary: &Binary| match &default_run {
        Some(name) => binary.name == *name,
        None => binary.source.ends_with("src/main.rs"),
    };
    Ok(binaries.into_iter().find(is_default).ok_or(NotRunnable::SeveralBinaries)?)
}

fn roots(package: &Path, is_isolated: bool, project: &Project) -> Result<Vec<PathBuf>, PathError> {
    let mut roots = vec![package.to_owned()];
    if !is_isolated {
        let is_workspace =
            |folder: &&Path| manifest(folder).is_some_and(|manifest| manifest.workspace.is_some());
        let mut above = package.ancestors().take_while(|folder| project.contains(folder));
        roots.extend(above.find(is_workspace).map(Path::to_owned));
    }
    let mut next = 0;
    while let Some(root) = roots.get(next).cloned() {
        next += 1;
        for dependency in manifest(&root).iter().flat_map(path_dependencies) {
            match root.join(dependency).real() {
                Ok(real) if roots.contains(&real) => {}
                Ok(real) if real.starts_with(package) => roots.push(real),
                Ok(real) => roots.push(project.resolve(&real)?),
                // Cargo will say so.
                Err(_) => {}
            }
        }
    }
    Ok(roots)
}

fn path_dependencies(manifest: &Manifest) -> Vec<&String> {
    let mut tables =
        vec![&manifest.dependencies, &manifest.dev_dependencies, &manifest.build_dependencies];
    for target in manifest.target.values() {
        tables.extend([&target.dependencies, &target.dev_dependencies, &target.build_dependencies]);
    }
    tables.extend(manifest.workspace.iter().map(|workspace| &workspace.dependencies));
    tables.extend(manifest.patch.values());
    tables
        .into_iter()
        .flatten()
        .filter_map(|(_, dependency)| dependency.detail()?.path.as_ref())
        .collect()
}

fn cargo_home() -> Option<PathBuf> {
    env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")))
}

/// The folders of the user's downloaded crates, by their names in Cargo's home.
fn downloads() -> Vec<(&'static str, PathBuf)> {
    let folder = |name| Some((name, cargo_home()?.join(name).real().ok()?));
    ["registry", "git"].into_iter().filter_map(folder).collect()
}

/// Gives `home` the user's downloaded crates and mirrors, but none of their tokens.
fn lend_downloads(home: &Path) -> io::Result<()> {
    let Some(own) = cargo_home() else { return Ok(()) };
    let text = read_text(&own.join("config.toml")).unwrap_or_default();
    let mut settings: toml::Table = text.parse().unwrap_or_default();
    settings.retain(|key, _| key == "source");
    fs::write(home.join("config.toml"), settings.to_string())?;
    downloads().iter().try_for_each(|(name, folder)| os::symlink(folder, &home.join(name)))
}

/// Cargo's own advice does not hold in the sandbox.
fn advise(failure: PrepareError) -> PrepareError {
    match failure.diagnostics() {
        Some(said) if said.contains_str("Invalid cross-device link") => {
            SetupError::KernelTooOldForCargo.into()
        }
        Some(said) if said.contains_str("offline") => {
            PrepareError::Compile { cause: CompileError::NotDownloaded, diagnostics: said.to_vec() }
        }
        _ => failure,
    }
}
