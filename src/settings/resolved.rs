//! The settings in force in one folder or package: typed values, and where each came from.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::{Arg, ArgMatches, FromArgMatches};

use super::error::SettingsError;
use super::language::{self, Languages};
use super::layer::{Assignment, Layer, Origin, PARSER, bears_on_verdicts, takes};
use super::options::{Options, SOLUTION_KEYS};
use super::project::{Project, normalized};
use super::values::OutputPath;
use crate::check::{Comparison, Tolerance};
use crate::text::{Size, show_duration, show_number};

/// Dereferences to the typed value of each flag, as in `settings.limits.memory_limit`.
#[derive(Debug)]
pub struct Settings {
    options: Options,
    pub languages: Arc<Languages>,
    /// What the cases under one folder are worth together, and the file that says so.
    pub points: Option<(f64, Origin)>,
    /// The assignments that took effect, strongest first.
    in_force: Vec<(Assignment, Origin)>,
    matches: ArgMatches,
    /// Strongest first.
    layers: Vec<Arc<Layer>>,
}

/// One setting as `gavel list` shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Described {
    pub key: String,
    pub value: String,
    pub origin: Origin,
}

impl Described {
    pub fn names_a_solution(&self) -> bool {
        SOLUTION_KEYS.contains(&&*self.key)
    }
}

impl Deref for Settings {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.options
    }
}

/// The order of precedence; lower is stronger.
fn rank(origin: &Origin) -> u8 {
    match origin {
        Origin::Flag => 0,
        Origin::ProjectFile { .. } => 1,
        Origin::Package { .. } => 2,
        Origin::WorkingFile { .. } => 3,
        Origin::UserFile { .. } => 4,
        Origin::Default => 5,
    }
}

impl Settings {
    /// For a command that reads no settings files.
    pub fn of_flags(flags: Layer) -> Result<Settings, SettingsError> {
        Settings::resolve(vec![Arc::new(flags)])
    }

    /// These settings with more layers. Each goes before those of its kind that are here already.
    pub fn with(&self, added: impl IntoIterator<Item = Layer>) -> Result<Settings, SettingsError> {
        Settings::resolve(
            added.into_iter().map(Arc::new).chain(self.layers.iter().cloned()).collect(),
        )
    }

    pub(super) fn resolve(mut layers: Vec<Arc<Layer>>) -> Result<Settings, SettingsError> {
        layers.sort_by_key(|layer| rank(&layer.origin));
        // The working folder's file counts once, also where it lies above the cases.
        let mut files = foldhash::HashSet::default();
        layers.retain(|layer| match &layer.origin {
            Origin::ProjectFile { name, .. } | Origin::WorkingFile { name, .. } => {
                files.insert(name.clone())
            }
            _ => true,
        });
        let mut in_force: Vec<(Assignment, Origin)> = Vec::new();
        for layer in &layers {
            let mut own = layer.spelt_out();
            own.retain(|weaker| !in_force.iter().any(|(stronger, _)| stronger.overrules(weaker)));
            in_force.extend(own.into_iter().map(|assignment| (assignment, layer.origin.clone())));
        }
        let unresolvable = |error: clap::Error| SettingsError::Unresolvable(error.into());
        let matches = parse(&in_force).map_err(unresolvable)?;
        let mut settings = Settings {
            options: Options::from_arg_matches(&matches).map_err(unresolvable)?,
            languages: Arc::new(language::merge(layers.iter().map(|layer| &layer.languages))),
            points: layers.iter().find_map(|layer| Some((layer.points?, layer.origin.clone()))),
            in_force,
            matches,
            layers,
        };
        let folder = settings.origin_of("command").folder().to_owned();
        for command in &mut settings.options.solution.command {
            command.folder = folder.clone();
        }
        Ok(settings)
    }

    pub fn origin_of(&self, key: &str) -> &Origin {
        self.assignments_of(key).next().map_or(&Origin::Default, |(_, origin)| origin)
    }

    /// The uses of `key` that took effect, strongest first.
    pub fn assignments_of(
        &self,
        key: &str,
    ) -> impl Iterator<Item = &(Assignment, Origin)> + use<'_> {
        Vec::from_iter(self.in_force.iter().filter(|(assignment, _)| assignment.key == key))
            .into_iter()
    }

    pub fn comparison(&self) -> Comparison {
        let options = &self.check.comparison;
        Comparison {
            spacing: options.compare,
            ignore_case: options.ignore_case,
            tolerance: Tolerance {
                absolute: options.abs_tolerance,
                relative: options.rel_tolerance,
            },
        }
    }

    pub fn template(&self) -> Option<&PathBuf> {
        self.matches.get_one("template")
    }

    /// The reports and folders that a run writes.
    pub fn output_paths(&self) -> impl Iterator<Item = &PathBuf> {
        let outputs = PARSER.get_arguments().filter(|flag| takes::<OutputPath>(flag));
        outputs.filter_map(|flag| self.value::<OutputPath>(flag)).map(|path| &path.0)
    }

    fn value<T: Clone + Send + Sync + 'static>(&self, flag: &Arg) -> Option<&T> {
        self.matches.try_get_one(flag.get_id().as_str()).ok().flatten()
    }

    /// Each setting that bears on a case and has a value: first those with values, then switches.
    pub fn describe(&self, project: &Project) -> Vec<Described> {
        let mut flags = Vec::from_iter(PARSER.get_arguments());
        flags.sort_by_key(|flag| !flag.get_action().takes_values());
        let mut described = Vec::new();
        for flag in flags {
            let key = flag.get_long().unwrap_or_default();
            if bears_on_verdicts(key) || key == "hide" {
                let values = self.shown_values(flag, project).into_iter();
                described.extend(values.map(|(value, origin)| Described {
                    key: key.to_owned(),
                    value,
                    origin,
                }));
            }
        }
        if let Some((points, origin)) = &self.points {
            described.push(Described {
                key: "points".to_owned(),
                value: show_number(*points),
                origin: origin.clone(),
            });
        }
        described.extend(self.describe_languages());
        described
    }

    fn shown_values(&self, flag: &Arg, project: &Project) -> Vec<(String, Origin)> {
        let key = flag.get_long().unwrap_or_default();
        let once = |value: String| vec![(value, self.origin_of(key).clone())];
        if let Some(&is_on) = self.value::<bool>(flag) {
            return if is_on { once("on".to_owned()) } else { Vec::new() };
        } else if let Some(&time) = self.value::<Duration>(flag) {
            return once(show_duration(time));
        } else if let Some(size) = self.value::<Size>(flag) {
            return once(size.to_string());
        } else if let Some(number) = self.value::<f64>(flag) {
            return once(format!("{number:e}"));
        } else if !flag.get_possible_values().is_empty() {
            let choice = self.matches.get_raw(flag.get_id().as_str()).into_iter().flatten();
            return choice
                .flat_map(|choice| once(choice.to_string_lossy().to_lowercase()))
                .collect();
        }
        let shown = |assignment: &Assignment| match &assignment.values[..] {
            [path] if takes::<PathBuf>(flag) => project.shown(&normalized(path.as_ref())),
            [_] => assignment.shown_values().collect(),
            _ => shell_words::join(assignment.shown_values()),
        };
        self.assignments_of(key)
            .map(|(assignment, origin)| (shown(assignment), origin.clone()))
            .collect()
    }

    fn describe_languages(&self) -> Vec<Described> {
        let mut described = Vec::new();
        for (name, language) in self.languages.iter() {
            for (key, value) in language.described() {
                let sets_it = |layer: &&Arc<Layer>| {
                    layer
                        .languages
                        .get(name)
                        .is_some_and(|own| own.described().any(|(set, _)| set == key))
                };
                let origin = self.layers.iter().find(sets_it).map(|layer| layer.origin.clone());
                described.push(Described {
                    key: format!("language.{name}.{key}"),
                    value,
                    origin: origin.unwrap_or_default(),
                });
            }
        }
        described
    }
}

fn parse(in_force: &[(Assignment, Origin)]) -> Result<ArgMatches, clap::Error> {
    // Weaker layers go first, so that of two values for one variable the stronger is set last.
    let layers = in_force.chunk_by(|a, b| a.1 == b.1).rev();
    let argv = layers.flatten().flat_map(|(assignment, _)| assignment.to_argv());
    // What users write was checked when it was read. A package may also leave one name of `file-io`
    // empty, for the standard stream, and may state any tolerance.
    let parser = PARSER
        .clone()
        .mut_arg("file_io", |flag| flag.value_parser(clap::value_parser!(String)))
        .mut_arg("rel_tolerance", |flag| flag.value_parser(Tolerance::parse));
    parser.try_get_matches_from(argv)
}

#[cfg(test)]
mod tests {
    use super::super::options::{KEYS_THAT_ADD_UP, KEYS_THAT_COUNT_AS_ONE, PROJECT_KEYS};
    use super::*;
    use crate::settings::layer::definition;

    #[test]
    fn every_listed_key_exists_and_no_project_key_writes() {
        for key in [PROJECT_KEYS, KEYS_THAT_ADD_UP, &KEYS_THAT_COUNT_AS_ONE.concat()].concat() {
            assert!(!takes::<OutputPath>(definition(key).expect(key)), "{key}");
        }
    }

    #[test]
    fn each_key_takes_the_strongest_layer_and_some_add_up() {
        let layer = |origin, pairs: &[(&str, &str)]| {
            Arc::new(Layer::new(
                origin,
                pairs.iter().map(|(key, value)| Assignment::new(key, value)).collect(),
            ))
        };
        let file = Origin::ProjectFile { name: "gavel.toml".to_owned(), folder: "sub".into() };
        let own = Origin::UserFile { name: "config.toml".to_owned(), folder: "home".into() };
        let settings = Settings::resolve(vec![
            layer(
                own,
                &[
                    ("env", "A=1"),
                    ("debug", "true"),
                    ("solution", "a.py"),
                    ("rel-tolerance", "0.5"),
                ],
            ),
            layer(file.clone(), &[("debug", "false"), ("command", "cat"), ("tolerance", "0.1")]),
            layer(Origin::Flag, &[("env", "A=2"), ("abs-tolerance", "3")]),
        ])
        .unwrap();
        assert_eq!(settings.sandbox.env, ["A=1", "A=2"]);
        assert!(!settings.solution.debug && settings.solution.solution.is_empty());
        assert_eq!(settings.solution.command[0].folder, PathBuf::from("sub"));
        assert_eq!(
            settings.comparison().tolerance,
            Tolerance { absolute: Some(3.0), relative: Some(0.1) }
        );
        assert_eq!(settings.origin_of("rel-tolerance"), &file);
        assert_eq!(settings.origin_of("time-limit"), &Origin::Default);
    }
}
