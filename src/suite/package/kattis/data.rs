//! The `data` folder of a Kattis package: cases, groups and scores.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use walkdir::{DirEntry, WalkDir};

use super::manifest::Kattis;
use super::yaml::Yaml;
use crate::results::{Aggregate, Group, Leniency, Warning};
use crate::suite::case::{Attachment, CaseKind, DataCheck};
use crate::suite::package::error::PackageError;
use crate::suite::package::model::{
    CaseArguments, PackageCase, PackageValidator, Scoring, Subject, stray_warning,
};
use crate::text::{quote, shown_path};

const DEEPEST: usize = 32;
const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const LEGACY_KEYS: &str = "on_reject grading grader_flags accept_score reject_score range";
const SCORE_KEYS: &str = "max_score score_aggregation require_pass scoring";
const ARGUMENT_KEYS: &str = "args input_validator_args output_validator_args answer_validator_args \
    input_validator_flags output_validator_flags";
const HARMLESS_KEYS: &str = "static_validator_args input_visualizer_args output_visualizer_args \
    full_feedback hint description";
/// The names that the legacy format and the drafts have for keys of today's.
const RENAMED_KEYS: [(&str, &str); 6] = [
    ("input_validator_flags", "input_validator_args"),
    ("output_validator_flags", "output_validator_args"),
    ("scoring.score", "max_score"),
    ("scoring.aggregation", "score_aggregation"),
    ("scoring.require_pass", "require_pass"),
    ("scoring.require-pass", "require_pass"),
];

struct DataReader<'a> {
    kattis: &'a Kattis<'a>,
    validators: &'a [PackageValidator],
    /// Groups are graded as in the legacy format, where they inherit their keys.
    inherits: bool,
    groups: Vec<Group>,
    cases: Vec<PackageCase>,
    warnings: &'a mut Vec<Warning>,
}

/// The cases for the validators come after the tests.
pub(super) fn read(
    kattis: &Kattis,
    validators: &[PackageValidator],
    warnings: &mut Vec<Warning>,
) -> Result<(Vec<Group>, Vec<PackageCase>), PackageError> {
    let data = kattis.root.join("data");
    let entries = WalkDir::new(&data).into_iter().flatten().map(DirEntry::into_path);
    let files =
        Vec::from_iter(entries.filter(|path| GROUP_FILES.iter().any(|name| path.ends_with(name))));
    let has = |name: &str| files.iter().any(|file| file.ends_with(name));
    let has_score_keys = |file: &PathBuf| {
        Yaml::read(file, kattis.project)
            .is_ok_and(|file| SCORE_KEYS.split(' ').any(|key| file.get(key).is_some()))
    };
    // Drafts of the newer format still used the older file.
    let inherits = match (has("testdata.yaml"), has("test_group.yaml")) {
        (true, true) => {
            return Err(kattis.manifest.invalid("data mixes testdata.yaml with test_group.yaml"));
        }
        // BAPCtools writes it for any package.
        (false, true) if kattis.is_legacy && kattis.is_scoring => {
            return Err(kattis
                .manifest
                .invalid("test_group.yaml needs `problem_format_version: 2025-09`"));
        }
        (older, _) => kattis.is_legacy || older && !files.iter().any(has_score_keys),
    };
    let mut reader = DataReader {
        kattis,
        validators,
        inherits,
        groups: Vec::new(),
        cases: Vec::new(),
        warnings,
    };
    reader.folder(&data, None, &[])?;
    reader.cases.sort_by_key(|case| !matches!(case.kind, CaseKind::Test));
    Ok((reader.groups, reader.cases))
}

/// What the cases in a folder at the top of `data` are for. `input` is one of them.
fn kind_in(folder: &str, input: &Path) -> Option<CaseKind> {
    let output = input.with_extension("out");
    Some(CaseKind::ForValidators(match folder.trim_end_matches('s') {
        "sample" | "secret" => return Some(CaseKind::Test),
        "invalid_input" => DataCheck::InvalidInput,
        "invalid_answer" => DataCheck::InvalidAnswer,
        "invalid_output" => DataCheck::InvalidOutput(output),
        "valid_output" => DataCheck::ValidOutput(output),
        _ => return None,
    }))
}

/// The arguments under `key` for one validator: a list for all, or a table by their names.
fn validator_arguments(
    chain: &[Yaml],
    key: &str,
    validator: &Path,
) -> Result<Vec<String>, PackageError> {
    let file = holder(chain, key);
    let Some(table) = file.get(key).and_then(Value::as_object) else { return file.list(key) };
    let own = arguments_by_name(table).into_iter().find(|(name, _)| is_called(validator, name));
    let own = own.and_then(|(_, arguments)| arguments);
    file.part(&json!({ key: own })).list(key)
}

fn is_called(validator: &Path, name: &str) -> bool {
    [validator.file_name(), validator.file_stem()].contains(&Some(name.as_ref()))
}

/// Each validator that `table` names, with its arguments.
fn arguments_by_name(table: &Map<String, Value>) -> Vec<(&str, Option<&Value>)> {
    match table.get("name").and_then(Value::as_str) {
        // The legacy format names one validator.
        Some(name) => vec![(name, table.get("flags"))],
        None => table.iter().map(|(name, arguments)| (name.as_str(), Some(arguments))).collect(),
    }
}

/// The nearest of a chain of files that has `key`.
fn holder<'a>(chain: &'a [Yaml], key: &str) -> &'a Yaml {
    chain.iter().rfind(|file| file.get(key).is_some()).unwrap_or(&chain[0])
}

fn inherited_list(chain: &[Yaml], key: &str) -> Result<Vec<String>, PackageError> {
    holder(chain, key).list(key)
}

impl DataReader<'_> {
    fn folder(
        &mut self,
        folder: &Path,
        parent: Option<usize>,
        above: &[Yaml],
    ) -> Result<(), PackageError> {
        let file = GROUP_FILES
            .iter()
            .map(|name| folder.join(name))
            .find(|file| file.symlink_metadata().is_ok());
        let own = self.settings(
            file.as_ref().unwrap_or(&folder.join(GROUP_FILES[usize::from(self.inherits)])),
        )?;
        if above.len() > DEEPEST {
            return Err(own.invalid(format!("folders are nested more than {DEEPEST} deep")));
        }
        if own.get("static_validation_score").is_some() {
            return Err(own.unsupported("it uses static validation"));
        }
        let holds_tests = parent.is_none() || matches!(self.kind_of(folder), Some(CaseKind::Test));
        let is_group = holds_tests && (self.inherits || above.len() < 2 || file.is_some());
        let chain = [above, &[own]].concat();
        let name = shown_path(folder.strip_prefix(self.kattis.root.join("data")).unwrap_or(folder));
        let group = match parent {
            Some(parent) if !is_group => parent,
            _ => self.add_group(name, parent, &chain)?,
        };
        for entry in self.kattis.entries(folder)? {
            self.entry(entry, group, &chain)?;
        }
        if is_group && !self.inherits {
            self.spread_score(group, &chain[chain.len() - 1])?;
        }
        Ok(())
    }

    /// The file of a group or of a case.
    fn settings(&mut self, path: &Path) -> Result<Yaml, PackageError> {
        let mut file = Yaml::read_with(path, self.kattis.project, &self.kattis.terms)?;
        // A key of the other version would be lost, and that would change the score.
        let (own, foreign) =
            if self.inherits { (LEGACY_KEYS, SCORE_KEYS) } else { (SCORE_KEYS, LEGACY_KEYS) };
        if let Some(key) =
            foreign.split(' ').find(|key| self.kattis.is_scoring && file.get(key).is_some())
        {
            return Err(file.invalid(format!(
                "unknown key `{key}`; it belongs to another version of the format"
            )));
        }
        self.warnings.extend(file.check_keys(
            None,
            &format!("{own} {ARGUMENT_KEYS}"),
            HARMLESS_KEYS,
        )?);
        RENAMED_KEYS.iter().for_each(|(old, new)| file.rename(old, new));
        let keys = ["input_validator_args", "answer_validator_args"];
        let tables = keys.into_iter().filter_map(|key| file.get(key)?.as_object());
        for (name, _) in tables.flat_map(arguments_by_name) {
            if !self.validators.iter().any(|validator| is_called(&validator.path, name)) {
                self.warnings.push(Warning::NoSuchValidator {
                    file: file.name.clone(),
                    name: quote(name).to_string(),
                });
            }
        }
        Ok(file)
    }

    /// `path` is in `data`.
    fn kind_of(&self, path: &Path) -> Option<CaseKind> {
        let top = path.strip_prefix(self.kattis.root.join("data")).ok()?.iter().next()?;
        kind_in(top.to_str()?, path)
    }

    /// The files of a case's `.files` folder.
    fn attachments(&self, folder: &Path) -> Result<Vec<Attachment>, PackageError> {
        let mut attachments = Vec::new();
        let entries =
            folder.is_dir().then(|| WalkDir::new(folder).follow_links(true).sort_by_file_name());
        for entry in entries.into_iter().flatten() {
            let path = entry
                .map_err(|error| self.kattis.project.unreadable(folder, error.into()))?
                .into_path();
            if self.kattis.project.resolve(&path)?.is_file() {
                let name = path.strip_prefix(folder).unwrap_or(&path).to_owned();
                attachments.push(Attachment {
                    name,
                    size: path.metadata().map_or(0, |file| file.len()),
                    path,
                });
            }
        }
        Ok(attachments)
    }

    fn add_group(
        &mut self,
        name: String,
        parent: Option<usize>,
        chain: &[Yaml],
    ) -> Result<usize, PackageError> {
        let group = if self.inherits {
            self.graded_group(chain, &name)?
        } else {
            self.scored_group(chain, &name)?
        };
        let name = if name.is_empty() { "data".to_owned() } else { name };
        self.groups.push(Group { name, parent, ..group });
        Ok(self.groups.len() - 1)
    }

    /// A file or folder in the folder whose settings are the last of `chain`.
    fn entry(&mut self, entry: PathBuf, group: usize, chain: &[Yaml]) -> Result<(), PackageError> {
        let file = self.kattis.project.shown(&entry);
        let is_at_top = chain.len() == 1;
        let holds_cases = self.kind_of(&entry).is_some();
        match (entry.is_dir(), entry.extension().and_then(|extension| extension.to_str())) {
            (true, Some("files")) if entry.with_extension("in").exists() => {}
            (true, _) if holds_cases => self.folder(&entry, Some(group), chain)?,
            (true, _) if !self.kattis.entries(&entry)?.is_empty() => {
                self.warnings.push(Warning::CaseOutsideGroups { file })
            }
            (false, Some("in")) if is_at_top => {
                self.warnings.push(Warning::CaseOutsideGroups { file })
            }
            (false, Some("in")) => self.case(entry, group, chain)?,
            (false, Some("ans")) if entry.with_extension("in").symlink_metadata().is_err() => {
                self.warnings.push(Warning::AnswerWithoutInput { file });
            }
            _ => self.warnings.extend(stray_warning(&entry, self.kattis.project)),
        }
        Ok(())
    }

    fn case(&mut self, input: PathBuf, group: usize, chain: &[Yaml]) -> Result<(), PackageError> {
        let own = if self.kattis.is_legacy {
            None
        } else {
            Some(self.settings(&input.with_extension("yaml"))?)
        };
        let chain = &[chain, own.as_slice()].concat();
        let mut case = PackageCase {
            kind: self.kind_of(&input).unwrap_or(CaseKind::Test),
            arguments: self.arguments(chain)?,
            attachments: self.attachments(&input.with_extension("files"))?,
            ..PackageCase::new(input.clone(), input.with_extension("ans"), group)
        };
        let number = |key| holder(chain, key).number(key);
        if self.inherits && self.kattis.is_scoring && matches!(case.kind, CaseKind::Test) {
            case.scoring = Scoring::Open {
                accepted: number("accept_score")?.or(Some(1.0)),
                rejected: number("reject_score")?.unwrap_or(0.0),
            };
        }
        self.cases.push(case);
        Ok(())
    }

    fn arguments(&self, chain: &[Yaml]) -> Result<CaseArguments, PackageError> {
        let solution = inherited_list(chain, "args")?;
        let mut validators = Vec::new();
        for PackageValidator { path, subject } in self.validators {
            validators.push(match subject {
                Subject::Input => {
                    [validator_arguments(chain, "input_validator_args", path)?, solution.clone()]
                        .concat()
                }
                Subject::Answer => validator_arguments(chain, "answer_validator_args", path)?,
            });
        }
        let checker = [
            self.kattis.manifest.list("validator_flags")?,
            inherited_list(chain, "output_validator_args")?,
        ]
        .concat();
        Ok(CaseArguments { checker, solution, validators })
    }

    /// A group under the default grader.
    fn graded_group(&self, chain: &[Yaml], name: &str) -> Result<Group, PackageError> {
        let is_scoring = self.kattis.is_scoring;
        let mut group =
            Group { aggregate: is_scoring.then_some(Aggregate::Sum), ..Group::default() };
        let mut flags = inherited_list(chain, "grader_flags")?;
        if inherited_list(chain, "grading")? == ["custom"] {
            if !is_scoring {
                return Err(holder(chain, "grading")
                    .invalid("only a scoring problem may have a custom grader"));
            }
            group.grader_flags = Some(std::mem::take(&mut flags));
        }
        for flag in &flags {
            let mut aggregate = |aggregate| group.aggregate = is_scoring.then_some(aggregate);
            match flag.as_str() {
                "sum" => aggregate(Aggregate::Sum),
                "avg" => aggregate(Aggregate::Average),
                "min" => aggregate(Aggregate::Min),
                "max" => aggregate(Aggregate::Max),
                "always_accept" => group.leniency = Leniency::Always,
                "worst_error" | "first_error" | "no_errors" => {
                    group.leniency = Leniency::AllAccepted;
                    group.takes_first_failure = flag == "first_error";
                }
                "accept_if_any_accepted" | "ignore_sample" => {}
                _ => {
                    return Err(holder(chain, "grader_flags")
                        .invalid(format!("the default grader has no flag `{}`", quote(flag))));
                }
            }
        }
        if group.leniency != Leniency::Always
            && flags.iter().any(|flag| flag == "accept_if_any_accepted")
        {
            group.leniency = Leniency::AnyAccepted;
        }
        group.ignored = name == "sample"
            && inherited_list(&chain[..1], "grader_flags")?
                .iter()
                .any(|flag| flag == "ignore_sample");
        group.stops_on_reject = match inherited_list(chain, "on_reject")?.concat().as_str() {
            "break" => true,
            "continue" => false,
            // Without scores, a submission stops by its filing, and any other solution runs on.
            "" => is_scoring,
            other => {
                return Err(holder(chain, "on_reject").invalid(format!(
                    "on_reject must be break or continue, not `{}`",
                    quote(other)
                )));
            }
        };
        let minimizes = self.kattis.manifest.list("grading.objective")? == ["min"];
        let range = inherited_list(chain, "range")?;
        let bound = |end: usize| {
            range.get(end)?.parse::<f64>().ok().filter(|bound| is_scoring && bound.is_finite())
        };
        group.range = (bound(0), bound(1));
        group.max_score = if minimizes { group.range.0 } else { group.range.1 };
        Ok(group)
    }

    /// A group of the 2025-09 format, whose keys are not inherited.
    fn scored_group(&self, chain: &[Yaml], name: &str) -> Result<Group, PackageError> {
        let own = &chain[chain.len() - 1];
        let mut group =
            Group { ignored: name == "sample" && self.kattis.is_scoring, ..Group::default() };
        if !self.kattis.is_scoring || name == "sample" {
            return Ok(group);
        }
        let is_top = name.is_empty() || name == "secret";
        group.aggregate = Some(match own.list("score_aggregation")?.concat().as_str() {
            "" if is_top => Aggregate::Sum,
            "" | "pass-fail" => Aggregate::AllOrNothing,
            "sum" => Aggregate::Sum,
            "min" => Aggregate::Min,
            other => {
                return Err(own.invalid(format!(
                    "score_aggregation must be pass-fail, sum or min, not `{}`",
                    quote(other)
                )));
            }
        });
        if own.get("max_score").is_none_or(|score| score != "unbounded") {
            group.max_score = own.number("max_score")?.or(is_top.then_some(100.0));
        }
        for required in own.list("require_pass")? {
            match self.groups.iter().position(|group| group.name == required) {
                Some(index) => group.requires.push(index),
                None if required == "sample" => {}
                None => {
                    return Err(own.invalid(format!(
                        "require_pass names `{}`, which is not an earlier group",
                        quote(&required)
                    )));
                }
            }
        }
        Ok(group)
    }

    /// Once a group's cases are known, says what each is worth.
    fn spread_score(&mut self, index: usize, own: &Yaml) -> Result<(), PackageError> {
        let Group { aggregate, max_score, ref name, .. } = self.groups[index];
        let is_its =
            |case: &PackageCase| case.group == index && matches!(case.kind, CaseKind::Test);
        let count = self.cases.iter().filter(|case| is_its(case)).count();
        let scoring = match (aggregate, max_score) {
            (Some(Aggregate::AllOrNothing), None) => {
                return Err(own.invalid("a pass-fail group needs a max_score"));
            }
            (None, _) if self.kattis.is_scoring => Scoring::Ignored,
            (None | Some(Aggregate::AllOrNothing), _) => Scoring::Unscored,
            (Some(Aggregate::Sum), Some(max)) => Scoring::UpTo(max / count as f64),
            (_, Some(max)) => Scoring::UpTo(max),
            (_, None) => Scoring::Open { accepted: None, rejected: 0.0 },
        };
        self.cases.iter_mut().filter(|case| is_its(case)).for_each(|case| case.scoring = scoring);
        let parts = self
            .groups
            .iter()
            .filter(|group| group.parent == Some(index) && !group.ignored)
            .filter_map(|group| group.max_score);
        let is_overfull = max_score.is_some_and(|max| parts.sum::<f64>() > max);
        if is_overfull && aggregate == Some(Aggregate::Sum) && index > 0 {
            return Err(own.invalid("its groups together are worth more than its max_score"));
        }
        if name == "secret" {
            self.groups[0].max_score = max_score;
        }
        Ok(())
    }
}
