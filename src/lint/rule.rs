//! What a rule is: how it finds its hits, how many it allows, and what it says about them.

use serde::{Deserialize, Serialize};

use super::book::BookShape;
use super::document::Token;
use super::expression::Expression;
use super::habits::Check;
use super::lexicon::class;
use super::shapes::Shape;

#[derive(Serialize)]
pub struct Rule {
    #[serde(rename = "rule_id")]
    pub id: String,
    pub pack: String,
    /// The pattern as written, or a line that says what a built-in rule looks for.
    pub phrase: String,
    pub level: Level,
    pub scope: Scope,
    #[serde(flatten)]
    pub allowance: Allowance,
    /// What one hit adds to the score.
    pub weight: f64,
    pub why: String,
    pub instead: String,
    pub matches: Vec<String>,
    pub ignores: Vec<String>,
    #[serde(skip)]
    pub finder: Finder,
    /// Whether the weight comes from the calibration, and not from the pack.
    #[serde(skip)]
    pub is_calibrated: bool,
    /// The gate's pattern that its hits count towards.
    #[serde(skip)]
    pub gate: Option<u8>,
    /// Only the first use of the same words is a hit, so editing that one place mends nothing.
    #[serde(skip)]
    pub once: bool,
}

impl Rule {
    pub(super) fn finds_pet_phrases(&self) -> bool {
        matches!(self.finder, Finder::Book(BookShape::PetPhrase))
    }

    pub(super) fn finds_habits(&self) -> bool {
        matches!(self.finder, Finder::Habit(_))
    }

    /// One of the built-in `offenders` that are counted by chapter.
    pub(super) fn is_cliche(&self) -> bool {
        self.is_calibrated && self.pack == "offenders" && self.allowance.basis == Basis::Chapter
    }

    /// Its allowance if it can fail a scan, and otherwise its weight.
    pub fn effect(&self) -> String {
        match self.level {
            Level::Error => self.allowance.to_string(),
            Level::Advice if self.weight > 0.0 => format!("weight {}", self.weight),
            Level::Advice => "advice".to_owned(),
        }
    }
}

pub enum Finder {
    /// Its patterns are in the index of its pack.
    Phrases,
    Expression(Box<Expression>),
    Shape(Shape),
    Book(BookShape),
    Habit(Check),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Fails the scan when it is over its allowance.
    #[default]
    Error,
    /// Never fails the scan, except by adding to the score.
    Advice,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    #[default]
    All,
    Narration,
    Dialogue,
    /// The last lines of a scene's narration.
    Ending,
}

impl Scope {
    /// Whether a hit that starts at `token` counts.
    pub fn admits(self, token: &Token) -> bool {
        match self {
            Self::All => true,
            Self::Narration => !token.is(class::SPEECH),
            Self::Dialogue => token.is(class::SPEECH),
            Self::Ending => token.is(class::ENDING) && !token.is(class::SPEECH),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Manuscript,
    Chapter,
    PerPage,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Allowance {
    pub threshold: usize,
    pub basis: Basis,
    /// Used by [`Basis::PerPage`] alone.
    #[serde(skip)]
    pub page_words: usize,
}

impl Allowance {
    /// Hits a page, where the basis is pages.
    pub fn density(&self, hits: usize, words: usize) -> Option<f64> {
        let density = (hits * self.page_words) as f64 / words.max(1) as f64;
        (self.basis == Basis::PerPage).then_some(density)
    }

    /// How many hits a text of this length may hold.
    pub fn hits_in(&self, words: usize) -> usize {
        match self.basis {
            Basis::PerPage => self.threshold.saturating_mul(words) / self.page_words,
            Basis::Manuscript | Basis::Chapter => self.threshold,
        }
    }
}

impl std::fmt::Display for Allowance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.threshold, self.basis) {
            (0, _) => write!(f, "none allowed"),
            (hits, Basis::Manuscript) => write!(f, "{hits} allowed in all"),
            (hits, Basis::Chapter) => write!(f, "{hits} allowed a chapter"),
            (hits, Basis::PerPage) => write!(f, "{hits} allowed in {} words", self.page_words),
        }
    }
}
