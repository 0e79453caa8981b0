//! The `data` folder of a Kattis package: cases, groups and scores.

use std::path::{Path, PathBuf};

use super::add::{Arguments, PackageCase, stray_warning};
use super::kattis::Kattis;
use super::yaml::Yaml;
use crate::results::{Aggregate, Group, Leniency};
use crate::suite::Worth;
use crate::text::{quote, shown_path};

const DEEPEST: usize = 32;
const LEGACY_KEYS: &str = "on_reject grading grader_flags input_validator_flags output_validator_flags accept_score reject_score range";
const KEYS: &str = "max_score score_aggregation require_pass args input_validator_args output_validator_args static_validator_args \
    input_visualizer_args output_visualizer_args full_feedback hint description";

struct Reader<'a> {
    kattis: &'a Kattis<'a>,
    /// Groups are described by the inherited `testdata.yaml`, not by `test_group.yaml`.
    inherits: bool,
    groups: Vec<Group>,
    cases: Vec<PackageCase>,
    warnings: &'a mut Vec<String>,
}

pub(super) fn read(
    kattis: &Kattis,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Group>, Vec<PackageCase>), String> {
    let data = kattis.root.join("data");
    let has = |name: &str| {
        walkdir::WalkDir::new(&data).into_iter().flatten().any(|entry| entry.file_name() == name)
    };
    // Drafts of the newer format still used the older file.
    let inherits = match (has("testdata.yaml"), has("test_group.yaml")) {
        (true, true) => {
            return Err(kattis.manifest.error("data mixes testdata.yaml with test_group.yaml"));
        }
        (false, true) if kattis.is_legacy => {
            return Err(kattis
                .manifest
                .error("test_group.yaml needs `problem_format_version: 2025-09`"));
        }
        (older, _) => older || kattis.is_legacy,
    };
    let mut reader = Reader { kattis, inherits, groups: Vec::new(), cases: Vec::new(), warnings };
    reader.folder(&data, None, &[])?;
    Ok((reader.groups, reader.cases))
}

/// The nearest of a chain of files that has `key`.
fn holder<'a>(chain: &'a [Yaml], key: &str) -> &'a Yaml {
    chain.iter().rfind(|file| file.get(key).is_some()).unwrap_or(&chain[0])
}

fn words(chain: &[Yaml], key: &str) -> Result<Vec<String>, String> {
    Ok(holder(chain, key).words(key)?.unwrap_or_default())
}

impl Reader<'_> {
    fn folder(
        &mut self,
        folder: &Path,
        parent: Option<usize>,
        above: &[Yaml],
    ) -> Result<(), String> {
        let own = Yaml::read(
            &folder.join(if self.inherits { "testdata.yaml" } else { "test_group.yaml" }),
            self.kattis.project,
        )?;
        if above.len() > DEEPEST {
            return Err(own.error(format!("folders are nested more than {DEEPEST} deep")));
        }
        if own.get("static_validation_score").is_some() {
            return Err(own.unsupported("it uses static validation"));
        }
        own.expect_keys(None, if self.inherits { LEGACY_KEYS } else { KEYS })?;
        let is_group = self.inherits || above.len() < 2 || folder.join("test_group.yaml").exists();
        let chain = [above, &[own]].concat();
        let name = shown_path(folder.strip_prefix(self.kattis.root.join("data")).unwrap_or(folder));
        let group = match parent.filter(|_| !is_group) {
            Some(parent) => parent,
            None => {
                let mut group = if self.inherits {
                    self.graded_group(&chain, &name)?
                } else {
                    self.scored_group(&chain, &name)?
                };
                (group.name, group.parent) =
                    (if name.is_empty() { "data".to_owned() } else { name }, parent);
                self.groups.push(group);
                self.groups.len() - 1
            }
        };
        for entry in self.kattis.entries(folder)? {
            let (shown, extension) = (
                self.kattis.project.shown(&entry),
                entry.extension().and_then(|extension| extension.to_str()),
            );
            match (entry.is_dir(), extension) {
                (true, Some("files")) => {
                    return Err(format!(
                        "{shown}: a case has a .files folder, which gavel does not support"
                    ));
                }
                (true, _)
                    if parent.is_some()
                        || entry.ends_with("sample")
                        || entry.ends_with("secret") =>
                {
                    self.folder(&entry, Some(group), &chain)?
                }
                (false, Some("in")) if parent.is_some() => self.case(entry, group, &chain)?,
                (false, Some("in")) => self
                    .warnings
                    .push(format!("{shown} is in neither sample nor secret, so it was not judged")),
                (false, Some("ans")) if entry.with_extension("in").symlink_metadata().is_err() => {
                    self.warnings.push(format!("{shown} has no input, so it was not judged"));
                }
                _ => self.warnings.extend(stray_warning(&entry, self.kattis.project)),
            }
        }
        if is_group && !self.inherits {
            self.spread_score(group, &chain[chain.len() - 1])?;
        }
        Ok(())
    }

    fn case(&mut self, input: PathBuf, group: usize, chain: &[Yaml]) -> Result<(), String> {
        let number = |key| holder(chain, key).number(key);
        let mut arguments = Arguments {
            checker: self.kattis.manifest.words("validator_flags")?.unwrap_or_default(),
            solution: Vec::new(),
        };
        let mut worth = Worth::Unscored;
        if self.inherits {
            arguments.checker.extend(words(chain, "output_validator_flags")?);
            if self.kattis.is_scoring {
                worth = Worth::Open {
                    accepted: number("accept_score")?.or(Some(1.0)),
                    rejected: number("reject_score")?.unwrap_or(0.0),
                };
            }
        } else {
            let own = Yaml::read(&input.with_extension("yaml"), self.kattis.project)?;
            own.expect_keys(None, KEYS)?;
            let chain = [chain, &[own]].concat();
            arguments.checker.extend(words(&chain, "output_validator_args")?);
            arguments.solution = words(&chain, "args")?;
        }
        self.cases.push(PackageCase {
            answer: input.with_extension("ans"),
            input,
            group,
            worth,
            arguments,
        });
        Ok(())
    }

    /// A group under the default grader.
    fn graded_group(&self, chain: &[Yaml], name: &str) -> Result<Group, String> {
        let is_scoring = self.kattis.is_scoring;
        if words(chain, "grading")? == ["custom"] {
            return Err(holder(chain, "grading").unsupported("it uses a custom grader"));
        }
        let mut group =
            Group { aggregate: is_scoring.then_some(Aggregate::Sum), ..Group::default() };
        let flags = words(chain, "grader_flags")?;
        for flag in &flags {
            let mut aggregate = |aggregate| group.aggregate = is_scoring.then_some(aggregate);
            match flag.as_str() {
                "sum" => aggregate(Aggregate::Sum),
                "avg" => aggregate(Aggregate::Average),
                "min" => aggregate(Aggregate::Min),
                "max" => aggregate(Aggregate::Max),
                "always_accept" => group.leniency = Leniency::Always,
                "worst_error" | "first_error" | "no_errors" => {
                    (group.leniency, group.takes_first_failure) =
                        (Leniency::AllAccepted, flag == "first_error");
                }
                "accept_if_any_accepted" | "ignore_sample" => {}
                _ => {
                    return Err(holder(chain, "grader_flags")
                        .error(format!("the default grader has no flag `{}`", quote(flag))));
                }
            }
        }
        if group.leniency != Leniency::Always
            && flags.iter().any(|flag| flag == "accept_if_any_accepted")
        {
            group.leniency = Leniency::AnyAccepted;
        }
        group.ignored = name == "sample"
            && words(&chain[..1], "grader_flags")?.iter().any(|flag| flag == "ignore_sample");
        group.stops_on_reject = match words(chain, "on_reject")?.concat().as_str() {
            "break" => true,
            "continue" => false,
            // Where there is no score, stopping would only hide the cases on which a submission
            // breaks the rule of its folder.
            "" => is_scoring,
            other => {
                return Err(holder(chain, "on_reject").error(format!(
                    "on_reject must be break or continue, not `{}`",
                    quote(other)
                )));
            }
        };
        let minimizes = self
            .kattis
            .manifest
            .words("grading.objective")?
            .is_some_and(|objective| objective == ["min"]);
        let best = words(chain, "range")?
            .get(usize::from(!minimizes))
            .and_then(|bound| bound.parse::<f64>().ok());
        group.max_score = best.filter(|best| is_scoring && best.is_finite());
        Ok(group)
    }

    /// A group of the 2025-09 format, whose keys are not inherited.
    fn scored_group(&self, chain: &[Yaml], name: &str) -> Result<Group, String> {
        let own = &chain[chain.len() - 1];
        let mut group =
            Group { ignored: name == "sample" && self.kattis.is_scoring, ..Group::default() };
        if !self.kattis.is_scoring || name == "sample" {
            return Ok(group);
        }
        let is_top = name.is_empty() || name == "secret";
        group.aggregate =
            Some(match own.words("score_aggregation")?.unwrap_or_default().concat().as_str() {
                "" if is_top => Aggregate::Sum,
                "" | "pass-fail" => Aggregate::AllOrNothing,
                "sum" => Aggregate::Sum,
                "min" => Aggregate::Min,
                other => {
                    return Err(own.error(format!(
                        "score_aggregation must be pass-fail, sum or min, not `{}`",
                        quote(other)
                    )));
                }
            });
        if own.get("max_score").is_none_or(|score| score != "unbounded") {
            group.max_score = own.number("max_score")?.or(is_top.then_some(100.0));
        }
        for required in own.words("require_pass")?.unwrap_or_default() {
            match self.groups.iter().position(|group| group.name == required) {
                Some(index) => group.requires.push(index),
                None if required == "sample" => {}
                None => {
                    return Err(own.error(format!(
                        "require_pass names `{}`, which is not an earlier group",
                        quote(&required)
                    )));
                }
            }
        }
        Ok(group)
    }

    /// Once a group's cases are known, says what each is worth.
    fn spread_score(&mut self, index: usize, own: &Yaml) -> Result<(), String> {
        let Group { aggregate, max_score, ref name, .. } = self.groups[index];
        let count = self.cases.iter().filter(|case| case.group == index).count();
        let worth = match (aggregate, max_score) {
            (Some(Aggregate::AllOrNothing), None) => {
                return Err(own.error("a pass-fail group needs a max_score"));
            }
            (None | Some(Aggregate::AllOrNothing), _) => Worth::Unscored,
            (Some(Aggregate::Sum), Some(max)) => Worth::UpTo(max / count as f64),
            (_, Some(max)) => Worth::UpTo(max),
            (_, None) => Worth::Open { accepted: None, rejected: 0.0 },
        };
        self.cases
            .iter_mut()
            .filter(|case| case.group == index)
            .for_each(|case| case.worth = worth);
        let parts = self
            .groups
            .iter()
            .filter(|group| group.parent == Some(index) && !group.ignored)
            .filter_map(|group| group.max_score);
        if aggregate == Some(Aggregate::Sum)
            && index > 0
            && max_score.is_some_and(|max| parts.sum::<f64>() > max)
        {
            return Err(own.error("its groups together are worth more than its max_score"));
        }
        if name == "secret" {
            self.groups[0].max_score = max_score;
        }
        Ok(())
    }
}
