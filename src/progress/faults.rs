//! What stands against each chapter, whatever the quality gate made of it.

use std::collections::BTreeMap;

use crate::book::Book;
use crate::book::state::Phase;
use crate::error::Result;
use crate::stages::critic::blockers;
use crate::stages::gate::summary::OpenFault;
use crate::stages::readers::contradictions;

/// The gravest open fault of each chapter that has one.
pub fn by_chapter(book: &Book) -> Result<BTreeMap<u32, OpenFault>> {
    let mut faults = BTreeMap::new();
    if contradictions::are_binding(book) || book.state().phase.current != Phase::Done {
        let open = contradictions::open(book)?.into_iter();
        faults.extend(open.map(|found| (found.chapter, OpenFault::Contradiction)));
    }
    for number in book.state().numbers() {
        if !blockers::live(book, number)?.is_empty() {
            faults.insert(number, OpenFault::Blocker);
        }
    }
    Ok(faults)
}
