//! How well verdicts tell model passages from human ones.

use serde::Serialize;

use super::corpus::Origin;

#[derive(Clone, Copy)]
pub struct Verdict {
    pub origin: Origin,
    pub score: f64,
    /// By its score or by a rule, as for exit 4.
    pub fails: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Figures {
    pub against: Origin,
    /// The chance that a model passage outscores a human one.
    pub auc: f64,
    pub model_failed: f64,
    pub human_failed: f64,
}

impl Figures {
    /// `None` if the corpus has no such people.
    pub fn new(against: Origin, verdicts: &[Verdict]) -> Option<Self> {
        let group = |origin| {
            verdicts
                .iter()
                .filter(|verdict| verdict.origin == origin)
                .collect::<Vec<_>>()
        };
        let (human, model) = (group(against), group(Origin::Model));
        let share = |part: f64, whole: usize| (1000.0 * part / whole as f64).round() / 1000.0;
        let failed = |group: &[&Verdict]| {
            share(
                group.iter().filter(|verdict| verdict.fails).count() as f64,
                group.len(),
            )
        };
        let pairs = model.iter().flat_map(|model| {
            human
                .iter()
                .map(|human| model.score.total_cmp(&human.score))
        });
        let wins: f64 = pairs.map(|order| f64::from(order as i8 + 1) / 2.0).sum();
        (!human.is_empty()).then(|| Self {
            against,
            auc: share(wins, human.len() * model.len()),
            model_failed: failed(&model),
            human_failed: failed(&human),
        })
    }
}

/// The least value that this share of the values does not exceed.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let rank = (share * values.len() as f64).ceil() as usize;
    values.get(rank.saturating_sub(1)).copied().unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_is_half_a_win() {
        let scores = [
            (Origin::Human, 1.0),
            (Origin::Human, 3.0),
            (Origin::Model, 3.0),
            (Origin::Model, 5.0),
        ];
        let verdicts = scores.map(|(origin, score)| Verdict {
            origin,
            score,
            fails: score > 4.0,
        });
        let expected = Figures {
            against: Origin::Human,
            auc: 0.875,
            model_failed: 0.5,
            human_failed: 0.0,
        };
        assert_eq!(Figures::new(Origin::Human, &verdicts), Some(expected));
        assert_eq!(Figures::new(Origin::HumanModern, &verdicts), None);
    }
}
