//! What the author has asked of the book, and how far each request has come.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Book;
use crate::error::Result;

/// Every chapter in it is under a key named `chapter`, so that it follows a move.
pub const RECORD: &str = ".novel/author-notes.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AuthorNotes {
    /// Oldest first.
    pub notes: Vec<AuthorNote>,
    /// How many there have ever been, so that no id is used twice.
    pub given: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AuthorNote {
    pub id: String,
    pub text: String,
    pub chapter: Option<u32>,
    /// The words of that chapter which it is on; empty for the whole chapter.
    pub quote: String,
    /// What the author sent back with it, at an approval.
    pub redo: Option<Milestone>,
    pub withdrawn: bool,
    pub triage: Triage,
    /// What the triage took it to mean.
    pub reading: String,
    /// What it asks of all later prose.
    pub rule: Option<String>,
    /// The author has agreed that written chapters change.
    pub approved: bool,
    pub pages: Vec<PageChange>,
    pub chapters: Vec<ChapterChange>,
}

/// A piece of work that the author may ask to approve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Milestone {
    Premise,
    Outline,
    Chapter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Triage {
    #[default]
    Due,
    /// It was read before there were chapters, and is read again once they are outlined.
    AwaitsOutline,
    Done,
}

/// A change to a page of the plans, such as the treatment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PageChange {
    pub path: String,
    pub change: String,
    pub done: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChapterChange {
    pub chapter: u32,
    /// Empty where the note, or its rule, says it all.
    pub change: String,
    pub status: ChangeStatus,
    /// How many readings have found that it was not made.
    pub misses: u32,
    /// What the last reading found, or why no change could be made.
    pub finding: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeStatus {
    /// The chapter is unwritten, and its entry in the outline is to change.
    ToPlan,
    ToEdit,
    ToRewrite,
    /// A reading is due once the chapter is finished.
    #[default]
    ToCheck,
    Honoured,
    /// Its edits were left for the author, as suggestions.
    Suggested,
    /// It has had its tries, and waits for the author.
    Missed,
    /// The chapter was written before the rule, or the author has let a miss stand.
    Excused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NoteState {
    Waiting,
    Applied,
    Standing,
    Withdrawn,
}

displayed_as_stored!(Milestone, NoteState);

impl AuthorNotes {
    pub fn of(book: &Book) -> Result<Arc<Self>> {
        book.record(RECORD)
    }

    /// Those that have not been withdrawn.
    pub fn live(&self) -> impl Iterator<Item = &AuthorNote> {
        self.notes.iter().filter(|note| !note.withdrawn)
    }

    pub fn find(&self, id: &str) -> Option<&AuthorNote> {
        self.notes.iter().find(|note| note.id == id)
    }

    pub fn amend(book: &mut Book, id: &str, change: impl FnOnce(&mut AuthorNote)) -> Result<()> {
        book.amend_record(RECORD, |all: &mut Self| {
            if let Some(note) = all.notes.iter_mut().find(|note| note.id == id) {
                change(note);
            }
        })
    }
}

impl AuthorNote {
    pub fn state(&self) -> NoteState {
        let is_missed = !self.chapters_in(&[ChangeStatus::Missed]).is_empty();
        match &self.rule {
            _ if self.withdrawn => NoteState::Withdrawn,
            _ if self.is_under_way() || is_missed => NoteState::Waiting,
            Some(_) => NoteState::Standing,
            None => NoteState::Applied,
        }
    }

    /// Whether it has yet to be read, or has changes that have yet to be made.
    pub fn is_under_way(&self) -> bool {
        use ChangeStatus::{ToEdit, ToPlan, ToRewrite};
        !self.withdrawn
            && (self.triage != Triage::Done
                || self.pages.iter().any(|page| !page.done)
                || !self.chapters_in(&[ToPlan, ToEdit, ToRewrite]).is_empty())
    }

    /// The chapters whose change has one of these statuses, in order.
    pub fn chapters_in(&self, statuses: &[ChangeStatus]) -> Vec<u32> {
        let found = (self.chapters.iter()).filter(|it| statuses.contains(&it.status));
        let chapters = std::collections::BTreeSet::from_iter(found.map(|it| it.chapter));
        Vec::from_iter(chapters)
    }

    /// What it asks of one chapter, on one line, for a prompt.
    pub fn request(&self, change: &ChapterChange) -> String {
        let mut line = format!("The author writes: “{}”", self.text);
        if self.chapter == Some(change.chapter) && !self.quote.is_empty() {
            line += &format!(" That is on the words “{}”.", self.quote);
        }
        if !change.change.is_empty() {
            line += &format!(" For this chapter: {}", change.change);
        }
        if let Some(rule) = &self.rule {
            line += &format!(" For every chapter: {rule}");
        }
        line
    }

    /// Changes what is recorded for a chapter. Two that were merged leave it two entries.
    pub fn amend_chapter(&mut self, chapter: u32, change: impl Fn(&mut ChapterChange)) {
        if self.chapters.iter().all(|it| it.chapter != chapter) {
            self.chapters.push(ChapterChange {
                chapter,
                ..ChapterChange::default()
            });
        }
        let own = self.chapters.iter_mut().filter(|it| it.chapter == chapter);
        own.for_each(change);
    }
}
