//! `gavel stress`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::findings::SavePlace;
use super::format::Inputs;
use super::rerun::{Rerun, as_argument};
use super::targets::Targets;
use crate::format::Format;
use crate::judge::{Event, Session};
use crate::program::is_source_file;
use crate::report::{Console, Progress, Terminal};
use crate::results::{CaseResult, Exit, Verdict};
use crate::settings::{CommandLine, JudgingOptions, Layer};
use crate::stop::Stop;
use crate::stress::{
    Bounds, Finding, Generator, SHRINKING_TIME, Search, SeedFault, SeedProbe, Setback, smallest,
};
use crate::suite::{self, Home, Role, Rules, Suite, program_spec};
use crate::text::{Size, parse_duration, plural, show_duration, shown_path, visible};

pub(super) const EXAMPLES: &str = "\
Examples:
  gavel stress a.cpp --reference brute.py                           guesses the format from your cases
  gavel stress a.cpp --reference brute.py --format input.format
  gavel stress a.cpp --problem spider
  gavel stress a.cpp --generator gen.py --reference brute.py --validator valid.py
  gavel stress a.cpp --generator 'gen.cpp 100000' --duration 1m     limits and crashes only";

const DEFAULT_DURATION: Duration = Duration::from_secs(10);

#[derive(Args)]
pub(super) struct Arguments {
    /// The solution, as with -s
    #[arg(value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// A source file or command that prints an input; the seed is its last argument
    #[arg(long, value_name = "CMD", value_parser = CommandLine::parse)]
    generator: Option<CommandLine>,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop after this many inputs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Stop after this long [default: 10 s, unless there is a --count]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// Where to save what is found [default: where the solution's cases are]
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    _settings: JudgingOptions,
}

/// A search that is ready to start.
struct Stress {
    arguments: Arguments,
    suite: Suite,
    rules: Rules,
    rerun: Rerun,
    place: SavePlace,
}

/// How a search went.
struct Tally {
    passed: u64,
    /// Under a guessed format, how many inputs were refused.
    skipped: Option<u64>,
    elapsed: Duration,
    /// The size of the first failing input, before it was made smaller.
    first_size: Size,
    is_out_of_time: bool,
}

pub(super) fn main(arguments: Arguments, flags: Layer) -> Result<Exit> {
    let mut targets = Targets::new(arguments.sources.clone(), flags)?;
    if let Some(path) = targets.places.first() {
        bail!(
            "{} is not a source file; name any other solution with -s, and a folder to save in \
             with --save",
            shown_path(path)
        );
    }
    let rerun = Rerun::new(&targets);
    let stop = Stop::catch_interrupts()?;
    if let Some(command) = &arguments.generator {
        // Whatever the user typed is part of the project.
        targets.places.extend(command.paths().chain([PathBuf::from(&command.argv[0])]));
    }
    let mut resolver = targets.resolver()?;
    let (mut suite, rules, home) = suite::without_cases(&mut resolver)?;
    ensure!(
        !rules.solutions.is_empty(),
        "name the solution to test, as in: gavel stress a.cpp --problem spider"
    );
    let generator = match (&arguments.generator, &rules.format, rules.settings.solution.problem) {
        (Some(command), ..) => add_generator(&mut suite, command),
        (_, Some(format), _) => Generator::Format { format: format.clone(), is_guess: false },
        (.., Some(problem)) => Generator::BuiltIn(problem),
        _ => Generator::Format {
            format: guess_and_show(&arguments, &targets, &home)?,
            is_guess: true,
        },
    };
    let place = SavePlace::choose(arguments.save.clone(), &suite, home)?;
    Stress { arguments, suite, rules, rerun, place }.run(generator, &stop)
}

fn guess_and_show(arguments: &Arguments, targets: &Targets, home: &Home) -> Result<Format> {
    let advice = "name a --generator, a --format or a built-in --problem, or add a case to guess the format from";
    ensure!(!home.is_first, "{advice}");
    let suite = targets.suite().context(advice)?;
    let format = Inputs::of(&suite)?.guess().context(advice)?;
    let mut console = Console::stdout();
    console.line("the format is a guess from your cases:");
    format.to_string().lines().for_each(|line| console.line(format!("    {}", visible(line))));
    let sources = String::from_iter(
        arguments
            .sources
            .iter()
            .map(|source| crate::os::join_command(&[as_argument(source)]) + " "),
    );
    console.line(format!(
        "to edit it, run `gavel format {}> input.format`, and pass --format input.format",
        visible(&sources)
    ));
    Ok(format)
}

/// A generator that starts with a source file is built, and the rest are its arguments.
fn add_generator(suite: &mut Suite, command: &CommandLine) -> Generator {
    // A file's name may hold spaces.
    let whole = command.argv.join(" ");
    let argv = if Path::new(&whole).is_file() { &[whole] } else { &command.argv[..] };
    let first = Path::new(&argv[0]);
    let spec = program_spec(first, Role::Helper, &suite.settings, &suite.project);
    if first.is_file() && (argv.len() == 1 || is_source_file(first, &spec.languages)) {
        return Generator::Program { id: suite.add_program(spec), arguments: argv[1..].to_vec() };
    }
    Generator::Program {
        id: suite.add_program(spec.with_command(command.clone())),
        arguments: Vec::new(),
    }
}

impl Stress {
    fn run(&self, generator: Generator, stop: &Stop) -> Result<Exit> {
        let Stress { suite, rules, .. } = self;
        let progress = Progress::new(None);
        let listener = &|event: Event| progress.follow(&event);
        let mut programs: Vec<_> = rules.solutions.iter().copied().chain(rules.helpers()).collect();
        if let Generator::Program { id, .. } = generator {
            programs.push(id);
        }
        let machine = Session::open_machine(suite, &programs)?;
        let session = &Session::start(suite, machine.as_ref(), &programs, usize::MAX, stop)?;
        session.prepare_all(listener);
        let unprepared = rules.solutions.iter().find_map(|&id| session.unprepared_result(id));
        if !stop.is_requested()
            && let Some(result) = unprepared
        {
            drop(progress);
            Terminal::show(Console::stdout(), &result);
            return Ok(if result.verdict == Verdict::Ce { Exit::Failed } else { Exit::Unjudged });
        }
        let search = &Search { session, rules, generator, listener, skipped: 0.into() };
        let probe = SeedProbe::take(search, self.arguments.seed);
        let (tally, setback) = self.search(search);
        let seed_fault = probe.and_then(|probe| probe.fault(search));
        drop(progress);
        seed_fault.into_iter().for_each(warn_of);
        match setback {
            None => Ok(self.report_no_failure(&tally, stop)),
            Some(Setback::Failure(mut finding)) => {
                session.add_warnings(finding.solution, &mut finding.result);
                self.report_failure(*finding, &tally)
            }
            Some(Setback::JudgeError { seed, why }) => {
                Terminal::show(
                    Console::stdout(),
                    &CaseResult {
                        case: format!("seed {seed}").into(),
                        ..CaseResult::of(Verdict::Je, *why)
                    },
                );
                Console::stdout().line(format!(
                    "{}\n{}",
                    tally.shown(),
                    self.how_to_reproduce(seed)
                ));
                Ok(Exit::Unjudged)
            }
        }
    }

    fn search(&self, search: &Search) -> (Tally, Option<Setback>) {
        let Arguments { seed, count, duration, .. } = self.arguments;
        let started = Instant::now();
        let duration = duration.or(count.is_none().then_some(DEFAULT_DURATION));
        let deadline = duration.map(|duration| started + duration);
        let (passed, setback) = search.first_setback(Bounds {
            first_seed: seed,
            count: count.unwrap_or(u64::MAX),
            deadline,
        });
        let mut tally = Tally {
            passed,
            skipped: search.is_guess().then(|| search.skipped.load(Ordering::Relaxed)),
            elapsed: started.elapsed(),
            first_size: Size::default(),
            is_out_of_time: false,
        };
        let Some(Setback::Failure(first)) = setback else { return (tally, setback) };
        tally.first_size = Size::new(first.input.size());
        // A lone seed is being reproduced, so no other may take its place.
        let count = if count == Some(1) { 0 } else { u64::MAX };
        let rest = Bounds { first_seed: first.seed.wrapping_add(1), count, deadline: None };
        let mut finding;
        (finding, tally.is_out_of_time) = smallest(search, *first, rest);
        search.find_sub_case(&mut finding);
        (tally, Some(Setback::Failure(finding.into())))
    }

    fn report_no_failure(&self, tally: &Tally, stop: &Stop) -> Exit {
        let rules = &self.rules;
        let has_judge = rules.reference.or(rules.checker).or(rules.interactor).is_some();
        let caveat = if has_judge || rules.settings.solution.problem.is_some() {
            ""
        } else {
            "; only limits and crashes were tested, as there is no --reference or --checker"
        };
        Console::stdout().line(format!("no failure found: {}{caveat}", tally.shown()));
        match tally.passed {
            _ if stop.is_interrupted() => Exit::Interrupted,
            0 => Exit::Unjudged,
            _ => Exit::Passed,
        }
    }

    /// The finding is shown even if it cannot be saved.
    fn report_failure(&self, mut finding: Finding, tally: &Tally) -> Result<Exit> {
        let seed = finding.seed;
        let stem = self.place.stem(self.rules.settings.solution.problem, seed);
        let is_saved = tally.skipped.is_none() || self.arguments.save.is_some();
        let saved = if is_saved { self.place.save(&stem, &finding) } else { Ok(Vec::new()) };
        let result = &mut finding.result;
        result.case = stem.into();
        result.solution = self.suite.programs[finding.solution].name.clone();
        if let Ok([input, ..]) = saved.as_deref() {
            let only = (self.rules.solutions.len() > 1).then_some(finding.solution);
            result.case = shown_path(&input.with_extension("")).into();
            result.details.get_or_insert_default().rerun =
                Some(self.rerun.command(&self.suite, only, &[as_argument(input)]));
        }
        Terminal::show(Console::stdout(), result);
        let folder = shown_path(&self.place.folder);
        let paths =
            saved.with_context(|| format!("cannot save the input of seed {seed} in {folder}"))?;
        let names = Vec::from_iter(paths.iter().map(|path| shown_path(path))).join(" and ");
        let size = Size::new(finding.input.size());
        let shrunk = if size < tally.first_size {
            format!(", down from {}", tally.first_size)
        } else {
            String::new()
        };
        let mut console = Console::stdout();
        console.line(format!("{}, then one failed; it is {size}{shrunk}", tally.shown()));
        if tally.is_out_of_time {
            console.line(format!(
                "shrinking ran out of time after {}, so a smaller input may fail too",
                show_duration(SHRINKING_TIME)
            ));
        }
        console.line(self.how_to_reproduce(seed));
        if tally.skipped.is_some() {
            console.caution("the format is a guess, so this input may break the statement's rules");
        }
        console.line(if is_saved {
            format!("saved {}", visible(&names))
        } else {
            format!("if it is valid, save it with --save {}", visible(&folder))
        });
        Ok(Exit::Failed)
    }

    fn how_to_reproduce(&self, seed: u64) -> String {
        let mut argv = Vec::new();
        if let Some(command) = &self.arguments.generator {
            argv.extend(["--generator".to_owned(), command.to_string()]);
        }
        argv.extend(["--seed", &seed.to_string(), "--count", "1"].map(str::to_owned));
        let arguments = self.rerun.arguments(&self.suite, None, &argv);
        format!("seed {seed} reproduces it: gavel stress {}", visible(&arguments))
    }
}

impl Tally {
    fn shown(&self) -> String {
        let rate = self.passed as f64 / self.elapsed.as_secs_f64();
        let inputs = plural(self.passed as usize, "input");
        let skipped = self.skipped.filter(|count| *count > 0).map(|count| {
            format!(", and {count} that the reference or validator failed on were skipped")
        });
        format!(
            "{inputs} passed in {} ({rate:.0} a second){}",
            show_duration(self.elapsed),
            skipped.unwrap_or_default()
        )
    }
}

fn warn_of(fault: SeedFault) {
    let effect = match fault {
        SeedFault::AlwaysTheSame => "every seed that was compared gave the same input",
        SeedFault::NotRepeatable => {
            "one seed gave two different inputs, so no seed reproduces a failure"
        }
    };
    Console::stdout()
        .caution(&format!("the generator ignores its seed, which is its last argument: {effect}"));
}
