//! Watches a running process group, stops it at a limit, and adds up what it used.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, WaitId, WaitIdOptions, getpid, waitid};

use super::census::{self, Process};
use super::channel::{self, Request};
use super::guard::Guard;
use super::spawn::{kill, send};
use crate::os::Signal;
use crate::sandbox::job::{Finished, Limit, Limits, Status, Stream};
use crate::sandbox::system::{status_of, wait_for};
use crate::sandbox::work_dir::WorkDir;
use crate::text::Size;

/// Most cases end before the first look, and cost nothing to watch.
const TICK: Duration = Duration::from_millis(10);
/// The costlier looks are taken only this often.
const TICKS_BETWEEN_AUDITS: u32 = 4;
/// A program that sleeps through this much of the end of its wall time is stuck, not between turns.
const STILLNESS: Duration = Duration::from_millis(200);
/// More processes than this are paused while they are measured.
const CROWD: usize = 32;

pub(super) struct Watch<'a> {
    limits: Limits,
    work_dir: &'a WorkDir,
    /// `None` for a pipe.
    stdout: Option<&'a File>,
    stderr: PipeReader,
    /// A file, because what the launcher holds in memory counts towards the next program's peak.
    pub stderr_log: Option<File>,
    guard: Option<&'a Guard>,
    /// Gavel has asked to stop the program once it waits for input, and by then at the latest.
    idle_deadline: Option<Instant>,
    /// How often it had slept, shortly before the wall limit.
    earlier_naps: Option<u64>,
    started: Instant,
    ticks: u32,
    /// It had very many processes at the last look.
    is_crowd: bool,
    /// The CPU time of the processes that have been reaped.
    reaped_cpu: Duration,

    pub finished: Finished,
}

/// The process group of one job.
#[derive(Clone, Copy)]
pub(super) struct ProcessGroup {
    pub leader: Pid,
    /// The leader only forks the program, so what it uses does not count.
    pub is_warm: bool,
}

impl<'a> Watch<'a> {
    pub fn start(
        limits: Limits,
        work_dir: &'a WorkDir,
        stdout: Option<&'a File>,
        stderr: PipeReader,
        guard: Option<&'a Guard>,
    ) -> Self {
        let finished = Finished::new(Status::Signalled(Signal::KILL));
        Watch {
            limits,
            work_dir,
            stdout,
            stderr,
            stderr_log: None,
            guard,
            idle_deadline: None,
            earlier_naps: None,
            started: Instant::now(),
            ticks: 0,
            is_crowd: false,
            reaped_cpu: Duration::ZERO,

            finished,
        }
    }

    /// Returns when `done` is readable, a limit is passed, or gavel cancels or dies.
    pub fn until(
        &mut self,
        group: ProcessGroup,
        done: BorrowedFd,
        gavel: &UnixStream,
    ) -> io::Result<()> {
        let mut next_look = Instant::now() + TICK;
        while self.finished.stopped_by.is_none() {
            let paused = self.guard.map_or(done, AsFd::as_fd);
            let mut waiting = [done, gavel.as_fd(), self.stderr.as_fd(), paused]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let timeout = Timespec::try_from(next_look.saturating_duration_since(Instant::now()))
                .map_err(io::Error::other)?;
            rustix::io::retry_on_intr(|| poll(&mut waiting, Some(&timeout)))?;
            let [is_done, has_request, has_stderr, has_paused_call] =
                waiting.map(|fd| !fd.revents().is_empty());
            if has_paused_call && let Some(guard) = self.guard {
                guard.decide(group.leader);
            }
            if has_stderr {
                self.read_stderr()?;
            }
            if is_done {
                break;
            }
            if has_request {
                match channel::receive(gavel) {
                    Ok((Request::StopWhenIdle(patience), _)) => {
                        self.idle_deadline = Some(Instant::now() + patience)
                    }
                    _ => self.finished.stopped_by = Some(Limit::Cancelled),
                }
            } else if Instant::now() >= next_look {
                self.finished.stopped_by = self.look(group);
                next_look = Instant::now() + TICK;
            }
        }
        self.finished.wall = self.started.elapsed();
        Ok(())
    }

    fn look(&mut self, group: ProcessGroup) -> Option<Limit> {
        let mut pids = Vec::new();
        if !self.is_crowd {
            pids.extend(census::members(group.leader).take(CROWD + 1));
            self.is_crowd = pids.len() > CROWD;
        }
        if !self.is_crowd {
            return self.look_at(group, pids);
        }
        // A crowd of busy processes would leave the launcher no time to read their figures.
        let everybody = -group.leader.as_raw_pid();
        send(everybody, libc::SIGSTOP);
        let pids = Vec::from_iter(census::members(group.leader));
        self.is_crowd = pids.len() > CROWD;
        let limit = self.look_at(group, pids);
        if limit.is_none() {
            send(everybody, libc::SIGCONT);
        }
        limit
    }

    fn look_at(&mut self, group: ProcessGroup, pids: Vec<i32>) -> Option<Limit> {
        self.ticks += 1;
        let is_audit = self.ticks.is_multiple_of(TICKS_BETWEEN_AUDITS);
        let (leader, launcher) = (group.leader.as_raw_pid(), getpid().as_raw_pid());
        let mut members = Vec::from_iter(pids.into_iter().filter_map(Process::read));
        members.retain(|process| {
            if process.is_zombie && process.parent == launcher && process.pid != leader {
                self.reap(process.pid);
                return false;
            }
            !(group.is_warm && process.pid == leader)
        });
        if members.iter().map(|process| process.threads).sum::<u64>() > Limits::TASKS {
            return Some(Limit::Tasks);
        }
        let cpu = self.reaped_cpu + members.iter().map(|process| process.cpu).sum::<Duration>();
        self.finished.cpu = self.finished.cpu.max(cpu);
        self.measure_memory(&members, is_audit);
        if self.finished.memory > self.limits.memory {
            self.finished.had_deep_stack = members
                .iter()
                .any(|process| process.stack().bytes() > self.limits.memory.bytes() / 2);
            return Some(Limit::Memory);
        }
        if cpu > self.limits.cpu {
            return Some(Limit::Cpu);
        }
        let output = self.stdout.and_then(|stdout| stdout.metadata().ok());
        if output.is_some_and(|output| output.len() > self.limits.output.bytes()) {
            return Some(Limit::Output);
        }
        let deleted = || {
            let device = self.work_dir.path().metadata().map_or(0, |folder| folder.dev());
            members.iter().map(|process| process.deleted_files(device)).sum()
        };
        if is_audit && self.work_dir.is_over(self.limits.disk, deleted()) {
            return Some(Limit::Disk);
        }
        if let Some(deadline) = self.idle_deadline {
            self.finished.blocked_on =
                census::blocked_on(&members).filter(|stream| *stream == Stream::Stdin);
            if self.finished.blocked_on.is_some() || Instant::now() > deadline {
                return Some(Limit::Cancelled);
            }
        }
        let wall = self.started.elapsed();
        let naps = || members.iter().map(Process::naps).sum();
        if wall + STILLNESS > self.limits.wall && self.earlier_naps.is_none() {
            self.earlier_naps = Some(naps());
            return None;
        }
        if wall <= self.limits.wall {
            return None;
        }
        // Time spent waiting for a core is the machine's fault, and is given back.
        let queued: Duration = members.iter().map(Process::time_queued).sum();
        if wall <= (self.limits.wall + queued).min(self.limits.longest_wall()) {
            return None;
        }
        // Processes that have ended took their waiting times with them, so a program that did
        // real work gets the benefit of the doubt too.
        self.finished.was_starved = cpu + queued > wall / 10;
        self.finished.blocked_on = census::blocked_on(&members);
        self.finished.was_still = self.earlier_naps == Some(naps());
        Some(Limit::Wall)
    }

    fn measure_memory(&mut self, members: &[Process], is_audit: bool) {
        let mut memory = members.iter().map(Process::resident).max().unwrap_or_default();
        if members.len() > 1 {
            let with_shared_pages_repeated =
                Size::new(members.iter().map(|process| process.resident().bytes()).sum());
            if with_shared_pages_repeated
                > if is_audit { self.finished.memory } else { self.limits.memory }
            {
                // A child that is about to exec shares all of its parent's pages, but only briefly.
                let first = census::shared_total(members);
                let is_new_peak = first > self.finished.memory;
                memory = memory.max(if is_new_peak {
                    first.min(census::shared_total(members))
                } else {
                    first
                });
            }
        }
        self.finished.memory = self.finished.memory.max(memory);
    }

    /// Kills and reaps the whole group. Orphans come to the launcher, so none is missed.
    pub fn end(&mut self, group: ProcessGroup) {
        let leader = group.leader.as_raw_pid();
        kill(-leader);
        // Without the sandbox, even the leader may have left the group.
        kill(leader);
        if group.is_warm {
            wait_for(leader);
        } else if let Some(status) = self.reap(leader) {
            self.finished.status = status;
        }
        while self.reap(-leader).is_some() {}
    }

    /// Ends the processes that left the group, which only a run without the sandbox can do.
    pub fn end_strays(&mut self) {
        let launcher = getpid().as_raw_pid();
        while waitid(
            WaitId::All,
            WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT,
        )
        .is_ok()
        {
            let strays = census::all_pids()
                .filter_map(Process::read)
                .filter(|process| process.parent == launcher);
            for stray in strays {
                kill(stray.pid);
                self.reap(stray.pid);
            }
        }
    }

    fn reap(&mut self, target: i32) -> Option<Status> {
        wait_for(target).map(|(status, cpu, peak_kib)| self.count(status, cpu, peak_kib))
    }

    /// Adds what `wait4` said of one process.
    pub fn count(&mut self, status: i32, cpu: Duration, peak_kib: u64) -> Status {
        self.reaped_cpu += cpu;
        self.finished.cpu = self.finished.cpu.max(self.reaped_cpu);
        self.finished.memory = self.finished.memory.max(Size::new(peak_kib.saturating_mul(1024)));
        status_of(status)
    }

    pub fn finish(mut self) -> io::Result<Finished> {
        self.read_stderr()?;
        self.finished.trim_stderr();
        Ok(self.finished)
    }

    fn read_stderr(&mut self) -> io::Result<()> {
        self.finished.trim_stderr();
        let kept = &mut self.finished.stderr;
        let (start, waiting) = (kept.len(), rustix::io::ioctl_fionread(&self.stderr)? as usize);
        kept.resize(start + waiting, 0);
        self.stderr.read_exact(&mut kept[start..])?;
        let has_room = self.finished.stderr_lost < self.limits.output.bytes();
        // A log that cannot be written must not change the verdict.
        self.stderr_log.take_if(|log| !has_room || log.write_all(&kept[start..]).is_err());
        Ok(())
    }
}
