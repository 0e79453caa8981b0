//! A case's score, from the ruling and what the case is worth.

use crate::check::{Ruling, Score, ScoreUnit};
use crate::results::Reason;
use crate::results::Verdict::{Ac, Pc};
use crate::suite::{Rules, Scoring};

/// Shares of a case's points are rounded, so scores this close count as equal.
const EPSILON: f64 = 1e-9;

/// What a checker's number means. In a package it is points, unless that says percent.
pub(super) fn unit(scoring: Scoring, rules: &Rules) -> ScoreUnit {
    match scoring {
        Scoring::Share(_) => rules.settings.check.score_unit,
        Scoring::Unscored if rules.package.is_none() => rules.settings.check.score_unit,
        _ if rules.scores_are_percent => ScoreUnit::Percent,
        _ => ScoreUnit::Points,
    }
}

/// Returns the score. It also makes a full score AC, a lower one PC, and an impossible one JE.
pub(super) fn settle(ruling: &mut Ruling, scoring: Scoring, unit: ScoreUnit) -> Option<f64> {
    if matches!(ruling.verdict, Ac | Pc) {
        return score_of_accepted(ruling, scoring, unit).unwrap_or_else(|reason| {
            *ruling = Ruling::judge_error(reason);
            None
        });
    }
    match scoring {
        _ if !ruling.verdict.is_failure() => None,
        Scoring::Unscored | Scoring::Ignored => None,
        Scoring::Open { rejected, .. } => Some(rejected),
        Scoring::Share(_) | Scoring::UpTo(_) => Some(0.0),
    }
}

fn score_of_accepted(
    ruling: &mut Ruling,
    scoring: Scoring,
    unit: ScoreUnit,
) -> Result<Option<f64>, Reason> {
    if scoring == Scoring::Ignored {
        ruling.verdict = Ac;
        return Ok(None);
    }
    let full = scoring.full_score();
    let share = match (ruling.score, scoring) {
        (Some(Score::Points(points)), _) => match (unit, full) {
            (ScoreUnit::Share, _) => share_of(points, 1.0, scoring)?,
            (ScoreUnit::Percent, _) => share_of(points, 100.0, scoring)?,
            (ScoreUnit::Points, Some(full)) if full > 0.0 => share_of(points, full, scoring)?,
            // Nothing says whether these are all the points, so the checker's verdict stays.
            (ScoreUnit::Points, Some(_)) => {
                return share_of(points, 0.0, scoring).map(|_| Some(0.0));
            }
            (ScoreUnit::Points, None) => return Ok(Some(points)),
        },
        (None, Scoring::Open { accepted: Some(score), .. }) => return Ok(Some(score)),
        (_, Scoring::Open { .. }) => return Err(Reason::ScoreMissing),
        (None, _) => return Ok(full),
        (Some(Score::Fraction(share)), _) => share,
    };
    let full = full.unwrap_or(1.0);
    if share >= 1.0 {
        ruling.verdict = Ac;
        return Ok(Some(full));
    }
    ruling.verdict = Pc;
    ruling.explanation.reason.get_or_insert(Reason::PartialScore { score: share * full, full });
    // Multiplying adds noise, as in 0.07 × 10 = 0.7000000000000001.
    Ok(format!("{:.14e}", share * full).parse().ok())
}

fn share_of(score: f64, highest: f64, scoring: Scoring) -> Result<f64, Reason> {
    match scoring {
        _ if (score - highest).abs() <= EPSILON => Ok(1.0),
        _ if (0.0..highest).contains(&score) => Ok(score / highest),
        Scoring::UpTo(_) => Err(Reason::ScoreAboveWorth { score, worth: highest }),
        _ => Err(Reason::ScoreOutOfRange { score, highest }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Verdict::{self, Je, Na, Skip, Tle, Wa};

    const OPEN: Scoring = Scoring::Open { accepted: None, rejected: -1.0 };

    fn settled(
        verdict: Verdict,
        score: Option<Score>,
        scoring: Scoring,
        unit: ScoreUnit,
    ) -> (Verdict, Option<f64>) {
        let mut ruling = Ruling { verdict, score, ..Ruling::accepted() };
        let score = settle(&mut ruling, scoring, unit);
        (ruling.verdict, score)
    }

    #[test]
    fn without_a_stated_score_a_case_earns_all_or_nothing() {
        let plain = |verdict, scoring| settled(verdict, None, scoring, ScoreUnit::Share);
        assert_eq!(plain(Ac, Scoring::Share(10.0)), (Ac, Some(10.0)));
        assert_eq!(plain(Wa, Scoring::Share(10.0)), (Wa, Some(0.0)));
        assert_eq!(plain(Tle, OPEN), (Tle, Some(-1.0)));
        assert_eq!(
            plain(Ac, Scoring::Open { accepted: Some(2.0), rejected: 0.0 }),
            (Ac, Some(2.0))
        );
        assert_eq!(plain(Ac, OPEN), (Je, None));
        assert_eq!(plain(Wa, Scoring::Unscored), (Wa, None));
        for unjudged in [Je, Na, Skip] {
            assert_eq!(plain(unjudged, Scoring::UpTo(10.0)), (unjudged, None));
        }
    }

    #[test]
    fn points_are_read_in_their_unit_and_only_the_full_score_passes() {
        for (points, unit, expected) in [
            (1.0, ScoreUnit::Share, (Ac, Some(10.0))),
            (0.07, ScoreUnit::Share, (Pc, Some(0.7))),
            (0.999999, ScoreUnit::Share, (Pc, Some(9.99999))),
            (2.0, ScoreUnit::Share, (Je, None)),
            (-0.5, ScoreUnit::Share, (Je, None)),
            (1.0, ScoreUnit::Points, (Pc, Some(1.0))),
            (10.0, ScoreUnit::Points, (Ac, Some(10.0))),
            (10.5, ScoreUnit::Points, (Je, None)),
            (1.0, ScoreUnit::Percent, (Pc, Some(0.1))),
            (100.0, ScoreUnit::Percent, (Ac, Some(10.0))),
        ] {
            // Testlib's `points` comes as PC, and Kattis's `score.txt` as AC.
            for verdict in [Ac, Pc] {
                let score = Some(Score::Points(points));
                assert_eq!(
                    settled(verdict, score, Scoring::Share(10.0), unit),
                    expected,
                    "{points} {unit:?}"
                );
            }
        }
    }

    #[test]
    fn points_leave_the_verdict_alone_where_nothing_says_what_is_full() {
        let points = |verdict, points, scoring| {
            settled(verdict, Some(Score::Points(points)), scoring, ScoreUnit::Points)
        };
        assert_eq!(points(Ac, 7.0, OPEN), (Ac, Some(7.0)));
        assert_eq!(points(Pc, 7.0, Scoring::Unscored), (Pc, Some(7.0)));
        assert_eq!(points(Pc, 0.0, Scoring::UpTo(0.0)), (Pc, Some(0.0)));
        assert_eq!(points(Ac, 1.0, Scoring::UpTo(0.0)), (Je, None));
    }
}
