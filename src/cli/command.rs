//! The subcommands, and which file carries out each.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use super::invocation::RunArguments;
use super::{
    add, compare, exec, format, generate, list, listen, merge, record, run, solve, stress,
};
use crate::program::{PRECOMPILER_FLAG, precompile};
use crate::report::Console;
use crate::results::Exit;
use crate::settings::Layer;

const EXAMPLES: &str = "\
Examples:
  gavel                          judge cases/ with the built-in solvers
  gavel a.cpp                    build a.cpp and judge it
  gavel a.py tests -t 1 -e 1e-6  with a time limit and a tolerance
  gavel problem.zip              hold a package's submissions to their verdicts
  gavel --solutions class --csv marks.csv --exit-zero
  gavel stress a.cpp --generator gen.py --reference brute.py

Exit code: 0 all passed, 1 a solution failed, 2 something could not be judged, 130 interrupted.";

/// A contest judge: runs solutions on .in/.out cases, in a sandbox, and gives the verdicts
#[derive(Parser)]
#[command(name = "gavel", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: RunArguments,
}

#[derive(Subcommand)]
enum Command {
    /// Judge cases (the default)
    #[command(after_help = EXAMPLES)]
    Run(RunArguments),
    /// Show what would be judged and how, and where each setting comes from
    List(RunArguments),
    /// Receive problems from the Competitive Companion browser extension
    Listen(listen::Arguments),
    /// Save what you type or pipe in as a solution's next case
    Add(add::Arguments),
    /// Run a solution on your own standard input and output, or play a problem by hand
    Exec(exec::Arguments),
    /// Run a built-in solver as a filter
    Solve(solve::Arguments),
    /// Compare two files as answer and output
    Compare(compare::Arguments),
    /// Write missing answer files from a solution
    Record(record::Arguments),
    /// Search for a small input on which a solution fails
    #[command(after_help = stress::EXAMPLES)]
    Stress(stress::Arguments),
    /// Print the format of some cases' inputs: a guess, or a --format with wider bounds
    Format(format::Arguments),
    /// Print one input that fits a format
    Generate(generate::Arguments),
    /// Join the JSON reports of shards, or turn one into other reports
    Merge(merge::Arguments),
    /// Print a shell's completion script
    Completions { shell: Shell },
}

/// Returns the exit code.
pub fn main() -> u8 {
    crate::os::start(parse_and_run)
}

fn parse_and_run() -> u8 {
    if std::env::args_os().nth(1).is_some_and(|flag| flag == PRECOMPILER_FLAG) {
        return precompile().map_or(Exit::Unjudged, |()| Exit::Passed) as u8;
    }
    let matches = Cli::command().get_matches();
    dispatch(&matches).unwrap_or_else(|error| {
        Console::stderr().error(&format!("{error:#}"));
        Exit::Unjudged as u8
    })
}

fn dispatch(matches: &ArgMatches) -> Result<u8> {
    let cli = Cli::from_arg_matches(matches)?;
    let own = matches.subcommand().map_or(matches, |(_, own)| own);
    refuse_expanded_glob(own)?;
    // A subcommand lists the settings that it takes, for clap. Their values are read from here.
    let flags = Layer::of_flags(own);
    let exit = match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Exec(arguments) => return exec::main(arguments, flags),
        Command::Listen(arguments) => listen::main(arguments, flags),
        Command::Add(arguments) => add::main(arguments, flags),
        Command::Run(arguments) => run::main(arguments, flags),
        Command::List(arguments) => list::main(arguments, flags),
        Command::Solve(arguments) => solve::main(arguments),
        Command::Compare(arguments) => compare::main(arguments, flags),
        Command::Record(arguments) => record::main(arguments, flags),
        Command::Stress(arguments) => stress::main(arguments, flags),
        Command::Format(arguments) => format::main(arguments, flags),
        Command::Generate(arguments) => generate::main(arguments, flags),
        Command::Merge(arguments) => merge::main(arguments, flags),
        Command::Completions { shell } => {
            // The generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gavel", &mut script);
            _ = std::io::stdout().write_all(&script);
            Ok(Exit::Passed)
        }
    };
    exit.map(|exit| exit as u8)
}

/// The shell turns `--hide secret/*` into one hidden file, and paths that would be judged and
/// shown.
fn refuse_expanded_glob(matches: &ArgMatches) -> Result<()> {
    let paths = typed_paths(matches, "paths");
    for (index, hidden) in typed_paths(matches, "hide") {
        let Some((_, next)) = paths.iter().find(|(at, _)| *at == index + 1) else { continue };
        // `--hide secret tests` is more likely typed than expanded.
        let is_bare_folder = hidden.is_dir() && hidden.iter().count() == 1;
        if hidden.exists() && hidden.parent() == next.parent() && !is_bare_folder {
            bail!(
                "--hide {} is followed by {}, as if the shell had expanded a glob; put the glob in \
                 quotes, or name the paths to judge before --hide",
                hidden.display(),
                next.display()
            );
        }
    }
    Ok(())
}

/// The values of one argument, each with its place on the command line.
fn typed_paths<'a>(matches: &'a ArgMatches, id: &str) -> Vec<(usize, &'a Path)> {
    let Ok(Some(values)) = matches.try_get_raw(id) else { return Vec::new() };
    matches.indices_of(id).into_iter().flatten().zip(values.map(Path::new)).collect()
}
