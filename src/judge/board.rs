//! Decides what each idle worker does next.
//!
//! A failure may make the rest of a solution's cases needless. So each worker takes a solution of
//! its own while there are enough, and two share one only when the other choice is to idle.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::calibrate::{Calibration, PROVISIONAL_LIMIT};
use super::lane::{Lane, Purpose, Ticket};
use super::plan::Plan;
use super::session::Session;
use super::task::Task;
use crate::results::{CaseResult, SkipRules, Thoroughness};
use crate::suite::ProgramId;

pub(super) enum Job {
    Build(ProgramId),
    Task(Box<Assigned>),
}

pub(super) struct Assigned {
    pub lane: usize,
    pub purpose: Purpose,
    pub ticket: Ticket,
    /// `None` where a package's could not be derived.
    pub time_limit: Option<Duration>,
    /// The task was run to derive the limit.
    pub known: Option<CaseResult>,
}

pub(super) struct Board<'a> {
    session: &'a Session<'a>,
    /// Each program that nobody is building yet, with the first lane of the package that needs it.
    builds: VecDeque<(usize, ProgramId)>,
    pub lanes: Vec<Lane<'a>>,
    /// All lanes before this one have no task left to start.
    first_open: usize,
    pub calibration: Calibration<'a>,
}

impl<'a> Board<'a> {
    pub fn new(session: &'a Session, plan: &Plan) -> Self {
        let suite = session.suite;
        let mut board = Board {
            session,
            builds: VecDeque::new(),
            lanes: Vec::new(),
            first_open: 0,
            calibration: Calibration::new(suite),
        };
        let choice = &suite.settings.choice;
        let thoroughness = Thoroughness::new(choice.fail_fast, choice.all_cases);
        let may_skip = thoroughness == Thoroughness::FailFast
            || thoroughness == Thoroughness::Usual && !suite.groups.is_empty();
        let mut first_lanes = HashMap::default();
        let mut first_needed = HashMap::default();
        for tasks in lanes_of(plan, may_skip) {
            let mut packages =
                Vec::from_iter(tasks.iter().map(|(task, _)| task.case(suite).rules.package));
            packages.dedup();
            for &package in &packages {
                if let Entry::Vacant(first) = first_lanes.entry(package) {
                    first.insert(board.lanes.len());
                    package.into_iter().for_each(|package| board.add_groundwork(package, plan));
                }
            }
            tasks[0]
                .0
                .solution
                .into_iter()
                .for_each(|id| _ = first_needed.insert(id, first_lanes[&packages[0]]));
            let rules =
                may_skip.then(|| SkipRules::new(&suite.groups, &suite.expectations, thoroughness));
            board.lanes.push(Lane::new(Purpose::Report, tasks, rules));
        }
        // Programs are numbered by their packages, and a package's helpers come first.
        let mut lane = board.lanes.len();
        for id in Vec::from_iter(session.program_ids()).into_iter().rev() {
            lane = first_needed.get(&id).map_or(lane, |&first| first.min(lane));
            board.builds.push_front((lane, id));
        }
        board
    }

    /// Adds what comes before a package's own tasks.
    fn add_groundwork(&mut self, package: usize, plan: &Plan) {
        let suite = self.session.suite;
        let is_own = |task: &&Task| {
            task.case(suite).rules.package == Some(package) && task.case(suite).error.is_none()
        };
        let own = Vec::from_iter(plan.tasks.iter().filter(is_own));
        let mut seen = HashSet::default();
        let checked = own.iter().filter(|task| {
            plan.validates
                && task.case(suite).rules.validates
                && task.solution.is_some()
                && seen.insert(task.case)
        });
        self.lanes.push(Lane::new(
            Purpose::Validate,
            checked.map(|task| (**task, 0)).collect(),
            None,
        ));
        for tasks in if own.is_empty() { Vec::new() } else { self.calibration.plan(package) } {
            self.lanes.push(Lane::new(
                Purpose::Time(package),
                tasks.into_iter().map(|task| (task, 0)).collect(),
                None,
            ));
        }
    }

    /// Whether there will be no more jobs. Some may still be in progress.
    pub fn is_exhausted(&self) -> bool {
        self.builds.is_empty() && self.first_open == self.lanes.len()
    }

    /// `None` if all that is left must wait for a job in progress.
    pub fn next_job(&mut self) -> Option<Job> {
        while self.lanes.get(self.first_open).is_some_and(|lane| lane.next_task().is_none()) {
            self.first_open += 1;
        }
        let until_next_build = self.builds.front().map_or(self.lanes.len(), |(lane, _)| *lane);
        let mut ready =
            (self.first_open..until_next_build).filter(|&lane| self.is_ready(&self.lanes[lane]));
        let first = ready.next();
        let safe = first.into_iter().chain(ready).find(|&lane| !self.lanes[lane].would_gamble());
        if safe.is_none()
            && let Some((_, id)) = self.builds.pop_front()
        {
            return Some(Job::Build(id));
        }
        Some(Job::Task(Box::new(self.assign(safe.or(first)?))))
    }

    fn is_ready(&self, lane: &Lane) -> bool {
        let Some(task) = lane.next_task() else { return false };
        let rules = &task.case(self.session.suite).rules;
        let awaits_limit = lane.purpose == Purpose::Report
            && rules.package.is_some_and(|package| self.calibration.is_waiting_for(package));
        let solution = task.solution.filter(|_| lane.purpose != Purpose::Validate);
        let mut programs = rules
            .helpers()
            .chain(rules.validators.iter().map(|validator| validator.program))
            .chain(solution);
        !awaits_limit && programs.all(|id| self.session.is_prepared(id))
    }

    fn assign(&mut self, lane: usize) -> Assigned {
        let suite = self.session.suite;
        let purpose = self.lanes[lane].purpose;
        let ticket = self.lanes[lane].start(suite, self.session.stop);
        let rules = &ticket.task.case(suite).rules;
        let derived = || self.calibration.limits[rules.package?].time_limit;
        let time_limit = if purpose == Purpose::Report {
            rules.time_limit.or_else(derived)
        } else {
            Some(PROVISIONAL_LIMIT)
        };
        let known =
            if purpose == Purpose::Report { self.calibration.take(&ticket.task) } else { None };
        Assigned { lane, purpose, ticket, time_limit, known }
    }
}

/// The plan's tasks with their places. Where a result may cause a skip, a lane has all tasks of one
/// solution. Otherwise the lanes keep the plan's order.
fn lanes_of(plan: &Plan, may_skip: bool) -> Vec<Vec<(Task, usize)>> {
    let mut lanes: Vec<Vec<(Task, usize)>> = Vec::new();
    let mut lane_of = HashMap::default();
    for (place, task) in plan.tasks.iter().enumerate() {
        let is_continued = lanes.last().is_some_and(|last| last[0].0.solution == task.solution);
        let lane = if is_continued {
            lanes.len() - 1
        } else if may_skip {
            *lane_of.entry(task.solution).or_insert(lanes.len())
        } else {
            lanes.len()
        };
        lanes.resize_with(lanes.len().max(lane + 1), Vec::new);
        lanes[lane].push((*task, place));
    }
    lanes
}
