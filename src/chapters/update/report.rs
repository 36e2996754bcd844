//! What an update did to each chapter, and to the book.

use serde::Serialize;

use super::answers::Settled;
use super::edits::Edits;
use crate::book::{Book, layout};
use crate::chapters::refresh::{Changed, refresh};
use crate::command::Command;
use crate::error::Result;
use crate::text::counted;

#[derive(Debug, Default, Serialize)]
pub struct Updated {
    /// Whether anything at all was brought in.
    pub changed: bool,
    pub words: usize,
    pub words_before: usize,
    /// In their new order, and then those that have gone.
    pub chapters: Vec<ChapterUpdate>,
    /// The files of other text that changed, such as the front matter.
    pub matter: Vec<String>,
    pub suggestions: Settled,
    /// The ids of the notes made from the author's comments.
    pub notes: Vec<String>,
    /// What the author should check, as sentences.
    pub warnings: Vec<String>,
    /// Brings back the whole book as it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<Command>,
}

#[derive(Debug, Default, Serialize)]
pub struct ChapterUpdate {
    /// `None` once it has gone.
    pub number: Option<u32>,
    /// The number that it had, or that of the chapter which it was split from.
    pub was: Option<u32>,
    pub heading: String,
    pub changes: Vec<Change>,
    /// The former numbers of the chapters that it has taken in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<u32>,
    #[serde(flatten)]
    pub edits: Edits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Added,
    /// It is new, and its text is from another chapter.
    SplitOff,
    /// It has given text to a new chapter.
    Split,
    Merged,
    Moved,
    Renamed,
    Revised,
    Removed,
    /// The file has an older text of it, which was not taken.
    NewerInBook,
}

impl ChapterUpdate {
    pub(super) fn is_changed(&self) -> bool {
        self.changes.iter().any(|it| *it != Change::NewerInBook)
    }
}

impl Updated {
    /// How many chapters were changed in any way.
    pub fn chapters_changed(&self) -> usize {
        self.chapters.iter().filter(|it| it.is_changed()).count()
    }

    /// Completes the report, and brings up to date what the book derives from its drafts.
    pub(super) fn finish(&mut self, book: &mut Book, before: &Book) -> Result<()> {
        (self.words, self.words_before) = (book.words()?, before.words()?);
        for chapter in &self.chapters {
            let (Some(was), heading) = (chapter.was, &chapter.heading) else {
                continue;
            };
            if chapter.changes.contains(&Change::Removed) {
                self.warnings.push(format!(
                    "The file does not have chapter {was}, \"{heading}\", so it leaves the book. \
                     Its text stays in the history, which `{}` lists.",
                    Command::HistoryOf(layout::draft(was).into())
                ));
            }
        }
        let changed = self.chapters_changed();
        let decided = self.suggestions.accepted.len() + self.suggestions.refused.len();
        self.changed = changed + self.matter.len() + decided + self.notes.len() > 0;
        if changed + self.matter.len() == 0 {
            return Ok(());
        }
        book.log(format!(
            "Brought in the author's revision, which changed {}.",
            counted(changed as u64, "chapter")
        ));
        let mut changes = self.chapters.iter().flat_map(|it| &it.changes);
        match changes.all(|it| matches!(it, Change::Renamed | Change::NewerInBook)) {
            true => refresh(book, Changed::Names),
            false => refresh(book, Changed::Story),
        }
    }
}
