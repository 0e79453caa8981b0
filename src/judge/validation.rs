//! Checks a package's data with its own validators, once for each case. What has passed is noted in
//! the cache by its contents.

use std::io;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::attempt;
use super::helpers::{ValidatorCall, run_validator};
use super::runner::{LauncherSlot, Runner, attach};
use super::session::Session;
use super::trial::{Attempt, JudgeError, Trial};
use super::worker::Worker;
use crate::check::Ruling;
use crate::program::Key;
use crate::results::{HelperRole, Reason, Verdict, Warning};
use crate::suite::{AnswerCheck, Case, CaseKind, DataCheck, Scoring, Subject, Suite};
use crate::text::Blob;

pub(super) struct Validation {
    /// For each case. Empty if nothing is validated.
    outcomes: Vec<OnceLock<Result<(), JudgeError>>>,
    /// The cases whose answers the checker rejects, where the format allows that.
    doubted: Mutex<Vec<usize>>,
}

impl Validation {
    pub fn new(suite: &Suite, is_wanted: bool) -> Validation {
        let is_needed = is_wanted && suite.cases.iter().any(|case| case.rules.validates);
        Validation {
            outcomes: vec![OnceLock::new(); if is_needed { suite.cases.len() } else { 0 }],
            doubted: Mutex::default(),
        }
    }

    pub fn check(&self, worker: &mut Worker, index: usize) -> Result<(), JudgeError> {
        let session = worker.runner.session;
        let case = &session.suite.cases[index];
        let Some(outcome) =
            self.outcomes.get(index).filter(|_| case.rules.validates && case.error.is_none())
        else {
            return Ok(());
        };
        let check = || {
            let _turn = session.run_beside_others();
            let mut checks = Checks::new(&mut worker.runner, case)?;
            checks.validators(Subject::Input)?;
            checks.validators(Subject::Answer)?;
            match (checks.rejection_of_answer()?, &case.answer_check) {
                (Some(why), AnswerCheck::Must(output)) => {
                    return Err(Reason::InvalidAnswer { file: checks.shown(output), why }.into());
                }
                (Some(_), _) => {
                    self.doubted.lock().unwrap_or_else(PoisonError::into_inner).push(index)
                }
                (None, _) => {}
            }
            Ok(())
        };
        outcome.get_or_init(check).clone()
    }

    pub fn warnings(&self, suite: &Suite) -> Vec<Warning> {
        let mut doubted = self.doubted.lock().unwrap_or_else(PoisonError::into_inner);
        doubted.sort_unstable();
        let by_package =
            doubted.chunk_by(|&a, &b| suite.cases[a].rules.package == suite.cases[b].rules.package);
        by_package
            .map(|cases| Warning::AnswersAreNotOutputs {
                example: suite.cases[cases[0]].name.to_string(),
                count: cases.len(),
            })
            .collect()
    }
}

/// Tries the validators on data that the package files as invalid or as valid.
pub(super) fn try_validators(runner: &mut Runner, case: &Case) -> Result<Ruling, JudgeError> {
    let CaseKind::ForValidators(wanted) = &case.kind else { return Ok(Ruling::accepted()) };
    let _turn = runner.session.run_beside_others();
    let mut checks = Checks::new(runner, case)?;
    if let DataCheck::InvalidInput = wanted {
        return checks.expect_refusal(Subject::Input);
    }
    checks.validators(Subject::Input)?;
    let (DataCheck::InvalidOutput(output) | DataCheck::ValidOutput(output)) = wanted else {
        return if checks.rejection_of_answer()?.is_some() {
            Ok(Ruling::accepted())
        } else {
            checks.expect_refusal(Subject::Answer)
        };
    };
    let file = checks.shown(output);
    match (checks.rejection_of(output)?, wanted) {
        (None, DataCheck::InvalidOutput(_)) => {
            Err(Reason::WronglyAccepted { file, by: HelperRole::Checker }.into())
        }
        (Some(why), DataCheck::ValidOutput(_)) => Err(Reason::WronglyRejected { file, why }.into()),
        _ => Ok(Ruling::accepted()),
    }
}

struct Checks<'a, 'session> {
    runner: &'a mut Runner<'session>,
    session: &'session Session<'session>,
    case: &'a Case,
    input: Blob,
    answer: Option<Blob>,
    /// Covers the case's files.
    key: Key,
    /// A validator is in a language that is not installed.
    has_skipped: bool,
}

impl<'a, 'session> Checks<'a, 'session> {
    fn new(runner: &'a mut Runner<'session>, case: &'a Case) -> Result<Self, JudgeError> {
        let session = runner.session;
        let mut checks = Checks {
            runner,
            session,
            case,
            input: Blob::default(),
            answer: None,
            key: Key::new("valid"),
            has_skipped: false,
        };
        checks.input = checks.open(&case.input)?;
        checks.answer = case.answer.as_ref().map(|answer| checks.open(answer)).transpose()?;
        for file in &case.attachments {
            checks.key.add(file.name.as_os_str().as_encoded_bytes());
            checks.open(&file.path)?;
        }
        Ok(checks)
    }

    fn shown(&self, file: &Path) -> String {
        self.session.suite.project.shown(file)
    }

    fn failed(&self, file: &Path, error: io::Error) -> Reason {
        Reason::Failed { file: self.shown(file), cause: error.to_string() }
    }

    /// Also adds the contents to the key.
    fn open(&mut self, file: &Path) -> Result<Blob, Reason> {
        let is_raw = self.case.rules.validates_stored_bytes;
        let opened =
            Blob::open(file).and_then(|blob| if is_raw { Ok(blob) } else { blob.served() });
        let hashed = opened.and_then(|blob| self.key.add_blob(&blob).map(|_| ()).and(Ok(blob)));
        hashed.map_err(|error| self.failed(file, error))
    }

    /// Runs `check` unless the cache says that it has passed under `key`. Nothing is noted for a
    /// program that has no identity.
    fn unless_known<T>(
        &mut self,
        key: Option<Key>,
        check: impl FnOnce(&mut Self) -> Result<Option<T>, JudgeError>,
    ) -> Result<Option<T>, JudgeError> {
        let noted = self.session.machine.map(|machine| &machine.cache).zip(key);
        if noted.as_ref().is_some_and(|(cache, key)| cache.note(key).is_some()) {
            return Ok(None);
        }
        let objection = check(self)?;
        if let (Some((cache, key)), None) = (&noted, &objection) {
            cache.set_note(key, b"");
        }
        Ok(objection)
    }

    /// Every validator of `subject` must accept.
    fn validators(&mut self, subject: Subject) -> Result<(), JudgeError> {
        let case = self.case;
        let file = match (subject, &case.answer) {
            (Subject::Input, _) => &case.input,
            (Subject::Answer, Some(answer)) => answer,
            (Subject::Answer, None) => return Ok(()),
        };
        for validator in
            case.rules.validators.iter().filter(|validator| validator.subject == subject)
        {
            let id = validator.program;
            if self
                .session
                .prepared(id)
                .program
                .as_ref()
                .is_err_and(|failure| failure.is_unavailable())
            {
                self.has_skipped = true;
                continue;
            }
            let mut key = self.key.clone();
            key.add(format!("{:?}", (subject, &validator.arguments)));
            let key = self
                .session
                .helper(id, HelperRole::Validator)?
                .identity
                .map(|identity| key.add(identity).clone());
            self.unless_known::<()>(key, |checks| {
                let mut arguments = validator.arguments.clone();
                let is_script = checks.session.suite.programs[id].name.ends_with(".ctd");
                checks
                    .lay_out(subject, &mut arguments)
                    .map_err(|error| checks.failed(file, error))?;
                let stdin = checks
                    .answer
                    .as_ref()
                    .filter(|_| subject == Subject::Answer)
                    .unwrap_or(&checks.input);
                let call = ValidatorCall {
                    id,
                    arguments: if is_script { &[] } else { &arguments },
                    stdin,
                    file: &checks.shown(file),
                };
                run_validator(checks.runner, call, &case.rules).map(|()| None)
            })?;
        }
        Ok(())
    }

    /// A validator of answers is given the input as its first argument.
    fn lay_out(&mut self, subject: Subject, arguments: &mut Vec<String>) -> io::Result<()> {
        let launcher = self.runner.fresh(LauncherSlot::Helper)?;
        if subject == Subject::Input {
            return attach(launcher, &self.case.attachments);
        }
        arguments.insert(
            0,
            launcher.work_dir().write("input", &self.input)?.to_string_lossy().into_owned(),
        );
        Ok(())
    }

    fn expect_refusal(&mut self, subject: Subject) -> Result<Ruling, JudgeError> {
        match self.validators(subject) {
            Err(why)
                if matches!(why.reason, Some(Reason::InvalidInput { .. }))
                    && !self.runner.stop.is_requested() =>
            {
                Ok(Ruling::accepted())
            }
            Err(why) => Err(why),
            Ok(()) if self.has_skipped => Ok(Ruling::new(Verdict::Skip, Reason::ValidatorMissing)),
            Ok(()) => {
                let file = self
                    .case
                    .answer
                    .as_ref()
                    .filter(|_| subject == Subject::Answer)
                    .unwrap_or(&self.case.input);
                Err(Reason::WronglyAccepted { file: self.shown(file), by: HelperRole::Validator }
                    .into())
            }
        }
    }

    fn rejection_of_answer(&mut self) -> Result<Option<JudgeError>, JudgeError> {
        match &self.case.answer_check {
            AnswerCheck::Must(output) if self.answer.is_some() => self.rejection_of(output),
            // A checker that is not written for answers may even break down on one.
            AnswerCheck::Should(output) if self.answer.is_some() => {
                match self.rejection_of(output) {
                    Err(why) if !matches!(why.reason, Some(Reason::HelperNotPrepared { .. })) => {
                        Ok(Some(why))
                    }
                    other => other,
                }
            }
            _ => Ok(None),
        }
    }

    /// Why the checker rejects `output`, if it does.
    fn rejection_of(&mut self, output: &Path) -> Result<Option<JudgeError>, JudgeError> {
        let case = self.case;
        let rules = &*case.rules;
        let output_text = self.open(output)?;
        let mut key = self.key.clone();
        key.add(format!("{:?}", rules.arguments.checker));
        let mut key = rules.checker.is_some().then_some(key);
        for id in rules.checker.iter().chain(&rules.more_checkers) {
            let identity = self.session.helper(*id, HelperRole::Checker)?.identity;
            key = key.zip(identity).map(|(mut key, identity)| key.add(identity).clone());
        }
        self.unless_known(key, |checks| {
            let file = checks.shown(&case.input);
            let trial = Trial {
                rules,
                file: &file,
                input: &checks.input,
                stored_input: None,
                answer: checks.answer.as_ref(),
                attachments: &[],
                feedback: &[],
                why_no_answer: None,
                solution: None,
                problem: None,
                time_limit: rules.helper_limits.time,
                scoring: Scoring::Unscored,
                package: checks.session.suite.package_of(case),
                checks: true,
                wants_picture: false,
            };
            let mut attempt = Attempt { output: Some(output_text), ..Ruling::accepted().into() };
            attempt::check(checks.runner, &trial, &mut attempt)
                .map_err(|error| trial.failed(error))?;
            match attempt.ruling.verdict {
                Verdict::Ac | Verdict::Pc => Ok(None),
                verdict if verdict.is_unjudged() => Err(attempt.ruling.explanation.into()),
                _ => Ok(Some(attempt.ruling.explanation.into())),
            }
        })
    }
}
