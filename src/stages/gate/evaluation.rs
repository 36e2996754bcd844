//! One blind reading of a chapter, after its quotes have been checked, and what code measured.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cvi::{Appeal, Cvi};
use super::pattern::Pattern;
use super::policy::AntiAiUnit;
use super::score::{Dimension, Score};

/// Words that are truly in the chapter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct QuotedPlace {
    pub quote: String,
    /// Counted from 1, without headings and scene breaks.
    pub paragraph: usize,
    /// Bytes of the source as it was when read; good only for ordering places and finding overlaps.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DimensionScore {
    pub name: Dimension,
    pub score: Score,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub place: QuotedPlace,
}

// In order of priority. A doc comment here would become part of the evaluator's prompt.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum IssueClass {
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
    pub class: IssueClass,
    pub dimension: Option<Dimension>,
    pub places: Vec<QuotedPlace>,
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
    pub place: QuotedPlace,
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
pub type Hits = BTreeMap<Pattern, Vec<QuotedPlace>>;

/// The evaluator's part. The default is a failure, so a damaged record never reads as a pass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BlindReading {
    pub dimensions: Vec<DimensionScore>,
    pub patterns: Hits,
    pub issues: Vec<Issue>,
    pub strengths: Vec<Strength>,
    pub fulfils_outline: bool,
    pub casual_reader: CasualReader,
    /// Where the casual reader gave up.
    pub stops_at: Option<QuotedPlace>,
    pub anchors: Vec<QuotedPlace>,
    pub discovery: Option<Discovery>,
    pub residue: Option<String>,
    pub appeal: Option<Appeal>,
    /// Findings dropped because their quote is not in the chapter.
    pub invented_quotes: usize,
}

/// The part that code counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Measures {
    pub em_dashes: usize,
    /// The sentences that hold them.
    pub dashed: Vec<QuotedPlace>,
    /// The linter's patterns that are over their allowance.
    pub excess: BTreeMap<Pattern, Excess>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Excess {
    pub count: usize,
    pub allowance: usize,
    pub places: Vec<QuotedPlace>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evaluation {
    pub reading: BlindReading,
    pub measures: Measures,
}

impl Issue {
    pub fn concerns(&self, dimension: &Dimension) -> bool {
        self.dimension.as_ref() == Some(dimension)
    }
}

impl BlindReading {
    pub fn score(&self, dimension: &Dimension) -> Option<Score> {
        self.dimension(dimension).map(|scored| scored.score)
    }

    pub fn dimension(&self, name: &Dimension) -> Option<&DimensionScore> {
        self.dimensions.iter().find(|scored| scored.name == *name)
    }

    pub fn weakest(&self) -> Option<&DimensionScore> {
        self.dimensions.iter().min_by_key(|scored| scored.score)
    }

    pub fn strongest(&self) -> Option<&DimensionScore> {
        self.dimensions
            .iter()
            .rev()
            .max_by_key(|scored| scored.score)
    }

    pub fn floor(&self) -> Score {
        self.weakest()
            .map(|scored| scored.score)
            .unwrap_or_default()
    }

    /// In tenths, so that equal means compare as equal.
    pub fn total(&self) -> u32 {
        let tenths = |scored: &DimensionScore| (scored.score.value() * 10.0).round() as u32;
        self.dimensions.iter().map(tenths).sum()
    }

    pub fn under(&self, floor: Score) -> impl Iterator<Item = &DimensionScore> {
        self.dimensions
            .iter()
            .filter(move |scored| scored.score < floor)
    }

    pub fn has_structural_issue(&self) -> bool {
        (self.issues.iter()).any(|issue| issue.class == IssueClass::Structural)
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

    /// Where a pattern occurs, whether it was judged or measured.
    pub fn places_of(&self, pattern: Pattern) -> &[QuotedPlace] {
        let measured = self.measures.excess.get(&pattern).map(|over| &over.places);
        let places = measured.or(self.reading.patterns.get(&pattern));
        places.map_or(&[], Vec::as_slice)
    }

    pub fn anti_ai(&self, unit: AntiAiUnit) -> usize {
        match unit {
            AntiAiUnit::Patterns => self.patterns().len(),
            AntiAiUnit::Instances => self.patterns().into_values().fold(0, usize::saturating_add),
        }
    }

    pub fn pattern_11(&self) -> usize {
        self.places_of(Pattern::EXPLAINED_IMAGE).len()
    }
}

displayed_as_stored!(IssueClass, CasualReader, Discovery);
