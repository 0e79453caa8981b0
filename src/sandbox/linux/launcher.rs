//! Gavel's side of a launcher.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::DumpableBehavior;
use rustix::thread::CpuSet;
use tempfile::TempDir;

use super::channel::{self, JobReply, Request};
use super::ruleset::landlock_abi;

use super::system::{core_set, memory_file};
use crate::os;
use crate::sandbox::job::{Finished, Job, Stderr};
use crate::sandbox::pair::Source;
use crate::sandbox::policy::{Policy, Profile};
use crate::sandbox::system::allow_many_files;
use crate::sandbox::view::View;
use crate::sandbox::{LAUNCHER_NAME, SandboxError, WorkDir};
use crate::stop::Stop;
use crate::text::Blob;

/// How soon a waiting worker notices Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(25);

/// Whether programs are confined, and the private folder that holds their working folders.
pub struct Sandbox {
    abi: Option<i32>,
    folder: TempDir,
    /// The cores that gavel may use.
    cores: Vec<usize>,
    /// Turns false once the kernel has refused a private mount namespace.
    can_cover: AtomicBool,
}

impl Sandbox {
    pub fn new(confined: bool) -> Result<Sandbox, SandboxError> {
        let abi = confined.then(landlock_abi);
        if abi == Some(0) {
            return Err(SandboxError::Unsupported);
        }
        let usable = rustix::thread::sched_getaffinity(None).unwrap_or_default();
        let cores = (0..CpuSet::MAX_CPU).filter(|&core| usable.is_set(core)).collect();
        let folder = os::private_temp_folder().map_err(SandboxError::NoFolder)?;
        Ok(Sandbox { abi, cores, folder, can_cover: true.into() })
    }

    /// Changes gavel's own process so that it can run programs safely. Call it before any runs.
    pub fn prepare_process(&self) -> io::Result<()> {
        if self.is_confined() {
            // Other processes of this user must not read the answers out of our memory.
            rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        }
        allow_many_files();
        Ok(())
    }

    pub fn is_confined(&self) -> bool {
        self.abi.is_some()
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// With a worker for each core, keeps the calling one and its launchers on a core of their own.
    /// They take turns, so waking one on another core only leaves this one idle. Each program
    /// gets all cores back.
    pub fn pin_worker(&self, worker: usize, workers: usize) {
        if workers == self.cores.len() {
            _ = rustix::thread::sched_setaffinity(None, &core_set(&self.cores[worker..=worker]));
        }
    }

    /// Where the kernel allows no `view`, programs are confined without it.
    pub fn launcher(&self, profile: Profile, view: Option<&View>) -> io::Result<Launcher> {
        let has_covers = view.is_some_and(|view| !view.covers.is_empty());
        if has_covers && self.can_cover.load(Ordering::Relaxed) {
            let launcher = self.start_launcher(profile, view.cloned())?;
            if channel::receive::<bool>(&launcher.socket).is_ok() {
                return launcher.ready_with(view);
            }
            self.can_cover.store(false, Ordering::Relaxed);
        }
        self.start_launcher(profile, view.map(|_| View::default()))?.ready_with(view)
    }

    fn start_launcher(&self, profile: Profile, view: Option<View>) -> io::Result<Launcher> {
        let work_dir = WorkDir::new_in(self.folder())?;
        let (socket, theirs) = UnixStream::pair()?;

        let process = Command::new("/proc/self/exe")
            .arg0(LAUNCHER_NAME)
            .env_clear()
            .envs(std::env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)))
            .current_dir(work_dir.path())
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        channel::send(
            &socket,
            &Request::Hello { profile, abi: self.abi, cores: self.cores.clone(), view },
            &[],
        )?;
        Ok(Launcher {
            socket,
            process,
            work_dir,
            is_dirty: false,
            is_busy: false,
            policies: Vec::new(),
            stderr_log: None,
            view: None,
        })
    }
}

/// Runs one program at a time in its working folder.
pub struct Launcher {
    socket: UnixStream,
    process: Child,
    work_dir: WorkDir,
    is_dirty: bool,
    is_busy: bool,
    policies: Vec<u64>,
    /// That of the running job.
    stderr_log: Option<File>,
    /// What was asked for.
    view: Option<View>,
}

impl Launcher {
    fn ready_with(mut self, view: Option<&View>) -> io::Result<Launcher> {
        self.socket.set_read_timeout(Some(PATIENCE))?;
        self.view = view.cloned();
        Ok(self)
    }

    pub fn view(&self) -> Option<&View> {
        self.view.as_ref()
    }

    /// Empties the working folder. Call it before each job.
    pub fn reset(&mut self) -> io::Result<&WorkDir> {
        if std::mem::take(&mut self.is_dirty) {
            self.work_dir.clear()?;
        }
        Ok(&self.work_dir)
    }

    /// The working folder as it is, to put files in or take them out.
    pub fn work_dir(&mut self) -> &WorkDir {
        self.is_dirty = true;
        &self.work_dir
    }

    pub fn path(&self) -> &Path {
        self.work_dir.path()
    }

    /// False once it has died or been left with a job, and must be replaced.
    pub fn is_ready(&self) -> bool {
        !self.is_busy
    }

    /// `stdio` is standard input and output, and standard error if that is given.
    pub(in crate::sandbox) fn start(
        &mut self,
        job: Job,
        policy: Option<&Policy>,
        stdio: &[BorrowedFd],
    ) -> io::Result<()> {
        self.is_busy = true;
        if let Some(policy) = policy.filter(|policy| !self.policies.contains(&policy.id)) {
            channel::send(&self.socket, &Request::Learn(policy.clone()), &[])?;
            self.policies.push(policy.id);
        }
        self.stderr_log = (job.stderr == Stderr::Logged).then(memory_file).transpose()?;
        let mut descriptors = stdio.to_vec();
        descriptors.extend(self.stderr_log.as_ref().map(File::as_fd));
        channel::send(
            &self.socket,
            &Request::Run { job, policy: policy.map(|policy| policy.id) },
            &descriptors,
        )
    }

    pub(in crate::sandbox) fn cancel(&self) -> io::Result<()> {
        channel::send(&self.socket, &Request::Cancel, &[])
    }

    /// Cancels the job once it has read all that it was sent and waits for more.
    pub(in crate::sandbox) fn stop_when_idle(&self, patience: Duration) -> io::Result<()> {
        channel::send(&self.socket, &Request::StopWhenIdle(patience), &[])
    }

    pub(in crate::sandbox) fn wait(&mut self, stop: &Stop) -> io::Result<Finished> {
        let reply: JobReply = loop {
            match channel::receive(&self.socket) {
                Ok((reply, _)) => break reply,
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => {
                    return Err(io::Error::other(format!("its launcher was ended ({error})")));
                }
                Err(_) if stop.is_requested() => self.cancel()?,
                Err(_) => {}
            }
        };
        self.is_busy = false;
        self.is_dirty |= reply.as_ref().map_or(true, |finished| finished.left_files);
        let log = self.stderr_log.take().and_then(|log| Blob::from_file(log).ok());
        Ok(Finished { stderr_log: log.map(Arc::new), ..reply.map_err(io::Error::other)? })
    }
}

/// Returns which of the two are ready, within a moment.
pub fn wait_for_either(sources: [Source; 2]) -> io::Result<[bool; 2]> {
    const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
    let mut waiting = sources.map(|source| match source {
        Source::Job(launcher) => PollFd::new(&launcher.socket, PollFlags::IN),
        Source::Pipe(pipe) => PollFd::new(pipe, PollFlags::IN),
    });
    rustix::io::retry_on_intr(|| poll(&mut waiting, Some(&TICK)))?;
    Ok(waiting.map(|source| !source.revents().is_empty()))
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // A running job takes the first request for a cancellation.
        if self.is_busy {
            _ = self.cancel();
        }
        _ = channel::send(&self.socket, &Request::Quit, &[]);
        _ = self.process.wait();
        _ = self.work_dir.clear();
    }
}
