//! Finds the sub-case that a failure is in, by running the solution on parts of the input.
//!
//! A count and that many lines may just as well be one list. So a sub-case is named only if the
//! solution's own outputs show that the blocks are answered one by one. No verdict depends on this.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Duration;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::helpers;
use super::trial::Trial;
use super::worker::Worker;
use crate::check::{Spacing, head, head_of_input};
use crate::format::{Format, SubCases};
use crate::results::{CaseResult, Note, Verdict};
use crate::suite::Role;
use crate::text::{Blob, Extent};

/// Each search takes some ten runs, and a person reads only the first few failures.
const MOST_SEARCHES: usize = 20;
const LARGEST_INPUT: u64 = 8 << 20;
const SLOWEST_RUN: Duration = Duration::from_secs(1);
/// An output line that starts so has the sub-case's number, which differs when that runs alone.
const LABELS: [&str; 4] = ["case", "test", "scenario", "data set"];

type Lines = Vec<Vec<u8>>;

struct Finder<'a, 'w> {
    worker: &'a mut Worker<'w>,
    trial: &'a Trial<'a>,
    blocks: SubCases<'a>,
    answer: Lines,
    is_crash: bool,
}

struct Culprit {
    index: usize,
    expected: Option<Lines>,
    /// `None` after a crash.
    output: Option<Lines>,
    passes_alone: bool,
}

impl Worker<'_> {
    /// If `result` is a failure within one sub-case, makes its details show only that one.
    pub fn find_sub_case(
        &mut self,
        trial: &Trial,
        format: Option<&Format>,
        result: &mut CaseResult,
    ) {
        let is_compared = trial.rules.checker.is_none() && trial.answer.is_some();
        if result.verdict == Verdict::Re || result.verdict == Verdict::Wa && is_compared {
            self.try_to_find(trial, format, result);
        }
    }

    fn try_to_find(
        &mut self,
        trial: &Trial,
        format: Option<&Format>,
        result: &mut CaseResult,
    ) -> Option<()> {
        let session = self.runner.session;
        let is_own = session.suite.programs[trial.solution?].role == Role::Solution
            && trial.package.is_none();
        let is_cheap = trial.input.size() <= LARGEST_INPUT && result.cpu? <= SLOWEST_RUN;
        let count = SubCases::stated_count(&trial.input.slice(0, 32).ok()?)?;
        if !is_own || !is_cheap || count < 2 || trial.rules.interactor.is_some() || !trial.checks {
            return None;
        }
        let answer = lines_of(trial.answer?)?;
        if answer.len() < count
            || session.sub_case_searches.fetch_add(1, Ordering::Relaxed) >= MOST_SEARCHES
        {
            return None;
        }
        let input = trial.input.bytes().ok()?;
        let blocks = SubCases::of(&input, format).filter(|blocks| blocks.count() == count)?;
        let mut finder =
            Finder { worker: self, trial, blocks, answer, is_crash: result.verdict == Verdict::Re };
        let Culprit { index, expected, output, passes_alone } = finder.culprit()?;
        let extent = session.evidence.extent();
        let excerpt = |lines: Option<Lines>| head(&blob_of(&lines?), extent).ok();
        let details = result.details.as_mut()?;
        details.input = head_of_input(&finder.blocks.only(index..index + 1).into(), extent).ok();
        (details.diff, details.answer, details.output) = (None, excerpt(expected), excerpt(output));
        result.explanation.as_mut()?.notes.push(Note::SubCase {
            number: index + 1,
            count,
            passes_alone,
        });
        Some(())
    }
}

impl Finder<'_, '_> {
    /// The solution's output on these sub-cases, or `Err` with its verdict.
    fn run(&mut self, part: Range<usize>) -> Result<Lines, Verdict> {
        if part.is_empty() {
            return Ok(Lines::new());
        }
        let input = self.blocks.only(part).into();
        let judged = self.worker.judge(&Trial {
            input: &input,
            checks: false,
            wants_picture: false,
            ..*self.trial
        });
        let output = judged.output.filter(|_| judged.result.verdict == Verdict::Ac);
        output.as_ref().and_then(lines_of).ok_or(judged.result.verdict)
    }

    fn same(&self, expected: &[Vec<u8>], actual: &[Vec<u8>]) -> bool {
        let [expected, actual] = [expected, actual]
            .map(|lines| blob_of(&Vec::from_iter(lines.iter().map(|line| unnumbered(line)))));
        matches!(
            self.trial.rules.settings.comparison().compare(&expected, &actual, Extent::Brief),
            Ok(None)
        )
    }

    fn starts_with(&self, whole: &[Vec<u8>], part: &[Vec<u8>]) -> bool {
        whole.get(..part.len()).is_some_and(|start| self.same(start, part))
    }

    fn ends_with(&self, whole: &[Vec<u8>], part: &[Vec<u8>]) -> bool {
        !part.is_empty()
            && whole
                .len()
                .checked_sub(part.len())
                .is_some_and(|start| self.same(&whole[start..], part))
    }

    /// The index of the first sub-case with which the failure appears, and the output before it.
    fn first_failing(&mut self) -> Option<(usize, Lines)> {
        let (mut good, mut bad, mut before) = (0, self.blocks.count(), Lines::new());
        while bad - good > 1 {
            // Early failures are the most usual, and the cheapest to run.
            let length = (2 * good + 1).min(good.midpoint(bad));
            match self.run(0..length) {
                Ok(output) if self.is_crash || self.starts_with(&self.answer, &output) => {
                    (good, before) = (length, output)
                }
                Ok(_) => bad = length,
                Err(Verdict::Re) if self.is_crash => bad = length,
                Err(_) => return None,
            }
        }
        (before.len() >= good).then_some((good, before))
    }

    /// Whether two equal blocks have different lines in the answer, and so depend on the others.
    fn has_unlike_twins(&self) -> bool {
        let mut answers = HashMap::default();
        self.answer.len() == self.blocks.count()
            && self.answer.chunks(1).enumerate().any(|(index, line)| {
                answers
                    .insert(self.blocks.only(index..index + 1), line)
                    .is_some_and(|earlier| !self.same(earlier, line))
            })
    }

    fn culprit(&mut self) -> Option<Culprit> {
        // Where line breaks do not count, the solution's lines may not be those of the answer.
        let has_free_lines = self.trial.rules.settings.check.comparison.compare == Spacing::Tokens;
        if has_free_lines
            && self.run(0..self.blocks.count()).is_ok_and(|whole| whole.len() != self.answer.len())
            || self.has_unlike_twins()
        {
            return None;
        }
        let (index, before) = self.first_failing()?;
        let output = match self.run(0..index + 1) {
            Err(Verdict::Re) if self.is_crash => None,
            Ok(all)
                if !self.is_crash
                    && all.starts_with(&before)
                    && !self.starts_with(&self.answer, &all) =>
            {
                Some(all[before.len()..].to_vec())
            }
            _ => return None,
        };
        let rest = self.run(index + 1..self.blocks.count()).unwrap_or_default();
        let expected = self.expected(index, &before, output.as_deref(), &rest);
        let alone = self.run(index..index + 1);
        let passes_alone = match (&alone, &expected) {
            (Ok(alone), Some(expected)) if self.same(expected, alone) => true,
            (Ok(_), Some(_)) => false,
            (Err(Verdict::Re), _) if self.is_crash => false,
            _ => return None,
        };
        // The answer itself must show it: some block is answered rightly without those before it.
        let are_independent = if index >= 2 {
            self.run(1..index)
                .is_ok_and(|later| later.len() < before.len() && self.ends_with(&before, &later))
        } else if passes_alone {
            index > 0
        } else {
            let last = self.blocks.count() - 1;
            self.ends_with(&self.answer, &rest)
                || self.run(last..last + 1).is_ok_and(|own| self.ends_with(&self.answer, &own))
                || self.reference_answer(last).is_some_and(|own| self.ends_with(&self.answer, &own))
        };
        (are_independent && (self.is_crash || expected.is_some())).then_some(Culprit {
            index,
            expected,
            output,
            passes_alone,
        })
    }

    /// The lines of the answer that are for this sub-case. `rest` is the output on those after it.
    fn expected(
        &mut self,
        index: usize,
        before: &[Vec<u8>],
        own: Option<&[Vec<u8>]>,
        rest: &[Vec<u8>],
    ) -> Option<Lines> {
        let count = self.blocks.count();
        let left = self
            .answer
            .get(before.len()..)
            .filter(|_| self.starts_with(&self.answer, before))?
            .to_vec();
        let each = self.answer.len() / count;
        let is_even = self.answer.len() == each * count && before.len() == each * index;
        let referenced = self.reference_answer(index);
        let is_referenced = referenced.is_some();
        let length = if let Some(referenced) = referenced {
            self.starts_with(&left, &referenced).then_some(referenced.len())?
        } else if index + 1 == count || self.ends_with(&left, rest) {
            left.len() - rest.len()
        } else if is_even && each == 1 {
            each
        } else {
            // The next sub-case's output must follow where this one is thought to end.
            let next = self.run(index + 1..index + 2).ok().filter(|next| !next.is_empty())?;
            let is_followed = |length: &usize| {
                left.get(*length..).is_some_and(|after| self.starts_with(after, &next))
            };
            own.map(<[_]>::len).into_iter().chain(is_even.then_some(each)).find(is_followed)?
        };
        let expected = &left[..length];
        // Then the lines that are missing may be those of the sub-case before.
        let is_shifted = |own| (1..length).any(|shift| self.starts_with(own, &expected[shift..]));
        let may_be_shifted = index > 0 && !is_referenced && own.is_some_and(is_shifted);
        (length > 0 && !may_be_shifted).then(|| expected.to_vec())
    }

    fn reference_answer(&mut self, index: usize) -> Option<Lines> {
        let input = self.blocks.only(index..index + 1).into();
        let _turn = self.worker.runner.session.run_beside_others();
        let trial = Trial { input: &input, answer: None, ..*self.trial };
        lines_of(&helpers::reference_answer(&mut self.worker.runner, &trial).ok()??)
    }
}

/// Without the empty ones.
fn lines_of(text: &Blob) -> Option<Lines> {
    let bytes = (text.size() <= LARGEST_INPUT).then(|| text.bytes().ok())??;
    Some(bytes.lines().filter(|line| !line.trim_ascii().is_empty()).map(<[u8]>::to_vec).collect())
}

fn blob_of(lines: &[Vec<u8>]) -> Blob {
    Vec::from_iter(lines.iter().flat_map(|line| line.iter().copied().chain([b'\n']))).into()
}

fn unnumbered(line: &[u8]) -> Vec<u8> {
    let has_label = LABELS.iter().any(|label| {
        line.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label.as_bytes()))
    });
    let Some(start) = line.iter().position(u8::is_ascii_digit).filter(|_| has_label) else {
        return line.to_vec();
    };
    let digits = line[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    [&line[..start], &line[start + digits..]].concat()
}
