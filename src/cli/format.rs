//! `gavel format`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::targets::Targets;
use crate::format::Format;
use crate::report::Console;
use crate::results::Exit;
use crate::settings::{JudgingOptions, Layer};
use crate::suite::{CaseKind, Suite};
use crate::text::{Blob, Size, visible};

const MOST_READ: Size = Size::mib(2048);

#[derive(Args)]
pub(super) struct Arguments {
    /// Folders, cases or packages; a source file stands for its cases [default: cases, test or tests]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    _settings: JudgingOptions,
}

/// The inputs of a suite, each with its name. A format shows their bounds and words, so hidden
/// ones are left out.
pub(super) struct Inputs {
    names: Vec<String>,
    texts: Vec<Vec<u8>>,
}

impl Inputs {
    pub fn of(suite: &Suite) -> Result<Inputs> {
        let mut inputs = Inputs { names: Vec::new(), texts: Vec::new() };
        let mut size = 0;
        for case in
            suite.cases.iter().filter(|case| !matches!(case.kind, CaseKind::ForValidators(_)))
        {
            let name = suite.project.shown(&case.input);
            if let Some(error) = &case.error {
                bail!("{name}: {error}");
            }
            if case.is_hidden {
                Console::stderr().caution(&format!("{name} is hidden, and was left out"));
                continue;
            }
            let input = Blob::open(&case.input).and_then(Blob::served).context(name.clone())?;
            size += input.size();
            ensure!(size <= MOST_READ.bytes(), "the inputs hold more than {MOST_READ}; name fewer");
            inputs.texts.push(input.into_bytes().context(name.clone())?);
            inputs.names.push(name);
        }
        Ok(inputs)
    }

    fn texts(&self) -> Vec<&[u8]> {
        self.texts.iter().map(Vec::as_slice).collect()
    }

    pub fn guess(&self) -> Result<Format> {
        Format::guess(&self.texts())
            .context("no one format fits these inputs; they may be empty, or of several problems")
    }
}

pub(super) fn main(arguments: Arguments, flags: Layer) -> Result<Exit> {
    let suite = Targets::new(arguments.paths, flags)?.suite()?;
    let inputs = Inputs::of(&suite)?;
    let format = match suite.cases.iter().find_map(|case| case.rules.format.as_ref()) {
        None => inputs.guess()?,
        Some(given) => match given.widened(&inputs.texts()) {
            Ok(wider) => wider,
            Err((index, misfit)) => {
                Console::stderr()
                    .error(&format!("{} has another shape: {misfit}", inputs.names[index]));
                return Ok(Exit::Failed);
            }
        },
    };
    let mut stdout = std::io::stdout();
    let is_shown = std::io::IsTerminal::is_terminal(&stdout);
    for line in format.to_string().lines() {
        _ = writeln!(stdout, "{}", if is_shown { visible(line) } else { line.into() });
    }
    Ok(Exit::Passed)
}
