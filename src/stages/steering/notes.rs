//! Records the author's notes. Nothing here needs a model.

use super::directions::{self, Direction};
use crate::book::annotation::{Annotation, Annotator, Severity};
use crate::book::author_notes::{self, AuthorNote, AuthorNotes, Milestone, NoteState, Triage};
use crate::book::{Book, Unmet};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::stages::gate::History;
use crate::text;

/// In characters. A note goes whole into every prompt that acts on it.
pub const LONGEST_NOTE: usize = 4_000;
const LONGEST_QUOTE: usize = 400;

/// Records a note, on some words of a chapter if `place` gives any, and returns its id. The same
/// note twice is one note, even after it has been applied or withdrawn.
pub fn add(book: &mut Book, text: &str, place: Option<(u32, &str)>) -> Result<String> {
    match known(book, &checked(book, text, place)?)? {
        Some(old) => Ok(old.id),
        None => give(book, text, place),
    }
}

/// Like [`add`], except that a note which has run its course is taken up afresh.
pub fn give(book: &mut Book, text: &str, place: Option<(u32, &str)>) -> Result<String> {
    let note = checked(book, text, place)?;
    if let Some(old) = known(book, &note)?.filter(AuthorNote::is_under_way) {
        return Ok(old.id);
    }
    directions::record(book, Direction::giving(&note))?;
    store(book, note)
}

/// The notes that no task has read. A reply that was already asked for may go ahead of them.
pub struct Unread(Vec<AuthorNote>);

impl Unread {
    pub fn of(book: &Book) -> Result<Option<Self>> {
        let all = AuthorNotes::of(book)?;
        let unread = (all.live()).filter(|note| note.triage == Triage::Due && note.redo.is_none());
        Ok(Some(Self(unread.cloned().collect())).filter(|unread| !unread.0.is_empty()))
    }

    /// The book as the planner saw it before they were given.
    pub fn set_aside(&self, book: &Book) -> Result<Book> {
        let mut earlier = book.clone();
        self.mark(&mut earlier, true).map(|()| earlier)
    }

    /// Undoes [`Self::set_aside`]. They count as given now, so that a replay keeps this order.
    pub fn put_back(&self, book: &mut Book) -> Result<()> {
        self.mark(book, false)?;
        directions::postpone(book, &self.0)
    }

    fn mark(&self, book: &mut Book, withdrawn: bool) -> Result<()> {
        let mut ids = self.0.iter().map(|note| &note.id);
        ids.try_for_each(|id| AuthorNotes::amend(book, id, |note| note.withdrawn = withdrawn))
    }
}

/// The note with which the author sends a piece of work back.
pub(super) fn redo(
    book: &mut Book,
    text: &str,
    milestone: Milestone,
    chapter: Option<u32>,
) -> Result<String> {
    let mut note = checked(book, text, chapter.map(|chapter| (chapter, "")))?;
    note.redo = Some(milestone);
    store(book, note)
}

/// Stores a note as the newest, under the id of the same note if there was one.
fn store(book: &mut Book, mut note: AuthorNote) -> Result<String> {
    let old = known(book, &note)?.map(|old| old.id);
    book.amend_record(author_notes::RECORD, |all: &mut AuthorNotes| {
        note.id = old.unwrap_or_else(|| {
            all.given = all.given.saturating_add(1);
            format!("note-{}", all.given)
        });
        all.notes.retain(|other| other.id != note.id);
        all.notes.push(note.clone());
    })?;
    book.log(format!("The author's {}: {}", note.id, note.text));
    Ok(note.id)
}

/// Stops all work on a note, and lifts its rule. What it has already changed stays changed.
pub fn withdraw(book: &mut Book, id: &str) -> Result<String> {
    let note = named(book, id)?;
    if note.withdrawn {
        return Ok(note.id);
    }
    for change in &note.chapters {
        let history = History::of(book, change.chapter)?;
        let mut rewrite = history.rewrite.iter();
        if rewrite.any(|it| it.brief == note.request(change)) {
            History::amend(book, change.chapter, |history| history.rewrite = None)?;
        }
    }
    AuthorNotes::amend(book, &note.id, |note| note.withdrawn = true)?;
    book.log(format!("The author withdrew {}.", note.id));
    let id = note.id.clone();
    directions::record(book, Direction::Withdraw { id })?;
    Ok(note.id)
}

/// `3` will do for `note-3`.
fn named(book: &Book, id: &str) -> Result<AuthorNote> {
    let all = AuthorNotes::of(book)?;
    let found = (all.find(id)).or_else(|| all.find(&format!("note-{id}")));
    found.cloned().ok_or_else(|| {
        let message = format!("you have given no note {:?}", text::shortened(id, 40));
        let hint = format!("`{}` shows your notes, with their ids.", Command::NoteList);
        Error::usage(message, hint)
    })
}

/// Drops what was recorded of chapters that the author has cut from the outline.
pub(super) fn forget_cut_chapters(book: &mut Book) -> Result<()> {
    let known = super::triage::chapters(book)?;
    for note in AuthorNotes::of(book)?.live() {
        AuthorNotes::amend(book, &note.id, |note| {
            (note.chapters).retain(|change| known.contains(&change.chapter));
        })?;
    }
    Ok(())
}

/// The notes that have been neither carried out nor withdrawn.
pub fn unsettled(book: &Book) -> Result<Vec<Unmet>> {
    let all = AuthorNotes::of(book)?;
    let waiting = all.live().filter(|it| it.state() == NoteState::Waiting);
    let reason = |note: &AuthorNote| format!("your {} has not been carried out", note.id);
    Ok(Vec::from_iter(
        waiting.map(|note| Unmet::new(reason(note), Command::Next)),
    ))
}

/// The notes that were given on this chapter.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    let all = AuthorNotes::of(book)?;
    let own = all.live().filter(|note| note.chapter == Some(chapter));
    Ok(Vec::from_iter(own.map(|note| Annotation {
        by: Annotator::Author,
        severity: Severity::Major,
        quote: note.quote.clone(),
        label: note.text.clone(),
        resolved: note.state() != NoteState::Waiting,
        ..Annotation::default()
    })))
}

fn checked(book: &Book, text: &str, place: Option<(u32, &str)>) -> Result<AuthorNote> {
    let clean = |text: &str| text::one_line(&text.replace(char::is_control, " "));
    let text = clean(text);
    if !text.chars().any(char::is_alphanumeric) {
        let hint = "Say in your own words what you want, inside quote marks.";
        return Err(Error::usage("the note has no words in it", hint));
    }
    if text.chars().count() > LONGEST_NOTE {
        let message = format!("the note is over the limit of {LONGEST_NOTE} characters");
        let hint = "Give it as several notes, one for each wish.";
        return Err(Error::new(ErrorKind::Limit, message, hint));
    }
    let (chapter, quote) = place.unzip();
    let quote = clean(quote.unwrap_or_default());
    Ok(AuthorNote {
        text,
        chapter: chapter.map(|n| book.require_chapter(n)).transpose()?,
        quote: quote.chars().take(LONGEST_QUOTE).collect(),
        ..AuthorNote::default()
    })
}

fn known(book: &Book, new: &AuthorNote) -> Result<Option<AuthorNote>> {
    let is_same = |old: &&AuthorNote| {
        (&old.text, old.chapter, &old.quote) == (&new.text, new.chapter, &new.quote)
    };
    let all = AuthorNotes::of(book)?;
    Ok(all.notes.iter().find(is_same).cloned())
}
