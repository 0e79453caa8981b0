//! What all workers share: the prepared programs, the sandbox and the pool of threads.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::RwLock;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::own_output::NamedFiles;
use super::warm::WarmPolicy;
use super::words;
use crate::program::{Cache, Program, Unready, Workshop};
use crate::results::{CaseResult, Details};
use crate::sandbox::Sandbox;
use crate::stop::Stop;
use crate::suite::{ProgramId, Role, Suite};

/// From this many solutions on, a precompiled header repays itself within one run.
const MANY_SOLUTIONS: usize = 8;

pub enum Event<'a> {
    /// What is going on before there are results.
    Status(&'a str),
    /// One more task is done, in any order.
    Progress,
    /// The next result in report order.
    Result(&'a CaseResult),
}

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);

/// What to keep beside the evidence of failures.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// Inputs and outputs of passing cases, and dialogues.
    pub everything: bool,
    pub pictures: bool,
}

/// What running programs takes. Built-in solvers need none of it.
pub struct Machine {
    pub sandbox: Sandbox,
    pub cache: Cache,
}

impl Machine {
    pub fn new(confined: bool) -> Result<Machine> {
        let sandbox = Sandbox::new(confined)?;
        sandbox.prepare_process()?;
        Ok(Machine { sandbox, cache: Cache::open().context("cannot open the build cache")? })
    }
}

pub(super) struct Prepared {
    pub program: Result<Program, Unready>,
    pub warm: WarmPolicy,
    pub named_files: NamedFiles,
    /// A too-slow submission has shown how slow it is, and need not again.
    pub has_run_over: AtomicBool,
}

pub struct Judge<'a> {
    pub suite: &'a Suite,
    pub evidence: Evidence,
    pub(super) stop: &'a Stop,
    pub(super) programs: BTreeMap<ProgramId, Prepared>,
    pub(super) machine: Option<Machine>,
    /// Held shared by every run, and exclusively by a rerun that must have the machine alone.
    pub(super) turn: RwLock<()>,
    pub pool: rayon::ThreadPool,
}

impl<'a> Judge<'a> {
    /// Prepares `programs`, in parallel. `tasks` bounds the number of workers.
    pub fn new(
        suite: &'a Suite,
        programs: &[ProgramId],
        tasks: usize,
        stop: &'a Stop,
        listener: Listener,
    ) -> Result<Self> {
        const MOST_JOBS: usize = 1024;
        stop.begin_work();
        let jobs = suite
            .settings
            .get(|o| o.limits.jobs)
            .or(std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs.min(MOST_JOBS).min(tasks.max(programs.len()).max(1)))
            .build()?;
        let machine = (!programs.is_empty())
            .then(|| Machine::new(!suite.settings.sandbox().no_sandbox))
            .transpose()?;
        let mut prepared = BTreeMap::new();
        if let Some(Machine { sandbox, cache }) = &machine {
            let mut workshop = Workshop::new(suite, sandbox, cache, stop);
            let judged =
                programs.iter().filter(|&&id| suite.program(id).role != Role::Tool).count();
            // A lone solution is about to be edited and judged again, except on CI.
            workshop.precompiles_eagerly =
                judged == 1 && std::env::var_os("CI").is_none() || judged >= MANY_SOLUTIONS;
            let prepare = |&id: &ProgramId| {
                let spec = suite.program(id);
                listener(Event::Status(&format!("building {}", spec.name)));
                let recipe = if stop.is_requested() {
                    Err(Unready::Broken("stopped".to_owned()))
                } else {
                    workshop.recipe(spec)
                };
                let program = recipe.and_then(|recipe| workshop.prepare(&recipe, spec));
                let named_files = match &program {
                    Ok(program) if spec.role == Role::Solution => {
                        let own = spec.paths().into_iter().map(|path| {
                            if path.is_dir() { path } else { path.with_file_name(".") }
                        });
                        NamedFiles::of(&program.files, own.chain([".".into()]).collect())
                    }
                    _ => NamedFiles::default(),
                };
                (
                    id,
                    Prepared {
                        program,
                        named_files,
                        warm: WarmPolicy::default(),
                        has_run_over: false.into(),
                    },
                )
            };
            prepared = pool.install(|| programs.par_iter().with_max_len(1).map(prepare).collect());
        }
        listener(Event::Status(""));
        Ok(Judge {
            suite,
            evidence: Evidence::default(),
            stop,
            programs: prepared,
            machine,
            turn: RwLock::new(()),
            pool,
        })
    }

    /// A digest of each program's files. This run need not have prepared them.
    pub(super) fn digests(&self, programs: &[ProgramId]) -> Vec<[u8; 32]> {
        let stand_in = (self.machine.is_none() && !programs.is_empty())
            .then(|| Machine::new(false).ok())
            .flatten();
        let Some(Machine { sandbox, cache }) = self.machine.as_ref().or(stand_in.as_ref()) else {
            return Vec::new();
        };
        let workshop = Workshop::new(self.suite, sandbox, cache, self.stop);
        let digest =
            |id: &ProgramId| workshop.recipe(self.suite.program(*id)).map(|recipe| recipe.digest());
        programs.iter().map(|id| digest(id).unwrap_or_default()).collect()
    }

    /// A program other than the solution. Its failure is the judge's.
    pub fn helper(&self, id: ProgramId, role: &str) -> Result<&Program, String> {
        self.programs[&id].program.as_ref().map_err(|failure| {
            let first_error = match failure {
                Unready::CompileError { words, .. } => {
                    words::first_error(words).map(|line| format!(": {line}"))
                }
                _ => None,
            };
            format!(
                "the {role} {}: {}{}",
                self.suite.program(id).name,
                failure.message(),
                first_error.unwrap_or_default()
            )
        })
    }

    /// The result that a solution gets on any case, if it could not be prepared.
    pub fn unready_result(&self, id: ProgramId) -> Option<CaseResult> {
        let ruling = self.solution(id).err()?;
        let (solution, details) = (self.suite.program(id).name.clone(), self.compiler_words(id));
        Some(CaseResult {
            solution,
            verdict: ruling.verdict,
            message: Some(ruling.message),
            details,
            ..CaseResult::default()
        })
    }

    pub(super) fn compiler_words(&self, id: ProgramId) -> Option<Box<Details>> {
        match &self.programs.get(&id)?.program {
            Err(Unready::CompileError { words, .. }) if !words.is_empty() => {
                Some(Box::new(Details {
                    compiler: Some(words::compiler_excerpt(words)),
                    ..Details::default()
                }))
            }
            _ => None,
        }
    }

    pub(super) fn is_confined(&self) -> bool {
        self.machine.as_ref().is_some_and(|machine| machine.sandbox.is_confined())
    }
}
