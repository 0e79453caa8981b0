//! Notices a wrong output that would be right without its prompts, such as `Enter n:`.

use bstr::ByteSlice;

use super::compare::{Comparison, Spacing};
use crate::text::{Blob, quote};

const LARGEST: u64 = 64 << 10;
const ENDS_OF_PROMPTS: &[u8] = b":?>=";
const MOST_CUTS: usize = 32;

/// The start of the first prompt.
pub fn prompt_in(comparison: &Comparison, expected: &Blob, actual: &Blob) -> Option<String> {
    if actual.size() > LARGEST || expected.size() > LARGEST {
        return None;
    }
    let (expected, actual) = (expected.bytes().ok()?, actual.bytes().ok()?);
    let first = &actual[..=actual.find_byteset(ENDS_OF_PROMPTS)?];
    let first = first.lines().next_back()?.trim_ascii();
    let comparison = Comparison { spacing: Spacing::Tokens, ..*comparison };
    let is_right = |rest: &[u8]| comparison.accepts(&expected, rest);
    // All prompts may come first, or each line may have its own.
    let cuts = (0..actual.len()).filter(|&at| ENDS_OF_PROMPTS.contains(&actual[at]));
    let without_prompts =
        || Vec::from_iter(actual.lines_with_terminator().map(after_prompt)).concat();
    let holds_answer =
        cuts.take(MOST_CUTS).any(|at| is_right(&actual[at + 1..])) || is_right(&without_prompts());
    let has_words = first.chars().any(char::is_alphabetic);
    (holds_answer && has_words && !expected.trim_ascii().is_empty()).then(|| quote(first))
}

fn after_prompt(line: &[u8]) -> &[u8] {
    &line[line.rfind_byteset(ENDS_OF_PROMPTS).map_or(0, |at| at + 1)..]
}
