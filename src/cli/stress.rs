//! `gavel stress`.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgMatches, Args};

use super::record::Judging;
use super::rerun::{Rerun, as_word};
use super::targets::Targets;
use crate::judge::{Event, Judge};
use crate::program::is_source_file;
use crate::report::{Console, Progress, Terminal, Volume};
use crate::results::{CaseResult, Exit, Verdict};
use crate::save::{Existing, draft_for, save};
use crate::settings::{CommandLine, Config, normalized};
use crate::stop::Stop;
use crate::stress::{Bounds, Finding, Found, Search};
use crate::suite::{ProgramSpec, Role, Rules, Source, Suite, stress_place};
use crate::text::{Size, parse_duration, plural, show_duration, shown_path, visible};

pub(super) const EXAMPLES: &str = "\
Examples:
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
    judging: Judging,
}

pub(super) fn main(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let Arguments { sources, generator, seed, count, duration, save, judging } = arguments;
    let mut targets = Targets::new(sources, judging.into())?;
    if let Some(path) = targets.places.first() {
        bail!(
            "{} is not a source file; name any other solution with -s, and a folder to save in with --save",
            shown_path(path)
        );
    }
    let (rerun, stop) = (Rerun::new(matches, &targets), Stop::catch_interrupts()?);
    targets.places.extend(
        generator
            .iter()
            .flat_map(|command| command.paths().chain([PathBuf::from(&command.words[0])])),
    );
    let mut config = targets.config()?;
    let mut suite = Suite::empty(&mut config)?;
    let rules = suite.rules_here().map_err(anyhow::Error::msg)?;
    ensure!(
        !rules.solutions.is_empty(),
        "name the solution to test, as in: gavel stress a.cpp --problem spider"
    );
    ensure!(
        generator.is_some() || rules.problem.is_some(),
        "name a --generator, or a built-in --problem"
    );
    let mut repeat = generator
        .iter()
        .flat_map(|command| ["--generator".to_owned(), shell_words::join(&command.words)])
        .collect::<Vec<_>>();
    let (generator, generator_arguments) =
        generator.map(|command| generator_spec(&suite, command)).unzip();
    let generator = generator.map(|spec| suite.add_program(spec));
    let place = save_place(save, &suite, &mut config)?;

    let progress = Progress::new(None);
    let listener = |event: Event| progress.follow(&event);
    let programs: Vec<_> =
        rules.solutions.iter().copied().chain(rules.helpers()).chain(generator).collect();
    let judge = Judge::new(&suite, &programs, usize::MAX, &stop, &listener)?;
    if let Some(result) = rules
        .solutions
        .iter()
        .find_map(|&id| judge.unready_result(id))
        .filter(|_| !stop.is_requested())
    {
        drop(progress);
        show(&result);
        return Ok(if result.verdict == Verdict::Ce { Exit::Failed } else { Exit::Unjudged });
    }
    let started = Instant::now();
    let deadline =
        duration.or(count.is_none().then_some(DEFAULT_DURATION)).map(|duration| started + duration);
    let generator_arguments = generator_arguments.unwrap_or_default();
    let search = Search {
        judge: &judge,
        rules: &rules,
        generator: generator.map(|id| (id, &generator_arguments[..])),
        stop: &stop,
        listener: &listener,
    };
    let bounds = Bounds { first_seed: seed, count: count.unwrap_or(u64::MAX), deadline };
    let (passed, found) = search.first_failure(bounds);
    let elapsed = started.elapsed();
    let searched = format!(
        "{} passed in {} ({:.0} a second)",
        plural(passed as usize, "input"),
        show_duration(elapsed),
        passed as f64 / elapsed.as_secs_f64()
    );
    let mut reproduce = |seed: u64| {
        repeat.extend([
            "--seed".to_owned(),
            seed.to_string(),
            "--count".to_owned(),
            "1".to_owned(),
        ]);
        format!(
            "seed {seed} reproduces it: {}",
            visible(&rerun.command(&suite, None, &repeat).replacen("gavel", "gavel stress", 1))
        )
    };
    let (lines, exit) = match found {
        Found::Nothing => {
            drop(progress);
            let is_checked = rules.problem.is_some()
                || rules.reference.or(rules.checker).or(rules.interactor).is_some();
            let caveat = if is_checked {
                ""
            } else {
                "; only limits and crashes were tested, as there is no --reference or --checker"
            };
            let exit = if stop.is_interrupted() {
                Exit::Interrupted
            } else if passed == 0 {
                Exit::Unjudged
            } else {
                Exit::Passed
            };
            (vec![format!("no failure found: {searched}{caveat}")], exit)
        }
        Found::JudgeError(seed, cause) => {
            drop(progress);
            show(&CaseResult {
                case: format!("seed {seed}").into(),
                verdict: Verdict::Je,
                message: Some(cause),
                ..CaseResult::default()
            });
            (vec![searched, reproduce(seed)], Exit::Unjudged)
        }
        Found::Failure(first) => {
            let size = Size::new(first.input.size());
            // A lone seed is being reproduced, so no other may take its place.
            let rest = Bounds {
                first_seed: first.seed.wrapping_add(1),
                count: if count == Some(1) { 0 } else { u64::MAX },
                deadline: None,
            };
            let finding = search.smallest(*first, rest);
            drop(progress);
            let (seed, smallest) = (finding.seed, Size::new(finding.input.size()));
            let saved = save_and_show(finding, &place, &suite, &rules, &rerun)?;
            let shrunk =
                if smallest < size { format!(", down from {size}") } else { String::new() };
            (
                vec![
                    format!("{searched}, then one failed; it is {smallest}{shrunk}"),
                    reproduce(seed),
                    format!("saved {}", visible(&saved)),
                ],
                Exit::Failed,
            )
        }
    };
    let mut console = Console::stdout();
    lines.iter().for_each(|line| console.line(line));
    Ok(exit)
}

/// Returns the names of the files. The finding is shown even if it cannot be saved.
fn save_and_show(
    mut finding: Finding,
    (folder, prefix): &(PathBuf, String),
    suite: &Suite,
    rules: &Rules,
    rerun: &Rerun,
) -> Result<String> {
    let seed = finding.seed;
    let stem = match rules.problem {
        Some(problem) if prefix.is_empty() => format!("{}-stress-{seed}", problem.name()),
        _ => format!("{prefix}stress-{seed}"),
    };
    let saved = save_pair(folder, &stem, &finding);
    let result = &mut finding.result;
    (result.case, result.solution) = (stem.into(), suite.program(finding.solution).name.clone());
    if let Ok([input, ..]) = saved.as_deref() {
        let only = Some(finding.solution).filter(|_| rules.solutions.len() > 1);
        result.case = shown_path(&input.with_extension("")).into();
        result.details.get_or_insert_default().rerun =
            Some(rerun.command(suite, only, &[as_word(input)]));
    }
    show(result);
    let paths = saved.with_context(|| {
        format!("cannot save the input of seed {seed} in {}", shown_path(folder))
    })?;
    Ok(paths.iter().map(|path| shown_path(path)).collect::<Vec<_>>().join(" and "))
}

/// Prints a result as `run` would.
fn show(result: &CaseResult) {
    let terminal = Terminal::new(
        Console::stdout(),
        Volume::Normal,
        [(&*result.case, &*result.solution)].into_iter(),
        false,
        &Default::default(),
    );
    terminal.follow(Event::Result(result));
    terminal.into_console();
}

/// A generator that starts with a source file is built, and the other words are its arguments.
fn generator_spec(suite: &Suite, command: CommandLine) -> (ProgramSpec, Vec<String>) {
    let whole = command.words.join(" ");
    let words = if Path::new(&whole).is_file() { &[whole] } else { &command.words[..] };
    let spec = suite.spec(Path::new(&words[0]), Role::Tool, &suite.settings, None);
    if Path::new(&words[0]).is_file()
        && (is_source_file(Path::new(&words[0]), &spec.languages) || words.len() == 1)
    {
        return (spec, words[1..].to_vec());
    }
    (
        ProgramSpec {
            name: shell_words::join(&command.words).into(),
            source: Source::Command(command),
            ..spec
        },
        Vec::new(),
    )
}

/// Checked before the search, which may be long. It is made only if there is something to save.
fn save_place(
    chosen: Option<PathBuf>,
    suite: &Suite,
    config: &mut Config,
) -> Result<(PathBuf, String)> {
    let (folder, prefix) = match chosen {
        Some(folder) => (folder, String::new()),
        None => {
            let usual = stress_place(&suite.settings, config);
            if usual.0.is_symlink() {
                suite.project.resolve(&usual.0).map_err(anyhow::Error::msg)?;
            }
            usual
        }
    };
    let existing =
        folder.ancestors().find(|above| above.symlink_metadata().is_ok()).unwrap_or(Path::new("."));
    draft_for(&existing.join("input"))
        .with_context(|| format!("cannot save in {}", shown_path(&folder)))?;
    Ok((folder, prefix))
}

/// Under the first name that no file has.
fn save_pair(folder: &Path, stem: &str, finding: &Finding) -> io::Result<Vec<PathBuf>> {
    std::fs::create_dir_all(folder)?;
    let names = (1..).map(|number| {
        normalized(&folder.join(if number == 1 {
            stem.to_owned()
        } else {
            format!("{stem}-{number}")
        }))
    });
    for name in names.filter(|name| {
        ["in", "out", "ans"]
            .iter()
            .all(|extension| name.with_added_extension(extension).symlink_metadata().is_err())
    }) {
        let files = [("in", Some(&finding.input)), ("out", finding.answer.as_ref())]
            .into_iter()
            .filter_map(|(extension, blob)| Some((name.with_added_extension(extension), blob?)));
        match files
            .map(|(path, blob)| {
                save(&path, Existing::Keep, |out| blob.write_to(out)).map(|()| path)
            })
            .collect()
        {
            Err::<_, io::Error>(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => return outcome,
        }
    }
    unreachable!("there are names without end")
}
