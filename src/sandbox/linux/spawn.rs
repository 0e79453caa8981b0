//! Starts one program: a vfork, a flat list of steps, and an exec.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use landlock::{AccessFs, PathBeneath, PathFd, RulesetCreated, RulesetCreatedAttr, RulesetStatus};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, setrlimit};

use super::filter;
use crate::sandbox::job::{Job, Limits};

const CHILD_STACK: usize = 256 << 10;
/// What runtimes and sanitizers read about their own process.
const HARMLESS_OWN_FILES: [&str; 6] = [
    "/proc/self/maps",
    "/proc/self/stat",
    "/proc/self/statm",
    "/proc/self/status",
    "/proc/self/cmdline",
    "/proc/self/environ",
];

pub(super) struct Child {
    /// Also the id of its process group.
    pub pid: Pid,
    /// Readable once the main process has ended.
    pub pidfd: OwnedFd,
}

pub(super) struct Spawn<'a> {
    pub job: &'a Job,
    /// These become descriptors 0, 1, 2 and so on.
    pub descriptors: &'a [BorrowedFd<'a>],
    pub ruleset: Option<&'a RulesetCreated>,
    pub reads_own_entry: bool,
    pub hides_mounts: bool,
    pub needs_signal_filter: bool,

    pub cores: &'a rustix::thread::CpuSet,
}

struct Shared<'a> {
    spawn: &'a Spawn<'a>,
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    error: Option<io::Error>,
}

impl Spawn<'_> {
    pub fn start(&self) -> io::Result<Child> {
        // A program that gavel has just written is busy while another thread's child, forked at
        // that moment, still holds the descriptor.
        for _ in 0..100 {
            match self.try_start() {
                Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                    std::thread::sleep(Duration::from_millis(5))
                }
                outcome => return outcome,
            }
        }
        self.try_start()
    }

    fn try_start(&self) -> io::Result<Child> {
        let argv =
            Vec::from_iter(self.job.argv.iter().map(|argument| c_string(argument.as_bytes())));
        // The hook of C and C++ looks for its request last.
        let is_replaced = |name| self.job.warm.as_ref().is_some_and(|(request, _)| request == name);
        let variables = self.job.environment.iter().filter(|(name, _)| !is_replaced(name));
        let variables = variables.chain(&self.job.warm);
        let variables =
            Vec::from_iter(variables.map(|(name, value)| {
                c_string(&[name.as_bytes(), b"=", value.as_bytes()].concat())
            }));
        let arguments = null_terminated(&argv);
        let environment = null_terminated(&variables);
        let mut shared = Shared { spawn: self, arguments, environment, error: None };
        let mut stack = std::mem::MaybeUninit::<[u128; CHILD_STACK / 16]>::uninit();
        let mut pidfd: c_int = -1;
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PIDFD | libc::SIGCHLD;
        // SAFETY: the child runs on its own aligned stack. It shares our memory, but the launcher
        // has one thread and is suspended until the child execs or exits, so nothing races, and
        // the child may even allocate.
        let pid = unsafe {
            libc::clone(
                in_child,
                stack.as_mut_ptr().add(1).cast(),
                flags,
                (&raw mut shared).cast(),
                &raw mut pidfd,
            )
        };
        let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
        // SAFETY: the kernel has just made this descriptor for us.
        let pidfd = unsafe { OwnedFd::from_raw_fd(pidfd) };
        if let Some(error) = shared.error {
            rustix::process::waitpid(Some(pid), rustix::process::WaitOptions::empty())?;
            return Err(error);
        }
        Ok(Child { pid, pidfd })
    }

    fn prepare(&self) -> io::Result<()> {
        filter::call_with_key(libc::SYS_setpgid, 0, 0)?;
        // If the launcher is killed too, the program must not run on.
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if self.job.warm.is_some() {
            // It must see what its forks leave behind. This survives exec.
            rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        }
        // The launcher may be held to one core.
        let chosen = self.job.core.map(|core| super::system::core_set(&[core]));
        _ = rustix::thread::sched_setaffinity(None, chosen.as_ref().unwrap_or(self.cores));
        if let Some(folder) = &self.job.current_dir {
            rustix::process::chdir(folder)?;
        }
        self.set_limits()?;
        self.confine()?;
        self.install_descriptors()
    }

    /// Memory has no rlimit: one would break runtimes that reserve far more than they touch.
    fn set_limits(&self) -> io::Result<()> {
        let limits = &self.job.limits;
        // The hard limit stays, because solutions often raise their own stack limit.
        let hard = getrlimit(Resource::Stack).maximum;
        let stack = limits.stack.bytes().min(hard.unwrap_or(u64::MAX));
        setrlimit(Resource::Stack, Rlimit { current: Some(stack), maximum: hard })?;
        // One byte more than is allowed shows that the limit was passed.
        lower(Resource::Fsize, limits.disk.bytes() + 1)
    }

    fn confine(&self) -> io::Result<()> {
        let Some(ruleset) = self.ruleset else { return Ok(()) };
        let mut ruleset = ruleset.try_clone()?;
        if self.reads_own_entry {
            // Only the child can name its own entry.
            let mut grant = |path: &str, access: AccessFs| {
                let Ok(entry) = PathFd::new(path) else { return Ok(()) };
                (&mut ruleset)
                    .add_rule(PathBeneath::new(entry, access))
                    .map(drop)
                    .map_err(io::Error::other)
            };
            grant("/proc/self", AccessFs::ReadDir)?;
            let files = if self.hides_mounts { &HARMLESS_OWN_FILES[..] } else { &["/proc/self"] };
            files.iter().try_for_each(|file| grant(file, AccessFs::ReadFile))?;
        }
        if ruleset.restrict_self().map_err(io::Error::other)?.ruleset
            != RulesetStatus::FullyEnforced
        {
            return Err(io::Error::other("Landlock was not enforced"));
        }
        if self.needs_signal_filter {
            filter::confine_signals(rustix::process::getpid().as_raw_pid())?;
        }
        Ok(())
    }

    fn install_descriptors(&self) -> io::Result<()> {
        self.descriptors.iter().zip(0..).try_for_each(|(descriptor, number)| {
            // SAFETY: the child has its own descriptor table, and uses none of it after this. The
            // launcher keeps 0 to 3 occupied, so no source is overwritten before it is copied.
            succeeded(unsafe { libc::dup2(descriptor.as_raw_fd(), number) })
        })
    }
}

/// A settings file can hold a NUL, and the kernel would stop there too.
fn c_string(bytes: &[u8]) -> CString {
    CString::new(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

fn null_terminated(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

extern "C" fn in_child(shared: *mut c_void) -> c_int {
    // SAFETY: `try_start` passed this pointer, and does not touch it until we have gone.
    let shared = unsafe { &mut *shared.cast::<Shared>() };
    let outcome = shared.spawn.prepare().and_then(|()| {
        // SAFETY: the default action needs no handler. Both lists are null-terminated and their
        // strings outlive the call. `execvpe` also hands a script without `#!` to the shell.
        succeeded(unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::execvpe(
                shared.arguments[0],
                shared.arguments.as_ptr(),
                shared.environment.as_ptr(),
            )
        })
    });
    shared.error = outcome.err();
    127
}

/// Limits that are the same for every program, set once in the launcher.
pub(super) fn set_shared_limits() -> io::Result<()> {
    // A soft `ulimit` that gavel inherited must not hold programs below their limits.
    [Resource::As, Resource::Data, Resource::Cpu, Resource::Nproc]
        .into_iter()
        .try_for_each(crate::sandbox::system::lift_soft_limit)?;
    lower(Resource::Core, 0)?;
    lower(Resource::Nofile, Limits::OPEN_FILES)
}

fn lower(resource: Resource, value: u64) -> io::Result<()> {
    let value = Some(value.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    Ok(setrlimit(resource, Rlimit { current: value, maximum: value })?)
}

fn succeeded(result: c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Sends SIGKILL to a process, or to a group if `target` is negative.
pub(super) fn kill(target: i32) {
    send(target, libc::SIGKILL);
}

pub(super) fn send(target: i32, signal: c_int) {
    _ = filter::call_with_key(libc::SYS_kill, target, signal);
}
