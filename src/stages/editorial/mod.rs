//! What an author asks of an editor who reads and does not rewrite: the editorial letter, the
//! answer to a question, and the submission pack.
//!
//! Each is a job of its own. It works from the prose alone, so a book needs no plans, and it
//! changes no word of that prose.

pub mod ask;
mod digest;
pub mod letter;
mod manuscript;
pub mod pitch;
mod quotations;
mod reading;
#[cfg(test)]
mod tests;

use self::manuscript::Manuscript;
pub use self::quotations::Passage;
use crate::book::annotation::Annotation;
use crate::book::{Book, Role};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::task;

/// The critic, since the roles that write are bound to the story's own viewpoint and tense.
pub const ROLE: Role = Role::Critic;
/// Below this, the instructions leave no room for the book.
const SMALLEST_WINDOW: usize = 4_000;
const SMALLEST_ROOM: usize = 400;

/// Refuses work that could not be finished, before any of it is paid for.
pub fn check_ready(book: &Book) -> Result<()> {
    if Manuscript::of(book)?.chapters.is_empty() {
        let hint = format!(
            "Bring in your draft with `{}`, or write one with `{}`.",
            Command::Import,
            Command::Run
        );
        return Err(Error::input("the book has no prose to read yet", hint));
    }
    match task::window(book, ROLE)? {
        SMALLEST_WINDOW.. => Ok(()),
        window => Err(Error::new(
            ErrorKind::ContextOverflow,
            format!("a window of {window} tokens is too small to read a book through"),
            format!("Use a model that can take `--window {SMALLEST_WINDOW}` or more."),
        )),
    }
}

/// The tokens of material that a prompt can hold beside its instructions and its reply.
fn room(book: &Book, instructions: usize, reply_words: usize) -> Result<usize> {
    let window = task::window(book, ROLE)?;
    let reply = (2 * reply_words + 200).min(window / 3);
    let room = (window - window / 50).saturating_sub(instructions + reply);
    Ok(room.max(SMALLEST_ROOM))
}

/// The editor's margin notes, for as long as their words stand.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    let mut notes = letter::annotations(book, chapter)?;
    notes.extend(reading::annotations(book, chapter)?);
    if !notes.is_empty() {
        let body = manuscript::body(book, chapter)?;
        notes.retain(|note| body.quotes.contains(&note.quote));
    }
    Ok(notes)
}

/// Gives chapter `to` those of the margin notes on chapter `from` whose words have gone there.
pub fn move_notes(
    book: &mut Book,
    from: u32,
    to: u32,
    has_moved: &dyn Fn(&str) -> bool,
) -> Result<()> {
    letter::move_marks(book, from, to, has_moved)?;
    reading::move_notes(book, from, to, has_moved)
}
