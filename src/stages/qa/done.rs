//! What QA's verdicts mean for `done`.

use super::holds::HumanHolds;
use super::status::{self, QaStatus};
use super::verdict::Overall;
use crate::book::waivers::ListedWaiver;
use crate::book::{Book, Unmet};
use crate::command::Command;
use crate::error::Result;
use crate::task::Subject;

pub fn blocking(book: &Book) -> Result<Vec<Unmet>> {
    Ok(status::blockers(book)?.iter().map(unmet).collect())
}

/// At an effort without QA no verdict is needed, but one that was asked for counts.
pub fn unshipped(book: &Book) -> Result<Vec<Unmet>> {
    let status = QaStatus::of(book, &Subject::Book)?;
    let is_met = match status.overall() {
        Some(overall) => overall == Overall::Ship,
        None => !book.config().effort.has_qa(),
    };
    Ok(Vec::from_iter((!is_met).then(|| unmet(&status))))
}

/// Whether the book's effort includes QA, or QA has judged its present text all the same.
pub fn applies(book: &Book) -> Result<bool> {
    Ok(book.config().effort.has_qa() || QaStatus::of(book, &Subject::Book)?.overall().is_some())
}

/// What people have overridden in the present manuscript, each with the reason given.
pub fn overridden(book: &Book) -> Result<Vec<ListedWaiver>> {
    let listed = |id: String, why: &String| ListedWaiver {
        kind: "qa".to_owned(),
        id,
        why: why.clone(),
    };
    let mut all = Vec::new();
    for hold in HumanHolds::load(book)?.of(None) {
        all.extend(
            hold.decision
                .iter()
                .map(|why| listed(hold.who.clone(), why)),
        );
    }
    for status in status::of_manuscript(book)? {
        let overrides =
            (status.present().into_iter()).flat_map(|report| &report.evidence.overrides);
        all.extend(overrides.map(|o| listed(status.subject.to_string(), &o.why)));
    }
    Ok(all)
}

/// Only a hold for a human leads straight to the override; the rest should first be mended.
/// `novel qa` never edits, so a book that needs repair is sent to the loop, which does.
fn unmet(status: &QaStatus) -> Unmet {
    let needs_repair =
        status.subject == Subject::Book && status.overall().is_some_and(Overall::blocks);
    let command = match status.holds.is_empty() {
        true if needs_repair => Command::Next,
        true => status.subject.command(),
        false => status.subject.override_command(),
    };
    Unmet {
        chapters: Vec::from_iter(status.subject.chapter()),
        ..Unmet::new(status.summary(), command)
    }
}
