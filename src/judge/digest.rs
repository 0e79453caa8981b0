//! Tells the shards of one run from those of another.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::session::Session;
use super::task::Task;
use crate::program::{Builder, Machine};
use crate::suite::{ProgramId, Rules, Suite};
use crate::text::Blob;

/// Of a case file it takes the size and the start, so that a shard need not read all the large
/// cases of the others.
const CASE_START: usize = 64 << 10;

fn sample(path: &Path) -> [u8; 32] {
    let blob = Blob::open(path).unwrap_or_default();
    let start = blob.slice(0, CASE_START).unwrap_or_default();
    *blake3::Hasher::new().update(&blob.size().to_le_bytes()).update(&start).finalize().as_bytes()
}

/// Covers the cases and the settings. The programs are added once their files are known.
pub(super) fn of_tasks(suite: &Suite, tasks: &[Task]) -> String {
    let cases: Vec<_> = suite
        .cases
        .par_iter()
        .map(|case| [sample(&case.input), case.answer.as_deref().map(sample).unwrap_or_default()])
        .collect();
    let mut digest = blake3::Hasher::new();
    let mut add = |bytes: &[u8]| _ = digest.update(bytes).update(b"\0");
    add(cases.as_flattened().as_flattened());
    let choice = &suite.settings.choice;
    add(&[choice.fail_fast, choice.all_cases, choice.no_validate, suite.settings.reports.strict]
        .map(u8::from));
    let mut described = HashSet::default();
    for task in tasks {
        let case = &suite.cases[task.case];
        add(case.name.as_bytes());
        add(task.solution_name(suite).as_bytes());
        if described.insert(Arc::as_ptr(&case.rules)) {
            shared_settings(&case.rules, suite).iter().for_each(|text| add(text.as_bytes()));
        }
    }
    digest.finalize().to_hex().to_string()
}

/// The settings that all shards must agree on. Where a machine keeps its files is its own affair.
fn shared_settings(rules: &Rules, suite: &Suite) -> Vec<String> {
    let is_about_files = |key: &str| {
        matches!(key, "allow" | "allow-write" | "env" | "no-sandbox")
            || key.starts_with("language.")
    };
    let mut shared = Vec::new();
    for setting in rules.describe(&suite.programs, &suite.project) {
        if !is_about_files(&setting.key) {
            shared.extend([setting.key, setting.value]);
        }
    }
    shared.extend(
        rules.settings.sandbox.env.iter().filter(|variable| variable.contains('=')).cloned(),
    );
    shared.extend(rules.format.as_ref().map(ToString::to_string));
    for (name, language) in rules.settings.languages.iter() {
        let flags = language.flags.iter().flatten().filter(|flag| !flag.starts_with("-I"));
        let factor = language.time_factor.map(|factor| factor.to_string());
        shared.extend(flags.cloned().chain(factor).map(|value| format!("{name} {value}")));
    }
    shared
}

/// Adds the files of each of `programs`. This shard need not have prepared them.
pub(super) fn with_programs(of_tasks: &str, programs: &[ProgramId], session: &Session) -> String {
    let mut digest = blake3::Hasher::new();
    digest.update(of_tasks.as_bytes());
    let needs_own = session.machine.is_none() && !programs.is_empty();
    let own = if needs_own { Machine::open(false).ok() } else { None };
    if let Some(machine) = session.machine.or(own.as_ref()) {
        let builder = Builder::new(session.suite, machine, session.stop);
        for &id in programs {
            let plan = builder.plan(&session.suite.programs[id]);
            digest.update(&plan.map(|plan| plan.digest()).unwrap_or_default());
        }
    }
    digest.finalize().to_hex()[..16].to_owned()
}
