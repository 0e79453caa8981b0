//! A [`View`] as a private mount namespace. Many kernels and containers do not allow one.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_bind_recursive, mount_change};
use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use crate::sandbox::view::{Cover, View};

/// After a failure, this process is in an unknown state, and must end.
pub(super) fn enter(view: &View) -> io::Result<()> {
    let work_dir = std::env::current_dir()?;
    if unshare(UnshareFlags::NEWNS).is_err() {
        let user = geteuid().as_raw();
        let group = getegid().as_raw();
        unshare(UnshareFlags::NEWUSER | UnshareFlags::NEWNS)?;
        // In this order; see user_namespaces(7).
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    // Without this, the mounts could spread to the rest of the machine.
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    view.covers.iter().try_for_each(put_on)?;
    std::env::set_current_dir(work_dir)
}

fn unshare(flags: UnshareFlags) -> io::Result<()> {
    // SAFETY: only unsharing the descriptor table is unsafe, and no caller asks for that.
    Ok(unsafe { unshare_unsafe(flags) }?)
}

fn put_on(cover: &Cover) -> io::Result<()> {
    let folder = Path::new(&cover.folder);
    // What has been removed since needs no cover.
    let Ok(handle) = File::open(folder) else { return Ok(()) };
    mount("none", folder, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, c"mode=700")?;
    // The descriptor still leads to what lies under the new mount.
    let covered = PathBuf::from(format!("/proc/self/fd/{}", handle.as_raw_fd()));
    for name in &cover.kept {
        let source = covered.join(name);
        let target = folder.join(name);
        match source.symlink_metadata() {
            Err(_) => continue,
            Ok(entry) if entry.is_symlink() => {
                std::os::unix::fs::symlink(fs::read_link(source)?, target)?;
                continue;
            }
            Ok(entry) if entry.is_dir() => fs::create_dir(&target)?,
            Ok(_) => fs::write(&target, "")?,
        }
        mount_bind_recursive(&source, &target)?;
    }
    Ok(())
}
