//! What the quality gate's verdicts mean for finishing a book.

use super::done::Excuse;
use super::{Unmet, chapters_where};
use crate::error::Result;
use crate::gate::{self, History, Status};
use crate::project::Book;

/// Escalations that no later pass or acceptance has answered.
pub(super) fn escalated(book: &Book) -> Result<Vec<Unmet>> {
    let policy = gate::policy(book)?;
    let chapters = chapters_where(book, |number| {
        Ok(History::has_stopped(book, number)?
            && History::of(book, number)?
                .open_escalation(&policy)
                .is_some())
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
    let mut excuses = Vec::new();
    for number in chapters_where(book, |number| History::has_stopped(book, number))? {
        excuses.extend(
            gate::standing(book, number)?
                .acceptance()
                .map(|acceptance| Excuse {
                    kind: "gate".to_owned(),
                    id: number.to_string(),
                    why: acceptance.why.clone(),
                }),
        );
    }
    Ok(excuses)
}

/// Whether the gate has failed this chapter and left it to a person.
pub(super) fn awaits_person(book: &Book, number: u32) -> Result<bool> {
    let (status, meta) = (gate::standing(book, number)?.status, book.meta(number)?);
    Ok(status == Status::Escalated
        || (status == Status::InRevision && (meta.imported || meta.locked)))
}
