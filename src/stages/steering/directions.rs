//! Everything that the author has told the book, in order, for a replay to tell it again.
//!
//! A resolution answers a decision, which a replay meets by itself. A note comes when its author
//! likes, so each direction also says how far the book had come.

use serde::{Deserialize, Serialize};

use super::{approvals, notes};
use crate::book::author_notes::AuthorNote;
use crate::book::{Book, Pause};
use crate::error::Result;
use crate::task::{RESOLUTIONS, Resolution, receipts};

/// Kept beside the accepted replies.
pub const DIRECTIONS: &str = ".novel/replies/directions.json";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Note {
        text: String,
        chapter: Option<u32>,
        quote: String,
    },
    Withdraw {
        id: String,
    },
    Pause(Vec<Pause>),
    Answer {
        subject: String,
        answer: Answer,
    },
}

impl Direction {
    pub(super) fn giving(note: &AuthorNote) -> Self {
        Self::Note {
            text: note.text.clone(),
            chapter: note.chapter,
            quote: note.quote.clone(),
        }
    }
}

/// What the author says to something that waits for their approval.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Approve,
    Redo(String),
    Pick(usize),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recorded {
    /// The replies and resolutions that the book had taken by then.
    after: usize,
    direction: Direction,
}

fn position(book: &Book) -> Result<usize> {
    let resolutions = book.record::<Vec<Resolution>>(RESOLUTIONS)?.len();
    Ok(receipts::replies(book)? + resolutions)
}

pub(super) fn record(book: &mut Book, direction: Direction) -> Result<()> {
    let after = position(book)?;
    book.amend_record(DIRECTIONS, |all: &mut Vec<Recorded>| {
        all.push(Recorded { after, direction });
    })
}

/// Dates the giving of these notes, and all that was said after it, to the present.
pub(super) fn postpone(book: &mut Book, notes: &[AuthorNote]) -> Result<()> {
    let now = position(book)?;
    book.amend_record(DIRECTIONS, |all: &mut Vec<Recorded>| {
        let given = notes.iter().map(Direction::giving);
        let places = given.filter_map(|given| all.iter().rposition(|it| it.direction == given));
        let first = places.min().unwrap_or(all.len());
        all[first..].iter_mut().for_each(|it| it.after = now);
    })
}

/// The first of a recording's directions whose time has come, and that this book has not had.
pub fn due(book: &Book, mut recording: Vec<Recorded>) -> Result<Option<Direction>> {
    for used in book.record::<Vec<Recorded>>(DIRECTIONS)?.iter() {
        if let Some(index) = (recording.iter()).position(|it| it.direction == used.direction) {
            recording.remove(index);
        }
    }
    let position = position(book)?;
    for Recorded { after, direction } in recording {
        let is_due = match &direction {
            _ if after > position => false,
            Direction::Answer { subject, .. } => {
                (approvals::waiting(book)?.iter()).any(|it| it.subject == *subject)
            }
            _ => true,
        };
        if is_due {
            return Ok(Some(direction));
        }
    }
    Ok(None)
}

/// Carries out a recorded direction. It is recorded even if it changes nothing, and so is used up.
pub fn repeat(book: &mut Book, direction: &Direction) -> Result<()> {
    let mut recorded = Vec::clone(&*book.record::<Vec<Recorded>>(DIRECTIONS)?);
    recorded.push(Recorded {
        after: position(book)?,
        direction: direction.clone(),
    });
    match direction {
        Direction::Note {
            text,
            chapter,
            quote,
        } => drop(notes::give(book, text, chapter.map(|n| (n, &**quote)))?),
        Direction::Withdraw { id } => drop(notes::withdraw(book, id)?),
        Direction::Pause(pauses) => approvals::set(book, pauses)?,
        Direction::Answer { subject, answer } => {
            approvals::answer(book, Some(subject), answer)?;
        }
    }
    book.write_record(DIRECTIONS, &recorded)
}
