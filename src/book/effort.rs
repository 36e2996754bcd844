//! How much work a book is given, and which steps that buys.

use serde::{Deserialize, Serialize};

const SHORT_BOOK_WORDS: usize = 15_000;

/// How much work a book is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    /// Plan, write, and check the facts
    Draft,
    /// Also choose among candidates, and fix what readers find
    Standard,
    /// More candidates, every reader, and QA
    Best,
    /// The steps of release 1.0, which a book with no setting keeps
    #[default]
    Classic,
}

displayed_as_stored!(Effort);

impl Effort {
    /// Whether the genre's profile sets the gate's thresholds and the lint allowances.
    pub(crate) fn judges_by_genre(self) -> bool {
        self != Self::Classic
    }

    /// Whether the gate allows for an evaluator's noise before the book has measured it.
    pub(crate) fn allows_for_noise(self) -> bool {
        self != Self::Classic
    }

    /// Whether the writer reads the story so far, and writes a short chapter in one task.
    pub(crate) fn writes_from_whole_text(self) -> bool {
        self != Self::Classic
    }

    /// How many times a key scene is written.
    pub(crate) fn scene_candidates(self) -> usize {
        match self {
            Self::Draft | Self::Classic => 1,
            Self::Standard => 2,
            Self::Best => 3,
        }
    }

    /// Whether the midpoint and the climax are key scenes, as well as the opening and the ending.
    pub(crate) fn chooses_inner_scenes(self) -> bool {
        self == Self::Best
    }

    /// How many concepts a judge chooses the story from; 0 if the first idea is taken.
    pub(crate) fn concepts(self) -> usize {
        match self {
            Self::Draft | Self::Classic => 0,
            Self::Standard => 5,
            Self::Best => 7,
        }
    }

    /// The most times that the outline is criticised and revised.
    pub(crate) fn outline_reviews(self) -> usize {
        match self {
            Self::Draft | Self::Classic => 0,
            Self::Standard => 1,
            Self::Best => 2,
        }
    }

    /// Whether several plans of a book this long may share a reply.
    pub(crate) fn merges_plans(self, words: usize) -> bool {
        match self {
            Self::Classic => false,
            Self::Draft => true,
            Self::Standard | Self::Best => words <= SHORT_BOOK_WORDS,
        }
    }

    /// Whether the cast shares its reply with the background too.
    pub(crate) fn plans_in_fewest_calls(self) -> bool {
        self == Self::Draft
    }

    pub(crate) fn has_gate(self) -> bool {
        self != Self::Draft
    }

    /// Whether the final pass ends with QA. `novel qa` runs it at any effort.
    pub(crate) fn has_qa(self) -> bool {
        matches!(self, Self::Best | Self::Classic)
    }

    /// The most tokens of premise, voice, cast and world that a writer of a book this long is
    /// given. They are paid for in every call, so a vast window does not make them vast.
    pub(crate) fn frozen_tokens(self, words: usize) -> usize {
        match (self, words) {
            (Self::Draft, ..=SHORT_BOOK_WORDS) => 2_000,
            (Self::Draft, _) | (Self::Standard, ..=SHORT_BOOK_WORDS) => 3_000,
            (Self::Standard, _) => 5_000,
            (Self::Best | Self::Classic, _) => 10_000,
        }
    }

    /// Whether a judge is given the plans in brief, and not all that the writer had.
    pub(crate) fn briefs_judges_shortly(self) -> bool {
        matches!(self, Self::Draft | Self::Standard)
    }

    /// Whether a short book has fewer chapters, each with room for whole scenes.
    pub(crate) fn has_long_chapters(self) -> bool {
        self != Self::Classic
    }

    /// The critic and the fangirl, as well as the gate's evaluator and the archivist.
    pub(crate) fn has_every_reader(self) -> bool {
        matches!(self, Self::Best | Self::Classic)
    }

    /// Contradictions are mended, and one that remains fails `done --strict`.
    pub(crate) fn fixes_facts(self) -> bool {
        self != Self::Classic
    }

    /// Notes on structure, unpaid promises and a passing chapter's issues are acted on too.
    pub(crate) fn fixes_notes(self) -> bool {
        matches!(self, Self::Standard | Self::Best)
    }

    /// Whether the knitting circle meets on a book of this many words.
    pub(crate) fn knits(self, words: usize) -> bool {
        self == Self::Classic || words > SHORT_BOOK_WORDS
    }

    /// The finished book has a last critic, and its ending is checked.
    pub(crate) fn reads_whole_book(self) -> bool {
        self != Self::Draft
    }

    pub(crate) fn last_critic_checks_ending(self) -> bool {
        self == Self::Standard
    }
}
