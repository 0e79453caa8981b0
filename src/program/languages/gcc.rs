//! C and C++, with GCC or a compiler that takes its flags.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fs, io};

use super::definition::{Compilation, Driver, PendingBuild, Shortcuts};
use crate::program::build::{BuildStep, PrecompiledHeader};
use crate::program::cache::CacheEntry;
use crate::program::files::{Gatherer, OwnFiles};
use crate::program::runnable::NATIVE_HOOK_MARK;
use crate::program::template::{fill, split};
use crate::program::toolchain::Toolchain;
use crate::sandbox::NATIVE_HOOK;
use crate::suite::Role;

/// Each linker's program and flags, the fastest first.
const LINKERS: [(&str, &str); 2] =
    [("ld.mold", "-fuse-ld=mold -Wl,--no-fork"), ("ld.gold", "-fuse-ld=gold")];

pub struct Gcc;

impl Driver for Gcc {
    /// A source that another includes must not be compiled twice.
    fn choose_units(&self, units: &mut Vec<PathBuf>, gatherer: &Gatherer) {
        if units.len() > 1 {
            let included = gatherer.named_by_others(units);
            units.sort_by_key(|unit| included.contains(unit));
            let others = units.iter().filter(|unit| !included.contains(*unit)).count();
            units.truncate(others.max(1));
        }
    }

    fn compiler_flags(&self, compilation: &Compilation) -> Vec<OsString> {
        let mut flags = Vec::new();
        if compilation.spec.role != Role::Helper {
            // Solutions hide their local `freopen` behind this.
            flags.push("-DONLINE_JUDGE".into());
        }
        for folder in &compilation.sources.search {
            // An archive is unpacked to a new place each time, which must not change the key.
            let folder = if *folder == compilation.own.folder { ".".into() } else { folder.into() };
            flags.extend(["-I".into(), folder]);
        }
        flags
    }

    fn static_flags(&self, compilation: &Compilation) -> Vec<OsString> {
        let context = compilation.context;
        let is_usable = |name: &str| {
            Toolchain::find(name, context.cache)
                .is_some_and(|linker| context.access.is_public(&linker.path))
        };
        let linker = LINKERS.iter().find(|(name, _)| is_usable(name));
        linker.into_iter().flat_map(|(_, flags)| split(flags)).collect()
    }

    /// The system's loader does not know where a compiler outside `/usr` keeps its libraries.
    fn dynamic_flags(&self, compilation: &Compilation) -> Vec<OsString> {
        let Some(prefix) = compilation.sources.toolchain.prefix() else { return Vec::new() };
        let folders = ["lib64", "lib"].map(|name| prefix.join(name));
        let existing = folders.iter().filter(|folder| folder.is_dir());
        existing.map(|folder| fill("-Wl,-rpath,{}".as_ref(), &[("{}", folder)])).collect()
    }

    fn shortcuts(&self, pending: PendingBuild) -> io::Result<Shortcuts> {
        let mut shortcuts = Shortcuts::default();
        if let Some(header) = precompiled_header(pending.compilation, pending.compiler) {
            pending.step.dependencies.extend(header.entry.dependencies.clone());
            shortcuts.flags.extend(header.flags());
            shortcuts.held.push(header.entry);
        }
        let may_start_warm = pending.is_static && pending.compilation.spec.role != Role::Helper;
        if may_start_warm && let Some(hook) = warm_start_hook(pending.compilation) {
            shortcuts.flags.extend(["-Xlinker".into(), hook.path.join("hook.o").into()]);
            shortcuts.mark = Some(NATIVE_HOOK_MARK);
            shortcuts.held.push(hook);
        }
        Ok(shortcuts)
    }
}

fn precompiled_header(
    compilation: &Compilation,
    compiler: &[OsString],
) -> Option<PrecompiledHeader> {
    let Compilation { context, own, sources, .. } = compilation;
    let [unit] = &sources.units[..] else { return None };
    let has_its_own = own.paths.iter().any(|file| file.ends_with("stdc++.h"));
    if sources.language.name != "cpp" || has_its_own {
        return None;
    }
    let header = PrecompiledHeader::for_source(unit, compiler, &own.folder, context)?;
    (!header.is_shadowed_in(&sources.search)).then_some(header)
}

/// The object file that lets a program start warm.
fn warm_start_hook(compilation: &Compilation) -> Option<CacheEntry> {
    let compiler = &compilation.sources.toolchain;
    let no_files = OwnFiles::new(&compilation.own.folder, []);
    let mut step = BuildStep::new(compilation.context, &no_files, vec![compiler.clone()]);
    step.key.add(NATIVE_HOOK);
    let built = step.cached(|step, dir| {
        let folder = dir.path().to_owned();
        fs::write(folder.join("hook.c"), NATIVE_HOOK)?;
        let mut argv = vec![compiler.path.clone().into()];
        argv.extend(split("-x c -O2 -c hook.c -o out/hook.o"));
        step.run(dir, &argv, &folder)
    });
    built.ok()
}
