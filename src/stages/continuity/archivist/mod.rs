//! The archivist, who keeps each chapter's continuity record in step with its text, and the
//! decisions that those records lead to.

mod conflicts;
mod reply;
mod task;
#[cfg(test)]
mod tests;

use crate::book::Book;
use crate::book::waivers::{self, Waiver, WaiverKind};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::continuity;
use crate::task::{Decision, DecisionKind, Progress, Resolution};

/// Due whenever the record was not made from the chapter's present text.
pub fn chapter(book: &Book, chapter: u32) -> Result<Progress> {
    if continuity::is_current(book, chapter)? || !book.draft(chapter)?.has_prose() {
        return Ok(Progress::Settled);
    }
    Ok(Progress::step(task::ArchivePart::next(book, chapter)?))
}

/// Reads the chapters up to `last`, or all of them, in order: each is checked against those before.
pub fn chapters(book: &Book, last: Option<u32>) -> Result<Progress> {
    let numbers = book.state().numbers();
    for number in numbers.take_while(|number| last.is_none_or(|last| *number <= last)) {
        let progress = chapter(book, number)?;
        if !progress.is_settled() {
            return Ok(progress);
        }
    }
    Ok(Progress::Settled)
}

/// A decision for each promise that the finished text leaves unpaid.
pub fn promises(book: &Book) -> Result<Progress> {
    let decisions = continuity::unpaid(book)?.into_iter().map(|promise| {
        let reason = format!(
            "Chapter {} makes a promise that is never paid: {} (“{}”) Pay it in a later chapter, cut it, or waive it.",
            promise.chapter, promise.text, promise.quote
        );
        let command = promise.waive_command();
        Decision::new(DecisionKind::Promise, promise.id, reason, [command]).chapter(promise.chapter)
    });
    Ok(Progress::waiting_on(decisions.collect()))
}

/// Waives a promise or a contradiction, provided that the book has one with this id.
pub fn waive(book: &mut Book, kind: WaiverKind, resolution: &Resolution) -> Result<()> {
    let (id, why) = (&resolution.subject, &resolution.why);
    let known: Vec<String> = match kind {
        WaiverKind::Contradiction => continuity::contradictions(book)?
            .iter()
            .map(|found| found.id())
            .collect(),
        _ => {
            let promises = continuity::promises(book)?.into_iter();
            promises
                .filter(|promise| promise.paid_in.is_none())
                .map(|promise| promise.id)
                .collect()
        }
    };
    if !known.iter().any(|known| known == id) {
        let hint = match known.is_empty() {
            true => format!(
                "There is none to waive; `{}` shows what is open.",
                Command::Next
            ),
            false => format!("Name one of these: {}.", known.join(", ")),
        };
        return Err(Error::refused(
            format!("no open {kind} has the id `{id}`"),
            hint,
        ));
    }
    waivers::add(book, Waiver::new(kind, id, why))
}
