//! `gavel listen`.

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::companion::{self, DEFAULT_PORT, Problem, Stored};
use crate::report::Console;
use crate::results::Exit;
use crate::settings::{Layer, ListenOptions, Resolver};
use crate::stop::Stop;
use crate::text::{clip, plural, shown_path, visible};

#[derive(Args)]
pub(super) struct Arguments {
    /// The port on this machine; add any other to the extension's options
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PORT, value_parser = clap::value_parser!(u16).range(1..))]
    port: u16,
    #[command(flatten)]
    _settings: ListenOptions,
}

pub(super) fn main(Arguments { port, .. }: Arguments, flags: Layer) -> Result<Exit> {
    let mut resolver = Resolver::new(flags, &[])?;
    let settings = resolver.here()?;
    if let Some(template) = settings.template() {
        ensure!(template.is_file(), "the template {} is not a file", shown_path(template));
    }
    // Ctrl-C ends it at once. Each file is written whole or not at all.
    let _stop = Stop::catch_interrupts()?;
    let deliveries = companion::serve(port)
        .with_context(|| format!("cannot listen on port {port}; see --port"))?;
    Console::stdout().line(format!(
        "listening on port {port}; click Competitive Companion's plus on a problem or a contest"
    ));
    for (problem, _pending) in deliveries {
        let stored = problem.context("refused a message").and_then(|problem| {
            print(&problem, &companion::store(&problem, &settings, &resolver.project)?);
            Ok(())
        });
        if let Err(error) = stored {
            Console::stderr().error(&format!("{error:#}"));
        }
    }
    Ok(Exit::Unjudged)
}

fn print(problem: &Problem, Stored { folder, new_cases, new_source, remarks }: &Stored) {
    let mut console = Console::stdout();
    let source = new_source.as_ref().map(|source| format!(", and {}", shown_path(source)));
    console.line(format!(
        "{}: {} in {}{}",
        console.bold(&clip(&problem.name, 80)),
        plural(*new_cases, "new case"),
        visible(&shown_path(folder)),
        visible(&source.unwrap_or_default())
    ));
    remarks.iter().for_each(|remark| console.line(format!("  {}", visible(remark))));
}
