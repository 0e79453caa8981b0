//! Notices changes in folders. The kernel reports those on a local disk. It is silent about what
//! another machine changes, such as an editor in Windows under WSL2, so shared folders are polled.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use notify::event::{CreateKind, DataChange, EventKindMask, ModifyKind, RemoveKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use walkdir::WalkDir;

use super::watched::Watched;
use crate::os;

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// The pause after a poll is this many times as long as the poll, to leave the judging in peace.
const PAUSE_FACTOR: u32 = 4;
/// Longer than the coarsest clock of a file system, with room for the two machines to disagree.
const RECENT: Duration = Duration::from_secs(10);
const LARGEST_FILE_COMPARED: u64 = 1 << 20;

pub(super) struct Watcher {
    sender: mpsc::Sender<notify::Result<Event>>,
    reported: mpsc::Receiver<notify::Result<Event>>,
    kernel: Option<RecommendedWatcher>,
    polled: Vec<PolledFolder>,
    next_poll: Instant,
}

impl Watcher {
    pub fn new() -> Watcher {
        let (sender, reported) = mpsc::channel();
        Watcher { sender, reported, kernel: None, polled: Vec::new(), next_poll: Instant::now() }
    }

    /// Changes what is watched. A folder that stays watched loses no change meanwhile.
    pub fn follow(&mut self, watched: &Watched) -> Result<()> {
        // The default events include opening a file, which every run does.
        let kinds = EventKindMask::CREATE
            | EventKindMask::REMOVE
            | EventKindMask::MODIFY_DATA
            | EventKindMask::MODIFY_NAME;
        let config = notify::Config::default().with_event_kinds(kinds);
        let mut kernel = RecommendedWatcher::new(self.sender.clone(), config)?;
        let mut earlier = std::mem::take(&mut self.polled);
        for (path, mode) in watched.folders() {
            if os::is_on_shared_file_system(path) {
                let is_same =
                    |folder: &mut PolledFolder| folder.path == path && folder.mode == mode;
                let known = earlier.extract_if(.., is_same).next();
                self.polled.push(known.unwrap_or_else(|| PolledFolder::new(path, mode, watched)));
            } else {
                kernel.watch(path, mode)?;
            }
        }
        self.kernel = Some(kernel);
        Ok(())
    }

    /// The next changes. It waits up to `patience` for one.
    pub fn wait(&mut self, watched: &Watched, patience: Duration) -> Vec<Event> {
        let mut events = Vec::from_iter(self.reported.recv_timeout(patience).into_iter().flatten());
        if Instant::now() >= self.next_poll {
            events.extend(self.poll(watched));
        }
        events
    }

    /// What has changed in the shared folders since the last poll.
    pub fn poll(&mut self, watched: &Watched) -> Vec<Event> {
        let started = Instant::now();
        let events = self.polled.iter_mut().flat_map(|folder| folder.changes(watched)).collect();
        self.next_poll = Instant::now() + SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FACTOR);
        events
    }
}

/// The `PollWatcher` of `notify` would walk through `.git` and `target` too, and it compares the
/// contents of either every file or none. Both take too long over a network.
struct PolledFolder {
    path: PathBuf,
    mode: RecursiveMode,
    entries: BTreeMap<PathBuf, Entry>,
}

#[derive(PartialEq)]
enum Entry {
    Folder,
    File {
        len: u64,
        modified: Option<SystemTime>,
        /// Kept only while another save could leave the length and the time as they are.
        contents: Option<blake3::Hash>,
    },
}

impl PolledFolder {
    fn new(path: &Path, mode: RecursiveMode, watched: &Watched) -> PolledFolder {
        let mut folder = PolledFolder { path: path.to_owned(), mode, entries: BTreeMap::new() };
        folder.entries = folder.scan(watched);
        folder
    }

    fn scan(&self, watched: &Watched) -> BTreeMap<PathBuf, Entry> {
        let depth = if self.mode == RecursiveMode::Recursive { usize::MAX } else { 1 };
        let walk = WalkDir::new(&self.path).follow_links(true).min_depth(1).max_depth(depth);
        let may_matter = |entry: &walkdir::DirEntry| {
            !entry.file_type().is_dir() || watched.looks_into(entry.path())
        };
        let paths = walk.into_iter().filter_entry(may_matter).flatten();
        paths
            .filter_map(|found| Some((found.path().to_owned(), Entry::of(found.path())?)))
            .collect()
    }

    fn changes(&mut self, watched: &Watched) -> Vec<Event> {
        let now = self.scan(watched);
        let mut before = std::mem::replace(&mut self.entries, now);
        let mut events = Vec::new();
        for (path, entry) in &self.entries {
            let kind = match (before.remove(path), entry) {
                (Some(old), _) if old.is_still(entry, path) => continue,
                (_, Entry::Folder) => EventKind::Create(CreateKind::Folder),
                (Some(Entry::File { .. }), _) => {
                    EventKind::Modify(ModifyKind::Data(DataChange::Any))
                }
                _ => EventKind::Create(CreateKind::File),
            };
            events.push(Event::new(kind).add_path(path.clone()));
        }
        for (path, gone) in before {
            let kind = if gone == Entry::Folder { RemoveKind::Folder } else { RemoveKind::File };
            events.push(Event::new(EventKind::Remove(kind)).add_path(path));
        }
        events
    }
}

impl Entry {
    fn of(path: &Path) -> Option<Entry> {
        let file = path.metadata().ok()?;
        if file.is_dir() {
            return Some(Entry::Folder);
        }
        let modified = file.modified().ok();
        let is_small = file.is_file() && file.len() <= LARGEST_FILE_COMPARED;
        let needs_contents = is_small && modified.is_some_and(may_hide_a_save);
        let contents = needs_contents.then(|| hash_of(path)).flatten();
        Some(Entry::File { len: file.len(), modified, contents })
    }

    fn is_still(&self, now: &Entry, path: &Path) -> bool {
        let Entry::File { len, modified, contents } = *self else { return self == now };
        let Entry::File { len: new_len, modified: new_time, contents: new_contents } = *now else {
            return false;
        };
        if (len, modified) != (new_len, new_time) {
            return false;
        }
        // A file that has ceased to be recent is compared one last time.
        contents.is_none() || contents == new_contents.or_else(|| hash_of(path))
    }
}

/// Some file systems keep whole seconds, so a second save may get the time of the first.
fn may_hide_a_save(modified: SystemTime) -> bool {
    let since_epoch = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let age = modified.elapsed().unwrap_or_else(|ahead| ahead.duration());
    since_epoch.subsec_nanos() == 0 && age < RECENT
}

fn hash_of(path: &Path) -> Option<blake3::Hash> {
    fs::read(path).ok().map(|contents| blake3::hash(&contents))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_saves_in_one_second_are_seen_where_times_are_whole_seconds() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.c");
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap();
        let second = SystemTime::UNIX_EPOCH + Duration::from_secs(now.as_secs());
        let save = |text: &str| {
            fs::write(&path, text).unwrap();
            fs::File::open(&path).unwrap().set_modified(second).unwrap();
        };
        let watched = Watched::default();
        let mut polled = PolledFolder::new(folder.path(), RecursiveMode::NonRecursive, &watched);
        let mut changes =
            || polled.changes(&watched).iter().map(|event| event.kind).collect::<Vec<_>>();
        save("1");
        assert_eq!(changes(), [EventKind::Create(CreateKind::File)]);
        save("2");
        assert_eq!(changes(), [EventKind::Modify(ModifyKind::Data(DataChange::Any))]);
        assert_eq!(changes(), []);
        fs::remove_file(&path).unwrap();
        assert_eq!(changes(), [EventKind::Remove(RemoveKind::File)]);
    }
}
