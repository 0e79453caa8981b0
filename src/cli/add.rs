//! `gavel add`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use clap::Args;

use super::targets::Targets;
use crate::os::{END_OF_INPUT, LONGEST_TYPED_LINE, RealPath};
use crate::report::Console;
use crate::results::Exit;
use crate::save::{Existing, save};
use crate::settings::Layer;
use crate::suite::{Home, is_package, usual_folder};
use crate::text::{Blob, shown_path, visible};

#[derive(Args)]
pub(super) struct Arguments {
    /// The solution whose case it is
    source: PathBuf,
    /// Take the answer from this file
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
}

pub(super) fn main(arguments: Arguments, flags: Layer) -> Result<Exit> {
    let source = shown_path(&arguments.source);
    ensure!(arguments.source.exists(), "{source}: no such file or folder");
    ensure!(!is_package(Path::new(".")), "this is a package; put the case into one of its groups");
    let own_folder = usual_folder().join(arguments.source.file_stem().unwrap_or_default());
    let targets = Targets::new(vec![arguments.source], flags)?;
    ensure!(targets.names_a_solution(), "{source} is not a source file");
    let mut resolver = targets.resolver()?;
    let home = Home::of(&*resolver.here()?, &mut resolver);
    ensure!(
        !home.is_borrowed,
        "{source} has no cases of its own, and is judged on another problem's; add the case to that problem's source, or make the folder {} if this is a problem of its own",
        shown_path(&own_folder)
    );
    let open = |path: PathBuf| {
        ensure!(path != Path::new("-"), "standard input is the case's input, and not its answer");
        Blob::open_stream(&path).with_context(|| shown_path(&path))
    };
    let given_answer = arguments.answer.map(open).transpose()?;

    let input =
        read(&format!("Type or paste the input, then press {END_OF_INPUT} on a line of its own."))?;
    ensure!(input.size() > 0, "the input is empty, so no case was added");
    let answer = match given_answer {
        None if io::stdin().is_terminal() => {
            let typed = read(&format!(
                "Now the answer, then {END_OF_INPUT}. Leave it empty if you do not know it."
            ))?;
            Some(typed)
                .filter(|typed| !typed.bytes().is_ok_and(|text| text.trim_ascii().is_empty()))
        }
        given => given,
    };

    let paths = home.next_case();
    let mut saved = Vec::new();
    for (path, contents) in paths.iter().zip([Some(&input), answer.as_ref()]) {
        let Some(contents) = contents else { continue };
        resolver.project.make_folder_for(path)?;
        save(path, Existing::Keep, |out| contents.write_to(out))
            .with_context(|| format!("cannot write {}", shown_path(path)))?;
        saved.push(shown_path(path));
    }
    let is_interactive = home
        .folder
        .real()
        .is_ok_and(|folder| resolver.at_or_base(&folder).check.interactor.is_some());
    let remark = if answer.is_none() && !is_interactive {
        ", with no answer; `gavel record` can write one"
    } else {
        ""
    };
    Console::stdout().line(format!("saved {}{remark}", visible(&saved.join(" and "))));
    Ok(Exit::Passed)
}

fn read(prompt: &str) -> Result<Blob> {
    if !io::stdin().is_terminal() {
        return Ok(Blob::open_stream(Path::new("-"))?);
    }
    Console::stderr().line(prompt);
    let typed = Blob::open_stream(Path::new("-"))?;
    ensure!(
        typed.bytes()?.lines().all(|line| line.len() < LONGEST_TYPED_LINE),
        "the terminal cuts a line at {LONGEST_TYPED_LINE} bytes, so no case was added; pipe it in"
    );
    Ok(typed)
}
