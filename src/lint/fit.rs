//! What calibration derives from a corpus: weights, learned phrases and the limit of the score.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Fit {
    /// The highest passing score of a passage of the standard length.
    pub limit: f64,
    pub phrases: Vec<String>,
    pub weights: BTreeMap<String, f64>,
}

impl Fit {
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Fit> = LazyLock::new(|| {
            let toml = include_str!("../../references/packs/calibration.toml");
            toml::from_str(toml).expect("the shipped calibration parses")
        });
        &SHIPPED
    }

    pub fn weight(&self, rule: &str) -> f64 {
        self.weights.get(rule).copied().unwrap_or(0.0)
    }
}
