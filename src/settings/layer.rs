//! The settings from one place, before they are weighed against those from others.

use std::any::TypeId;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command};
use serde::{Deserialize, Serialize};

use super::language::{LanguageOptions, Languages};
use super::options::{
    JudgingOptions, KEYS_THAT_ADD_UP, KEYS_THAT_COUNT_AS_ONE, ListenOptions, Options, SOLUTION_KEYS,
};
use super::values::{ClassPath, CommandLine};

/// The definitions of all settings, which also parse them.
pub(super) static PARSER: LazyLock<Command> = LazyLock::new(|| {
    let command = Command::new("gavel").no_binary_name(true).disable_help_flag(true);
    ListenOptions::augment_args(Options::augment_args(command))
});
static JUDGING: LazyLock<Command> =
    LazyLock::new(|| JudgingOptions::augment_args(Command::new("gavel")));

pub(super) fn definition(key: &str) -> Option<&'static Arg> {
    PARSER.get_arguments().find(|flag| flag.get_long() == Some(key))
}

/// Whether the setting can change the verdict of a case. `jobs` only stands among those that can.
pub(super) fn bears_on_verdicts(key: &str) -> bool {
    key != "jobs" && JUDGING.get_arguments().any(|flag| flag.get_long() == Some(key))
}

pub(super) fn takes<T: 'static>(flag: &Arg) -> bool {
    flag.get_value_parser().type_id() == TypeId::of::<T>()
}

/// Where a setting comes from. Files go by the names that reports show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Origin {
    Flag,
    ProjectFile {
        name: String,
        folder: PathBuf,
    },
    Package {
        name: String,
    },
    /// The `gavel.toml` of the working folder or one above it, for cases that lie elsewhere.
    WorkingFile {
        name: String,
        folder: PathBuf,
    },
    UserFile {
        name: String,
        folder: PathBuf,
    },
    #[default]
    Default,
}

impl Origin {
    /// What relative paths from here start at. Empty for the working folder.
    pub fn folder(&self) -> &Path {
        match self {
            Origin::ProjectFile { folder, .. }
            | Origin::WorkingFile { folder, .. }
            | Origin::UserFile { folder, .. } => folder,
            Origin::Flag | Origin::Package { .. } | Origin::Default => Path::new(""),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Origin::Flag => "flag",
            Origin::Default => "default",
            Origin::ProjectFile { name, .. }
            | Origin::WorkingFile { name, .. }
            | Origin::Package { name }
            | Origin::UserFile { name, .. } => name,
        })
    }
}

/// One use of a flag or a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    /// The flag's long name.
    pub key: String,
    /// A switch has one: `true` or `false`.
    pub values: Vec<OsString>,
}

impl Assignment {
    pub fn new(key: &str, value: impl Into<OsString>) -> Assignment {
        Assignment { key: key.to_owned(), values: vec![value.into()] }
    }

    pub fn switch(key: &str, is_on: bool) -> Assignment {
        Assignment::new(key, is_on.to_string())
    }

    pub fn names_a_solution(&self) -> bool {
        SOLUTION_KEYS.contains(&&*self.key)
    }

    pub fn bears_on_verdicts(&self) -> bool {
        bears_on_verdicts(&self.key)
    }

    pub fn adds_up(&self) -> bool {
        KEYS_THAT_ADD_UP.contains(&&*self.key)
    }

    /// Whether this one, in a stronger layer, leaves `weaker` without effect.
    pub fn overrules(&self, weaker: &Assignment) -> bool {
        let holds_both =
            |group: &&[&str]| group.contains(&&*self.key) && group.contains(&&*weaker.key);
        let is_same_key = self.key == weaker.key || KEYS_THAT_COUNT_AS_ONE.iter().any(holds_both);
        is_same_key && !self.adds_up()
    }

    fn is_switch(&self) -> bool {
        definition(&self.key).is_some_and(|flag| !flag.get_action().takes_values())
    }

    /// The arguments that say this to the parser, whatever the value starts with.
    pub(super) fn to_argv(&self) -> Vec<OsString> {
        let mut flag = OsString::from(format!("--{}", self.key));
        match &self.values[..] {
            [value] if self.is_switch() => Vec::from_iter((value == "true").then_some(flag)),
            [value] => {
                flag.push("=");
                flag.push(value);
                vec![flag]
            }
            values => [&[flag], values].concat(),
        }
    }

    /// The values as text. A variable's value may be a secret, so `env` shows only the name.
    pub(super) fn shown_values(&self) -> impl Iterator<Item = String> {
        self.values.iter().map(|value| match value.to_string_lossy() {
            text if self.key == "env" => text.split('=').next().unwrap_or_default().to_owned(),
            text => text.into_owned(),
        })
    }

    /// As a user would type it.
    pub fn shown_argv(&self) -> Vec<String> {
        // On its own, such a value would be read as a flag.
        if let [value] = &Vec::from_iter(self.shown_values())[..]
            && value.starts_with('-')
        {
            return vec![format!("--{}={value}", self.key)];
        }
        let short = definition(&self.key).and_then(Arg::get_short);
        let mut argv =
            vec![short.map_or_else(|| format!("--{}", self.key), |letter| format!("-{letter}"))];
        if !self.is_switch() {
            argv.extend(self.shown_values());
        }
        argv
    }

    /// The paths that it names for reading. Those in a command start at `folder`.
    pub(super) fn named_paths(&self, folder: &Path) -> Vec<PathBuf> {
        match definition(&self.key) {
            _ if self.key == "solutions" => {
                self.values.iter().map(|path| ClassPath::of(path.as_ref()).root).collect()
            }
            Some(flag) if takes::<PathBuf>(flag) => self.values.iter().map(PathBuf::from).collect(),
            Some(flag) if takes::<CommandLine>(flag) => {
                let commands =
                    self.values.iter().filter_map(|text| CommandLine::parse(text.to_str()?).ok());
                let placed =
                    commands.map(|command| CommandLine { folder: folder.to_owned(), ..command });
                placed.flat_map(|command| Vec::from_iter(command.paths())).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub origin: Origin,
    pub assignments: Vec<Assignment>,
    /// These two have no flag.
    pub(super) points: Option<f64>,
    pub(super) languages: Languages,
}

impl Layer {
    pub fn new(origin: Origin, assignments: Vec<Assignment>) -> Layer {
        Layer { origin, assignments, ..Layer::default() }
    }

    /// A project file's settings, for cases outside its folder. Its points are for its own cases.
    pub(super) fn for_cases_elsewhere(self) -> Layer {
        let origin = Origin::WorkingFile {
            name: self.origin.to_string(),
            folder: self.origin.folder().to_owned(),
        };
        Layer { origin, points: None, ..self }
    }

    /// The settings that were typed. A subcommand need not have every flag.
    pub fn of_flags(matches: &ArgMatches) -> Layer {
        let mut assignments = Vec::new();
        for flag in PARSER.get_arguments() {
            let id = flag.get_id().as_str();
            let is_known = matches.ids().any(|known| known == id);
            if !is_known || matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            let key = flag.get_long().unwrap_or(id);
            for values in matches.get_raw_occurrences(id).into_iter().flatten() {
                assignments.push(Assignment {
                    key: key.to_owned(),
                    values: values.map(OsString::from).collect(),
                });
            }
        }
        Layer::new(Origin::Flag, assignments)
    }

    /// Every path that this layer names for reading.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        let assigned =
            self.assignments.iter().flat_map(|one| one.named_paths(self.origin.folder()));
        assigned.chain(self.languages.values().flat_map(LanguageOptions::named_paths)).collect()
    }

    /// The assignments, with `tolerance` spelt out as whichever of its two halves this layer lacks.
    pub(super) fn spelt_out(&self) -> Vec<Assignment> {
        let mut spelt = Vec::new();
        for assignment in &self.assignments {
            if assignment.key != "tolerance" {
                spelt.push(assignment.clone());
                continue;
            }
            for half in ["abs-tolerance", "rel-tolerance"] {
                if !self.assignments.iter().any(|other| other.key == half) {
                    spelt.push(Assignment {
                        key: half.to_owned(),
                        values: assignment.values.clone(),
                    });
                }
            }
        }
        spelt
    }
}
