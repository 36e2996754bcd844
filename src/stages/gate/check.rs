//! The six tests that an evaluation must pass.

use serde::Serialize;
use strum::{EnumIter, IntoEnumIterator};

use super::evaluation::{CasualReader, Evaluation};
use super::policy::AntiAiUnit::{Instances, Patterns};
use super::policy::Policy;
use super::score::{Delta, Dimension};
use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, EnumIter)]
#[serde(rename_all = "snake_case")]
pub enum GateTest {
    GenesisFloor,
    AntiAi,
    #[serde(rename = "pattern_11")]
    Pattern11,
    EmDash,
    CasualReader,
    FulfilsOutline,
}

impl GateTest {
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
        let row =
            |name: &str, found: &dyn ToString, needed| [name.to_owned(), found.to_string(), needed];
        let count = |name, found: usize, limit| row(name, &found, format!("at most {limit}"));
        match self {
            Self::GenesisFloor => {
                let needed = format!("at least {}", limits.genesis_floor);
                row("Floor", &reading.floor(), needed)
            }
            Self::AntiAi => {
                let [patterns, all] = [Patterns, Instances].map(|unit| evaluation.anti_ai(unit));
                let found = format!("{patterns} of 20 patterns, {all} in all");
                let needed = format!("at most {} {}", limits.anti_ai, policy.anti_ai_unit);
                row("Anti-AI", &found, needed)
            }
            Self::Pattern11 => {
                let found = evaluation.pattern_11();
                count("Explained images (#11)", found, limits.pattern_11)
            }
            Self::EmDash => count("Em dashes", measures.em_dashes, limits.em_dash),
            Self::CasualReader => {
                let needed = CasualReader::KeepReading.to_string();
                row("Casual reader", &reading.casual_reader, needed)
            }
            Self::FulfilsOutline => {
                let found = if reading.fulfils_outline { "yes" } else { "no" };
                row("Fulfils its outline", &found, "yes".into())
            }
        }
    }

    /// The same under the manual's names. The reports in `working/evaluations` keep their own.
    pub fn describe_plainly(self, evaluation: &Evaluation, policy: &Policy) -> [String; 3] {
        let [name, found, needed] = self.describe(evaluation, policy);
        let name = match self {
            Self::GenesisFloor => "Lowest score",
            Self::AntiAi => "Machine patterns",
            Self::Pattern11 => "Explained images",
            _ => &name,
        };
        [name.to_owned(), found, needed]
    }
}

pub fn failures(evaluation: &Evaluation, policy: &Policy) -> Vec<GateTest> {
    let fails = |test: &GateTest| !test.holds(evaluation, policy);
    GateTest::iter().filter(fails).collect()
}

/// The failed tests in words, as "Floor: 6.0, Em dashes: 12".
pub fn shortfall(evaluation: &Evaluation, policy: &Policy) -> String {
    let failed = failures(evaluation, policy).into_iter();
    let described = failed.map(|test| test.describe(evaluation, policy));
    listed(described.map(|[name, found, _]| format!("{name}: {found}")))
}

pub fn passes(evaluation: &Evaluation, policy: &Policy) -> bool {
    GateTest::iter().all(|test| test.holds(evaluation, policy))
}

/// The one dimension that is short by half a point or less, when all else passes.
pub fn near_miss<'e>(evaluation: &'e Evaluation, policy: &Policy) -> Option<&'e Dimension> {
    let floor = policy.limits.genesis_floor;
    let mut short = evaluation.reading.under(floor);
    let (Some(only), None) = (short.next(), short.next()) else {
        return None;
    };
    let close = floor.minus(only.score) <= Delta::HALF_POINT;
    (close && failures(evaluation, policy) == [GateTest::GenesisFloor]).then_some(&only.name)
}
