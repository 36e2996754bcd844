//! Keeps what has been said of some words with those words, when they change chapters.

use super::renumbering::Renumbering;
use crate::book::Book;
use crate::book::author_notes::{AuthorNote, AuthorNotes, NoteState};
use crate::error::Result;
use crate::stages::editorial;
use crate::stages::revision::suggestions;
use crate::text::Quotes;

/// Before a merge, gives chapter `into` the remarks on chapter `from`. The author's notes follow
/// when the chapters are renumbered.
pub fn absorb(book: &mut Book, into: u32, from: u32) -> Result<()> {
    suggestions::absorb(book, into, from)?;
    editorial::move_notes(book, from, into, &|_| true)
}

/// After a split, moves to chapter `second` each remark whose words are now there.
pub fn share(book: &mut Book, first: u32, second: u32) -> Result<()> {
    suggestions::share(book, first, second)?;
    let drafts = [book.draft(first)?, book.draft(second)?];
    let [old, new] = drafts.each_ref().map(|draft| Quotes::new(&draft.source));
    let has_moved = |quote: &str| !quote.is_empty() && new.contains(quote) && !old.contains(quote);
    editorial::move_notes(book, first, second, &has_moved)?;
    for note in &AuthorNotes::of(book)?.notes {
        if note.chapter == Some(first) && has_moved(&note.quote) {
            AuthorNotes::amend(book, &note.id, |note| {
                note.chapter = Some(second);
                let own = note.chapters.iter_mut().filter(|it| it.chapter == first);
                own.for_each(|change| change.chapter = second);
            })?;
        }
    }
    Ok(())
}

/// The author's notes outlive the chapter that they were given on. One that waits, and asks
/// nothing of the rest of the book, is withdrawn.
pub fn keep_authors_notes(book: &mut Book, moves: &Renumbering) -> Result<()> {
    let is_gone = |chapter: u32| moves.holder(chapter).is_none();
    let reaches_further = |note: &AuthorNote| {
        note.rule.is_some()
            || !note.pages.is_empty()
            || note.chapters.iter().any(|it| !is_gone(it.chapter))
    };
    for note in &AuthorNotes::of(book)?.notes {
        if !note.chapter.is_some_and(is_gone) {
            continue;
        }
        let is_moot = note.state() == NoteState::Waiting && !reaches_further(note);
        AuthorNotes::amend(book, &note.id, |note| {
            (note.chapter, note.redo) = (None, None);
            note.quote.clear();
            note.withdrawn |= is_moot;
        })?;
        if is_moot {
            book.log(format!("Withdrew {}, whose chapter has gone.", note.id));
        }
    }
    Ok(())
}
