//! What readers have found in the book as a whole, and how often each finding has been tried.
//!
//! The author's own notes are in `book::author_notes`.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit_log::{EditLog, EditOrigin};
use crate::book::Book;
use crate::error::Result;
use crate::prompt::patch;
use crate::stages::continuity::StoryBible;
use crate::text::{self, Fingerprint, Quotes};

pub const RECORD: &str = ".novel/notes.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReaderNotes {
    pub notes: Vec<ReaderNote>,
    /// How many times the archivist's findings have been taken in.
    pub intakes: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReaderNote {
    pub id: String,
    pub kind: NoteKind,
    pub problem: String,
    /// Where the book should change.
    pub places: Vec<NotePlace>,
    /// The passage that is contradicted, or that makes the promise.
    pub against: Vec<NotePlace>,
    pub tries: u32,
    pub most_tries: u32,
    /// For a contradiction, the passages in which a fresh reading last confirmed it.
    pub confirmed: Option<Fingerprint>,
    /// A fresh reading found that both passages can be true.
    pub cleared: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoteKind {
    #[default]
    Structure,
    Contradiction,
    Promise,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NotePlace {
    pub chapter: u32,
    pub quote: String,
    /// The change to make. The edits that make it have this as their reason.
    pub fix: String,
    pub reach: Reach,
}

// How much is written again. A doc comment here would become part of the readers' prompts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    #[default]
    Passage,
    Scene,
    Chapter,
}

impl ReaderNotes {
    pub fn of(book: &Book) -> Result<Arc<Self>> {
        book.record(RECORD)
    }

    pub fn find(&self, id: &str) -> Option<&ReaderNote> {
        self.notes.iter().find(|note| note.id == id)
    }

    /// Stores a note, in place of any that has its id.
    pub fn save(book: &mut Book, note: ReaderNote) -> Result<()> {
        book.amend_record(RECORD, |all: &mut Self| {
            match all.notes.iter_mut().find(|old| old.id == note.id) {
                Some(old) => *old = note,
                None => all.notes.push(note),
            }
        })
    }
}

impl ReaderNote {
    pub fn new(kind: NoteKind, problem: String, places: Vec<NotePlace>, most_tries: u32) -> Self {
        let quotes: String = places.iter().map(|place| &*place.quote).collect();
        Self {
            id: Fingerprint::of(&format!("{problem} {quotes}")).short(),
            kind,
            problem,
            places,
            most_tries,
            ..Self::default()
        }
    }

    /// Whether its edits are for a fresh reading to check, and not for a judge of taste. A promise
    /// is first paid, which is a matter of taste; failing that, it is withdrawn.
    pub fn changes_facts(&self) -> bool {
        match self.kind {
            NoteKind::Structure => false,
            NoteKind::Contradiction => true,
            NoteKind::Promise => self.tries > 1,
        }
    }
}

impl NotePlace {
    pub fn new(chapter: u32, quote: &str, fix: impl AsRef<str>) -> Self {
        Self {
            chapter,
            quote: text::one_line(quote),
            fix: text::one_line(fix.as_ref()),
            reach: Reach::Passage,
        }
    }

    /// The new words of each edit that was made for this place, and kept.
    pub fn changes(&self, book: &Book) -> Result<Vec<String>> {
        let log = EditLog::of(book, self.chapter)?;
        let revisions = log.revisions.iter();
        Ok(revisions
            .filter(|revision| revision.origin == EditOrigin::BackEdit && !self.fix.is_empty())
            .flat_map(|revision| &revision.edits)
            .filter(|edit| edit.fate.is_kept() && edit.reason.contains(&self.fix))
            .map(|edit| edit.after.clone())
            .collect())
    }

    /// Its paragraphs as they now stand, or the whole chapter if they cannot be found.
    pub fn passage(&self, book: &Book) -> Result<String> {
        let draft = book.draft(self.chapter)?;
        let (prose, changes) = (text::without_notes(&draft.source), self.changes(book)?);
        let found = paragraphs_with(&prose, changes.iter().chain([&self.quote]));
        let shown = if found.is_empty() { &*prose } else { &*found };
        Ok(format!("[Chapter {}]\n{}\n\n", self.chapter, shown.trim()))
    }
}

/// The paragraphs that hold any of these quotes, in the order of the text.
pub fn paragraphs_with<'q>(prose: &str, quotes: impl Iterator<Item = &'q String>) -> String {
    let text = Quotes::new(prose);
    let spans = quotes.flat_map(|quote| text.find_all(quote));
    let around = spans.map(|span| patch::paragraphs_around(prose, &span));
    let around = BTreeSet::from_iter(around.map(|span| (span.start, span.end)));
    Vec::from_iter(around.into_iter().map(|(start, end)| &prose[start..end])).join("\n\n[…]\n\n")
}

/// A line for each of the other chapters. It says nothing of this one, so it cannot tell a judge
/// which of two versions is the older.
pub fn other_chapters(book: &Book, chapter: u32) -> Result<String> {
    let bible = StoryBible::whole(book)?;
    let others = bible.chapters().filter(|(number, _)| *number != chapter);
    Ok(others
        .map(|(number, record)| {
            let is_near = number.abs_diff(chapter) <= 3;
            let told = if is_near {
                &record.summary
            } else {
                &record.gist
            };
            format!("Chapter {number}: {}\n", text::one_line(told))
        })
        .collect())
}
