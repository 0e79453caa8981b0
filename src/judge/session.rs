//! What all workers share: the prepared programs, the sandbox and the pool of threads.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::event::{Event, Listener};
use super::own_output::NamedFiles;
use super::stderr;
use super::warm::WarmPolicy;
use crate::check::Ruling;
use crate::program::{
    Builder, Machine, MachineError, PrepareError, Program, SetupError, looks_refused,
};
use crate::results::{CaseResult, Details, Helper, HelperRole, Note, Reason, Verdict};
use crate::sandbox::Finished;
use crate::stop::Stop;
use crate::suite::{ProgramId, ProgramSpec, Role, Suite};

/// From this many solutions on, a precompiled header repays itself within one run.
const MANY_SOLUTIONS: usize = 8;
const MOST_JOBS: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    #[error(transparent)]
    Machine(#[from] MachineError),
    #[error(transparent)]
    Threads(#[from] ThreadPoolBuildError),
    #[error(transparent)]
    Process(#[from] io::Error),
}

/// What to keep beside the evidence of failures.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// Inputs and outputs of passing cases, and dialogues.
    pub everything: bool,
    pub pictures: bool,
}

pub(super) struct Prepared {
    pub program: Result<Program, PrepareError>,
    /// The file that is run, as reports name it.
    pub entry: Option<String>,
    pub warm: WarmPolicy,
    pub named_files: NamedFiles,
    /// A too-slow submission has shown how slow it is, and need not again.
    pub has_run_over: AtomicBool,
}

pub struct Session<'a> {
    pub suite: &'a Suite,
    pub evidence: Evidence,
    pub stop: &'a Stop,
    pub(super) programs: BTreeMap<ProgramId, Prepared>,
    /// `None` where only built-in solvers run.
    pub(super) machine: Option<Machine>,
    pub(super) pool: ThreadPool,
    turn: RwLock<()>,
}

impl<'a> Session<'a> {
    /// Readies this process to run programs, builds `programs` in parallel, and trims the build
    /// cache. From here on, Ctrl-C waits for a report. `tasks` bounds the number of workers.
    pub fn start(
        suite: &'a Suite,
        programs: &[ProgramId],
        tasks: usize,
        stop: &'a Stop,
        listener: Listener,
    ) -> Result<Self, SessionError> {
        stop.begin_work();
        let cores = || std::thread::available_parallelism().ok();
        let jobs = suite.settings.limits.jobs.or_else(cores).map_or(1, NonZeroUsize::get);
        let useful = tasks.max(programs.len()).clamp(1, MOST_JOBS);
        let mut session = Session {
            suite,
            evidence: Evidence::default(),
            stop,
            programs: BTreeMap::new(),
            machine: None,
            pool: ThreadPoolBuilder::new().num_threads(jobs.min(useful)).build()?,
            turn: RwLock::new(()),
        };
        if !programs.is_empty() {
            let machine = Machine::open(!suite.settings.sandbox.no_sandbox)?;
            machine.sandbox.prepare_process()?;
            session.programs = session.prepare_all(programs, &machine, listener);
            machine.cache.trim();
            session.machine = Some(machine);
        }
        listener(Event::Status(""));
        Ok(session)
    }

    fn prepare_all(
        &self,
        programs: &[ProgramId],
        machine: &Machine,
        listener: Listener,
    ) -> BTreeMap<ProgramId, Prepared> {
        let mut builder = Builder::new(self.suite, machine, self.stop);
        let judged =
            programs.iter().filter(|&&id| self.suite.programs[id].role != Role::Helper).count();
        // A lone solution is about to be edited and judged again, except on CI.
        let will_be_edited = judged == 1 && std::env::var_os("CI").is_none();
        if will_be_edited || judged >= MANY_SOLUTIONS {
            builder.precompile_eagerly();
        }
        let prepare = |&id: &ProgramId| {
            let spec = &self.suite.programs[id];
            listener(Event::Status(&format!("building {}", spec.name)));
            (id, self.prepare(spec, &builder))
        };
        self.pool.install(|| programs.par_iter().with_max_len(1).map(prepare).collect())
    }

    fn prepare(&self, spec: &ProgramSpec, builder: &Builder) -> Prepared {
        let plan = if self.stop.is_requested() {
            Err(SetupError::Stopped.into())
        } else {
            builder.plan(spec)
        };
        let entry = plan.as_ref().ok().and_then(|plan| plan.shown_entry(spec, &self.suite.project));
        let program = plan.and_then(|plan| builder.prepare(&plan, spec));
        let named_files = match &program {
            Ok(program) if spec.role == Role::Solution => NamedFiles::of(spec, &program.files),
            _ => NamedFiles::default(),
        };
        Prepared {
            program,
            entry,
            named_files,
            warm: WarmPolicy::default(),
            has_run_over: false.into(),
        }
    }

    /// The program, or the verdict that it gets on every case.
    pub(super) fn solution(&self, id: ProgramId) -> Result<&Program, Box<Ruling>> {
        let spec = &self.suite.programs[id];
        self.programs[&id].program.as_ref().map_err(|failure| {
            let verdict = match (failure, spec.role) {
                (PrepareError::Compile { .. }, _)
                | (PrepareError::NotRunnable(_), Role::Student) => Verdict::Ce,
                (PrepareError::NotRunnable(_) | PrepareError::Missing(_), Role::Submission) => {
                    Verdict::Skip
                }
                _ => Verdict::Je,
            };
            let names_itself = matches!(failure, PrepareError::Setup(SetupError::Path(_)));
            let name = (verdict == Verdict::Je && !names_itself).then(|| spec.name.clone());
            Box::new(Ruling::new(verdict, Reason::NotPrepared { name, cause: failure.to_string() }))
        })
    }

    /// A program other than the solution. Its failure is the judge's.
    pub(super) fn helper(&self, id: ProgramId, role: HelperRole) -> Result<&Program, Reason> {
        self.programs[&id].program.as_ref().map_err(|failure| Reason::HelperNotPrepared {
            helper: self.name_helper(id, role),
            cause: failure.to_string(),
            first_error: failure.diagnostics().and_then(stderr::first_error),
        })
    }

    pub(super) fn name_helper(&self, id: ProgramId, role: HelperRole) -> Helper {
        Helper { role, name: self.suite.programs[id].name.clone() }
    }

    /// The result that a solution gets on any case, if it could not be prepared.
    pub fn unprepared_result(&self, id: ProgramId) -> Option<CaseResult> {
        let ruling = self.solution(id).err()?;
        Some(CaseResult {
            solution: self.suite.programs[id].name.clone(),
            details: self.diagnostics(id),
            ..CaseResult::of(ruling.verdict, ruling.explanation)
        })
    }

    /// What the compiler said about a program that it rejected.
    pub(super) fn diagnostics(&self, id: ProgramId) -> Option<Box<Details>> {
        let diagnostics = self.programs.get(&id)?.program.as_ref().err()?.diagnostics()?;
        Some(Details::of_compiler(stderr::compiler_excerpt(diagnostics)))
    }

    pub(super) fn is_confined(&self) -> bool {
        self.machine.as_ref().is_some_and(|machine| machine.sandbox.is_confined())
    }

    /// A note, if a program's failure looks like the sandbox's doing.
    pub(super) fn refusal_note(&self, finished: &Finished) -> Option<Note> {
        (self.is_confined() && looks_refused(&finished.stderr)).then_some(Note::LooksRefused)
    }

    /// Every run holds this or [`Session::run_alone`].
    pub(super) fn run_beside_others(&self) -> RwLockReadGuard<'_, ()> {
        self.turn.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until no other case is running, and keeps it so.
    pub(super) fn run_alone(&self) -> RwLockWriteGuard<'_, ()> {
        self.turn.write().unwrap_or_else(PoisonError::into_inner)
    }
}
