//! `state.toml` as types. Counters are signed, so that a wrong one can be read and repaired.

mod chapter;
mod file;
mod phase;
mod rewrite;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::chapter::any_as_text;
pub use self::chapter::{Chapter, ChapterId};
pub use self::file::StateFile;
pub use self::phase::{Knitting, Phase};
use crate::error::{Error, ErrorKind, Result};

pub const MAX_CHAPTERS: usize = 2000;
/// Far beyond any book, and small enough that sums and percentages of targets cannot overflow.
pub const MAX_TARGET: usize = 1_000_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub novel: Novel,
    pub phase: Phases,
    pub drafting: Drafting,
    pub gates: Gates,
    pub word_counts: WordCounts,
    /// The manifest, in order of number.
    #[serde(skip_serializing)]
    pub chapters: Vec<Chapter>,
    /// Left by an interrupted turn of the Python tool. We never write one.
    pub pending_turn: Option<PendingTurn>,
    /// Interpreted by the gate.
    #[serde(default)]
    pub quality_gate_config: toml::Table,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Novel {
    pub title: String,
    pub slug: String,
    pub target_word_count: usize,
    #[serde(deserialize_with = "any_as_text")]
    pub created_at: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phases {
    pub current: Phase,
    pub completed: Vec<Phase>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drafting {
    pub current_chapter: i64,
    pub current_scene: i64,
    pub current_beat: i64,
    pub critic: Critic,
    pub fangirl: Fangirl,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Critic {
    pub pass: i64,
    pub consecutive_clean: i64,
    pub convergence_target: i64,
    pub last_finding_counts: FindingCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FindingCounts {
    pub blocker: i64,
    pub major: i64,
    pub minor: i64,
    pub taste: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fangirl {
    pub last_chapter_passed: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gates {
    pub knitting: KnittingGates,
    pub r#final: FinalGate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnittingGates {
    pub done_30: bool,
    pub done_50: bool,
    pub done_80: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinalGate {
    pub final_pass_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WordCounts {
    pub target: usize,
    pub current: i64,
    /// Keyed by [`chapter_key`].
    pub by_chapter: BTreeMap<String, i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingTurn {
    pub operation: String,
    pub paths: Vec<String>,
}

impl State {
    /// The length that the book aims at, in words; at least 1.
    pub fn target(&self) -> usize {
        self.word_counts.target
    }

    pub fn set_target(&mut self, words: usize) {
        self.word_counts.target = words;
        self.novel.target_word_count = words;
    }

    pub fn chapter(&self, number: u32) -> Option<&Chapter> {
        let found = self
            .chapters
            .binary_search_by_key(&number, |chapter| chapter.number);
        self.chapters.get(found.ok()?)
    }

    /// Replaces the manifest, and gives an id to each chapter that has none.
    pub fn set_chapters(&mut self, chapters: Vec<Chapter>) {
        self.chapters = chapters;
        chapter::assign_ids(&mut self.chapters);
    }

    /// The manifest's numbers, in order. It borrows nothing, so the book can change meanwhile.
    pub fn numbers(&self) -> std::vec::IntoIter<u32> {
        let numbers: Vec<u32> = self.chapters.iter().map(|chapter| chapter.number).collect();
        numbers.into_iter()
    }

    /// Moves to `phase`, with every earlier one completed.
    pub fn enter(&mut self, phase: Phase) {
        self.phase = Phases {
            current: phase,
            completed: phase.earlier().to_vec(),
        };
    }

    /// Moves the cursor. A new chapter starts its critic afresh.
    pub fn set_cursor(
        &mut self,
        chapter: impl Into<i64>,
        scene: impl Into<i64>,
        beat: impl Into<i64>,
    ) {
        let (drafting, chapter) = (&mut self.drafting, chapter.into());
        if drafting.current_chapter != chapter {
            drafting.critic.pass = 1;
            drafting.critic.consecutive_clean = 0;
            drafting.critic.last_finding_counts = FindingCounts::default();
        }
        drafting.current_chapter = chapter;
        drafting.current_scene = scene.into();
        drafting.current_beat = beat.into();
    }

    pub fn knitted(&self, gate: Knitting) -> bool {
        match gate {
            Knitting::At30 => self.gates.knitting.done_30,
            Knitting::At50 => self.gates.knitting.done_50,
            Knitting::At80 => self.gates.knitting.done_80,
        }
    }

    pub fn set_knitted(&mut self, gate: Knitting, passed: bool) {
        match gate {
            Knitting::At30 => self.gates.knitting.done_30 = passed,
            Knitting::At50 => self.gates.knitting.done_50 = passed,
            Knitting::At80 => self.gates.knitting.done_80 = passed,
        }
    }

    pub fn final_pass_complete(&self) -> bool {
        self.gates.r#final.final_pass_complete
    }
}

impl Drafting {
    /// Why the cursor is invalid in a book of so many chapters, if it is.
    pub fn cursor_fault(&self, chapters: usize) -> Option<String> {
        let (chapter, scene, beat) = (self.current_chapter, self.current_scene, self.current_beat);
        if chapter.min(scene).min(beat) < 0 {
            Some("the cursor is negative".to_owned())
        } else if chapter > chapters as i64 {
            Some(format!(
                "the cursor is on chapter {chapter}, and the book has {chapters}"
            ))
        } else {
            let has_no_chapter = chapter == 0 && scene.max(beat) > 0;
            has_no_chapter.then(|| "the cursor has a scene or a beat, but no chapter".to_owned())
        }
    }
}

impl WordCounts {
    /// How many chapters have words recorded.
    pub fn drafted(&self) -> i64 {
        self.by_chapter.values().filter(|words| **words > 0).count() as i64
    }

    pub fn sum(&self) -> i64 {
        self.by_chapter
            .values()
            .fold(0, |sum, words| sum.saturating_add(*words))
    }

    pub fn record(&mut self, chapter: u32, words: usize) {
        self.by_chapter.insert(chapter_key(chapter), words as i64);
        self.current = self.sum();
    }
}

/// A chapter's number as it appears in `by_chapter` and in the name of its folder.
pub fn chapter_key(number: u32) -> String {
    format!("{number:02}")
}

pub fn check_chapter_count(count: usize) -> Result<()> {
    if count <= MAX_CHAPTERS {
        return Ok(());
    }
    let message = format!("{count} chapters is over the limit of {MAX_CHAPTERS} chapters");
    Err(Error::new(
        ErrorKind::Limit,
        message,
        "Merge chapters, or split the book into volumes.",
    ))
}

/// A target as the user gave it, if it is one that a book can have.
pub fn checked_target(words: impl TryInto<usize>) -> Result<usize> {
    let target = words
        .try_into()
        .ok()
        .filter(|words| (1..=MAX_TARGET).contains(words));
    target.ok_or_else(|| {
        let message = format!("a target must be from 1 to {MAX_TARGET} words");
        Error::refused(
            message,
            "Give a length in that range; a typical novel has 80000 words.",
        )
    })
}
