//! The ways that a book may go.

/// A count of steps is the mean for one chapter, unless it says otherwise.
pub struct Scenario {
    pub tokens_a_word: f64,
    pub scene_words: f64,
    /// The size of the plans, facts and summaries in a prompt, against the usual.
    pub material: f64,
    /// The size of a plan, a critique or a set of edits, against the usual.
    pub replies: f64,
    /// The share of the frozen block that is read from the provider's cache.
    pub cache_hits: f64,
    /// The share of the work on the chapter in hand that is still to come.
    pub left_in_hand: f64,
    /// The share of outlines and passing chapters whose reader finds something to mend.
    pub notes_acted_on: f64,
    /// The critic's passes after the first.
    pub critic_edits: f64,
    pub gate_revisions: f64,
    /// The same for an imported chapter, which was not written with the gate in mind.
    pub imported_revisions: f64,
    /// The share of the gate's revisions that plan and write the chapter again.
    pub rewrites: f64,
    /// Edits for length and for the linter.
    pub line_edits: f64,
    /// Edits for later readers, after which the chapter is judged and archived again.
    pub back_edits: f64,
    /// For the whole book.
    pub qa_rounds: f64,
    /// Calls made for each reply that is accepted.
    pub tries: f64,
}

/// Every reader is satisfied at once, and says so briefly.
pub const SMOOTH: Scenario = Scenario {
    tokens_a_word: 1.35,
    scene_words: 2_000.0,
    material: 0.6,
    replies: 0.5,
    cache_hits: 0.5,
    left_in_hand: 0.0,
    notes_acted_on: 0.0,
    critic_edits: 0.0,
    gate_revisions: 0.0,
    imported_revisions: 0.0,
    rewrites: 0.0,
    line_edits: 0.0,
    back_edits: 0.0,
    qa_rounds: 1.0,
    tries: 1.0,
};

pub const USUAL: Scenario = Scenario {
    tokens_a_word: 1.48,
    scene_words: 1_500.0,
    material: 1.0,
    replies: 1.0,
    cache_hits: 0.25,
    left_in_hand: 0.5,
    notes_acted_on: 0.8,
    critic_edits: 0.15,
    gate_revisions: 0.1,
    imported_revisions: 1.0,
    rewrites: 0.15,
    line_edits: 0.1,
    back_edits: 0.15,
    qa_rounds: 1.0,
    tries: 1.0,
};

/// About half the chapters need revising. This is not the worst that the budgets allow.
pub const ROUGH: Scenario = Scenario {
    tokens_a_word: 1.7,
    scene_words: 1_200.0,
    material: 1.2,
    replies: 1.2,
    cache_hits: 0.0,
    left_in_hand: 1.0,
    notes_acted_on: 1.0,
    critic_edits: 0.6,
    gate_revisions: 0.5,
    imported_revisions: 2.0,
    rewrites: 0.3,
    line_edits: 0.4,
    back_edits: 0.4,
    qa_rounds: 1.3,
    tries: 1.05,
};
