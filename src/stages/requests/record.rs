//! What a chapter's author has asked for, and what came of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::book::{Book, layout};
use crate::error::Result;

const FILE: &str = "requests.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Requests {
    /// One for each instruction, oldest first.
    pub answers: Vec<Answer>,
    /// The hash of each reader's note that the editor has been shown. None is shown twice.
    pub notes_seen: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub instruction: String,
    /// What the editor did, or why nothing was done.
    pub explanation: String,
    /// The edits that were made to the draft.
    pub changes: Vec<Change>,
    /// The version of the draft that they replaced.
    pub earlier_version: Option<usize>,
    /// The ids of the suggestions that were left instead.
    pub suggestions: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub before: String,
    pub after: String,
}

impl Requests {
    pub fn of(book: &Book, chapter: u32) -> Result<Arc<Self>> {
        book.record(&layout::chapter_record(chapter, FILE))
    }

    pub fn amend(book: &mut Book, chapter: u32, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(&layout::chapter_record(chapter, FILE), change)
    }
}
