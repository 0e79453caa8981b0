//! The settings in force as words, each with where it came from.

use clap::ValueEnum;

use super::Rules;
use super::{ProgramId, Suite};
use crate::check::Comparison;
use crate::settings::{Options, Settings};
use crate::text::{show_duration, show_number, shown_path};

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub key: String,
    pub value: String,
    pub origin: String,
}

impl Suite {
    pub(super) fn describe(&self, rules: &Rules, settings: &Settings) -> Vec<Setting> {
        let mut described = Vec::new();
        let mut add = |key: &str, value: Option<String>, origin: Option<&str>| {
            let origin = origin.unwrap_or("default").to_owned();
            described.extend(value.map(|value| Setting { key: key.to_owned(), value, origin }));
        };
        let origin = |is_set: fn(&Options) -> bool| {
            settings.find(|o| is_set(o).then_some(())).map(|found| found.1)
        };
        let name = |id: Option<ProgramId>| id.map(|id| self.program(id).name.to_string());
        let solutions_origin =
            origin(|o| o.solution.names_a_solution()).or(rules.package.map(|_| "package"));
        rules.solutions.iter().for_each(|&id| add("solution", name(Some(id)), solutions_origin));
        add("problem", rules.problem.map(word), origin(|o| o.solution.problem.is_some()));
        add("reference", name(rules.reference), origin(|o| o.solution.reference.is_some()));
        add(
            "language",
            settings.get(|o| o.solution.language.clone()),
            origin(|o| o.solution.language.is_some()),
        );
        match rules.time_limit {
            Some(limit) => add(
                "time-limit",
                Some(show_duration(limit)),
                origin(|o| o.limits.time_limit.is_some()),
            ),
            None => add(
                "time-limit",
                Some("derived from the slowest accepted submission".to_owned()),
                Some("package"),
            ),
        }
        add(
            "memory-limit",
            Some(rules.memory_limit.to_string()),
            origin(|o| o.limits.memory_limit.is_some()),
        );
        let output_limit = rules.output_limit.map_or_else(
            || format!("{}, or twice the answer", rules.least_output_limit),
            |limit| limit.to_string(),
        );
        add("output-limit", Some(output_limit), origin(|o| o.limits.output_limit.is_some()));
        add("checker", name(rules.checker), origin(|o| o.check.checker.is_some()));
        add("interactor", name(rules.interactor), origin(|o| o.check.interactor.is_some()));
        add("validator", name(rules.validator), origin(|o| o.check.validator.is_some()));
        let has_tool = rules.checker.or(rules.interactor).or(rules.validator).is_some();
        add(
            "protocol",
            has_tool.then(|| word(rules.protocol)),
            origin(|o| o.check.protocol.is_some()),
        );
        add(
            "score-unit",
            settings.get(|o| o.check.score_unit).map(word),
            origin(|o| o.check.score_unit.is_some()),
        );
        let Comparison { spacing, tolerance, .. } = rules.comparison;
        if rules.checker.or(rules.interactor).is_none() {
            add("compare", Some(word(spacing)), origin(|o| o.check.comparison.compare.is_some()));
            let error = |error: Option<f64>| error.map(|error| format!("{error:e}"));
            add(
                "abs-tolerance",
                error(tolerance.absolute),
                origin(|o| {
                    o.check.comparison.abs_tolerance.or(o.check.comparison.tolerance).is_some()
                }),
            );
            add(
                "rel-tolerance",
                error(tolerance.relative),
                origin(|o| {
                    o.check.comparison.rel_tolerance.or(o.check.comparison.tolerance).is_some()
                }),
            );
        }
        add(
            "file-io",
            settings.get(|o| o.check.file_io.as_ref()).map(shell_words::join),
            origin(|o| o.check.file_io.is_some()),
        );
        add(
            "layout",
            settings
                .get(|o| o.check.layout.as_ref())
                .map(|patterns| shell_words::join(patterns.iter().map(ToString::to_string))),
            origin(|o| o.check.layout.is_some()),
        );
        add(
            "points",
            rules.points.as_ref().map(|points| show_number(points.0)),
            origin(|o| o.points.is_some()),
        );
        let mut switch = |key, is_on: fn(&Options) -> bool| {
            let origin = settings.switch(key, is_on);
            add(key, origin.map(|_| "on".to_owned()), origin);
        };
        switch("ignore-case", |o| o.check.comparison.ignore_case);
        switch("raw-input", |o| o.check.raw_input);
        switch("debug", |o| o.solution.debug);
        switch("no-sandbox", |o| o.sandbox.no_sandbox);
        for layer in settings.layers() {
            let (options, origin) = (&layer.options, Some(&*layer.origin));
            options
                .sandbox
                .allow
                .iter()
                .for_each(|path| add("allow", Some(shown_path(path)), origin));
            options
                .sandbox
                .allow_write
                .iter()
                .for_each(|path| add("allow-write", Some(shown_path(path)), origin));
            // A value may be a secret.
            options.sandbox.env.iter().for_each(|variable| {
                add("env", variable.split('=').next().map(str::to_owned), origin)
            });
            options.reports.hide.iter().for_each(|glob| add("hide", Some(glob.clone()), origin));
        }
        for (name, language) in settings.languages() {
            for (key, value) in language.described() {
                let is_set = |o: &Options| {
                    o.languages.get(&name)?.described().find(|other| other.0 == key).map(drop)
                };
                add(
                    &format!("language.{name}.{key}"),
                    Some(value),
                    settings.find(is_set).map(|found| found.1),
                );
            }
        }
        described
    }
}

fn word(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
