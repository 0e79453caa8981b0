//! `gavel exec`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::targets::Targets;
use crate::judge::{Event, Session, Trial, Worker};
use crate::os;
use crate::report::{Console, Progress, Terminal};
use crate::results::{Exit, Verdict};
use crate::sandbox::{Ending, Status};
use crate::settings::{JudgingOptions, Layer};
use crate::stop::Stop;
use crate::suite::{self, Case, CaseKind, ProgramId, Rules, Suite};
use crate::text::{Blob, shown_path};

#[derive(Args)]
pub(super) struct Arguments {
    /// The solution; a case, as its input; or a case alone, to play against its interactor
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The solution's own arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<String>,
    #[command(flatten)]
    _settings: JudgingOptions,
}

/// Returns the program's exit code, as a shell would give it.
pub(super) fn main(arguments: Arguments, flags: Layer) -> Result<u8> {
    let targets = Targets::new(arguments.paths, flags)?;
    let stop = &Stop::catch_interrupts()?;
    if targets.places.is_empty() {
        let (suite, rules, _) = suite::without_cases(&mut targets.resolver()?)?;
        let input = users_input(&rules)?;
        return run(&suite, &rules, input, &arguments.arguments, stop);
    }
    let suite = &targets.suite()?;
    let is_meant = |case: &&Case| case.is_named && !matches!(case.kind, CaseKind::ForValidators(_));
    let [case] = Vec::from_iter(suite.cases.iter().filter(is_meant))[..] else {
        bail!("name one case, and not a folder of them");
    };
    if let Some(error) = case.own_error() {
        bail!("{}: {error}", case.name);
    }
    let input = open(&case.input, &case.rules)?;
    match (case.rules.interactor, targets.names_a_solution()) {
        (Some(interactor), false) => play(suite, case, interactor, &input, stop),
        (Some(_), true) => bail!(
            "leave out the solution to play this case by hand, or see its dialogue with `gavel -v`"
        ),
        (None, _) => run(suite, &case.rules, Some(input), &arguments.arguments, stop),
    }
}

fn served(blob: Blob, rules: &Rules) -> io::Result<Blob> {
    if rules.settings.check.raw_input { Ok(blob) } else { blob.served() }
}

fn open(path: &Path, rules: &Rules) -> Result<Blob> {
    Blob::open(path).and_then(|blob| served(blob, rules)).with_context(|| shown_path(path))
}

/// All of standard input, where it is a file or must become one. It is then served as a case is.
fn users_input(rules: &Rules) -> Result<Option<Blob>> {
    let whole = match (os::stdin_as_file(), rules.input_file()) {
        (Some(file), _) => Blob::from_file(file)?,
        (None, Some(name)) => {
            if io::stdin().is_terminal() {
                let mut console = Console::stderr();
                console
                    .line(console.faint(&format!("Type {name}, then press {}.", os::END_OF_INPUT)));
            }
            Blob::open_stream(Path::new("-"))?
        }
        (None, None) => return Ok(None),
    };
    Ok(Some(served(whole, rules)?))
}

fn build(session: &Session) {
    let progress = Progress::of_builds();
    session.prepare_all(&|event: Event| progress.follow(&event));
}

fn run(
    suite: &Suite,
    rules: &Rules,
    input: Option<Blob>,
    arguments: &[String],
    stop: &Stop,
) -> Result<u8> {
    ensure!(rules.solutions.len() == 1, "name one solution, as in: gavel exec a.cpp");
    let id = rules.solutions[0];
    let machine = Session::open_machine(suite, &[id])?;
    let session = &Session::start(suite, machine.as_ref(), &[id], 1, stop)?;
    build(session);
    if stop.is_requested() {
        return Ok(Exit::Interrupted as u8);
    }
    if let Some(result) = session.unprepared_result(id) {
        Terminal::show(Console::stderr(), &result);
        return Ok(if result.verdict == Verdict::Ce { Exit::Failed } else { Exit::Unjudged } as u8);
    }
    let is_fed = input.is_some();
    let input = input.unwrap_or_default();
    let trial = Trial::of_input(rules, "the input", &input);
    let ending = Worker::new(session).exec(id, &trial, is_fed, arguments);
    let ending = ending.with_context(|| format!("cannot run {}", suite.programs[id].name))?;
    let signal = match ending {
        _ if stop.is_interrupted() => return Ok(Exit::Interrupted as u8),
        Ending::Ended(Status::Exited(code)) => return Ok(u8::try_from(code).unwrap_or(u8::MAX)),
        Ending::Ended(Status::Signalled(signal)) => signal,
        Ending::Stopped(..) => os::Signal::KILL,
    };
    // A reader that has seen enough is no failure.
    if signal != os::Signal::BROKEN_PIPE {
        Console::stderr().error(&format!("{} {ending}", suite.programs[id].name));
    }
    Ok((signal.0 as u8).wrapping_add(128))
}

fn play(
    suite: &Suite,
    case: &Case,
    interactor: ProgramId,
    input: &Blob,
    stop: &Stop,
) -> Result<u8> {
    let rules = &*case.rules;
    let answer = case.answer.as_ref().map(|path| open(path, rules)).transpose()?;
    let programs = Vec::from_iter(rules.helpers());
    let machine = Session::open_machine(suite, &programs)?;
    let session = &Session::start(suite, machine.as_ref(), &programs, 1, stop)?;
    build(session);
    if io::stdin().is_terminal() {
        let mut console = Console::stderr();
        console.line(
            console.faint(&format!("You are the solution. {} ends your output.", os::END_OF_INPUT)),
        );
    }
    let trial = Trial {
        answer: answer.as_ref(),
        scoring: case.scoring,
        package: suite.package_of(case),
        ..Trial::of_input(rules, &case.name, input)
    };
    let mut result = Worker::new(session).play(interactor, &trial)?;
    if stop.is_interrupted() {
        return Ok(Exit::Interrupted as u8);
    }
    result.case = case.name.clone();
    result.solution = "by hand".into();
    if case.is_hidden {
        result.hide();
    }
    Terminal::show(Console::stderr(), &result);
    Ok(match result.verdict {
        Verdict::Ac => Exit::Passed,
        verdict if verdict.is_failure() => Exit::Failed,
        _ => Exit::Unjudged,
    } as u8)
}
