//! The little that planning must remember beyond its pages.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::book::Book;
use crate::book::state::Phase;
use crate::error::Result;

const PATH: &str = ".novel/planning.json";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Planning {
    /// How many chapters the outline is to have, so that an unfinished one is known as such.
    pub chapters: Option<u32>,
    /// The phases that have used their one chance to send the treatment back.
    pub sent_back_by: Vec<Phase>,
    /// Why the treatment is waiting to be revised.
    pub objections: Vec<String>,
    /// What happens in each run of chapters of a long book.
    pub sequences: Vec<Sequence>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sequence {
    pub first: u32,
    pub last: u32,
    pub story: String,
}

impl Planning {
    pub fn of(book: &Book) -> Result<Arc<Self>> {
        book.record(PATH)
    }

    pub fn amend(book: &mut Book, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(PATH, change)
    }
}
