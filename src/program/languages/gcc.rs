//! C and C++, with GCC or a compiler that takes its flags.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io, slice};

use bstr::ByteSlice;

use super::driver::{Compilation, Draft, Driver, PendingBuild, Shortcuts};
use crate::program::build::{BuildStep, PrecompiledHeader};
use crate::program::cache::CacheEntry;
use crate::program::entry::Purpose;
use crate::program::error::{FileList, PrepareError, SetupError};
use crate::program::files::OwnFiles;
use crate::program::runnable::NATIVE_HOOK_MARK;
use crate::program::source::Token::{self, Literal, Mark, Word};
use crate::program::source::{Import, Outline, at_top_level, joined, lines};
use crate::program::template::{fill, split};
use crate::program::toolchain::Toolchain;
use crate::sandbox::NATIVE_HOOK;
use crate::suite::Role;

/// Each linker's program and flags, the fastest first.
const LINKERS: [(&str, &str); 2] =
    [("ld.mold", "-fuse-ld=mold -Wl,--no-fork"), ("ld.gold", "-fuse-ld=gold")];

pub struct Gcc;

impl Driver for Gcc {
    fn outline(&self, tokens: &[Token], _file: &Path) -> Outline {
        let mut outline = Outline { links_by_name: true, ..Outline::default() };
        let mut conditions = 0usize;
        let mut unconditional = Vec::new();
        for (_, line) in lines(tokens) {
            match line {
                [Mark("#"), Word("include"), Literal(path), ..] => {
                    outline.imports.push(Import::of(*path))
                }
                [Mark("#"), Word("include"), Mark("<"), path @ .., Mark(">")] => {
                    outline.imports.push(Import { path: joined(path), is_from_library: true })
                }
                [Mark("#"), Word("if" | "ifdef" | "ifndef"), ..] => conditions += 1,
                [Mark("#"), Word("endif"), ..] => conditions = conditions.saturating_sub(1),
                [Mark("#"), ..] => {}
                // A `main` under `#ifdef TEST` does not make a module a program.
                _ if conditions == 0 => unconditional.extend(line),
                _ => {}
            }
        }
        let top_level = at_top_level(&unconditional);
        outline.can_start = called(&top_level).any(|name| name == "main");
        // Whatever its file is called, a function that the program calls belongs to it.
        let definitions = top_level.split(|token| matches!(token, Mark(";" | "}")));
        let defined = definitions
            .filter(|head| head.last() == Some(&Mark("{")))
            .filter_map(|head| called(head).next());
        let defined = BTreeSet::from_iter(defined.map(str::to_owned));
        outline.used_names =
            called(tokens).filter(|name| !defined.contains(*name)).map(str::to_owned).collect();
        if !outline.can_start {
            outline.declared_names = defined;
        }
        outline
    }

    /// The folders that a Makefile or an IDE would have named with `-I`.
    fn search_folders(&self, draft: &Draft) -> Vec<PathBuf> {
        let purpose = |file: &Path| Purpose::of(file.strip_prefix(draft.folder).unwrap_or(file));
        let mut code = Vec::from_iter(draft.survey.files.iter().filter(|file| {
            file.extension().is_some()
                && draft.importer.language.can_import(file)
                && purpose(file) < Purpose::Generated
        }));
        code.sort_by_cached_key(|file| (purpose(file), file.iter().count()));
        let mut folders = Vec::new();
        for file in code.iter().filter(|file| purpose(file) <= purpose(draft.entry)) {
            for import in draft.importer.language.outline(file).imports {
                let is_beside =
                    !import.is_from_library && file.with_file_name(&import.path).is_file();
                let mut bases = code.iter().filter_map(|header| folder_for(header, &import));
                folders.extend(bases.next().filter(|base| !is_beside && !folders.contains(base)));
            }
        }
        folders
    }

    fn other_units(&self, draft: &Draft) -> Result<Vec<PathBuf>, PrepareError> {
        let Draft { survey, entry, importer, .. } = draft;
        if survey.sources.is_empty() {
            return Ok(Vec::new());
        }
        let manifests = &survey.manifests;
        let lists_all = manifests.list_all(entry);
        let mut units = draft.parts();
        let headers = importer.closure(&units);
        // Whatever its name, a source belongs to the program if its header does.
        let has_header = |source: &Path| {
            headers
                .iter()
                .any(|header| header != source && header.file_stem() == source.file_stem())
        };
        units.retain(|unit| !lists_all || manifests.name(unit) || has_header(unit));
        units.retain(|unit| {
            survey.source(unit).is_none_or(|source| source.purpose != Purpose::Old)
                || unit.parent() == entry.parent() && has_header(unit)
        });
        units.push(entry.to_path_buf());
        units.sort();
        units.dedup();
        // A source that another includes must not be compiled twice.
        let included_by = |unit: &PathBuf| {
            let mut included = importer.closure(slice::from_ref(unit));
            included.remove(unit);
            included
        };
        let included = BTreeSet::from_iter(units.iter().flat_map(included_by));
        units.retain(|unit| !included.contains(unit));
        Ok(draft.without_copies(units)?)
    }

    fn unit_arguments(&self, compilation: &Compilation, unit: &Path) -> Vec<OsString> {
        let is_c_among_cpp = compilation.sources.language.name == "cpp"
            && unit.extension().is_some_and(|end| end == "c");
        if is_c_among_cpp {
            split("-x c").chain([unit.into()]).chain(split("-x c++")).collect()
        } else {
            vec![unit.into()]
        }
    }

    fn compiler_flags(&self, compilation: &Compilation) -> Vec<OsString> {
        let folders = compilation.sources.search.iter().map(|folder| compilation.relative(folder));
        let mut flags = Vec::from_iter(folders.flat_map(|folder| ["-I".into(), folder.into()]));
        let language = &compilation.sources.language;
        let has_own_standard = language.own_flags().iter().any(|flag| flag.starts_with("-std="));
        if let Some(year) = compilation
            .spec
            .standard
            .as_ref()
            .filter(|_| language.name == "cpp" && !has_own_standard)
        {
            // Compilers from before 2024 know C++23 only by its working name.
            flags.push(format!("-std=gnu++{}", year.replace("23", "2b")).into());
        }
        flags
    }

    /// Under a grader, no `main` tells a solution from a second version that lies beside it.
    fn explain(&self, compilation: &Compilation, failure: PrepareError) -> PrepareError {
        let Compilation { spec, own, sources, .. } = compilation;
        let says = |words: &str| failure.diagnostics().is_some_and(|said| said.contains_str(words));
        // These are Clang's words.
        if says("'bits/stdc++.h' file not found") {
            return SetupError::NeedsGcc.into();
        }
        // MinGW sees a letter that the system's code page lacks as a question mark.
        let has_foreign_name =
            sources.units.iter().any(|unit| !unit.file_name().unwrap_or_default().is_ascii());
        if has_foreign_name && says(": Invalid argument") {
            return SetupError::ForeignName.into();
        }
        let is_clash = says("multiple definition") || says("duplicate symbol");
        match &sources.units[..] {
            [_, others @ ..] if is_clash && others.len() > 1 && !spec.graders.is_empty() => {
                SetupError::SeveralVersions(FileList::within(&own.folder, others)).into()
            }
            _ => failure,
        }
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
        let prefix = compilation.sources.toolchain.prefix();
        let folders =
            prefix.iter().flat_map(|prefix| ["lib64", "lib"].map(|name| prefix.join(name)));
        let existing = folders.filter(|folder| folder.is_dir());
        let paths = existing.map(|folder| fill("-Wl,-rpath,{}".as_ref(), &[("{}", folder)]));
        paths.chain(split(crate::os::LARGE_STACK_FOR_GCC)).collect()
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

/// The names that stand before a bracket.
fn called<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.windows(2).filter_map(|pair| match pair {
        [Word(name), Mark("(")] => Some(*name),
        _ => None,
    })
}

/// The folder from which `import` leads to `header`. Only in an `include` folder may a header hide
/// one of the system's, as `math.h` would.
fn folder_for(header: &Path, import: &Import) -> Option<PathBuf> {
    let folder = header.ancestors().nth(Path::new(&import.path).iter().count())?;
    let hides_another =
        || import.is_from_library && Path::new("/usr/include").join(&import.path).exists();
    let is_for_libraries = ["include", "includes", "inc"].iter().any(|name| folder.ends_with(name));
    (header.ends_with(&import.path) && (!hides_another() || is_for_libraries))
        .then(|| folder.to_owned())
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
    let header = PrecompiledHeader::for_source(unit, compiler, context)?;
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
