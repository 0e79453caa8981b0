//! One solution on one case.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::excerpt::{Diff, Excerpt};
use super::reason::{Explanation, Reason, ReasonCode};
use super::verdict::Verdict;
use crate::text::cut_line;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CaseResult {
    pub case: Arc<str>,
    pub solution: Arc<str>,
    pub verdict: Verdict,
    #[serde(rename = "cpu_ms", with = "milliseconds")]
    pub cpu: Option<Duration>,
    #[serde(rename = "wall_ms", with = "milliseconds")]
    pub wall: Option<Duration>,
    pub memory_kib: Option<u64>,
    /// Set both with `explain`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<ReasonCode>,
    /// `report` writes it, as text.
    #[serde(rename = "message", skip_serializing)]
    pub explanation: Option<Box<Explanation>>,
    /// Of the texts that its package expects the checker to say, those that it said.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub found_messages: Box<[String]>,
    pub score: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    #[serde(default, rename = "time_limit_ms", with = "milliseconds")]
    pub time_limit: Option<Duration>,
    pub memory_limit_kib: Option<u64>,
    /// The place in the whole run, across shards.
    #[serde(default)]
    pub order: usize,
    /// An index into the report's groups.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<usize>,
    /// In a class with several exercises.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exercise: Option<Arc<str>>,
    /// The same for students whose wrong outputs have the same tokens. `report` writes it, unless the
    /// case is hidden.
    #[serde(default, skip_serializing)]
    pub output_digest: Option<u32>,
    /// The input's path, on a result that did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub built_in: bool,
    /// It was kept from an earlier run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<Details>>,
    /// Where the details were dropped to keep the report small, the command that shows them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped: Option<Box<str>>,
}

/// Bounded evidence. Its text has been through `visible`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<Excerpt>,
    /// The line of the solution that a crash points to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compiler: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialogue: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Picture {
    /// `rungs` are (left end, height); `crossed` are (line reached, height), in the spider's order.
    Spider { lines: u32, start: u32, rungs: Vec<(u32, u32)>, crossed: Vec<(u32, u32)> },
    Grid {
        cells: Vec<Vec<String>>,
        route: Option<String>,
        /// The query that was answered wrongly.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        query: Option<String>,
    },
}

impl CaseResult {
    pub fn explain(&mut self, explanation: Explanation) {
        self.reason = explanation.code();
        self.explanation = (!explanation.is_empty()).then(|| Box::new(explanation));
    }

    /// A result with a verdict and its reason, and nothing else.
    pub fn of(verdict: Verdict, explanation: Explanation) -> CaseResult {
        let mut result = CaseResult { verdict, ..CaseResult::default() };
        result.explain(explanation);
        result
    }

    /// Turns this into a case that was not run.
    pub fn skip(&mut self, reason: Reason) {
        self.verdict = Verdict::Skip;
        self.explain(reason.into());
        self.cpu = None;
        self.wall = None;
        self.memory_kib = None;
        self.score = None;
        self.file = None;
        self.details = None;
        self.dropped = None;
        self.output_digest = None;
        self.reused = false;
        self.found_messages = Box::default();
    }

    /// Whether the case's own files are at fault.
    pub fn is_of_bad_data(&self) -> bool {
        self.verdict == Verdict::Je
            && matches!(
                self.reason,
                Some(ReasonCode::InvalidInput | ReasonCode::InvalidData | ReasonCode::BadCase)
            )
    }

    /// Leaves the verdict, time and memory, and nothing that came from the case's files. The
    /// compiler never saw those, so its diagnostics stay.
    pub fn hide(&mut self) {
        self.hidden = true;
        self.dropped = None;
        let compiler = self.details.take().and_then(|details| details.compiler);
        self.details = compiler.map(Details::of_compiler);
        if !matches!(self.verdict, Verdict::Ce | Verdict::Skip) {
            self.explain(Explanation::default());
        }
    }
}

impl Details {
    pub fn of_compiler(diagnostics: Excerpt) -> Box<Details> {
        Box::new(Details { compiler: Some(diagnostics), ..Details::default() })
    }

    /// A small input is kept whole for a web page, which has more room than a terminal.
    pub fn with_short_input(&self) -> Details {
        let mut details = self.clone();
        details.input.iter_mut().for_each(Excerpt::keep_head);
        details
    }

    /// Leaves `most` lines of each text, of `width` characters.
    pub fn shorten(&mut self, most: usize, width: usize) {
        self.diff.iter_mut().for_each(|diff| diff.shorten(most.max(3)));
        let mut starts = [&mut self.compiler, &mut self.input, &mut self.output, &mut self.answer];
        starts.iter_mut().flat_map(|text| text.as_mut()).for_each(|text| text.keep_start(most));
        let mut ends = [&mut self.stderr, &mut self.dialogue];
        ends.iter_mut().flat_map(|text| text.as_mut()).for_each(|text| text.keep_end(most));
        let sides = self.diff.iter_mut().flat_map(|diff| [&mut diff.expected, &mut diff.actual]);
        for text in starts.into_iter().chain(ends).flatten().chain(sides) {
            for line in text.lines.iter_mut().filter(|line| line.len() > width) {
                *line = cut_line(line.as_bytes(), width);
                text.coloured.clear();
            }
        }
    }

    /// The plain excerpts with their labels, in the order in which reports show them.
    pub fn excerpts(&self) -> impl Iterator<Item = (&'static str, &Excerpt)> {
        [
            ("compiler", &self.compiler),
            ("source", &self.source),
            ("stderr", &self.stderr),
            ("dialogue", &self.dialogue),
            ("output", &self.output),
            ("answer", &self.answer),
            ("input", &self.input),
        ]
        .into_iter()
        .filter_map(|(label, excerpt)| Some((label, excerpt.as_ref()?)))
    }
}

/// A duration in JSON: milliseconds, to the microsecond.
pub(super) mod milliseconds {
    use std::time::Duration;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(
        duration: &Option<Duration>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        duration.map(|duration| duration.as_micros() as f64 / 1000.0).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Duration>, D::Error> {
        match Option::<f64>::deserialize(deserializer)? {
            Some(ms @ 0.0..1e12) => Ok(Some(Duration::from_micros((ms * 1000.0).round() as u64))),
            Some(ms) => Err(D::Error::custom(format!("{ms} ms is not a time"))),
            None => Ok(None),
        }
    }
}
