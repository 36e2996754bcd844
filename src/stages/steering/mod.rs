//! The author's hand on the book: notes given at any time, and pauses for approval.
//!
//! A note is triaged into a rule, changes to plans and changes to chapters. Each changed chapter
//! is read once it is finished, and has one more try if the note was not honoured.

pub mod approvals;
pub mod check;
pub mod consent;
pub mod cost;
pub mod directions;
pub mod notes;
mod pick;
mod plans;
mod prose;
pub mod summary;
mod triage;

use crate::book::Book;
use crate::book::author_notes::{AuthorNote, AuthorNotes};
use crate::error::Result;
use crate::task::{BookOptions, Decision, Progress};

/// What the author has asked for, and what waits for their word. Both come before any other work.
pub fn progress(book: &Book, options: &BookOptions) -> Result<Progress> {
    let all = AuthorNotes::of(book)?;
    let mut agreed: Vec<&AuthorNote> = Vec::new();
    for note in all
        .live()
        .filter(|note| !note.chapters.is_empty() || note.is_under_way())
    {
        agreed.extend((!consent::is_needed(book, note, options)?).then_some(note));
    }
    triage::progress(book, &all)?
        .then(|| plans::progress(book, &agreed))?
        .then(|| prose::progress(book, &agreed, options))?
        .then(|| Ok(Progress::waiting_on(blocking(book, options)?)))
}

fn blocking(book: &Book, options: &BookOptions) -> Result<Vec<Decision>> {
    let mut decisions = consent::decisions(book, options)?;
    decisions.extend(approvals::decision(book)?);
    Ok(decisions)
}
