//! One worker's launchers. Each is started when it is first needed.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use super::session::Session;
use super::trial::Trial;
use super::warm::Start;
use crate::program::Program;
use crate::sandbox::{Finished, Launcher, Limits, Profile, View};
use crate::stop::Stop;
use crate::suite::Attachment;
use crate::text::Blob;

/// Each has a launcher and a working folder of its own.
#[derive(Clone, Copy)]
pub(super) enum LauncherSlot {
    Solution,
    Helper,
    Reference,
}

/// What a program is run with.
pub(super) struct Call<'a, A> {
    pub program: &'a Program,
    pub arguments: &'a [A],
    pub stdin: &'a Blob,
    pub limits: Limits,
    pub start: Start,
}

pub(super) struct Runner<'a> {
    pub session: &'a Session<'a>,
    /// Ends the run in progress. It may be that of one task.
    pub stop: Stop,
    launchers: [Option<Launcher>; 3],
}

impl<'a> Runner<'a> {
    pub fn new(session: &'a Session) -> Self {
        Runner { session, stop: session.stop.clone(), launchers: Default::default() }
    }

    /// The slot's launcher, with its working folder emptied.
    pub fn fresh(&mut self, slot: LauncherSlot) -> io::Result<&mut Launcher> {
        self.fresh_with(slot, None)
    }

    /// The slot's launcher, with the program's view, and its data files in the working folder.
    pub fn fresh_for(
        &mut self,
        slot: LauncherSlot,
        program: &Program,
        trial: &Trial,
    ) -> io::Result<&mut Launcher> {
        let launcher = self.fresh_with(slot, program.view.as_ref())?;
        // An output that was handed in must not pass for one that the program wrote.
        let mut reserved = Vec::from_iter(
            [trial.rules.input_file(), trial.rules.output_file()]
                .into_iter()
                .flatten()
                .map(Path::new),
        );
        reserved.extend(trial.attachments.iter().map(|attachment| &*attachment.name));
        for file in &program.data_files {
            if !reserved.iter().any(|name| file.name.starts_with(name)) {
                launcher.work_dir().furnish(&file.name, &file.source, file.size)?;
            }
        }
        attach(launcher, trial.attachments)?;
        Ok(launcher)
    }

    fn fresh_with(&mut self, slot: LauncherSlot, view: Option<&View>) -> io::Result<&mut Launcher> {
        let slot = &mut self.launchers[slot as usize];
        slot.take_if(|launcher| {
            !launcher.is_ready() || launcher.view() != view || launcher.reset().is_err()
        });
        if let Some(launcher) = slot {
            return Ok(launcher);
        }
        let machine = self.session.machine.as_ref().ok_or_else(not_started)?;
        Ok(slot.insert(machine.sandbox.launcher(Profile::Run, view)?))
    }

    /// The slot's launcher, with its working folder as it is.
    pub fn current(&mut self, slot: LauncherSlot) -> io::Result<&mut Launcher> {
        self.launchers[slot as usize].as_mut().ok_or_else(not_started)
    }

    /// The launchers of the solution and the helper, to run at the same time.
    pub fn pair(&mut self) -> io::Result<[&mut Launcher; 2]> {
        match &mut self.launchers {
            [Some(solution), Some(helper), _] => Ok([solution, helper]),
            _ => Err(not_started()),
        }
    }

    /// Runs in the slot's working folder as it is, and returns standard output too.
    pub fn run(
        &mut self,
        slot: LauncherSlot,
        call: Call<impl AsRef<OsStr>>,
    ) -> io::Result<(Finished, Blob)> {
        let launcher = self.launchers[slot as usize].as_mut().ok_or_else(not_started)?;
        let mut job = call.program.job(call.arguments, call.limits, launcher.path());
        if matches!(slot, LauncherSlot::Solution) {
            job.stderr = self.session.evidence.of_stderr();
        }
        if call.start == Start::Warm {
            job.warm = call.program.warm_start.as_ref().map(|warm| warm.request.clone());
        }
        let run = launcher.run(job, call.program.policy.as_ref(), call.stdin, &self.stop);
        run.map_err(|error| io::Error::other(format!("cannot run the program: {error}")))
    }
}

/// Copies the files that come with a case. No program may read them where they lie.
pub(super) fn attach(launcher: &mut Launcher, attachments: &[Attachment]) -> io::Result<()> {
    attachments.iter().try_for_each(|file| {
        launcher.work_dir().write(&file.name, &Blob::open(&file.path)?).map(drop)
    })
}

fn not_started() -> io::Error {
    io::Error::other("no launcher was started")
}
