//! The phases of a book, and the three knitting gates.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Phase {
    Premise,
    Treatment,
    Characters,
    ConflictAnalysis,
    Setting,
    ReaderFit,
    Stc,
    ChapterPlanning,
    Drafting,
    FinalPass,
    Done,
}

impl Phase {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The name that people are shown.
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::ConflictAnalysis => "conflicts",
            Self::ReaderFit => "readership",
            Self::Stc => "beat sheet",
            Self::ChapterPlanning => "outline",
            Self::FinalPass => "final pass",
            plain => plain.name(),
        }
    }

    pub fn next(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }

    /// The phases before this one, in order.
    pub fn earlier(self) -> &'static [Self] {
        &Self::ALL[..self as usize]
    }
}

/// A share of the target length at which the knitting circle reads the book.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Knitting {
    #[serde(rename = "knitting-30")]
    At30,
    #[serde(rename = "knitting-50")]
    At50,
    #[serde(rename = "knitting-80")]
    At80,
}

impl Knitting {
    pub const ALL: [Self; 3] = [Self::At30, Self::At50, Self::At80];

    pub fn percent(self) -> usize {
        match self {
            Self::At30 => 30,
            Self::At50 => 50,
            Self::At80 => 80,
        }
    }

    /// The fewest words that reach this gate in a book of `target` words.
    pub fn threshold(self, target: usize) -> usize {
        (target as u128 * self.percent() as u128).div_ceil(100) as usize
    }
}

displayed_as_stored!(Phase, Knitting);
