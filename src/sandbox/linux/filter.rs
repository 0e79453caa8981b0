//! The seccomp filters: everything that Landlock does not cover, or covers only on new kernels.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::OnceLock;

use libc::{c_int, c_long};
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule, sock_filter,
};

use crate::sandbox::policy::Profile;

/// `set_mempolicy_home_node`, of Linux 5.17. Later calls look unimplemented, so a new way to
/// change a file cannot slip by. That also shuts out x32, whose numbers have bit 30 set.
const LAST_REVIEWED_CALL: u32 = 450;

/// The network, other processes, memory that the resident figure misses, and the machine.
#[rustfmt::skip]
const DENIED: &[c_long] = &[
    libc::SYS_socket, libc::SYS_connect, libc::SYS_bind, libc::SYS_listen,
    libc::SYS_ptrace, libc::SYS_process_vm_readv, libc::SYS_process_vm_writev, libc::SYS_process_madvise,
    libc::SYS_pidfd_getfd, libc::SYS_kcmp, libc::SYS_migrate_pages, libc::SYS_move_pages, libc::SYS_ioprio_set,
    libc::SYS_setsid, libc::SYS_unshare, libc::SYS_setns,
    libc::SYS_io_uring_setup, libc::SYS_io_uring_enter, libc::SYS_io_uring_register,
    libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key,
    libc::SYS_shmget, libc::SYS_shmat, libc::SYS_shmctl, libc::SYS_semget, libc::SYS_semop, libc::SYS_semtimedop,
    libc::SYS_semctl, libc::SYS_msgget, libc::SYS_msgsnd, libc::SYS_msgrcv, libc::SYS_msgctl,
    libc::SYS_mq_open, libc::SYS_mq_unlink, libc::SYS_memfd_create, libc::SYS_memfd_secret,
    libc::SYS_bpf, libc::SYS_perf_event_open, libc::SYS_userfaultfd, libc::SYS_syslog,
    libc::SYS_inotify_add_watch, libc::SYS_fanotify_init,
    libc::SYS_truncate, libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr,
    libc::SYS_removexattr, libc::SYS_lremovexattr, libc::SYS_fremovexattr,
];

/// These pass Landlock, and would reach any file that the user owns.
#[rustfmt::skip]
const METADATA: &[c_long] = &[
    libc::SYS_fchmod, libc::SYS_fchmodat, libc::SYS_fchown, libc::SYS_fchownat, libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")] libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")] libc::SYS_chown,
    #[cfg(target_arch = "x86_64")] libc::SYS_lchown,
    #[cfg(target_arch = "x86_64")] libc::SYS_utime,
    #[cfg(target_arch = "x86_64")] libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")] libc::SYS_futimesat,
];

/// A call, and tests on its arguments that must all hold for it to be refused.
type Refusal = (c_long, Vec<Test>);
/// Which argument, how it is compared, and with what.
type Test = (u8, SeccompCmpOp, u64);

/// The calls that send a signal. Each takes its target first.
const SIGNALLING: [c_long; 5] = [
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

/// The calls that set the priority or the cores of a thread. A target of 0 is the caller.
const SCHEDULING: [c_long; 5] = [
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setattr,
    libc::SYS_setpriority,
];

/// Which argument of a signalling or scheduling call names its target.
pub(super) fn target_argument(call: c_long) -> u8 {
    u8::from(call == libc::SYS_setpriority)
}

fn scheduling_by_id() -> Vec<Refusal> {
    SCHEDULING.map(|call| (call, vec![(target_argument(call), Ne, 0)])).to_vec()
}

/// A secret of this launcher. The filters let a call pass if it is the unused sixth argument.
static KEY: OnceLock<u64> = OnceLock::new();

fn key() -> u64 {
    KEY.get().copied().unwrap_or_default()
}

/// Makes a call with two integer arguments that programs are not free to make.
pub(super) fn call_with_key(call: c_long, first: c_int, second: c_int) -> io::Result<()> {
    // SAFETY: the callers name `setpgid` and `kill`, which take two integers and ignore the rest.
    let result = unsafe {
        libc::syscall(call, first as c_long, second as c_long, 0usize, 0usize, 0usize, key())
    };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Binds the launcher and all that it starts. Only a `setpgid` with the key passes, which is how
/// the launcher's own child gets a process group that it cannot leave.
pub(super) fn install(profile: Profile) -> io::Result<()> {
    let mut random = [0; 8];
    io::Read::read_exact(&mut std::fs::File::open("/dev/urandom")?, &mut random)?;
    // The top bit makes the filter compare all 64.
    let key = *KEY.get_or_init(|| u64::from_ne_bytes(random) | 1 << 63);
    let mut denied = whole(DENIED);
    denied.push((libc::SYS_setpgid, vec![(5, Ne, key)]));
    denied.extend(by_argument());
    let pretended = match profile {
        Profile::Run => {
            denied.extend(whole(METADATA).into_iter().chain(whole(&[libc::SYS_fallocate])));
            // This is how `touch` finishes a file that it has just made.
            vec![(libc::SYS_utimensat, vec![(1, Eq, 0), (2, Eq, 0)])]
        }
        Profile::Build => {
            // Space reserved past a file's end escapes the limit on its size.
            denied.push((libc::SYS_fallocate, vec![(1, Ne, 0)]));
            whole(METADATA)
        }
    };
    apply(denied, libc::EPERM)?;
    // Tools give up when these fail, so they succeed and do nothing. The later filter's errno wins.
    apply(pretended, 0)?;
    hide_unreviewed_calls()
}

fn by_argument() -> Vec<Refusal> {
    let equals = |argument, value: c_int| (argument, Eq, value as u64);
    let masked =
        |argument, mask: c_int, value: c_int| (argument, MaskedEq(mask as u64), value as u64);
    let mut refusals = vec![
        (libc::SYS_clone, vec![masked(0, libc::CLONE_NEWUSER, libc::CLONE_NEWUSER)]),
        // A datagram socket can send to any named socket without connecting.
        (libc::SYS_socketpair, vec![masked(1, 0xe, libc::SOCK_DGRAM)]),
        (libc::SYS_socketpair, vec![(0, Ne, libc::AF_UNIX as u64)]),
        // The watcher must be able to see the program's open files.
        (libc::SYS_prctl, vec![equals(0, libc::PR_SET_DUMPABLE)]),
        // The other targets are a whole process group, and all of a user's processes.
        (libc::SYS_setpriority, vec![(0, Ne, libc::PRIO_PROCESS as u64)]),
        // Process 0 is the caller.
        (libc::SYS_prlimit64, vec![(0, Ne, 0)]),
    ];
    // An owner gets SIGIO, and a lease stalls whoever else opens the file.
    const F_SETOWN_EX: c_int = 15;
    refusals.extend(
        [libc::F_SETOWN, F_SETOWN_EX, libc::F_SETLEASE]
            .map(|command| (libc::SYS_fcntl, vec![equals(1, command)])),
    );
    // Other requests change the flags of a file that is only open for reading.
    let harmless = [
        libc::TCGETS,
        libc::TCGETS2,
        libc::TIOCGWINSZ,
        libc::FIONREAD,
        libc::FIONBIO,
        libc::FIOCLEX,
        libc::FIONCLEX,
        // These need the descriptor of a `Guard`, which only the launcher has.
        libc::SECCOMP_IOCTL_NOTIF_RECV,
        libc::SECCOMP_IOCTL_NOTIF_SEND,
    ];
    refusals.push((
        libc::SYS_ioctl,
        harmless.map(|request| (1, Ne, u64::from(request as u32))).to_vec(),
    ));
    // Before ABI 3, Landlock lets `O_TRUNC` empty a file that is not opened for writing.
    let opens = [
        (libc::SYS_openat, 2),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_open, 1),
    ];
    for (call, flags) in opens {
        refusals.extend(
            [libc::O_RDONLY, 3]
                .map(|mode| (call, vec![masked(flags, 3 | libc::O_TRUNC, mode | libc::O_TRUNC)])),
        );
    }
    refusals
}

/// Pauses each call that schedules a thread by its id, and if asked, each that sends a signal
/// without the key. Returns the descriptor to answer on.
pub(super) fn pause_targeted_calls(covers_signals: bool) -> io::Result<OwnedFd> {
    let mut calls = scheduling_by_id();
    if covers_signals {
        apply(whole(&[libc::SYS_pidfd_send_signal]), libc::EPERM)?;
        calls.extend(SIGNALLING.map(|call| (call, vec![(5, Ne, key())])));
    }
    // seccompiler has no action for a listener, so another stands in for it.
    let mut program = compile(calls, SeccompAction::Trap)?;
    for instruction in &mut program {
        if u32::from(instruction.code) == libc::BPF_RET && instruction.k == libc::SECCOMP_RET_TRAP {
            instruction.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    let program =
        libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // SAFETY: the program outlives the call, and seccompiler's instructions are the kernel's.
    match unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    } {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: the kernel has just made this descriptor for us.
        listener => Ok(unsafe { OwnedFd::from_raw_fd(listener as c_int) }),
    }
}

/// Where no `Guard` can be had, those calls succeed and do nothing: Mono reports their failure on
/// standard output.
pub(super) fn ignore_scheduling_by_id() -> io::Result<()> {
    apply(scheduling_by_id(), 0)
}

/// Where neither Landlock nor a `Guard` can be had: `pid` may signal itself and its group.
pub(super) fn confine_signals(pid: i32) -> io::Result<()> {
    let others = [pid, 0, -pid].map(|target| (0, Ne, u64::from(target as u32)));
    apply(SIGNALLING.map(|call| (call, others.to_vec())).to_vec(), libc::EPERM)
}

fn whole(calls: &[c_long]) -> Vec<Refusal> {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn apply(refusals: Vec<Refusal>, errno: c_int) -> io::Result<()> {
    let program = compile(refusals, SeccompAction::Errno(errno as u32))?;
    seccompiler::apply_filter(&program).map_err(io::Error::other)
}

fn compile(refusals: Vec<Refusal>, action: SeccompAction) -> io::Result<BpfProgram> {
    let compile = || -> Result<BpfProgram, seccompiler::BackendError> {
        let mut rules: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
        for (call, tests) in refusals {
            // The kernel ignores the upper half of an `int`, so the filter must too.
            let condition = |(argument, op, value): Test| {
                SeccompCondition::new(
                    argument,
                    if value > u32::MAX.into() { Qword } else { Dword },
                    op,
                    value,
                )
            };
            let conditions = tests.into_iter().map(condition).collect::<Result<Vec<_>, _>>()?;
            let alternatives = rules.entry(call).or_default();
            if !conditions.is_empty() {
                alternatives.push(SeccompRule::new(conditions)?);
            }
        }
        let arch = std::env::consts::ARCH.try_into()?;
        SeccompFilter::new(rules, SeccompAction::Allow, action, arch)?.try_into()
    };
    compile().map_err(io::Error::other)
}

/// seccompiler cannot match a range of calls. `clone3` and `openat2` keep their flags where a
/// filter cannot look; on `ENOSYS`, C libraries fall back to the older calls.
fn hide_unreviewed_calls() -> io::Result<()> {
    let instruction = |code: u32, k: u32, jump_if_true: u8| sock_filter {
        code: code as u16,
        jt: jump_if_true,
        jf: 0,
        k,
    };
    let program = [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JGT | libc::BPF_K, LAST_REVIEWED_CALL, 3),
        instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, libc::SYS_clone3 as u32, 2),
        instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, libc::SYS_openat2 as u32, 1),
        instruction(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ALLOW, 0),
        instruction(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0),
    ];
    seccompiler::apply_filter(&program).map_err(io::Error::other)
}
