//! `gavel generate`.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::targets::Targets;
use crate::format::Scale;
use crate::results::Exit;
use crate::settings::Layer;
use crate::suite;

#[derive(Args)]
pub(super) struct Arguments {
    /// The description of the input [default: the `format` setting]
    #[arg(long, value_name = "FILE")]
    format: Option<PathBuf>,
    /// Gives the input that `stress` tries for this seed; higher ones are larger
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Make every size as large as the format allows
    #[arg(long)]
    largest: bool,
}

pub(super) fn main(arguments: Arguments, flags: Layer) -> Result<Exit> {
    let (_, rules, _) = suite::without_cases(&mut Targets::new(Vec::new(), flags)?.resolver()?)?;
    let format =
        rules.format.context("name a --format; `gavel format` guesses one from your cases")?;
    let scale = if arguments.largest { Scale::Largest } else { Scale::Growing };
    match std::io::stdout().write_all(format.generate(arguments.seed, scale)?.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(Exit::Passed),
    }
}
