//! The score: weighted hits in a thousand words.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// The violation of a score that is too high.
pub const SCORE_RULE: &str = "slop-score";
pub const SCORE_WHY: &str = "Any one of these habits is a choice. So many together make the prose \
    sound like nobody in particular.";
pub const SCORE_INSTEAD: &str = "Mend the heaviest hits first. Cut before you rephrase, and do not \
    trade one stock move for another.";

/// The length of passage that the limit was calibrated on.
pub const STANDARD_WORDS: usize = 2500;
/// Up to about this many hits of one rule in a thousand words count in full.
const SATURATION: f64 = 2.0;
/// A shorter text is scored as if it had this many words, so one hit cannot condemn a paragraph.
const FEWEST_WORDS: usize = 400;

/// What calibration derives from a corpus.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct ScoreModel {
    /// The highest passing score of a passage of the standard length.
    pub limit: f64,
    pub phrases: Vec<String>,
    pub weights: BTreeMap<String, f64>,
}

pub static SHIPPED: LazyLock<ScoreModel> = LazyLock::new(|| {
    let toml = include_str!("../../references/packs/calibration.toml");
    toml::from_str(toml).expect("the shipped calibration parses")
});

impl ScoreModel {
    pub fn weight(&self, rule: &str) -> f64 {
        self.weights.get(rule).copied().unwrap_or(0.0)
    }
}

/// What `hits` of one rule add to the score, at a weight of one. Each further hit adds less: a
/// writer with one strong habit has a style, and it takes many habits together to make slop.
pub fn density(hits: usize, words: usize) -> f64 {
    let per_thousand = 1000.0 * hits as f64 / words.max(FEWEST_WORDS) as f64;
    SATURATION * (per_thousand / SATURATION).ln_1p()
}

/// The highest passing score. Chance moves the score of a short text more, so it gets more room.
pub fn limit(standard: f64, words: usize) -> f64 {
    let shortness = STANDARD_WORDS as f64 / words.clamp(FEWEST_WORDS, STANDARD_WORDS) as f64;
    rounded(standard * (0.7 + 0.3 * shortness.sqrt()))
}

/// How many clichés over their allowances a chapter may hold and still pass: one from 1,000 words,
/// and one more for each further 3,000. Published chapters have that many by chance.
pub fn spare_cliches(words: usize) -> usize {
    (words + 2000) / 3000
}

/// To two decimals, so that a score is the same on every platform. Adding 0 turns -0 into 0.
pub fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}
