//! A program and all that it starts, as a job object.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{INVALID_HANDLE_VALUE, STATUS_BREAKPOINT, WAIT_OBJECT_0};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, OpenProcess, OpenThread,
    PROCESS_QUERY_LIMITED_INFORMATION, ResumeThread, THREAD_SUSPEND_RESUME, WaitForSingleObject,
};

use super::succeeded;
use crate::os::Signal;
use crate::sandbox::job::{Limits, Status};
use crate::sandbox::launch::Usage;
use crate::text::Size;

const MOST_PROCESSES: usize = 2 * Limits::TASKS as usize;

pub struct Tree {
    /// Closing it ends the processes, even if gavel is killed.
    job: OwnedHandle,
    leader: Child,
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for the list.
#[repr(C)]
struct ProcessIds {
    assigned: u32,
    listed: u32,
    ids: [usize; MOST_PROCESSES],
}

impl Tree {
    pub fn start(mut command: Command, _limits: Limits) -> io::Result<Tree> {
        // SAFETY: it takes flags only. Programs inherit them, so that a crash opens no dialog.
        unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
        let job = new_job()?;
        // It must start nothing before it is in the job. In a group of its own, it gets no Ctrl-C.
        let mut leader =
            command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
        // SAFETY: both handles are open.
        let assigned = succeeded(unsafe {
            AssignProcessToJobObject(job.as_raw_handle(), leader.as_raw_handle())
        });
        if let Err(error) = assigned.and_then(|()| resume(leader.id())) {
            _ = leader.kill();
            return Err(error);
        }
        Ok(Tree { job, leader })
    }

    pub fn ends_within(&self, patience: Duration) -> bool {
        // SAFETY: the handle is open.
        unsafe {
            WaitForSingleObject(self.leader.as_raw_handle(), patience.as_millis() as u32)
                == WAIT_OBJECT_0
        }
    }

    pub fn usage(&mut self, _is_thorough: bool) -> Usage {
        let mut members = ProcessIds { assigned: 0, listed: 0, ids: [0; MOST_PROCESSES] };
        self.query(JobObjectBasicProcessIdList, &mut members);
        let memory_of_member = |&id: &usize| {
            // SAFETY: it takes integers only.
            let process =
                owned(unsafe { OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id as u32) });
            process.map_or(0, |process| memory_of(process.as_raw_handle()).WorkingSetSize as u64)
        };
        let together: u64 =
            members.ids.iter().take(members.listed as usize).map(memory_of_member).sum();
        let peak = memory_of(self.leader.as_raw_handle()).PeakWorkingSetSize as u64;
        let totals = self.totals();
        Usage {
            cpu: Duration::from_nanos(100 * (totals.TotalUserTime + totals.TotalKernelTime) as u64),
            memory: Size::new(together.max(peak)),
            processes: members.assigned.into(),
        }
    }

    pub fn end(mut self) -> io::Result<(Status, Usage)> {
        // SAFETY: the handle is open.
        succeeded(unsafe { TerminateJobObject(self.job.as_raw_handle(), Signal::KILL.0 as u32) })?;
        let code = self.leader.wait()?.code().unwrap_or(Signal::KILL.0);
        // Until the others have gone too, their files cannot be removed.
        let deadline = Instant::now() + Duration::from_secs(2);
        while self.totals().ActiveProcesses > 0 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
        // `exit(-1)` has the two bits of an error too, but no facility has its number.
        let is_exception = matches!(code as u32 >> 24, 0xc0 | 0xe0) || code == STATUS_BREAKPOINT;
        let status =
            if is_exception { Status::Signalled(Signal(code)) } else { Status::Exited(code) };
        Ok((status, self.usage(false)))
    }

    fn totals(&self) -> JOBOBJECT_BASIC_ACCOUNTING_INFORMATION {
        let mut totals = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        self.query(JobObjectBasicAccountingInformation, &mut totals);
        totals
    }

    /// `T` is plain integers. A failure leaves them as they are.
    fn query<T>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) {
        let size = size_of::<T>() as u32;
        // SAFETY: the handle is open, and the system writes at most `size` bytes.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                class,
                std::ptr::from_mut(answer).cast(),
                size,
                null_mut(),
            )
        };
    }
}

fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: each caller passes a handle that the system has just made.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn new_job() -> io::Result<OwnedHandle> {
    // SAFETY: both the attributes and the name are optional.
    let job = owned(unsafe { CreateJobObjectW(null(), null()) })?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.ActiveProcessLimit = MOST_PROCESSES as u32;
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
        | JOB_OBJECT_LIMIT_ACTIVE_PROCESS;
    let size = size_of_val(&limits) as u32;
    // SAFETY: the handle is open, and the buffer has the type and the size that the class asks for.
    succeeded(unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size,
        )
    })?;
    Ok(job)
}

/// The standard library keeps the handle of the first thread to itself, so that is looked up.
fn resume(process: u32) -> io::Result<()> {
    // SAFETY: it takes integers only.
    let threads = owned(unsafe { CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0) })?;
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: the handle is open, and the entry states its size.
    succeeded(unsafe { Thread32First(threads.as_raw_handle(), &raw mut entry) })?;
    while entry.th32OwnerProcessID != process {
        // SAFETY: as for the first.
        succeeded(unsafe { Thread32Next(threads.as_raw_handle(), &raw mut entry) })?;
    }
    // SAFETY: it takes integers only.
    let thread = owned(unsafe { OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID) })?;
    // SAFETY: the handle is open.
    succeeded((unsafe { ResumeThread(thread.as_raw_handle()) } != u32::MAX).into())
}

fn memory_of(process: RawHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the handle is open, and the system writes at most the given size.
    unsafe { K32GetProcessMemoryInfo(process, &raw mut counters, size_of_val(&counters) as u32) };
    counters
}
