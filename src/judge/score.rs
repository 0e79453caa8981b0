//! A case's score, from the ruling and what the case is worth.

use crate::check::{Ruling, Score};
use crate::results::Verdict::{Ac, Je, Pc};
use crate::suite::Worth;
use crate::text::show_number;

/// Also turns a ruling with less than the full score into PC, and an impossible score into JE.
pub(super) fn settle(ruling: &mut Ruling, worth: Worth) -> Option<f64> {
    let given = match (ruling.verdict, worth) {
        (Ac | Pc, _) => ruling.score,
        (_, Worth::Unscored) => return None,
        (verdict, _) if !verdict.is_failure() => return None,
        (_, Worth::Open { rejected, .. }) => return Some(rejected),
        (_, Worth::Share(_) | Worth::UpTo(_)) => return Some(0.0),
    };
    let (score, full) = match (worth, given) {
        (Worth::Unscored, None) => return None,
        (Worth::Unscored | Worth::Open { .. }, Some(Score::Points(points))) => return Some(points),
        (Worth::Open { accepted: Some(score), .. }, None) => return Some(score),
        (Worth::Open { .. }, _) => {
            return refuse(
                ruling,
                "the case has no highest score, so the checker must write score.txt".to_owned(),
            );
        }
        (Worth::Share(full) | Worth::UpTo(full), None) => (full, full),
        (Worth::Unscored, Some(Score::Fraction(share))) => (share, 1.0),
        (Worth::Share(full) | Worth::UpTo(full), Some(Score::Fraction(share))) => (share * full, full),
        // Checkers that know nothing of `points` give a fraction.
        (Worth::Share(full), Some(Score::Points(share @ 0.0..=1.0))) => (share * full, full),
        (Worth::Share(full), Some(Score::Points(points))) => (points.clamp(0.0, full), full),
        (Worth::UpTo(full), Some(Score::Points(points))) if (0.0..=full + 1e-9).contains(&points) => {
            ruling.verdict = if full > 0.0 { Ac } else { ruling.verdict };
            (points.min(full), full)
        }
        (Worth::UpTo(full), Some(Score::Points(points))) => {
            return refuse(
                ruling,
                format!("the checker gave {points} points to a case that is worth {}", show_number(full)),
            );
        }
    };
    if score < full - 1e-9 || matches!(given, Some(Score::Fraction(..1.0))) {
        ruling.verdict = Pc;
        if ruling.message.is_empty() {
            ruling.message = format!("scored {} of {}", show_number(score), show_number(full));
        }
    }
    Some(score)
}

fn refuse(ruling: &mut Ruling, cause: String) -> Option<f64> {
    *ruling = Ruling::new(Je, cause);
    None
}
