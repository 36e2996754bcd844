//! Records the author's notes. Nothing here needs a model.

use crate::book::Book;
use crate::book::author_notes::{self, AuthorNote, AuthorNotes};
use crate::error::{Error, ErrorKind, Result};
use crate::text;

/// In characters. A note goes whole into every prompt that acts on it.
pub const LONGEST_NOTE: usize = 4_000;
const LONGEST_QUOTE: usize = 400;

/// Records a note, on some words of a chapter if `place` gives any, and returns its id. The same
/// note twice is one note, even after it has been applied or withdrawn.
pub fn add(book: &mut Book, text: &str, place: Option<(u32, &str)>) -> Result<String> {
    let mut note = checked(book, text, place)?;
    if let Some(id) = known(book, &note)? {
        return Ok(id);
    }
    book.amend_record(author_notes::RECORD, |all: &mut AuthorNotes| {
        all.given = all.given.saturating_add(1);
        note.id = format!("note-{}", all.given);
        all.notes.push(note.clone());
    })?;
    book.log(format!("The author's {}: {}", note.id, note.text));
    Ok(note.id)
}

fn checked(book: &Book, text: &str, place: Option<(u32, &str)>) -> Result<AuthorNote> {
    let clean = |text: &str| text::one_line(&text::without_controls(text));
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

fn known(book: &Book, new: &AuthorNote) -> Result<Option<String>> {
    let is_same = |old: &&AuthorNote| {
        (&old.text, old.chapter, &old.quote) == (&new.text, new.chapter, &new.quote)
    };
    let all = AuthorNotes::of(book)?;
    Ok(all.notes.iter().find(is_same).map(|old| old.id.clone()))
}
