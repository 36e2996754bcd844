//! A chapter's record of every edit that a model proposed, and what became of each.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::book::{Book, layout};
use crate::error::Result;
use crate::text::{Fingerprint, listed};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EditLog {
    /// Oldest first. Only the last can be pending.
    pub revisions: Vec<Revision>,
}

/// One reply of an editor.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Revision {
    pub origin: EditOrigin,
    pub date: String,
    /// The hash of the source, notes and all, that the edits were placed in.
    pub base: Fingerprint,
    /// Its one edit replaces the whole chapter.
    pub whole: bool,
    pub edits: Vec<EditRecord>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EditOrigin {
    Critic,
    #[default]
    Gate,
    Lint,
    BackEdit,
    /// The evaluator's fixes to a chapter that passed.
    Polish,
    Length,
    Qa,
    /// A person asked for the chapter to be written again.
    Rewrite,
    /// A person asked for these edits.
    Request,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EditRecord {
    pub reason: String,
    pub before: String,
    pub after: String,
    /// The byte at which `before` starts.
    pub at: usize,
    pub fate: EditOutcome,
    /// The judge's answer in each order.
    pub votes: [Option<JudgeVote>; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EditOutcome {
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
pub struct JudgeVote {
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
pub struct EditCounts {
    pub won: usize,
    pub split: usize,
    pub lost: usize,
    pub exempt: usize,
    pub refused: usize,
}

displayed_as_stored!(EditOrigin, EditOutcome);

impl EditLog {
    const FILE: &str = "revisions.json";

    pub fn of(book: &Book, chapter: u32) -> Result<Arc<Self>> {
        book.record(&layout::chapter_record(chapter, Self::FILE))
    }

    /// Changes a chapter's log, and stages the result.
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
            let is_placed = |edit: &&mut EditRecord| edit.fate != EditOutcome::Refused;
            for edit in revision.edits.iter_mut().filter(is_placed) {
                edit.fate = EditOutcome::Lapsed;
            }
        }
    }

    /// Revisions are numbered from 1.
    pub fn numbered(&self, number: Option<usize>) -> Option<&Revision> {
        self.revisions.get(number?.checked_sub(1)?)
    }
}

impl Revision {
    pub fn new(origin: EditOrigin, edits: Vec<EditRecord>) -> Self {
        Self {
            origin,
            edits,
            ..Self::default()
        }
    }

    pub fn is_pending(&self) -> bool {
        self.edits
            .iter()
            .any(|edit| edit.fate == EditOutcome::Pending)
    }

    pub fn awaits_vote(&self) -> bool {
        let mut pending = self
            .edits
            .iter()
            .filter(|it| it.fate == EditOutcome::Pending);
        pending.any(|edit| edit.votes.iter().any(Option::is_none))
    }

    /// Gives each compared edit its outcome, once every vote is in.
    pub fn count_votes(&mut self) {
        let is_compared = |edit: &EditRecord| edit.fate == EditOutcome::Pending;
        if self.awaits_vote() {
            return;
        }
        for edit in self.edits.iter_mut().filter(|edit| is_compared(edit)) {
            let both = |side| edit.votes.iter().flatten().all(|vote| vote.prefers == side);
            edit.fate = match (both(Preference::New), both(Preference::Old)) {
                (true, _) => EditOutcome::Won,
                (_, true) => EditOutcome::Lost,
                _ => EditOutcome::Split,
            };
        }
        if matches!(self.origin, EditOrigin::Polish | EditOrigin::BackEdit) {
            self.drop_partial_fixes();
        }
    }

    /// One fix may take several edits, as moving a sentence does. They stand or fall together.
    fn drop_partial_fixes(&mut self) {
        let lost = self.edits.iter().filter(|it| it.fate == EditOutcome::Lost);
        let lost = Vec::from_iter(lost.map(|edit| edit.reason.clone()));
        for edit in &mut self.edits {
            if edit.fate.is_kept() && !edit.reason.is_empty() && lost.contains(&edit.reason) {
                edit.fate = EditOutcome::Lost;
            }
        }
    }
}

impl EditOutcome {
    /// The outcome of an edit that has just been placed.
    pub fn at_first(compared: bool) -> Self {
        if compared {
            Self::Pending
        } else {
            Self::Exempt
        }
    }

    pub fn is_kept(self) -> bool {
        matches!(self, Self::Won | Self::Split | Self::Exempt)
    }
}

impl EditCounts {
    pub fn of<'r>(revisions: impl IntoIterator<Item = &'r Revision>) -> Self {
        let mut tally = Self::default();
        for edit in revisions.into_iter().flat_map(|revision| &revision.edits) {
            match edit.fate {
                EditOutcome::Won => tally.won += 1,
                EditOutcome::Split => tally.split += 1,
                EditOutcome::Lost => tally.lost += 1,
                EditOutcome::Exempt => tally.exempt += 1,
                EditOutcome::Refused => tally.refused += 1,
                EditOutcome::Pending | EditOutcome::Lapsed => {}
            }
        }
        tally
    }
}

impl fmt::Display for EditCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::default() {
            return f.write_str("unchanged");
        }
        let counts = [self.won, self.split, self.lost, self.exempt, self.refused];
        let names = ["won", "split", "lost", "exempt", "refused"];
        let found = counts.iter().zip(names).filter(|(count, _)| **count > 0);
        f.write_str(&listed(found.map(|(n, name)| format!("{n} {name}"))))
    }
}
