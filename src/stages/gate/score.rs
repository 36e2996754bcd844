//! Scores, held in whole tenths so that every comparison is exact, and what they are given for.

use std::fmt;

use derive_more::Display;
use serde::{Deserialize, Serialize};
use strum::AsRefStr;

/// From 0.0 to 10.0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
#[derive(Display)]
#[display("{:.1}", self.value())]
pub struct Score(u8);

/// The difference between two scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "f64")]
pub struct Delta(i16);

impl Score {
    pub const fn tenths(tenths: u8) -> Self {
        assert!(tenths <= 100);
        Self(tenths)
    }

    pub fn minus(self, other: Self) -> Delta {
        Delta(i16::from(self.0) - i16::from(other.0))
    }

    pub fn value(self) -> f64 {
        f64::from(self.0) / 10.0
    }
}

impl TryFrom<f64> for Score {
    type Error = String;

    /// Finer scores are rounded down, so that rounding never earns a pass.
    fn try_from(value: f64) -> Result<Self, String> {
        match (0.0..=10.0).contains(&value) {
            true => Ok(Self((value * 10.0 + 1e-6) as u8)),
            false => Err(format!("{value} is not a score from 0 to 10")),
        }
    }
}

impl From<Score> for f64 {
    fn from(score: Score) -> Self {
        score.value()
    }
}

impl Delta {
    pub const ZERO: Self = Self(0);
    /// The most that is put down to noise, and the most by which a near-miss falls short.
    pub const HALF_POINT: Self = Self(5);

    pub fn reversed(self) -> Self {
        Self(-self.0)
    }
}

impl From<Delta> for f64 {
    fn from(delta: Delta) -> Self {
        f64::from(delta.0) / 10.0
    }
}

impl fmt::Display for Delta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => f.write_str("0.0"),
            _ => write!(f, "{:+.1}", f64::from(*self)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr)]
#[serde(from = "String", into = "String")]
#[strum(serialize_all = "snake_case")]
pub enum Dimension {
    Originality,
    Theme,
    Characters,
    ProseVoice,
    Pacing,
    Emotion,
    /// The seventh, which each book names for itself.
    #[strum(transparent)]
    Chosen(String),
}

impl Dimension {
    pub const FIXED: [Self; 6] = [
        Self::Originality,
        Self::Theme,
        Self::Characters,
        Self::ProseVoice,
        Self::Pacing,
        Self::Emotion,
    ];

    /// Reads a name however it is cased or joined: "Prose & Voice" is `prose_voice`.
    pub fn named(name: &str) -> Self {
        let words = name
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("_").to_lowercase();
        (Self::FIXED.into_iter().find(|fixed| fixed.name() == name)).unwrap_or(Self::Chosen(name))
    }

    pub fn name(&self) -> &str {
        self.as_ref()
    }
}

impl From<String> for Dimension {
    fn from(name: String) -> Self {
        Self::named(&name)
    }
}

impl From<Dimension> for String {
    fn from(dimension: Dimension) -> Self {
        dimension.name().to_owned()
    }
}

displayed_as_stored!(Dimension);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tenth_survives_a_round_trip_and_nothing_rounds_up() {
        for tenths in 0..=100 {
            let score = Score::tenths(tenths);
            assert_eq!(Score::try_from(score.value()), Ok(score));
        }
        assert_eq!(Score::try_from(6.99), Ok(Score::tenths(69)));
        for bad in [-0.1, 10.1, f64::NAN] {
            assert!(Score::try_from(bad).is_err());
        }
    }

    #[test]
    fn a_dimension_is_known_however_it_is_written() {
        assert_eq!(Dimension::named("Prose & Voice"), Dimension::ProseVoice);
        assert_eq!(Dimension::named(" Slow dread ").name(), "slow_dread");
    }
}
