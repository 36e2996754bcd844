//! Adds to a note's decision what its calls would cost, which only a run knows the prices for.

use super::Models;
use crate::book::Book;
use crate::book::author_notes::AuthorNotes;
use crate::error::Result;
use crate::provider::Money;
use crate::stages::steering::cost;
use crate::task::{Decision, DecisionKind, job};

/// A decision stays as it is unless every role that it needs has a price.
pub fn add(book: &Book, models: &Models, decisions: &mut [Decision]) -> Result<()> {
    let (notes, options) = (AuthorNotes::of(book)?, job::book_options(book)?);
    for decision in decisions {
        let is_proposal = decision.kind == DecisionKind::AuthorNote && decision.blocking;
        let Some(note) = notes.find(&decision.subject).filter(|_| is_proposal) else {
            continue;
        };
        let mut calls = cost::of(book, note, &options)?.into_iter();
        let total = calls.try_fold(Money::default(), |sum, (role, usage)| {
            Some(sum.plus(models.price_for(role)?.of(usage)))
        });
        if let Some(total) = total.filter(|total| *total != Money::default()) {
            decision.reason += &format!(" At your prices those tokens cost about {total}.");
        }
    }
    Ok(())
}
