//! What two readings come to together.

use serde::Serialize;
use strum::VariantArray;

use super::record::{About, Comparison, Criterion, JudgeReading, Opinion, Side};
use crate::book::Book;
use crate::command::Command;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Preferred {
    A,
    B,
    Neither,
    /// The judge changed its mind with the order, so the difference is within its noise.
    Split,
}

impl Preferred {
    fn by<'a>(opinions: impl Iterator<Item = &'a Opinion>) -> Self {
        let sides = Vec::from_iter(opinions.filter_map(|opinion| opinion.preferred));
        match (sides.contains(&Side::A), sides.contains(&Side::B)) {
            (true, true) => Self::Split,
            (true, false) => Self::A,
            (false, true) => Self::B,
            (false, false) => Self::Neither,
        }
    }
}

#[derive(Serialize)]
pub struct ComparisonResult {
    pub a: About,
    pub b: About,
    pub preferred: Preferred,
    pub criteria: Vec<CriterionResult>,
    /// The reading that showed A first, then the other.
    pub readings: Vec<JudgeReading>,
}

#[derive(Serialize)]
pub struct CriterionResult {
    pub criterion: Criterion,
    pub preferred: Preferred,
}

impl ComparisonResult {
    pub fn of(book: &Book, id: &str) -> Result<Self> {
        let comparison = Comparison::of(book, id)?;
        let readings = Vec::from_iter(comparison.readings.values().cloned());
        let about = |side| comparison.texts.get(&side).map(|text| text.about.clone());
        let (Some(a), Some(b), 2) = (about(Side::A), about(Side::B), readings.len()) else {
            let hint = format!("Run `{}` again.", Command::Compare);
            return Err(Error::state("the comparison has lost its record", hint));
        };
        let criteria = Criterion::VARIANTS.iter().map(|&criterion| {
            let opinions = (readings.iter()).filter_map(|reading| reading.criteria.get(&criterion));
            CriterionResult {
                criterion,
                preferred: Preferred::by(opinions),
            }
        });
        Ok(Self {
            a,
            b,
            preferred: Preferred::by(readings.iter().map(|reading| &reading.overall)),
            criteria: criteria.collect(),
            readings,
        })
    }
}
