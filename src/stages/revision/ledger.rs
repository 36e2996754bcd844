//! A chapter's record of every edit that a model proposed, and what became of each.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::book::{Book, layout};
use crate::error::Result;
use crate::text::Fingerprint;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// Oldest first. Only the last can be pending.
    pub revisions: Vec<Revision>,
}

/// One reply of an editor.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Revision {
    pub origin: Origin,
    pub date: String,
    /// The hash of the source, notes and all, that the edits were placed in.
    pub base: Fingerprint,
    /// Its one edit replaces the whole chapter.
    pub whole: bool,
    pub edits: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Critic,
    #[default]
    Gate,
    Lint,
    BackEdit,
    Length,
    Qa,
    /// A person asked for the chapter to be written again.
    Rewrite,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub reason: String,
    pub before: String,
    pub after: String,
    /// The byte at which `before` starts.
    pub at: usize,
    pub fate: Fate,
    /// The judge's answer in each order.
    pub votes: [Option<Vote>; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Pending,
    /// The new text was preferred in both orders.
    Won,
    /// Neither text was preferred in both orders, and the edit stands.
    Split,
    Lost,
    Exempt,
    #[default]
    Refused,
    /// The draft changed before the judge had answered.
    Lapsed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vote {
    pub prefers: Preference,
    #[serde(default)]
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preference {
    Old,
    New,
    Neither,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub won: usize,
    pub split: usize,
    pub lost: usize,
    pub exempt: usize,
    pub refused: usize,
}

displayed_as_stored!(Origin, Fate);

impl Ledger {
    const FILE: &str = "revisions.json";

    pub fn of(book: &Book, chapter: u32) -> Result<Arc<Self>> {
        book.record(&layout::chapter_record(chapter, Self::FILE))
    }

    /// Changes a chapter's ledger, and stages the result.
    pub fn amend<T>(
        book: &mut Book,
        chapter: u32,
        change: impl FnOnce(&mut Self) -> T,
    ) -> Result<T> {
        book.amend_record(&layout::chapter_record(chapter, Self::FILE), change)
    }

    /// The revision that awaits a judge.
    pub fn pending(&self) -> Option<&Revision> {
        self.revisions.last().filter(|last| last.is_pending())
    }

    /// Gives up the pending revision, if there is one. None of its edits was ever applied.
    pub fn lapse(&mut self) {
        if let Some(revision) = self.revisions.last_mut().filter(|last| last.is_pending()) {
            let placed = revision
                .edits
                .iter_mut()
                .filter(|edit| edit.fate != Fate::Refused);
            placed.for_each(|edit| edit.fate = Fate::Lapsed);
        }
    }

    /// Revisions are numbered from 1.
    pub fn numbered(&self, number: Option<usize>) -> Option<&Revision> {
        self.revisions.get(number?.checked_sub(1)?)
    }
}

impl Revision {
    pub fn is_pending(&self) -> bool {
        self.edits.iter().any(|edit| edit.fate == Fate::Pending)
    }

    /// Gives each compared edit its fate, once every vote is in.
    pub fn count_votes(&mut self) {
        let is_compared = |edit: &Entry| edit.fate == Fate::Pending;
        let awaits_vote =
            |edit: &Entry| is_compared(edit) && edit.votes.iter().any(Option::is_none);
        if self.edits.iter().any(awaits_vote) {
            return;
        }
        for edit in self.edits.iter_mut().filter(|edit| is_compared(edit)) {
            let both = |side| edit.votes.iter().flatten().all(|vote| vote.prefers == side);
            edit.fate = match (both(Preference::New), both(Preference::Old)) {
                (true, _) => Fate::Won,
                (_, true) => Fate::Lost,
                _ => Fate::Split,
            };
        }
    }
}

impl Fate {
    pub fn is_kept(self) -> bool {
        matches!(self, Self::Won | Self::Split | Self::Exempt)
    }
}

impl Tally {
    pub fn of<'r>(revisions: impl IntoIterator<Item = &'r Revision>) -> Self {
        let mut tally = Self::default();
        for edit in revisions.into_iter().flat_map(|revision| &revision.edits) {
            match edit.fate {
                Fate::Won => tally.won += 1,
                Fate::Split => tally.split += 1,
                Fate::Lost => tally.lost += 1,
                Fate::Exempt => tally.exempt += 1,
                Fate::Refused => tally.refused += 1,
                Fate::Pending | Fate::Lapsed => {}
            }
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            won,
            split,
            lost,
            exempt,
            refused,
        } = *self;
        let counts = [
            (won, "won"),
            (split, "split"),
            (lost, "lost"),
            (exempt, "exempt"),
            (refused, "refused"),
        ];
        let parts: Vec<String> = (counts.iter().filter(|(count, _)| *count > 0))
            .map(|(count, fate)| format!("{count} {fate}"))
            .collect();
        f.write_str(&if parts.is_empty() {
            "unchanged".to_owned()
        } else {
            parts.join(", ")
        })
    }
}
