//! File systems that another machine serves, such as `/mnt/c` in WSL2.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use rustix::fs::{Dev, Mode, OFlags};

/// FUSE has many types, such as `fuse.sshfs`. Only the part before the dot is listed.
const SHARED_TYPES: &str =
    "9p afs ceph cifs drvfs fuse lustre nfs nfs4 prl_fs smb3 vboxsf virtiofs";

/// The devices of the mounts that have one of `types`.
///
/// `statfs` cannot tell: on 9p it gives the type that the server names, such as that of its disk.
fn devices_of(types: &str) -> Vec<Dev> {
    let mounts = std::fs::read("/proc/self/mountinfo").unwrap_or_default();
    let mounts = String::from_utf8_lossy(&mounts);
    let wanted = |(_, kind): &(Dev, &str)| types.split(' ').any(|listed| listed == *kind);
    mounts.lines().filter_map(device_and_type).filter(wanted).map(|(device, _)| device).collect()
}

/// Reads a line such as `36 25 0:41 / /mnt/c rw shared:1 - 9p drvfs rw`.
fn device_and_type(mount: &str) -> Option<(Dev, &str)> {
    let (major, minor) = mount.split(' ').nth(2)?.split_once(':')?;
    let device = rustix::fs::makedev(major.parse().ok()?, minor.parse().ok()?);
    let (_, source) = mount.split_once(" - ")?;
    Some((device, source.split([' ', '.']).next()?))
}

fn is_on(devices: &[Dev], path: &Path) -> bool {
    rustix::fs::stat(path).is_ok_and(|file| devices.contains(&file.st_dev))
}

/// Whether `path` can be changed from another machine, which this kernel is not told about.
pub fn is_on_shared_file_system(path: &Path) -> bool {
    is_on(&devices_of(SHARED_TYPES), path)
}

/// While this lasts, the kernel knows a path as one and the same file.
///
/// A Landlock rule belongs to an inode. Without its cache, 9p makes a new inode each time that it
/// looks a path up, and no rule matches that one. It does not look up a path that is held open.
#[derive(Clone, Debug)]
pub struct PinnedPath {
    _descriptor: Arc<OwnedFd>,
}

#[cfg(target_os = "linux")]
const ONLY_THE_PATH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const ONLY_THE_PATH: OFlags = OFlags::RDONLY;

/// Many programs are granted the same paths, so they share one descriptor for each.
static PINNED: Mutex<BTreeMap<PathBuf, Weak<OwnedFd>>> = Mutex::new(BTreeMap::new());

static DEVICES_WITH_9P: LazyLock<Vec<Dev>> = LazyLock::new(|| devices_of("9p"));

impl PinnedPath {
    /// `None` if the path needs no pin, or cannot be opened.
    pub fn new(path: &Path) -> Option<PinnedPath> {
        if DEVICES_WITH_9P.is_empty() {
            return None;
        }
        let mut pinned = PINNED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(descriptor) = pinned.get(path).and_then(Weak::upgrade) {
            return Some(PinnedPath { _descriptor: descriptor });
        }
        if !is_on(&DEVICES_WITH_9P, path) {
            return None;
        }
        let opened = rustix::fs::open(path, ONLY_THE_PATH | OFlags::CLOEXEC, Mode::empty());
        let descriptor = Arc::new(opened.ok()?);
        pinned.insert(path.to_owned(), Arc::downgrade(&descriptor));
        Some(PinnedPath { _descriptor: descriptor })
    }
}
