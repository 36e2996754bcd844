//! The part of an evaluation that code counts.

use super::evaluation::Measures;
use super::reply::Locator;
use crate::error::Result;
use crate::project::Book;
use crate::text;

pub fn measure(book: &Book, chapter: u32) -> Result<Measures> {
    let draft = book.draft(chapter)?;
    Ok(Measures {
        em_dashes: text::without_notes(&draft.source).matches('—').count(),
        ..Measures::default()
    })
}
