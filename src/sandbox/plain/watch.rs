//! Watches a running tree of processes, stops it at a limit, and adds up what it used.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::os::Signal;
use crate::sandbox::system::Tree;
use crate::sandbox::{Finished, Job, Limit, Limits, Status, Stderr, Stream, WorkDir};
use crate::text::{Blob, Size};

const TICK: Duration = Duration::from_millis(10);
/// The costlier looks are taken only this often.
const TICKS_BETWEEN_AUDITS: u32 = 4;
/// A program that has used no CPU time for this long is taken to wait.
const STILLNESS: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Usage {
    pub cpu: Duration,
    pub memory: Size,
    pub processes: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Request {
    Cancel,
    StopWhenIdle(Duration),
}

pub(super) struct Watch {
    pub limits: Limits,
    pub work_dir: Arc<WorkDir>,
    /// `None` for a pipe.
    pub stdout: Option<File>,
    pub stderr: Option<StderrReader>,
    pub requests: Receiver<Request>,
    pub started: Instant,
}

impl Watch {
    pub fn run(self, mut tree: Tree) -> io::Result<Finished> {
        let mut finished = Finished::new(Status::Signalled(Signal::KILL));
        let mut last_busy = self.started;
        let mut idle_span: Option<(Instant, Instant)> = None;
        for tick in 1u32.. {
            if tree.ends_within(TICK) {
                break;
            }
            let is_audit = tick.is_multiple_of(TICKS_BETWEEN_AUDITS);
            let usage = tree.usage(is_audit);
            let now = Instant::now();
            if usage.cpu > finished.cpu {
                last_busy = now;
            }
            add(&mut finished, usage);
            let mut is_cancelled = false;
            for request in self.requests.try_iter() {
                match request {
                    Request::Cancel => is_cancelled = true,
                    Request::StopWhenIdle(patience) => idle_span = Some((now, now + patience)),
                }
            }
            let is_still = now - last_busy > STILLNESS;
            is_cancelled |= idle_span
                .is_some_and(|(asked, last)| is_still && now - asked > STILLNESS || now > last);
            finished.stopped_by =
                self.passed_limit(usage, is_audit).or(is_cancelled.then_some(Limit::Cancelled));
            if finished.stopped_by.is_some() {
                // What it waits for cannot be seen from here. Mostly it is its input.
                finished.was_still =
                    is_still && matches!(finished.stopped_by, Some(Limit::Wall | Limit::Cancelled));
                finished.blocked_on = finished.was_still.then_some(Stream::Stdin);
                // Nor can it be seen whether it had to queue for a core.
                finished.was_starved = true;
                break;
            }
        }
        finished.wall = self.started.elapsed();
        let usage;
        (finished.status, usage) = tree.end()?;
        add(&mut finished, usage);
        finished.left_files = !self.work_dir.some_names().is_empty();
        if finished.left_files
            && finished.stopped_by.is_none()
            && self.work_dir.is_over(self.limits.disk, 0)
        {
            finished.stopped_by = Some(Limit::Disk);
        }
        self.stderr.into_iter().for_each(|stderr| stderr.finish(&mut finished));
        Ok(finished)
    }

    fn passed_limit(&self, usage: Usage, is_audit: bool) -> Option<Limit> {
        let limits = &self.limits;
        let output = self
            .stdout
            .as_ref()
            .and_then(|stdout| stdout.metadata().ok())
            .map_or(0, |file| file.len());
        // The CR that Windows adds to each line does not count, and may be half of all.
        let most_output = limits.output.bytes() << u32::from(crate::os::PRINTS_CRLF);
        let limits_passed = [
            (Limit::Tasks, usage.processes > Limits::TASKS),
            (Limit::Memory, usage.memory > limits.memory),
            (Limit::Cpu, usage.cpu > limits.cpu),
            (Limit::Output, output > most_output),
            (Limit::Disk, is_audit && self.work_dir.is_over(limits.disk, 0)),
            (Limit::Wall, self.started.elapsed() > limits.wall),
        ];
        limits_passed.into_iter().find(|(_, is_passed)| *is_passed).map(|(limit, _)| limit)
    }
}

fn add(finished: &mut Finished, usage: Usage) {
    finished.cpu = finished.cpu.max(usage.cpu);
    finished.memory = finished.memory.max(usage.memory);
}

/// Empties a program's standard error, so that it never waits for that.
pub(super) struct StderrReader {
    /// Only the fields about standard error are used.
    kept: Arc<Mutex<Finished>>,
    log: Option<File>,
    /// Its sender is dropped once the pipe has ended.
    ended: Receiver<()>,
}

impl StderrReader {
    pub fn start(mut pipe: PipeReader, job: &Job) -> io::Result<StderrReader> {
        let log = (job.stderr == Stderr::Logged).then(tempfile::tempfile).transpose()?;
        let mut own_log = log.as_ref().map(File::try_clone).transpose()?;
        let kept = Arc::new(Mutex::new(Finished::new(Status::Exited(0))));
        let shared = kept.clone();
        let most_logged = job.limits.output.bytes();
        let (sender, ended) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = pipe.read(&mut buffer) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.stderr.extend(&buffer[..count]);
                kept.trim_stderr();
                own_log.take_if(|log| {
                    kept.stderr_lost > most_logged || log.write_all(&buffer[..count]).is_err()
                });
            }
            drop(sender);
        });
        Ok(StderrReader { kept, log, ended })
    }

    fn finish(self, finished: &mut Finished) {
        // A process that has left the group may hold the pipe open.
        _ = self.ended.recv_timeout(Duration::from_secs(1));
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let printed = Blob::Memory(std::mem::take(&mut kept.stderr)).into_printed();
        finished.stderr = printed.and_then(Blob::into_bytes).unwrap_or_default();
        finished.stderr_lost = kept.stderr_lost;
        finished.stderr_log = self
            .log
            .and_then(|log| Blob::from_file(log).and_then(Blob::into_printed).ok())
            .map(Arc::new);
    }
}
