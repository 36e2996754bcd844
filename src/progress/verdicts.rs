//! What the quality gate's verdicts mean for finishing a book.

use super::done::Excuse;
use super::{Unmet, chapters_where};
use crate::error::Result;
use crate::gate::{self, Status};
use crate::project::Book;

/// Escalations that no later pass or acceptance has answered.
pub(super) fn escalated(book: &Book) -> Result<Vec<Unmet>> {
    let chapters = chapters_where(book, |number| {
        Ok(gate::standing(book, number)?.escalation().is_some())
    })?;
    let command = format!("novel gate {}", chapters.first().unwrap_or(&1));
    Ok(Vec::from_iter(Unmet::among(
        chapters,
        "escalated by the quality gate",
        command,
    )))
}

/// Chapters whose present prose has neither passed nor been accepted.
pub(super) fn uncleared(book: &Book) -> Result<Vec<Unmet>> {
    let chapters = chapters_where(book, |number| {
        Ok(!gate::standing(book, number)?.status.is_cleared())
    })?;
    Ok(Vec::from_iter(Unmet::among(
        chapters,
        "no gate pass on the present text",
        "novel gate all",
    )))
}

pub(super) fn accepted(book: &Book) -> Result<Vec<Excuse>> {
    let standings = gate::standings(book)?;
    let excuses = standings.iter().filter_map(|(number, standing)| {
        let why = standing.acceptance()?.why.clone();
        Some(Excuse {
            kind: "gate".to_owned(),
            id: number.to_string(),
            why,
        })
    });
    Ok(excuses.collect())
}

/// Whether the gate has failed this chapter and left it to a person.
pub(super) fn awaits_person(book: &Book, number: u32) -> Result<bool> {
    let (status, meta) = (gate::standing(book, number)?.status, book.meta(number)?);
    Ok(status == Status::Escalated
        || (status == Status::InRevision && (meta.imported || meta.locked)))
}
