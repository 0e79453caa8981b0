//! Finds the simplest shape that accounts for the samples, by trying the cheapest first.
//!
//! A step's cost says how seldom contests have such a step. The costs only rank shapes that all fit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::shape::{
    Length, Observation, Outcome, Run, Sample, Step, counted_blocks, counting, field_count,
    in_scope, observe,
};
use crate::format::expr::{Expr, Operator, Value};
use crate::format::model::FieldId;

type Cost = usize;

const LINE: Cost = 20;
const SINGLE: Cost = 10;
const ARRAY: Cost = 12;
const REPEAT: Cost = 15;
const FIXED_COUNT: Cost = 38;
const FREE_ARRAY: Cost = 40;
/// For each line whose length the shape leaves open.
const FREE_LINE: Cost = 8;
const FREE_REPEAT: Cost = 120;
const MOST_SINGLES: usize = 12;
/// Only the latest numbers are tried as counts.
const MOST_NAMES: usize = 8;
const DEEPEST: usize = 3;
/// In steps followed. It is no time, so that every machine makes the same guess.
const MOST_WORK: usize = 2_500_000;
const WORK_FOR_A_LINE: usize = 30;

/// Sub-cases get a search of their own, because shapes with no block would use up the work.
pub(super) fn simplest(samples: &[Sample]) -> Option<Vec<Step>> {
    let (any, in_blocks) =
        rayon::join(|| cheapest(samples, Vec::new()), || cheapest(samples, counted_blocks()));
    any.into_iter().chain(in_blocks).min_by_key(|(cost, _)| *cost).map(|(_, shape)| shape)
}

/// It starts with the steps `given`. If those open a block, it ends with that block.
pub(super) fn cheapest(samples: &[Sample], given: Vec<Step>) -> Option<(Cost, Vec<Step>)> {
    let is_one_block = !given.is_empty();
    let any_lines = vec![
        Step::Repeat(Length::Free),
        Step::Line { first: 0, singles: 0, tail: Some(Length::Free) },
        Step::End,
    ];
    let lines: usize = samples.iter().map(|sample| sample.lines.len()).sum();
    let (has_lines, most_work) = (lines > 0, MOST_WORK + WORK_FOR_A_LINE * lines);
    let mut best = (Cost::MAX, (has_lines && !is_one_block).then_some(any_lines));
    let mut shapes = vec![given];
    let mut queue =
        BinaryHeap::from([Reverse((if is_one_block { LINE + SINGLE + REPEAT } else { 0 }, 0))]);
    let mut work = 0;
    while let Some(Reverse((cost, index))) =
        queue.pop().filter(|Reverse((cost, _))| *cost < best.0 && work < most_work && has_lines)
    {
        let shape = std::mem::take(&mut shapes[index]);
        let Some(unfinished) = unfinished_runs(&shape, samples, &mut work) else { continue };
        let depth = depth_of(&shape);
        if unfinished.is_empty() && depth == 0 {
            let cost = cost + cost_of_values(&shape, samples);
            if cost < best.0 {
                best = (cost, Some(shape.clone()));
            }
        } else if depth > 0 || !is_one_block {
            for (more, step) in next_steps(&shape, &unfinished) {
                work += shape.len();
                queue.push(Reverse((cost + more, shapes.len())));
                shapes.push([&shape[..], &[step]].concat());
            }
        }
    }
    best.1.map(|shape| (best.0, shape))
}

fn depth_of(shape: &[Step]) -> usize {
    shape.iter().filter(|step| matches!(step, Step::Repeat(_))).count()
        - shape.iter().filter(|step| **step == Step::End).count()
}

/// `None` if a sample contradicts the shape.
fn unfinished_runs<'a>(
    shape: &'a [Step],
    samples: &'a [Sample],
    work: &mut usize,
) -> Option<Vec<Run<'a>>> {
    let mut unfinished = Vec::new();
    for sample in samples {
        let mut run = Run::new(shape, sample, false);
        let outcome = run.finish();
        *work += run.work;
        match outcome {
            Outcome::Fails => return None,
            Outcome::NeedsMore => unfinished.push(run),
            Outcome::Fits => {}
        }
    }
    Some(unfinished)
}

fn next_steps(shape: &[Step], runs: &[Run]) -> Vec<(Cost, Step)> {
    let depth = depth_of(shape);
    let mut steps = Vec::new();
    if depth > 0 && !matches!(shape.last(), Some(Step::Repeat(_))) {
        steps.push((0, Step::End));
    }
    let Some((run, words)) = runs.iter().find_map(|run| Some((run, run.next_line()?))) else {
        return steps;
    };
    let first = field_count(shape);
    let line = |singles, tail| Step::Line { first, singles, tail };
    if words.len() <= MOST_SINGLES {
        steps.push((
            LINE + SINGLE * words.len().min(4) + 3 * words.len().saturating_sub(4),
            line(words.len(), None),
        ));
    }
    if words.len() > 4 {
        steps.push((
            LINE + ARRAY + FIXED_COUNT,
            line(0, Some(Length::Exact(Expr::whole(words.len() as i128)))),
        ));
    }
    steps.push((LINE + FREE_ARRAY, line(0, Some(Length::Free))));
    let mut values = run.values.clone();
    let mut known = in_scope(shape);
    for singles in 0..=words.len().min(4) {
        for (cost, count) in counts(shape, &known) {
            let is_new = singles == 0 || count.names().iter().any(|&name| name >= first);
            if count.value(&values) == Value::Whole((words.len() - singles) as i128) {
                // Words before an array mostly give its length.
                let cost = LINE + SINGLE * singles + ARRAY + cost + if is_new { 0 } else { 15 };
                steps.push((cost, line(singles, Some(Length::Exact(count)))));
            }
        }
        values.push(
            words
                .get(singles)
                .and_then(|word| Value::parse(word))
                .unwrap_or(super::shape::NO_COUNT),
        );
        known.push((first + singles, first));
    }
    if depth < DEEPEST {
        steps.extend(repeats(shape, runs, depth));
    }
    steps
}

fn repeats(shape: &[Step], runs: &[Run], depth: usize) -> Vec<(Cost, Step)> {
    let is_possible = |count: &Expr| {
        runs.iter().all(|run| run.count(count).is_some_and(|count| count <= run.lines_left()))
            && runs.iter().any(|run| run.count(count) > Some(0))
    };
    // Two counts in a row are rare, and would multiply the shapes to try.
    let nesting = if matches!(shape.last(), Some(Step::Repeat(_))) { 20 } else { 0 };
    let mut all = counts(shape, &in_scope(shape));
    all.retain(|(_, count)| is_possible(count));
    // A sub-case does not depend on how many there are.
    if depth > 0 && shape.starts_with(&counted_blocks()) {
        all.iter_mut()
            .filter(|(_, count)| count.names().contains(&0))
            .for_each(|(cost, _)| *cost += 30);
    }
    let mut fixed = vec![runs[0].lines_left(), runs[0].alike_lines()];
    fixed.dedup();
    all.extend(
        fixed
            .into_iter()
            .filter(|lines| *lines > 2 && nesting == 0)
            .map(|lines| (FIXED_COUNT + 10 * lines.min(20) - 20, Expr::whole(lines as i128))),
    );
    let exact = all
        .into_iter()
        .map(|(cost, count)| (REPEAT + nesting + cost, Step::Repeat(Length::Exact(count))));
    exact.chain((depth == 0).then_some((FREE_REPEAT, Step::Repeat(Length::Free)))).collect()
}

/// The sums that may be a count. A number is likelier if it is near, and not yet used.
fn counts(shape: &[Step], known: &[(FieldId, FieldId)]) -> Vec<(Cost, Expr)> {
    let used = counting(shape);
    let known = &known[known.len().saturating_sub(MOST_NAMES)..];
    let mut lines = Vec::from_iter(known.iter().map(|(_, line)| *line));
    lines.dedup();
    let cost_of = |&(id, line): &(FieldId, FieldId)| {
        let lines_back = lines.iter().filter(|&&other| other > line).count();
        2 * lines_back + (id - line).min(3) + if used.contains(&id) { 4 } else { 0 }
    };
    let mut counts = Vec::new();
    for (index, one) in known.iter().enumerate() {
        let (cost, name) = (cost_of(one), || Expr::Name(one.0));
        counts.extend([
            (cost, name()),
            (cost + 10, name().plus(-1)),
            (cost + 20, name().plus(1)),
            (cost + 30, Expr::whole(2).apply(Operator::Multiply, name())),
            (cost + 55, Expr::whole(2).apply(Operator::Power, name())),
        ]);
        for other in known[index + 1..].iter().filter(|other| other.1 == one.1) {
            counts.push((cost + 32, name().apply(Operator::Add, Expr::Name(other.0))));
            counts.push((cost + 40, name().apply(Operator::Multiply, Expr::Name(other.0))));
        }
    }
    counts
}

/// What speaks against a shape that fits.
fn cost_of_values(shape: &[Step], samples: &[Sample]) -> Cost {
    let (observations, used) = (observe(shape, samples), counting(shape));
    let mut cost = 0;
    for (index, step) in shape.iter().enumerate() {
        let Step::Line { first, singles, tail } = step else { continue };
        let own = &observations[*first..first + singles + usize::from(tail.is_some())];
        if *tail == Some(Length::Free) {
            cost += cost_of_free_lines(&own[0]);
            continue;
        }
        // Two or three numbers in every line are seldom an array.
        let lengths = || own[own.len() - 1].iter().map(|seen| seen.words.len());
        if tail.is_some()
            && lengths().count() > 2
            && lengths().max() == lengths().min()
            && lengths().max() < Some(3)
        {
            cost += 12;
        }
        // Of two equal numbers before a list of edges, the second counts those.
        if let (2.., Some(Step::Repeat(Length::Exact(Expr::Name(count))))) =
            (singles, shape[..index].last())
        {
            let has_twin = count + 1 < *first
                && !used.contains(&(count + 1))
                && own[0].iter().all(|seen| seen.values[*count] == seen.values[count + 1]);
            cost += if has_twin { 2 } else { 0 };
        }
        let kinds = Vec::from_iter(own.iter().map(|seen| kinds_in(seen)));
        cost += 30 * kinds.iter().filter(|kinds| **kinds == [true; 2]).count();
        // A line of many words is a sentence.
        cost += 20
            * kinds
                .iter()
                .take(*singles)
                .filter(|[_, has_words]| *has_words)
                .count()
                .saturating_sub(2);
        // A number that is alone on its line mostly counts what follows.
        let is_followed = shape[index..].iter().skip(1).any(|step| *step != Step::End);
        if kinds == [[true, false]]
            && tail.is_none()
            && is_followed
            && !used.contains(first)
            && shape[index + 1] != Step::End
        {
            cost += 17;
        }
    }
    cost
}

/// Text is of any length, but numbers mostly have a count.
fn cost_of_free_lines(seen: &[Observation]) -> Cost {
    let is_numbers =
        |line: &Observation| line.words.iter().all(|word| Value::parse(word).is_some());
    match seen.iter().filter(|line| is_numbers(line)).count() {
        0 => 10,
        lines if lines == seen.len() => 20 + FREE_LINE * lines.min(12),
        _ => 250,
    }
}

/// Whether there are numbers, and whether there are other words.
fn kinds_in(seen: &[Observation]) -> [bool; 2] {
    let words = || seen.iter().flat_map(|seen| seen.words.iter().take(20));
    [
        words().any(|word| Value::parse(word).is_some()),
        words().any(|word| Value::parse(word).is_none()),
    ]
}
