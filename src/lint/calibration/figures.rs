//! How well the linter tells model passages from human ones.

use std::cmp::Ordering;

use serde::Serialize;

use super::corpus::Origin;

#[derive(Clone, Copy)]
pub struct PassageScore {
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
    pub fn new(against: Origin, results: &[PassageScore]) -> Option<Self> {
        let group = |origin| results.iter().filter(move |result| result.origin == origin);
        let (human, model) = (group(against), group(Origin::Model));
        let (humans, models) = (human.clone().count(), model.clone().count());
        let share = |part: f64, whole: usize| (1000.0 * part / whole as f64).round() / 1000.0;
        let failed = |origin| group(origin).filter(|result| result.fails).count() as f64;
        let wins = |model: &PassageScore| {
            let win = |human: &PassageScore| match model.score.total_cmp(&human.score) {
                Ordering::Less => 0.0,
                Ordering::Equal => 0.5,
                Ordering::Greater => 1.0,
            };
            human.clone().map(win).sum::<f64>()
        };
        (humans > 0).then(|| Self {
            against,
            auc: share(model.map(wins).sum(), humans * models),
            model_failed: share(failed(Origin::Model), models),
            human_failed: share(failed(against), humans),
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
        let results = scores.map(|(origin, score)| PassageScore {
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
        assert_eq!(Figures::new(Origin::Human, &results), Some(expected));
        assert_eq!(Figures::new(Origin::HumanModern, &results), None);
    }
}
