//! The flags and paths of a command line, as they were typed.

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};
use serde::{Deserialize, Serialize};

use crate::settings::{
    CheckOptions, ChoiceOptions, LimitOptions, ReportOptions, SandboxOptions, SolutionOptions,
};

/// The flags that name what is judged.
const SOLUTION_FLAGS: [&str; 3] = ["solution", "solutions", "command"];

/// One use of a flag.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Flag {
    pub long: String,
    short: Option<char>,
    values: Vec<OsString>,
}

impl Flag {
    /// The typed flags that say what to judge and how, and those that hide cases. A subcommand
    /// need not have them all.
    pub fn all_in(matches: &ArgMatches) -> Vec<Flag> {
        let judging = [
            SolutionOptions::augment_args,
            LimitOptions::augment_args,
            CheckOptions::augment_args,
            SandboxOptions::augment_args,
            ChoiceOptions::augment_args,
        ];
        let judging = judging.iter().fold(Command::new("gavel"), |command, add| add(command));
        let reports = ReportOptions::augment_args(Command::new("gavel"));
        let hide = reports.get_arguments().filter(|flag| flag.get_id() == "hide");
        let mut flags = Vec::new();
        for flag in judging.get_arguments().chain(hide) {
            let id = flag.get_id().as_str();
            if !matches.ids().any(|known| known == id)
                || matches.value_source(id) != Some(ValueSource::CommandLine)
            {
                continue;
            }
            for values in matches.get_raw_occurrences(id).into_iter().flatten() {
                let values = if flag.get_action().takes_values() {
                    values.map(OsString::from).collect()
                } else {
                    Vec::new()
                };
                flags.push(Flag {
                    long: flag.get_long().unwrap_or(id).to_owned(),
                    short: flag.get_short(),
                    values,
                });
            }
        }
        flags
    }

    pub fn names_a_solution(&self) -> bool {
        SOLUTION_FLAGS.contains(&&*self.long)
    }

    /// With the value that `--env NAME` has now. `None` if that passes nothing.
    pub fn pinned(&self) -> Option<Flag> {
        let mut pinned = self.clone();
        if self.long == "env" && !self.values[0].as_encoded_bytes().contains(&b'=') {
            let value = std::env::var_os(&self.values[0])?;
            if value.to_str().is_some() {
                pinned.values[0].extend(["=".as_ref(), &*value]);
            }
        }
        Some(pinned)
    }

    /// Words that parse back to this flag, whatever its value starts with.
    pub fn exact_words(&self) -> Vec<OsString> {
        let mut name = OsString::from(format!("--{}", self.long));
        match &self.values[..] {
            [value] => {
                name.extend(["=".as_ref(), &**value]);
                vec![name]
            }
            values => [&[name], values].concat(),
        }
    }

    /// Reports are shared, so this leaves out a variable's value, which may be a secret.
    pub fn shown_words(&self) -> Vec<String> {
        let name =
            self.short.map_or_else(|| format!("--{}", self.long), |letter| format!("-{letter}"));
        let shown = |value: &OsString| match value.to_string_lossy() {
            text if self.long == "env" => text.split('=').next().unwrap_or_default().to_owned(),
            text => text.into_owned(),
        };
        [name].into_iter().chain(self.values.iter().map(shown)).collect()
    }
}
