//! What a running process group uses, read from `/proc`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use libc::c_long;
use rustix::process::Pid;

use crate::sandbox::job::Stream;
use crate::text::Size;

pub(super) struct Process {
    pub pid: i32,
    pub parent: i32,
    pub is_zombie: bool,
    pub threads: u64,
    /// Its own, and that of the children it has reaped.
    pub cpu: Duration,
    resident: u64,
}

pub(super) fn all_pids() -> impl Iterator<Item = i32> {
    fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// Not every kernel lists a process's children, but asking each process for its group is cheap.
pub(super) fn members(group: Pid) -> impl Iterator<Item = i32> {
    // SAFETY: `getpgid` takes and returns an integer. Kernel threads have group 0, which
    // rustix's `Pid` cannot hold.
    all_pids().filter(move |&pid| unsafe { libc::getpgid(pid) } == group.as_raw_pid())
}

/// The memory of several processes, in which a page that they share counts once.
///
/// A process that ends leaves its share to the others, who may be read after it. So only those
/// count that are still there once all have been read.
pub(super) fn shared_total(members: &[Process]) -> Size {
    let shares = Vec::from_iter(members.iter().map(Process::proportional));
    let is_still_there = |process: &Process| {
        Process::read(process.pid).is_some_and(|now| now.resident().bytes() > 0)
    };
    let lasting = members.iter().zip(shares).filter(|(process, _)| is_still_there(process));
    Size::new(lasting.map(|(_, share)| share.bytes()).sum())
}

/// The calls of an event loop. With a first argument of 0, they only sleep.
#[rustfmt::skip]
const EVENT_WAITS: &[c_long] = &[
    libc::SYS_ppoll, libc::SYS_pselect6, libc::SYS_epoll_pwait, libc::SYS_epoll_pwait2,
    #[cfg(target_arch = "x86_64")] libc::SYS_poll,
    #[cfg(target_arch = "x86_64")] libc::SYS_select,
    #[cfg(target_arch = "x86_64")] libc::SYS_epoll_wait,
];

/// The stream that a group waits for, if all of it sleeps.
pub(super) fn blocked_on(members: &[Process]) -> Option<Stream> {
    let mut streams = Vec::new();
    for process in members.iter().filter(|process| !process.is_zombie) {
        for call in process.calls() {
            let (call, descriptor) = call?;
            streams.extend(process.stream_of(call, descriptor));
        }
    }
    [Stream::Stdout, Stream::Stdin].into_iter().find(|stream| streams.contains(stream))
}

impl Process {
    pub fn read(pid: i32) -> Option<Process> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The name may hold anything, so fields are counted from its closing bracket.
        let fields: Vec<&str> = str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..])
            .ok()?
            .split_whitespace()
            .collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
        Some(Process {
            pid,
            parent: field(4)? as i32,
            is_zombie: fields[0] == "Z" && field(20)? <= 1,
            threads: field(20)?,
            cpu: Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()),
            resident: field(24)? * rustix::param::page_size() as u64,
        })
    }

    /// A process whose first thread has ended shows no memory, but its other threads do.
    pub fn resident(&self) -> Size {
        let of_threads =
            || self.of_each_thread("status").find_map(|status| kib_field(&status, "VmRSS:"));
        if self.resident > 0 { Size::new(self.resident) } else { of_threads().unwrap_or_default() }
    }

    /// Like `resident`, but a page shared between forks counts once among them. Slow to read.
    fn proportional(&self) -> Size {
        self.size_in("smaps_rollup", "Pss:").unwrap_or_else(|| self.resident())
    }

    pub fn stack(&self) -> Size {
        self.size_in("status", "VmStk:").unwrap_or_default()
    }

    /// How long its threads have been ready to run without a core.
    pub fn time_queued(&self) -> Duration {
        let queued =
            |stats: String| stats.split(' ').nth(1)?.parse().ok().map(Duration::from_nanos);
        self.of_each_thread("schedstat").filter_map(queued).sum()
    }

    /// Grows whenever one of its threads goes back to sleep.
    pub fn naps(&self) -> u64 {
        let naps = |status: String| {
            status
                .split_once("\nvoluntary_ctxt_switches:")?
                .1
                .split_whitespace()
                .next()?
                .parse::<u64>()
                .ok()
        };
        self.of_each_thread("status").filter_map(naps).sum()
    }

    /// The system call that each of its threads sleeps in, with its first argument. A thread that
    /// is not asleep in one gives `None`.
    fn calls(&self) -> impl Iterator<Item = Option<(c_long, u64)>> {
        self.of_each_thread("syscall").map(|line| {
            let mut words = line.split(' ');
            let call = words.next()?.parse().ok().filter(|call| *call >= 0)?;
            Some((call, u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()?))
        })
    }

    /// The standard stream that a thread's call waits for.
    fn stream_of(&self, call: c_long, descriptor: u64) -> Option<Stream> {
        // A program may have opened the stream again, as `/dev/stdin`.
        let target =
            |descriptor: u64| fs::read_link(format!("/proc/{}/fd/{descriptor}", self.pid)).ok();
        match call {
            libc::SYS_read | libc::SYS_readv if target(descriptor) == target(0) => {
                Some(Stream::Stdin)
            }
            libc::SYS_write | libc::SYS_writev if target(descriptor) == target(1) => {
                Some(Stream::Stdout)
            }
            // With no network, an event loop has little else to wait for.
            _ if EVENT_WAITS.contains(&call) && descriptor > 0 => Some(Stream::Stdin),
            _ => None,
        }
    }

    /// The space taken by files that it holds open after deleting them, which no folder lists.
    pub fn deleted_files(&self, device: u64) -> u64 {
        let open = fs::read_dir(format!("/proc/{}/fd", self.pid)).into_iter().flatten().flatten();
        let files = open.filter_map(|entry| fs::metadata(entry.path()).ok());
        let mut deleted: Vec<_> = files
            .filter(|file| file.is_file() && file.nlink() == 0 && file.dev() == device)
            .collect();
        deleted.sort_by_key(MetadataExt::ino);
        deleted.dedup_by_key(|file| file.ino());
        deleted.iter().map(|file| file.blocks() * 512).sum()
    }

    fn size_in(&self, file: &str, label: &str) -> Option<Size> {
        kib_field(
            &String::from_utf8_lossy(&fs::read(format!("/proc/{}/{file}", self.pid)).ok()?),
            label,
        )
    }

    fn of_each_thread(&self, file: &'static str) -> impl Iterator<Item = String> {
        let threads =
            fs::read_dir(format!("/proc/{}/task", self.pid)).into_iter().flatten().flatten();
        threads.filter_map(move |thread| {
            Some(String::from_utf8_lossy(&fs::read(thread.path().join(file)).ok()?).into_owned())
        })
    }
}

fn kib_field(text: &str, label: &str) -> Option<Size> {
    let value = text.lines().find_map(|line| line.strip_prefix(label))?;
    Some(Size::new(value.split_whitespace().next()?.parse::<u64>().ok()? << 10))
}
