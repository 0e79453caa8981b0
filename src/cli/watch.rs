//! `gavel run --watch`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use notify::event::{CreateKind, EventKindMask, RemoveKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::run::Run;
use crate::judge::Machine;
use crate::program::{Workshop, anchored, is_code};
use crate::report::Console;
use crate::results::Exit;
use crate::stop::Stop;
use crate::suite::{FileKind, Suite, is_litter, looks_like_case};

/// An editor saves in several steps, and a case is two files.
const SETTLING_TIME: Duration = Duration::from_millis(80);
const TICK: Duration = Duration::from_millis(25);

/// What a run depends on. All paths are absolute.
#[derive(Default)]
struct Interests {
    files: BTreeSet<PathBuf>,
    /// Where a new case may appear, at any depth.
    case_roots: Vec<PathBuf>,
    /// Where one may appear directly.
    case_folders: Vec<PathBuf>,
    /// Where any change counts: a class, or a solution that is a folder.
    program_roots: Vec<PathBuf>,
    /// Where a missing header or module may appear.
    code_folders: BTreeSet<PathBuf>,
    /// What gavel itself writes.
    own: Vec<PathBuf>,
}

pub(super) fn main(run: &Run, interrupt: &Stop) -> Result<Exit> {
    let mut interests = Interests::default();
    let (changed, mut changes) = mpsc::channel();
    // Each watcher lasts until the next is in place, so that no change falls between them.
    let mut watcher = None;
    while !interrupt.is_interrupted() {
        let (started, stop) = (Instant::now(), interrupt.child());
        let suite = match run.targets.suite() {
            Err(error) if watcher.is_none() => return Err(error),
            suite => suite,
        };
        // A settings file that is half typed must not end the watch, so the old interests stay.
        if let Ok(suite) = &suite {
            interests = Interests::of(suite, &stop)?;
        }
        watcher.replace(interests.watch(changed.clone())?);
        std::thread::scope(|scope| {
            let (interests, stop, changes) = (&interests, &stop, &mut changes);
            scope.spawn(move || wait_for_change(changes, interests, stop));
            let outcome = suite.and_then(|suite| run.judge(&suite, started, stop));
            let mut console = Console::stderr();
            if let Err(error) = outcome {
                console.error(&format!("{error:#}"));
            }
            if !stop.is_requested() {
                console.line(console.faint("watching for changes; Ctrl-C ends"));
            }
        });
        if !interrupt.is_interrupted() {
            let mut console = Console::stderr();
            console.line(format!("\n{}", console.bold("a file changed; judging again")));
        }
    }
    Ok(Exit::Interrupted)
}

/// Cancels the run at the first change that matters, and returns once changes have ceased.
fn wait_for_change(
    changes: &mpsc::Receiver<notify::Result<notify::Event>>,
    interests: &Interests,
    stop: &Stop,
) {
    let mut last_change: Option<Instant> = None;
    while !stop.is_interrupted() && last_change.is_none_or(|last| last.elapsed() < SETTLING_TIME) {
        if let Ok(Ok(event)) = changes.recv_timeout(TICK)
            && (event.need_rescan()
                || event.paths.iter().any(|path| interests.include(path, event.kind)))
        {
            stop.cancel();
            last_change = Some(Instant::now());
        }
    }
}

impl Interests {
    fn of(suite: &Suite, stop: &Stop) -> Result<Interests> {
        let real = |path: &Path| path.canonicalize().ok();
        let mut interests = Interests {
            files: suite.settings_files.iter().cloned().collect(),
            ..Interests::default()
        };
        let (folders, archives): (Vec<_>, Vec<_>) =
            suite.roots.iter().filter_map(|root| real(root)).partition(|root| root.is_dir());
        interests.case_roots = folders;
        interests.files.extend(archives);
        let case_files =
            suite.cases.iter().flat_map(|case| case.answer.iter().chain([&case.input]));
        let unmarked = case_files
            .filter(|path| !looks_like_case(path) && suite.project.archive_of(path).is_none());
        interests.files.extend(unmarked.filter_map(|path| anchored(path)));
        interests.case_folders =
            suite.shallow_roots.iter().filter_map(|folder| real(folder)).collect();
        let classes = suite.settings.get(|o| o.solution.solutions.as_deref());
        let programs =
            suite.programs.iter().flat_map(|spec| spec.paths()).chain(classes.map(Path::to_owned));
        for path in programs.filter(|path| suite.project.archive_of(path).is_none()) {
            if path.is_dir() {
                interests.program_roots.extend(real(&path))
            } else {
                interests.files.extend(anchored(&path).into_iter().chain(real(&path)))
            }
        }
        if !suite.programs.is_empty() {
            let Machine { sandbox, cache } = &Machine::new(false)?;
            let workshop = Workshop::new(suite, sandbox, cache, stop);
            let files = suite
                .programs
                .iter()
                .filter_map(|spec| workshop.recipe(spec).ok())
                .flat_map(|recipe| recipe.files);
            for file in files.filter(|file| {
                suite.project.archive_of(file).is_none() && !file.starts_with(sandbox.folder())
            }) {
                interests.code_folders.extend(file.parent().map(Path::to_owned));
                interests.files.extend(real(&file).into_iter().chain([file]));
            }
            interests.own.push(cache.folder().to_owned());
        }
        let written = suite.settings.layers().flat_map(|layer| {
            layer.options.clone().written_paths().map(|path| path.clone()).collect::<Vec<_>>()
        });
        interests.own.extend(
            written.filter(|path| path.file_name().is_some()).filter_map(|path| anchored(&path)),
        );
        Ok(interests)
    }

    /// Folders are watched, not files, because an editor that saves by rename makes a new file.
    fn watch(
        &self,
        changed: mpsc::Sender<notify::Result<notify::Event>>,
    ) -> Result<RecommendedWatcher> {
        // The default events include opening a file, which every run does.
        let kinds = EventKindMask::CREATE
            | EventKindMask::REMOVE
            | EventKindMask::MODIFY_DATA
            | EventKindMask::MODIFY_NAME;
        let mut watcher =
            RecommendedWatcher::new(changed, notify::Config::default().with_event_kinds(kinds))?;
        let roots: BTreeSet<&PathBuf> = self.case_roots.iter().chain(&self.program_roots).collect();
        let parents: BTreeSet<&Path> = self
            .files
            .iter()
            .filter_map(|file| file.parent())
            .chain(self.case_folders.iter().map(PathBuf::as_path))
            .filter(|folder| !roots.iter().any(|root| folder.starts_with(root)))
            .collect();
        let deep = roots.iter().map(|root| (root.as_path(), RecursiveMode::Recursive));
        for (folder, mode) in deep
            .chain(parents.into_iter().map(|folder| (folder, RecursiveMode::NonRecursive)))
            .filter(|(folder, _)| folder.is_dir())
        {
            watcher.watch(folder, mode)?;
        }
        Ok(watcher)
    }

    fn include(&self, path: &Path, kind: EventKind) -> bool {
        let under = |roots: &[PathBuf]| {
            let mut inner = roots.iter().filter_map(|root| path.strip_prefix(root).ok());
            inner.any(|inner| {
                !inner.iter().any(|name| is_litter(name.as_encoded_bytes()) || name == "target")
            })
        };
        let is_new = matches!(
            kind,
            EventKind::Create(_) | EventKind::Modify(notify::event::ModifyKind::Name(_))
        );
        let is_folder = matches!(
            kind,
            EventKind::Create(CreateKind::Folder) | EventKind::Remove(RemoveKind::Folder)
        ) || is_new && path.is_dir();
        let is_setting = ["gavel.toml", "problem.xml"].iter().any(|name| path.ends_with(name))
            || path.extension().is_some_and(|extension| extension == "yaml");
        let is_new_code = is_new
            && is_code(path)
            && path.file_name().is_some_and(|name| !is_litter(name.as_encoded_bytes()));
        let is_case = looks_like_case(path) || is_new && FileKind::of(path) == FileKind::Data;
        let is_kept_output = path.extension().is_some_and(|extension| extension == "output");
        let matters = self.files.contains(path)
            || under(&self.case_roots) && (is_case || is_folder || is_setting || is_new_code)
            || is_case && self.case_folders.iter().any(|folder| path.parent() == Some(folder))
            || self.case_roots.iter().any(|root| path == root.join(".timelimit"))
            || under(&self.program_roots) && (is_folder || is_new_code)
            || is_new_code
                && path.parent().is_some_and(|folder| self.code_folders.contains(folder));
        let is_own = |own: &PathBuf| {
            own.starts_with(path)
                || path.starts_with(own)
                    && (is_folder || is_kept_output || !looks_like_case(path))
                    && !self.files.contains(path)
        };
        matters && !self.own.iter().any(is_own)
    }
}
