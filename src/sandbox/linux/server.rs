//! The launcher process.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use landlock::RulesetCreated;
use rustix::process::{DumpableBehavior, getpid};
use rustix::thread::{CapabilitySet, CapabilitySets, CpuSet};

use super::channel::{JobReply, Request};
use super::guard::Guard;
use super::ruleset::{SIGNAL_ABI, ruleset};
use super::spawn::{self, Child, Spawn};
use super::system::is_empty;
use super::warm::WarmParent;
use super::watch::{ProcessGroup, Watch};
use super::{channel, filter, namespace};
use crate::sandbox::job::{Finished, Job, Limit, Stderr};
use crate::sandbox::policy::{Policy, Profile};
use crate::sandbox::work_dir::WorkDir;

/// A start may add a rule for its own `/proc` entry, so a ruleset is rebuilt now and then.
const STARTS_OF_A_RULESET: u32 = 32;

struct Server {
    gavel: UnixStream,
    work_dir: WorkDir,
    /// The same, held open.
    work_folder: File,
    /// `None` without the sandbox; `Err` if it could not be set up.
    abi: Option<Result<i32, String>>,
    /// `None` without the sandbox, or where no guard can be had.
    guard: Option<Guard>,
    cores: CpuSet,
    /// The list of mounts may name the folders of the cases.
    hides_mounts: bool,
    /// An empty file that cannot change: the standard input and output of a warm parent.
    stand_in: File,
    policies: Vec<KnownPolicy>,
    warm_parent: Option<WarmParent>,
    /// The policies of the programs whose hook did not answer.
    always_cold: Vec<Option<u64>>,
}

struct KnownPolicy {
    policy: Policy,
    ruleset: Option<RulesetCreated>,
    starts: u32,
}

/// Serves gavel, on standard input, until it hangs up.
pub fn serve() -> io::Result<()> {
    let mut server = Server::start()?;
    let gavel_lives = server.serve();
    server.warm_parent.take().into_iter().for_each(WarmParent::end);
    // If gavel was killed, nobody else will remove the folder that holds all working folders.
    match server.work_dir.path().parent() {
        Some(shared) if !gavel_lives => {
            fs::remove_dir_all(server.work_dir.path()).and(fs::remove_dir_all(shared))
        }
        _ => Ok(()),
    }
}

impl Server {
    fn start() -> io::Result<Server> {
        close_inherited_descriptors()?;
        // Ctrl-C is for gavel, and a program must have no terminal to write to.
        rustix::process::setsid()?;
        rustix::process::set_child_subreaper(Some(getpid()))?;

        spawn::set_shared_limits()?;
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGCHLD, libc::SIGXFSZ] {
            // SAFETY: the default action needs no handler. An ignored signal would be inherited.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        // Only gavel starts a launcher, over a socket. Anything else must not get as far as tidying
        // up.
        let gavel = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        let Request::Hello { profile, abi, cores, view } = channel::receive(&gavel)?.0 else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        if let Some(view) = view.as_ref().filter(|view| !view.covers.is_empty()) {
            namespace::enter(view)?;
            channel::send(&gavel, &true, &[])?;
        }
        // Once we are not dumpable, only root could open this.
        let peak_memory = File::options().write(true).open("/proc/self/clear_refs");
        rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        let mut server = Server {
            gavel,
            hides_mounts: view.is_some(),
            work_dir: WorkDir::at(std::env::current_dir()?),
            work_folder: File::open(".")?,
            abi: None,
            guard: None,
            cores: super::system::core_set(&cores),
            stand_in: super::system::sealed_file(&crate::text::Blob::default())?,
            policies: Vec::new(),
            warm_parent: None,
            always_cold: Vec::new(),
        };
        let refusal = |error| format!("the sandbox cannot be set up ({error}); see --no-sandbox");
        server.abi = abi.map(|abi| server.confine(profile, abi).map(|()| abi).map_err(refusal));
        _ = peak_memory.and_then(shed_memory);
        Ok(server)
    }

    /// Returns whether gavel said goodbye.
    fn serve(&mut self) -> bool {
        while let Ok((request, descriptors)) = channel::receive(&self.gavel) {
            match request {
                Request::Learn(policy) => {
                    self.policies.push(KnownPolicy { policy, ruleset: None, starts: 0 })
                }
                Request::Run { job, policy } => {
                    let reply: JobReply =
                        self.run(job, policy, descriptors).map_err(|error| error.to_string());
                    _ = channel::send(&self.gavel, &reply, &[]);
                }
                // A cancellation has done its work, or came after the job had ended.
                Request::Cancel | Request::StopWhenIdle(_) | Request::Hello { .. } => {}
                Request::Quit => return true,
            }
        }
        false
    }

    fn confine(&mut self, profile: Profile, abi: i32) -> io::Result<()> {
        // With no_new_privs, which the filter sets, exec cannot give root these back.
        let none = CapabilitySet::empty();
        rustix::thread::set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?;
        filter::install(profile)?;
        self.guard = Guard::install(abi < SIGNAL_ABI).ok();
        if self.guard.is_none() {
            filter::ignore_scheduling_by_id()?;
        }
        Ok(())
    }

    fn run(
        &mut self,
        job: Job,
        policy: Option<u64>,
        descriptors: Vec<OwnedFd>,
    ) -> io::Result<Finished> {
        let mut files = descriptors.into_iter().map(File::from);
        let mut next_file = || files.next().ok_or_else(|| io::Error::other("too many open files"));
        let stdin = next_file()?;
        let stdout = next_file()?;
        let log = (job.stderr == Stderr::Logged).then(&mut next_file).transpose()?;
        let given = (job.stderr == Stderr::Given).then(&mut next_file).transpose()?;
        // Our own writing end stays open, so the pipe never reports an end and needs no care.
        let (stderr_reader, stderr) = io::pipe()?;
        let stdio = [
            stdin.as_fd(),
            stdout.as_fd(),
            if job.stderr == Stderr::Joined {
                stdout.as_fd()
            } else {
                given.as_ref().map_or(stderr.as_fd(), File::as_fd)
            },
        ];
        let limits = job.limits;
        let mut finished = if let Some(parent) = self.warm_parent(&job, policy)? {
            let mut watch = Watch::start(
                limits,
                &self.work_dir,
                Some(&stdout),
                stderr_reader,
                self.guard.as_ref(),
            );
            watch.stderr_log = log;
            self.warm_parent = parent.run(&stdio, &mut watch, &self.gavel)?;
            Finished { was_warm: true, ..watch.finish()? }
        } else {
            let job = Job { warm: None, ..job };
            let started = std::time::Instant::now();
            let child = self.spawn(&job, policy, &stdio)?;
            let before_watch = started.elapsed();
            let group = ProcessGroup { leader: child.pid, is_warm: false };
            let stdout = (!job.is_piped).then_some(stdout);
            let mut watch = Watch::start(
                limits,
                &self.work_dir,
                stdout.as_ref(),
                stderr_reader,
                self.guard.as_ref(),
            );
            watch.stderr_log = log;
            let watched = watch.until(group, child.pidfd.as_fd(), &self.gavel);
            watch.end(group);
            if self.abi.is_none() {
                watch.end_strays();
            }
            watch.finished.wall += before_watch;
            watched.and(watch.finish())?
        };
        finished.left_files = !is_empty(&self.work_folder)?;
        if finished.left_files
            && finished.stopped_by.is_none()
            && self.work_dir.is_over(limits.disk, 0)
        {
            finished.stopped_by = Some(Limit::Disk);
        }
        Ok(finished)
    }

    /// The parent to fork `job` from, if it asks for one and can have one.
    fn warm_parent(&mut self, job: &Job, policy: Option<u64>) -> io::Result<Option<WarmParent>> {
        // It shares the working folder, so it must never meet another program there.
        let is_other = |parent: &mut WarmParent| {
            parent.policy != policy || job.warm.is_some() && parent.job != *job
        };
        self.warm_parent.take_if(is_other).into_iter().for_each(WarmParent::end);
        // The signal filter would know the parent's id, and not the fork's.
        if job.warm.is_none() || self.needs_signal_filter() || self.always_cold.contains(&policy) {
            return Ok(None);
        }
        if let Some(parent) = self.warm_parent.take() {
            return Ok(Some(parent));
        }
        let parent = self.start_warm_parent(job, policy)?;
        if parent.is_none() {
            self.always_cold.push(policy);
        }
        Ok(parent)
    }

    /// It gets no case, so a program that runs on past its hook has had no first try.
    fn start_warm_parent(
        &mut self,
        job: &Job,
        policy: Option<u64>,
    ) -> io::Result<Option<WarmParent>> {
        // Python looks at its descriptors as it starts, so these are of the same kinds as a case's.
        let stand_in = self.stand_in.try_clone()?;
        let (stderr_reader, stderr) = io::pipe()?;
        let (socket, theirs) = UnixStream::pair()?;
        let child = self.spawn(
            job,
            policy,
            &[stand_in.as_fd(), stand_in.as_fd(), stderr.as_fd(), theirs.as_fd()],
        )?;
        drop(theirs);
        let mut watch =
            Watch::start(job.limits, &self.work_dir, None, stderr_reader, self.guard.as_ref());
        WarmParent::new(policy, job.clone(), child, socket)
            .wait_until_ready(&mut watch, &self.gavel)
    }

    fn needs_signal_filter(&self) -> bool {
        matches!(self.abi, Some(Ok(..SIGNAL_ABI))) && self.guard.is_none()
    }

    fn spawn(
        &mut self,
        job: &Job,
        policy: Option<u64>,
        descriptors: &[BorrowedFd],
    ) -> io::Result<Child> {
        let mut spawn = Spawn {
            job,
            descriptors,
            ruleset: None,
            reads_own_entry: false,
            hides_mounts: self.hides_mounts,
            needs_signal_filter: self.needs_signal_filter(),

            cores: &self.cores,
        };
        if let Some(abi) = self.abi.clone().transpose().map_err(io::Error::other)? {
            let at = self.policies.iter().position(|known| Some(known.policy.id) == policy);
            let at = at.ok_or_else(|| io::Error::other("the launcher was given no policy"))?;
            // The latest come first, and only they keep a descriptor.
            self.policies[..=at].rotate_right(1);
            self.policies.iter_mut().skip(8).take(1).for_each(|known| known.ruleset = None);
            let known = &mut self.policies[0];
            spawn.reads_own_entry = known.policy.reads_own_entry;
            known.starts += u32::from(spawn.reads_own_entry);
            // A large ruleset is slow to make, and a few more rules matter less to it.
            let most_starts = STARTS_OF_A_RULESET.max(known.policy.readable.len() as u32 / 8);
            if known.ruleset.is_none() || known.starts > most_starts {
                known.starts = 0;
                known.ruleset = Some(ruleset(&known.policy, abi, self.work_dir.path())?);
            }
            spawn.ruleset = known.ruleset.as_ref();
        }
        spawn.start()
    }
}

/// Whatever started gavel may have left descriptors open, and a program would inherit them.
fn close_inherited_descriptors() -> io::Result<()> {
    let names = fs::read_dir("/proc/self/fd")?.flatten();
    let numbers: Vec<i32> =
        names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // The listing's own descriptor is among them, and is closed by now.
    for number in numbers
        .into_iter()
        .filter(|number| *number > 2 && fs::read_link(format!("/proc/self/fd/{number}")).is_ok())
    {
        // SAFETY: the descriptor is open, and the launcher has not yet made any that it owns.
        drop(unsafe { OwnedFd::from_raw_fd(number) });
    }
    Ok(())
}

/// A program's peak memory figure starts from ours. So this unmaps the code that start-up touched,
/// which the kernel pages back in as needed, and resets our peak.
fn shed_memory(mut peak_memory: File) -> io::Result<()> {
    const PIECE: usize = 64 << 10;
    let (maps, mut line) = (fs::read_to_string("/proc/self/smaps")?, "");
    for next in maps.lines() {
        // Each mapping has a line with its bounds, then lines of the form `Name: value`.
        if next.split(' ').next().is_some_and(|word| word.contains('-')) {
            line = next;
        }
        let is_untouched =
            next.strip_prefix("Anonymous:").is_some_and(|size| size.trim() == "0 kB");
        if !is_untouched || !line.contains(" r-") || !line.contains(" /") {
            continue;
        }
        let mut bounds = line.split([' ', '-']).map(|hex| usize::from_str_radix(hex, 16));
        if let (Some(Ok(start)), Some(Ok(end))) = (bounds.next(), bounds.next()) {
            // SAFETY: the range is read-only and still as in its file, so nothing is lost.
            let advise = |from: usize, len, advice| unsafe {
                libc::madvise(from as *mut libc::c_void, len, advice)
            };
            // One fault maps up to 2 MiB, but not past its mapping. Differing advice splits that.
            (start..end)
                .step_by(2 * PIECE)
                .for_each(|from| _ = advise(from, PIECE.min(end - from), libc::MADV_RANDOM));
            advise(start, end - start, libc::MADV_DONTNEED);
        }
    }
    const RESET_PEAK: &[u8] = b"5";
    io::Write::write_all(&mut peak_memory, RESET_PEAK)
}
