//! Runs a plan: the workers take jobs from the `board` until there are none left.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::board::{Assigned, Board, Job};
use super::digest;
use super::dispatch::{Dispatcher, Hooks};
use super::event::Event;
use super::grader;
use super::lane::Purpose;
use super::plan::Plan;
use super::sequence::Sequence;
use super::session::Session;
use super::worker::Worker;
use crate::results::{CaseResult, PackageLimit, Report, Shard, Verdict, Warning};
use crate::suite::Role;

/// What the workers share, under one lock.
struct Progress<'a> {
    board: Board<'a>,
    sequence: Sequence<'a>,
    /// How many workers wait for a job.
    idle: usize,
}

/// Judges every task of `plan`. The caller adds what only it knows to the report, and concludes it.
pub fn run(session: &Session, plan: &Plan, hooks: &Hooks) -> Report {
    let shard = plan.shard.clone().map(|shard| Shard {
        run: digest::with_programs(&shard.run, &plan.programs_of_all_shards, session),
        ..shard
    });
    let dispatcher = Dispatcher::new(session, plan, hooks);
    let progress = Mutex::new(Progress {
        board: Board::new(session, plan),
        sequence: Sequence::new(&dispatcher, plan),
        idle: 0,
    });
    let job_ended = Condvar::new();
    Worker::on_each_thread(session, |worker| {
        work(worker, &dispatcher, plan, &progress, &job_ended)
    });
    session.trim_cache();
    dispatcher.remember();
    let Progress { board, sequence, .. } =
        progress.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut report = report_of(session, plan, board.calibration.limits, sequence.results);
    report.shard = shard;
    report.taken = session.suite.taken.clone();
    for (name, entry) in entries(session) {
        // A student has one for each exercise.
        let known = report.entries.entry(name).or_default();
        *known =
            if known.is_empty() || *known == entry { entry } else { format!("{known}, {entry}") };
    }
    report.students = session.suite.students();
    report.warnings.splice(..0, session.suite.warnings.iter().cloned());
    report
        .warnings
        .extend(skipped_programs(session).chain(dispatcher.validation.warnings(session.suite)));
    report
}

fn work(
    worker: &mut Worker,
    dispatcher: &Dispatcher,
    plan: &Plan,
    progress: &Mutex<Progress>,
    job_ended: &Condvar,
) {
    let lock = || progress.lock().unwrap_or_else(PoisonError::into_inner);
    let mut shared = lock();
    loop {
        let Some(job) = shared.board.next_job() else {
            if shared.board.is_exhausted() {
                return job_ended.notify_all();
            }
            shared.idle += 1;
            shared = job_ended.wait(shared).unwrap_or_else(PoisonError::into_inner);
            shared.idle -= 1;
            continue;
        };
        drop(shared);
        match job {
            Job::Build(id) => {
                dispatcher.session.build(id, dispatcher.hooks.listener);
                shared = lock();
            }
            Job::Task(mut assigned) => {
                let result = perform(worker, dispatcher, &mut assigned);
                shared = lock();
                shared.finish(&assigned, result, dispatcher, plan);
            }
        }
        if shared.idle > 0 {
            job_ended.notify_all();
        }
    }
}

fn perform(
    worker: &mut Worker,
    dispatcher: &Dispatcher,
    assigned: &mut Assigned,
) -> Option<CaseResult> {
    let Assigned { purpose, ticket, time_limit, known, .. } = assigned;
    if *purpose == Purpose::Validate {
        _ = dispatcher.validation.check(worker, ticket.task.case);
        return None;
    }
    let result = match known.take() {
        Some(result) => result,
        None if ticket.is_skipped => dispatcher.not_run(worker, &ticket.task),
        None => dispatcher.judge(worker, &ticket.task, *time_limit, &ticket.stop),
    };
    if *purpose == Purpose::Report {
        (dispatcher.hooks.listener)(Event::Progress);
    }
    Some(result)
}

impl Progress<'_> {
    fn finish(
        &mut self,
        assigned: &Assigned,
        result: Option<CaseResult>,
        dispatcher: &Dispatcher,
        plan: &Plan,
    ) {
        let session = dispatcher.session;
        let Assigned { ticket, purpose, .. } = assigned;
        let Board { lanes, calibration, .. } = &mut self.board;
        let lane = &mut lanes[assigned.lane];
        lane.end(ticket.position);
        let Some(result) = result else { return };
        if let Purpose::Time(package) = *purpose {
            // A solution that never ends would cost the provisional limit on every case.
            if result.verdict == Verdict::Tle {
                lane.give_up();
            }
            if result.verdict != Verdict::Skip {
                calibration.add(&ticket.task, result);
            }
            if lane.is_finished() {
                calibration.finish_one(package);
            }
        } else {
            let is_contest = session.suite.packages.len() > 1
                && !session.suite.expectations.is_empty()
                && plan.shard.is_none()
                && dispatcher.hooks.checks;
            let on_package = |package: usize, results: &[CaseResult]| {
                if is_contest {
                    let mut report = report_of(
                        session,
                        plan,
                        vec![calibration.limits[package].clone()],
                        results.to_vec(),
                    );
                    report.conclude(&session.suite.expectations);
                    (dispatcher.hooks.listener)(Event::Package(&report));
                }
            };
            lane.admit(ticket.position, result, session.suite, |place, result| {
                self.sequence.accept(place, result, on_package)
            });
        }
        if lane.is_finished() {
            ticket.task.solution.into_iter().for_each(|id| dispatcher.twins.forget(id));
        }
    }
}

fn report_of(
    session: &Session,
    plan: &Plan,
    packages: Vec<PackageLimit>,
    results: Vec<CaseResult>,
) -> Report {
    let choice = &session.suite.settings.choice;
    let mut report = Report {
        interrupted: session.stop.is_requested(),
        filtered: plan.is_filtered,
        fail_fast: choice.fail_fast,
        all_cases: choice.all_cases,
        packages,
        groups: session.suite.groups.clone(),
        results,
        ..Report::default()
    };
    grader::add_custom_grades(session, &mut report);
    report
}

fn entries(session: &Session) -> impl Iterator<Item = (Arc<str>, String)> {
    session.program_ids().filter_map(|id| {
        Some((session.suite.programs[id].name.clone(), session.prepared(id).entry.clone()?))
    })
}

/// The submissions and validators of packages whose languages are not installed.
fn skipped_programs(session: &Session) -> impl Iterator<Item = Warning> {
    session.program_ids().filter_map(|id| {
        let spec = &session.suite.programs[id];
        let cause = session
            .prepared(id)
            .program
            .as_ref()
            .err()
            .filter(|failure| failure.is_unavailable())?
            .to_string();
        let name = spec.name.to_string();
        let is_validator = || {
            session.suite.packages.iter().any(|package| {
                session.suite.cases[package.cases.start]
                    .rules
                    .validators
                    .iter()
                    .any(|validator| validator.program == id)
            })
        };
        match spec.role {
            Role::Submission => Some(Warning::SubmissionSkipped { name, cause }),
            _ => is_validator().then_some(Warning::ValidatorSkipped { name, cause }),
        }
    })
}
