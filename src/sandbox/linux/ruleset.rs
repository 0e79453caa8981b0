//! A [`Policy`] as a Landlock ruleset.

use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope,
};

use crate::os::RealPath;
use crate::sandbox::policy::Policy;

/// The newest ABI whose rights we use. Seccomp denies every socket, so later ones add nothing.
const NEWEST_ABI: i32 = 6;
/// From here on, Landlock keeps signals inside the sandbox.
pub(super) const SIGNAL_ABI: i32 = 6;

pub(super) fn ruleset(policy: &Policy, abi: i32, work_dir: &Path) -> io::Result<RulesetCreated> {
    let level = ABI::from(abi.min(NEWEST_ABI));
    let (all, read) = (AccessFs::from_all(level), AccessFs::from_read(level));
    // The crate's default is best effort, which may enforce nothing.
    let mut ruleset =
        Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(all);
    if abi >= SIGNAL_ABI {
        ruleset = ruleset.and_then(|ruleset| ruleset.scope(Scope::from_all(level)));
    }
    let mut ruleset = ruleset.and_then(Ruleset::create).map_err(io::Error::other)?;
    let mut grant = |path: &Path, access: BitFlags<AccessFs>| {
        // What does not exist here needs no rule.
        let Ok(descriptor) = PathFd::new(path) else { return Ok(()) };
        let access = if path.is_dir() { access } else { access & AccessFs::from_file(level) };
        // Nor does a file that was named among folders to list.
        if access.is_empty() {
            return Ok(());
        }
        (&mut ruleset)
            .add_rule(PathBeneath::new(descriptor, access))
            .map(drop)
            .map_err(io::Error::other)
    };
    let write =
        all & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock | AccessFs::IoctlDev);
    policy.readable.iter().try_for_each(|path| grant(path, read))?;
    policy.listable.iter().try_for_each(|path| grant(path, AccessFs::ReadDir.into()))?;
    let always = [work_dir, Path::new("/dev/null")];
    policy
        .writable
        .iter()
        .map(PathBuf::as_path)
        .chain(always)
        .try_for_each(|path| grant(path, write))?;
    Ok(ruleset)
}

/// The running kernel's Landlock ABI; 0 if it has none. `GAVEL_LANDLOCK_ABI` can lower it, to
/// show how an older kernel behaves.
pub(super) fn landlock_abi() -> i32 {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call takes a null pointer and only returns a number.
    let abi = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            std::ptr::null::<u8>(),
            0usize,
            ASK_VERSION,
        )
    };
    let ceiling = std::env::var("GAVEL_LANDLOCK_ABI").ok().and_then(|text| text.parse().ok());
    (abi as i32).min(ceiling.unwrap_or(i32::MAX)).max(0)
}

/// What every program may read: the system's programs and libraries, and of `/etc`, `/dev`,
/// `/proc` and `/sys` only what language runtimes need.
pub fn system_paths() -> Vec<PathBuf> {
    const PATHS: &str = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store \
        /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d /etc/localtime /etc/timezone /etc/os-release \
        /etc/debian_version /etc/crypto-policies \
        /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat \
        /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage";
    // Debian links parts of these runtimes into /etc, under names with a version.
    let is_runtime = |name: &str| {
        ["java", "python", "pypy", "clang"].iter().any(|start| name.starts_with(start))
    };
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings
        .filter(|entry| entry.file_name().to_str().is_some_and(is_runtime))
        .map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = PATHS
        .split(' ')
        .map(PathBuf::from)
        .chain(settings)
        .filter_map(|path| path.real().ok())
        .collect();
    paths.sort();
    paths.dedup_by(|later, earlier| later.starts_with(earlier));
    paths
}
