//! Everything that has been said of a chapter's words.

use super::{continuity, critic, drafting, gate, qa};
use crate::book::Book;
use crate::book::annotation::Annotation;
use crate::error::Result;

pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    let by_maker = [
        critic::annotations(book, chapter)?,
        gate::annotations::annotations(book, chapter)?,
        drafting::lint::annotations(book, chapter)?,
        drafting::habits::annotations(book, chapter)?,
        continuity::annotations(book, chapter)?,
        drafting::back_edit::annotations(book, chapter)?,
        qa::annotations::annotations(book, chapter)?,
        super::editorial::annotations(book, chapter)?,
        super::steering::notes::annotations(book, chapter)?,
    ];
    Ok(by_maker.concat())
}
