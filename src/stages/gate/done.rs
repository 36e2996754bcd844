//! What the quality gate's verdicts mean for finishing a book.

use super::{History, Status};
use crate::book::waivers::ListedWaiver;
use crate::book::{Book, Unmet, chapters_where};
use crate::command::Command;
use crate::error::Result;
use crate::stages::gate;

/// Escalations that no later pass or acceptance has answered.
pub fn escalated(book: &Book) -> Result<Vec<Unmet>> {
    let policy = gate::policy(book)?;
    let chapters = chapters_where(book, |number| {
        Ok(History::has_stopped(book, number)?
            && History::of(book, number)?
                .open_escalation(&policy)
                .is_some())
    })?;
    let command = Command::Gate(chapters.first().copied().unwrap_or(1));
    Ok(Vec::from_iter(Unmet::among(
        chapters,
        "escalated by the quality gate",
        command,
    )))
}

/// Chapters whose present prose has neither passed nor been accepted.
pub fn uncleared(book: &Book) -> Result<Vec<Unmet>> {
    let chapters = chapters_where(book, |number| {
        Ok(!gate::standing(book, number)?.status.is_cleared())
    })?;
    Ok(Vec::from_iter(Unmet::among(
        chapters,
        "no gate pass on the present text",
        Command::GateAll,
    )))
}

pub fn accepted(book: &Book) -> Result<Vec<ListedWaiver>> {
    let mut waivers = Vec::new();
    for number in chapters_where(book, |number| History::has_stopped(book, number))? {
        waivers.extend(
            gate::standing(book, number)?
                .acceptance()
                .map(|acceptance| ListedWaiver {
                    kind: "gate".to_owned(),
                    id: number.to_string(),
                    why: acceptance.why.clone(),
                }),
        );
    }
    Ok(waivers)
}

/// Whether the gate has failed this chapter and left it to a person.
pub fn awaits_person(book: &Book, number: u32) -> Result<bool> {
    let (status, meta) = (gate::standing(book, number)?.status, book.meta(number)?);
    Ok(status == Status::Escalated
        || (status == Status::InRevision && (meta.imported || meta.locked)))
}
