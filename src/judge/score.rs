//! A case's score, from the ruling and what the case is worth.

use crate::check::{Ruling, Score, ScoreUnit};
use crate::results::Verdict::{Ac, Je, Pc};
use crate::suite::{Rules, Worth};
use crate::text::show_number;

/// Shares of a case's points are rounded, so scores this close count as equal.
const EPSILON: f64 = 1e-9;

/// Also makes a full score AC, a lower one PC, and an impossible one JE.
pub(super) fn settle(ruling: &mut Ruling, worth: Worth, rules: &Rules) -> Option<f64> {
    if !matches!(ruling.verdict, Ac | Pc) {
        return match worth {
            _ if !ruling.verdict.is_failure() => None,
            Worth::Unscored => None,
            Worth::Open { rejected, .. } => Some(rejected),
            Worth::Share(_) | Worth::UpTo(_) => Some(0.0),
        };
    }
    let unit = match worth {
        Worth::Share(_) => rules.score_unit,
        Worth::Unscored if rules.package.is_none() => rules.score_unit,
        // A package says what its checker's numbers are.
        Worth::Unscored | Worth::UpTo(_) | Worth::Open { .. } => ScoreUnit::Points,
    };
    score_of_accepted(ruling, worth, unit).unwrap_or_else(|cause| {
        *ruling = Ruling::new(Je, cause);
        None
    })
}

fn score_of_accepted(
    ruling: &mut Ruling,
    worth: Worth,
    unit: ScoreUnit,
) -> Result<Option<f64>, String> {
    let full = match worth {
        Worth::Share(full) | Worth::UpTo(full) => Some(full),
        Worth::Unscored | Worth::Open { .. } => None,
    };
    let share = match (ruling.score, worth) {
        (Some(Score::Points(points)), _) => match (unit, full) {
            (ScoreUnit::Share, _) => share_of(points, 1.0, worth)?,
            (ScoreUnit::Percent, _) => share_of(points, 100.0, worth)?,
            (ScoreUnit::Points, Some(full)) if full > 0.0 => share_of(points, full, worth)?,
            // Nothing says whether these are all the points, so the checker's verdict stays.
            (ScoreUnit::Points, Some(_)) => return share_of(points, 0.0, worth).map(|_| Some(0.0)),
            (ScoreUnit::Points, None) => return Ok(Some(points)),
        },
        (None, Worth::Open { accepted: Some(score), .. }) => return Ok(Some(score)),
        (_, Worth::Open { .. }) => {
            return Err(
                "the case has no highest score, so the checker must write score.txt".to_owned()
            );
        }
        (None, _) => return Ok(full),
        (Some(Score::Fraction(share)), _) => share,
    };
    let full = full.unwrap_or(1.0);
    ruling.verdict = if share >= 1.0 { Ac } else { Pc };
    if ruling.verdict == Pc && ruling.message.is_empty() {
        ruling.message = format!("scored {} of {}", show_number(share * full), show_number(full));
    }
    // Multiplying adds noise, as in 0.07 × 10 = 0.7000000000000001.
    let without_noise = format!("{:.14e}", share * full).parse().ok();
    Ok(if share >= 1.0 { Some(full) } else { without_noise })
}

fn share_of(score: f64, highest: f64, worth: Worth) -> Result<f64, String> {
    if (score - highest).abs() <= EPSILON {
        return Ok(1.0);
    }
    let highest_shown = show_number(highest);
    match worth {
        _ if (0.0..highest).contains(&score) => Ok(score / highest),
        Worth::UpTo(_) => {
            Err(format!("the checker gave {score} points to a case that is worth {highest_shown}"))
        }
        _ => Err(format!(
            "the checker gave the score {score}, which is outside 0 to {highest_shown}; say what it means with --score-unit share, points or percent"
        )),
    }
}
