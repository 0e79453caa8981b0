//! Which solution runs on which case, and in what order.

use std::num::NonZeroUsize;

use std::str::FromStr;

use foldhash::HashSet;

use super::digest;
use super::task::Task;
use crate::results::Shard;
use crate::suite::{Case, CaseKind, Matcher, ProgramId, Suite};

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error(transparent)]
    BadFilter(#[from] globset::Error),
    #[error(
        "no case matches --filter {}; cases are named like {example}",
        shell_words::join(globs)
    )]
    NothingMatches { globs: Vec<String>, example: String },
    #[error("--only {name}: no solution has this name; they are named like {example}")]
    NoSuchSolution { name: String, example: String },
    #[error(
        "{0} has a grader of its own, which needs all results, so it cannot be split into shards"
    )]
    ShardedGrader(String),
}

#[derive(Clone, Copy, Debug)]
pub struct ShardChoice {
    index: usize,
    count: usize,
}

impl FromStr for ShardChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().map(NonZeroUsize::get);
        let parts = text.split_once('/').and_then(|(index, count)| {
            Some(ShardChoice { index: number(index)?, count: number(count)? })
        });
        parts
            .filter(|shard| shard.index <= shard.count)
            .ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

/// Chooses tasks by their program's name, which is `None` for a built-in solver, and their case.
pub type Choice<'a> = &'a dyn Fn(Option<&str>, &Case) -> bool;

#[derive(Default)]
pub struct Selection<'a> {
    pub only: Option<Choice<'a>>,
    pub shard: Option<ShardChoice>,
}

pub struct Plan {
    pub tasks: Vec<Task>,
    pub is_filtered: bool,
    /// The packages' own validators check the cases.
    pub validates: bool,
    pub shard: Option<Shard>,
    /// Empty without a shard.
    pub(super) programs_of_all_shards: Vec<ProgramId>,
}

/// The cases that were named and that `--filter` lets through, by their indexes.
fn chosen_cases(suite: &Suite) -> Result<Vec<usize>, PlanError> {
    let globs = &suite.settings.choice.filter;
    let filter = Matcher::new(globs)?;
    let is_chosen = |case: &Case| {
        // Nobody knows which cases a package that cannot be read would have had.
        let is_unread = matches!(case.kind, CaseKind::UnreadPackage);
        case.is_named && (is_unread || filter.is_empty() || filter.matches(&case.name, &case.input))
    };
    let chosen: Vec<usize> =
        (0..suite.cases.len()).filter(|&index| is_chosen(&suite.cases[index])).collect();
    if chosen.is_empty() {
        return Err(PlanError::NothingMatches {
            globs: globs.clone(),
            example: suite.cases[0].name.to_string(),
        });
    }
    Ok(chosen)
}

/// Leaves the tasks of the solutions that `--only` names, if it names any.
fn keep_named_solutions(tasks: &mut Vec<Task>, suite: &Suite) -> Result<(), PlanError> {
    let names = Vec::from_iter(
        suite.settings.choice.only.iter().map(|name| name.replace(std::path::MAIN_SEPARATOR, "/")),
    );
    let is_unknown = |name: &&String| !tasks.iter().any(|task| task.solution_name(suite) == *name);
    if let Some(name) = names.iter().find(is_unknown) {
        let example = tasks[0].solution_name(suite).to_owned();
        return Err(PlanError::NoSuchSolution { name: name.clone(), example });
    }
    if !names.is_empty() {
        tasks.retain(|task| names.iter().any(|name| name == task.solution_name(suite)));
    }
    Ok(())
}

impl Plan {
    /// Cases that share their solutions form a block, which is run one solution after another.
    pub fn new(suite: &Suite, selection: Selection) -> Result<Plan, PlanError> {
        let chosen = chosen_cases(suite)?;
        let solutions = |index: usize| &suite.cases[index].rules.solutions;
        let mut tasks = Vec::new();
        for block in chosen.chunk_by(|&a, &b| solutions(a) == solutions(b)) {
            let named = solutions(block[0]);
            for solution in named.iter().copied().map(Some).chain(named.is_empty().then_some(None))
            {
                tasks.extend(block.iter().map(|&case| Task { case, solution, order: 0 }));
            }
        }
        keep_named_solutions(&mut tasks, suite)?;
        let before = tasks.len();
        if let Some(only) = selection.only {
            tasks.retain(|task| only(task.program_name(suite), task.case(suite)));
        }
        let mut plan = Plan {
            is_filtered: chosen.len() < suite.cases.len() || tasks.len() < before,
            tasks,
            validates: true,
            shard: None,
            programs_of_all_shards: Vec::new(),
        };
        plan.number();
        if let Some(ShardChoice { index, count }) = selection.shard {
            if let Some(package) = suite.packages.iter().find(|package| package.grader.is_some()) {
                return Err(PlanError::ShardedGrader(package.name.clone()));
            }
            plan.shard = Some(Shard {
                index,
                count,
                run: digest::of_tasks(suite, &plan.tasks),
                total: plan.tasks.len(),
            });
            plan.programs_of_all_shards = plan.programs(suite);
            // Dealing in turn spreads a run of large cases over all shards.
            plan.tasks.retain(|task| task.order % count == index - 1);
        }
        Ok(plan)
    }

    /// Moves some tasks to the front. Groups depend on their order, so a package keeps it.
    pub fn put_first(&mut self, suite: &Suite, is_urgent: Choice) {
        if suite.groups.is_empty() && self.shard.is_none() {
            self.tasks.sort_by_key(|task| !is_urgent(task.program_name(suite), task.case(suite)));
            self.number();
        }
    }

    fn number(&mut self) {
        self.tasks.iter_mut().enumerate().for_each(|(order, task)| task.order = order);
    }

    /// Whether some case is judged with more than one solution.
    pub fn compares_solutions(&self, suite: &Suite) -> bool {
        self.tasks.iter().any(|task| task.case(suite).rules.solutions.len() > 1)
    }

    /// Every program that the tasks need.
    pub fn programs(&self, suite: &Suite) -> Vec<ProgramId> {
        let mut ids = HashSet::default();
        for task in self.tasks.iter().filter(|task| task.case(suite).error.is_none()) {
            let case = task.case(suite);
            ids.extend(case.rules.helpers().chain(task.solution));
            if self.validates {
                ids.extend(case.rules.validators.iter().map(|validator| validator.program));
            }
            let Some(package) = suite.package_of(case) else { continue };
            ids.extend(package.grader);
            if case.rules.time_limit.is_none() {
                ids.extend(package.timed.iter().map(|(id, _)| id));
            }
        }
        let mut ids: Vec<_> = ids.into_iter().collect();
        ids.sort();
        ids
    }
}
