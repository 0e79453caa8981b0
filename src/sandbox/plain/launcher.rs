//! Starts one program at a time in a working folder. Each method is described in `linux`.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::watch::{Request, StderrReader, Watch};
use crate::os;
use crate::sandbox::pair::Source;
use crate::sandbox::system::{self, Handle, Tree};
use crate::sandbox::{Finished, Job, Policy, Profile, SandboxError, Stderr, View, WorkDir};
use crate::stop::Stop;

/// How soon a waiting worker notices Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(25);

pub struct Sandbox {
    folder: TempDir,
}

impl Sandbox {
    pub fn new(confined: bool) -> Result<Sandbox, SandboxError> {
        if confined {
            return Err(SandboxError::Unsupported);
        }
        Ok(Sandbox { folder: os::private_temp_folder().map_err(SandboxError::NoFolder)? })
    }

    pub fn prepare_process(&self) -> io::Result<()> {
        system::allow_many_files();
        Ok(())
    }

    pub fn is_confined(&self) -> bool {
        false
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn pin_worker(&self, _worker: usize, _workers: usize) {}

    pub fn launcher(&self, _profile: Profile, _view: Option<&View>) -> io::Result<Launcher> {
        Ok(Launcher { work_dir: Arc::new(WorkDir::new_in(self.folder())?), running: None })
    }
}

pub struct Launcher {
    work_dir: Arc<WorkDir>,
    running: Option<Running>,
}

struct Running {
    watcher: JoinHandle<io::Result<Finished>>,
    requests: Sender<Request>,
    /// Its sender is dropped once the job has ended.
    ended: Receiver<()>,
}

impl Running {
    fn ends_within(&self, patience: Duration) -> bool {
        self.ended.recv_timeout(patience) == Err(RecvTimeoutError::Disconnected)
    }
}

impl Launcher {
    pub fn view(&self) -> Option<&View> {
        None
    }

    pub fn reset(&mut self) -> io::Result<&WorkDir> {
        self.work_dir.clear().map(|()| &*self.work_dir)
    }

    pub fn work_dir(&mut self) -> &WorkDir {
        &self.work_dir
    }

    pub fn path(&self) -> &Path {
        self.work_dir.path()
    }

    pub fn is_ready(&self) -> bool {
        self.running.is_none()
    }

    pub(in crate::sandbox) fn start(
        &mut self,
        job: Job,
        _policy: Option<&Policy>,
        stdio: &[Handle],
    ) -> io::Result<()> {
        let copy = |index: usize| stdio[index].try_clone_to_owned().map(File::from);
        let mut command = Command::new(&job.argv[0]);
        command.args(&job.argv[1..]).env_clear().envs(job.environment.iter().cloned());
        command.current_dir(job.current_dir.as_deref().map_or(self.path(), Path::new));
        command.stdin(copy(0)?).stdout(copy(1)?);
        let mut stderr = None;
        match job.stderr {
            Stderr::Joined => command.stderr(copy(1)?),
            Stderr::Given => command.stderr(copy(2)?),
            Stderr::End | Stderr::Logged => {
                let (reader, writer) = io::pipe()?;
                stderr = Some(StderrReader::start(reader, &job)?);
                command.stderr(writer)
            }
        };
        let stdout = (!job.is_piped).then(|| copy(1)).transpose()?;
        let started = Instant::now();
        let tree = Tree::start(command, job.limits)?;
        let (requests, inbox) = mpsc::channel();
        let (sender, ended) = mpsc::channel::<()>();
        let watch = Watch {
            limits: job.limits,
            work_dir: self.work_dir.clone(),
            stdout,
            stderr,
            requests: inbox,
            started,
        };
        let watcher = std::thread::spawn(move || {
            let _until_the_end = sender;
            watch.run(tree)
        });
        self.running = Some(Running { watcher, requests, ended });
        Ok(())
    }

    pub(in crate::sandbox) fn cancel(&self) -> io::Result<()> {
        self.ask(Request::Cancel)
    }

    pub(in crate::sandbox) fn stop_when_idle(&self, patience: Duration) -> io::Result<()> {
        self.ask(Request::StopWhenIdle(patience))
    }

    /// A job that has ended needs no asking.
    fn ask(&self, request: Request) -> io::Result<()> {
        self.running.iter().for_each(|running| _ = running.requests.send(request));
        Ok(())
    }

    pub(in crate::sandbox) fn wait(&mut self, stop: &Stop) -> io::Result<Finished> {
        let running =
            self.running.take().ok_or_else(|| io::Error::other("no program was started"))?;
        while !running.ends_within(PATIENCE) {
            if stop.is_requested() {
                _ = running.requests.send(Request::Cancel);
            }
        }
        running.watcher.join().map_err(|_| io::Error::other("its watcher panicked"))?
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        _ = self.cancel();
        _ = self.wait(&Stop::default());
        _ = self.work_dir.clear();
    }
}

pub fn wait_for_either(sources: [Source; 2]) -> io::Result<[bool; 2]> {
    let is_ready = |source| match source {
        Source::Job(launcher) => {
            launcher.running.as_ref().is_some_and(|running| running.ends_within(Duration::ZERO))
        }
        Source::Pipe(pipe) => {
            let state = system::peek(pipe);
            state.has_data || state.is_closed
        }
    };
    let ready = sources.map(is_ready);
    if ready == [false; 2] {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(ready)
}
