//! The names that the author has changed. The history keeps the old ones, so whatever reads it
//! for a prompt must know them.

use serde::{Deserialize, Serialize};

use super::Book;
use crate::error::Result;

pub const RECORD: &str = ".novel/renames.json";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rename {
    pub old: String,
    pub new: String,
}

/// Oldest first.
pub fn list(book: &Book) -> Result<Vec<Rename>> {
    Ok(book.record::<Vec<Rename>>(RECORD)?.to_vec())
}

pub fn add(book: &mut Book, rename: Rename) -> Result<()> {
    book.amend_record(RECORD, |all: &mut Vec<Rename>| {
        all.retain(|earlier| *earlier != rename);
        all.push(rename);
    })
}
