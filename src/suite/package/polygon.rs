//! A Polygon package: `problem.xml` and what it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use roxmltree::{Document, Node};

use super::error::PackageError;
use super::model::{
    Conventions, HelperLimits, Package, PackageCase, PackageValidator, Scoring, Subject,
    Submission, Timing, size_setting, stray_warning, time_setting,
};
use crate::results::Verdict::{self, Mle, Ole, Pc, Pe, Re, Tle, Wa};
use crate::results::{Aggregate, Expectation, Group, Rule, Scope, Warning};
use crate::settings::{Assignment, Layer, Origin, Project};
use crate::suite::case::AnswerCheck;
use crate::text::{Size, quote, read_text};

pub(super) const MANIFEST: &str = "problem.xml";
const MOST_TESTS: u64 = 1_000_000;
const LONGEST_MILLISECONDS: u64 = 86_400_000;
const MOST_BYTES: u64 = 1 << 40;
const CONVENTIONS: Conventions = Conventions {
    has_presentation_errors: true,
    derives_time_limit: false,
    runs_python_on_pypy: false,
    validates_stored_bytes: false,
    least_output_limit: None,
};

struct PolygonReader<'a> {
    root: &'a Path,
    project: &'a Project,
    name: &'a str,
}

pub(super) fn read(root: &Path, project: &Project) -> Result<Package, PackageError> {
    let path = root.join(MANIFEST);
    let name = project.shown(&path);
    let text =
        read_text(&project.resolve(&path)?).map_err(|error| project.unreadable(&path, error))?;
    let document = Document::parse(&text)
        .map_err(|error| PackageError::Invalid { place: name.clone(), rule: error.to_string() })?;
    PolygonReader { root, project, name: &name }.package(document.root_element())
}

fn points(node: Node) -> Option<f64> {
    node.attribute("points")?.parse::<f64>().ok().filter(|points| (0.0..1e15).contains(points))
}

/// The index of a declared group among the package's, where 0 is the root.
fn group_index(declared: &[Node], name: Option<&str>) -> Option<usize> {
    declared.iter().position(|group| group.attribute("name") == name).map(|at| at + 1)
}

/// The elements at the end of a path of tag names, such as `assets/checker`.
fn all<'a, 'x>(node: Node<'a, 'x>, path: &str) -> Vec<Node<'a, 'x>> {
    path.split('/').fold(vec![node], |nodes, tag| {
        nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(tag)).collect()
    })
}

fn first<'a, 'x>(node: Node<'a, 'x>, path: &str) -> Option<Node<'a, 'x>> {
    all(node, path).first().copied()
}

impl PolygonReader<'_> {
    fn place(&self, node: Node) -> String {
        format!("{}: line {}", self.name, node.document().text_pos_at(node.range().start).row)
    }

    fn invalid(&self, node: Node, rule: impl ToString) -> PackageError {
        PackageError::Invalid { place: self.place(node), rule: rule.to_string() }
    }

    fn required<'a, 'x>(
        &self,
        node: Node<'a, 'x>,
        path: &str,
    ) -> Result<Node<'a, 'x>, PackageError> {
        first(node, path).ok_or_else(|| {
            self.invalid(node, format!("<{}> lacks <{path}>", node.tag_name().name()))
        })
    }

    fn number(&self, parent: Node, tag: &str, most: u64) -> Result<u64, PackageError> {
        let node = self.required(parent, tag)?;
        let number = node
            .text()
            .and_then(|text| text.trim().parse().ok())
            .filter(|number| (1..=most).contains(number));
        number
            .ok_or_else(|| self.invalid(node, format!("<{tag}> must be a number from 1 to {most}")))
    }

    fn source(&self, parent: Node) -> Result<PathBuf, PackageError> {
        let source = self.required(parent, "source")?;
        let path = self.root.join(
            source
                .attribute("path")
                .ok_or_else(|| self.invalid(source, "<source> lacks a path"))?,
        );
        self.project.resolve(&path).map_err(|cause| self.invalid(source, cause))?;
        Ok(path)
    }

    fn package(&self, problem: Node) -> Result<Package, PackageError> {
        let judging = self.required(problem, "judging")?;
        self.refuse_unsupported(problem, judging)?;
        let sets = all(judging, "testset");
        let set = match sets.iter().find(|set| set.attribute("name") == Some("tests")) {
            Some(&main) => main,
            None => self.required(judging, "testset")?,
        };
        let settings = self.settings(problem, judging, set)?;
        let (groups, mut cases) = self.tests(set)?;
        let declared =
            [all(problem, "assets/validators/validator"), all(problem, "assets/validator")]
                .concat();
        let validators: Result<Vec<_>, _> =
            declared.iter().map(|&node| self.source(node)).collect();
        let validators = validators?;
        self.add_arguments(problem, set, validators.len(), &mut cases)?;
        let other_sets = sets.iter().filter(|other| **other != set);
        let mut warnings = Vec::from_iter(
            other_sets.map(|other| Warning::OtherTestSet { place: self.place(*other) }),
        );
        let own_tests = declared
            .into_iter()
            .chain(all(problem, "assets/checker"))
            .flat_map(|helper| all(helper, "testset"))
            .filter(|set| first(*set, "tests/test").is_some());
        warnings.extend(own_tests.map(|set| Warning::HelperTests { place: self.place(set) }));
        warnings.extend(self.strays(&cases));
        Ok(Package {
            manifest: self.name.to_owned(),
            layers: vec![Layer::new(Origin::Package { name: self.name.to_owned() }, settings)],
            submissions: self.solutions(
                problem,
                set,
                &cases,
                groups[0].aggregate.is_some(),
                &mut warnings,
            )?,
            cases,
            has_only_samples: false,
            groups,
            validators: validators
                .into_iter()
                .map(|path| PackageValidator { path, subject: Subject::Input })
                .collect(),
            more_checkers: Vec::new(),
            grader: None,
            passes: 1,
            scores_are_percent: [judging, set]
                .iter()
                .any(|node| node.attribute("treat-points-from-checker-as-percent") == Some("true")),
            terms: Arc::default(),
            standard: None,
            standards: self.standards(problem),
            timing: Timing {
                multiplier: 2.0,
                resolution: Duration::from_secs(1),
                margin: 2.0,
                pass_margin: 2.0,
            },
            conventions: CONVENTIONS,
            helper_limits: HelperLimits::default(),
            additions: None,
            headers: Some(self.root.join("files"))
                .filter(|folder| self.project.resolve(folder).is_ok()),
            warnings,
        })
    }

    /// The C++ standard of each source whose type names one, as `cpp.g++17` and `cpp.ms2017` do.
    fn standards(&self, problem: Node) -> Vec<(PathBuf, String)> {
        let standard = |source: Node| {
            let kind = source.attribute("type")?.strip_prefix("cpp.")?;
            let year = kind
                .rsplit_once("++")
                .map(|(_, rest)| rest)
                .or_else(|| kind.strip_prefix("ms20"))?
                .get(..2)?;
            ["11", "14", "17", "20", "23"]
                .contains(&year)
                .then_some((self.root.join(source.attribute("path")?), year.to_owned()))
        };
        problem
            .descendants()
            .filter(|node| node.has_tag_name("source"))
            .filter_map(standard)
            .collect()
    }

    /// Tells the validators each test's set and group. An old testlib would take these for the name
    /// of a report, so a checker is told only if it asks.
    fn add_arguments(
        &self,
        problem: Node,
        set: Node,
        validators: usize,
        cases: &mut [PackageCase],
    ) -> Result<(), PackageError> {
        let checker = first(problem, "assets/checker").map(|node| self.source(node)).transpose()?;
        let code = checker.as_deref().and_then(|path| read_text(path).ok()).unwrap_or_default();
        let checker_asks = [".group()", ".testset()", "\"--group\"", "\"--testset\""]
            .iter()
            .any(|call| code.contains(call));
        let has_interactor = first(problem, "assets/interactor").is_some();
        let tests = all(set, "tests/test");
        for (index, case) in cases.iter_mut().enumerate() {
            let mut arguments = vec!["--testset", set.attribute("name").unwrap_or("tests")];
            arguments.extend(
                tests
                    .get(index)
                    .and_then(|test| test.attribute("group"))
                    .into_iter()
                    .flat_map(|group| ["--group", group]),
            );
            let arguments = Vec::from_iter(arguments.into_iter().map(str::to_owned));
            if checker_asks {
                case.arguments.checker = arguments.clone();
            }
            case.arguments.validators = vec![arguments; validators];
            if checker.is_some() && !has_interactor {
                case.answer_check = AnswerCheck::Should(case.answer.clone());
            }
        }
        Ok(())
    }

    /// The rule of an `extra-tag`. `None` if it is for another test set, or its tag is unknown.
    fn extra_rule(&self, node: Node, set: Node, cases: &[PackageCase]) -> Option<Rule> {
        if node.attribute("testset").is_some_and(|name| Some(name) != set.attribute("name")) {
            return None;
        }
        let group = node.attribute("group");
        let tests = all(set, "tests/test");
        let is_in_group = |index: usize| {
            group.is_none() || tests.get(index).and_then(|test| test.attribute("group")) == group
        };
        let members = cases.iter().enumerate().filter(|(index, _)| is_in_group(*index));
        let scope = Scope {
            name: group
                .map_or("the test set".to_owned(), |group| format!("group {}", quote(group))),
            cases: members.map(|(_, case)| case.name(self.project)).collect(),
            groups: Vec::new(),
        };
        Some(Rule { scope: Some(scope), ..expectation(node.attribute("tag")?)?.own })
    }

    fn refuse_unsupported(&self, problem: Node, judging: Node) -> Result<(), PackageError> {
        let refuse = |node, feature: &str| {
            Err(PackageError::Unsupported { place: self.place(node), feature: feature.to_owned() })
        };
        if judging.attribute("run-count").is_some_and(|count| count != "1") {
            return refuse(judging, "it is a multi-pass problem (run-count)");
        }
        let assets = all(problem, "files/resources/file/assets/asset");
        match assets.into_iter().find(|asset| asset.attribute("name") == Some("solution")) {
            Some(grader) => refuse(grader, "solutions are built with a custom grader"),
            None => Ok(()),
        }
    }

    fn settings(
        &self,
        problem: Node,
        judging: Node,
        set: Node,
    ) -> Result<Vec<Assignment>, PackageError> {
        let time = Duration::from_millis(self.number(set, "time-limit", LONGEST_MILLISECONDS)?);
        let memory = Size::new(self.number(set, "memory-limit", MOST_BYTES)?);
        let mut settings = vec![
            time_setting("time-limit", time),
            size_setting("memory-limit", memory),
            Assignment::new("protocol", "testlib"),
        ];
        for key in ["checker", "interactor"] {
            if let Some(helper) = first(problem, &format!("assets/{key}")) {
                settings.push(Assignment::new(key, self.source(helper)?));
            }
        }
        // An empty name stands for the standard stream.
        let files = ["input-file", "output-file"].map(|key| match judging.attribute(key) {
            None | Some("stdin" | "stdout") => "",
            Some(name) => name,
        });
        if files
            .iter()
            .any(|name| name.contains('/') || name.starts_with('-') || matches!(*name, "." | ".."))
        {
            return Err(
                self.invalid(judging, "input-file and output-file must be plain file names")
            );
        }
        if files != ["", ""] {
            settings.push(Assignment {
                key: "file-io".to_owned(),
                values: files.map(Into::into).to_vec(),
            });
        }
        Ok(settings)
    }

    fn tests(&self, set: Node) -> Result<(Vec<Group>, Vec<PackageCase>), PackageError> {
        let tests = all(set, "tests/test");
        let declared = all(set, "groups/group");
        let is_scored = tests.iter().chain(&declared).any(|node| points(*node).is_some());
        let mut groups = vec![Group {
            name: "tests".to_owned(),
            aggregate: is_scored.then_some(Aggregate::Sum),
            ..Group::default()
        }];
        for node in &declared {
            groups.push(self.group(*node, &tests, &declared, is_scored)?);
        }
        let mut total: f64 = groups.iter().filter_map(|group| group.max_score).sum();
        let count = if tests.is_empty() {
            self.number(set, "test-count", MOST_TESTS)? as usize
        } else {
            tests.len()
        };
        let mut cases = Vec::new();
        for number in 1..=count {
            let input = self.numbered(set, "input-path-pattern", number)?;
            if input.symlink_metadata().is_err() {
                return Err(PackageError::NotGenerated(self.project.shown(&input)));
            }
            let test = tests.get(number - 1).copied();
            let group =
                test.and_then(|test| group_index(&declared, Some(test.attribute("group")?)));
            let points = test.and_then(points).unwrap_or(0.0);
            if group.is_none() {
                total += points;
            }
            let answer = self.numbered(set, "answer-path-pattern", number)?;
            let scoring = if is_scored { Scoring::UpTo(points) } else { Scoring::Unscored };
            cases.push(PackageCase {
                scoring,
                ..PackageCase::new(input, answer, group.unwrap_or(0))
            });
        }
        groups[0].max_score = is_scored.then_some(total);
        Ok((groups, cases))
    }

    fn group(
        &self,
        node: Node,
        tests: &[Node],
        declared: &[Node],
        is_scored: bool,
    ) -> Result<Group, PackageError> {
        let members = tests.iter().filter(|test| test.attribute("group") == node.attribute("name"));
        let is_all_or_nothing = node.attribute("points-policy") == Some("complete-group");
        let max_score = match points(node) {
            Some(points) if is_all_or_nothing && points > 0.0 => points,
            _ => members.filter_map(|test| points(*test)).sum(),
        };
        let requires = all(node, "dependencies/dependency").into_iter().map(|dependency| {
            group_index(declared, dependency.attribute("group")).ok_or_else(|| {
                self.invalid(dependency, "it depends on a group that is not declared")
            })
        });
        let aggregate = if is_all_or_nothing { Aggregate::AllOrNothing } else { Aggregate::Sum };
        Ok(Group {
            name: node.attribute("name").unwrap_or_default().to_owned(),
            parent: Some(0),
            aggregate: is_scored.then_some(aggregate),
            max_score: is_scored.then_some(max_score),
            requires: requires.collect::<Result<_, _>>()?,
            ..Group::default()
        })
    }

    /// Warns of the files beside the tests that `problem.xml` does not count.
    fn strays(&self, cases: &[PackageCase]) -> Vec<Warning> {
        let known: HashSet<&PathBuf> =
            cases.iter().flat_map(|case| [&case.input, &case.answer]).collect();
        let folder = cases.first().and_then(|case| case.input.parent());
        let entries =
            folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let mut others: Vec<PathBuf> =
            entries.map(|entry| entry.path()).filter(|path| !known.contains(path)).collect();
        others.sort();
        others.iter().filter_map(|path| stray_warning(path, self.project)).collect()
    }

    /// Fills in a pattern such as `tests/%02d`.
    fn numbered(&self, set: Node, tag: &str, number: usize) -> Result<PathBuf, PackageError> {
        let node = self.required(set, tag)?;
        let fill = || {
            let (before, rest) = node.text()?.trim().split_once('%')?;
            let (width, after) = rest.split_once('d')?;
            let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
            Some(self.root.join(format!("{before}{number:0width$}{after}")))
        };
        fill().ok_or_else(|| {
            self.invalid(node, format!("<{tag}> must hold a pattern such as tests/%02d"))
        })
    }

    /// The main solution first.
    fn solutions(
        &self,
        problem: Node,
        set: Node,
        cases: &[PackageCase],
        has_scores: bool,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Submission>, PackageError> {
        let mut solutions = Vec::new();
        for node in all(problem, "assets/solutions/solution") {
            let tag = node.attribute("tag").unwrap_or_default();
            let Some(mut expected) = expectation(tag) else {
                warnings
                    .push(Warning::UnknownSolutionTag { place: self.place(node), tag: quote(tag) });
                continue;
            };
            for extra in all(node, "extra-tags/extra-tag") {
                let tag = extra.attribute("tag").unwrap_or_default();
                if expectation(tag).is_none() {
                    warnings.push(Warning::UnknownExtraTag {
                        place: self.place(extra),
                        tag: quote(tag),
                    });
                }
                expected.rules.extend(self.extra_rule(extra, set, cases));
            }
            expected.stop_at_tle(has_scores);
            let kind = self.required(node, "source")?.attribute("type").unwrap_or_default();
            let language = match kind {
                _ if kind.starts_with("python.pypy3") => Some("pypy".to_owned()),
                "python.2" | "python.pypy2" => Some("python2".to_owned()),
                _ => None,
            };
            solutions.push(Submission {
                path: self.source(node)?,
                language,
                entry: None,
                expected,
            });
        }
        solutions.sort_by_key(|solution| solution.expected.label != "main");
        Ok(solutions)
    }
}

fn expectation(tag: &str) -> Option<Expectation> {
    let (permitted, required): (&[Verdict], &[Verdict]) = match tag {
        "main" | "accepted" => (&[], &[]),
        "rejected" => (&[], &[Wa, Pe, Pc, Tle, Mle, Ole, Re]),
        // testlib's own checkers call one fault WA or PE, depending on where in the output it is.
        "wrong-answer" => (&[], &[Wa, Pe, Pc]),
        "presentation-error" => (&[], &[Pe]),
        "time-limit-exceeded" => (&[], &[Tle]),
        "memory-limit-exceeded" => (&[], &[Mle]),
        "time-limit-exceeded-or-accepted" => (&[Tle], &[]),
        "time-limit-exceeded-or-memory-limit-exceeded" => (&[], &[Tle, Mle]),
        "runtime-error" => (&[], &[Re]),
        _ => return None,
    };
    Some(Expectation::new(tag, &[permitted], &[required]))
}
