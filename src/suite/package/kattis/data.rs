//! The `data` folder of a Kattis package: cases, groups and scores.

use std::path::{Path, PathBuf};

use super::manifest::Kattis;
use super::yaml::Yaml;
use crate::results::{Aggregate, Group, Leniency, Warning};
use crate::suite::package::error::PackageError;
use crate::suite::package::model::{CaseArguments, PackageCase, Scoring, stray_warning};
use crate::text::{quote, shown_path};

const DEEPEST: usize = 32;
const LEGACY_KEYS: &str = "on_reject grading grader_flags input_validator_flags \
    output_validator_flags accept_score reject_score range";
const KEYS: &str = "max_score score_aggregation require_pass args input_validator_args \
    output_validator_args static_validator_args input_visualizer_args output_visualizer_args \
    full_feedback hint description";

struct DataReader<'a> {
    kattis: &'a Kattis<'a>,
    /// Groups are described by the inherited `testdata.yaml`, not by `test_group.yaml`.
    inherits: bool,
    groups: Vec<Group>,
    cases: Vec<PackageCase>,
    warnings: &'a mut Vec<Warning>,
}

pub(super) fn read(
    kattis: &Kattis,
    warnings: &mut Vec<Warning>,
) -> Result<(Vec<Group>, Vec<PackageCase>), PackageError> {
    let data = kattis.root.join("data");
    let has = |name: &str| {
        walkdir::WalkDir::new(&data).into_iter().flatten().any(|entry| entry.file_name() == name)
    };
    // Drafts of the newer format still used the older file.
    let inherits = match (has("testdata.yaml"), has("test_group.yaml")) {
        (true, true) => {
            return Err(kattis.manifest.invalid("data mixes testdata.yaml with test_group.yaml"));
        }
        (false, true) if kattis.is_legacy => {
            return Err(kattis
                .manifest
                .invalid("test_group.yaml needs `problem_format_version: 2025-09`"));
        }
        (older, _) => older || kattis.is_legacy,
    };
    let mut reader =
        DataReader { kattis, inherits, groups: Vec::new(), cases: Vec::new(), warnings };
    reader.folder(&data, None, &[])?;
    Ok((reader.groups, reader.cases))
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
        let own = Yaml::read(
            &folder.join(if self.inherits { "testdata.yaml" } else { "test_group.yaml" }),
            self.kattis.project,
        )?;
        if above.len() > DEEPEST {
            return Err(own.invalid(format!("folders are nested more than {DEEPEST} deep")));
        }
        if own.get("static_validation_score").is_some() {
            return Err(own.unsupported("it uses static validation"));
        }
        own.expect_keys(None, if self.inherits { LEGACY_KEYS } else { KEYS })?;
        let is_group = self.inherits || above.len() < 2 || folder.join("test_group.yaml").exists();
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
        let holds_cases = !is_at_top || entry.ends_with("sample") || entry.ends_with("secret");
        match (entry.is_dir(), entry.extension().and_then(|extension| extension.to_str())) {
            (true, Some("files")) => {
                return Err(PackageError::Unsupported {
                    place: file,
                    feature: "a case has a .files folder".to_owned(),
                });
            }
            (true, _) if holds_cases => self.folder(&entry, Some(group), chain)?,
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
        let number = |key| holder(chain, key).number(key);
        let mut arguments = CaseArguments {
            checker: self.kattis.manifest.list("validator_flags")?,
            solution: Vec::new(),
        };
        let mut scoring = Scoring::Unscored;
        if self.inherits {
            arguments.checker.extend(inherited_list(chain, "output_validator_flags")?);
            if self.kattis.is_scoring {
                scoring = Scoring::Open {
                    accepted: number("accept_score")?.or(Some(1.0)),
                    rejected: number("reject_score")?.unwrap_or(0.0),
                };
            }
        } else {
            let own = Yaml::read(&input.with_extension("yaml"), self.kattis.project)?;
            own.expect_keys(None, KEYS)?;
            let chain = [chain, &[own]].concat();
            arguments.checker.extend(inherited_list(&chain, "output_validator_args")?);
            arguments.solution = inherited_list(&chain, "args")?;
        }
        self.cases.push(PackageCase {
            answer: input.with_extension("ans"),
            input,
            group,
            scoring,
            arguments,
            settings: Vec::new(),
        });
        Ok(())
    }

    /// A group under the default grader.
    fn graded_group(&self, chain: &[Yaml], name: &str) -> Result<Group, PackageError> {
        let is_scoring = self.kattis.is_scoring;
        if inherited_list(chain, "grading")? == ["custom"] {
            return Err(holder(chain, "grading").unsupported("it uses a custom grader"));
        }
        let mut group =
            Group { aggregate: is_scoring.then_some(Aggregate::Sum), ..Group::default() };
        let flags = inherited_list(chain, "grader_flags")?;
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
            // Without scores every case runs, so that a submission is held to its folder on all of
            // them.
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
        let best =
            range.get(if minimizes { 0 } else { 1 }).and_then(|bound| bound.parse::<f64>().ok());
        group.max_score = best.filter(|best| is_scoring && best.is_finite());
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
        let count = self.cases.iter().filter(|case| case.group == index).count();
        let scoring = match (aggregate, max_score) {
            (Some(Aggregate::AllOrNothing), None) => {
                return Err(own.invalid("a pass-fail group needs a max_score"));
            }
            (None | Some(Aggregate::AllOrNothing), _) => Scoring::Unscored,
            (Some(Aggregate::Sum), Some(max)) => Scoring::UpTo(max / count as f64),
            (_, Some(max)) => Scoring::UpTo(max),
            (_, None) => Scoring::Open { accepted: None, rejected: 0.0 },
        };
        self.cases
            .iter_mut()
            .filter(|case| case.group == index)
            .for_each(|case| case.scoring = scoring);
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
