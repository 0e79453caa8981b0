//! One task of a plan: reads its files, has a worker judge it, and names the result.

use std::path::PathBuf;
use std::time::Duration;

use super::blame::INTERRUPTED;
use super::builtin::solver_by_format;
use super::plan::{Task, problem_of};
use super::schedule::{Outcome, Run};
use super::trial::{Judged, Trial, Worker};
use crate::check::{Ruling, Spacing};
use crate::results::{CaseResult, DetailBudget, Verdict};
use crate::suite::{Case, ProgramId, Role, Worth};
use crate::text::Blob;

impl Run<'_> {
    /// `time_limit` is `None` where a package's could not be derived.
    pub fn judge_task(
        &self,
        worker: &mut Worker,
        task: &Task,
        time_limit: Option<Duration>,
    ) -> CaseResult {
        let case = &self.judge.suite.cases[task.case];
        let verdict_only = |ruling| self.verdict_only(task, ruling);
        let interrupted = || verdict_only(Ruling::new(Verdict::Skip, INTERRUPTED));
        if self.judge.stop.is_requested() {
            return interrupted();
        }
        if let Some(result) = self.unready(task) {
            return result;
        }
        let no_limit = "the package states no time limit, and no accepted submission passed a case to derive one from; pass -t";
        let judged = time_limit
            .ok_or_else(|| no_limit.to_owned())
            .and_then(|limit| self.load_and_judge(worker, task, limit));
        let saved = judged.and_then(|Judged { result, output }| {
            let result = self.named(task, result);
            output
                .map_or(Ok(()), |output| {
                    (self.hooks.on_output)(Outcome { case, result: &result, output: &output })
                })
                .map(|()| result)
        });
        saved.unwrap_or_else(|cause| {
            if self.judge.stop.is_requested() {
                interrupted()
            } else {
                verdict_only(Ruling::new(Verdict::Je, cause))
            }
        })
    }

    pub(super) fn not_run(&self, task: &Task) -> CaseResult {
        let case = &self.judge.suite.cases[task.case];
        let solver = task
            .solution
            .is_none()
            .then(|| problem_of(case).or_else(|| solver_by_format(&case.input)))
            .flatten();
        self.named(
            task,
            CaseResult {
                solution: solver.map(|problem| problem.name().into()).unwrap_or_default(),
                ..CaseResult::default()
            },
        )
    }

    /// The result of a task that cannot start.
    pub(super) fn unready(&self, task: &Task) -> Option<CaseResult> {
        let (judge, case) = (self.judge, &self.judge.suite.cases[task.case]);
        let tools = [(case.rules.checker, "checker"), (case.rules.interactor, "interactor")];
        let broken = || tools.into_iter().find_map(|(id, role)| judge.helper(id?, role).err());
        let ruling = match case.fault.clone() {
            Some(cause) => Ruling::new(Verdict::Je, cause),
            None => broken()
                .map(|cause| Ruling::new(Verdict::Je, cause))
                .or_else(|| judge.solution(task.solution?).err())?,
        };
        Some(self.verdict_only(task, ruling))
    }

    fn load_and_judge(
        &self,
        worker: &mut Worker,
        task: &Task,
        time_limit: Duration,
    ) -> Result<Judged, String> {
        let suite = self.judge.suite;
        let (case, file) =
            (&suite.cases[task.case], suite.project.shown(&suite.cases[task.case].input));
        let rules = &*case.rules;
        let input = Blob::open(&case.input)
            .and_then(|blob| if rules.raw_input { Ok(blob) } else { blob.served() });
        let input = input.map_err(|error| format!("{file}: {error}"))?;
        let open_answer = |path: &PathBuf| {
            let tidy = match (rules.checker.or(rules.interactor), rules.comparison.spacing) {
                (Some(_), _) | (_, Spacing::Exact) if rules.raw_input => Ok,
                (Some(_), _) => Blob::served,
                (None, Spacing::Exact) => Blob::with_unix_lines,
                (None, _) if rules.raw_input => Blob::unmarked,
                (None, _) => Blob::readable,
            };
            Blob::open(path)
                .and_then(tidy)
                .map_err(|error| format!("{}: {error}", suite.project.shown(path)))
        };
        let author = self.author_of_answer(case);
        let why_no_answer = self.why_no_answer(case, author);
        let answer = case
            .answer
            .as_ref()
            .filter(|_| author.is_none() && (self.hooks.checks || rules.interactor.is_some()))
            .map(open_answer)
            .transpose()?;
        let trial = Trial {
            rules,
            file: &file,
            input: &input,
            answer: answer.as_ref(),
            why_no_answer: why_no_answer.as_deref(),
            solution: task.solution,
            problem: (task.solution.is_none() || self.judge.evidence.pictures)
                .then(|| problem_of(case))
                .flatten()
                .or(rules.problem),
            time_limit,
            worth: case.worth,
            package: suite.package_of(case),
            checks: self.hooks.checks,
            wants_picture: task.order < DetailBudget::PASSES,
        };
        let referenced = match self.vetted.get(task.case) {
            None => worker.vet(&trial)?,
            Some(shared) => {
                let path = shared
                    .get_or_init(|| {
                        worker.vet(&trial)?.map(|answer| self.set_aside(&answer)).transpose()
                    })
                    .as_ref()?;
                path.as_deref().map(Blob::open).transpose().map_err(|error| error.to_string())?
            }
        };
        Ok(worker.judge(&Trial { answer: trial.answer.or(referenced.as_ref()), ..trial }))
    }

    /// The solution whose source names the case's answer file, and so may have written it.
    fn author_of_answer(&self, case: &Case) -> Option<ProgramId> {
        let answer = case.answer.as_ref()?;
        let names_it = |id: &ProgramId| {
            self.judge.suite.program(*id).role == Role::Solution
                && self
                    .judge
                    .programs
                    .get(id)
                    .is_some_and(|prepared| prepared.named_files.include(answer))
        };
        case.rules.solutions.iter().copied().find(names_it)
    }

    fn why_no_answer(&self, case: &Case, author: Option<ProgramId>) -> Option<String> {
        let suite = self.judge.suite;
        if let Some(author) = author {
            return Some(format!(
                "{} is no answer: the source of {} names it, so it may be that program's own output; save the right answer under another name, such as with `expected` or `ans` for `out`",
                suite.project.shown(case.answer.as_ref()?),
                suite.program(author).name
            ));
        }
        let nearest = &case.missing_answer.as_ref()?.nearest;
        (!nearest.is_empty()).then(|| format!("there is no answer to check against; the nearest files are {} (see --layout, or `gavel record`)", nearest.join(", ")))
    }

    /// Keeps a reference's answer for the other solutions, without holding it in memory.
    fn set_aside(&self, answer: &Blob) -> Result<PathBuf, String> {
        let write = || {
            let machine = self.judge.machine.as_ref().ok_or(std::io::ErrorKind::NotFound)?;
            let (file, path) = tempfile::NamedTempFile::new_in(machine.sandbox.folder())?.keep()?;
            answer.write_to(file).map(|()| path)
        };
        write()
            .map_err(|error: std::io::Error| format!("cannot keep the reference's answer: {error}"))
    }

    fn verdict_only(&self, task: &Task, mut ruling: Ruling) -> CaseResult {
        let case = &self.judge.suite.cases[task.case];
        let score = super::score::settle(&mut ruling, case.worth, &case.rules);
        self.named(
            task,
            CaseResult {
                verdict: ruling.verdict,
                message: Some(ruling.message),
                score,
                ..CaseResult::default()
            },
        )
    }

    fn named(&self, task: &Task, result: CaseResult) -> CaseResult {
        let (suite, case) = (self.judge.suite, &self.judge.suite.cases[task.case]);
        CaseResult {
            case: case.name.clone(),
            solution: match task.solution {
                Some(id) => suite.program(id).name.clone(),
                None if result.solution.is_empty() => task.solution_name(suite).into(),
                None => result.solution,
            },
            built_in: task.solution.is_none(),
            order: task.order,
            group: case.group,
            max_score: if let Worth::Share(full) | Worth::UpTo(full) = case.worth {
                Some(full)
            } else {
                None
            },
            file: (!matches!(result.verdict, Verdict::Ac | Verdict::Skip))
                .then(|| suite.project.shown(&case.input)),
            ..result
        }
    }
}
