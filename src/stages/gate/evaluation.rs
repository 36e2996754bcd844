//! One blind reading of a chapter, after its quotes have been checked, and what code measured.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cvi::{Appeal, Cvi};
use super::pattern::Pattern;
use super::policy::Unit;
use super::score::{Dimension, Score};

/// Words that are truly in the chapter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub quote: String,
    /// Counted from 1, without headings and scene breaks.
    pub paragraph: usize,
    /// In the source as it was when read. Only ever compared with its fellows.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub name: Dimension,
    pub score: Score,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub place: Place,
}

// In order of priority. A doc comment here would become part of the evaluator's prompt.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Structural,
    Connective,
    #[default]
    Prose,
    Factual,
}

/// Something to mend, whether the evaluator found it or code measured it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Issue {
    pub class: Class,
    pub dimension: Option<Dimension>,
    pub places: Vec<Place>,
    pub problem: String,
    pub cause: String,
    pub fix: String,
    pub verify: String,
    /// A fact or a count calls for the fix, which no single passage can show to a judge.
    pub exempt: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Strength {
    pub place: Place,
    pub why: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum CasualReader {
    #[serde(rename = "keep reading")]
    KeepReading,
    #[default]
    #[serde(rename = "put down")]
    PutDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Discovery {
    Buy,
    Maybe,
    #[serde(rename = "put back")]
    PutBack,
}

/// Where each pattern occurs.
pub type Hits = BTreeMap<Pattern, Vec<Place>>;

/// The evaluator's part. The default is a failure, so a damaged record never reads as a pass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub dimensions: Vec<Mark>,
    pub patterns: Hits,
    pub issues: Vec<Issue>,
    pub strengths: Vec<Strength>,
    pub fulfils_outline: bool,
    pub casual_reader: CasualReader,
    /// Where the casual reader gave up.
    pub stops_at: Option<Place>,
    pub anchors: Vec<Place>,
    pub discovery: Option<Discovery>,
    pub residue: Option<String>,
    pub appeal: Option<Appeal>,
    /// Findings dropped because their quote is not in the chapter.
    pub invented_quotes: usize,
}

/// Code's part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Measures {
    pub em_dashes: usize,
    /// The sentences that hold them.
    pub dashed: Vec<Place>,
    /// The linter's patterns that are over their allowance.
    pub excess: BTreeMap<Pattern, Excess>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Excess {
    pub count: usize,
    pub allowance: usize,
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evaluation {
    pub reading: Reading,
    pub measures: Measures,
}

impl Issue {
    pub fn concerns(&self, dimension: &Dimension) -> bool {
        self.dimension.as_ref() == Some(dimension)
    }
}

impl Reading {
    pub fn score(&self, dimension: &Dimension) -> Option<Score> {
        let mark = self.dimensions.iter().find(|mark| mark.name == *dimension);
        mark.map(|mark| mark.score)
    }

    pub fn weakest(&self) -> Option<&Mark> {
        self.dimensions.iter().min_by_key(|mark| mark.score)
    }

    pub fn strongest(&self) -> Option<&Mark> {
        self.dimensions.iter().rev().max_by_key(|mark| mark.score)
    }

    pub fn floor(&self) -> Score {
        self.weakest().map(|mark| mark.score).unwrap_or_default()
    }

    /// In tenths, so that equal means compare as equal.
    pub fn total(&self) -> u32 {
        let tenths = |mark: &Mark| (mark.score.value() * 10.0).round() as u32;
        self.dimensions.iter().map(tenths).sum()
    }

    pub fn under(&self, floor: Score) -> impl Iterator<Item = &Mark> {
        self.dimensions
            .iter()
            .filter(move |mark| mark.score < floor)
    }

    pub fn has_structural_issue(&self) -> bool {
        (self.issues.iter()).any(|issue| issue.class == Class::Structural)
    }

    pub fn cvi(&self) -> Option<Cvi> {
        self.appeal.as_ref().map(|appeal| appeal.indices(self))
    }
}

impl Evaluation {
    /// Every pattern that counts, with its number of instances.
    pub fn patterns(&self) -> BTreeMap<Pattern, usize> {
        let judged = (self.reading.patterns.iter()).map(|(&pattern, hits)| (pattern, hits.len()));
        let measured =
            (self.measures.excess.iter()).map(|(&pattern, excess)| (pattern, excess.count));
        judged.chain(measured).collect()
    }

    pub fn anti_ai(&self, unit: Unit) -> usize {
        match unit {
            Unit::Patterns => self.patterns().len(),
            Unit::Instances => self.patterns().into_values().fold(0, usize::saturating_add),
        }
    }

    pub fn pattern_11(&self) -> usize {
        (self.reading.patterns.get(&Pattern::EXPLAINED_IMAGE)).map_or(0, Vec::len)
    }
}

displayed_as_stored!(Class, CasualReader, Discovery);
