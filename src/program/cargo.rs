//! Builds one binary of a Cargo project, offline, from a copy: Cargo writes beside its manifest.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;
use toml::{Table, Value};

use super::build::Build;
use super::cache::{Cache, Entry, Key};
use super::prepare::{Unready, Workshop};
use super::recipe::Recipe;
use super::sources::files_under;
use super::toolchain::Tool;
use crate::suite::{ProgramSpec, Role};
use crate::text::{Size, read_text};

const MANIFEST: &str = "Cargo.toml";

pub(super) struct CargoProject {
    package: PathBuf,
    /// The package, its workspace and its path dependencies.
    roots: Vec<PathBuf>,
    binary: String,
    cargo: Tool,
    debug: bool,
}

fn manifest(folder: &Path) -> Option<Table> {
    read_text(&folder.join(MANIFEST)).ok()?.parse().ok()
}

impl CargoProject {
    /// The project that `path` is, or is the main source of a binary of.
    pub fn around(
        path: &Path,
        spec: &ProgramSpec,
        workshop: &Workshop,
    ) -> Result<Option<CargoProject>, Unready> {
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        let levels = if path.is_dir() {
            1
        } else if path.ends_with(MANIFEST) {
            2
        } else if is_rust && spec.role != Role::Student {
            5
        } else {
            0
        };
        let Some(package) =
            path.ancestors().take(levels).find(|folder| folder.join(MANIFEST).is_file())
        else {
            return Ok(None);
        };
        let table = manifest(package).unwrap_or_default();
        let binaries = binaries(package, &table);
        let default = table.get("package").and_then(|package| package.get("default-run")?.as_str());
        let binary = match &binaries[..] {
            _ if is_rust => match binaries.iter().find(|(_, source)| source == path) {
                Some((name, _)) => name,
                None => return Ok(None),
            },
            [(only, _)] => only,
            [] => {
                return Err(Unready::compile_error(format!(
                    "its {MANIFEST} is not valid, or has no binary"
                )));
            }
            several => {
                let chosen = several.iter().find(|(name, source)| {
                    default.map_or(source.ends_with("src/main.rs"), |default| default == name)
                });
                &chosen
                    .ok_or_else(|| {
                        Unready::Unknown(
                            "it has several binaries; name one of its src/bin files".to_owned(),
                        )
                    })?
                    .0
            }
        };
        let project = &workshop.suite.project;
        let is_workspace =
            |folder: &&Path| manifest(folder).is_some_and(|table| table.contains_key("workspace"));
        let above = package
            .ancestors()
            .take_while(|folder| spec.role != Role::Student && project.contains(folder));
        let mut roots: Vec<PathBuf> = std::iter::once(package)
            .chain(above.into_iter().find(is_workspace))
            .map(Path::to_owned)
            .collect();
        let mut next = 0;
        while let Some(root) = roots.get(next).cloned() {
            next += 1;
            for dependency in
                path_dependencies(&Value::Table(manifest(&root).unwrap_or_default()), false)
            {
                let real =
                    root.join(dependency).canonicalize().ok().filter(|real| !roots.contains(real));
                if let Some(real) = real {
                    roots.push(if real.starts_with(package) {
                        real
                    } else {
                        project.resolve(&real).map_err(Unready::Broken)?
                    });
                }
            }
        }
        let cargo = Tool::find("cargo", workshop.cache).ok_or_else(|| {
            Unready::Missing("`cargo` was not found; install Rust (with rustup)".to_owned())
        })?;
        Ok(Some(CargoProject {
            package: package.to_owned(),
            roots,
            binary: binary.clone(),
            cargo,
            debug: spec.debug,
        }))
    }

    pub fn package(&self) -> &Path {
        &self.package
    }

    /// The folder that holds everything, and the files that a build needs.
    pub fn files(&self, may_read: &dyn Fn(&Path) -> bool) -> (PathBuf, BTreeSet<PathBuf>) {
        let top = self
            .package
            .ancestors()
            .find(|above| self.roots.iter().all(|root| root.starts_with(above)))
            .unwrap_or(&self.package);
        let is_needed = |file: &PathBuf| {
            let is_code = file.extension().is_some_and(|extension| extension == "rs")
                || file.ends_with(MANIFEST)
                || file.ends_with("Cargo.lock");
            (is_code
                || file.ends_with("README.md")
                || self.roots.iter().any(|root| file.starts_with(root.join("src"))))
                && may_read(file)
        };
        (
            top.to_owned(),
            self.roots.iter().flat_map(|root| files_under(root)).filter(is_needed).collect(),
        )
    }

    pub fn rustc(&self, cache: &Cache) -> Option<Tool> {
        self.cargo.sibling("rustc").or_else(|| Tool::find("rustc", cache))
    }

    pub fn words(&self) -> Vec<OsString> {
        let words = ["build", "--release", "--offline", "--quiet", "--bin", &self.binary];
        [self.cargo.path.clone().into()].into_iter().chain(words.map(OsString::from)).collect()
    }

    pub fn build(&self, workshop: &Workshop, recipe: &Recipe) -> Result<Entry, Unready> {
        let rustc = self.rustc(workshop.cache);
        let mut build =
            Build::new(workshop, recipe, [self.cargo.clone()].into_iter().chain(rustc).collect());
        build.key.add(&self.binary).add([u8::from(self.debug)]).add(
            self.package
                .strip_prefix(&recipe.folder)
                .unwrap_or(&self.package)
                .as_os_str()
                .as_encoded_bytes(),
        );
        (build.time_limit, build.memory_limit) = (Duration::from_secs(900), Size::mib(8192));
        build.cached(workshop.access.is_widened(), |build, site| {
            // Built dependencies are kept, but only for the project whose build script could touch them.
            let mut key = Key::new("cargo");
            key.add(self.package.as_os_str().as_encoded_bytes()).add([u8::from(self.debug)]);
            for file in recipe
                .files
                .iter()
                .filter(|file| file.ends_with(MANIFEST) || file.ends_with("build.rs"))
            {
                key.add(fs::read(file)?);
            }
            let scratch = workshop.cache.scratch(&key)?;
            // Cargo reads settings from every folder above the copy, so it lies outside the home folder.
            let (tree, home, target) =
                (site.path().join("tree"), scratch.path.join("home"), scratch.path.join("target"));
            if home.exists() {
                fs::remove_dir_all(&home)?;
            }
            [&home, &target].into_iter().try_for_each(fs::create_dir_all)?;
            site.copy(&recipe.files, &recipe.folder, &tree)?;
            let placed =
                |path: &Path| tree.join(path.strip_prefix(&recipe.folder).unwrap_or(Path::new("")));
            // Another solution's source is left out, but the manifest may insist that it exists.
            for (_, source) in binaries(&self.package, &manifest(&self.package).unwrap_or_default())
            {
                if source.starts_with(&self.package)
                    && source.canonicalize().is_ok_and(|real| real == source)
                    && !placed(&source).exists()
                {
                    fs::create_dir_all(placed(&source).parent().unwrap_or(&tree))?;
                    fs::write(placed(&source), "fn main() {}")?;
                }
            }
            build.needs.readable.extend(lend_downloads(&home)?);
            build.needs.writable.extend([home.clone(), target.clone()]);
            build.variables = vec![
                ("CARGO_HOME".into(), home.into()),
                ("CARGO_TARGET_DIR".into(), target.clone().into()),
            ];
            let checks =
                ["OVERFLOW_CHECKS", "DEBUG_ASSERTIONS", "DEBUG"].into_iter().filter(|_| self.debug);
            build.variables.extend(
                checks
                    .map(|check| (format!("CARGO_PROFILE_RELEASE_{check}").into(), "true".into())),
            );
            build.run(site, &self.words(), &placed(&self.package)).map_err(advise)?;
            let built = target.join("release").join(&self.binary).canonicalize()?;
            if !built.starts_with(&target) {
                return Err(Unready::compile_error(
                    "its build left a link in place of the binary".to_owned(),
                ));
            }
            site.keep(&built, "program")
        })
    }
}

/// Each binary's name and main source.
fn binaries(package: &Path, manifest: &Table) -> Vec<(String, PathBuf)> {
    let declared = manifest.get("bin").and_then(Value::as_array).into_iter().flatten();
    let mut binaries: Vec<_> = declared
        .filter_map(|bin| {
            Some((bin.get("name")?.as_str()?.to_owned(), package.join(bin.get("path")?.as_str()?)))
        })
        .collect();
    let name = manifest.get("package").and_then(|package| package.get("name")?.as_str());
    let in_bin = fs::read_dir(package.join("src/bin"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let found = in_bin.filter_map(|path| {
        Some((
            path.file_stem()?.to_str()?.to_owned(),
            if path.is_dir() { path.join("main.rs") } else { path },
        ))
    });
    for (name, source) in
        name.map(|name| (name.to_owned(), package.join("src/main.rs"))).into_iter().chain(found)
    {
        if source.extension().is_some_and(|extension| extension == "rs")
            && source.is_file()
            && !binaries.iter().any(|known| known.1 == source)
        {
            binaries.push((name, source));
        }
    }
    binaries
}

fn path_dependencies(value: &Value, is_inside: bool) -> Vec<String> {
    let entries = value.as_table().into_iter().flatten();
    let found = entries.flat_map(|(key, value)| match value.as_str() {
        Some(path) if is_inside && key == "path" => vec![path.to_owned()],
        _ => path_dependencies(value, is_inside || key.ends_with("dependencies") || key == "patch"),
    });
    found.collect()
}

/// Gives `home` the user's downloaded crates and mirrors, but none of their tokens.
fn lend_downloads(home: &Path) -> std::io::Result<Vec<PathBuf>> {
    let Some(own) = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")))
    else {
        return Ok(Vec::new());
    };
    let mut settings: Table = read_text(&own.join("config.toml"))
        .ok()
        .and_then(|text| text.parse().ok())
        .unwrap_or_default();
    settings.retain(|key, _| key == "source");
    fs::write(home.join("config.toml"), settings.to_string())?;
    let downloads = ["registry", "git"]
        .into_iter()
        .filter_map(|name| Some((name, own.join(name).canonicalize().ok()?)));
    downloads
        .map(|(name, folder)| crate::os::symlink(&folder, &home.join(name)).map(|()| folder))
        .collect()
}

/// Cargo's own advice does not hold in the sandbox.
fn advise(failure: Unready) -> Unready {
    match failure {
        Unready::CompileError { words, .. } if words.contains_str("Invalid cross-device link") => Unready::Broken(
            "below Linux 5.19, Cargo cannot build a library in the sandbox; pass --no-sandbox if you trust the project".to_owned(),
        ),
        Unready::CompileError { words, .. } if words.contains_str("offline") => Unready::CompileError {
            message: "a dependency is not downloaded, and builds have no network; run `cargo fetch` in the project".to_owned(),
            words,
        },
        other => other,
    }
}
