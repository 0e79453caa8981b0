//! `submissions.yaml`: rules for the submissions and cases that globs match.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::manifest::{Kattis, language_of};
use super::submissions::{CRASH, PASS, SLOW, WRONG};
use super::yaml::Yaml;
use crate::results::{Group, Rule, Scope, Verdict, Warning};
use crate::suite::package::error::PackageError;
use crate::suite::package::model::{PackageCase, Submission};
use crate::text::quote;

const RULE_KEYS: [&str; 5] = ["permitted", "required", "score", "message", "use_for_time_limit"];
const OTHER_KEYS: [&str; 5] = ["language", "entrypoint", "authors", "author", "model_solution"];
const CODES: [(&str, &[Verdict]); 4] = [("AC", PASS), ("WA", WRONG), ("TLE", SLOW), ("RTE", CRASH)];

pub(super) struct RuleFile<'a> {
    kattis: &'a Kattis<'a>,
    file: Yaml,
    groups: &'a [Group],
    cases: &'a [PackageCase],
}

/// A rule that permits everything.
pub(super) fn any_verdict() -> Rule {
    Rule {
        permitted: CODES.iter().flat_map(|(_, verdicts)| *verdicts).copied().collect(),
        ..Rule::default()
    }
}

impl<'a> RuleFile<'a> {
    pub fn read(
        kattis: &'a Kattis,
        groups: &'a [Group],
        cases: &'a [PackageCase],
    ) -> Result<Self, PackageError> {
        let file = Yaml::read(&kattis.root.join("submissions/submissions.yaml"), kattis.project)?;
        Ok(RuleFile { kattis, file, groups, cases })
    }

    fn entries(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.file.value.as_object().into_iter().flatten()
    }

    /// Spaces in braces mean nothing, and `*` stays within one name.
    fn glob(&self, text: &str) -> Result<GlobMatcher, PackageError> {
        let mut depth = 0i32;
        let mut pattern = text.to_owned();
        pattern.retain(|letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            letter != ' ' || depth == 0
        });
        let glob = GlobBuilder::new(pattern.trim_end_matches('/'))
            .literal_separator(true)
            .empty_alternates(true)
            .build();
        Ok(glob.map_err(|error| self.file.invalid(error.to_string()))?.compile_matcher())
    }

    /// Applies each entry that matches the submission, whose path under `submissions` is `name`.
    /// Returns whether one of them has a rule.
    pub fn apply(&self, name: &Path, submission: &mut Submission) -> Result<bool, PackageError> {
        let mut has_rule = false;
        for (glob, entry) in self.entries() {
            if !matches(&self.glob(glob)?, name) {
                continue;
            }
            let entry = self.file.part(entry);
            submission.language = entry
                .list("language")?
                .first()
                .map(|code| language_of(code))
                .or(submission.language.take());
            submission.entry = entry
                .get("entrypoint")
                .and_then(Value::as_str)
                .map(str::to_owned)
                .or(submission.entry.take());
            let expected = &mut submission.expected;
            let rules_before = expected.rules.len();
            if RULE_KEYS.iter().any(|key| entry.get(key).is_some()) {
                // The folder's own name replaces its defaults. Any other glob adds to them.
                if name.parent() == Some(Path::new(glob)) {
                    expected.own = rule(&entry, expected.own.clone())?;
                    has_rule = true;
                } else {
                    expected.rules.push(rule(&entry, any_verdict())?);
                }
            }
            for (glob, scoped) in scopes(&entry) {
                let scoped = entry.part(scoped);
                if let Some(key) = scoped.unknown_keys(None, &RULE_KEYS.join(" "))?.first() {
                    return Err(
                        scoped.invalid(format!("unknown key `{key}` under `{}`", quote(glob)))
                    );
                }
                expected
                    .rules
                    .push(Rule { scope: Some(self.scope(glob)?), ..rule(&scoped, any_verdict())? });
            }
            has_rule |= expected.rules.len() > rules_before;
        }
        Ok(has_rule)
    }

    fn scope(&self, text: &str) -> Result<Scope, PackageError> {
        let glob = self.glob(text)?;
        let data = self.kattis.root.join("data");
        let is_in_scope = |case: &&PackageCase| {
            case.input
                .strip_prefix(&data)
                .is_ok_and(|name| matches(&glob, &name.with_extension("")))
        };
        let groups = self.groups.iter().filter(|group| glob.is_match(&group.name));
        Ok(Scope {
            name: quote(text),
            cases: self
                .cases
                .iter()
                .filter(is_in_scope)
                .map(|case| case.name(self.kattis.project))
                .collect(),
            groups: groups.map(|group| group.name.clone()).collect(),
        })
    }

    /// A rule whose glob is misspelt would hold for nobody. `names` are those of all submissions.
    pub fn idle_globs(&self, names: &[PathBuf]) -> Result<Vec<Warning>, PackageError> {
        let mut idle = Vec::new();
        for (text, entry) in self.entries() {
            let glob = self.glob(text)?;
            idle.extend((!names.iter().any(|name| matches(&glob, name))).then(|| quote(text)));
            let entry = self.file.part(entry);
            for (text, _) in scopes(&entry) {
                idle.extend(self.scope(text)?.cases.is_empty().then(|| quote(text)));
            }
        }
        Ok(idle
            .into_iter()
            .map(|glob| Warning::GlobMatchesNothing { file: self.file.name.clone(), glob })
            .collect())
    }
}

/// Whether `glob` matches `name` or a folder above it.
fn matches(glob: &GlobMatcher, name: &Path) -> bool {
    name.ancestors().any(|above| !above.as_os_str().is_empty() && glob.is_match(above))
}

/// The keys of an entry that are globs of cases.
fn scopes(entry: &Yaml) -> impl Iterator<Item = (&String, &Value)> {
    let keys = entry.value.as_object().into_iter().flatten();
    keys.filter(|(key, _)| {
        !RULE_KEYS.contains(&key.as_str()) && !OTHER_KEYS.contains(&key.as_str())
    })
}

/// `rule`, with what `entry` says in place of its own.
fn rule(entry: &Yaml, mut rule: Rule) -> Result<Rule, PackageError> {
    rule.permitted = verdicts(entry, "permitted")?.unwrap_or(rule.permitted);
    rule.required = verdicts(entry, "required")?.unwrap_or(rule.required);
    rule.message = entry
        .get("message")
        .map(|text| text.as_str().map_or_else(|| text.to_string(), str::to_owned));
    let bounds: Result<Vec<f64>, _> =
        entry.list("score")?.iter().map(|bound| bound.parse()).collect();
    rule.score = match bounds.as_deref() {
        Ok([]) => None,
        Ok(&[score]) => Some((score, score)),
        Ok(&[least, most]) => Some((least, most)),
        _ => return Err(entry.invalid("score must be a number, or a list of two")),
    };
    match entry.list("use_for_time_limit")?.concat().as_str() {
        "false" => return Ok(Rule { sets_time_limit: false, ..rule }),
        "lower" => rule.permitted.retain(|verdict| *verdict != Verdict::Tle),
        "upper" => rule.required = SLOW.to_vec(),
        "" | "true" => {}
        other => {
            return Err(entry.invalid(format!(
                "use_for_time_limit must be false, lower or upper, not `{}`",
                quote(other)
            )));
        }
    }
    Ok(Rule { sets_time_limit: rule.needs_tle() || !rule.permits(Verdict::Tle), ..rule })
}

fn verdicts(entry: &Yaml, key: &str) -> Result<Option<Vec<Verdict>>, PackageError> {
    let mut verdicts = Vec::new();
    for code in entry.list(key)? {
        let listed = CODES.iter().find(|(listed, _)| listed.eq_ignore_ascii_case(&code));
        verdicts.extend(
            listed
                .ok_or_else(|| {
                    entry.invalid(format!(
                        "{key} may list AC, WA, TLE and RTE, not `{}`",
                        quote(&code)
                    ))
                })?
                .1,
        );
    }
    Ok(entry.get(key).map(|_| verdicts))
}
