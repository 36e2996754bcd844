//! What the quality gate's verdicts mean for finishing a book.

use super::history::{GateStatus, History};
use super::policy::Policy;
use super::state::GateState;
use crate::book::waivers::ListedWaiver;
use crate::book::{Book, Unmet, chapters_where};
use crate::command::Command;
use crate::error::Result;

/// Escalations that no later pass or acceptance has answered.
pub fn escalated(book: &Book) -> Result<Vec<Unmet>> {
    let policy = Policy::of(book)?;
    let chapters = chapters_where(book, |number| {
        Ok(History::of(book, number)?
            .open_escalation(&policy)
            .is_some())
    })?;
    let command = Command::Gate(chapters.first().copied().unwrap_or(1));
    let unmet = Unmet::among(
        chapters,
        "failed the quality gate, and left to you",
        command,
    );
    Ok(Vec::from_iter(unmet))
}

/// Chapters whose present prose has neither passed nor been accepted.
pub fn uncleared(book: &Book) -> Result<Vec<Unmet>> {
    let is_open = |number| Ok(!GateState::of(book, number)?.status.is_cleared());
    let what = "the present text has not passed";
    let unmet = Unmet::among(chapters_where(book, is_open)?, what, Command::GateAll);
    Ok(Vec::from_iter(unmet))
}

pub fn accepted(book: &Book) -> Result<Vec<ListedWaiver>> {
    let waiver = |state: &GateState| {
        Some(ListedWaiver {
            why: state.acceptance()?.why.clone(),
            kind: "gate".to_owned(),
            id: state.chapter.to_string(),
        })
    };
    Ok(GateState::all(book)?.iter().filter_map(waiver).collect())
}

/// Whether the gate has failed this chapter and left it to a person.
pub fn awaits_person(book: &Book, number: u32) -> Result<bool> {
    let (status, meta) = (GateState::of(book, number)?.status, book.meta(number)?);
    Ok(status == GateStatus::Escalated
        || (status == GateStatus::InRevision && (meta.imported || meta.locked)))
}
