//! The two commercial indices. They are a model's estimate: recorded, and never gated.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evaluation::{BlindReading, CasualReader};
use super::score::{Dimension, Score};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Degree {
    Yes,
    Partly,
    #[default]
    No,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Appeal {
    pub commercial_pacing: f64,
    pub share_quote: f64,
    pub share_plot: f64,
    pub share_emotion: f64,
    pub pitch: Degree,
    pub closeness: Degree,
    pub cultural_vocabulary: f64,
    pub rereadability: f64,
    pub identity: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Cvi {
    pub launch: f64,
    pub legacy: f64,
}

impl Degree {
    fn points(self) -> f64 {
        match self {
            Self::Yes => 10.0,
            Self::Partly => 5.0,
            Self::No => 0.0,
        }
    }
}

impl Appeal {
    pub fn indices(&self, reading: &BlindReading) -> Cvi {
        let bounded = |value: f64| value.clamp(0.0, 10.0);
        let anchors = *[0.0, 4.0, 7.0, 9.0]
            .get(reading.anchors.len())
            .unwrap_or(&10.0);
        let casual = match reading.casual_reader {
            CasualReader::KeepReading => 10.0,
            CasualReader::PutDown => 0.0,
        };
        let shares = [self.share_quote, self.share_plot, self.share_emotion].map(bounded);
        let shareability =
            0.6 * shares.into_iter().fold(0.0, f64::max) + 0.4 * shares.iter().sum::<f64>() / 3.0;
        let launch = 0.2 * (bounded(self.commercial_pacing) + anchors + casual + shareability)
            + 0.1 * (self.pitch.points() + self.closeness.points());

        let scored = |dimension| reading.score(&dimension).map_or(0.0, Score::value);
        let legacy = 0.30 * scored(Dimension::Originality)
            + 0.25 * scored(Dimension::Theme)
            + 0.20 * bounded(self.cultural_vocabulary)
            + 0.15 * bounded(self.rereadability)
            + 0.10 * bounded(self.identity);

        let in_tenths = |value: f64| (bounded(value) * 10.0).round() / 10.0;
        Cvi {
            launch: in_tenths(launch),
            legacy: in_tenths(legacy),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stages::gate::fixtures::{place, scored};

    #[test]
    fn the_indices_follow_their_weights() {
        let mut reading = scored(&[("originality", 6.0)]).reading;
        reading.anchors = vec![place(0), place(1)];
        let appeal = Appeal {
            commercial_pacing: 6.0,
            share_quote: 9.0,
            share_plot: 3.0,
            share_emotion: 3.0,
            pitch: Degree::Yes,
            closeness: Degree::Partly,
            cultural_vocabulary: 2.0,
            rereadability: 4.0,
            identity: 400.0,
        };
        // Launch: 0.2 × (6 + 7 + 10 + 7.4) + 1.5. Legacy: 1.8 + 2 + 0.4 + 0.6 + 1.
        assert_eq!(
            appeal.indices(&reading),
            Cvi {
                launch: 7.6,
                legacy: 5.8
            }
        );
    }
}
