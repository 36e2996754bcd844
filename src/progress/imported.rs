//! A manuscript that its author brought in, and has not asked the pipeline to finish.

use serde::Serialize;

use crate::book::state::Phase;
use crate::book::{Book, chapters_where, layout};
use crate::command::Command;
use crate::error::Result;

/// Something that its author can do next.
#[derive(Clone, Debug, Serialize)]
pub struct Offer {
    pub what: &'static str,
    pub command: Command,
}

/// Whether the book was imported, and the pipeline has finished none of its chapters.
pub fn is_unworked(book: &Book) -> Result<bool> {
    let state = book.state();
    if state.phase.current != Phase::Drafting || state.numbers().any(|n| book.is_flagged(n)) {
        return Ok(false);
    }
    Ok(!chapters_where(book, |number| Ok(book.meta(number)?.imported))?.is_empty())
}

/// What the author can do next. Empty once the pipeline has begun, which it does with the premise.
pub fn offers(book: &Book) -> Result<Vec<Offer>> {
    if book.has_text(layout::PREMISE)? || !is_unworked(book)? {
        return Ok(Vec::new());
    }
    let mut offers = vec![
        ("Get an editor's letter on the whole book.", Command::Edit),
        (
            "Find stock phrases and habits, with no model.",
            Command::Desloppify,
        ),
        (
            "Have each chapter scored, and checked against the others.",
            Command::GateAllEvaluateOnly,
        ),
        (
            "Only look for contradictions.",
            Command::GateAllContinuityOnly,
        ),
        (
            "Make a page that shows every note beside your text.",
            Command::Report,
        ),
    ];
    if !chapters_where(book, |number| Ok(!book.draft(number)?.has_prose()))?.is_empty() {
        offers.push(("Have the missing chapters written.", Command::Run));
    }
    let offer = |(what, command)| Offer { what, command };
    Ok(offers.into_iter().map(offer).collect())
}
