//! A program and all that it starts, as a process group.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use foldhash::HashMap;
use rustix::process::{
    Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions, getrlimit, kill_process,
    kill_process_group, setrlimit, waitid,
};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::{lift_soft_limit, status_of, wait_for};
use crate::sandbox::job::{Limits, Status};
use crate::sandbox::launch::Usage;
use crate::text::Size;

pub struct Tree {
    leader: Pid,
    /// Its sender is dropped once the leader has ended.
    ended: Receiver<()>,
    system: System,
    members: Vec<sysinfo::Pid>,
    /// What each member had used when it was last seen, in milliseconds.
    cpu: HashMap<sysinfo::Pid, u64>,
}

impl Tree {
    pub fn start(mut command: Command, limits: Limits) -> io::Result<Tree> {
        command.process_group(0);
        // SAFETY: between fork and exec, this only makes system calls, and allocates nothing.
        unsafe { command.pre_exec(move || set_limits(&limits)) };
        let leader = Pid::from_child(&command.spawn()?);
        let (sender, ended) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            // The leader is not reaped yet, so that no other process can get its id.
            let wait =
                || waitid(WaitId::Pid(leader), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
            _ = rustix::io::retry_on_intr(wait);
            drop(sender);
        });
        sysinfo::set_open_files_limit(0);
        Ok(Tree {
            leader,
            ended,
            system: System::new(),
            members: Vec::new(),
            cpu: HashMap::default(),
        })
    }

    pub fn ends_within(&self, patience: Duration) -> bool {
        self.ended.recv_timeout(patience) == Err(RecvTimeoutError::Disconnected)
    }

    /// Finding new members means listing every process, so only a `thorough` look does that.
    pub fn usage(&mut self, is_thorough: bool) -> Usage {
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        let leader = self.leader.as_raw_pid();
        if is_thorough {
            self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, nothing);
            // SAFETY: `getpgid` takes and returns an integer.
            let is_member =
                |pid: &sysinfo::Pid| unsafe { libc::getpgid(pid.as_u32() as i32) } == leader;
            self.members = self.system.processes().keys().copied().filter(is_member).collect();
        } else if self.members.is_empty() {
            self.members.push(sysinfo::Pid::from_u32(leader as u32));
        }
        let wanted = nothing.with_memory().with_cpu();
        self.system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&self.members),
            true,
            wanted,
        );
        let mut memory = 0;
        for process in self.members.iter().filter_map(|&pid| self.system.process(pid)) {
            memory += process.memory();
            let cpu = self.cpu.entry(process.pid()).or_default();
            *cpu = process.accumulated_cpu_time().max(*cpu);
        }
        Usage {
            cpu: Duration::from_millis(self.cpu.values().sum()),
            memory: Size::new(memory),
            processes: self.members.len() as u64,
        }
    }

    /// Ends every member. Returns how the leader ended, and what it and its reaped children used.
    pub fn end(self) -> io::Result<(Status, Usage)> {
        _ = kill_process_group(self.leader, Signal::KILL);
        _ = kill_process(self.leader, Signal::KILL);
        _ = self.ended.recv();
        let (status, cpu, peak_kib) =
            wait_for(self.leader.as_raw_pid()).ok_or_else(io::Error::last_os_error)?;
        let peak_kib = if peak_kib > inherited_peak_kib() { peak_kib } else { 0 };
        Ok((status_of(status), Usage { cpu, memory: Size::new(peak_kib << 10), processes: 0 }))
    }
}

/// On Linux, a child's peak starts from its parent's, and says nothing unless it is higher.
fn inherited_peak_kib() -> u64 {
    if !cfg!(target_os = "linux") {
        return 0;
    }
    // SAFETY: `rusage` is plain integers, and the pointer is valid for the call.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as u64
    }
}

/// macOS refuses some of these, which costs nothing but the limit.
fn set_limits(limits: &Limits) -> io::Result<()> {
    for resource in [Resource::As, Resource::Data, Resource::Nproc] {
        _ = lift_soft_limit(resource);
    }
    // If gavel is killed, only this ends a program that spins.
    let last_resort = 2 * limits.cpu.as_secs() + 10;
    for (resource, wanted) in [
        (Resource::Stack, limits.stack.bytes()),
        (Resource::Fsize, limits.disk.bytes() + 1),
        (Resource::Cpu, last_resort),
        (Resource::Core, 0),
    ] {
        let maximum = getrlimit(resource).maximum;
        _ = setrlimit(
            resource,
            Rlimit { current: Some(wanted.min(maximum.unwrap_or(u64::MAX))), maximum },
        );
    }
    Ok(())
}
