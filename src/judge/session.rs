//! What all workers share: the prepared programs, the sandbox and the pool of threads.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::event::{Event, Listener};
use super::own_output::NamedFiles;
use super::stderr;
use super::warm::WarmPolicy;
use crate::check::Ruling;
use crate::program::{
    Builder, Machine, MachineError, NotRunnable, PrepareError, Program, SetupError, looks_refused,
};
use crate::results::{CaseResult, Details, Helper, HelperRole, Note, Reason, Verdict};
use crate::sandbox::{Finished, Stderr};
use crate::stop::Stop;
use crate::suite::{ProgramId, ProgramSpec, Role, Suite};
use crate::text::Extent;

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
    /// All of a solution's stderr, to be saved.
    pub stderr: bool,
}

impl Evidence {
    pub(super) fn of_stderr(self) -> Stderr {
        if self.everything || self.stderr { Stderr::Logged } else { Stderr::End }
    }

    pub(super) fn extent(self) -> Extent {
        if self.everything { Extent::Whole } else { Extent::Brief }
    }
}

pub(super) struct Prepared {
    pub program: Result<Program, PrepareError>,
    /// The file that is run, as reports name it.
    pub entry: Option<String>,
    pub warm: WarmPolicy,
    pub named_files: NamedFiles,
    /// A too-slow submission has shown how slow it is, and need not again.
    pub has_run_over: AtomicBool,
    /// How many of its interactions that got TLE were run again for their dialogue.
    pub slow_replays: AtomicUsize,
}

pub struct Session<'a> {
    pub suite: &'a Suite,
    pub evidence: Evidence,
    pub stop: &'a Stop,
    /// Each is built when it is first needed.
    programs: BTreeMap<ProgramId, OnceLock<Prepared>>,
    /// `None` where only built-in solvers run.
    pub(super) machine: Option<&'a Machine>,
    builder: Option<Builder<'a>>,
    pub(super) pool: ThreadPool,
    turn: RwLock<()>,
    /// How many failures have been searched for their sub-case.
    pub(super) sub_case_searches: AtomicUsize,
}

impl<'a> Session<'a> {
    /// Readies this process to run `programs`. Built-in solvers need no machine.
    pub fn open_machine(
        suite: &Suite,
        programs: &[ProgramId],
    ) -> Result<Option<Machine>, SessionError> {
        if programs.is_empty() {
            return Ok(None);
        }
        let machine = Machine::open(!suite.settings.sandbox.no_sandbox)?;
        machine.sandbox.prepare_process()?;
        Ok(Some(machine))
    }

    /// Builds nothing yet. From here on, Ctrl-C waits for a report. `tasks` bounds the number of
    /// workers.
    pub fn start(
        suite: &'a Suite,
        machine: Option<&'a Machine>,
        programs: &[ProgramId],
        tasks: usize,
        stop: &'a Stop,
    ) -> Result<Self, SessionError> {
        stop.begin_work();
        let cores = || std::thread::available_parallelism().ok();
        let jobs = suite.settings.limits.jobs.or_else(cores).map_or(1, NonZeroUsize::get);
        let useful = tasks.max(programs.len()).clamp(1, MOST_JOBS);
        let mut builder = machine.map(|machine| Builder::new(suite, machine, stop));
        let judged = programs.iter().filter(|&&id| suite.programs[id].role != Role::Helper).count();
        if judged >= MANY_SOLUTIONS {
            builder.iter_mut().for_each(Builder::expect_many_solutions);
        }
        Ok(Session {
            suite,
            evidence: Evidence::default(),
            stop,
            programs: programs.iter().map(|&id| (id, OnceLock::new())).collect(),
            machine,
            builder,
            pool: ThreadPoolBuilder::new().num_threads(jobs.min(useful)).build()?,
            turn: RwLock::new(()),
            sub_case_searches: AtomicUsize::new(0),
        })
    }

    /// Builds every program in parallel.
    pub fn prepare_all(&self, listener: Listener) {
        let ids = Vec::from_iter(self.program_ids());
        self.pool
            .install(|| ids.par_iter().with_max_len(1).for_each(|&id| self.build(id, listener)));
        self.trim_cache();
    }

    /// Builds one program, and says so meanwhile.
    pub(super) fn build(&self, id: ProgramId, listener: Listener) {
        let _turn = self.run_beside_others();
        listener(Event::Status(&format!("building {}", self.suite.programs[id].name)));
        self.prepared(id);
        listener(Event::Status(""));
    }

    /// Call it once all builds have ended.
    pub(super) fn trim_cache(&self) {
        self.machine.iter().for_each(|machine| machine.cache.trim());
    }

    pub(super) fn program_ids(&self) -> impl Iterator<Item = ProgramId> {
        self.programs.keys().copied()
    }

    pub(super) fn has(&self, id: ProgramId) -> bool {
        self.programs.contains_key(&id)
    }

    pub(super) fn is_prepared(&self, id: ProgramId) -> bool {
        self.programs.get(&id).is_none_or(|prepared| prepared.get().is_some())
    }

    /// Waits for the program's build, or does it.
    pub(super) fn prepared(&self, id: ProgramId) -> &Prepared {
        self.programs[&id].get_or_init(|| self.prepare(&self.suite.programs[id]))
    }

    fn prepare(&self, spec: &ProgramSpec) -> Prepared {
        let builder = self.builder.as_ref().filter(|_| !self.stop.is_requested());
        let planned = builder
            .ok_or(SetupError::Stopped.into())
            .and_then(|builder| Ok((builder, builder.plan(spec)?)));
        let entry =
            planned.as_ref().ok().and_then(|(_, plan)| plan.shown_entry(spec, &self.suite.project));
        let program = planned.and_then(|(builder, plan)| builder.prepare(&plan, spec));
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
            slow_replays: 0.into(),
        }
    }

    /// The program, or the verdict that it gets on every case.
    pub(super) fn solution(&self, id: ProgramId) -> Result<&Program, Box<Ruling>> {
        let spec = &self.suite.programs[id];
        self.prepared(id).program.as_ref().map_err(|failure| {
            let verdict = match (failure, spec.role) {
                (PrepareError::Compile { .. }, _)
                | (PrepareError::NotRunnable(NotRunnable::BorrowedLink(_)), Role::Student) => {
                    Verdict::Ce
                }
                (_, Role::Submission) if failure.is_unavailable() => Verdict::Skip,
                _ => Verdict::Je,
            };
            let names_itself = matches!(failure, PrepareError::Setup(SetupError::Path(_)));
            let name = (verdict == Verdict::Je && !names_itself).then(|| spec.name.clone());
            Box::new(Ruling::new(verdict, Reason::NotPrepared { name, cause: failure.to_string() }))
        })
    }

    /// A program other than the solution. Its failure is the judge's.
    pub(super) fn helper(&self, id: ProgramId, role: HelperRole) -> Result<&Program, Reason> {
        self.prepared(id).program.as_ref().map_err(|failure| Reason::HelperNotPrepared {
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
        let diagnostics = self.programs.get(&id)?.get()?.program.as_ref().err()?.diagnostics()?;
        Some(Details::of_compiler(stderr::compiler_excerpt(diagnostics, self.evidence.extent())))
    }

    /// Shows what the compiler warned of beside a failure, which that may explain.
    pub fn add_warnings(&self, id: ProgramId, result: &mut CaseResult) {
        if let Some(warnings) = self.solution(id).ok().and_then(Program::warnings) {
            let excerpt = stderr::warnings_excerpt(&warnings, self.evidence.extent());
            result.details.get_or_insert_default().compiler = Some(excerpt);
        }
    }

    /// The texts that a package expects the checker to say of this solution.
    pub(super) fn expected_messages(&self, solution: Option<ProgramId>) -> Vec<&'a String> {
        let expected = solution.and_then(|id| self.suite.expectation_of(id));
        let rules = expected.into_iter().flat_map(|expected| expected.all_rules());
        rules.filter_map(|rule| rule.message.as_ref()).collect()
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

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.builder.iter().for_each(Builder::precompile_later);
    }
}
