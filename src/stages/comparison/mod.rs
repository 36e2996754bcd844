//! Which of two texts a reader would rather read. A judge reads them unsigned, in both orders.

mod judge;
mod parts;
pub mod plain_draft;
pub mod record;
pub mod result;

use std::sync::Arc;

use self::record::Comparison;
use crate::book::Book;
use crate::error::Result;
use crate::task::Progress;

pub fn progress(book: &Book, id: &str) -> Result<Progress> {
    let comparison = Comparison::of(book, id)?;
    let unread = (comparison.orders().into_iter().enumerate())
        .filter(|(_, first)| !comparison.readings.contains_key(first));
    let readings = Progress::steps(unread.map(|(index, first)| judge::ReadBoth {
        comparison: Arc::clone(&comparison),
        number: index + 1,
        first,
    }));
    if readings.is_settled() || comparison.texts.is_empty() {
        return Ok(Progress::Settled);
    }
    parts::progress(book, &comparison)?.then(|| Ok(readings))
}
