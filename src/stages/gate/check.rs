//! The six tests that an evaluation must pass.

use serde::Serialize;

use super::evaluation::{CasualReader, Evaluation};
use super::policy::Policy;
use super::policy::Unit::{Instances, Patterns};
use super::score::{Delta, Dimension};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    GenesisFloor,
    AntiAi,
    #[serde(rename = "pattern_11")]
    Pattern11,
    EmDash,
    CasualReader,
    FulfilsOutline,
}

impl Test {
    pub const ALL: [Self; 6] = [
        Self::GenesisFloor,
        Self::AntiAi,
        Self::Pattern11,
        Self::EmDash,
        Self::CasualReader,
        Self::FulfilsOutline,
    ];

    pub fn holds(self, evaluation: &Evaluation, policy: &Policy) -> bool {
        let Evaluation { reading, measures } = evaluation;
        let limits = policy.limits;
        match self {
            Self::GenesisFloor => reading.floor() >= limits.genesis_floor,
            Self::AntiAi => evaluation.anti_ai(policy.anti_ai_unit) <= limits.anti_ai as usize,
            Self::Pattern11 => evaluation.pattern_11() <= limits.pattern_11 as usize,
            Self::EmDash => measures.em_dashes <= limits.em_dash as usize,
            Self::CasualReader => reading.casual_reader == CasualReader::KeepReading,
            Self::FulfilsOutline => reading.fulfils_outline,
        }
    }

    /// The test's name, what was found and what is needed, in words.
    pub fn describe(self, evaluation: &Evaluation, policy: &Policy) -> [String; 3] {
        let Evaluation { reading, measures } = evaluation;
        let limits = policy.limits;
        let at_most = |limit: u32| format!("at most {limit}");
        let (name, found, needed) = match self {
            Self::GenesisFloor => (
                "Floor",
                reading.floor().to_string(),
                format!("at least {}", limits.genesis_floor),
            ),
            Self::AntiAi => (
                "Anti-AI",
                format!(
                    "{} of 20 patterns, {} in all",
                    evaluation.anti_ai(Patterns),
                    evaluation.anti_ai(Instances)
                ),
                format!("at most {} {}", limits.anti_ai, policy.anti_ai_unit),
            ),
            Self::Pattern11 => (
                "Explained images (#11)",
                evaluation.pattern_11().to_string(),
                at_most(limits.pattern_11),
            ),
            Self::EmDash => (
                "Em dashes",
                measures.em_dashes.to_string(),
                at_most(limits.em_dash),
            ),
            Self::CasualReader => (
                "Casual reader",
                reading.casual_reader.to_string(),
                CasualReader::KeepReading.to_string(),
            ),
            Self::FulfilsOutline => (
                "Fulfils its outline",
                if reading.fulfils_outline { "yes" } else { "no" }.into(),
                "yes".into(),
            ),
        };
        [name.to_owned(), found, needed]
    }
}

pub fn failures(evaluation: &Evaluation, policy: &Policy) -> Vec<Test> {
    Test::ALL
        .into_iter()
        .filter(|test| !test.holds(evaluation, policy))
        .collect()
}

pub fn passes(evaluation: &Evaluation, policy: &Policy) -> bool {
    Test::ALL
        .into_iter()
        .all(|test| test.holds(evaluation, policy))
}

/// The one dimension that is short by half a point or less, when all else passes.
pub fn near_miss<'e>(evaluation: &'e Evaluation, policy: &Policy) -> Option<&'e Dimension> {
    let floor = policy.limits.genesis_floor;
    let mut short = evaluation.reading.under(floor);
    let (Some(only), None) = (short.next(), short.next()) else {
        return None;
    };
    let close = floor.minus(only.score) <= Delta::HALF_POINT;
    (close && failures(evaluation, policy) == [Test::GenesisFloor]).then_some(&only.name)
}
