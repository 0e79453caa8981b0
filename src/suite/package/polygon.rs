//! A Polygon package: `problem.xml` and what it names.

use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashSet;
use roxmltree::{Document, Node};

use super::add::{Arguments, Package, PackageCase, Submission, stray_warning};
use crate::check::Protocol;
use crate::results::Verdict::{self, Mle, Ole, Pc, Pe, Re, Tle, Wa};
use crate::results::{Aggregate, Expectation, Group};
use crate::settings::{Options, Project};
use crate::suite::{Timing, Worth};
use crate::text::{Size, quote, read_text};

pub(super) const MANIFEST: &str = "problem.xml";
const MOST_TESTS: u64 = 1_000_000;

struct Reader<'a> {
    root: &'a Path,
    project: &'a Project,
    name: &'a str,
}

pub(super) fn read(root: &Path, project: &Project) -> Result<Package, String> {
    let origin = root.join(MANIFEST);
    let name = project.shown(&origin);
    let text = read_text(&project.resolve(&origin)?).map_err(|error| format!("{name}: {error}"))?;
    let document = Document::parse(&text).map_err(|error| format!("{name}: {error}"))?;
    Reader { root, project, name: &name }.package(document.root_element(), origin)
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

impl Reader<'_> {
    fn error(&self, node: Node, cause: impl std::fmt::Display) -> String {
        format!(
            "{}: line {}: {cause}",
            self.name,
            node.document().text_pos_at(node.range().start).row
        )
    }

    fn required<'a, 'x>(&self, node: Node<'a, 'x>, path: &str) -> Result<Node<'a, 'x>, String> {
        first(node, path)
            .ok_or_else(|| self.error(node, format!("<{}> lacks <{path}>", node.tag_name().name())))
    }

    fn number(&self, parent: Node, tag: &str, most: u64) -> Result<u64, String> {
        let node = self.required(parent, tag)?;
        let number = node
            .text()
            .and_then(|text| text.trim().parse().ok())
            .filter(|number| (1..=most).contains(number));
        number.ok_or_else(|| self.error(node, format!("<{tag}> must be a number from 1 to {most}")))
    }

    fn source(&self, parent: Node) -> Result<PathBuf, String> {
        let source = self.required(parent, "source")?;
        let path = self.root.join(
            source.attribute("path").ok_or_else(|| self.error(source, "<source> lacks a path"))?,
        );
        self.project.resolve(&path).map_err(|cause| self.error(source, cause))?;
        Ok(path)
    }

    fn package(&self, problem: Node, origin: PathBuf) -> Result<Package, String> {
        let judging = self.required(problem, "judging")?;
        if judging.attribute("run-count").is_some_and(|count| count != "1") {
            return Err(self.error(
                judging,
                "it is a multi-pass problem (run-count), which gavel does not support",
            ));
        }
        if let Some(asset) = all(problem, "files/resources/file/assets/asset")
            .into_iter()
            .find(|asset| asset.attribute("name") == Some("solution"))
        {
            return Err(self.error(
                asset,
                "solutions are built with a custom grader, which gavel does not support",
            ));
        }
        let sets = all(judging, "testset");
        let set = sets
            .iter()
            .find(|set| set.attribute("name") == Some("tests"))
            .copied()
            .map_or_else(|| self.required(judging, "testset"), Ok)?;
        let mut options = Options::default();
        options.limits.time_limit =
            Some(Duration::from_millis(self.number(set, "time-limit", 86_400_000)?));
        options.limits.memory_limit = Some(Size::new(self.number(set, "memory-limit", 1 << 40)?));
        options.check.protocol = Some(Protocol::Testlib);
        options.check.checker =
            first(problem, "assets/checker").map(|checker| self.source(checker)).transpose()?;
        options.check.interactor = first(problem, "assets/interactor")
            .map(|interactor| self.source(interactor))
            .transpose()?;
        let files = ["input-file", "output-file"].map(|key| {
            judging.attribute(key).filter(|name| !matches!(*name, "stdin" | "stdout")).unwrap_or("")
        });
        if files.iter().any(|name| name.contains('/') || matches!(*name, "." | "..")) {
            return Err(self.error(judging, "input-file and output-file must be plain file names"));
        }
        options.check.file_io = (files != ["", ""]).then(|| files.map(str::to_owned).to_vec());
        let (groups, cases) = self.tests(set)?;
        let mut warnings: Vec<String> = sets
            .iter()
            .filter(|other| **other != set)
            .map(|other| self.error(*other, "only the main test set is judged, not this one"))
            .collect();
        warnings.extend(self.strays(&cases));
        Ok(Package {
            origin,
            time_limit_origin: None,
            options,
            cases,
            groups,
            submissions: self.solutions(problem, &mut warnings)?,
            submissions_refused: None,
            timing: Timing { multiplier: 2.0, resolution: Duration::from_secs(1), margin: 2.0 },
            warnings,
            is_kattis: false,
            tool_time_limit: None,
            additions: None,
            headers: Some(self.root.join("files"))
                .filter(|folder| self.project.resolve(folder).is_ok()),
        })
    }

    fn tests(&self, set: Node) -> Result<(Vec<Group>, Vec<PackageCase>), String> {
        let tests = all(set, "tests/test");
        let count = if tests.is_empty() {
            self.number(set, "test-count", MOST_TESTS)? as usize
        } else {
            tests.len()
        };
        let points = |node: Option<&Node>| {
            node?
                .attribute("points")?
                .parse::<f64>()
                .ok()
                .filter(|points| (0.0..1e15).contains(points))
        };
        let declared = all(set, "groups/group");
        let is_scored = tests.iter().chain(&declared).any(|node| points(Some(node)).is_some());
        let mut groups = vec![Group {
            name: "tests".to_owned(),
            aggregate: is_scored.then_some(Aggregate::Sum),
            ..Group::default()
        }];
        let index_of = |name: Option<&str>| {
            declared.iter().position(|group| group.attribute("name") == name).map(|at| at + 1)
        };
        for node in &declared {
            let members =
                tests.iter().filter(|test| test.attribute("group") == node.attribute("name"));
            let of_tests: f64 = members.filter_map(|test| points(Some(test))).sum();
            let is_whole = node.attribute("points-policy") == Some("complete-group");
            let requires = all(*node, "dependencies/dependency").into_iter().map(|dependency| {
                index_of(dependency.attribute("group")).ok_or_else(|| {
                    self.error(dependency, "it depends on a group that is not declared")
                })
            });
            groups.push(Group {
                name: node.attribute("name").unwrap_or_default().to_owned(),
                parent: Some(0),
                aggregate: is_scored.then_some(if is_whole {
                    Aggregate::AllOrNothing
                } else {
                    Aggregate::Sum
                }),
                max_score: is_scored.then(|| {
                    points(Some(node))
                        .filter(|&points| is_whole && points > 0.0)
                        .unwrap_or(of_tests)
                }),
                requires: requires.collect::<Result<_, _>>()?,
                ..Group::default()
            });
        }
        let mut total: f64 = groups.iter().filter_map(|group| group.max_score).sum();
        let mut cases = Vec::new();
        for number in 1..=count {
            let (test, input) =
                (tests.get(number - 1), self.numbered(set, "input-path-pattern", number)?);
            if input.symlink_metadata().is_err() {
                return Err(format!(
                    "{} is missing: a \"standard\" Polygon package lacks its generated tests, so download the full package",
                    self.project.shown(&input)
                ));
            }
            let group = test.and_then(|test| index_of(Some(test.attribute("group")?))).unwrap_or(0);
            let points = points(test).unwrap_or(0.0);
            total += if group == 0 { points } else { 0.0 };
            let worth = if is_scored { Worth::UpTo(points) } else { Worth::Unscored };
            let answer = self.numbered(set, "answer-path-pattern", number)?;
            cases.push(PackageCase {
                input,
                answer,
                group,
                worth,
                arguments: Arguments::default(),
            });
        }
        groups[0].max_score = is_scored.then_some(total);
        Ok((groups, cases))
    }

    /// Warns of the files beside the tests that `problem.xml` does not count.
    fn strays(&self, cases: &[PackageCase]) -> Vec<String> {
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
    fn numbered(&self, set: Node, tag: &str, number: usize) -> Result<PathBuf, String> {
        let node = self.required(set, tag)?;
        let fill = || {
            let (before, rest) = node.text()?.trim().split_once('%')?;
            let (width, after) = rest.split_once('d')?;
            let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
            Some(self.root.join(format!("{before}{number:0width$}{after}")))
        };
        fill().ok_or_else(|| {
            self.error(node, format!("<{tag}> must hold a pattern such as tests/%02d"))
        })
    }

    /// The main solution first.
    fn solutions(
        &self,
        problem: Node,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Submission>, String> {
        let mut solutions = Vec::new();
        for node in all(problem, "assets/solutions/solution") {
            let tag = node.attribute("tag").unwrap_or_default();
            let Some(expected) = expectation(tag) else {
                warnings.push(
                    self.error(node, format!("a solution tagged `{}` is not judged", quote(tag))),
                );
                continue;
            };
            let kind = self.required(node, "source")?.attribute("type").unwrap_or_default();
            let language = match kind {
                _ if kind.starts_with("python.pypy3") => Some("pypy".to_owned()),
                "python.2" | "python.pypy2" => Some("python2".to_owned()),
                _ => None,
            };
            solutions.push(Submission { path: self.source(node)?, language, expected });
        }
        solutions.sort_by_key(|solution| solution.expected.label != "main");
        Ok(solutions)
    }
}

fn expectation(tag: &str) -> Option<Expectation> {
    let (permitted, required): (&[Verdict], &[Verdict]) = match tag {
        "main" | "accepted" => (&[], &[]),
        "rejected" => (&[], &[Wa, Pe, Pc, Tle, Mle, Ole, Re]),
        // testlib's own checkers call the same fault either, by where the output stops making sense.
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
