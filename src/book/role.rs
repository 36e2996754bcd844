//! The parts that models play.

use serde::{Deserialize, Serialize};

/// Who a task is for. Each role may have its own model.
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
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// Plans the book and each chapter.
    Architect,
    /// Drafts the prose.
    Writer,
    /// Changes prose, by patches.
    Editor,
    /// Finds what is wrong with a chapter or the book.
    Critic,
    /// Scores a chapter for the quality gate.
    Evaluator,
    /// Compares texts blind.
    Judge,
    /// Reads as a devoted fan, and says what she now expects.
    Fangirl,
    /// Reads the book so far for its structure.
    KnittingCircle,
    /// Records facts and promises.
    Archivist,
    /// Votes on whether the finished work is alive.
    Skeptic,
}

displayed_as_stored!(Role);

impl Role {
    pub(crate) fn all() -> impl ExactSizeIterator<Item = Self> {
        <Self as strum::VariantArray>::VARIANTS.iter().copied()
    }
}
