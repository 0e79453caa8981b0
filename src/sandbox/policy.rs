//! What a program may read and write, as a Landlock ruleset.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope,
};
use serde::{Deserialize, Serialize};

/// The newest ABI whose rights we use. Seccomp denies every socket, so later ones add nothing.
const NEWEST_ABI: i32 = 6;
/// From here on, Landlock keeps signals inside the sandbox.
pub(super) const SIGNAL_ABI: i32 = 6;

/// Which seccomp filter a launcher installs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    Run,
    /// Compilers and linkers insist on calls that programs are denied.
    Build,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    /// Lets a launcher keep the ruleset from job to job.
    pub(super) id: u64,
    #[serde(with = "any_paths")]
    pub readable: Vec<PathBuf>,
    /// Folders whose names can be listed, but whose files cannot be read.
    #[serde(with = "any_paths")]
    pub listable: Vec<PathBuf>,
    /// Beside the working folder.
    #[serde(with = "any_paths")]
    pub writable: Vec<PathBuf>,
    /// Sanitizers and the JVM read their own entry in `/proc`. Granting it slows each start.
    pub reads_own_entry: bool,
}

impl Policy {
    pub fn new(readable: Vec<PathBuf>, listable: Vec<PathBuf>, writable: Vec<PathBuf>) -> Policy {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Policy {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            readable,
            listable,
            writable,
            reads_own_entry: true,
        }
    }

    pub(super) fn ruleset(&self, abi: i32, work_dir: &Path) -> io::Result<RulesetCreated> {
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
            (&mut ruleset)
                .add_rule(PathBeneath::new(descriptor, access))
                .map(drop)
                .map_err(io::Error::other)
        };
        let write = all
            & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock | AccessFs::IoctlDev);
        self.readable.iter().try_for_each(|path| grant(path, read))?;
        self.listable.iter().try_for_each(|path| grant(path, AccessFs::ReadDir.into()))?;
        let always = [work_dir, Path::new("/dev/null")];
        self.writable
            .iter()
            .map(PathBuf::as_path)
            .chain(always)
            .try_for_each(|path| grant(path, write))?;
        Ok(ruleset)
    }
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
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    paths.sort();
    paths.dedup_by(|later, earlier| later.starts_with(earlier));
    paths
}

/// Serde's own `PathBuf` refuses names that are not UTF-8.
mod any_paths {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(paths.iter().map(|path| path.as_os_str()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<PathBuf>, D::Error> {
        Ok(Vec::<OsString>::deserialize(deserializer)?.into_iter().map(PathBuf::from).collect())
    }
}
