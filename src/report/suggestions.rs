//! The suggestions that wait for the author, and a count of those that they have decided.

use serde::Serialize;

use super::edits::{Piece, compared};
use crate::book::Book;
use crate::error::Result;
use crate::prompt::patch::Splice;
use crate::stages::revision::in_context;
use crate::stages::revision::suggestions::{self, Placed, SuggestionState};

#[derive(Default, Serialize)]
pub struct Summary {
    total: usize,
    waiting: usize,
    accepted: usize,
    refused: usize,
    /// Only those in which some wait.
    chapters: Vec<Chapter>,
}

#[derive(Serialize)]
struct Chapter {
    number: u32,
    title: String,
    waiting: Vec<Waiting>,
}

#[derive(Serialize)]
struct Waiting {
    id: String,
    by: String,
    reason: String,
    is_alternative: bool,
    sides: [Vec<Piece>; 2],
}

impl Summary {
    pub fn of(book: &Book) -> Result<Self> {
        let mut summary = Self::default();
        for entry in &book.state().chapters {
            let all = suggestions::all(book, entry.number)?;
            let count = |state| all.iter().filter(|it| it.state == state).count();
            let waiting = suggestions::waiting(book, entry.number)?;
            summary.total += all.len();
            summary.waiting += waiting.len();
            summary.accepted += count(SuggestionState::Accepted);
            summary.refused += count(SuggestionState::Refused);
            if !waiting.is_empty() {
                let draft = book.draft(entry.number)?;
                summary.chapters.push(Chapter {
                    number: entry.number,
                    title: entry.title.clone(),
                    waiting: waiting
                        .into_iter()
                        .map(|it| Waiting::of(it, &draft.source))
                        .collect(),
                });
            }
        }
        Ok(summary)
    }
}

impl Waiting {
    fn of(Placed { suggestion, span }: Placed, source: &str) -> Self {
        let text = suggestion.after;
        let [before, after] = in_context(source, &Splice { span, text });
        Self {
            sides: compared(before.trim(), after.trim()),
            id: suggestion.id,
            by: suggestion.by.to_string(),
            reason: suggestion.reason,
            is_alternative: suggestion.group.is_some(),
        }
    }
}
