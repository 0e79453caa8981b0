//! `gavel solve`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;

use crate::problems::{Deadline, Halt, Problem};
use crate::results::Exit;
use crate::text::{Blob, shown_path};

#[derive(Args)]
pub(super) struct Arguments {
    #[arg(ignore_case = true)]
    problem: Problem,
    /// The input [default: standard input]
    file: Option<PathBuf>,
    /// Also draw the answer
    #[arg(long)]
    explain: bool,
}

pub(super) fn main(arguments: Arguments) -> Result<Exit> {
    let path = arguments.file.unwrap_or_else(|| "-".into());
    let solve = || {
        let input = Blob::open_stream(&path)?.readable()?;
        let deadline = &mut Deadline::unlimited();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let instance = arguments.problem.parse(&input, deadline)?;
        instance.solve(&mut out, deadline)?;
        if arguments.explain {
            writeln!(out)?;
            instance.explain(&mut out)?;
        }
        Ok(out.flush()?)
    };
    match solve() {
        Ok(()) => Ok(Exit::Passed),
        Err(Halt::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Exit::Passed),
        Err(halt) if path.as_os_str() == "-" => Err(anyhow!("standard input: {halt}")),
        Err(halt) => Err(anyhow!("{}: {halt}", shown_path(&path))),
    }
}
